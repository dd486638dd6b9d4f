"""What readers answer before and after the edits, and under each sort of edit alone."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NamedTuple

from tta_edit.augmenting.grading import Grade, grade
from tta_edit.data.survey import counted
from tta_edit.edits.mutation import Mutation
from tta_edit.errors import InputError
from tta_edit.evaluation.marking import mark_answerable
from tta_edit.evaluation.predictions import Predictions
from tta_edit.labels.examples import Question
from tta_edit.models.protocol import Answerer
from tta_edit.progress import Track, untracked
from tta_edit.report.contents import Copy
from tta_edit.report.tallies import Sort, in_order, sorts_of

logger = logging.getLogger(__name__)

NO_PREDICTION = "a prediction is missing: answer each copy and its original, under their own ids"


class Reply(NamedTuple):
    """An answer, which is "" for none, and its F1 in points."""

    text: str
    f1: float
    grade: Grade


class Replies(NamedTuple):
    before: Reply
    after: Reply
    #: For the sorts of edit that the copy has.
    alone: dict[Sort, Reply]

    @property
    def fooled(self) -> bool:
        return self.before.grade is not Grade.WRONG and self.after.grade is Grade.WRONG

    @property
    def culprits(self) -> list[Sort]:
        """The sorts of edit that are enough to fool the reader, if it was fooled."""
        return [sort for sort, reply in self.alone.items() if self.fooled and reply.grade is Grade.WRONG]


@dataclass(frozen=True)
class Readings:
    """One reader's replies, by the copy's number. One that never abstains has none if there is no answer."""

    name: str
    can_abstain: bool
    replies: dict[int, Replies]
    #: By the copy's number, why the reader could not be asked one of its texts.
    left_out: dict[int, str] = field(default_factory=dict)
    #: A file of predictions has answers for the data's own texts, and none for a sort of edit alone.
    read_alone: bool = True


def ask(
    reader: Answerer, copies: Sequence[Copy], chosen: Sequence[int], track: Track = untracked
) -> Readings:
    readings = Readings(reader.name, reader.can_abstain, {}, read_alone=not isinstance(reader, Predictions))
    numbers = [n for n in chosen if copies[n].question.golds or reader.can_abstain]
    alone = {n: mutations_by_sort(copies[n]) if readings.read_alone else {} for n in numbers}
    cases = {n: cases_of(copies[n], alone[n]) for n in numbers}
    asked = [(mutation.text, question) for own in cases.values() for mutation, question in own]
    found = mark_answerable(reader, asked, track)
    if cut := sum(not isinstance(one, str) and one.is_cut for one in found):
        logger.warning("%s hit the limit on length in %d of its replies.", reader.name, cut)
    marks = iter(found)
    for number, own in cases.items():
        given = []
        for one, (mutation, question) in zip(islice(marks, len(own)), own, strict=True):
            if isinstance(one, str):
                readings.left_out.setdefault(number, one)
            else:
                given.append(
                    Reply(one.text, 100 * one.f1, grade(one, question, mutation.source, mutation.edits))
                )
        if number not in readings.left_out:
            before, after, *others = given
            readings.replies[number] = Replies(before, after, dict(zip(alone[number], others, strict=True)))
    if readings.left_out and not readings.replies:
        raise InputError(f"{reader.name} answered no question: {next(iter(readings.left_out.values()))}")
    return readings


def cases_of(copy: Copy, alone: dict[Sort, Mutation]) -> list[tuple[Mutation, Question]]:
    """The clean text, under the original's id; then the copy, and each sort of edit alone."""
    clean = Mutation(copy.source), replace(copy.question, id=copy.source_id)
    return [clean, *((mutation, copy.question) for mutation in (copy.mutation(), *alone.values()))]


def paired(readers: Sequence[Readings]) -> list[Readings]:
    """A copy that one reader could not be asked is left out for all."""
    for reader in readers:
        if reasons := list(reader.left_out.values()):
            logger.warning("%s: %s left out: %s", reader.name, counted(len(reasons), "question"), reasons[0])
    gone = {number for reader in readers for number in reader.left_out}
    return [replace(x, replies={n: own for n, own in x.replies.items() if n not in gone}) for x in readers]


def mutations_by_sort(copy: Copy) -> dict[Sort, Mutation]:
    """The guard passes or removes each edit on its own, so any part of them keeps the label too.

    Each form of probe is also read apart, since it tests a skill of its own.
    """
    sorts = {sort for edit in copy.edits for sort in sorts_of(edit) if sort[1] is None or edit.is_probe}
    return {
        sort: Mutation(copy.source, tuple(edit for edit in copy.edits if sort in sorts_of(edit)))
        for sort in sorted(sorts, key=in_order)
    }


def is_split(replies: Sequence[Reply]) -> bool:
    """Whether one reader is right and another wrong."""
    return {Grade.RIGHT, Grade.WRONG} <= {reply.grade for reply in replies}
