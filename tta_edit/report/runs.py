"""A copy's text, cut wherever its marks change, with what is not in it shown in its place.

The page's script gets no offsets, since JavaScript counts UTF-16 units where Python counts characters.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from tta_edit.edits.edit import Edit, Span
from tta_edit.edits.mutation import Mutation, Piece
from tta_edit.report.contents import Copy

#: Its `text`, which is "" if it only shows what the copy lacks, and its marks.
Run = dict[str, Any]


def described(edit: Edit, source: str) -> Run:
    old = source[edit.start : edit.end]
    words = {"text": edit.text, "old": old} if edit.to is None else {"text": old, "moves": True}
    return {"kind": edit.kind, "form": edit.form} | words


def runs(copy: Copy) -> Iterator[Run]:
    mutation, source = copy.mutation(), copy.source
    moves = [edit for edit in copy.edits if changes_order(edit, source)]
    answers = [answer.span for answer in copy.question.answers]
    spared = [(edit.start, edit.end) for edit, _ in copy.removed]
    asides = asides_of(copy, mutation)
    yield from asides.pop(0, [])
    for piece in mutation.pieces:
        move = next((x for x in moves if x.carries(piece.start, piece.end)), None)
        moved = {"moved": {"kind": move.kind, "form": move.form}} if move else {}
        stop, shift = piece.offset + len(piece.text), piece.offset - piece.start
        if piece.edit and piece.is_new(source):
            own = {"text": piece.text, "old": source[piece.start : piece.end]}
            yield {"kind": piece.edit.kind, "form": piece.edit.form} | own | moved
            yield from asides.pop(stop, [])
            continue
        marks = {"answer": answers, "spared": [(low + shift, high + shift) for low, high in spared]}
        ends = {*asides, *(end for spans in marks.values() for span in spans for end in span)}
        for start, end in pairwise([piece.offset, *sorted(x for x in ends if piece.offset < x < stop), stop]):
            found = {name: True for name, spans in marks.items() if any(a <= start < b for a, b in spans)}
            yield {"text": copy.text[start:end]} | moved | found
            yield from asides.pop(end, [])


def asides_of(copy: Copy, mutation: Mutation) -> dict[int, list[Run]]:
    """By offset in the copy: the words that a move left out, and the edits that the guard removed."""
    asides: dict[int, list[Run]] = defaultdict(list)
    for edit in copy.edits:
        for start, end in left_out(edit):
            if has_words(words := copy.source[start:end].strip()):
                asides[place_of(start, mutation.pieces)].append({"text": "", "dropped": words})
    for edit, reason in copy.removed:
        removed = described(edit, copy.source) | {"reason": reason}
        asides[place_of(edit.end, mutation.pieces)].append({"text": "", "removed": removed})
    return asides


def changes_order(edit: Edit, source: str) -> bool:
    """A fold may only reword the joint of two clauses, which both stay where they were."""
    starts = [run.start for run in edit.layout if has_words(source[run.start : run.end])]
    return edit.to is not None and (not edit.layout or starts != sorted(starts))


def has_words(text: str) -> bool:
    return any(map(str.isalnum, text))


def left_out(edit: Edit) -> list[Span]:
    """The stretches of a move's reach that its layout neither keeps nor replaces."""
    used = sorted(end for run in edit.layout if run.start < run.end for end in run[:2])
    ends = [edit.reach[0], *used, edit.reach[1]] if edit.layout else []
    return list(zip(ends[::2], ends[1::2], strict=True))


def place_of(at: int, pieces: Sequence[Piece]) -> int:
    """The offset in the copy just after what stood before `at` in the source."""
    earlier = [piece for piece in pieces if piece.start < min(at, piece.end)]
    if not earlier:
        return 0
    piece = max(earlier, key=lambda piece: piece.start)
    return piece.offset + (len(piece.text) if piece.edit else min(at, piece.end) - piece.start)
