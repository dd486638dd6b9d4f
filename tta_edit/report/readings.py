"""What readers answer before and after the edits, and under each type of edit alone."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from tta_edit.augmenting.grading import Grade, grade
from tta_edit.data.survey import counted
from tta_edit.edits.mutation import Mutation
from tta_edit.errors import InputError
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
        """If the copy turned the answer wrong: all its edits, and each type that is enough to do so."""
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
    readings = Readings(reader.name, reader.can_abstain, not isinstance(reader, Predictions), {}, {})
    edited, groups, cut_short = {}, [], 0
    for number in chosen:
        if (copy := copies[number]).question.golds or reader.can_abstain:
            edited[number] = mutations_by_sort(copy) if readings.read_alone else {ALL_EDITS: copy.mutation()}
            original = copy.source, replace(copy.question, id=copy.source_id)
            groups.append([original, *((one.text, copy.question) for one in edited[number].values())])
    for number, marks in zip(edited, mark_groups(reader, groups, track), strict=True):
        if isinstance(marks, str):
            readings.left_out[number] = marks
        else:
            readings.replies[number] = graded(copies[number], edited[number], marks)
            cut_short += sum(mark.is_cut for mark in marks)
    if cut_short:
        logger.warning("%s hit the limit on length in %d of its replies.", reader.name, cut_short)
    if readings.left_out and not readings.replies:
        raise InputError(f"{reader.name} answered no question: {next(iter(readings.left_out.values()))}")
    return readings


def graded(copy: Copy, edited: dict[EditType, Mutation], marks: Sequence[Mark]) -> Replies:
    before, *others = (
        Reply(mark.text, 100 * mark.f1, grade(mark, copy.question, copy.source, mutation.edits))
        for mark, mutation in zip(marks, [Mutation(copy.source), *edited.values()], strict=True)
    )
    return Replies(before, dict(zip(edited, others, strict=True)))


def paired(readers: Sequence[Readings]) -> Sequence[Readings]:
    """Take from every reader the copies that any one of them could not be asked."""
    for reader in readers:
        if reasons := list(reader.left_out.values()):
            logger.warning("%s: %s left out: %s", reader.name, counted(len(reasons), "question"), reasons[0])
        for number, other in product(reader.left_out, readers):
            other.replies.pop(number, None)
    return readers


def mutations_by_sort(copy: Copy) -> dict[EditType, Mutation]:
    """Apply all of the copy's edits, then each kind alone, and each form of probe, which is a skill apart.

    The guard passes or removes each edit on its own, so any part of them keeps the label too.
    """
    types = {one for edit in copy.edits for one in types_of(edit) if edit.is_probe or not one.form}
    alone = {one: tuple(edit for edit in copy.edits if one in types_of(edit)) for one in sorted(types)}
    return {ALL_EDITS: copy.mutation()} | {one: Mutation(copy.source, edits) for one, edits in alone.items()}


def is_split(replies: Iterable[Reply]) -> bool:
    """Whether one reader is right and another wrong."""
    return {Grade.RIGHT, Grade.WRONG} <= {reply.grade for reply in replies}
