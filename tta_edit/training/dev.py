"""Scoring an adversary on held-out questions as it trains, beside the shipped one and uniform choice."""

import logging
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tta_edit.adversary.network import Adversary
from tta_edit.adversary.storage import save_adversary
from tta_edit.data.families import SIMILARITY, near_duplicates
from tta_edit.data.survey import counted
from tta_edit.errors import InputError
from tta_edit.evaluation.cases import choose_cases, mutate_cases
from tta_edit.evaluation.intervals import Estimate, bootstrap
from tta_edit.evaluation.marking import mark
from tta_edit.labels.examples import Paragraph
from tta_edit.models.cache import ReaderCache
from tta_edit.models.protocol import Answerer
from tta_edit.mutator import Mutator
from tta_edit.training.config import TrainConfig

logger = logging.getLogger(__name__)


class DevSet:
    """An adversary's score is the F1 that it takes from the user's readers, on answerable questions."""

    def __init__(
        self,
        paragraphs: list[Paragraph],
        readers: Sequence[Answerer],
        cache: ReaderCache,
        config: TrainConfig,
    ) -> None:
        self.paragraphs, self.readers, self.cache, self.config = paragraphs, readers, cache, config
        self.cases = choose_cases(paragraphs, "answerable", config.dev_questions, config.seed)
        self._baselines: dict[str, np.ndarray] = {}

    def scores(self, adversary: Adversary) -> dict[str, float]:
        with tempfile.TemporaryDirectory() as folder:
            save_adversary(adversary, Path(folder))
            drops = self._drops(folder)
        leads = {f"over_{name}": (drops - other).mean() for name, other in self.baselines.items()}
        lead = self._estimate(drops - self.baselines["shipped"])
        ends = {} if np.isnan(lead.low) else {"over_shipped_low": lead.low, "over_shipped_high": lead.high}
        return {"drop": drops.mean(), **leads, **ends}

    def verdict(self, checkpoint: Path) -> str:
        drops = self._drops(checkpoint)
        shipped, uniform = (self._estimate(drops - other) for other in self.baselines.values())
        opening = (
            "Training helped"
            if shipped.low > 0
            else "Training did harm, so use the shipped adversary"
            if shipped.high < 0
            else "Training made no difference beyond noise"
        )
        return (
            f"{opening}: on {len(drops):,} dev questions the best checkpoint, {checkpoint.name}, takes "
            f"{_shown(self._estimate(drops))} F1, which is {_shown(shipped, '+')} against the shipped "
            f"adversary and {_shown(uniform, '+')} against uniform choice."
        )

    @property
    def baselines(self) -> dict[str, np.ndarray]:
        if not self._baselines:
            alike: dict[str, Any] = {"kinds": self.config.kinds, "budget": self.config.budget}
            self._baselines = {
                "shipped": self._drops(None, **alike),
                "uniform": self._drops(None, at_random=True, **alike),
            }
        return self._baselines

    def _drops(self, source: str | Path | None, **settings: Any) -> np.ndarray:
        config = self.config
        mutator = Mutator(
            source, blind=config.blind, avoid_words=config.avoid_words, device=config.device, **settings
        )
        mutated = {
            c.place: c.mutated[0]
            for c in mutate_cases(self.cases, self.paragraphs, mutator, 1, self.config.seed)
        }
        asked = [(text, case.question) for case in self.cases for text in (case.context, mutated[case.place])]
        marks = np.array(
            [[one.f1 for one in mark(reader, asked, cache=self.cache)] for reader in self.readers]
        )
        return 100 * (marks[:, ::2] - marks[:, 1::2]).mean(axis=0)

    def _estimate(self, values: np.ndarray) -> Estimate:
        return bootstrap(values, (case.place[0] for case in self.cases), self.config.seed)


def check_dev(dev: list[Paragraph], training: list[Paragraph], name: str) -> None:
    if not any(question.answers for paragraph in dev for question in paragraph.questions):
        raise InputError(f"{name} has no answerable question to score on: give --dev data with some")
    if shared := len(
        {paragraph.context for paragraph in dev} & {paragraph.context for paragraph in training}
    ):
        raise InputError(
            f"{name} shares {shared:,} paragraphs with the training data: divide them with `tta-edit split`"
        )


def unseen(
    dev: list[Paragraph], training: list[Paragraph], name: str, similarity: float = SIMILARITY
) -> list[Paragraph]:
    """`dev`, once checked, less its near-duplicates of training text, such as that text's mutated copies."""
    check_dev(dev, training, name)
    seen = dict.fromkeys(paragraph.context for paragraph in training)
    pairs = near_duplicates([*seen, *(paragraph.context for paragraph in dev)], similarity)
    alike = {later for later, earlier in pairs if earlier in seen}
    kept = [paragraph for paragraph in dev if paragraph.context not in alike]
    if not kept:
        raise InputError(
            f"{name} is all but the same as the training data: divide them with `tta-edit split`"
        )
    if left_out := len(dev) - len(kept):
        logger.warning("%s: Left out %s much like the training data's.", name, counted(left_out, "paragraph"))
    return kept


def _shown(estimate: Estimate, sign: str = "") -> str:
    interval = "" if np.isnan(estimate.low) else f" ({estimate.low:{sign}.1f}, {estimate.high:{sign}.1f})"
    return f"{estimate.mean:{sign}.1f}{interval}"
