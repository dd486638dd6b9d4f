"""The distinct contexts of a data set with their questions, however far apart their rows are."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import replace

from tta_edit.augmenting.copy_maker import Outcome
from tta_edit.data.ids import digest
from tta_edit.data.records import Record
from tta_edit.english.analysis import MAX_CHARACTERS
from tta_edit.labels.examples import Answer, Paragraph, Question


def question_key(context: str, question: Question) -> bytes:
    return digest(context, as_json(question))


def as_json(question: Question) -> str:
    answers = [(answer.text, answer.start) for answer in question.answers]
    return json.dumps([question.text, answers, question.keep, *question.accepted])


def from_json(name: str, stored: str) -> Question:
    text, answers, keep, *accepted = json.loads(stored)
    spans = tuple(Answer(*answer) for answer in answers)
    return Question(name, text, spans, tuple(map(tuple, keep)), tuple(accepted))


class Plan:
    def __init__(self, database: sqlite3.Connection, records: Iterable[Record]) -> None:
        self.database = database
        database.execute("create table contexts (key blob unique, text text)")
        database.execute("create table questions (key blob unique, context blob, id text, question text)")
        database.execute("create index by_context on questions (context)")
        for record in records:
            context = digest(record.context)
            for question in (entry.question for entry in record.entries if entry.usable):
                database.execute("insert or ignore into contexts values (?, ?)", (context, record.context))
                row = (question_key(record.context, question), context, json.dumps(question.id))
                database.execute(
                    "insert or ignore into questions values (?, ?, ?, ?)", (*row, as_json(question))
                )

    def __len__(self) -> int:
        return self.database.execute("select count(*) from contexts").fetchone()[0]

    def __iter__(self) -> Iterator[Paragraph]:
        query = "select id, question from questions where context = ? order by rowid"
        for key, context in self.database.execute("select key, text from contexts order by rowid"):
            rows = self.database.execute(query, [key])
            yield Paragraph(context, tuple(from_json(json.loads(name), stored) for name, stored in rows))

    def holds(self, context: str, question: Question) -> bool:
        query = "select 1 from questions where key = ?"
        return self.database.execute(query, [question_key(context, question)]).fetchone() is not None


class Outcomes:
    """What editing gave for each question. The key is the content, so a changed row is edited afresh."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database
        database.execute("create table if not exists outcomes (key blob unique, outcome text)")

    def __bool__(self) -> bool:
        return self.database.execute("select 1 from outcomes").fetchone() is not None

    def get(self, context: str, question: Question) -> Outcome | None:
        query = "select outcome from outcomes where key = ?"
        row = self.database.execute(query, [question_key(context, question)]).fetchone()
        return row and json.loads(row[0])

    def has(self, paragraph: Paragraph) -> bool:
        return all(self.get(paragraph.context, question) for question in paragraph.questions)

    def add(self, paragraph: Paragraph, outcomes: list[Outcome]) -> None:
        for question, outcome in zip(paragraph.questions, outcomes, strict=True):
            row = (question_key(paragraph.context, question), json.dumps(outcome))
            self.database.execute("insert or replace into outcomes values (?, ?)", row)


def within_limit(records: Iterable[Record]) -> Iterator[Record]:
    """Sets aside a context that is too long to edit, before any work is spent on the others."""
    problem = f"the context has over {MAX_CHARACTERS:,} characters: cut it into paragraphs"
    for record in records:
        if len(record.context) > MAX_CHARACTERS:
            entries = tuple(replace(entry, problem=problem, unlabelled=False) for entry in record.entries)
            record = replace(record, entries=entries)
        yield record
