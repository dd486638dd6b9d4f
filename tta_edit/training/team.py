"""The two teams and the judge: the warm start, their turns on a batch, and the update."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.random import Generator

from tta_edit.adversary.drawing import Drawing
from tta_edit.adversary.heads import PolicyOutput
from tta_edit.adversary.judge import shipped_judge
from tta_edit.adversary.network import ADAPTERS, TEAMS, Adversary
from tta_edit.adversary.scored import ScoredOffers, ScoredText
from tta_edit.edits.edit import Edit
from tta_edit.edits.mutation import Mutation
from tta_edit.kinds.offers import Ready
from tta_edit.kinds.registry import is_aimed
from tta_edit.kinds.strength import repertoire
from tta_edit.labels.examples import Paragraph
from tta_edit.runtime.devices import mixed_precision
from tta_edit.runtime.loading import use_fast_attention
from tta_edit.runtime.processes import Processes
from tta_edit.training import discriminator, objective
from tta_edit.training.config import SCRATCH, TrainConfig
from tta_edit.training.log import RunLog
from tta_edit.training.trials import Candidates

#: Some weights learn this many times faster: a trait's, which meet few examples, and the judge's adapter,
#: whose labels have no noise.
_FAST = 5
#: The log-odds of an edit that the warm start teaches: about 1 in 150.
_WARM_START_LOGIT = -5.0

#: A team's scores for a paragraph, and the means to draw mutations from them.
Turn = tuple[Drawing, ScoredText]


class TagTeam:
    def __init__(self, adversary: Adversary, config: TrainConfig, processes: Processes, log: RunLog) -> None:
        self.adversary, self.config = adversary.to(processes.device), config
        self.processes, self.log = processes, log
        use_fast_attention(adversary.encoder, processes.device)
        adversary.batch_tokens = config.reading.batch_tokens
        if config.init_from == SCRATCH and not config.warm_start_steps:
            # Otherwise the first hundred steps go into learning this one number.
            adversary.start_scores_at(config.edit_reward / config.entropy_weight)
        self.repertoire = repertoire("normal", config.kinds)
        self.weights = adversary.weights()
        # Checkpoints number the optimizer's state by this order, and older ones lack the last groups.
        parts = ("heads.", "encoder.", "aims.", "words.")
        self._names = [name for part in parts for name in self.weights if name.startswith(part)]
        groups = [{"params": [self.weights[name]]} for name in self._names]
        self.optimizer = torch.optim.AdamW(groups, weight_decay=0.1, fused=True)

    def scores(self, team: str, found: Candidates) -> PolicyOutput:
        """The team reads the text and the edits, and never a question or an answer."""
        with mixed_precision(self.processes.device):
            encoded = self.adversary.encode(team, [proposal.text for proposal in found.proposals])
        embed, pairs = shipped_judge(self.processes.device).embed, zip(encoded, found.proposals, strict=True)
        parts = [self.adversary.policy(team, states, proposal.edits, embed) for states, proposal in pairs]
        return PolicyOutput(*map(torch.cat, zip(*parts, strict=True)))

    def warm_start(self, batch: Sequence[Candidates]) -> None:
        """Both teams learn to keep their input."""
        for team in TEAMS:
            for found in batch:
                logits = self.scores(team, found).base
                loss = (logits - _WARM_START_LOGIT).square().mean()
                (loss / len(batch)).backward()
                self.log.note(team, keep_loss=loss.item(), edit_rate=logits.sigmoid().mean().item())

    def take_turns(
        self, batch: Sequence[Candidates], changes: Sequence[np.ndarray], mu: float, rng: Generator
    ) -> list[Turn]:
        """Each team scores each paragraph's candidates and mutates it. The judge learns from a few.

        `changes` has, for each paragraph, [reader, trial]: what the trial's edit adds to the reader's loss.
        """
        config, turns = self.config, []
        questions = max(1, sum(found.questions for found in batch))
        for position, (found, (first, second)) in enumerate(zip(batch, changes, strict=True)):
            detected = self._detect(found, rng)
            penalties = objective.judge_penalties(found, detected, mu)
            for team, ally, enemy in (("A", first, second), ("B", second, first)):
                scores, costs = self.scores(team, found), objective.reader_costs(ally, enemy, config)
                loss = objective.team_loss(scores, found, costs, penalties, config)
                (loss * found.questions / questions).backward()
                scored = as_scored(found.paragraph.context, found.edits, scores.table())
                drawing = Drawing(config.budget, 1.0, int(rng.integers(2**32)), team, self.repertoire)
                mutation = self._mutate(drawing, scored, found.paragraph, rng)
                if config.judge_weight and position < config.judge_batch_size:
                    self._train_judge(mutation, rng)
                estimates = objective.judge_penalties(found, _with_mean_for_nan(detected), mu)
                self._note(team, found, mutation, np.stack([costs, ally, enemy]), estimates)
                policy = torch.distributions.Bernoulli(logits=scores.blind.detach(), validate_args=False)
                self.log.note(team, entropy=policy.entropy().mean().item())
                turns.append((drawing, scored))
        return turns

    def update(self, rate: float, step: int) -> None:
        """Apply the processes' mean gradient, at `rate` times the learning rates."""
        self.processes.average_gradients(self.weights.values(), step)
        for role in ADAPTERS:
            torch.nn.utils.clip_grad_norm_(self.adversary.weights(role).values(), 1.0)
        for group, name in zip(self.optimizer.param_groups, self._names, strict=True):
            group["lr"] = rate * self._rate_of(name)
        self.optimizer.step()
        self.optimizer.zero_grad()

    def _rate_of(self, name: str) -> float:
        if name.startswith("encoder."):
            return self.config.lora_learning_rate * (_FAST if ".judge." in name else 1)
        return self.config.learning_rate * (_FAST if ".traits." in name else 1)

    def _mutate(self, drawing: Drawing, scored: ScoredText, paragraph: Paragraph, rng: Generator) -> Mutation:
        """Half the time as `edit` would, and otherwise as `augment` would for one of the questions."""
        if self.config.blind or rng.random() < 0.5:
            return drawing.mutations(scored, 1)[0]
        question = paragraph.questions[rng.integers(len(paragraph.questions))]
        return drawing.guarded(scored, [question], 1, blind=False)[0][0].mutation

    def _detect(self, found: Candidates, rng: Generator) -> np.ndarray:
        """The discriminator's penalty for each edit that it reads. It learns from them too."""
        if not self.config.judge_weight:
            return np.zeros(len(found.edits))
        context = found.paragraph.context
        with mixed_precision(self.processes.device):
            loss, detected = discriminator.read_candidates(self.adversary, context, found.edits, rng)
        (loss / self.config.judge_batch_size).backward()
        return detected

    def _train_judge(self, mutation: Mutation, rng: Generator) -> None:
        with mixed_precision(self.processes.device):
            loss, accuracy = discriminator.discriminator_loss(self.adversary, mutation, rng)
        (loss / self.config.judge_batch_size).backward()
        self.log.note("judge", loss=loss.item(), accuracy=accuracy)

    def _note(
        self, team: str, found: Candidates, made: Mutation, terms: np.ndarray, judge: np.ndarray
    ) -> None:
        """Log the objective's terms for the edits that were made. `terms` is [cost, ally or enemy, trial]."""
        is_made = np.array([edit in made.edits for edit in found.edits])
        weights = [is_made[trial.row] * trial.weight / found.questions for trial in found.trials]
        # A trial that failed with either reader says nothing about its edit.
        cost, ally, enemy = np.where(np.isnan(terms[0]), 0, terms) @ np.array(weights)
        penalty = judge[is_made].sum()
        self.log.note(team, loss=cost + penalty, ally_loss=ally, enemy_loss=enemy, judge_penalty=penalty)
        self.log.note(team, guard_rejections=found.rejected[is_made].sum())
        kinds = [edit.kind for edit in made.edits]
        self.log.note(f"{team}/edits", **{kind: kinds.count(kind) for kind in self.config.kinds})


def as_scored(context: str, edits: list[Edit], table: np.ndarray) -> ScoredText:
    """The sampled edits and their scores, in the shape that mutations are drawn from."""
    is_probe = np.array([is_aimed(edit) for edit in edits], bool)
    probes = [ScoredOffers(Ready.of(edits[row]), table[[row]]) for row in np.flatnonzero(is_probe)]
    return ScoredText(context, [edits[row] for row in np.flatnonzero(~is_probe)], table[~is_probe], probes)


def _with_mean_for_nan(values: np.ndarray) -> np.ndarray:
    return np.nan_to_num(values, nan=np.nansum(values) / max(1, np.isfinite(values).sum()))
