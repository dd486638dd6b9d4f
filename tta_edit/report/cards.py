"""The copies as the page's script wants them: in packed chunks, which it opens only to show them."""

import base64
import gzip
import hashlib
import json
from collections.abc import Iterator, Sequence
from typing import Any

from tta_edit.data.ids import digest
from tta_edit.edits.joined import without_marks
from tta_edit.filtering.verdicts import copy_digest
from tta_edit.report.contents import Copy
from tta_edit.report.readings import Readings, Replies, is_split
from tta_edit.report.runs import runs
from tta_edit.report.tallies import Sort, name_of, sorts_of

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
        "digest": digest_of(copies),
        "chunkSize": COPIES_A_CHUNK,
        "readers": [reader.name for reader in readers],
        "paragraphs": [copy.paragraph for copy in copies],
        "tags": numbers,
        "tagSets": [sorted(found) for found in sets],
    }


def digest_of(copies: Sequence[Copy]) -> str:
    """The browser keeps marks under this, so that none carries over to other text."""
    parts = (digest(x.question.id, x.question.text, x.question.golds, x.text) for x in copies)
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]


def fooled_tag(reader: int, sort: Sort | None = None) -> str:
    return ":".join(filter(None, [f"fooled-{reader + 1}", *(sort or ())]))


def tags_of(copy: Copy, number: int, readers: Sequence[Readings], sampled: bool) -> frozenset[str]:
    replies = {n: reader.replies[number] for n, reader in enumerate(readers) if number in reader.replies}
    flags = {
        "sample": sampled,
        "read": bool(replies),
        "fooled": any(x.fooled for x in replies.values()),
        "split": is_split([x.after for x in replies.values()]),
    }
    return frozenset(
        [name for name, is_so in flags.items() if is_so]
        + [fooled_tag(n, sort) for n, x in replies.items() if x.fooled for sort in (None, *x.culprits)]
        + [f"kind:{name_of(sort)}" for edit in copy.edits for sort in sorts_of(edit)]
        + [f"label:{'answerable' if copy.question.golds else 'unanswerable'}"]
        + [f"guard:{reason}" for _, reason in copy.removed]
    )


def chunks(copies: Sequence[Copy], readers: Sequence[Readings]) -> Iterator[str]:
    numbers = range(len(copies))
    for first in numbers[::COPIES_A_CHUNK]:
        yield pack([card(copies[n], n, readers) for n in numbers[first : first + COPIES_A_CHUNK]])


def card(copy: Copy, number: int, readers: Sequence[Readings]) -> dict[str, Any]:
    return {
        "id": copy.question.id,
        "digest": copy_digest(copy.question, copy.text),
        "question": copy.question.text,
        "answers": list(dict.fromkeys(answer.text for answer in copy.question.answers))
        or copy.question.golds,
        "team": copy.team,
        "source": without_marks(copy.source),
        "runs": [run | {"text": without_marks(run["text"])} if "text" in run else run for run in runs(copy)],
        "replies": [x and answered(x) for x in (reader.replies.get(number) for reader in readers)],
    }


def answered(replies: Replies) -> dict[str, Any]:
    culprits = replies.culprits
    by_form = {kind for kind, form in culprits if form}
    return {
        "answers": [[x.text, round(x.f1), x.grade.name.lower()] for x in (replies.before, replies.after)],
        "culprits": [name_of(sort) for sort in culprits if sort[1] or sort[0] not in by_form],
    }
