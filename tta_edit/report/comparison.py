"""Readers' loss of F1 by sort of edit, who lost more, and where they disagree."""

import re
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from tta_edit.augmenting.grading import Grade
from tta_edit.evaluation.intervals import Estimate, bootstrap
from tta_edit.report.contents import Copy
from tta_edit.report.readings import Readings, is_split
from tta_edit.report.tallies import Sort, in_order

QUESTION_WORD = re.compile(r"\b(how many|how much|how|what|when|where|which|why|who)(?:m|se)?\b")
#: A sort of edit alone, or None for all of a copy's edits together.
Edits = Sort | None
#: By a copy's number, F1 before and after.
Marks = dict[int, tuple[float, float]]


class Loss(NamedTuple):
    edits: Edits
    before: float
    after: float
    loss: Estimate
    #: On how many of these questions the edits fooled the reader.
    fooled: int


class LossTable(NamedTuple):
    """One reader's losses or, with `minus`, their paired difference from another's."""

    reader: int
    minus: int | None
    answerable: bool
    rows: list[Loss]


class Weakness(NamedTuple):
    """What a reader lost to all edits, and the kind and form of edit that most surely took something."""

    reader: int
    total: Loss
    kind: Loss | None
    form: Loss | None


class Standing(NamedTuple):
    """The readers, from the one that lost most, and its paired lead over the next."""

    answerable: bool
    readers: list[Weakness]
    lead: Estimate | None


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
            for edits in sorted(marks, key=lambda edits: in_order(edits or ("", None))):
                if half := half_of(marks[edits], copies, answerable):
                    before, after = map(fmean, zip(*half.values(), strict=True))
                    replies = (readers[reader].replies[n] for n in half)
                    fooled = sum(edits in x.culprits if edits else x.fooled for x in replies)
                    rows.append(Loss(edits, before, after, loss_of(half, copies, seed), fooled))
            if rows:
                tables.append(LossTable(reader, minus, answerable, rows))
    return tables


def standing(
    copies: Sequence[Copy], readers: Sequence[Readings], tables: Sequence[LossTable], seed: int
) -> Standing | None:
    """On the answerable questions, if there are any."""
    if not tables:
        return None
    answerable = tables[0].answerable
    found = [weakness(x) for x in tables if x.minus is None and x.answerable == answerable]
    ranked = sorted(found, key=lambda x: -x.total.loss.mean)
    if len(ranked) < 2:
        return Standing(answerable, ranked, None)
    differences = marks_of(readers[ranked[0].reader], readers[ranked[1].reader])[None]
    return Standing(answerable, ranked, loss_of(half_of(differences, copies, answerable), copies, seed))


def weakness(table: LossTable) -> Weakness:
    """It goes by the low end of the interval, so that a rare edit does not lead by chance."""
    total, *rows = table.rows
    clear = [(x.edits, x) for x in rows if x.edits and x.loss.low > 0]
    clear.sort(key=lambda pair: -pair[1].loss.low)
    kind = next((x for (_, form), x in clear if not form), None)
    form = next((x for (own, form), x in clear if form and kind and kind.edits == (own, None)), None)
    return Weakness(table.reader, total, kind, form)


def half_of(marks: Marks, copies: Sequence[Copy], answerable: bool) -> Marks:
    return {n: pair for n, pair in marks.items() if bool(copies[n].question.golds) == answerable}


def loss_of(marks: Marks, copies: Sequence[Copy], seed: int) -> Estimate:
    return bootstrap((x - y for x, y in marks.values()), (copies[n].paragraph for n in marks), seed)


def marks_of(reader: Readings, minus: Readings | None = None) -> dict[Edits, Marks]:
    marks: dict[Edits, Marks] = defaultdict(dict)
    for number, replies in reader.replies.items():
        for edits, reply in [(None, replies.after), *replies.alone.items()]:
            marks[edits][number] = replies.before.f1, reply.f1
    if minus is None:
        return marks
    differences: dict[Edits, Marks] = defaultdict(dict)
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
        wins = [
            sum(x.replies[n].after.grade is Grade.RIGHT for n in split if n in x.replies) for x in readers
        ]
        return Disagreement(name, bootstrap(before, groups, seed), bootstrap(after, groups, seed), wins)

    words = sorted(by_word.items(), key=lambda item: (-len(item[1]), item[0]))
    return [row(name, numbers) for name, numbers in [("all", shared), *words] if numbers]
