"""The report's Readers tab: each reader's loss of F1 by type of edit, and where readers disagree."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import NamedTuple

from tta_edit.edits.mutation import Mutation
from tta_edit.evaluation.grading import Grade, grade
from tta_edit.evaluation.intervals import Estimate, Points, mean_of, minus
from tta_edit.evaluation.marking import Mark, mark_groups
from tta_edit.evaluation.predictions import Predictions
from tta_edit.models.protocol import Answerer
from tta_edit.progress import Track
from tta_edit.report.contents import ALL_EDITS, Copy, EditType, types_of

logger = logging.getLogger(__name__)

NO_PREDICTION = "a prediction is missing: answer each copy and its original, under their own ids"


class Reply(NamedTuple):
    """An answer, which is "" for none, and its F1 in points."""

    text: str
    f1: float
    grade: Grade


class Replies(NamedTuple):
    """One reader's replies to one copy's question."""

    before: Reply
    #: Under all of the copy's edits, and under each type of them alone.
    edited: dict[EditType, Reply]

    @property
    def after(self) -> Reply:
        return self.edited[ALL_EDITS]

    @property
    def fooled_by(self) -> list[EditType]:
        """List the types of edit that are each enough to make the answer wrong, if the whole copy does."""
        is_fooled = self.before.grade is not Grade.WRONG and self.after.grade is Grade.WRONG
        return [edits for edits, reply in self.edited.items() if is_fooled and reply.grade is Grade.WRONG]


class Readings(NamedTuple):
    """One reader's replies, by the copy's number. One that never abstains has none if there is no answer."""

    name: str
    can_abstain: bool
    #: A file of predictions has answers for the data's own texts, and none for a type of edit alone.
    read_alone: bool
    replies: dict[int, Replies]
    #: By the copy's number, why the reader could not be asked one of its texts.
    left_out: dict[int, str]


def ask(reader: Answerer, copies: Sequence[Copy], chosen: Sequence[int], track: Track) -> Readings:
    """Have the reader answer each chosen copy's question: on the original text, and then under its edits."""
    read_alone = not isinstance(reader, Predictions)
    edited, groups = {}, {}
    for number in chosen:
        if (copy := copies[number]).question.golds or reader.can_abstain:
            edited[number] = mutations_by_type(copy) if read_alone else {ALL_EDITS: copy.mutation()}
            original = copy.source, replace(copy.question, id=copy.source_id)
            groups[number] = [original, *((one.text, copy.question) for one in edited[number].values())]
    marks, left_out = mark_groups(reader, groups, track)
    if cut_short := sum(mark.is_cut for own in marks.values() for mark in own):
        logger.warning("%s hit the limit on length in %d of its replies.", reader.name, cut_short)
    replies = {number: graded(copies[number], edited[number], own) for number, own in marks.items()}
    return Readings(reader.name, reader.can_abstain, read_alone, replies, left_out)


def graded(copy: Copy, edited: dict[EditType, Mutation], marks: Sequence[Mark]) -> Replies:
    before, *others = (
        Reply(mark.text, 100 * mark.f1, grade(mark, copy.question, copy.source, mutation.edits))
        for mark, mutation in zip(marks, [Mutation(copy.source), *edited.values()], strict=True)
    )
    return Replies(before, dict(zip(edited, others, strict=True)))


def paired(readers: Sequence[Readings]) -> Sequence[Readings]:
    """Leave out, for every reader, the copies that any one of them failed on. The page lists those."""
    for reader in readers:
        for number, other in product(reader.left_out, readers):
            other.replies.pop(number, None)
    return readers


def mutations_by_type(copy: Copy) -> dict[EditType, Mutation]:
    """Apply all of the copy's edits, then each kind alone, and each form of probe, which tests its own skill.

    The guard passes or removes each edit on its own, so any part of them keeps the label too.
    """
    types = {one for edit in copy.edits for one in types_of(edit) if edit.is_probe or not one.form}
    alone = {one: tuple(edit for edit in copy.edits if one in types_of(edit)) for one in sorted(types)}
    return {ALL_EDITS: copy.mutation()} | {one: Mutation(copy.source, edits) for one, edits in alone.items()}


def is_split(replies: Iterable[Reply]) -> bool:
    """Whether one reader is right and another wrong."""
    return {Grade.RIGHT, Grade.WRONG} <= {reply.grade for reply in replies}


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
        """Find the kind of edit with the clearest loss or, given a kind, its form with the clearest.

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
