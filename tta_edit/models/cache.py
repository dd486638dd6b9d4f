"""A file of frozen readers' answers and losses, so that each is computed or paid for once."""

import hashlib
import json
import sqlite3
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from tta_edit.atomic import OWNER
from tta_edit.errors import InputError
from tta_edit.models.protocol import Answerer, Item, Reading

#: A failure could pass for an answer in the first version's table, so that is not read.
_SCHEMA = "CREATE TABLE IF NOT EXISTS readings_v2 (key BLOB PRIMARY KEY, answer TEXT, loss REAL)"


class ReaderCache:
    """An SQLite file of readings, which is safe to delete.

    It holds no question and no context, and an answer only if `read` asked for it.
    """

    def __init__(self, path: Path | None) -> None:
        """Without a path, it lasts only until it is closed."""
        self._writing = threading.Lock()  # An endpoint's replies arrive on several threads.
        try:
            if path and not path.exists():
                path.parent.mkdir(0o700, parents=True, exist_ok=True)
                path.touch(OWNER)  # Answers quote the data.
            self._database = sqlite3.connect(path or ":memory:", timeout=600, check_same_thread=False)
            self._database.execute(_SCHEMA)
        except (sqlite3.DatabaseError, OSError) as error:
            raise InputError(f"cannot use {path} as a cache ({error}): delete it, or give another") from error

    def read(self, reader: Answerer, items: Sequence[Item]) -> list[Reading]:
        return self._readings(reader, items, with_answers=True)

    def losses(self, reader: Answerer, items: Sequence[Item]) -> np.ndarray:
        losses = [reading.loss for reading in self._readings(reader, items, with_answers=False)]
        if None in losses:
            raise InputError(f"{reader.name} has no loss: set has_loss = False on it, to use 1 − F1")
        return np.array(losses)

    def find(self, prefix: str, items: Sequence[Item], with_answers: bool = True) -> dict[Item, Reading]:
        """The stored readings that have all that their items ask for."""
        query = "SELECT answer, loss FROM readings_v2 WHERE key = ?"
        found = {}
        for item in set(items):
            for answer, loss in self._database.execute(query, (_key(prefix, item),)):
                if (answer is not None or not with_answers) and (loss is not None or not item.with_loss):
                    text, span, is_cut = json.loads(answer) if answer else ("", None, False)
                    found[item] = Reading(text, span and tuple(span), loss, is_cut)
        return found

    def keep(self, prefix: str, readings: Mapping[Item, Reading], with_answers: bool = True) -> None:
        """Store all or none, so that a resumed run batches the reader just as an unbroken one does."""
        insert = "INSERT OR REPLACE INTO readings_v2 VALUES (?, ?, ?)"
        with self._writing, self._database:
            for item, (text, span, loss, is_cut) in readings.items():
                answer = json.dumps([text, span, is_cut]) if with_answers else None
                self._database.execute(insert, (_key(prefix, item), answer, loss))

    def _readings(self, reader: Answerer, items: Sequence[Item], with_answers: bool) -> list[Reading]:
        if (prefix := reader.cache_key) is None:
            return reader.read(items)
        items = [item._replace(id="") for item in items]
        known = self.find(prefix, items, with_answers)

        def fill(missing: Sequence[Item]) -> None:
            if not with_answers and hasattr(reader, "losses"):  # Writing an answer costs far more.
                readings = [Reading("", None, loss) for loss in reader.losses(missing)]
            else:
                readings = reader.read(missing)
            new = dict(zip(missing, readings, strict=True))
            self.keep(prefix, new, with_answers)
            known.update(new)

        if unread := [item for item in dict.fromkeys(items) if item not in known]:
            if hasattr(reader, "in_requests"):  # Each is paid for, so a failure must lose no other.
                reader.in_requests(unread, fill)
            else:
                fill(unread)
        return [known[item] for item in items]

    def close(self) -> None:
        self._database.close()


def _key(prefix: str, item: Item) -> bytes:
    facts = (prefix, item.question, item.context, item.answers, "")  # The spelling is part of the format.
    return hashlib.blake2b(ascii(facts).encode(), digest_size=16).digest()
