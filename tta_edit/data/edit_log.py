"""The edit log's entries, one for each copy or skipped question, and checking them against the data."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from tta_edit.data.formats.base import Layout
from tta_edit.data.ids import Ids, find_originals
from tta_edit.data.load import read_records
from tta_edit.data.log_file import LogEntry, as_damage, log_path, unchecked_entries, unchecked_header
from tta_edit.data.options import ReadOptions
from tta_edit.data.records import Record
from tta_edit.data.rows.columns import shorten
from tta_edit.data.scratch import scratch_database, spooled
from tta_edit.edits.edit import Edit
from tta_edit.edits.mutation import Mutation
from tta_edit.errors import InputError
from tta_edit.labels.examples import Question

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


def with_old_text(edit: dict[str, Any], source: str) -> dict[str, Any]:
    return edit | {"old": source[edit["start"] : edit["end"]]}


def copy_entry(
    name: str,
    source_id: str,
    mutation: Mutation,
    removed: list[dict[str, Any]],
    decoy: bool = False,
    no_probe: str | None = None,
) -> LogEntry:
    source = mutation.source
    return {
        "id": name,
        "source_id": source_id,
        "seed": mutation.seed,
        "team": mutation.team,
        "decoy": decoy,
        "no_probe": no_probe,
        "edits": [with_old_text(edit.to_dict(), source) for edit in mutation.edits],
        "removed": [with_old_text(edit, source) for edit in removed],
        "source": source,
    }


def skipped_entry(
    source_id: str, source: str, reason: str, removed: list[dict[str, Any]], no_probe: str | None = None
) -> LogEntry:
    removed = [with_old_text(edit, source) for edit in removed]
    return {
        "id": None,
        "source_id": source_id,
        "skipped": reason,
        "no_probe": no_probe,
        "edits": [],
        "removed": removed,
    }


def edit_of(logged: dict[str, Any]) -> Edit:
    """Keys that are no field of an edit, such as `old` and `reason`, are passed over."""
    return Edit.from_dict(logged)


def mutation_of(entry: LogEntry) -> Mutation:
    """Rebuild a copy's mutation from the edit log.

    Args:
        entry: The copy's entry, from `read_log` or `Augmented.log`.

    Returns:
        The `Mutation`, whose text is the copy's context.
    """
    return Mutation(entry["source"], tuple(map(edit_of, entry["edits"])), entry["seed"], entry["team"])


@dataclass(frozen=True)
class EditLog:
    """The log beside the file `output`. It can be gone through many times."""

    output: Path
    header: LogEntry
    #: The flags with which the data was found to match, if `open_log` read it.
    reading: ReadOptions = ReadOptions()

    def __iter__(self) -> Iterator[LogEntry]:
        return (entry for _, entry in unchecked_entries(self.output))

    def check(self, questions: Questions) -> None:
        """The file must hold the copies that the log names, as its edits give them, and no others."""
        unlogged = dict(questions)
        for line, entry in unchecked_entries(self.output):
            with as_damage(self.output, line):
                self.tick_off(entry, unlogged)
        copies = find_originals(question for question, _ in questions.values())
        for name, (question, _) in unlogged.items():
            if question.golds and name in copies:
                raise self.mismatch(f"the log lacks the copy {shorten(name)}")

    def tick_off(self, entry: LogEntry, unlogged: Questions) -> None:
        name = entry["id"]
        reasons = [edit["reason"] for edit in entry["removed"] if edit_of(edit)]
        if not all(isinstance(x, str) for x in (*reasons, entry["skipped"] if name is None else name)):
            raise TypeError("a reason or an id is not text")
        unlogged.pop(entry["source_id"], None)
        if name is None:
            return
        if name not in unlogged:
            raise self.mismatch(f"the file lacks the copy {shorten(name)}")
        if mutation_of(entry).text != unlogged.pop(name)[1]:
            raise self.mismatch(f"its edits do not give the context of {shorten(name)}")

    def mismatch(self, sign: str) -> InputError:
        return InputError(
            f"{log_path(self.output)}: this log does not belong to {self.output.name} as it is now ({sign}): "
            "run `tta-edit augment` again, or remove the log to go without it"
        )


def questions_of(records: Iterable[Record]) -> Questions:
    """`records` have their ids."""
    return {x.question.id: (x.question, record.context) for record in records for x in record.entries}


def read_questions(output: str | Path, options: ReadOptions) -> Questions:
    with spooled(read_records(output, options)[1]) as records, scratch_database() as database:
        return questions_of(map(Ids(database, records).label, records))


def log_of(output: str | Path, questions: Questions) -> EditLog:
    """The log, checked against data that has been read already."""
    log = EditLog(Path(output), unchecked_header(output))
    log.check(questions)
    return log


def open_log(output: str | Path, options: ReadOptions | None = None) -> tuple[EditLog, Questions]:
    """The log, checked, and the data that it was checked against."""
    if not Path(output).is_file():
        raise InputError(f"{output}: there is no such file: give one that `tta-edit augment` wrote")
    header = unchecked_header(output)
    with as_damage(output, 1):
        noted = ReadOptions(**header.get(READING, {}))
    given = options if options and options != ReadOptions() else noted
    errors = []
    # A change of layout may have given the columns their usual names.
    for reading in dict.fromkeys([given, ReadOptions(encoding=noted.encoding)]):
        questions: Questions = {}
        try:
            questions = read_questions(output, reading)
        except InputError as error:
            errors.append(error)  # A file with no rows cannot be read, yet fits a log with no copies.
        try:
            return replace(log_of(output, questions), reading=reading), questions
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
    return header, iter(EditLog(Path(output), header))
