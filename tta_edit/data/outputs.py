"""Writing files whole or not at all, and never over an input."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from tta_edit.data.formats.json_files import json_line
from tta_edit.data.records import Record
from tta_edit.errors import InputError


def set_aside_path(output: Path) -> Path:
    return Path(f"{output}.set-aside.jsonl")


def staging_path(path: Path) -> Path:
    """Always the same, so that the next run clears what a killed one left."""
    return path.with_name(f".{path.name}.tmp")


def same_file(first: Path, second: Path) -> bool:
    return (
        first.samefile(second) if first.exists() and second.exists() else first.resolve() == second.resolve()
    )


def check_outputs(source: str | Path, paths: list[Path], overwrite: bool) -> None:
    source = Path(source)
    for index, path in enumerate(paths):
        if same_file(path, source):
            raise InputError(f"{path} is the input, which is never overwritten: choose another name")
        if source.is_dir() and source.resolve() in path.resolve().parents:
            raise InputError(f"{path} would become part of the input folder: write it somewhere else")
        if any(same_file(path, other) for other in paths[:index]):
            raise InputError(f"{path} is named for two outputs: give each its own name")
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not a file: choose another name")
    if not overwrite and (taken := next((path for path in paths if path.exists()), None)):
        raise InputError(f"{taken} already exists: pass --overwrite to replace it, or choose another name")


@contextmanager
def staged(paths: list[Path], cure: str = "run it again") -> Iterator[list[IO[bytes]]]:
    """Streams that replace their files once all are complete, the first one last.

    A stream that stays empty leaves no file, nor the one of an earlier run.
    """
    temporary = [staging_path(path) for path in paths]
    try:
        with ExitStack() as stack:
            for path in temporary:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.unlink(missing_ok=True)
            streams: list[IO[bytes]] = [stack.enter_context(path.open("xb")) for path in temporary]
            yield streams
            for stream in streams:
                stream.flush()
                os.fsync(stream.fileno())
        for path, written in reversed(list(zip(paths, temporary, strict=True))):
            if path.exists():
                written.chmod(path.stat().st_mode)  # A private file stays private.
            if written.stat().st_size or path == paths[0]:
                written.replace(path)
            else:
                path.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"{paths[0]}: cannot write it ({error.strerror or error}): mend that, then {cure}"
        ) from error
    finally:
        for path in temporary:
            with suppress(OSError):
                path.unlink()


def set_aside_rows(records: Iterable[Record]) -> Iterator[dict[str, Any]]:
    for record in records:
        for entry in record.entries:
            if entry.problem:
                row = Record(record.context, (entry,), record.paragraph).to_fields()
                yield {"place": entry.place, "reason": entry.problem, "row": row}


def write_set_aside(stream: IO[bytes], records: Iterable[Record]) -> None:
    for row in set_aside_rows(records):
        stream.write(json_line({"version": 1, **row}))
