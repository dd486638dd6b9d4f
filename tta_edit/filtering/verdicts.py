"""A file of marks on copies, as the report downloads it or as someone types it."""

import io
import json
import re
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from tta_edit.data.formats.delimited import find_table
from tta_edit.data.formats.json_files import loads
from tta_edit.data.ids import digest
from tta_edit.data.rows.cells import as_text, is_blank
from tta_edit.data.rows.columns import find_name, shorten
from tta_edit.errors import InputError
from tta_edit.labels.examples import Question

#: What may stand between two objects: also an array's brackets and commas, and a BOM.
BETWEEN = re.compile(r"[\s\ufeff,\[\]]*")
EXAMPLE = '{"id": "q1-tta1", "verdict": "bad"}'


class ReviewMark(NamedTuple):
    id: str
    #: "good", "bad", or "" for none.
    word: str
    #: The `copy_digest` of the text that was reviewed, or "" if it is not given.
    digest: str
    place: str


def copy_digest(question: Question, context: str) -> str:
    """Ids repeat from one run of `augment` to the next. This tells the copies apart."""
    return digest(question.text, context).hex()[:16]


def read_marks(path: Path) -> list[ReviewMark]:
    if not path.is_file():
        raise InputError(f"{path}: there is no such file: give the marks that the report downloaded")
    content = path.read_bytes()
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeError:
        raise InputError(f"{path}: it is not UTF-8 text: save it as JSON Lines or CSV, in UTF-8") from None
    lines = io.StringIO(text, newline=None).readlines()
    rows = table_rows(path, lines) if path.suffix.lower() in (".csv", ".tsv") else objects(path, lines)
    marks = [mark_of(fields, f"{path}, {line}") for line, fields in rows]
    if not any(mark.word for mark in marks):
        raise InputError(f"{path}: it holds no verdict: mark some copies in the report, and download again")
    return marks


def objects(path: Path, lines: list[str]) -> Iterator[tuple[str, Any]]:
    """JSON Lines, or the same objects indented or in an array."""
    text, decoder, start, end, line = "".join(lines), json.JSONDecoder(), 0, 0, 1
    while (gap := BETWEEN.match(text, end)) and gap.end() < len(text):
        line += text.count("\n", start, start := gap.end())
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            # `loads` fails too, with a message that names the line and the column.
            value, end = loads("\n" * (line - 1) + text[start:], path), len(text)
        yield f"line {line}", value


def table_rows(path: Path, lines: list[str]) -> Iterator[tuple[str, dict[str, str]]]:
    found = find_table(path, lines, lambda cells: find_name(cells, "id") and find_name(cells, "verdict"))
    if not found:
        raise InputError(f"{path}: no row heads the columns id and verdict: add one")
    (_, header), *body = found[1]
    return ((line, dict(zip_longest(header, cells))) for line, cells in body if not all(map(is_blank, cells)))


def mark_of(fields: Any, place: str) -> ReviewMark:
    names = [find_name(fields, x) if isinstance(fields, dict) else None for x in ("id", "verdict", "digest")]
    name, word, seen = ("" if x is None or is_blank(fields[x]) else as_text(fields[x]) for x in names)
    if not name or names[1] is None:
        raise InputError(f"{place}: it lacks an id or a verdict: write each line as {EXAMPLE}")
    if (word := word.strip().casefold()) not in ("good", "bad", ""):
        raise InputError(f"{place}: the verdict is {shorten(word)}: write good or bad")
    return ReviewMark(name, word, seen.strip().casefold(), place)
