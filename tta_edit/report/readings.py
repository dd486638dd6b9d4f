"""What readers answer before and after the edits, and under each kind of edit alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tta_edit.evaluation.marking import mark
from tta_edit.models.protocol import Answerer
from tta_edit.progress import Track, untracked
from tta_edit.report.contents import Copy

#: An answer with this much F1 counts as right.
RIGHT_FROM = 50


class Reply(NamedTuple):
    """An answer, which is "" for none, and its F1 in points."""

    text: str
    f1: float

    @property
    def is_right(self) -> bool:
        return self.f1 >= RIGHT_FROM


class Replies(NamedTuple):
    before: Reply
    after: Reply
    #: By kind of edit, for the kinds that the copy has.
    alone: dict[str, Reply]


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
    alone = {n: texts_by_kind(copy) for n, copy in asked.items()}
    pairs = [(text, x.question) for n, x in asked.items() for text in (x.source, x.text, *alone[n].values())]
    given = (Reply(one.text, 100 * one.f1) for one in mark(reader, pairs, track=track))
    replies = {n: Replies(next(given), next(given), {kind: next(given) for kind in alone[n]}) for n in asked}
    return Readings(reader.name, reader.can_abstain, replies)


def texts_by_kind(copy: Copy) -> dict[str, str]:
    """The guard passes or removes each edit on its own, so any part of them keeps the label too."""
    mutation = copy.mutation()
    return {
        kind: mutation.with_edits(edit for edit in copy.edits if edit.kind == kind).text
        for kind in sorted({edit.kind for edit in copy.edits})
    }


def is_split(replies: Sequence[Reply]) -> bool:
    """Whether one reader is right and another wrong."""
    return len({reply.is_right for reply in replies}) > 1
