"""Unique ids, all of them text, kept track of on disk so that memory stays flat."""

import hashlib
import json
import re
import sqlite3
from collections.abc import Iterable
from dataclasses import replace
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
    present = dict.fromkeys((question.id, question.text) for question in questions)
    originals = {}
    for name, text in present:
        stems = (name[: hyphen.start()] for hyphen in re.finditer("-", name))
        original = next((stem for stem in stems if (stem, text) in present), _OUR_SUFFIX.sub("", name))
        if original != name:
            originals[name] = original
    return originals


class Ids:
    """Hands out ids. It first notes every id of the input, so that a new one never takes a later row's."""

    def __init__(self, database: sqlite3.Connection, records: Iterable[Record]) -> None:
        self.database = database
        database.execute("create table counts (key blob primary key, n integer) without rowid")
        for entry in (entry for record in records for entry in record.entries):
            self.count("taken", entry.question.id)

    def count(self, purpose: str, name: str) -> int:
        """How often this was called with the same arguments, this call included."""
        key, execute = [digest(purpose, name)], self.database.execute
        execute("insert into counts values (?, 1) on conflict (key) do update set n = n + 1", key)
        return execute("select n from counts where key = ?", key).fetchone()[0]

    def fresh(self, stem: str, first: int) -> str:
        """The stem with its next free number. No number is tried twice."""
        while True:
            name = f"{stem}{first + self.count('tried', stem) - 1}"
            if self.count("taken", name) == 1:
                return name

    def for_copy(self, source: str, suffix: str) -> str:
        return self.fresh(f"{source}-{suffix}", 1)

    def claim(self, name: str) -> str:
        """`name` the first time, then `name_2`, `name_3` and so on."""
        return name if self.count("claimed", name) == 1 else self.fresh(f"{name}_", 2)

    def label(self, record: Record) -> Record:
        """The record without what is set aside, and with an id of its own on every question."""
        usable = (entry for entry in record.entries if not entry.problem)
        return replace(record, entries=tuple(x.with_id(self.claim(x.question.id)) for x in usable))
