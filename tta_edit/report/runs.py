"""Splitting a copy's text into runs with the same highlighting, and notes on what was moved or removed.

The page's script gets no offsets, since JavaScript counts UTF-16 units where Python counts characters.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise, takewhile
from typing import Any

from tta_edit.edits.edit import Edit, Span, overlap
from tta_edit.edits.mutation import Mutation, Piece
from tta_edit.report.contents import Copy

#: A `text` and its highlighting. The text is "" for a note on words that the copy does not have there.
Run = dict[str, Any]


def described(edit: Edit, source: str) -> Run:
    old = source[edit.start : edit.end]
    moved = edit.rewritten(source) if added_words(edit, source) else old
    words = {"text": edit.text, "old": old} if edit.to is None else {"text": moved, "moves": True}
    return {"kind": edit.kind, "form": edit.form} | words


def runs(copy: Copy) -> Iterator[Run]:
    mutation, source = copy.mutation(), copy.source
    moves = {span: edit for edit in copy.edits for span in moved_spans(edit, source)}
    answers = [answer.span for answer in copy.question.answers]
    spared = [(edit.start, edit.end) for edit, _ in copy.removed]
    asides = asides_of(copy, mutation, moves)
    yield from asides.pop(0, [])
    for piece in mutation.pieces:
        move = next((edit for span, edit in moves.items() if overlap(span, piece[:2])), None)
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


def asides_of(copy: Copy, mutation: Mutation, moves: dict[Span, Edit]) -> dict[int, list[Run]]:
    """By offset in the copy: the words that a move took away or left out, and what the guard removed."""
    asides: dict[int, list[Run]] = defaultdict(list)
    for (start, end), edit in moves.items():
        # A move puts its spaces and commas anywhere, so only words show where the gap is.
        joints = {run[:2] for run in edit.runs if not has_words(copy.source[run.start : run.end])}
        gap = place_of(start, [piece for piece in mutation.pieces if piece[:2] not in joints])
        now = next(piece.offset for piece in mutation.pieces if overlap((start, end), piece[:2]))
        origin = {"kind": edit.kind, "form": edit.form, "words": copy.source[start:end].strip()}
        asides[gap].append({"text": "", "origin": origin | {"forward": now >= gap}})
    for edit in copy.edits:
        for start, end in left_out(edit):
            if has_words(words := copy.source[start:end].strip()):
                asides[place_of(start, mutation.pieces)].append({"text": "", "dropped": words})
    for edit, reason in copy.removed:
        removed = described(edit, copy.source) | {"reason": reason}
        asides[place_of(edit.end, mutation.pieces)].append({"text": "", "removed": removed})
    return asides


def moved_spans(edit: Edit, source: str) -> list[Span]:
    """The stretches of the source that an edit takes out of their order. A fold may leave all in place."""
    worded = [run[:2] for run in edit.runs if has_words(source[run.start : run.end])]

    def weight(spans: list[Span]) -> tuple[int, int]:
        """What the edit does not call moved should stay, and then as much text as can."""
        return sum(b - a for a, b in spans if not edit.carries(a, b)), sum(b - a for a, b in spans)

    in_order: list[list[Span]] = [[]]
    for span in worded:
        in_order.append([*max((x for x in in_order if not x or x[-1] < span), key=weight), span])
    staying = [span for span in max(in_order, key=weight) if not is_deferred(span, edit, source)]
    groups = (list(spans) for stays, spans in groupby(sorted(worded), staying.__contains__) if not stays)
    return [(spans[0][0], spans[-1][1]) for spans in groups]


def is_deferred(span: Span, edit: Edit, source: str) -> bool:
    """Whether the span went to a new sentence, which is a move even if it passed no other words."""
    earlier = takewhile(lambda run: run[:2] != span, edit.layout)
    # What the layout has written by now that stood later in the source, or not at all.
    passed = (run for run in earlier if run.start >= span[0] or run.start == run.end)
    since = "".join(run.text or source[run.start : run.end] for run in passed)
    return edit.carries(*span) and re.search(r"[.!?]\s", since) is not None


def has_words(text: str) -> bool:
    return any(map(str.isalnum, text))


def added_words(edit: Edit, source: str) -> list[str]:
    """What a layout writes between the text that it keeps."""
    return [run.text.strip() for run in edit.new_words(source) if run.text and has_words(run.text)]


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
