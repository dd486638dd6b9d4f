"""The edit log: JSON Lines beside an augmented file. A header, then a line a copy or a skipped question."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tta_edit.data.formats.json_files import loads
from tta_edit.data.formats.streams import numbered_lines
from tta_edit.edits.edit import Edit
from tta_edit.edits.mutation import Mutation
from tta_edit.errors import InputError

FORMAT, VERSION = "tta-edit edit log", 1
LogEntry = dict[str, Any]


def log_path(output: str | Path) -> Path:
    return Path(f"{output}.edits.jsonl")


def header(settings: dict[str, Any]) -> LogEntry:
    return {"format": FORMAT, "version": VERSION, **settings}


def with_old_text(edit: dict[str, Any], source: str) -> dict[str, Any]:
    return edit | {"old": source[edit["start"] : edit["end"]]}


def copy_entry(
    name: str, source_id: str, mutation: Mutation, removed: list[dict[str, Any]], decoy: bool = False
) -> LogEntry:
    source = mutation.source
    return {
        "id": name,
        "source_id": source_id,
        "seed": mutation.seed,
        "team": mutation.team,
        "decoy": decoy,
        "edits": [with_old_text(edit.to_dict(), source) for edit in mutation.edits],
        "removed": [with_old_text(edit, source) for edit in removed],
        "source": source,
    }


def skipped_entry(source_id: str, source: str, reason: str, removed: list[dict[str, Any]]) -> LogEntry:
    removed = [with_old_text(edit, source) for edit in removed]
    return {"id": None, "source_id": source_id, "skipped": reason, "edits": [], "removed": removed}


def mutation_of(entry: LogEntry) -> Mutation:
    """The mutation that a copy's entry records. Its text is the copy's context."""
    edits = (
        Edit(x["kind"], x["start"], x["end"], x["text"], x.get("to"), x.get("form")) for x in entry["edits"]
    )
    return Mutation(entry["source"], tuple(edits), entry["seed"], entry["team"])


def read_log(output: str | Path) -> tuple[LogEntry, Iterator[LogEntry]]:
    """The header and the entries of the log that lies beside the augmented file `output`."""
    path = log_path(output)
    if not path.is_file():
        raise InputError(
            f"{path}: there is no edit log: keep it beside the file that `tta-edit augment` wrote"
        )
    entries = (loads(line, path, number) for number, line in numbered_lines(path, "utf-8"))
    first = next(entries, None)
    if not isinstance(first, dict) or first.get("format") != FORMAT:
        raise InputError(f"{path}: this is not an edit log: run `tta-edit augment` again")
    if first.get("version") != VERSION:
        raise InputError(f"{path}: its version is {first.get('version')}, not {VERSION}: upgrade tta-edit")
    return first, entries
