"""The steps of the method: the warm start, a team's turn, and the update."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch

from tta_edit.adversary.drawing import Drawing
from tta_edit.adversary.gate import shipped_gate
from tta_edit.adversary.heads import Scores
from tta_edit.adversary.network import ADAPTERS, TEAMS, Adversary
from tta_edit.adversary.scored import Scored
from tta_edit.edits.mutation import Mutation
from tta_edit.kinds.proposals import Proposal
from tta_edit.kinds.strength import repertoire
from tta_edit.runtime.devices import mixed_precision
from tta_edit.runtime.loading import use_fast_attention
from tta_edit.runtime.processes import Processes
from tta_edit.training import losses
from tta_edit.training.config import TrainConfig
from tta_edit.training.credit import Credited
from tta_edit.training.gradients import average_gradients
from tta_edit.training.log import RunLog
from tta_edit.training.sampling import as_scored

#: Caps the weight of one unlikely edit, at the price of a little bias.
_LEAST_CHANCE = 0.2


class TagTeam:
    def __init__(self, adversary: Adversary, config: TrainConfig, processes: Processes) -> None:
        self.adversary, self.config, self.processes = adversary.to(processes.device), config, processes
        use_fast_attention(adversary.encoder, processes.device)
        adversary.batch_tokens = config.reading.batch_tokens
        self.repertoire = repertoire("normal", config.kinds)
        self.weights = adversary.weights()
        # Checkpoints number the optimizer's state by this order, and older ones lack the last groups.
        groups = [
            {"params": [weight for name, weight in self.weights.items() if name.startswith(part)]}
            for part in ("heads.", "encoder.", "aims.", "words.")
        ]
        self.optimizer = torch.optim.AdamW(groups, weight_decay=0.1, fused=True)

    def scores(self, team: str, proposals: Sequence[Proposal]) -> Scores:
        with mixed_precision(self.processes.device):
            encoded = self.adversary.encode(team, [proposal.text for proposal in proposals])
        embed, pairs = shipped_gate(self.processes.device).embed, zip(encoded, proposals, strict=True)
        parts = [self.adversary.policy(team, states, proposal.edits, embed) for states, proposal in pairs]
        return Scores(*map(torch.cat, zip(*parts, strict=True)))

    def warm_start(self, batch: Sequence[Sequence[Proposal]], log: RunLog) -> None:
        """Both teams learn to keep their input."""
        for team in TEAMS:
            for proposals in batch:
                logits = self.scores(team, proposals).base
                loss = losses.keep_loss(logits)
                (loss / len(batch)).backward()
                log.note(team, keep_loss=loss.item(), edit_rate=logits.sigmoid().mean().item())

    def take_turn(
        self, team: str, batch: Sequence[Credited], mu: float, rng: np.random.Generator, log: RunLog
    ) -> list[tuple[Drawing, Scored]]:
        """The team mutates each paragraph; the readers' credit and the judge's penalty give its gradient."""
        config, questions = self.config, max(1, sum(credited.questions for credited in batch))
        turns = []
        judged = min(config.judge_batch_size, len(batch)) if config.judge_weight else 0
        for position, credited in enumerate(batch):
            scores = self.scores(team, credited.proposals)
            blind, scored = scores.blind.detach(), as_scored(credited.context, credited.edits, scores.table())
            drawing = Drawing(config.budget, 1.0, int(rng.integers(2**32)), team, self.repertoire)
            (mutation,) = drawing.blind(scored, 1)
            penalties = losses.doubts(credited.odds)
            if position < judged:
                # What the judge sees is known only for edits that were made and judged, so it is weighted up.
                seen = blind.sigmoid().clamp(min=_LEAST_CHANCE).cpu().numpy() * judged / len(batch)
                penalties += (self._face_judge(team, credited, mutation, rng, log) - penalties) / seen
            costs = mu * penalties + config.guard_weight * credited.rejected - config.edit_reward
            loss = losses.policy_loss(scores.base, costs, config.entropy_weight)
            loss = loss + losses.readers_loss(team, scores, credited, config)
            (loss * credited.questions / questions).backward()
            self._note(team, credited, mutation, blind, log)
            turns.append((drawing, scored))
        terms = log.means(team)
        total = config.ally_weight * terms["ally_loss"] - config.enemy_weight * terms["enemy_loss"]
        log.note(team, loss=total + mu * terms["judge_penalty"])
        return turns

    def _face_judge(
        self, team: str, credited: Credited, mutation: Mutation, rng: np.random.Generator, log: RunLog
    ) -> np.ndarray:
        """The judge learns from the mutation, and gives each candidate a penalty."""
        with mixed_precision(self.processes.device):
            verdict = losses.judge(self.adversary, mutation, rng)
        (verdict.loss / self.config.judge_batch_size).backward()
        log.note("judge", loss=verdict.loss.item(), accuracy=verdict.accuracy)
        penalties = losses.judged_doubts(credited, verdict.suspicions)
        log.note(team, judge_penalty=penalties[_made(credited, mutation)].sum())
        return penalties

    def _note(
        self, team: str, credited: Credited, mutation: Mutation, logits: torch.Tensor, log: RunLog
    ) -> None:
        made = _made(credited, mutation)
        ally, enemy = losses.ally_and_enemy(team, credited.effect)
        log.note(team, ally_loss=ally[made].sum(), enemy_loss=enemy[made].sum())
        log.note(
            team, guard_rejections=credited.rejected[made].sum(), entropy=losses.entropy(logits).mean().item()
        )
        mix = Counter(edit.kind for edit in mutation.edits)
        log.note(f"{team}/edits", **{kind: mix[kind] for kind in self.config.kinds})

    def update(self, rate: float, step: int) -> None:
        """Apply the processes' mean gradient, at `rate` times the learning rates."""
        average_gradients(self.weights.values(), self.processes, step)
        for role in ADAPTERS:
            torch.nn.utils.clip_grad_norm_(self.adversary.weights(role).values(), 1.0)
        heads, adapters = self.config.learning_rate, self.config.lora_learning_rate
        for group, peak in zip(self.optimizer.param_groups, (heads, adapters, heads, heads), strict=True):
            group["lr"] = rate * peak
        self.optimizer.step()
        self.optimizer.zero_grad()


def _made(credited: Credited, mutation: Mutation) -> np.ndarray:
    made = set(mutation.edits)
    return np.array([edit in made for edit in credited.edits])
