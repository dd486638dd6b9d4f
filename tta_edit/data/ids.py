"""Unique ids, all of them text, kept track of on disk so that memory stays flat."""

import hashlib
import json
import re
import sqlite3
from collections.abc import Iterable
from dataclasses import replace
from itertools import count
from typing import Any

from tta_edit.data.records import Record
from tta_edit.labels.examples import Question

#: Where files were joined, a copy's id may have been repeated, and so numbered.
_OUR_SUFFIX = re.compile(r"(?:-(?:tta|addsent|addany)\d+(?:_\d+)*)+$")


def digest(*values: Any) -> bytes:
    return hashlib.blake2b(json.dumps(values).encode(), digest_size=16).digest()


def find_originals(questions: Iterable[Question]) -> dict[str, str]:
    """Each copy's id, with its original's.

    A copy's id is its original's, a hyphen and a suffix, and it asks the same question.
    With one of our own suffixes, the original need not be there.
    """
    questions = list(questions)
    present = {(question.id, question.text) for question in questions}
    originals = {}
    for question in questions:
        name = question.id
        stems = (name[: hyphen.start()] for hyphen in re.finditer("-", name))
        related = (stem for stem in stems if (stem, question.text) in present)
        if (original := next(related, _OUR_SUFFIX.sub("", name))) != name:
            originals[name] = original
    return originals


class Ids:
    """Hands out ids. It first notes every id of the input, so that a new one never takes a later row's."""

    def __init__(self, database: sqlite3.Connection, records: Iterable[Record]) -> None:
        self.database = database
        database.execute("create table ids (id blob primary key, uses integer) without rowid")
        database.execute("create table stems (stem blob primary key, next integer) without rowid")
        for record in records:
            for entry in record.entries:
                self.reserve(entry.question.id)

    def reserve(self, name: str) -> bool:
        return self.database.execute("insert or ignore into ids values (?, 0)", [digest(name)]).rowcount > 0

    def fresh(self, stem: str, first: int) -> str:
        """The stem with its next free number. No number is tried twice."""
        key = digest(stem)
        row = self.database.execute("select next from stems where stem = ?", [key]).fetchone()
        number = next(n for n in count(row[0] if row else first) if self.reserve(f"{stem}{n}"))
        self.database.execute("insert or replace into stems values (?, ?)", (key, number + 1))
        return f"{stem}{number}"

    def for_copy(self, source: str, suffix: str) -> str:
        return self.fresh(f"{source}-{suffix}", 1)

    def claim(self, name: str) -> str:
        """`name` the first time, then `name_2`, `name_3` and so on."""
        key = [digest(name)]
        self.database.execute("update ids set uses = uses + 1 where id = ?", key)
        (uses,) = self.database.execute("select uses from ids where id = ?", key).fetchone()
        return name if uses == 1 else self.fresh(f"{name}_", 2)

    def label(self, record: Record) -> Record:
        """The record without what is set aside, and with an id of its own on every question."""
        entries = (
            entry.with_id(self.claim(entry.question.id)) for entry in record.entries if not entry.problem
        )
        return replace(record, entries=tuple(entries))
