"""Rows that hold a gold answer beside a system's own output, as evaluation tools save them."""

from tta_edit.data.options import ReadOptions
from tta_edit.data.rows import drop, label_studio, mrqa
from tta_edit.data.rows.answers import START_NAMES, Fields
from tta_edit.data.rows.cells import as_text, decode, is_blank
from tta_edit.data.rows.columns import INPUT_NAMES, RETRIEVED_NAMES, Columns, find_columns, find_name, plain
from tta_edit.data.spans.labels import has_blank_offsets, offsets_field, start_beside

GOLD_NAMES = ("ground_truth", "ground_truths", "reference", "expected_output")
OUTPUT_NAMES = ("answer", "response")


def columns_of(fields: Fields, options: ReadOptions, context: str | None = None) -> Columns:
    """A row's columns. `context` is that of a question under `qas`, which has none of its own."""
    columns = find_columns(tuple(fields), options)
    if not options.context_column:
        columns = columns._replace(context=what_was_read(fields, columns))
    if not (columns.id or options.id_column) and drop.is_answer(fields.get(columns.answer or "")):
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


def what_was_read(fields: Fields, columns: Columns) -> str | None:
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
        return label_studio.has_results(fields) or has_blank_offsets(fields)
    value, context = decode(fields[columns.answer]), context or as_text(fields.get(columns.context or ""))
    holders = value if isinstance(value, list) else [value]
    return (
        plain(columns.answer) not in OUTPUT_NAMES
        or any(isinstance(holder, dict) and find_name(holder, *START_NAMES) for holder in holders)
        or (not is_blank(value) and start_beside(fields, as_text(value), context) is not None)
    )


def choice_of_gold(fields: Fields, columns: Columns) -> tuple[str, ...]:
    """The answer's column and those passed over, if the row has any of `GOLD_NAMES`."""
    if columns.answer is None or not find_name(fields, *GOLD_NAMES):
        return ()
    others = (name for name in fields if name not in columns and plain(name) in GOLD_NAMES + OUTPUT_NAMES)
    return columns.answer, *others
