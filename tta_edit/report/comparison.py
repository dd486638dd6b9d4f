"""Readers' loss of F1 by kind of edit, and where they disagree."""

import re
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from tta_edit.evaluation.intervals import Estimate, bootstrap
from tta_edit.report.contents import Copy
from tta_edit.report.readings import Readings, is_split

QUESTION_WORD = re.compile(r"\b(how many|how much|how|what|when|where|which|why|who)(?:m|se)?\b")
#: A kind of edit alone, or None for all of a copy's edits together.
Edits = str | None


class Loss(NamedTuple):
    edits: Edits
    before: float
    after: float
    loss: Estimate


class LossTable(NamedTuple):
    """One reader's losses or, with `minus`, their paired difference from another's."""

    reader: int
    minus: int | None
    answerable: bool
    rows: list[Loss]


class Disagreement(NamedTuple):
    """Shares of questions, in percent, on which one reader is right and another wrong."""

    questions: str
    before: Estimate
    after: Estimate
    #: For each reader, how often it is the one that is right, after the edits.
    wins: list[int]


def loss_tables(copies: Sequence[Copy], readers: Sequence[Readings], seed: int) -> list[LossTable]:
    """The halves stay apart: an edit that makes a reader abstain costs on one and pays on the other."""
    pairs: list[tuple[int, int | None]] = [(n, None) for n in range(len(readers))]
    pairs += [(0, n) for n in range(1, len(readers))]
    tables = []
    for answerable in (True, False):
        for reader, minus in pairs:
            marks = marks_of(readers[reader], None if minus is None else readers[minus])
            rows = []
            for edits in sorted(marks, key=lambda edits: edits or ""):
                half = {
                    n: x for n, x in marks[edits].items() if bool(copies[n].question.answers) == answerable
                }
                if half:
                    losses, groups = [x - y for x, y in half.values()], [copies[n].paragraph for n in half]
                    before, after = map(fmean, zip(*half.values(), strict=True))
                    rows.append(Loss(edits, before, after, bootstrap(losses, groups, seed)))
            if rows:
                tables.append(LossTable(reader, minus, answerable, rows))
    return tables


def marks_of(reader: Readings, minus: Readings | None = None) -> dict[Edits, dict[int, tuple[float, float]]]:
    """F1 before and after, by the edits that were applied and the copy's number."""
    marks: dict[Edits, dict[int, tuple[float, float]]] = defaultdict(dict)
    for number, replies in reader.replies.items():
        for edits, reply in [(None, replies.after), *replies.alone.items()]:
            marks[edits][number] = replies.before.f1, reply.f1
    if minus is None:
        return marks
    differences: dict[Edits, dict[int, tuple[float, float]]] = defaultdict(dict)
    for edits, theirs in marks_of(minus).items():
        for number, (before, after) in theirs.items():
            if ours := marks[edits].get(number):
                differences[edits][number] = ours[0] - before, ours[1] - after
    return differences


def question_word(question: str) -> str:
    found = QUESTION_WORD.search(question.lower())
    return found[1] if found else "other"


def disagreements(copies: Sequence[Copy], readers: Sequence[Readings], seed: int) -> list[Disagreement]:
    """All the questions that two or more readers answered, and then those of each question word."""
    shared = [n for n in range(len(copies)) if sum(n in reader.replies for reader in readers) > 1]
    by_word = defaultdict(list)
    for number in shared:
        by_word[question_word(copies[number].question.text)].append(number)

    def row(name: str, numbers: list[int]) -> Disagreement:
        groups = [copies[n].paragraph for n in numbers]
        replies = [[reader.replies[n] for reader in readers if n in reader.replies] for n in numbers]
        before = [100 * is_split([x.before for x in given]) for given in replies]
        after = [100 * is_split([x.after for x in given]) for given in replies]
        split = [n for n, share in zip(numbers, after, strict=True) if share]
        wins = [sum(x.replies[n].after.is_right for n in split if n in x.replies) for x in readers]
        return Disagreement(name, bootstrap(before, groups, seed), bootstrap(after, groups, seed), wins)

    words = sorted(by_word.items(), key=lambda item: (-len(item[1]), item[0]))
    return [row(name, numbers) for name, numbers in [("all", shared), *words] if numbers]
