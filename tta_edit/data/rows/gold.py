"""Which field holds a row's gold answer, also beside a system's own output or as offsets alone."""

from collections.abc import Iterable
from typing import TypeVar

from tta_edit.data.options import ReadOptions
from tta_edit.data.rows import mrqa
from tta_edit.data.rows.answers import has_start, is_drop_answer, is_structured, text_name
from tta_edit.data.rows.cells import BadRow, Fields, as_list, as_text, decode, is_blank
from tta_edit.data.rows.columns import INPUT_NAMES, RETRIEVED_NAMES, Columns, find_columns, find_name, plain
from tta_edit.data.spans.candidates import Candidate, candidates_in, hint_of, partner_of
from tta_edit.data.spans.sites import on_words, quoted
from tta_edit.labels.examples import Answer

T = TypeVar("T")
GOLD_NAMES = ("ground_truth", "ground_truths", "reference", "expected_output")
OUTPUT_NAMES = ("answer", "response")
#: The fields that may give an answer as offsets alone: a pair, a start beside an end, or doccano's triples.
PAIR_NAMES = ("answer_span", "answer_spans", "answer_offsets", "char_span", "span", "spans")
BEGIN_NAMES = ("answer_begin", "start", "start_offset", "start_index", "char_start", "span_start", "begin")
TRIPLE_NAMES = ("label", "labels")
#: Where Label Studio keeps the spans that were marked.
ANNOTATIONS = "annotations"


def columns_of(fields: Fields, options: ReadOptions, context: str | None = None) -> Columns:
    """A row's columns. `context` is that of a question under `qas`, which has none of its own."""
    columns = find_columns(tuple(fields), options)
    if not options.context_column:
        columns = columns._replace(context=context_column(fields, columns))
    if not (columns.id or options.id_column) and is_drop_answer(fields.get(columns.answer or "")):
        columns = columns._replace(id=find_name(fields, "query_id"))
    free = [name for name in fields if name not in columns._replace(answer=None)]
    gold = columns.answer if options.answer_column else find_name(free, *GOLD_NAMES)
    if gold is None or plain(gold) not in GOLD_NAMES or options.start_column:
        return columns
    # Written as `answer_start`, its offset would make `answer` the gold when the file is read again.
    start = f"{plain(gold)}_start"
    if own := find_name(fields, start):
        start = own
        if options.answer_column or is_blank(fields.get(columns.start or "")):
            columns = columns._replace(start=None)
    if columns.start or not options.answer_column and has_label(fields, columns, context):
        return columns
    return columns._replace(answer=gold, start=start)


def context_column(fields: Fields, columns: Columns) -> str | None:
    """Beside the retrieved passages, an evaluation tool's `context` is the ideal one, or blank."""
    retrieved = find_name(fields, *RETRIEVED_NAMES)
    if retrieved is None or is_blank(fields[retrieved]):
        return columns.context
    cell = decode(fields.get(columns.context or ""))
    is_own_text = isinstance(cell, str) and cell.strip() and plain(columns.question) not in INPUT_NAMES
    return columns.context if is_own_text else retrieved


def has_label(fields: Fields, columns: Columns, context: str | None) -> bool:
    """Whether the row has an answer that someone marked in its context, or one in a field for labels."""
    if mrqa.ANSWERS in fields or offsets_field(fields, columns):
        return True
    if columns.answer is None:
        return has_room_for_spans(fields)
    value, context = decode(fields[columns.answer]), context or as_text(fields.get(columns.context or ""))
    return (
        plain(columns.answer) not in OUTPUT_NAMES
        or any(has_start(holder) for holder in as_list(value))
        or (not is_blank(value) and start_beside(fields, as_text(value), context) is not None)
    )


def gold_note(fields: Fields, columns: Columns) -> str | None:
    """Say which column was taken as gold and which were not, if the row has any of `GOLD_NAMES`."""
    if columns.answer is None or not find_name(fields, *GOLD_NAMES):
        return None
    others = (name for name in fields if name not in columns and plain(name) in GOLD_NAMES + OUTPUT_NAMES)
    passed_over = "".join(f", not {name!r}" for name in others)
    return f"Took {columns.answer!r} as the gold answer{passed_over}: --answer-column names another."


def offsets_field(fields: Fields, columns: Columns) -> str | None:
    """The field that holds the answers' offsets, or their starts, in a row that does not spell them out."""
    if columns.answer:
        items = as_list(decode(fields[columns.answer]))
        is_nested = any(isinstance(item, list | tuple) for item in items)
        is_bare = is_structured(items) and not any(map(text_name, items))
        may_be_spans = is_nested or is_bare or "span" in plain(columns.answer)
        return columns.answer if may_be_spans and spans_at(fields, columns.answer) else None
    for name in (columns.start, find_name(fields, *BEGIN_NAMES)):
        if name and (partner_of(name, fields) or spans_at(fields, name)):
            return name
    name = find_name(fields, *TRIPLE_NAMES)
    if name and (decode(fields[name]) == [] or any(x.texts for x in spans_at(fields, name))):
        return name
    name = find_name(fields, *PAIR_NAMES)
    return name or (columns.start if is_blank(fields.get(columns.start or "")) else None)


def has_room_for_spans(fields: Fields) -> bool:
    """Whether the row has Label Studio's annotations, or a blank where other rows may have offsets."""
    name = find_name(fields, *BEGIN_NAMES, *TRIPLE_NAMES)
    return has_annotations(fields) or name is not None and is_blank(fields[name])


def has_annotations(fields: Fields) -> bool:
    marks = fields.get(ANNOTATIONS)
    return isinstance(marks, list) and all(isinstance(mark, dict) and "result" in mark for mark in marks)


def spans_at(fields: Fields, name: str) -> list[Candidate]:
    partner = partner_of(name, fields)
    cell = {name: fields[name], partner: fields[partner]} if partner else fields[name]
    found = candidates_in(cell, () if partner else (name,))
    return [
        x
        for x in found
        if len(x.addresses) == 2
        and (len(x.names) == 1 or x.shape == "named" and len(x.names) == 2)
        and hint_of(x.names) not in ("tokens", "measure", "other text")
    ]


def answers_at(fields: Fields, name: str, context: str) -> list[Answer]:
    """The answers that the offsets in the field `name` mark."""
    answers = []
    for found in those_labelled_answer((x, x.texts.values()) for x in spans_at(fields, name)):
        if found.end == 0:  # Tools write 0, 0 for "none".
            continue
        # An exclusive end is tried first, since the full stop after an answer is no part of it.
        site = quoted(found, context) or on_words(found._replace(is_length=True), context)
        site = site or on_words(found, context)
        if site is None or site.span is None:
            raise BadRow(
                f"the offsets {found.start} and {found.end} in {name!r} mark no whole words of the context: "
                "count in characters, or add the answer's text"
            )
        answers.append(Answer(context[slice(*site.span)], site.span[0]))
    return answers


def those_labelled_answer(marks: Iterable[tuple[T, Iterable[str]]]) -> list[T]:
    """An annotator may have marked other things besides the answer."""
    labelled = [(mark, frozenset(map(plain, labels))) for mark, labels in marks]
    names = ("answer", "answers", "ans", "answer_span", "short_answer", "correct_answer")
    if answers := [mark for mark, labels in labelled if labels.intersection(names)]:
        return answers
    if len({labels for _, labels in labelled}) > 1:
        raise BadRow('its spans have several labels, and none is "answer": give the answer that label')
    return [mark for mark, _ in labelled]


def start_beside(fields: Fields, text: str, context: str) -> int | None:
    """The offset in a field such as `span` or `start`, which counts only if the answer is there."""
    for name in filter(None, (find_name(fields, wanted) for wanted in (*PAIR_NAMES, *BEGIN_NAMES))):
        starts = [found.start for found in candidates_in({name: fields[name]})]
        if len(starts) == 1 and starts[0] is not None and context.startswith(text, starts[0]):
            return starts[0]
    return None
