"""Records in the layout that an output's extension asks for."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, cast

from tta_edit.data.documents import document_name
from tta_edit.data.formats import kind_of
from tta_edit.data.formats.base import Layout
from tta_edit.data.formats.streams import suffix_of
from tta_edit.data.records import Article, Entry, Record
from tta_edit.data.rows import drop, mrqa
from tta_edit.data.rows.answers import START_NAMES, Fields, answer_value, is_structured, text_name
from tta_edit.data.rows.cells import as_columns, as_rows, as_text, decode, is_blank
from tta_edit.data.rows.columns import Columns, find_name, plain
from tta_edit.data.rows.passages import as_listed
from tta_edit.data.rows.question_lists import Lists
from tta_edit.edits.joined import is_joined

TABLES = ("csv", "excel")
MRQA_ONLY = (mrqa.ANSWERS, mrqa.TOKENS, "question_tokens")
#: Holds the rows of an untitled article together.
ARTICLE_ID = "article_id"
#: The start of an answer that is no span. It is a number, so that a column of starts has one type.
NO_OFFSET = -1
ROW_COLUMNS = Columns("context", "question", "answers", None, "id")
CELL_COLUMNS = Columns("context", "question", "answer_text", "answer_start", "id")


def convert(layout: Layout, records: Iterable[Record], path: Path) -> tuple[Layout, Iterable[Record]]:
    """The input's own layout if `path` has its extension. Otherwise the usual one for that extension."""
    kind, suffix = kind_of(path), suffix_of(path)
    if suffix == layout.suffix or kind == layout.kind in ("lines", "arrow"):
        return layout, records
    records = with_article_ids(records)
    if kind == "json":
        return Layout(kind, suffix, {"version": "v2.0"}), as_squad(records)
    if kind not in TABLES:
        return Layout(kind, suffix), as_hugging_face(records, keep_flat=layout.kind == "arrow")
    separator = "\t" if suffix == ".tsv" else ","
    if layout.kind in TABLES:
        return replace(layout, kind=kind, suffix=suffix, separator=separator), records
    return Layout(kind, suffix, separator=separator), as_cells(records)


def without(fields: Fields, *names: str | None) -> Fields:
    return {name: value for name, value in fields.items() if name not in names}


def answers_of(record: Record, entry: Entry) -> list[Fields] | None:
    """The answers as SQuAD writes them, each with its own extra fields. None if the row is unlabelled."""
    if entry.unlabelled:
        return None
    answers: list[Fields] = [{"text": one.text, "answer_start": one.start} for one in entry.question.answers]
    if entry.loose:
        placed = [] if is_joined(record.context) else answers
        loose = (text for text in entry.loose if all(text != one["text"] for one in placed))
        return placed + [{"text": text, "answer_start": NO_OFFSET} for text in loose]
    value = answer_value(entry.fields, entry.columns, record.context)
    if mrqa.ANSWERS in entry.fields or not is_structured(value):
        return answers
    if isinstance(value, dict):
        lists = {name: x if isinstance(x := decode(cell), list) else [cell] for name, cell in value.items()}
        value = as_rows({name: x for name, x in lists.items() if len(x) == len(answers)})
    if len(value) != len(answers):
        return answers
    return [
        answer | without(own, text_name(own), find_name(own, *START_NAMES))
        for answer, own in zip(answers, value, strict=True)
    ]


def extras_of(record: Record, entry: Entry) -> Fields:
    """The other fields of the question, of its paragraph and of its article, with no name lost to another."""
    columns = entry.columns
    roles = (columns.question, columns.answer, columns.start or "answer_start", columns.id or "id")
    own = without(entry.fields, *roles, columns.context if record.paragraph is None else None)
    if mrqa.ANSWERS in entry.fields and columns.answer:
        own[mrqa.ALIASES] = entry.fields[columns.answer]
    return merged(record, own)


def merged(record: Record, own: Fields) -> Fields:
    listed = record.packing.cells if isinstance(record.packing, Lists) else ()
    levels = {
        "source": own,
        "paragraph": without(record.paragraph or {}, record.context_column, "qas", drop.QUESTIONS, *listed),
        "article": without(record.article.fields if record.article else {}, "paragraphs"),
    }
    extras: Fields = {}
    for level, fields in levels.items():
        for name, value in without(fields, *MRQA_ONLY).items():
            is_taken = name in extras or plain(name) in (*ROW_COLUMNS, *CELL_COLUMNS)
            extras[f"{level}_{name}" if is_taken else name] = value
    return extras


def with_article_ids(records: Iterable[Record]) -> Iterator[Record]:
    """Give each untitled article an id, unless it is the only one and just holds rows that had no title."""
    rest, first = iter(records), []
    for record in rest:
        first.append(record)
        if record.article != first[0].article or not has_placeholder_title(record.article):
            break
    else:
        yield from first
        return
    for record in chain(first, rest):
        if (article := record.article) and not document_name(article.fields.get(title_name(article.fields))):
            levels = [article.fields, record.paragraph or {}, *(entry.fields for entry in record.entries)]
            if not any(find_name(fields, ARTICLE_ID) for fields in levels):
                fields = {**article.fields, ARTICLE_ID: f"article-{article.number}"}
                record = replace(record, article=replace(article, fields=fields))
        yield record


def has_placeholder_title(article: Article | None) -> bool:
    """Rows without titles are written as such an article."""
    fields = article.fields if article else {}
    return title_name(fields) in fields and not document_name(fields[title_name(fields)])


def title_name(fields: Fields) -> str:
    return find_name(fields, "title") or "title"


def paragraph_extras(record: Record) -> Fields:
    """The other fields of a paragraph without questions, less the blanks that a table gave it."""
    fields = {name: x for name, x in (record.paragraph or {}).items() if not is_blank(x)}
    return merged(replace(record, paragraph=fields), {})


def without_question(record: Record, answers: Fields) -> Record:
    fields = {"id": None, "context": context_of(record), "question": None}
    return Record(record.context, (), fields | answers | paragraph_extras(record))


def context_of(record: Record) -> Any:
    """Passages stay a list in every layout."""
    return as_listed(record.cell) if is_joined(record.context) else record.context


def flat(record: Record, entry: Entry, answers: Fields, columns: Columns) -> Record:
    fields = {"id": entry.question.id, "context": context_of(record), "question": entry.question.text}
    return Record(
        record.context, (replace(entry, fields=fields | answers | extras_of(record, entry), columns=columns),)
    )


def parallel(answers: list[Fields]) -> dict[str, list[Any]]:
    return as_columns(
        answers, dict.fromkeys(["text", "answer_start", *(name for x in answers for name in x)])
    )


def as_hugging_face(records: Iterable[Record], keep_flat: bool) -> Iterator[Record]:
    for record in records:
        if keep_flat and record.paragraph is None:
            yield record
            continue
        if record.context and not record.entries:
            yield without_question(record, {"answers": None})
        for entry in record.entries:
            answers = answers_of(record, entry)
            yield flat(
                record, entry, {"answers": None if answers is None else parallel(answers)}, ROW_COLUMNS
            )


def as_cells(records: Iterable[Record]) -> Iterator[Record]:
    """Plain cells if every question has one answer. Otherwise lists, since a blank is not "no answer"."""
    rows = [(record, [answers_of(record, entry) for entry in record.entries]) for record in records]
    single = all(answers is None or len(answers) == 1 for _, found in rows for answers in found)
    for record, found in rows:
        if record.context and not record.entries:
            yield without_question(record, {"answer_text": None, "answer_start": None})
        for entry, answers in zip(record.entries, found, strict=True):
            cells = {
                name if name.startswith("answer_") else f"answer_{name}": (
                    None if answers is None else values[0] if single else values
                )
                for name, values in parallel(answers or []).items()
            }
            yield flat(record, entry, cells, CELL_COLUMNS)


def as_squad(records: Iterable[Record]) -> Iterator[Record]:
    articles: dict[tuple[str, str], tuple[Article, dict[str, Record]]] = {}

    def paragraph_for(record: Record, extras: Fields) -> Record:
        """Takes the article's fields out of `extras`."""
        title = extras.pop(title_name(extras), None)
        fields: Fields = {"title": "" if title is None else str(title)}
        if (name := find_name(extras, ARTICLE_ID)) and not is_blank(value := extras.pop(name)):
            fields[name] = value
        key = fields["title"], as_text(fields.get(name or "", ""))
        article, paragraphs = articles.setdefault(key, (Article(len(articles), fields), {}))
        paragraph = Record(record.context, (), {"context": context_of(record), "qas": None}, article)
        # Two lists with the same words may differ in their passages' other fields.
        return paragraphs.setdefault(repr(record.cell), paragraph)

    entries: dict[int, list[Entry]] = {}
    for record in records:
        if record.context and not record.entries:
            extras = paragraph_extras(record)
            cast(Fields, paragraph_for(record, extras).paragraph).update(extras)
        for entry in record.entries:
            extras, answers = extras_of(record, entry), answers_of(record, entry)
            paragraph = paragraph_for(record, extras)
            extras.pop(find_name(extras, "is_impossible") or "is_impossible", None)
            fields: Fields = {"id": entry.question.id, "question": entry.question.text, "answers": answers}
            fields["is_impossible"] = None if answers is None else not answers
            entries.setdefault(id(paragraph), []).append(replace(entry, fields=fields | extras))
    for _, paragraphs in articles.values():
        for paragraph in paragraphs.values():
            yield replace(paragraph, entries=tuple(entries.get(id(paragraph), ())))
