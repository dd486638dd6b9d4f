"""Reading review marks, and writing an augmented file and its edit log without the bad copies."""

import io
import json
import re
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from tta_edit.data.convert import convert
from tta_edit.data.edit_log import EditLog, LogEntry, Questions, log_path, open_log, skipped_entry
from tta_edit.data.formats import format_of, write_records
from tta_edit.data.formats.json_files import loads
from tta_edit.data.formats.tables import find_table
from tta_edit.data.ids import digest
from tta_edit.data.load import read_records, with_ids
from tta_edit.data.options import ReadOptions
from tta_edit.data.outputs import Outputs
from tta_edit.data.records import Record
from tta_edit.data.rows.cells import as_text, is_blank
from tta_edit.data.rows.columns import find_name, shorten
from tta_edit.data.survey import Survey
from tta_edit.errors import InputError
from tta_edit.labels.examples import Question

#: What may stand between two objects: also an array's brackets and commas, and a BOM.
BETWEEN = re.compile(r"[\s\ufeff,\[\]]*")
EXAMPLE = '{"id": "q1-tta1", "verdict": "bad"}'
MARKED_BAD = "its copies were marked bad"


class ReviewMark(NamedTuple):
    id: str
    #: "good", "bad", or "" for none.
    word: str
    place: str


def copy_digest(question: Question, context: str) -> str:
    """Ids repeat from one run of `augment` to the next. This tells the copies apart."""
    return digest(question.text, context).hex()[:16]


def read_marks(path: Path, questions: Questions) -> list[ReviewMark]:
    if not path.is_file():
        raise InputError(f"{path}: there is no such file: give the marks that the report downloaded")
    content = path.read_bytes()
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeError:
        raise InputError(f"{path}: it is not UTF-8 text: save it as JSON Lines or CSV, in UTF-8") from None
    lines = io.StringIO(text, newline=None).readlines()
    rows = table_rows(path, lines) if path.suffix.lower() in (".csv", ".tsv") else objects(path, lines)
    marks = [mark_of(fields, f"{path}, {line}", questions) for line, fields in rows]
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


def mark_of(fields: Any, place: str, questions: Questions) -> ReviewMark:
    """The mark on one line, once it is known to be about one of these questions as it is now."""
    names = [find_name(fields, x) if isinstance(fields, dict) else None for x in ("id", "verdict", "digest")]
    name, word, seen = ("" if x is None or is_blank(fields[x]) else as_text(fields[x]) for x in names)
    if not name or names[1] is None:
        raise InputError(f"{place}: it lacks an id or a verdict: write each line as {EXAMPLE}")
    if (word := word.strip().casefold()) not in ("good", "bad", ""):
        raise InputError(f"{place}: the verdict is {shorten(word)}: write good or bad")
    name, seen = name if name in questions else name.strip(), seen.strip().casefold()
    cure = "give the file that was reviewed, or remove the line"
    if name not in questions:
        raise InputError(f"{place}: the augmented file has no question {shorten(name)}: {cure}")
    if seen and seen != copy_digest(*questions[name]):
        raise InputError(f"{place}: it is about another text than {shorten(name)} has now: {cure}")
    return ReviewMark(name, word, place)


@dataclass(frozen=True)
class FilterSummary:
    """Counts of questions. All are kept but the `dropped`."""

    dropped: int
    good: int
    unmarked: int
    originals: int
    #: Cells of a CSV file that a spreadsheet would have run as formulas.
    escaped: int


def filter_file(
    augmented: str | Path,
    verdicts: str | Path | Sequence[str | Path],
    output: str | Path,
    options: ReadOptions | None = None,
    overwrite: bool = False,
) -> FilterSummary:
    """Drop the copies that a review marked bad.

    This is `tta-edit filter`.

    Args:
        augmented: A file from `augment`, with its edit log beside it.
        verdicts: A file of marks from the report, or a list of such files.
        output: The file to write. Its edit log goes beside it.
        options: How to read `augmented`. By default as its edit log says.
        overwrite: Whether existing files may be replaced.

    Returns:
        A summary with the counts `dropped`, `good`, `unmarked` and `originals`.
    """
    augmented, output = Path(augmented), Path(output)
    files = [Path(verdicts)] if isinstance(verdicts, str | Path) else list(map(Path, verdicts))
    format_of(output)
    outputs = Outputs([augmented, log_path(augmented), *files], [output, log_path(output)], overwrite)
    outputs.check()
    log, questions = open_log(augmented, options)
    copies = {entry["id"] for entry in log if entry["id"] is not None}
    last = {mark.id: mark for file in files for mark in read_marks(file, questions)}
    bad, good = ({name for name, mark in last.items() if mark.word == word} for word in ("bad", "good"))
    if name := min(bad - copies, default=None):
        fault = f"{shorten(name)} is an original, which is never dropped"
        raise InputError(f"{last[name].place}: {fault}: give the id of its copy, or remove the line")

    layout, unread = read_records(augmented, log.reading)
    if problems := Survey.of(str(augmented), records := list(unread)).problems:
        raise InputError(problems[0])  # `augment` writes no such row, and none may be lost.
    written, kept = convert(layout, without(with_ids(records), bad), output)
    with outputs.open() as (stream, log_stream):
        escaped = write_records(stream, output, written, kept)
        log.write(log_stream, written, entries_without(log, bad))
    unmarked, originals = len(copies - bad - good), len(questions) - len(copies)
    return FilterSummary(len(bad), len(good & copies), unmarked, originals, escaped)


def without(records: Iterable[Record], names: Container[str]) -> Iterator[Record]:
    for record in records:
        entries = tuple(entry for entry in record.entries if entry.question.id not in names)
        if entries or not record.entries:
            yield replace(record, entries=entries)


def entries_without(log: EditLog, names: Container[str]) -> Iterator[LogEntry]:
    """A question that loses all its copies gets a line that says so, like any other that has none."""
    logged = {entry["source_id"] for entry in log if entry["id"] not in names}
    for entry in log:
        if entry["id"] not in names:
            yield entry
        elif entry["source_id"] not in logged:
            logged.add(entry["source_id"])
            yield skipped_entry(entry["source_id"], entry["source"], MARKED_BAD, [], entry.get("no_probe"))
