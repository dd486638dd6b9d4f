"""A frozen reader's loss on an excerpt never changes, so it is paid for once."""

import hashlib
import sqlite3
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from tta_edit.errors import InputError
from tta_edit.models.reader import Item, Reader


class LossCache:
    """Holds digests and numbers, and no text."""

    def __init__(self, path: Path) -> None:
        try:
            self._database = sqlite3.connect(path, timeout=600)
            self._database.execute("CREATE TABLE IF NOT EXISTS losses_v1 (key BLOB PRIMARY KEY, loss REAL)")
        except sqlite3.DatabaseError as error:
            raise InputError(f"cannot use {path} as a cache ({error}): delete it, or give another") from error

    def losses(self, reader: Reader, items: Sequence[Item]) -> np.ndarray:
        prefix = reader.fingerprint, replace(reader.settings, batch_tokens=1)
        keys = {
            item: hashlib.blake2b(ascii((prefix, item)).encode(), digest_size=16).digest() for item in items
        }
        query = "SELECT loss FROM losses_v1 WHERE key = ? AND loss IS NOT NULL"
        known = {item: row[0] for item, key in keys.items() for row in self._database.execute(query, (key,))}
        missing = [item for item in keys if item not in known]
        known |= {item: reading.loss for item, reading in zip(missing, reader.read(missing), strict=True)}
        # All or nothing, so that a resumed run batches the reader just as an unbroken one does.
        with self._database:
            rows = [(keys[item], known[item]) for item in missing]
            self._database.executemany("INSERT OR REPLACE INTO losses_v1 VALUES (?, ?)", rows)
        return np.array([known[item] for item in items])

    def close(self) -> None:
        self._database.close()
