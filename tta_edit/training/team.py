"""The steps of the method: the warm start, a team's turn, and the update."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch
from accelerate import Accelerator

from tta_edit.adversary.choice import choose
from tta_edit.adversary.network import ADAPTERS, TEAMS, Adversary
from tta_edit.edits.edit import Edit
from tta_edit.edits.mutation import Mutation
from tta_edit.kinds.proposals import Proposal
from tta_edit.runtime.loading import mixed_precision, use_fast_attention
from tta_edit.training import losses
from tta_edit.training.config import TrainConfig
from tta_edit.training.credit import Credited
from tta_edit.training.gradients import average_gradients
from tta_edit.training.log import RunLog

#: Caps the weight of one unlikely edit, at the price of a little bias.
_LEAST_CHANCE = 0.2


class TagTeam:
    """Nothing here computes in fp16, so it avoids `accelerator.backward`, which may scale the loss for it."""

    def __init__(self, adversary: Adversary, config: TrainConfig, accelerator: Accelerator) -> None:
        self.adversary, self.config, self.accelerator = adversary.to(accelerator.device), config, accelerator
        use_fast_attention(adversary.encoder, accelerator.device)
        adversary.batch_tokens = config.reading.batch_tokens
        self.weights = adversary.weights()
        heads = [weight for name, weight in self.weights.items() if name.startswith("heads.")]
        adapters = [weight for name, weight in self.weights.items() if not name.startswith("heads.")]
        self.optimizer = torch.optim.AdamW([{"params": heads}, {"params": adapters}], weight_decay=0.1)

    def logits(self, team: str, proposals: Sequence[Proposal]) -> torch.Tensor:
        proposals = [proposal for proposal in proposals if proposal.edits]
        with mixed_precision(self.accelerator.device):
            encoded = self.adversary.encode(team, [proposal.text for proposal in proposals])
        return torch.cat(
            [self.adversary.policy(team, *pair) for pair in zip(encoded, proposals, strict=True)]
        )

    def warm_start(self, batch: Sequence[Sequence[Proposal]], log: RunLog) -> None:
        """Both teams learn to keep their input."""
        for team in TEAMS:
            for proposals in batch:
                logits = self.logits(team, proposals)
                loss = losses.keep_loss(logits)
                (loss / len(batch)).backward()
                log.note(team, keep_loss=loss.item(), edit_rate=logits.sigmoid().mean().item())

    def take_turn(
        self, team: str, batch: Sequence[Credited], mu: float, rng: np.random.Generator, log: RunLog
    ) -> list[Mutation]:
        """The team mutates each paragraph; the readers' credit and the judge's penalty give its gradient."""
        config, questions = self.config, max(1, sum(credited.questions for credited in batch))
        mutations = []
        judged = min(config.judge_batch_size, len(batch)) if config.judge_weight else 0
        for position, credited in enumerate(batch):
            logits = self.logits(team, credited.proposals)
            scores = logits.detach().cpu().numpy() + rng.logistic(size=len(logits))
            mutation = Mutation(
                credited.context, tuple(choose(credited.context, credited.edits, scores, config.budget))
            )
            costs = losses.edit_costs(team, credited, config)
            if position < judged:
                # The penalty is known only for edits that were made and judged, so it is weighted up.
                seen = logits.detach().sigmoid().clamp(min=_LEAST_CHANCE).cpu().numpy() * judged / len(batch)
                penalties = self._face_judge(team, mutation, rng, log)
                costs += mu * np.array([penalties.get(edit, 0.0) for edit in credited.edits]) / seen
            loss = losses.policy_loss(logits, costs, config.entropy_weight)
            (loss * credited.questions / questions).backward()
            self._note(team, credited, mutation, logits.detach(), log)
            mutations.append(mutation)
        terms = log.means(team)
        total = config.ally_weight * terms["ally_loss"] - config.enemy_weight * terms["enemy_loss"]
        log.note(team, loss=total + mu * terms["judge_penalty"])
        return mutations

    def _face_judge(
        self, team: str, mutation: Mutation, rng: np.random.Generator, log: RunLog
    ) -> dict[Edit, float]:
        """The judge learns from the mutation, and gives each of its edits a penalty."""
        with mixed_precision(self.accelerator.device):
            verdict = losses.judge(self.adversary, mutation, rng)
        (verdict.loss / self.config.judge_batch_size).backward()
        log.note("judge", loss=verdict.loss.item(), accuracy=verdict.accuracy)
        log.note(team, judge_penalty=sum(verdict.penalties.values()))
        return verdict.penalties

    def _note(
        self, team: str, credited: Credited, mutation: Mutation, logits: torch.Tensor, log: RunLog
    ) -> None:
        made = np.array([edit in mutation.edits for edit in credited.edits])
        ally, enemy = losses.ally_and_enemy(team, credited)
        log.note(team, ally_loss=ally[made].sum(), enemy_loss=enemy[made].sum())
        log.note(
            team, guard_rejections=credited.rejected[made].sum(), entropy=losses.entropy(logits).mean().item()
        )
        mix = Counter(edit.kind for edit in mutation.edits)
        log.note(f"{team}/edits", **{kind: mix[kind] for kind in self.config.kinds})

    def update(self, rate: float, step: int) -> None:
        """Apply the processes' mean gradient, at `rate` times the learning rates."""
        average_gradients(self.weights.values(), self.accelerator, step)
        for role in ADAPTERS:
            torch.nn.utils.clip_grad_norm_(self.adversary.weights(role).values(), 1.0)
        for group, peak in zip(
            self.optimizer.param_groups,
            (self.config.learning_rate, self.config.lora_learning_rate),
            strict=True,
        ):
            group["lr"] = rate * peak
        self.optimizer.step()
        self.optimizer.zero_grad()
