"""Filling in the page's template."""

import base64
import hashlib
import math
from collections.abc import Iterator, Sequence
from importlib.resources import files

import jinja2

from tta_edit.report import cards
from tta_edit.report.comparison import disagreements, loss_tables
from tta_edit.report.contents import Contents
from tta_edit.report.curves import MOST_POINTS, Chart
from tta_edit.report.readings import RIGHT_FROM, Readings
from tta_edit.report.tallies import FIFTHS, tally

ASSETS = files("tta_edit") / "assets" / "report"
SCRIPTS = ("store.js", "cards.js", "browse.js")


def render(
    contents: Contents,
    readers: Sequence[Readings],
    charts: dict[str, list[Chart]],
    sample_size: int,
    seed: int,
) -> Iterator[bytes]:
    """The page, bit by bit."""
    copies, sample = contents.copies, contents.sample(sample_size, seed)
    script = "\n".join(map(asset, SCRIPTS))
    losses = loss_tables(copies, readers, seed)
    ends = [end for table in losses for row in table.rows for end in row.loss[:3] if not math.isnan(end)]
    parts = template().generate(
        contents=contents,
        tallies=tally(contents),
        fifths=range(FIFTHS),
        sample=sample,
        seed=seed,
        readers=readers,
        asked=len({number for reader in readers for number in reader.replies}),
        right_from=RIGHT_FROM,
        losses=losses,
        loss_axis=(min([-1, *ends]), max([1, *ends])),
        disagreements=disagreements(copies, readers, seed),
        charts=charts,
        most_points=MOST_POINTS,
        index=cards.pack(cards.index(copies, readers, sample)),
        chunks=cards.chunks(copies, readers),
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
