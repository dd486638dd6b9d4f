"""Scoring readers on cases, clean and mutated, with paired differences."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from tta_edit.evaluation.cases import Case, Place
from tta_edit.evaluation.intervals import Estimate, bootstrap
from tta_edit.evaluation.marking import Mark, mark_answerable, with_false_answers
from tta_edit.evaluation.user_metric import UserMetric
from tta_edit.models.protocol import Answerer
from tta_edit.progress import Track, untracked

#: The last is the user's own, which most runs lack.
METRICS = ("exact", "f1", "contains", "custom")


class Points(NamedTuple):
    """A row of the metrics, in points, for each question, and the paragraph that it comes from."""

    points: np.ndarray
    groups: list[int]

    def minus(self, other: "Points") -> "Points":
        return Points(self.points - other.points, self.groups)


#: By questions (overall, answerable, unanswerable, worst_case) and text (clean, mutated, drop).
MarkSheet = dict[tuple[str, str], Points]
#: By questions, text and metric.
Scores = dict[str, dict[str, dict[str, Estimate]]]


def metrics_of(one: Mark) -> list[str]:
    return [name for name in METRICS if getattr(one, name) is not None]


def mark_cases(
    reader: Answerer, cases: Sequence[Case], track: Track = untracked, metric: UserMetric | None = None
) -> list[list[Mark] | str]:
    """For each case, its mark on the clean text and then in each trial; or why it cannot have them all."""
    given = iter(mark_answerable(reader, [pair for case in cases for pair in case.asked], track))
    steps = track(cases, "Scoring") if metric else cases
    return [_case_marks(case, list(islice(given, 1 + len(case.trials))), metric) for case in steps]


def _case_marks(case: Case, given: list[Mark | str], metric: UserMetric | None) -> list[Mark] | str:
    if reasons := [one for one in given if isinstance(one, str)]:
        return reasons[0]
    clean, *others = (one for one in given if isinstance(one, Mark))
    if metric:
        clean, *others = map(metric.added_to, (clean, *others), (question for _, question in case.asked))
    pairs = zip(others, case.trials, strict=True)
    return [clean, *(with_false_answers(one, case.question, trial.mutation) for one, trial in pairs)]


def mark_sheet(
    cases: Sequence[Case], by_case: Sequence[list[Mark]], worst_case: bool = False, adversary: int = 0
) -> MarkSheet:
    """A question's mutated mark is the mean over its variants, or in the worst case their lowest."""
    points = [100 * np.array(list(map(attrgetter(*metrics_of(own[0])), own))) for own in by_case]
    texts = {"clean": [own[:1] for own in points]}
    if cases[0].trials:
        texts["mutated"] = [
            own[1:][[trial.is_variant_of(adversary) for trial in case.trials]]
            for case, own in zip(cases, points, strict=True)
        ]

    subsets = {
        "overall": list(range(len(cases))),
        "answerable": [index for index, case in enumerate(cases) if case.question.golds],
        "unanswerable": [index for index, case in enumerate(cases) if not case.question.golds],
    }
    sheet: MarkSheet = {}
    for text, marks in texts.items():
        means = np.array([variants.mean(axis=0) for variants in marks])
        for subset, indices in subsets.items():
            if indices:
                sheet[subset, text] = Points(means[indices], [cases[index].original[0] for index in indices])
        if worst_case:
            sheet["worst_case", text] = lowest_marks(cases, marks)
    for subset in [subset for subset, text in sheet if text == "mutated"]:
        sheet[subset, "drop"] = sheet[subset, "clean"].minus(sheet[subset, "mutated"])
    return sheet


def lowest_marks(cases: Sequence[Case], marks: Sequence[np.ndarray]) -> Points:
    """Jia and Liang's score: each original's lowest mark over its copies, or its own where it has none."""
    attacked = {case.original for case in cases if case.original != case.place}
    families: dict[Place, list[np.ndarray]] = defaultdict(list)
    for case, variants in zip(cases, marks, strict=True):
        if case.place not in attacked:
            families[case.original].append(variants)
    lowest = [np.concatenate(family).min(axis=0) for family in families.values()]
    return Points(np.array(lowest), [paragraph for paragraph, _ in families])


def subtract(first: MarkSheet, second: MarkSheet) -> MarkSheet:
    """The paired difference between two readers."""
    return {key: marks.minus(second[key]) for key, marks in first.items()}


def estimate_scores(sheet: MarkSheet, seed: int = 0) -> Scores:
    scores: Scores = {}
    for (subset, text), marks in sheet.items():
        estimates = (bootstrap(column, marks.groups, seed) for column in marks.points.T)
        scores.setdefault(subset, {})[text] = dict(zip(METRICS, estimates, strict=False))
    return scores
