"""The work of an unfinished `augment`, kept beside its output for `--resume`."""

import json
import logging
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from tta_edit.atomic import OWNER
from tta_edit.augmenting.plan import Outcomes
from tta_edit.errors import InputError

logger = logging.getLogger(__name__)

VERSION = 2


def journal_path(output: Path) -> Path:
    return Path(f"{output}.unfinished")


@contextmanager
def open_journal(path: Path, resume: bool) -> Iterator[sqlite3.Connection]:
    """The journal, locked against a second run. It stays only if the block fails with work in it."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(connect(path, resume)) as database:
            try:
                yield database
            except BaseException:
                database.rollback()
                if not Outcomes(database):
                    remove(path)
                raise
        remove(path)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise InputError(f"{path}: another run is writing this output: wait for it to end") from error
        if is_damage(error):
            raise InputError(f"{path}: it is damaged ({error}): pass --overwrite to start again") from error
        raise InputError(f"{path}: cannot write ({error}): free some space, then pass --resume") from error


def remove(path: Path) -> None:
    path.unlink()
    Path(f"{path}-journal").unlink(missing_ok=True)  # SQLite's own, after a kill.


def is_damage(error: sqlite3.DatabaseError) -> bool:
    return error.sqlite_errorcode in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT)


def connect(path: Path, resume: bool) -> sqlite3.Connection:
    if not resume and path.exists():
        try:
            locked(path).close()
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise
        remove(path)
    return locked(path)


def locked(path: Path) -> sqlite3.Connection:
    path.touch(OWNER)  # It quotes the input. SQLite gives its own files the same mode.
    database = sqlite3.connect(path, timeout=0)
    try:
        database.executescript(
            "pragma trusted_schema = off; pragma locking_mode = exclusive; begin exclusive; commit"
        )
    except sqlite3.DatabaseError:
        database.close()
        raise
    return database


def agree(database: sqlite3.Connection, path: Path, settings: dict[str, Any], new_seed: int) -> int:
    """The run's seed. A resumed run keeps the one that it drew, and must have the same settings."""
    settings = {"version": VERSION, **settings}
    database.execute("create table if not exists run (settings text)")
    row = database.execute("select settings from run").fetchone()
    earlier = json.loads(row[0]) if row else {"seed": new_seed, **settings}
    if earlier.get("version") == 1:
        # Its copies are as good as they were, but today's adversary cannot have the digest that it notes.
        settings = {name: value for name, value in settings.items() if name not in ("version", "adversary")}
        logger.warning("%s: an earlier release began this run. Its copies are kept as it made them.", path)
    if changed := [name for name, value in settings.items() if earlier.get(name) != value]:
        raise InputError(
            f"{path}: that run differs in its {' and '.join(changed)}: "
            "repeat its flags, or pass --overwrite without --resume to start again"
        )
    if not row:
        database.execute("insert into run values (?)", [json.dumps(earlier)])
        database.commit()
    return earlier["seed"]
