"""The edits made so far, which a job keeps beside its output for `--resume`."""

import json
import logging
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from tta_edit.atomic import OWNER
from tta_edit.augmenting.copy_maker import CopyMaker, Outcome, draw_seed
from tta_edit.data.ids import digest
from tta_edit.errors import InputError
from tta_edit.labels.examples import Paragraph, Question

logger = logging.getLogger(__name__)

VERSION = 2
#: How many paragraphs each process edits between two saves of the outcomes.
SAVE_EVERY = 16


def question_key(context: str, question: Question) -> bytes:
    """A digest of the content and not of the id, so that a changed row is edited afresh."""
    answers = [(answer.text, answer.start) for answer in question.answers]
    return digest(context, json.dumps([question.text, answers, question.keep, *question.accepted]))


class Outcomes:
    """A table of what editing gave for each question."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database
        database.execute("create table if not exists outcomes (key blob unique, outcome text)")

    def get(self, context: str, question: Question) -> Outcome:
        """The question's outcome, which is empty if it has not been edited yet."""
        query = "select outcome from outcomes where key = ?"
        row = self.database.execute(query, [question_key(context, question)]).fetchone()
        return json.loads(row[0] if row else "{}")

    def fill(
        self, maker: CopyMaker, data: Iterable[Paragraph], seed: int, workers: int, every: int = SAVE_EVERY
    ) -> None:
        """Edit the paragraphs that lack an outcome, saving after `every` of them for each worker."""
        waiting = (one for one in data if not all(self.get(one.context, q) for q in one.questions))
        with closing(waiting), closing(maker.each(waiting, seed, workers)) as made:
            try:
                for number, (paragraph, outcomes) in enumerate(made, 1):
                    self.add(paragraph, outcomes)
                    if number % (every * workers) == 0:
                        self.database.commit()
            finally:
                self.database.commit()

    def add(self, paragraph: Paragraph, outcomes: list[Outcome]) -> None:
        for question, outcome in zip(paragraph.questions, outcomes, strict=True):
            row = (question_key(paragraph.context, question), json.dumps(outcome))
            self.database.execute("insert or replace into outcomes values (?, ?)", row)


def locked(path: Path) -> sqlite3.Connection:
    """Open a database that no other process can use until it is closed."""
    path.touch(OWNER)  # It quotes the input. SQLite gives its own files the same mode.
    database = sqlite3.connect(path, timeout=0)
    database.executescript(
        "pragma trusted_schema = off; pragma locking_mode = exclusive; begin exclusive; commit"
    )
    return database


@contextmanager
def open_journal(path: Path, resume: bool, settings: dict[str, Any]) -> Iterator[tuple[Outcomes, int]]:
    """The saved outcomes and the run's seed. The file stays only if the block fails with work saved."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if not resume and path.exists():
            _discard(path)
        with closing(locked(path)) as database:
            try:
                yield Outcomes(database), _seed_of_run(database, path, settings)
            except BaseException:
                database.rollback()
                if not database.execute("select 1 from outcomes").fetchone():
                    _remove(path)
                raise
        _remove(path)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise InputError(f"{path}: another run is writing this output: wait for it to end") from error
        if error.sqlite_errorcode in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
            raise InputError(f"{path}: it is damaged ({error}): pass --overwrite to start again") from error
        raise InputError(f"{path}: cannot write ({error}): free some space, then pass --resume") from error


def _discard(path: Path) -> None:
    """Remove an earlier journal, even a damaged one, unless another run is using it."""
    try:
        locked(path).close()
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise
    _remove(path)


def _remove(path: Path) -> None:
    path.unlink()
    Path(f"{path}-journal").unlink(missing_ok=True)  # SQLite's own, after a kill.


def _seed_of_run(database: sqlite3.Connection, path: Path, settings: dict[str, Any]) -> int:
    """Save a new run's settings, or check that a resumed run has the same. It keeps the seed that it drew."""
    settings = {"version": VERSION, **settings}
    database.execute("create table if not exists run (settings text)")
    first = json.dumps({"seed": draw_seed(), **settings})
    database.execute("insert into run select ? where not exists (select 1 from run)", [first])
    database.commit()
    saved = json.loads(database.execute("select settings from run").fetchone()[0])
    if saved.get("version") == 1:
        # Its copies are as good as they were, but today's adversary cannot have the digest that it notes.
        settings = {name: value for name, value in settings.items() if name not in ("version", "adversary")}
        logger.warning("%s: an earlier release began this run. Its copies are kept as it made them.", path)
    if changed := [name for name, value in settings.items() if saved.get(name) != value]:
        raise InputError(
            f"{path}: that run differs in its {' and '.join(changed)}: "
            "repeat its flags, or pass --overwrite without --resume to start again"
        )
    return saved["seed"]
