"""The edit log's entries, one for each copy or skipped question, and checking them against the data."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from tta_edit.data.formats.base import Layout
from tta_edit.data.ids import find_originals
from tta_edit.data.load import records_in, with_ids
from tta_edit.data.log_file import LogEntry, log_path, reporting_damage, unchecked_entries, unchecked_header
from tta_edit.data.options import ReadOptions
from tta_edit.data.records import Record
from tta_edit.data.rows.columns import shorten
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


#: Keys that are no field of an edit, such as `old` and `reason`, are passed over.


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

    def mismatches(self, questions: Questions) -> Iterator[str]:
        """The file must hold the copies that the log names, as its edits give them, and no others."""
        unlogged = dict(questions)
        for line, entry in unchecked_entries(self.output):
            with reporting_damage(self.output, line):
                name, reasons = (
                    entry["id"],
                    [edit["reason"] for edit in entry["removed"] if Edit.from_dict(edit)],
                )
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
