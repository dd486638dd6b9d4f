"""Records in the layout that an output's extension asks for."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import groupby, tee
from pathlib import Path
from typing import Any

from tta_edit.data.families import document_name
from tta_edit.data.formats import format_of
from tta_edit.data.formats.streams import suffix_of
from tta_edit.data.records import Entry, Layout, Record
from tta_edit.data.rows import mrqa
from tta_edit.data.rows.answers import answer_value, is_structured, text_name
from tta_edit.data.rows.cells import Fields, as_columns, as_rows, as_text, decode, is_blank, without
from tta_edit.data.rows.columns import QUESTION_LISTS, START_NAMES, Columns, find_name, plain
from tta_edit.data.rows.packed import Lists
from tta_edit.data.rows.passages import as_listed
from tta_edit.edits.joined import is_joined

TABLES = ("csv", "excel")
MRQA_ONLY = (mrqa.ANSWERS, mrqa.TOKENS, "question_tokens")
#: Holds the rows of an untitled article together.
ARTICLE_ID = "article_id"
#: The start of an answer that is no span. It is a number, so that a column of starts has one type.
NO_OFFSET = -1
ROW_COLUMNS = Columns("context", "question", "answers", None, "id")
CELL_COLUMNS = Columns("context", "question", "answer_text", "answer_start", "id")
#: Gives the fields that hold a question's answers, or those of an unlabelled one for None.
Spelling = Callable[[list[Fields] | None], Fields]


def convert(layout: Layout, records: Iterable[Record], path: Path) -> tuple[Layout, Iterable[Record]]:
    """The input's own layout if `path` has its extension. Otherwise the usual one for that extension."""
    kind, suffix = format_of(path), suffix_of(path)
    if suffix == layout.suffix or kind == layout.kind in ("lines", "arrow"):
        return layout, records
    records, separator = with_article_ids(records), "\t" if suffix == ".tsv" else ","
    if kind == "json":
        return Layout(kind, suffix, {"version": "v2.0"}), as_squad(records)
    if kind not in TABLES:
        return Layout(kind, suffix), as_hugging_face(records, keep_flat=layout.kind == "arrow")
    if layout.kind in TABLES:
        return replace(layout, kind=kind, suffix=suffix, separator=separator), records
    return Layout(kind, suffix, separator=separator), as_cells(records)


def answers_of(record: Record, entry: Entry) -> list[Fields] | None:
    """The answers as SQuAD writes them, each with its own extra fields. None if the row is unlabelled."""
    if entry.unlabelled:
        return None
    answers: list[Fields] = [{"text": one.text, "answer_start": one.start} for one in entry.question.answers]
    if entry.loose:
        placed = [] if is_joined(record.context) else answers
        loose = (text for text in entry.loose if all(text != one["text"] for one in placed))
        return placed + [{"text": text, "answer_start": NO_OFFSET} for text in loose]
    given = answer_value(entry.fields, entry.columns, record.context)
    if isinstance(given, dict):
        lists = {name: x if isinstance(x := decode(cell), list) else [cell] for name, cell in given.items()}
        given = as_rows({name: items for name, items in lists.items() if len(items) == len(answers)})
    if mrqa.ANSWERS not in entry.fields and is_structured(given) and len(given) == len(answers):
        for answer, own in zip(answers, given, strict=True):
            answer |= without(own, text_name(own), find_name(own, *START_NAMES))
    return answers


def extras_of(record: Record, entry: Entry | None) -> Fields:
    """The other fields of the question, of its paragraph and of its article, with no name lost to another."""
    own, paragraph = {}, record.paragraph or {}
    if entry:
        columns = entry.columns
        roles = (columns.question, columns.answer, columns.start or "answer_start", columns.id or "id")
        own = without(entry.fields, *roles, None if paragraph else columns.context)
        if mrqa.ANSWERS in entry.fields and columns.answer:
            own[mrqa.ALIASES] = entry.fields[columns.answer]
    else:  # A table gave the paragraph blanks in place of a question.
        paragraph = {name: cell for name, cell in paragraph.items() if not is_blank(cell)}
    listed = record.packing.cells if isinstance(record.packing, Lists) else ()
    paragraph = without(paragraph, record.context_column, *QUESTION_LISTS, *listed)
    article = without(record.article.fields if record.article else {}, "paragraphs")
    extras: Fields = {}
    for level, fields in (("source", own), ("paragraph", paragraph), ("article", article)):
        for name, value in without(fields, *MRQA_ONLY).items():
            is_taken = name in extras or plain(name) in (*ROW_COLUMNS, *CELL_COLUMNS)
            extras[f"{level}_{name}" if is_taken else name] = value
    return extras


def with_article_ids(records: Iterable[Record]) -> Iterable[Record]:
    """Give each untitled article an id, unless it is the only one and just holds rows that had no title."""
    records, ahead = tee(records)
    for count, (article, _) in enumerate(groupby(record.article for record in ahead), 1):
        if count > 1 or not article or not find_name(article.fields, "title") or is_titled(article.fields):
            return map(with_article_id, records)
    return records


def with_article_id(record: Record) -> Record:
    if not (article := record.article) or is_titled(article.fields):
        return record
    levels = [article.fields, record.paragraph or {}, *(entry.fields for entry in record.entries)]
    if any(find_name(fields, ARTICLE_ID) for fields in levels):
        return record
    fields = {**article.fields, ARTICLE_ID: f"article-{article.number}"}
    return replace(record, article=replace(article, fields=fields))


def is_titled(fields: Fields) -> bool:
    return document_name(fields.get(find_name(fields, "title") or "")) is not None


def context_of(record: Record) -> Any:
    """Passages stay a list in every layout."""
    return as_listed(record.cell) if is_joined(record.context) else record.context


def flat_rows(record: Record, columns: Columns, spell: Spelling) -> Iterator[Record]:
    """A row for each question, or a blank one if there is none."""
    blank = {"id": None, "context": context_of(record), "question": None}
    if record.context and not record.entries:
        yield Record(record.context, (), blank | spell(None) | extras_of(record, None))
    for entry in record.entries:
        fields = blank | {"id": entry.question.id, "question": entry.question.text}
        fields |= spell(answers_of(record, entry)) | extras_of(record, entry)
        yield Record(record.context, (replace(entry, fields=fields, columns=columns),))


def parallel(answers: list[Fields]) -> dict[str, list[Any]]:
    return {"text": [], "answer_start": []} | as_columns(answers)


def as_hugging_face(records: Iterable[Record], keep_flat: bool) -> Iterator[Record]:
    def spell(answers: list[Fields] | None) -> Fields:
        return {"answers": None if answers is None else parallel(answers)}

    for record in records:
        is_kept = keep_flat and record.paragraph is None
        yield from [record] if is_kept else flat_rows(record, ROW_COLUMNS, spell)


def as_cells(records: Iterable[Record]) -> Iterator[Record]:
    """Plain cells if every question has one answer. Otherwise lists, since a blank is not "no answer"."""

    def spell(answers: list[Fields] | None) -> Fields:
        lists = {f"answer_{key.removeprefix('answer_')}": x for key, x in parallel(answers or []).items()}
        return {name: None if answers is None else x[0] if single else x for name, x in lists.items()}

    records = list(records)
    every = (answers_of(record, entry) for record in records for entry in record.entries)
    single = all(answers is None or len(answers) == 1 for answers in every)
    for record in records:
        yield from flat_rows(record, CELL_COLUMNS, spell)


def as_squad(records: Iterable[Record]) -> Iterator[Record]:
    articles: dict[tuple[str, str], tuple[Fields, dict[str, Fields]]] = {}
    for record in (record for record in records if record.context):
        for entry in record.entries or [None]:
            extras = extras_of(record, entry)
            title = extras.pop(find_name(extras, "title") or "", None)
            article: Fields = {"title": "" if title is None else str(title)}
            if (name := find_name(extras, ARTICLE_ID)) and not is_blank(value := extras.pop(name)):
                article[name] = value
            key = article["title"], as_text(article.get(name or "", ""))
            _, paragraphs = articles.setdefault(key, (article, {}))
            # Two lists with the same words may differ in their passages' other fields.
            paragraph = paragraphs.setdefault(repr(record.cell), {"context": context_of(record), "qas": []})
            if entry is None:
                paragraph.update(extras)
                continue
            answers = answers_of(record, entry)
            fields: Fields = {"id": entry.question.id, "question": entry.question.text, "answers": answers}
            fields["is_impossible"] = None if answers is None else not answers
            paragraph["qas"].append(fields | without(extras, find_name(extras, "is_impossible")))
    for article, paragraphs in articles.values():
        yield Record("", (), {**article, "paragraphs": list(paragraphs.values())})
