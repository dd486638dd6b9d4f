"""From a row as it was read to a checked record, with its offsets mended or the reason to set it aside."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from tta_edit.data.formats.base import Row
from tta_edit.data.ids import digest
from tta_edit.data.options import ReadOptions, SpansOnly
from tta_edit.data.records import Entry, Record, entry_sites, sites_in
from tta_edit.data.rows import drop, label_studio, mrqa, question_lists
from tta_edit.data.rows.answers import (
    Fields,
    Mended,
    answer_value,
    is_structured,
    move_answers,
    move_plausible,
    text_name,
)
from tta_edit.data.rows.cells import as_flag, as_text, decode, is_blank
from tta_edit.data.rows.columns import Columns, find_name, no_such_column
from tta_edit.data.rows.gold import columns_of
from tta_edit.data.rows.offsets import BadRow, everywhere, locate
from tta_edit.data.rows.passages import passages_in
from tta_edit.data.spans.follow import spared_spans
from tta_edit.data.spans.labels import answer_spans, has_blank_offsets, offsets_field, start_beside
from tta_edit.edits.edit import Edit, Span
from tta_edit.edits.joined import is_joined
from tta_edit.edits.mutation import Mutation
from tta_edit.labels.examples import Answer, Question


@dataclass
class Finder:
    """Locates answers in a context, and remembers what it found."""

    context: str
    answers: list[Answer] = field(default_factory=list)
    keep: list[Span] = field(default_factory=list)
    mended: int = 0
    free_form: bool = False
    #: The answers that are no one span of the context.
    loose: list[str] = field(default_factory=list)

    def find(self, text: str, start: int | None) -> Answer:
        answer = locate(self.context, text, start)
        if answer.start == start and answer.text == text:
            return answer
        self.mended += 1
        return Mended(answer.text, answer.start)

    def answer(self, text: str, start: int | None) -> Answer | None:
        if is_joined(self.context):
            self.loose.append(text)
            self.answers += (found := everywhere(self.context, text))
            # A row that has no offset gets none, since the joined text is not the user's.
            if start is None or not found or Answer(text, start) in found:
                return None
            self.mended += 1
            return Mended(found[0].text, found[0].start)
        try:
            answer = self.find(text, start)
        except BadRow:
            if not self.free_form:
                raise
            self.loose.append(text)
            return None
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


def parse(row: Row, options: ReadOptions) -> Record:
    if not isinstance(row.fields, dict):
        return set_aside(row, "this is not an object with a context and a question: remove it")
    try:
        record = read_record(row, options)
    except BadRow as problem:
        return set_aside(row, str(problem))
    return without_mark(record, row.shift) if row.shift else record


def read_record(row: Row, options: ReadOptions) -> Record:
    task, fields = None, row.fields
    if label_studio.is_task(fields):
        task, fields = label_studio.unpack(fields, options)
    columns = columns_of(fields, options)
    if not row.problem and has_no_questions(fields, columns):
        context = x if isinstance(x := fields.get(columns.context or ""), str) else ""
        return Record(context, (), row.fields, row.article, columns.context or "context")
    listed_in = drop.QUESTIONS if drop.QUESTIONS in fields and "qas" not in fields else "qas"
    questions = fields.get(listed_in, [])
    if isinstance(questions, dict) and isinstance(questions.get("question"), str):
        questions = [questions]
    if not isinstance(questions, list):
        raise BadRow(f'"{listed_in}" is not a list: write the questions as a list')
    if row.problem:
        raise BadRow(row.problem)
    context, keep = read_context(fields, columns, options)
    mrqa.check_tokens(tokens := fields.get(mrqa.TOKENS) or [])
    assert columns.context is not None
    lists = None
    if listed_in in fields:
        paragraph = {**fields, listed_in: None}
    elif not task and question_lists.has_list(fields, columns):
        lists, paragraph, questions = question_lists.unpack(fields, columns)
    else:
        entry = parse_entry(fields, row.place, Finder(context, keep=keep), tokens, options)
        return Record(context, (entry,), None, row.article, columns.context, task)
    keep += spared_spans(sites_in(paragraph, context, [], [columns.context]), context)
    entries = tuple(
        parse_entry(qa, f"{row.place}, question {n}", Finder(context, keep=[*keep]), tokens, options)
        for n, qa in enumerate(questions, 1)
    )
    return Record(context, entries, paragraph, row.article, columns.context, lists)


def read_context(fields: Fields, columns: Columns, options: ReadOptions) -> tuple[str, list[Span]]:
    """The context as one text, and the spans of it that hold its shape."""
    name, answer = columns.context, decode(fields.get(columns.answer or ""))
    has_offsets = not (columns.answer and is_blank(fields.get(columns.start or ""))) or is_structured(answer)
    if name and (found := passages_in(fields[name], name, has_offsets)):
        return read_text({name: found.text}, name, "context", options), found.sentence_gaps
    return read_text(fields, name, "context", options), []


def missing_column(fields: Fields, options: ReadOptions) -> tuple[str, Fields] | None:
    """The role that no field of a flat row could fill, with the fields that were looked at."""
    if label_studio.is_task(fields):
        fields = label_studio.unpack(fields, options)[1]
    columns = columns_of(fields, options)
    for role in ("context", "question"):
        if getattr(columns, role) is None:
            return role, fields
    has_offsets = offsets_field(fields, columns) or has_blank_offsets(fields)
    unspelled = label_studio.has_results(fields) or mrqa.ANSWERS in fields or has_offsets
    return None if columns.answer or unspelled and not options.answer_column else ("answer", fields)


def has_no_questions(fields: Fields, columns: Columns) -> bool:
    """A table holds a paragraph without questions as a row with a context alone."""
    if "qas" in fields or "paragraphs" in fields or not (columns.context and columns.question):
        return fields.get("qas", fields.get("paragraphs")) == []
    cells = [fields[name] for name in (columns.question, columns.answer, columns.id) if name]
    return all(map(is_blank, cells)) and not is_blank(fields[columns.context])


def without_mark(record: Record, length: int) -> Record:
    """The record without the mark that its file puts before a context, unless a span holds that mark."""
    questions = [entry.question for entry in record.entries]
    spans = [span for q in questions for span in (*q.keep, *(answer.span for answer in q.answers))]
    if any(start < length for start, _ in spans) or record.paragraph is None and record.entries[0].problem:
        return record
    return record.shifted(Mutation(record.context, (Edit("delete", 0, length, ""),)))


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
    columns = columns_of(fields, options, finder.context)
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
    finder.free_form = options.free_form
    impossible = as_flag(fields.get(find_name(fields, "is_impossible")))
    for role in ("answer", "start", "id"):
        if options.column(role) and getattr(columns, role) is None:
            raise BadRow(no_such_column(role, fields, options))
    entry, said_none = read_answers(entry, finder, tokens, bool(impossible), options)
    fields, answered = entry.fields, finder.answers or finder.loose
    if impossible and answered:
        raise BadRow("it has an answer, but is_impossible is true: correct one of them")
    blank = not answered and not impossible and not said_none
    if blank and options.empty_answers == "unlabelled":
        return replace(entry, question=Question("", text), unlabelled=True)
    if impossible is False and not answered:
        raise BadRow("it has no answer, but is_impossible is false: correct one of them")
    if finder.loose and not finder.answers and isinstance(options, SpansOnly):
        raise BadRow("its answer is no span of its context, which training needs: quote the context")
    answers = tuple(dict.fromkeys(finder.answers) if finder.loose else finder.answers)
    entry = replace(entry, fields=move_plausible(fields, finder.extra), question=Question("", text, answers))
    spared = spared_spans(entry_sites(entry, finder.context), finder.context)
    spans = [answer.span for answer in answers]
    keep = dict.fromkeys([*finder.keep, *(span for span in spared if span not in spans)])
    accepted = mrqa.accepted_answers(fields, [answer.text for answer in answers])
    if finder.loose:
        spanned = () if is_joined(finder.context) else (answer.text for answer in answers)
        accepted = tuple(dict.fromkeys([*accepted, *spanned, *finder.loose]))
    question = Question("", text, answers, tuple(keep), accepted)
    return replace(entry, question=question, mended=finder.mended, loose=tuple(finder.loose))


def read_answers(
    entry: Entry, finder: Finder, tokens: Any, impossible: bool, options: ReadOptions
) -> tuple[Entry, bool]:
    """Hand the answers to `finder`. Also says whether a row without any states that there are none."""
    fields, columns, context = entry.fields, entry.columns, finder.context
    said_none = False
    if mrqa.ANSWERS in fields:
        moved, said_none = mrqa.move_answers(fields, context, finder.answer, tokens), True
    elif label_studio.has_results(fields) and not columns.answer:
        moved = label_studio.move_answers(fields, context, finder.answer)
    elif drop.is_answer(value := fields.get(columns.answer or "")):
        moved, others = fields, fields.get(drop.OTHER_ANSWERS)
        texts = map(
            drop.answer_text, filter(drop.is_answer, [value, *(others if isinstance(others, list) else ())])
        )
        finder.loose += filter(None, texts)
        if len(value["spans"]) == 1 and finder.loose:  # A number is worked out, even if the passage has it.
            finder.answers += everywhere(context, finder.loose[0])
    elif name := offsets_field(fields, columns):
        finder.answers += [Answer(context[a:b], a) for a, b in answer_spans(fields, name, context)]
        moved, columns = fields, columns._replace(answer=None)
    elif columns.answer:
        fields = with_start(fields, columns, context)
        moved = move_answers(fields, columns, context, finder.answer)
        said_none = is_empty_list(fields, columns, context)
    elif impossible:
        moved = fields
    else:
        raise BadRow(no_such_column("answer", fields, options))
    finder.mended = finder.mended or int(moved is not fields)  # An end alone was wrong.
    return replace(entry, fields=moved, columns=columns), said_none


def with_start(fields: Fields, columns: Columns, context: str) -> Fields:
    name = columns.start or "answer_start"
    if is_blank(fields.get(name)) and not is_blank(answer := answer_value(fields, columns, context)):
        is_text = not isinstance(answer, list | dict)
        if is_text and (start := start_beside(fields, as_text(answer), context)) is not None:
            return {**fields, name: start}
    return fields


def is_empty_list(fields: Fields, columns: Columns, context: str) -> bool:
    value = answer_value(fields, columns, context)
    if isinstance(value, dict) and (name := text_name(value)):
        value = decode(value[name])
    return value == []
