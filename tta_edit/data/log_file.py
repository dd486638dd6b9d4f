"""The edit log on disk: JSON Lines beside an augmented file, a header and then a line an entry.

Version 1 spells every entry out. Version 2 holds each source once, and so too the edits of long texts.
In version 3 a move may have a `layout`, without which it would be replayed wrongly.
In version 4 a move may be a probe, and an entry says why its question has none.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, Any

from tta_edit.data.formats.json_files import json_line, loads
from tta_edit.data.formats.streams import numbered_lines
from tta_edit.data.ids import digest
from tta_edit.data.scratch import scratch_database
from tta_edit.errors import InputError

FORMAT, VERSION = "tta-edit edit log", 4
#: A list of up to this many edits is spelled out, so that a usual line can be read by itself.
MOST_SPELLED_OUT = 100
EDIT_LISTS = ("edits", "removed")
LogEntry = dict[str, Any]


def log_path(output: str | Path) -> Path:
    return Path(f"{output}.edits.jsonl")


class LogWriter:
    def __init__(self, stream: IO[bytes], database: sqlite3.Connection) -> None:
        self.stream, self.database = stream, database
        database.execute("create table written (key blob unique)")

    def add(self, entry: LogEntry) -> None:
        line = dict(entry)
        for name in EDIT_LISTS:
            if len(line[name]) > MOST_SPELLED_OUT:
                line[name] = list(map(self.once, line[name]))
        if "source" in line:
            line["source_number"], is_new = self.number(source := line.pop("source"))
            if is_new:
                line["source"] = source
        self.stream.write(json_line(line))

    def once(self, edit: LogEntry) -> LogEntry | int:
        number, is_new = self.number(edit)
        return edit | {"number": number} if is_new else number

    def number(self, value: Any) -> tuple[int, bool]:
        """The value's number, and whether it is new."""
        key = [digest(value)]
        is_new = self.database.execute("insert or ignore into written values (?)", key).rowcount > 0
        return self.database.execute("select rowid from written where key = ?", key).fetchone()[0], is_new


@contextmanager
def writing_log(stream: IO[bytes], settings: dict[str, Any]) -> Iterator[LogWriter]:
    """`settings` go in the header, and may be the header of another log."""
    stream.write(json_line({"format": FORMAT, "version": VERSION} | settings | {"version": VERSION}))
    with scratch_database() as database:
        yield LogWriter(stream, database)


def unchecked_header(output: str | Path) -> LogEntry:
    path = log_path(output)
    if not path.is_file():
        raise InputError(f"{path}: there is no edit log: keep it beside the file that `augment` wrote")
    first = next((loads(line, path, number) for number, line in numbered_lines(path, "utf-8")), None)
    if not isinstance(first, dict) or first.get("format") != FORMAT:
        raise InputError(f"{path}: this is not an edit log: run `tta-edit augment` again")
    if first.get("version") not in range(1, VERSION + 1):
        raise InputError(f"{path}: its version is {first.get('version')}, not {VERSION}: upgrade tta-edit")
    return first


def unchecked_entries(output: str | Path) -> Iterator[tuple[int, LogEntry]]:
    """Each entry spelled out, with the number of its line."""
    path = log_path(output)
    earlier: dict[int, Any] = {}
    for line, text in islice(numbered_lines(path, "utf-8"), 1, None):
        entry = loads(text, path, line)
        with reporting_damage(output, line):
            for name in EDIT_LISTS:
                entry[name] = [earlier[edit] if isinstance(edit, int) else edit for edit in entry[name]]
                earlier.update({edit.pop("number"): edit for edit in entry[name] if "number" in edit})
            if (number := entry.pop("source_number", None)) is not None:
                earlier[number] = entry["source"] = entry["source"] if "source" in entry else earlier[number]
        yield line, entry


@contextmanager
def reporting_damage(output: str | Path, line: int) -> Iterator[None]:
    """Turn the errors that a malformed entry causes into one that names its line."""
    try:
        yield
    except InputError:
        raise
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        fault = "this is no entry of an edit log, or a line above it is gone"
        raise InputError(f"{log_path(output)}, line {line}: {fault}: run `tta-edit augment` again") from error
