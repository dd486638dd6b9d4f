"""Every figure of an evaluation, computed once from the readers' marks."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from statistics import fmean
from typing import NamedTuple

from tta_edit.evaluation.cases import CLEAN, MUTATED, Case
from tta_edit.evaluation.intervals import Estimate, Points, mean_of, minus
from tta_edit.evaluation.marking import Mark
from tta_edit.evaluation.profile import MarkedTrial, profile_of
from tta_edit.labels.targets import UNTOUCHED
from tta_edit.models.protocol import Answerer

SUBSETS = ("overall", "answerable", "unanswerable", "worst_case")
#: The last is the user's own, which most runs lack.
METRICS = ("exact", "f1", "contains", "custom")
#: A reader is wordy if its clean answers contain the gold one this much more often than F1 shows.
WORDY_FROM = 0.05

#: Each question's score, by subset, text (clean, mutated or drop) and metric.
Sheet = dict[tuple[str, str, str], Points]
#: The mean scores, by subset, text and metric.
Scores = dict[str, dict[str, dict[str, Estimate]]]


class LeftOut(NamedTuple):
    """Questions that a reader failed on. No reader is scored on them, so that all stay paired."""

    reader: str
    reason: str
    ids: list[str]


class Rival(NamedTuple):
    """A later adversary. By reader: its scores, and the first adversary's minus those."""

    name: str
    scores: list[Scores]
    differences: list[Scores]


@dataclass(repr=False)
class Scoreboard:
    """The figures of an `Evaluation`, whose docstring lists them.

    Args:
        cases: The questions that were scored, each with its texts.
        readers: The readers.
        marks: For each reader, its marks on every text of every question.
        adversaries: The adversaries' names.
        left_out: The questions that a reader failed on, with the reasons. No reader is scored on them.
        worst_case: Whether to add each question's lowest score over its attacked copies.
        seed: Fixes the intervals.
    """

    cases: Sequence[Case]
    readers: Sequence[Answerer]
    marks: Sequence[list[MarkedTrial]]
    adversaries: Sequence[str]
    left_out: Sequence[LeftOut]
    worst_case: bool
    seed: int

    def __post_init__(self) -> None:
        self.names = numbered([reader.name for reader in self.readers])
        self.scored_by = [name for name in METRICS if getattr(self.marks[0][0].before, name) is not None]
        self.metrics = ["custom" if "custom" in self.scored_by else fair_metric(own) for own in self.marks]
        self.profiles = [
            profile_of(own, self.scored_by, metric, self.seed)
            for own, metric in zip(self.marks, self.metrics, strict=True)
        ]
        self.cut_short = [
            len({(one.case.place, one.trial.mutation.text) for one in own if one.after.is_cut})
            for own in self.marks
        ]

        sheets = [self._sheet(own, 0) for own in self.marks]
        self.scores = [self._means(sheet) for sheet in sheets]
        self.differences = [self._means(sheets[0], sheet) for sheet in sheets[1:]]
        self.rivals = []
        for number, name in enumerate(self.adversaries[1:], 1):
            theirs = [self._sheet(own, number) for own in self.marks]
            gaps = list(map(self._means, sheets, theirs))
            self.rivals.append(Rival(name, list(map(self._means, theirs)), gaps))

        #: The questions that the verdict is about.
        self.subset = "answerable" if "answerable" in self.scores[0] else "unanswerable"
        self.changed = self.probed = self.untested = None
        if self.adversaries:
            judged = [case for case in self.cases if case.subset == self.subset]
            unprobed = [case for case in judged if not case.met_probe]
            self.changed = sum(set(case.mutated) != {case.context} for case in self.cases)
            self.probed = len(judged) - len(unprobed)
            self.untested = sum(case.trials[0].no_probe == UNTOUCHED for case in unprobed)

    def _sheet(self, marked: Sequence[MarkedTrial], adversary: int) -> Sheet:
        """Score each question by the mean over its variants.

        The worst case is Jia and Liang's: an original's lowest score over its copies, or else its own.
        """
        attacked = {case.original for case in self.cases if case.original != case.place}
        # By subset and text, and then by question.
        marks: dict[tuple[str, str], dict[tuple[int, ...], list[Mark]]] = defaultdict(dict)
        for case, trial, _, after in marked:
            if trial.label == CLEAN or (trial.label == MUTATED and trial.adversary == adversary):
                for subset in ("overall", case.subset):
                    marks[subset, trial.label].setdefault((case.original[0], *case.place), []).append(after)
                if self.worst_case and case.place not in attacked:
                    marks["worst_case", trial.label].setdefault(case.original, []).append(after)
        sheet: Sheet = {}
        for subset, text, metric in product(SUBSETS, (CLEAN, MUTATED), self.scored_by):
            combine = min if subset == "worst_case" else fmean
            own = marks[subset, text].items()
            if points := {key: combine(100 * getattr(one, metric) for one in group) for key, group in own}:
                sheet[subset, text, metric] = points
                if text == MUTATED:
                    sheet[subset, "drop", metric] = minus(sheet[subset, CLEAN, metric], points)
        return sheet

    def _means(self, sheet: Sheet, other: Sheet | None = None) -> Scores:
        """Estimate the sheet's means, or with `other`, how far they lie above that one's."""
        scores: Scores = {}
        for (subset, text, metric), points in sheet.items():
            gaps = minus(points, other[subset, text, metric]) if other else points
            scores.setdefault(subset, {}).setdefault(text, {})[metric] = mean_of(gaps, self.seed)
        return scores


def fair_metric(marked: Sequence[MarkedTrial]) -> str:
    """Choose F1, unless the reader is so wordy that F1 hides whether it is right."""
    clean = [one.after for one in marked if one.trial.label == CLEAN and one.case.question.golds]
    hidden = sum(one.contains - one.f1 for one in clean if one.is_written)
    return "contains" if hidden > WORDY_FROM * len(clean) else "f1"


def numbered(names: Sequence[str]) -> list[str]:
    """Add its number to each name that repeats, as "<lambda>" may."""
    return [f"{name} ({number})" if names.count(name) > 1 else name for number, name in enumerate(names, 1)]
