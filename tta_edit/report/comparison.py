"""Readers' loss of F1 by type of edit, who lost more, and where they disagree."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from tta_edit.augmenting.grading import Grade
from tta_edit.evaluation.intervals import Estimate, Points, mean_of, minus
from tta_edit.report.contents import ALL_EDITS, Copy, EditType
from tta_edit.report.readings import Readings, is_split

QUESTION_WORD = re.compile(r"\b(how many|how much|how|what|when|where|which|why|who)(?:m|se)?\b")


@dataclass
class Loss:
    """A reader's F1 on each copy that has one type of edit, without those edits and with them."""

    seed: int
    before: Points = field(default_factory=dict)
    after: Points = field(default_factory=dict)
    #: On how many of these copies the edits fooled the reader.
    fooled: int = 0

    @cached_property
    def estimate(self) -> Estimate:
        return mean_of(minus(self.before, self.after), self.seed)

    def __sub__(self, other: "Loss") -> "Loss":
        return Loss(self.seed, minus(self.before, other.before), minus(self.after, other.after))


class LossTable(NamedTuple):
    """One reader's losses or, with `minus`, their paired difference from another's."""

    reader: int
    minus: int | None
    answerable: bool
    rows: dict[EditType, Loss]

    def clearest(self, kind: str = "") -> EditType | None:
        """Find the kind of edit that most surely took something, or that one of a given kind's forms.

        It goes by the low end of the interval, so that a rare edit does not lead by chance.
        """
        types = [one for one in self.rows if one.kind and (one.kind if one.form else "") == kind]
        clear = [one for one in types if self.rows[one].estimate.low > 0]
        return max(clear, key=lambda one: self.rows[one].estimate.low, default=None)


class Disagreement(NamedTuple):
    """Shares of questions, in percent, on which one reader is right and another wrong."""

    questions: str
    before: Estimate
    after: Estimate
    #: For each reader, how often it is the one that is right, after the edits.
    wins: list[int]


def loss_tables(copies: Sequence[Copy], readers: Sequence[Readings], seed: int) -> Iterator[LossTable]:
    """Keep unanswerable questions apart: on them, a reader gains from an edit that makes it abstain."""
    for answerable in (True, False):
        tables = [losses_of(reader, copies, answerable, seed) for reader in readers]
        yield from (LossTable(number, None, answerable, rows) for number, rows in enumerate(tables) if rows)
        for number, rows in enumerate(tables[1:], 1):
            if gaps := {edits: loss - rows[edits] for edits, loss in tables[0].items() if edits in rows}:
                yield LossTable(0, number, answerable, gaps)


def losses_of(reader: Readings, copies: Sequence[Copy], answerable: bool, seed: int) -> dict[EditType, Loss]:
    losses: dict[EditType, Loss] = defaultdict(lambda: Loss(seed))
    for number, replies in reader.replies.items():
        if bool(copies[number].question.golds) == answerable:
            for edits, reply in replies.edited.items():
                loss, key = losses[edits], (copies[number].paragraph, number)
                loss.before[key], loss.after[key] = replies.before.f1, reply.f1
                loss.fooled += edits in replies.fooled_by
    return dict(sorted(losses.items()))


def ranking(tables: Sequence[LossTable]) -> list[LossTable]:
    """Order the readers from the one that lost most, on the answerable questions if there are any."""
    own = [table for table in tables if table.minus is None and table.answerable == tables[0].answerable]
    return sorted(own, key=lambda table: -table.rows[ALL_EDITS].estimate.mean)


def question_word(question: str) -> str:
    found = QUESTION_WORD.search(question.lower())
    return found[1] if found else "other"


def disagreements(copies: Sequence[Copy], readers: Sequence[Readings], seed: int) -> Iterator[Disagreement]:
    """Give a row for all the questions that two or more readers answered, then one for each question word."""
    by_word = defaultdict(list)
    for number, copy in enumerate(copies):
        if len(replies := [reader.replies[number] for reader in readers if number in reader.replies]) > 1:
            for word in ("all", question_word(copy.question.text)):
                by_word[word].append(((copy.paragraph, number), replies))
    for word, own in sorted(by_word.items(), key=lambda item: (-len(item[1]), item[0])):
        before: Points = {key: 100 * is_split(one.before for one in replies) for key, replies in own}
        after: Points = {key: 100 * is_split(one.after for one in replies) for key, replies in own}
        split = {number for (_, number), share in after.items() if share}
        wins = [
            sum(one.after.grade is Grade.RIGHT for number, one in reader.replies.items() if number in split)
            for reader in readers
        ]
        yield Disagreement(word, mean_of(before, seed), mean_of(after, seed), wins)
