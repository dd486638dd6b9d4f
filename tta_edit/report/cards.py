"""The copies as the page's script wants them: in packed chunks, which it opens only to show them."""

import base64
import gzip
import json
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from tta_edit.edits.edit import Edit
from tta_edit.report.contents import Copy
from tta_edit.report.readings import Readings, is_split
from tta_edit.report.tallies import sorts_of

COPIES_A_CHUNK = 100


def pack(value: Any) -> str:
    """Base64 holds nothing that HTML could take for markup, and ASCII JSON carries any string."""
    data = json.dumps(value, separators=(",", ":")).encode()
    return base64.b64encode(gzip.compress(data, 6, mtime=0)).decode()


def index(copies: Sequence[Copy], readers: Sequence[Readings], sample: Sequence[int]) -> dict[str, Any]:
    """What filtering needs: each copy's paragraph, and the number of its set of tags."""
    chosen = set(sample)
    sets: dict[frozenset[str], int] = {}
    tags = (tags_of(copy, number, readers, number in chosen) for number, copy in enumerate(copies))
    numbers = [sets.setdefault(found, len(sets)) for found in tags]
    return {
        "chunkSize": COPIES_A_CHUNK,
        "readers": [reader.name for reader in readers],
        "paragraphs": [copy.paragraph for copy in copies],
        "tags": numbers,
        "tagSets": [sorted(found) for found in sets],
    }


def tags_of(copy: Copy, number: int, readers: Sequence[Readings], sampled: bool) -> frozenset[str]:
    replies = [reader.replies[number] for reader in readers if number in reader.replies]
    flags = {
        "sample": sampled,
        "read": bool(replies),
        "fooled": any(x.before.is_right and not x.after.is_right for x in replies),
        "split": is_split([x.after for x in replies]),
    }
    return frozenset(
        [name for name, is_so in flags.items() if is_so]
        + [f"kind:{kind}:{form or ''}" for edit in copy.edits for kind, form in sorts_of(edit)]
        + [f"guard:{reason}" for _, reason in copy.removed]
    )


def chunks(copies: Sequence[Copy], readers: Sequence[Readings]) -> Iterator[str]:
    numbers = range(len(copies))
    for first in numbers[::COPIES_A_CHUNK]:
        yield pack([card(copies[n], n, readers) for n in numbers[first : first + COPIES_A_CHUNK]])


def card(copy: Copy, number: int, readers: Sequence[Readings]) -> dict[str, Any]:
    return {
        "id": copy.question.id,
        "question": copy.question.text,
        "answers": list(dict.fromkeys(answer.text for answer in copy.question.answers)),
        "team": copy.team,
        "source": copy.source,
        "runs": list(runs(copy)),
        "removed": [described(edit, copy.source) | {"reason": reason} for edit, reason in copy.removed],
        "replies": [
            x and [[reply.text, round(reply.f1), reply.is_right] for reply in (x.before, x.after)]
            for x in (reader.replies.get(number) for reader in readers)
        ],
    }


def described(edit: Edit, source: str) -> dict[str, Any]:
    old = source[edit.start : edit.end]
    words = {"text": edit.text, "old": old} if edit.to is None else {"text": old}
    return {"kind": edit.kind, "form": edit.form} | words


def runs(copy: Copy) -> Iterator[dict[str, Any]]:
    """The mutated text, cut wherever its marks change.

    The script gets no offsets, since JavaScript counts UTF-16 units where Python counts characters.
    """
    answers = [answer.span for answer in copy.question.answers]
    ends = sorted({end for span in answers for end in span})
    moves = [edit for edit in copy.edits if edit.to is not None]
    for piece in copy.mutation().pieces:
        moved = next(({"moved": x.kind} for x in moves if x.carries(piece.start, piece.end)), {})
        if piece.edit and piece.is_new(copy.source):
            own = {"text": piece.text, "old": copy.source[piece.start : piece.end]}
            yield described(piece.edit, copy.source) | own | moved
            continue
        stop = piece.offset + len(piece.text)
        cuts = [piece.offset, *(end for end in ends if piece.offset < end < stop), stop]
        for start, end in pairwise(cuts):
            is_answer = any(low <= start < high for low, high in answers)
            yield {"text": copy.text[start:end]} | moved | ({"answer": True} if is_answer else {})
