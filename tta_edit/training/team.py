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
from tta_edit.labels.examples import Paragraph
from tta_edit.runtime.devices import mixed_precision
from tta_edit.runtime.loading import use_fast_attention
from tta_edit.runtime.processes import Processes
from tta_edit.training import discriminator, objective
from tta_edit.training.config import SCRATCH, TrainConfig
from tta_edit.training.credit import Credited
from tta_edit.training.gradients import average_gradients
from tta_edit.training.log import RunLog
from tta_edit.training.sampling import as_scored

#: Some weights learn this many times faster: a trait's, which meet few examples, and the judge's adapter,
#: whose labels have no noise.
_FAST = 5


class TagTeam:
    def __init__(self, adversary: Adversary, config: TrainConfig, processes: Processes) -> None:
        self.adversary, self.config, self.processes = adversary.to(processes.device), config, processes
        use_fast_attention(adversary.encoder, processes.device)
        adversary.batch_tokens = config.reading.batch_tokens
        if config.init_from == SCRATCH and not config.warm_start_steps:
            # Otherwise the first hundred steps go into learning this one number.
            adversary.start_scores_at(config.edit_reward / config.entropy_weight)
        self.repertoire = repertoire("normal", config.kinds)
        self.weights = adversary.weights()
        # Checkpoints number the optimizer's state by this order, and older ones lack the last groups.
        parts = ("heads.", "encoder.", "aims.", "words.")
        names = [name for part in parts for name in self.weights if name.startswith(part)]
        self._rates = [self._rate_of(name) for name in names]
        groups = [{"params": [self.weights[name]]} for name in names]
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
                loss = objective.keep_loss(logits)
                (loss / len(batch)).backward()
                log.note(team, keep_loss=loss.item(), edit_rate=logits.sigmoid().mean().item())

    def take_turns(
        self, batch: Sequence[tuple[Paragraph, Credited]], mu: float, rng: np.random.Generator, log: RunLog
    ) -> list[tuple[Drawing, Scored]]:
        """Each team scores each paragraph's candidates and mutates it. The judge learns from a few."""
        config, turns = self.config, []
        batch = [(paragraph, credited) for paragraph, credited in batch if credited.edits]
        questions = max(1, sum(credited.questions for _, credited in batch))
        for position, (paragraph, credited) in enumerate(batch):
            spotted = self._spotted(credited, rng)
            for team in TEAMS:
                scores = self.scores(team, credited.proposals)
                loss = objective.team_loss(team, scores, credited, spotted, mu, config)
                (loss * credited.questions / questions).backward()
                scored = as_scored(credited.context, credited.edits, scores.table())
                drawing = Drawing(config.budget, 1.0, int(rng.integers(2**32)), team, self.repertoire)
                mutation = self._mutate(drawing, scored, paragraph, rng)
                if config.judge_weight and position < config.judge_batch_size:
                    self._train_judge(mutation, rng, log)
                self._note(team, credited, mutation, scores.blind.detach(), mu * _filled(spotted), log)
                turns.append((drawing, scored))
        return turns

    def update(self, rate: float, step: int) -> None:
        """Apply the processes' mean gradient, at `rate` times the learning rates."""
        average_gradients(self.weights.values(), self.processes, step)
        for role in ADAPTERS:
            torch.nn.utils.clip_grad_norm_(self.adversary.weights(role).values(), 1.0)
        for group, peak in zip(self.optimizer.param_groups, self._rates, strict=True):
            group["lr"] = rate * peak
        self.optimizer.step()
        self.optimizer.zero_grad()

    def _rate_of(self, name: str) -> float:
        if name.startswith("encoder."):
            return self.config.lora_learning_rate * (_FAST if ".judge." in name else 1)
        return self.config.learning_rate * (_FAST if ".traits." in name else 1)

    def _mutate(
        self, drawing: Drawing, scored: Scored, paragraph: Paragraph, rng: np.random.Generator
    ) -> Mutation:
        """Half the time as `edit` would, and otherwise as `augment` would for one of the questions."""
        if self.config.blind or rng.random() < 0.5:
            return drawing.blind(scored, 1)[0]
        question = paragraph.questions[rng.integers(len(paragraph.questions))]
        return drawing.guarded(scored, [question], 1, blind=False)[0][0].mutation

    def _spotted(self, credited: Credited, rng: np.random.Generator) -> np.ndarray:
        if not self.config.judge_weight:
            return np.zeros(len(credited.edits))
        with mixed_precision(self.processes.device):
            loss, spotted = discriminator.read_candidates(
                self.adversary, credited.context, credited.edits, rng
            )
        (loss / self.config.judge_batch_size).backward()
        return spotted

    def _train_judge(self, mutation: Mutation, rng: np.random.Generator, log: RunLog) -> None:
        with mixed_precision(self.processes.device):
            loss, accuracy = discriminator.discriminator_loss(self.adversary, mutation, rng)
        (loss / self.config.judge_batch_size).backward()
        log.note("judge", loss=loss.item(), accuracy=accuracy)

    def _note(
        self,
        team: str,
        credited: Credited,
        mutation: Mutation,
        logits: torch.Tensor,
        penalties: np.ndarray,
        log: RunLog,
    ) -> None:
        """Estimates of each term for the edits that were made."""
        config, chosen = self.config, set(mutation.edits)
        made = np.array([edit in chosen for edit in credited.edits])
        ally, enemy = (own[made].sum() for own in objective.ally_and_enemy(team, credited.effect))
        penalty = (objective.doubts(credited.odds) + penalties)[made].sum()
        entropy = torch.distributions.Bernoulli(logits=logits, validate_args=False).entropy().mean().item()
        log.note(team, loss=config.ally_weight * ally - config.enemy_weight * enemy + penalty)
        log.note(team, ally_loss=ally, enemy_loss=enemy, judge_penalty=penalty)
        log.note(team, guard_rejections=credited.rejected[made].sum(), entropy=entropy)
        mix = Counter(edit.kind for edit in mutation.edits)
        log.note(f"{team}/edits", **{kind: mix[kind] for kind in config.kinds})


def _filled(values: np.ndarray) -> np.ndarray:
    """With the mean of the others in place of each NaN."""
    return np.nan_to_num(values, nan=np.nansum(values) / max(1, np.isfinite(values).sum()))
