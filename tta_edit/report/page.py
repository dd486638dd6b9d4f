"""Filling in the page's template."""

import base64
import hashlib
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from importlib.resources import files
from typing import Any

import jinja2

from tta_edit.data.survey import counted
from tta_edit.report import cards
from tta_edit.report.comparison import disagreements, loss_tables, standing
from tta_edit.report.contents import Contents
from tta_edit.report.curves import MOST_POINTS
from tta_edit.report.readings import Readings
from tta_edit.report.tallies import FIFTHS, name_of, tally
from tta_edit.report.training import Training, meaning

ASSETS = files("tta_edit") / "assets" / "report"
SCRIPTS = (
    "store.js",
    "search.js",
    "verdicts.js",
    "marks.js",
    "cards.js",
    "address.js",
    "browse.js",
    "keys.js",
)


def data_fields(
    contents: Contents, readers: Sequence[Readings], sample_size: int, seed: int
) -> dict[str, Any]:
    """What the page says of an augmented file."""
    copies, sample = contents.copies, contents.sample(sample_size, seed)
    losses = loss_tables(copies, readers, seed)
    ends = [end for table in losses for row in table.rows for end in row.loss[:3] if not math.isnan(end)]
    return {
        "contents": contents,
        "tallies": tally(contents),
        "sample": sample,
        "seed": seed,
        "readers": readers,
        "asked": len({number for reader in readers for number in reader.replies}),
        "fooled": [
            Counter(sort for x in reader.replies.values() if x.fooled for sort in (None, *x.culprits))
            for reader in readers
        ],
        "losses": losses,
        "loss_axis": (min([-1, *ends]), max([1, *ends])),
        "standing": standing(copies, readers, losses, seed),
        "disagreements": disagreements(copies, readers, seed),
        "index": cards.pack(cards.index(copies, readers, sample)),
        "chunks": cards.chunks(copies, readers),
    }


def render(data: dict[str, Any], training: Training | None) -> Iterator[bytes]:
    """The page, bit by bit. `data` is from `data_fields`, or empty."""
    script = "\n".join(map(asset, SCRIPTS))
    parts = template().generate(
        data or {"contents": None},
        training=training,
        style=asset("page.css"),
        script=script,
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    # Half of a UTF-16 pair, as in a file's name, has no UTF-8 and is spelled out.
    return (part.encode(errors="backslashreplace") for part in parts)


def template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(asset),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"commas": "{:,}".format, "share": share, "points": points, "brief": brief}
    environment.filters |= {"counted": counted, "name": name_of}
    environment.globals |= {"fifths": range(FIFTHS), "most_points": MOST_POINTS}
    environment.globals |= {"fooled_tag": cards.fooled_tag, "meaning": meaning}
    environment.tests["nan"] = math.isnan
    return environment.get_template("page.html")


def asset(name: str) -> str:
    return (ASSETS / name).read_text("utf-8")


def share(part: int, whole: int) -> str:
    if not whole:
        return "–"
    return "<1%" if 0 < part / whole <= 0.005 else f"{part / whole:.0%}"


def brief(value: float) -> str:
    return (f"{value:,.0f}" if 1e3 <= abs(value) < 1e7 else f"{round(value, 12):z.4g}").replace("-", "−")


def points(value: float) -> str:
    return f"{value:z.1f}".replace("-", "−")
