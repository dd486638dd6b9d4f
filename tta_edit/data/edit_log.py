"""The edit log beside an augmented file: a header, then a JSON line for each copy or skipped question.

Version 1 spells every entry out. Version 2 holds each source once, and so too the edits of long texts.
In version 3 a move may have a `layout`, without which it would be replayed wrongly.
In version 4 a move may be a probe, and an entry says why its question has none.
"""

import logging
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from itertools import islice
from pathlib import Path
from typing import IO, Any

from tta_edit.data.formats.json_files import json_line, loads
from tta_edit.data.formats.streams import numbered_lines
from tta_edit.data.ids import digest, find_originals
from tta_edit.data.load import Data, records_in, with_ids
from tta_edit.data.options import ReadOptions
from tta_edit.data.records import Layout, Record
from tta_edit.data.rows.columns import shorten
from tta_edit.data.scratch import scratch_database
from tta_edit.edits.edit import Edit
from tta_edit.edits.mutation import Mutation
from tta_edit.errors import InputError
from tta_edit.labels.examples import Question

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


logger = logging.getLogger(__name__)

#: The header's field for the flags that it takes to read the data.
READING = "read_options"

#: By id, each question of a file and its context.
Questions = dict[str, tuple[Question, str]]


def reading_note(options: ReadOptions, written: Layout) -> dict[str, Any]:
    """For the header: how to read a file in the layout `written`, whose rows were read with `options`."""
    usual = asdict(ReadOptions())
    given = asdict(replace(options, split=None, subset=None, sheet=None, encoding=written.encoding))
    return {READING: {name: value for name, value in given.items() if value != usual[name]}}


def with_old_text(edits: Iterable[LogEntry], source: str) -> list[LogEntry]:
    return [edit | {"old": source[edit["start"] : edit["end"]]} for edit in edits]


def copy_entry(
    name: str, source_id: str, mutation: Mutation, removed: list[LogEntry], decoy: bool, no_probe: str | None
) -> LogEntry:
    return {
        "id": name,
        "source_id": source_id,
        "seed": mutation.seed,
        "team": mutation.team,
        "decoy": decoy,
        "no_probe": no_probe,
        "edits": with_old_text((edit.to_dict() for edit in mutation.edits), mutation.source),
        "removed": with_old_text(removed, mutation.source),
        "source": mutation.source,
    }


def skipped_entry(
    source_id: str, source: str, reason: str, removed: list[LogEntry], no_probe: str | None
) -> LogEntry:
    edits = {"edits": [], "removed": with_old_text(removed, source)}
    return {"id": None, "source_id": source_id, "skipped": reason, "no_probe": no_probe, **edits}


def mutation_of(entry: LogEntry) -> Mutation:
    """Rebuild a copy's mutation from the edit log.

    Args:
        entry: The copy's entry, from `read_log` or `Augmented.log`.

    Returns:
        The `Mutation`, whose text is the copy's context.
    """
    return Mutation(entry["source"], tuple(map(Edit.from_dict, entry["edits"])), entry["seed"], entry["team"])


@dataclass(frozen=True)
class EditLog:
    """The log beside the file `output`. It can be gone through many times."""

    output: Path
    header: LogEntry
    #: The flags with which the data was found to match.
    reading: ReadOptions

    def __iter__(self) -> Iterator[LogEntry]:
        return (entry for _, entry in unchecked_entries(self.output))

    def write(self, stream: IO[bytes], layout: Layout, entries: Iterable[LogEntry]) -> None:
        """Write these entries as the log of another file, which has this layout."""
        with writing_log(stream, self.header | reading_note(self.reading, layout)) as writer:
            for entry in entries:
                writer.add(entry)

    def mismatches(self, questions: Questions) -> Iterator[str]:
        """The file must hold the copies that the log names, as its edits give them, and no others."""
        unlogged = dict(questions)
        for line, entry in unchecked_entries(self.output):
            with reporting_damage(self.output, line):
                name = entry["id"]
                reasons = [edit["reason"] for edit in entry["removed"] if Edit.from_dict(edit)]
                texts = (entry["skipped"] if name is None else name, *reasons)
                if not all(isinstance(text, str) for text in texts):
                    raise TypeError("a reason or an id is not text")
                unlogged.pop(entry["source_id"], None)
                if name is not None and name not in unlogged:
                    yield f"the file lacks the copy {shorten(name)}"
                elif name is not None and mutation_of(entry).text != unlogged.pop(name)[1]:
                    yield f"its edits do not give the context of {shorten(name)}"
        copies = find_originals(question for question, _ in questions.values())
        for name, (question, _) in unlogged.items():
            if question.golds and name in copies:
                yield f"the log lacks the copy {shorten(name)}"


def questions_of(records: Iterable[Record]) -> Questions:
    """The questions of records that have been given their ids."""
    return {x.question.id: (x.question, record.context) for record in records for x in record.entries}


def log_of(output: str | Path, questions: Questions, reading: ReadOptions) -> EditLog:
    """The log, checked against data that has been read already."""
    log = EditLog(Path(output), unchecked_header(output), reading)
    if sign := next(log.mismatches(questions), None):
        raise InputError(
            f"{log_path(output)}: this log does not belong to {log.output.name} as it is now ({sign}): "
            "run `tta-edit augment` again, or remove the log to go without it"
        )
    return log


def open_log(output: str | Path, options: ReadOptions | None = None) -> tuple[EditLog, Questions]:
    """The log, checked, and the data that it was checked against."""
    if not Path(output).is_file():
        raise InputError(f"{output}: there is no such file: give one that `tta-edit augment` wrote")
    with reporting_damage(output, 1):
        noted = ReadOptions(**unchecked_header(output).get(READING, {}))
    given = options if options and options != ReadOptions() else noted
    errors = []
    # A change of layout may have given the columns their usual names.
    for reading in dict.fromkeys([given, ReadOptions(encoding=noted.encoding)]):
        questions: Questions = {}
        try:
            questions = questions_of(with_ids(list(records_in(output, reading))))
        except InputError as error:
            errors.append(error)  # A file with no rows cannot be read, yet fits a log with no copies.
        try:
            return log_of(output, questions, reading), questions
        except InputError as error:
            errors.append(error)
    raise errors[0]


def read_log(output: str | Path, options: ReadOptions | None = None) -> tuple[LogEntry, Iterator[LogEntry]]:
    """Read an edit log, checking it against its data.

    Args:
        output: The augmented file, beside which the log lies.
        options: How to read that file. By default as the log says.

    Returns:
        The log's header, and an iterator over its entries.
    """
    header = unchecked_header(output)
    try:
        open_log(output, options)
    except InputError as error:
        # Version 1 does not say how to read its data, so unusual columns look like a mismatch.
        if options or header["version"] > 1:
            raise
        logger.warning("%s (if the file needs flags for reading, give read_log its ReadOptions)", error)
    return header, (entry for _, entry in unchecked_entries(output))


def decoy_ids(data: Data, options: ReadOptions | None = None) -> set[str]:
    """The ids of the copies with a decoy: an added statement that offers their question a false answer.

    Those teach a reader the most. Data with no edit log has none.
    """
    if isinstance(data, str | Path):
        log = open_log(data, options)[0] if log_path(data).is_file() else ()
    else:
        log = data.log if isinstance(data, list) and hasattr(data, "log") else ()
    return {entry["id"] for entry in log if entry.get("decoy")}
