"""Scoring readers on cases, clean and mutated, with paired differences."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tta_edit.evaluation import metrics
from tta_edit.evaluation.cases import Case, Place, Track, untracked
from tta_edit.evaluation.intervals import Estimate, bootstrap
from tta_edit.models.reader import Item, Reader

ITEMS_A_STEP = 256


class Marks(NamedTuple):
    """A row of exact match and F1, in points, for each question, and the paragraph that it comes from."""

    points: np.ndarray
    groups: list[int]

    def minus(self, other: "Marks") -> "Marks":
        return Marks(self.points - other.points, self.groups)


#: By questions (overall, answerable, unanswerable, worst_case) and text (clean, mutated, drop).
MarkSheet = dict[tuple[str, str], Marks]
#: By questions, text and metric (exact, f1).
Scores = dict[str, dict[str, dict[str, Estimate]]]


def mark_reader(
    reader: Reader, cases: Sequence[Case], worst_case: bool = False, track: Track = untracked
) -> MarkSheet:
    """A question's mutated mark is the mean over its variants, or in the worst case their lowest."""
    answers = answer_cases(reader, cases, track)

    def mark(case: Case, contexts: Sequence[str]) -> np.ndarray:
        golds = case.question.golds
        predictions = [answers[Item(case.question.text, context)] for context in contexts]
        return 100 * np.array([[metrics.exact(text, golds), metrics.f1(text, golds)] for text in predictions])

    texts = {"clean": [mark(case, [case.context]) for case in cases]}
    if cases[0].mutated:
        texts["mutated"] = [mark(case, case.mutated) for case in cases]

    subsets = {
        "overall": list(range(len(cases))),
        "answerable": [index for index, case in enumerate(cases) if case.question.answers],
        "unanswerable": [index for index, case in enumerate(cases) if not case.question.answers],
    }
    sheet: MarkSheet = {}
    for text, marks in texts.items():
        means = np.array([variants.mean(axis=0) for variants in marks])
        for subset, indices in subsets.items():
            if indices:
                sheet[subset, text] = Marks(means[indices], [cases[index].original[0] for index in indices])
        if worst_case:
            sheet["worst_case", text] = lowest_marks(cases, marks)
    for subset in [subset for subset, text in sheet if text == "mutated"]:
        sheet[subset, "drop"] = sheet[subset, "clean"].minus(sheet[subset, "mutated"])
    return sheet


def answer_cases(reader: Reader, cases: Sequence[Case], track: Track) -> dict[Item, str]:
    """Each distinct pair is read once, so an unchanged context costs nothing and drops by exactly 0."""
    pairs = (Item(case.question.text, context) for case in cases for context in (case.context, *case.mutated))
    items = sorted(dict.fromkeys(pairs), key=lambda item: len(item.context))
    answers: dict[Item, str] = {}
    for done in track(range(0, len(items), ITEMS_A_STEP), reader.name):
        step = items[done : done + ITEMS_A_STEP]
        answers.update(zip(step, (reading.text for reading in reader.read(step)), strict=True))
    return answers


def lowest_marks(cases: Sequence[Case], marks: Sequence[np.ndarray]) -> Marks:
    """Jia and Liang's score: each original's lowest mark over its copies, or its own where it has none."""
    attacked = {case.original for case in cases if case.original != case.place}
    families: dict[Place, list[np.ndarray]] = defaultdict(list)
    for case, variants in zip(cases, marks, strict=True):
        if case.place not in attacked:
            families[case.original].append(variants)
    lowest = [np.concatenate(family).min(axis=0) for family in families.values()]
    return Marks(np.array(lowest), [paragraph for paragraph, _ in families])


def subtract(first: MarkSheet, second: MarkSheet) -> MarkSheet:
    """The paired difference between two readers."""
    return {key: marks.minus(second[key]) for key, marks in first.items()}


def estimate_scores(sheet: MarkSheet, seed: int = 0) -> Scores:
    scores: Scores = {}
    for (subset, text), marks in sheet.items():
        exact, f1 = (bootstrap(column, marks.groups, seed) for column in marks.points.T)
        scores.setdefault(subset, {})[text] = {"exact": exact, "f1": f1}
    return scores
