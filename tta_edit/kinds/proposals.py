"""Gathering the kinds' candidates for a text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tta_edit.edits.edit import Edit, Span
from tta_edit.edits.mutation import check_edit
from tta_edit.english.analysis import Passage, passages
from tta_edit.english.lexicon import LOCK, words_pattern
from tta_edit.errors import InputError
from tta_edit.kinds.registry import find_kind


@dataclass(frozen=True)
class Proposal:
    """One passage's candidates and sentences, in the offsets of the whole context."""

    text: str
    offset: int
    edits: tuple[Edit, ...]
    sentences: tuple[Span, ...]


def propose(context: str, kinds: Sequence[str], avoid_words: tuple[str, ...] = ()) -> Iterator[Proposal]:
    return (proposal_for(passage, kinds) for passage in passages(context, words_pattern(avoid_words)))


def proposal_for(passage: Passage, kinds: Sequence[str]) -> Proposal:
    with LOCK:  # A user's kind or pipeline need not be safe on threads.
        edits = list(dict.fromkeys(edit for kind in kinds for edit in _checked(kind, passage)))
        sentences = [(sentence.start, sentence.end) for sentence in passage.sentences]
    by = passage.offset
    return Proposal(
        passage.text,
        by,
        tuple(edit.shifted(by) for edit in edits) if by else tuple(edits),
        tuple((start + by, end + by) for start, end in sentences),
    )


def _checked(kind: str, passage: Passage) -> Iterator[Edit]:
    for edit in find_kind(kind).candidates(passage):
        if edit.kind != kind:
            raise InputError(f"the proposer of {kind!r} gave an edit of kind {edit.kind!r}: use one name")
        check_edit(edit, passage.text)
        if edit.to is not None or edit.text != passage.text[edit.start : edit.end]:
            yield edit
