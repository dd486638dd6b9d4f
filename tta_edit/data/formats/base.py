"""What every file format reads into and writes from."""

from dataclasses import dataclass, field
from typing import Any, Literal

from tta_edit.data.records import Article

Kind = Literal["json", "lines", "csv", "excel", "arrow"]


@dataclass(frozen=True)
class Row:
    """A flat row or a paragraph, unchecked."""

    fields: Any
    place: str
    article: Article | None = None
    #: The context opens with an apostrophe that keeps it from being a formula. The offsets count that.
    is_escaped: bool = False
    problem: str | None = None


@dataclass(frozen=True)
class Layout:
    """What it takes to write rows back as they came."""

    kind: Kind
    suffix: str = ""
    #: What surrounds the rows: the object around `data` in JSON, or the header line of JSON Lines.
    envelope: dict[str, Any] | None = None
    #: A table's fields, each with its heading, which may be blank or repeated.
    headings: dict[str, str] = field(default_factory=dict)
    separator: str = ","
    encoding: str = "utf-8"
    sheet: str = "data"
    schema: Any = None
