"""Answers that a row gives as offsets alone: a start and an end, a pair, or doccano's triples."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, TypeVar

from tta_edit.data.rows.cells import as_pair, decode, is_blank
from tta_edit.data.rows.columns import Columns, find_name, plain
from tta_edit.data.rows.offsets import BadRow
from tta_edit.data.spans.candidates import Candidate, candidates_in
from tta_edit.data.spans.judge import is_pair_cell, on_words, quoted
from tta_edit.data.spans.names import Hint, hint_of, partner_of, stem_of
from tta_edit.edits.edit import Span

T = TypeVar("T")
PAIR_NAMES = ("answer_span", "answer_spans", "answer_offsets", "char_span", "span", "spans")
START_NAMES = ("answer_begin", "start", "start_offset", "start_index", "char_start", "span_start", "begin")
TRIPLE_NAMES = ("label", "labels")


def offsets_field(fields: dict[str, Any], columns: Columns) -> str | None:
    """The field that holds the answers' offsets, or their starts, in a row that does not spell them out."""
    if columns.answer:
        value = decode(fields[columns.answer])
        is_nested = isinstance(value, list) and any(isinstance(x, list | tuple) for x in value)
        holders = [x for x in (value if isinstance(value, list) else [value]) if isinstance(x, dict)]
        is_bare = holders and not any(find_name(x, "text", "answer_text", "answer") for x in holders)
        is_pair = not stem_of(columns.answer).removesuffix("answer") and "span" in plain(columns.answer)
        has_spans = (is_nested or is_bare or is_pair) and spans_at(fields, columns.answer)
        return columns.answer if has_spans else None
    for name in (columns.start, find_name(fields, *START_NAMES)):
        if name and (partner_of(name, fields) or spans_at(fields, name)):
            return name
    name = find_name(fields, *TRIPLE_NAMES)
    if name and (decode(fields[name]) == [] or any(x.texts for x in spans_at(fields, name))):
        return name
    name = find_name(fields, *PAIR_NAMES)
    return name or (columns.start if is_blank(fields.get(columns.start or "")) else None)


def has_blank_offsets(fields: dict[str, Any]) -> bool:
    """Whether a field that may hold offsets in other rows is blank in this one."""
    name = find_name(fields, *START_NAMES, *TRIPLE_NAMES)
    return name is not None and is_blank(fields[name])


def spans_at(fields: dict[str, Any], name: str) -> list[Candidate]:
    partner = partner_of(name, fields)
    cell = {name: fields[name], partner: fields[partner]} if partner else fields[name]
    found = candidates_in(cell, () if partner else (name,))
    return [
        x
        for x in found
        if len(x.addresses) == 2
        and (len(x.names) == 1 or x.shape == "named" and len(x.names) == 2)
        and (x.shape != "loose" or is_pair_cell(x))
        and hint_of(x.names) not in (Hint.UNITS, Hint.MEASURE, Hint.OTHER_TEXT)
    ]


def answer_spans(fields: dict[str, Any], name: str, context: str) -> list[Span]:
    spans = []
    for found in those_labelled_answer((x, x.texts.values()) for x in spans_at(fields, name)):
        if found.end == 0:  # Tools write 0, 0 for "none".
            continue
        # The full stop after an answer that opens its sentence is no part of it.
        site = quoted(found, context) or on_words(replace(found, is_length=True), context)
        site = site or on_words(found, context)
        if site is None or site.span is None:
            raise BadRow(
                f"the offsets {found.start} and {found.end} in {name!r} mark no whole words of the context: "
                "count in characters, or add the answer's text"
            )
        spans.append(site.span)
    return spans


def those_labelled_answer(marks: Iterable[tuple[T, Iterable[str]]]) -> list[T]:
    """An annotator may have marked other things besides the answer."""
    labelled = [(mark, frozenset(map(plain, labels))) for mark, labels in marks]
    names = ("answer", "answers", "ans", "answer_span", "short_answer", "correct_answer")
    if answers := [mark for mark, labels in labelled if labels.intersection(names)]:
        return answers
    if len({labels for _, labels in labelled}) > 1:
        raise BadRow('its spans have several labels, and none is "answer": give the answer that label')
    return [mark for mark, _ in labelled]


def start_beside(fields: dict[str, Any], text: str, context: str) -> int | None:
    """The offset in a field such as `span` or `start`, which counts only if the answer is there."""
    for wanted in (*PAIR_NAMES, *START_NAMES):
        if name := find_name(fields, wanted):
            pair = as_pair(fields[name])
            starts = [pair[0]] if pair else [x.start for x in candidates_in({name: fields[name]})]
            if len(starts) == 1 and starts[0] is not None and context.startswith(text, starts[0]):
                return starts[0]
    return None
