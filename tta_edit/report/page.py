"""Filling in the page's template. The copies go in as packed chunks, which its script opens to show them."""

import base64
import gzip
import hashlib
import json
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from importlib.resources import files
from statistics import fmean
from typing import Any

import jinja2

from tta_edit.data.ids import digest
from tta_edit.data.survey import counted
from tta_edit.edits.joined import without_marks
from tta_edit.filtering.filter import copy_digest
from tta_edit.report.contents import ALL_EDITS, Contents, Copy, EditType, types_of
from tta_edit.report.readings import Readings, Replies, disagreements, is_split, loss_tables, ranking
from tta_edit.report.runs import runs
from tta_edit.report.tallies import tally
from tta_edit.report.training import MOST_POINTS, Training, meaning

ASSETS = files("tta_edit") / "assets" / "report"
SCRIPTS = ("store", "search", "verdicts", "marks", "cards", "address", "browse", "keys")
COPIES_A_CHUNK = 100
#: The template's variables.
Fields = dict[str, Any]


def data_fields(contents: Contents, readers: Sequence[Readings], sample_size: int, seed: int) -> Fields:
    """Compute what the page says of an augmented file."""
    copies, sample = contents.copies, contents.sample(sample_size, seed)
    losses = list(loss_tables(copies, readers, seed))
    estimates = (loss.estimate for table in losses for loss in table.rows.values())
    ends = [end for estimate in estimates for end in estimate[:3] if not math.isnan(end)]
    return {
        "contents": contents,
        "paragraphs": len({copy.source for copy in copies}),
        "texts": len({copy.text for copy in copies}),
        "tallies": tally(contents),
        "sample": sample,
        "seed": seed,
        "readers": readers,
        "asked": len({number for reader in readers for number in reader.replies}),
        "fooled": [Counter(edits for own in x.replies.values() for edits in own.fooled_by) for x in readers],
        "losses": losses,
        "loss_axis": (min([-1, *ends]), max([1, *ends])),
        "ranking": ranking(losses),
        "disagreements": list(disagreements(copies, readers, seed)),
        "index": pack(index(copies, readers, sample)),
        "chunks": chunks(copies, readers),
    }


def render(data: Fields, training: Training | None) -> Iterator[bytes]:
    """Yield the page in parts. `data` is from `data_fields`, or empty."""
    script = "\n".join(asset(f"{name}.js") for name in SCRIPTS)
    script_digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(asset),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"commas": "{:,}".format, "share": share, "points": points, "brief": brief}
    environment.filters |= {"counted": counted, "mean": fmean}
    environment.globals |= {"style": asset("page.css"), "most_points": MOST_POINTS, "all_edits": ALL_EDITS}
    environment.globals |= {"fooled_tag": fooled_tag, "meaning": meaning}
    environment.tests["nan"] = math.isnan
    fields = {"contents": None, "training": training, "script": script, "script_digest": script_digest}
    parts = environment.get_template("page.html").generate(fields | data)
    # Half of a UTF-16 pair, as in a file's name, has no UTF-8 and is spelled out.
    return (part.encode(errors="backslashreplace") for part in parts)


def pack(value: Any) -> str:
    """Compress a value. HTML takes no Base64 for markup, and ASCII JSON carries any string."""
    data = json.dumps(value, separators=(",", ":")).encode()
    return base64.b64encode(gzip.compress(data, 6, mtime=0)).decode()


def index(copies: Sequence[Copy], readers: Sequence[Readings], sample: Sequence[int]) -> dict[str, Any]:
    """Give what filtering needs: each copy's paragraph, and the number of its set of tags."""
    chosen = set(sample)
    sets: dict[frozenset[str], int] = {}
    tags = (tags_of(copy, number, readers, number in chosen) for number, copy in enumerate(copies))
    numbers = [sets.setdefault(found, len(sets)) for found in tags]
    digests = (digest(x.question.id, x.question.text, x.question.golds, x.text) for x in copies)
    return {
        # The browser keeps marks under this, so that none carries over to other text.
        "digest": hashlib.sha256(b"".join(digests)).hexdigest()[:16],
        "chunkSize": COPIES_A_CHUNK,
        "readers": [reader.name for reader in readers],
        "paragraphs": [copy.paragraph for copy in copies],
        "tags": numbers,
        "tagSets": [sorted(found) for found in sets],
    }


def fooled_tag(reader: int, edits: EditType) -> str:
    return ":".join(filter(None, [f"fooled-{reader + 1}", *edits]))


def tags_of(copy: Copy, number: int, readers: Sequence[Readings], sampled: bool) -> frozenset[str]:
    replies = {n: reader.replies[number] for n, reader in enumerate(readers) if number in reader.replies}
    fooled = [fooled_tag(n, edits) for n, own in replies.items() for edits in own.fooled_by]
    split = is_split(own.after for own in replies.values())
    flags = {"sample": sampled, "read": replies, "fooled": fooled, "split": split}
    tags = fooled + [name for name, is_so in flags.items() if is_so]
    tags += [f"kind:{edit_type}" for edit in copy.edits for edit_type in types_of(edit)]
    tags += [f"guard:{reason}" for _, reason in copy.removed]
    return frozenset([*tags, "label:answerable" if copy.question.golds else "label:unanswerable"])


def chunks(copies: Sequence[Copy], readers: Sequence[Readings]) -> Iterator[str]:
    numbers = range(len(copies))
    for first in numbers[::COPIES_A_CHUNK]:
        yield pack([card(copies[n], n, readers) for n in numbers[first : first + COPIES_A_CHUNK]])


def card(copy: Copy, number: int, readers: Sequence[Readings]) -> dict[str, Any]:
    spans = list(dict.fromkeys(answer.text for answer in copy.question.answers))
    return {
        "id": copy.question.id,
        "digest": copy_digest(copy.question, copy.text),
        "question": copy.question.text,
        "answers": spans or copy.question.golds,
        "team": copy.team,
        "source": without_marks(copy.source),
        "runs": [run | {"text": without_marks(run["text"])} for run in runs(copy)],
        "replies": [own and answered(own) for own in (reader.replies.get(number) for reader in readers)],
    }


def answered(replies: Replies) -> dict[str, Any]:
    """Give a reader's two answers, and what fooled it: a kind of edit is named only if no form of it is."""
    by_form = {kind for kind, form in replies.fooled_by if form}
    return {
        "answers": [[x.text, round(x.f1), x.grade.name.lower()] for x in (replies.before, replies.after)],
        "culprits": [str(x) for x in replies.fooled_by if x.form or (x.kind and x.kind not in by_form)],
    }


def asset(name: str) -> str:
    return (ASSETS / name).read_text("utf-8")


def share(part: int, whole: int) -> str:
    if not whole:
        return "–"
    return "<1%" if 0 < part / whole <= 0.005 else f"{part / whole:.0%}"


def brief(value: float) -> str:
    return (f"{value:,.0f}" if 1e3 <= abs(value) < 1e7 else f"{round(value, 12):z.4g}").replace("-", "−")


def points(value: float, sign: str = "") -> str:
    return f"{value:{sign}z.1f}".replace("-", "−")
