"""Temporary storage on disk, which the system removes however the process ends."""

import pickle
import sqlite3
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import IO, Generic, TypeVar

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


class Spool(Generic[T]):
    """Items that can be gone through again, one pass at a time. Only this process can reach the file."""

    def __init__(self, file: IO[bytes], items: Iterable[T]) -> None:
        self.file, self.length = file, 0
        for item in items:
            pickle.dump(item, file)
            self.length += 1

    def __iter__(self) -> Iterator[T]:
        self.file.seek(0)
        for _ in range(self.length):
            yield pickle.load(self.file)


@contextmanager
def spooled(items: Iterable[T]) -> Iterator[Spool[T]]:
    with tempfile.TemporaryFile() as file:
        yield Spool(file, items)
