"""A command's output files, which never replace an input, nor anything else unasked."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any

from tta_edit.atomic import written_whole
from tta_edit.data.formats.json_files import json_line
from tta_edit.data.records import Record
from tta_edit.errors import InputError


def set_aside_path(output: Path) -> Path:
    return Path(f"{output}.set-aside.jsonl")


def same_file(first: Path, second: Path) -> bool:
    both_exist = first.exists() and second.exists()
    return first.samefile(second) if both_exist else first.resolve() == second.resolve()


@dataclass(frozen=True)
class Outputs:
    sources: Sequence[Path]
    paths: Sequence[Path]
    overwrite: bool
    #: Paths that get a file only if something is written to them.
    optional: Sequence[Path] = ()

    def check(self) -> None:
        """Raise an `InputError` for a path that could not be written, before any work is done."""
        for index, path in enumerate(self.paths):
            for source in self.sources:
                if same_file(path, source):
                    raise InputError(f"{path} is the input, which is never overwritten: choose another name")
                if source.is_dir() and source.resolve() in path.resolve().parents:
                    raise InputError(f"{path} would become part of the input folder: write it somewhere else")
            if any(same_file(path, other) for other in self.paths[:index]):
                raise InputError(f"{path} is named for two outputs: give each its own name")
            if path.exists() and not path.is_file():
                raise InputError(f"{path} is not a file: choose another name")
        if not self.overwrite and (taken := next(filter(os.path.lexists, self.paths), None)):
            raise InputError(
                f"{taken} already exists: pass --overwrite to replace it, or choose another name"
            )

    @contextmanager
    def open(self, cure: str = "run it again") -> Iterator[list[IO[bytes]]]:
        """A stream for each path. The files appear once all are complete."""
        try:
            with written_whole(
                self.paths, overwrite=self.overwrite, sources=self.sources, optional=self.optional
            ) as streams:
                yield streams
        except OSError as error:
            if isinstance(error, FileExistsError) and Path(error.filename) in self.paths:
                raise InputError(
                    f"{error.filename} appeared during the run: move it or add --overwrite, then {cure}"
                ) from error
            raise InputError(
                f"{self.paths[0]}: cannot write it ({error.strerror or error}): mend that, then {cure}"
            ) from error


def set_aside_rows(records: Iterable[Record]) -> Iterator[dict[str, Any]]:
    for record in records:
        for entry in record.entries:
            if entry.problem:
                row = replace(record, entries=(entry,)).to_fields()
                yield {"place": entry.place, "reason": entry.problem, "row": row}


def write_set_aside(stream: IO[bytes], records: Iterable[Record]) -> None:
    for row in set_aside_rows(records):
        stream.write(json_line({"version": 1, **row}))
