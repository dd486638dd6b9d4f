"""From a row as it was read to a checked record, with its offsets mended or the reason to set it aside."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from tta_edit.data import mrqa
from tta_edit.data.answers import Fields, Mended, answer_value, move_answers, move_extras, text_name
from tta_edit.data.cells import as_flag, as_text, decode, is_blank
from tta_edit.data.columns import Columns, find_columns, find_name, no_such_column
from tta_edit.data.formats.base import Row
from tta_edit.data.ids import digest
from tta_edit.data.offsets import BadRow, locate
from tta_edit.data.options import ReadOptions
from tta_edit.data.records import Entry, Record
from tta_edit.edits.edit import Span
from tta_edit.labels.examples import Answer, Question


@dataclass
class Finder:
    """Locates answers in a context, and remembers what it found."""

    context: str
    shift: int = 0
    answers: list[Answer] = field(default_factory=list)
    keep: list[Span] = field(default_factory=list)
    mended: int = 0

    def find(self, text: str, start: int | None) -> Answer:
        start = None if start is None else max(start - self.shift, 0)
        answer = locate(self.context, text, start)
        if answer.start == start and answer.text == text:
            return answer
        self.mended += 1
        return Mended(answer.text, answer.start)

    def answer(self, text: str, start: int | None) -> Answer:
        answer = self.find(text, start)
        self.answers.append(Answer(answer.text, answer.start))
        return answer

    def extra(self, text: str, start: int | None) -> Answer | None:
        """A span that is no label, such as a plausible answer, does not cost its row when it is wrong."""
        try:
            answer = self.find(text, start)
        except BadRow:
            return None
        self.keep.append(answer.span)
        return answer

    def exact(self, text: str, start: int | None) -> Answer | None:
        """A field that we know nothing of may count in some other text, so it is never mended."""
        is_there = start is not None and self.context.startswith(text, max(start - self.shift, 0))
        return self.extra(text, start) if is_there else None


def parse(row: Row, options: ReadOptions) -> Record:
    if not isinstance(row.fields, dict):
        return set_aside(row, "this is not an object with a context and a question: remove it")
    nested = "qas" in row.fields
    if row.fields.get("qas", row.fields.get("paragraphs")) == []:
        return Record("", (), row.fields, row.article)
    if nested and not isinstance(row.fields["qas"], list):
        return set_aside(row, '"qas" is not a list: write the questions as a list')
    if row.problem:
        return set_aside(row, row.problem)
    column = find_columns(tuple(row.fields), options).context
    try:
        context = read_text(row.fields, column, "context", options)
        mrqa.check_tokens(tokens := row.fields.get(mrqa.TOKENS) or [])
    except BadRow as problem:
        return set_aside(row, str(problem))
    assert column is not None
    finder = Finder(context, row.shift)
    if not nested:
        entry = parse_entry(row.fields, row.place, finder, tokens, options)
        return Record(context, (entry,), None, row.article, column)
    paragraph = move_extras({**row.fields, "qas": None}, [column], finder.extra, finder.exact)
    entries = tuple(
        parse_entry(qa, f"{row.place}, question {n}", Finder(context, keep=[*finder.keep]), tokens, options)
        for n, qa in enumerate(row.fields["qas"], 1)
    )
    return Record(context, entries, paragraph, row.article, column)


def set_aside(row: Row, problem: str) -> Record:
    return Record("", (Entry(row.place, row.fields, problem=problem),))


def read_text(fields: Fields, column: str | None, role: str, options: ReadOptions) -> str:
    if column is None:
        raise BadRow(no_such_column(role, fields, options))
    if is_blank(text := fields[column]) or not isinstance(text, str):
        raise BadRow(f"the {role} is {'blank' if is_blank(text) else 'not text'}: write it as text")
    if re.search("[\ud800-\udfff]", text):
        raise BadRow(f"the {role} holds half of a UTF-16 character: remove it")
    return text


def parse_entry(fields: Any, place: str, finder: Finder, tokens: Any, options: ReadOptions) -> Entry:
    if not isinstance(fields, dict):
        return Entry(place, fields, problem="this is not an object with a question: remove it")
    columns = find_columns(tuple(fields), options)
    name = None if is_blank(value := fields.get(columns.id or "")) else as_text(value)
    try:
        entry = read_question(Entry(place, fields, columns), finder, tokens, options)
    except BadRow as problem:
        return Entry(f"{place} (id {name[:60]!r})" if name else place, fields, columns, problem=str(problem))
    # An id made from the content is the same in every batch, and wherever the row stands.
    name = name or "q" + digest(finder.context, entry.question.text).hex()[:12]
    return replace(entry, question=replace(entry.question, id=name))


def read_question(entry: Entry, finder: Finder, tokens: Any, options: ReadOptions) -> Entry:
    fields, columns = entry.fields, entry.columns
    text = read_text(fields, columns.question, "question", options)
    impossible = as_flag(fields.get(find_name(fields, "is_impossible")))
    for role in ("answer", "start", "id"):
        if options.column(role) and getattr(columns, role) is None:
            raise BadRow(no_such_column(role, fields, options))
    if mrqa.ANSWERS in fields:
        fields = mrqa.move_answers(fields, finder.context, finder.answer, tokens)
    elif columns.answer:
        fields = move_answers(fields, columns, finder.context, finder.answer)
    elif not impossible:
        raise BadRow(no_such_column("answer", fields, options))
    if impossible and finder.answers:
        raise BadRow("it has an answer, but is_impossible is true: correct one of them")
    blank = not finder.answers and not impossible and not is_empty_list(fields, columns, finder.context)
    if blank and options.empty_answers == "unlabelled":
        return replace(entry, question=Question("", text), unlabelled=True)
    if impossible is False and not finder.answers:
        raise BadRow("it has no answer, but is_impossible is false: correct one of them")
    fields = move_extras(fields, [*columns, mrqa.ANSWERS], finder.extra, finder.exact)
    question = Question("", text, tuple(finder.answers), tuple(finder.keep))
    return replace(entry, fields=fields, question=question, mended=finder.mended)


def is_empty_list(fields: Fields, columns: Columns, context: str) -> bool:
    value = answer_value(fields, columns, context)
    if isinstance(value, dict) and (name := text_name(value)):
        value = decode(value[name])
    return mrqa.ANSWERS in fields or value == []
