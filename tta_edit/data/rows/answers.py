"""Reading and moving answers in whatever shape a row keeps them.

One walk serves reading, mending and editing: it hands each answer's text and offset to a `Move`, and
returns a copy of the fields that holds what came back. Users' rows are never changed in place.
"""

from collections.abc import Callable
from typing import Any

from tta_edit.data.rows import cells
from tta_edit.data.rows.cells import BadRow, Fields, addressed, as_offset, as_pair, as_text, decode, is_blank
from tta_edit.data.rows.columns import START_NAMES, TEXT_NAMES, Columns, find_name, plain
from tta_edit.data.spans.candidates import LENGTH, partner_of
from tta_edit.labels.examples import Answer

#: Says where an answer is now. None leaves it as it is.
Move = Callable[[str, int | None], Answer | None]

#: DROP's further right answers.
VALIDATED = "validated_answers"


class Mended(Answer):
    """An answer that was not where its row said."""


def answer_value(fields: Fields, columns: Columns, context: str) -> Any:
    """The answer field, with a list that is spelled out as text decoded. The answer "[1]" stays text."""
    cell, start = fields.get(columns.answer or ""), fields.get(columns.start or "")
    if not isinstance(cell, str) or cell.strip() not in context:
        return decode(cell)
    has_starts = isinstance(decode(start), list) and not is_pair(start, decode(cell))
    return decode(cell) if has_starts or cell.strip() == "[]" and as_offset(start) is None else cell


def is_pair(start: Any, texts: Any) -> bool:
    """Whether two numbers in the offset's cell are one answer's start and end, and not two starts."""
    return as_pair(start) is not None and len(cells.as_list(texts)) != 2


def is_structured(value: Any) -> bool:
    return any(isinstance(item, dict) for item in cells.as_list(value))


def text_name(holder: Any) -> str | None:
    return find_name(holder, *TEXT_NAMES) if isinstance(holder, dict) else None


def has_start(holder: Any) -> bool:
    return isinstance(holder, dict) and find_name(holder, *START_NAMES) is not None


def is_drop_answer(value: Any) -> bool:
    """DROP's answers are spans, a number or a date, and have no offsets."""
    shape = {"spans": list, "date": dict, "number": object}
    return isinstance(value, dict) and all(x in value and isinstance(value[x], shape[x]) for x in shape)


def drop_answer_text(answer: Fields) -> str:
    """Several spans are one answer together."""
    date = [answer["date"].get(name) for name in ("day", "month", "year")]
    spans = ", ".join(map(as_text, answer["spans"]))
    return spans or " ".join(as_text(x) for x in (answer["number"], *date) if not is_blank(x))


def move_answers(fields: Fields, columns: Columns, context: str, move: Move) -> Fields:
    value = answer_value(fields, columns, context)
    if not columns.answer or is_drop_answer(value):
        return fields
    if is_structured(value):
        return move_objects(fields, columns.answer, move)
    return move_spans(fields, columns.answer, value, columns.start or "answer_start", move)


def move_plausible(fields: Fields, move: Move) -> Fields:
    """Move SQuAD 2.0's `plausible_answers`."""
    name = find_name(fields, "plausible_answers")
    if name and all(text_name(x) and has_start(x) for x in cells.as_list(decode(fields[name]))):
        return move_objects(fields, name, move)
    return fields


def move_objects(fields: Fields, name: str, move: Move) -> Fields:
    """Move the answers in the field `name`, which holds one object with a text or a list of them."""
    changes = {}
    for address, holder in addressed(decode(fields[name]), name):
        if (text := text_name(holder)) is None:
            raise BadRow(f'an entry of {name!r} has no "text": write {{"text": ..., "answer_start": ...}}')
        texts = holder[text] if isinstance(holder[text], str) else decode(holder[text])
        moved = move_spans(holder, text, texts, find_name(holder, *START_NAMES) or "answer_start", move)
        if moved is not holder:
            changes[address] = moved if address[1:] else cells.encode(moved, fields[name])
    return cells.with_changes(fields, changes)


def move_spans(holder: Fields, text_key: str, value: Any, start_key: str, move: Move) -> Fields:
    """Move the answers whose texts and offsets are fields of `holder`, singly or as parallel lists.

    If none moves, `holder` itself comes back.
    """
    texts, cell, fields = addressed(value, text_key), holder.get(start_key), holder
    starts = [((start_key,), cell)] if is_pair(cell, value) else addressed(decode(cell), start_key)
    if len(starts) != len(texts) or is_blank(cell):  # Offsets that do not match the answers count as missing.
        blank = [None] * len(texts) if isinstance(value, list) else cell if is_blank(cell) else None
        starts, like = addressed(blank, start_key), holder.get(start_key, holder.get(text_key))
        fields = holder | {start_key: cells.encode(blank, like) if isinstance(blank, list) else blank}
    end_key = partner_of(start_key, holder) or find_name(holder, "answer_end") or ""
    ends = addressed(decode(holder.get(end_key)), end_key)
    if len(ends) != len(texts) or LENGTH.search(plain(end_key)):
        ends = [((), None)] * len(texts)
    changes: cells.Changes = {}
    for (text_at, text), (start_at, start), (end_at, end) in zip(texts, starts, ends, strict=True):
        if pair := as_pair(start):
            (start_at, start), (end_at, end) = addressed(list(pair), *start_at)
        start, end = as_offset(start), as_offset(end)
        if is_blank(text) or not (answer := move(text := as_text(text), start)):
            continue
        # A field named just `end` may be about something else.
        new_end = moved_end(answer, text, start, end, is_own=bool(pair) or "answer" in plain(end_key))
        updates = (text_at, text, answer.text), (start_at, start, answer.start), (end_at, end, new_end)
        changes |= {address: new for address, old, new in updates if new != old}
    return cells.with_changes(fields, changes) if changes else holder


def moved_end(answer: Answer, text: str, start: int | None, end: int | None, is_own: bool) -> int | None:
    """The answer's end, inclusive if the row's `end` was. An end that fits nothing is mended if `is_own`."""
    right = answer.span[1]
    said = right if start is None else start + len(text)
    if end == said - 1:
        # An inclusive end, unless it is the start alone that was off by one.
        return right if end == right and isinstance(answer, Mended) else right - 1
    return right if end is not None and (is_own or end == said) else end
