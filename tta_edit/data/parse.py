"""From a row as it was read to a checked record, with its offsets mended or the reason to set it aside."""

import re
from dataclasses import replace
from typing import Any

from tta_edit.data.ids import digest
from tta_edit.data.options import ReadOptions, SpansOnly
from tta_edit.data.records import Entry, Record, Row, entry_sites, paragraph_sites
from tta_edit.data.rows import answers, gold, mrqa, packed, passages
from tta_edit.data.rows.cells import BadRow, Fields, as_flag, as_list, as_text, decode, is_blank
from tta_edit.data.rows.columns import QUESTION_LISTS, Columns, find_name, no_such_column
from tta_edit.data.rows.offsets import everywhere, locate
from tta_edit.data.spans.sites import spared_spans
from tta_edit.edits.edit import Edit, Span
from tta_edit.edits.joined import is_joined
from tta_edit.labels.examples import Answer, Question


def parse(row: Row, options: ReadOptions) -> Record:
    """Check a row. One that cannot be used gives a record whose only entry has a `problem`."""
    try:
        record = read_record(row, options)
    except BadRow as problem:
        return Record("", (Entry(row.place, row.fields, problem=str(problem)),))
    return without_apostrophe(record) if row.is_escaped else record


def read_record(row: Row, options: ReadOptions) -> Record:
    if row.problem or not isinstance(row.fields, dict):
        raise BadRow(row.problem or "this is not an object with a context and a question: remove it")
    task, fields = packed.unpack_task(row.fields, options)
    columns = gold.columns_of(fields, options)
    column = columns.context or "context"
    if has_no_questions(fields, columns):
        context = x if isinstance(x := fields.get(column), str) else ""
        return Record(context, (), row.fields, row.article, column)
    context, keep = read_context(fields, columns, options)
    mrqa.check_tokens(tokens := fields.get(mrqa.TOKENS) or [])
    if name := next((name for name in QUESTION_LISTS if name in fields), None):
        lists, paragraph, questions = None, {**fields, name: None}, fields[name]
        if isinstance(questions, dict) and isinstance(questions.get("question"), str):
            questions = [questions]
        if not isinstance(questions, list):
            raise BadRow(f'"{name}" is not a list: write the questions as a list')
    elif not task and packed.has_question_list(fields, columns):
        lists, paragraph, questions = packed.unpack_lists(fields, columns)
    else:
        entry = EntryParser(context, keep, tokens, options).parse(fields, row.place)
        return Record(context, (entry,), None, row.article, column, task)
    keep += spared_spans(paragraph_sites(paragraph, context, column), context)
    entries = tuple(
        EntryParser(context, keep, tokens, options).parse(question, f"{row.place}, question {n}")
        for n, question in enumerate(questions, 1)
    )
    return Record(context, entries, paragraph, row.article, column, lists)


def read_context(fields: Fields, columns: Columns, options: ReadOptions) -> tuple[str, list[Span]]:
    """The context as one text, and the gaps between its listed sentences, which edits must spare."""
    name, answer = columns.context, decode(fields.get(columns.answer or ""))
    has_no_start = columns.answer and is_blank(fields.get(columns.start or ""))
    has_offsets = not has_no_start or answers.is_structured(answer)
    if name and passages.is_list_of_passages(fields[name], name, has_offsets):
        found = passages.joined(fields[name])
        return read_text({name: found.text}, name, "context", options), found.sentence_gaps
    return read_text(fields, name, "context", options), []


def read_text(fields: Fields, column: str | None, role: str, options: ReadOptions) -> str:
    if column is None:
        raise BadRow(no_such_column(role, fields, options))
    if is_blank(text := fields[column]) or not isinstance(text, str):
        raise BadRow(f"the {role} is {'blank' if is_blank(text) else 'not text'}: write it as text")
    if re.search("[\ud800-\udfff]", text):
        raise BadRow(f"the {role} holds half of a UTF-16 character: remove it")
    return text


def missing_column(row: Fields, options: ReadOptions) -> tuple[str, Fields] | None:
    """The role that no field of a flat row could fill, with the fields that were looked at."""
    _, fields = packed.unpack_task(row, options)
    columns = gold.columns_of(fields, options)
    if not (columns.context and columns.question):
        return "question" if columns.context else "context", fields
    is_labelled = gold.has_label(fields, columns, None) and not options.answer_column
    return None if columns.answer or is_labelled else ("answer", fields)


def has_no_questions(fields: Fields, columns: Columns) -> bool:
    """A table holds a paragraph without questions as a row with a context alone."""
    if "qas" in fields or "paragraphs" in fields or not (columns.context and columns.question):
        return fields.get("qas", fields.get("paragraphs")) == []
    cells = [fields[name] for name in (columns.question, columns.answer, columns.id) if name]
    return all(map(is_blank, cells)) and not is_blank(fields[columns.context])


def without_apostrophe(record: Record) -> Record:
    """Take off the apostrophe that a CSV file has before the context, unless a span holds it."""
    questions = [entry.question for entry in record.entries]
    spans = [span for q in questions for span in (*q.keep, *(answer.span for answer in q.answers))]
    if any(start == 0 for start, _ in spans) or record.paragraph is None and record.entries[0].problem:
        return record
    return record.shifted(Edit("delete", 0, 1, ""))


class EntryParser:
    """Reads one question, and collects its answers as it locates them in the context."""

    def __init__(self, context: str, keep: list[Span], tokens: Any, options: ReadOptions) -> None:
        self.context, self.keep, self.tokens, self.options = context, list(keep), tokens, options
        self.found: list[Answer] = []
        #: The answers that are no one span of the context.
        self.loose: list[str] = []
        self.mended = 0

    def parse(self, fields: Any, place: str) -> Entry:
        if not isinstance(fields, dict):
            return Entry(place, fields, problem="this is not an object with a question: remove it")
        entry = Entry(place, fields, gold.columns_of(fields, self.options, self.context))
        name = "" if is_blank(value := fields.get(entry.columns.id or "")) else as_text(value)
        try:
            return self.read_question(entry, name)
        except BadRow as problem:
            place += f" (id {name[:60]!r})" if name else ""
            return replace(entry, place=place, problem=str(problem))

    def read_question(self, entry: Entry, name: str) -> Entry:
        context, options = self.context, self.options
        text = read_text(entry.fields, entry.columns.question, "question", options)
        # An id made from the content is the same in every batch, and wherever the row stands.
        name = name or "q" + digest(context, text).hex()[:12]
        for role in ("answer", "start", "id"):
            if options.column(role) and getattr(entry.columns, role) is None:
                raise BadRow(no_such_column(role, entry.fields, options))
        impossible = as_flag(entry.fields.get(find_name(entry.fields, "is_impossible")))
        entry = self.read_answers(entry, bool(impossible))
        if self.found or self.loose:
            if impossible:
                raise BadRow("it has an answer, but is_impossible is true: correct one of them")
            if not self.found and isinstance(options, SpansOnly):
                raise BadRow("its answer is no span of its context, which training needs: quote the context")
        elif options.empty_answers == "unlabelled" and not (impossible or lists_no_answer(entry, context)):
            return replace(entry, question=Question(name, text), unlabelled=True)
        elif impossible is False:
            raise BadRow("it has no answer, but is_impossible is false: correct one of them")
        found = tuple(dict.fromkeys(self.found) if self.loose else self.found)
        fields = answers.move_plausible(entry.fields, self.plausible)
        entry = replace(entry, fields=fields, question=Question(name, text, found))
        spans, texts = [answer.span for answer in found], [answer.text for answer in found]
        spared = spared_spans(entry_sites(entry, context), context)
        self.keep += (span for span in spared if span not in spans)
        accepted = mrqa.accepted_answers(fields, texts)
        if self.loose:
            accepted = tuple(dict.fromkeys([*accepted, *(() if is_joined(context) else texts), *self.loose]))
        question = Question(name, text, found, tuple(dict.fromkeys(self.keep)), accepted)
        return replace(entry, question=question, mended=self.mended, loose=tuple(self.loose))

    def read_answers(self, entry: Entry, impossible: bool) -> Entry:
        """Collect the answers, wherever the row keeps them. The entry comes back with mended offsets."""
        fields, columns, context = entry.fields, entry.columns, self.context
        moved, value = fields, answers.answer_value(fields, columns, context)
        if mrqa.ANSWERS in fields:
            moved = mrqa.move_answers(fields, context, self.answer, self.tokens)
        elif gold.has_annotations(fields) and not columns.answer:
            moved = packed.move_annotations(fields, context, self.answer)
        elif answers.is_drop_answer(value):
            given = filter(answers.is_drop_answer, [value, *as_list(fields.get(answers.VALIDATED))])
            self.loose += filter(None, map(answers.drop_answer_text, given))
            if len(value["spans"]) == 1 and self.loose:  # A number is worked out, even if the passage has it.
                self.found += everywhere(context, self.loose[0])
        elif name := gold.offsets_field(fields, columns):
            self.found += gold.answers_at(fields, name, context)
            columns = columns._replace(answer=None)
        elif columns.answer:
            name, is_text = columns.start or "answer_start", not isinstance(value, list | dict)
            if is_text and not is_blank(value) and is_blank(fields.get(name)):
                start = gold.start_beside(fields, as_text(value), context)
                fields = fields if start is None else {**fields, name: start}
            moved = answers.move_answers(fields, columns, context, self.answer)
        elif not impossible:
            raise BadRow(no_such_column("answer", fields, self.options))
        self.mended = self.mended or int(moved is not fields)  # An end alone was wrong.
        return replace(entry, fields=moved, columns=columns)

    def checked(self, answer: Answer, text: str, start: int | None) -> Answer:
        """Count the answer as mended if it is not what the row said."""
        if (answer.text, answer.start) == (text, start):
            return answer
        self.mended += 1
        return answers.Mended(answer.text, answer.start)

    def answer(self, text: str, start: int | None) -> Answer | None:
        if is_joined(self.context):
            self.loose.append(text)
            self.found += (found := everywhere(self.context, text))
            # A row that has no offset gets none, since the joined text is not the user's.
            is_wrong = start is not None and found and Answer(text, start) not in found
            return self.checked(found[0], text, start) if is_wrong else None
        try:
            self.found.append(locate(self.context, text, start))
        except BadRow:
            if not self.options.free_form:
                raise
            self.loose.append(text)
            return None
        return self.checked(self.found[-1], text, start)

    def plausible(self, text: str, start: int | None) -> Answer | None:
        """A plausible answer is no label, so a wrong one does not cost its row."""
        try:
            answer = locate(self.context, text, start)
        except BadRow:
            return None
        self.keep.append(answer.span)
        return self.checked(answer, text, start)


def lists_no_answer(entry: Entry, context: str) -> bool:
    """Whether a row without answers says so by an empty list, which a blank does not."""
    value = answers.answer_value(entry.fields, entry.columns, context)
    name = answers.text_name(value)
    return mrqa.ANSWERS in entry.fields or (decode(value[name]) if name else value) == []
