"""Temporary storage on disk, which the system removes however the process ends."""

import pickle
import sqlite3
import tempfile
from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import IO, Any, TypeVar

from tta_edit.errors import InputError

T = TypeVar("T")


@contextmanager
def scratch_database() -> Iterator[sqlite3.Connection]:
    """A database that lives in memory until it passes a few megabytes."""
    try:
        with closing(sqlite3.connect("")) as database:
            yield database
    except sqlite3.OperationalError as error:
        raise InputError(f"{tempfile.gettempdir()}: {error}: free some space, or set TMPDIR") from error


class Spool(Sequence[T]):
    """A list whose items wait in a file. Only this process can reach that file."""

    def __init__(self, file: IO[bytes], items: Iterable[T]) -> None:
        self.file, self.offsets = file, array("q")
        for item in items:
            self.offsets.append(file.tell())
            pickle.dump(item, file)

    def __len__(self) -> int:
        return len(self.offsets)

    def __getitem__(self, index: Any) -> Any:
        self.file.seek(self.offsets[index])
        return pickle.load(self.file)


@contextmanager
def spooled(items: Iterable[T]) -> Iterator[Spool[T]]:
    with tempfile.TemporaryFile() as file:
        yield Spool(file, items)
