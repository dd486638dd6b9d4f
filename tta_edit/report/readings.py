"""What readers answer before and after the edits, and under each sort of edit alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tta_edit.augmenting.grading import Grade, grade
from tta_edit.edits.mutation import Mutation
from tta_edit.evaluation.marking import mark
from tta_edit.models.protocol import Answerer
from tta_edit.progress import Track, untracked
from tta_edit.report.contents import Copy
from tta_edit.report.tallies import Sort, in_order, sorts_of

#: The kind whose forms are also read apart, since each tests a skill of its own.
PROBE = "distractor"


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


def ask(
    reader: Answerer, copies: Sequence[Copy], chosen: Sequence[int], track: Track = untracked
) -> Readings:
    asked = {n: copies[n] for n in chosen if copies[n].question.answers or reader.can_abstain}
    alone = {n: mutations_by_sort(copy) for n, copy in asked.items()}
    cases = [
        (mutation, copy.question)
        for n, copy in asked.items()
        for mutation in (Mutation(copy.source), copy.mutation(), *alone[n].values())
    ]
    marks = mark(reader, [(mutation.text, question) for mutation, question in cases], track=track)
    given = (
        Reply(one.text, 100 * one.f1, grade(one, question, mutation.source, mutation.edits))
        for one, (mutation, question) in zip(marks, cases, strict=True)
    )
    replies = {n: Replies(next(given), next(given), {sort: next(given) for sort in alone[n]}) for n in asked}
    return Readings(reader.name, reader.can_abstain, replies)


def mutations_by_sort(copy: Copy) -> dict[Sort, Mutation]:
    """The guard passes or removes each edit on its own, so any part of them keeps the label too."""
    sorts = {sort for edit in copy.edits for sort in sorts_of(edit) if sort[1] is None or sort[0] == PROBE}
    return {
        sort: Mutation(copy.source, tuple(edit for edit in copy.edits if sort in sorts_of(edit)))
        for sort in sorted(sorts, key=in_order)
    }


def is_split(replies: Sequence[Reply]) -> bool:
    """Whether one reader is right and another wrong."""
    return {Grade.RIGHT, Grade.WRONG} <= {reply.grade for reply in replies}
