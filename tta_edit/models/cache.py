"""A frozen reader's reading of an item never changes, so it is paid for once."""

import hashlib
import json
import sqlite3
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from tta_edit.atomic import OWNER
from tta_edit.errors import InputError
from tta_edit.models.protocol import Answerer, Reading

if TYPE_CHECKING:
    from tta_edit.models.reader import Item


class ReaderCache:
    """Holds no question and no context, and an answer only if `read` asked for it. It is safe to delete."""

    def __init__(self, path: Path) -> None:
        try:
            if not path.exists():
                path.touch(OWNER)  # Answers quote the data.
            self._database = sqlite3.connect(path, timeout=600)
            self._database.execute(
                "CREATE TABLE IF NOT EXISTS readings_v1 (key BLOB PRIMARY KEY, answer TEXT, loss REAL)"
            )
        except (sqlite3.DatabaseError, OSError) as error:
            raise InputError(f"cannot use {path} as a cache ({error}): delete it, or give another") from error

    def read(self, reader: Answerer, items: "Sequence[Item]") -> list[Reading]:
        return self._readings(reader, items, with_answers=True)

    def losses(self, reader: Answerer, items: "Sequence[Item]") -> np.ndarray:
        losses = [reading.loss for reading in self._readings(reader, items, with_answers=False)]
        if None in losses:
            raise InputError(f"the reader {reader.name} has no loss: give a Hugging Face model")
        return np.array(losses)

    def _readings(self, reader: Answerer, items: "Sequence[Item]", with_answers: bool) -> list[Reading]:
        if (prefix := reader.cache_key) is None:
            return reader.read(items)
        keys = [_key(prefix, item) for item in items]
        needed = "answer" if with_answers else "loss"
        query = f"SELECT answer, loss FROM readings_v1 WHERE key = ? AND {needed} IS NOT NULL"
        known = {key: _reading(*row) for key in set(keys) for row in self._database.execute(query, (key,))}
        missing = {key: item for key, item in zip(keys, items, strict=True) if key not in known}
        new = dict(zip(missing, reader.read(list(missing.values())), strict=True)) if missing else {}
        rows = [(key, json.dumps(one[:2]) if with_answers else None, one.loss) for key, one in new.items()]
        # All or nothing, so that a resumed run batches the reader just as an unbroken one does.
        with self._database:
            self._database.executemany("INSERT OR REPLACE INTO readings_v1 VALUES (?, ?, ?)", rows)
        known |= new
        return [known[key] for key in keys]

    def close(self) -> None:
        self._database.close()


def _key(prefix: str, item: "Item") -> bytes:
    return hashlib.blake2b(ascii((prefix, *item._replace(id=""))).encode(), digest_size=16).digest()


def _reading(answer: str | None, loss: float | None) -> Reading:
    text, span = json.loads(answer) if answer else ("", None)
    return Reading(text, span and tuple(span), loss)
