"""Reading and moving answers in whatever shape a row keeps them.

One walk serves reading, mending and editing: it hands each answer's text and offset to a `Move`, and
returns a copy of the fields that holds what came back. Users' rows are never changed in place.
"""

import operator
from collections.abc import Callable
from typing import Any

from tta_edit.data.rows import drop
from tta_edit.data.rows.cells import (
    as_offset,
    as_pair,
    as_text,
    decode,
    encode,
    is_blank,
    spell_offset,
    spell_pair,
)
from tta_edit.data.rows.columns import USUAL_NAMES, Columns, find_name, plain
from tta_edit.data.rows.offsets import BadRow
from tta_edit.data.spans.names import LENGTH, partner_of
from tta_edit.labels.examples import Answer

Fields = dict[str, Any]
#: Says where an answer is now. None leaves it as it is.
Move = Callable[[str, int | None], Answer | None]

TEXT_NAMES = ("text", "answer_text", "answer")
START_NAMES = (*USUAL_NAMES["start"], "start", "start_offset", "offset")


def answer_value(fields: Fields, columns: Columns, context: str) -> Any:
    """The answer field, with a list that is spelled out as text decoded. The answer "[1]" stays text."""
    cell = fields[columns.answer] if columns.answer else None
    if isinstance(cell, str) and cell.strip() in context:
        start = decode(fields.get(columns.start or ""))
        if (not isinstance(start, list) or is_pair(fields.get(columns.start or ""), decode(cell))) and (
            cell.strip() != "[]" or as_offset(start) is not None
        ):
            return cell
    return decode(cell)


def is_pair(start: Any, texts: Any) -> bool:
    """Whether two numbers in the offset's cell are one answer's start and end, and not two starts."""
    return as_pair(start) is not None and not (isinstance(texts, list) and len(texts) == 2)


def is_structured(value: Any) -> bool:
    return isinstance(value, dict) or (isinstance(value, list) and any(isinstance(x, dict) for x in value))


def move_answers(fields: Fields, columns: Columns, context: str, move: Move) -> Fields:
    assert columns.answer is not None
    value = answer_value(fields, columns, context)
    if drop.is_answer(value):  # It has no offsets.
        return fields
    if is_structured(value):
        return move_field(fields, columns.answer, value, move)
    return move_spans(fields, columns.answer, value, columns.start or "answer_start", move)


def move_plausible(fields: Fields, move: Move) -> Fields:
    """Move SQuAD 2.0's `plausible_answers`."""
    name = find_name(fields, "plausible_answers")
    if name and is_structured(value := decode(fields[name])):
        holders = value if isinstance(value, list) else [value]
        if all(isinstance(x, dict) and text_name(x) and find_name(x, *START_NAMES) for x in holders):
            return move_field(fields, name, value, move)
    return fields


def text_name(holder: Fields) -> str | None:
    return find_name(holder, *TEXT_NAMES)


def move_field(fields: Fields, name: str, value: Any, move: Move) -> Fields:
    def moved(holder: Any) -> Fields:
        text = text_name(holder) if isinstance(holder, dict) else None
        if text is None:
            raise BadRow(f'an entry of {name!r} has no "text": write {{"text": ..., "answer_start": ...}}')
        texts = holder[text] if isinstance(holder[text], str) else decode(holder[text])
        return move_spans(holder, text, texts, find_name(holder, *START_NAMES) or "answer_start", move)

    holders = value if isinstance(value, list) else [value]
    new = list(map(moved, holders))
    if all(map(operator.is_, new, holders)):
        return fields
    return {**fields, name: encode(new if isinstance(value, list) else new[0], fields[name])}


def move_spans(holder: Fields, text_key: str, value: Any, start_key: str, move: Move) -> Fields:
    """Move the answers whose texts and offsets are fields of `holder`, singly or as parallel lists.

    If none moves, `holder` itself comes back.
    """
    many, start_cell = isinstance(value, list), holder.get(start_key)
    texts = value if many else [value]
    end_key = partner_of(start_key, holder) or find_name(holder, "answer_end") or ""
    one_pair = len(texts) == 1 and is_pair(start_cell, value)
    old = {text_key: texts, start_key: [start_cell] if one_pair else as_list(start_cell, len(texts))}
    old[end_key] = as_list(None if LENGTH.search(plain(end_key)) else holder.get(end_key), len(texts))
    new = {name: list(cells) for name, cells in old.items()}
    for index, (text, cell, end_cell) in enumerate(zip(texts, old[start_key], old[end_key], strict=True)):
        pair = as_pair(cell)
        start = pair[0] if pair else as_offset(cell)
        answer = None if is_blank(text) else move(as_text(text), start)
        if answer is None:
            continue
        if answer.text != as_text(text):
            new[text_key][index] = answer.text
        said = None if start is None else start + len(as_text(text))
        if not pair:
            new[start_key][index] = spell_offset(answer.start, cell)
        elif (moved := (answer.start, moved_end(pair[1], said, answer) or answer.span[1])) != pair:
            new[start_key][index] = spell_pair(*moved, cell)
        if (end := as_offset(end_cell)) is not None:
            # A field named just `end` may be about something else.
            wrong = answer.span[1] if "answer" in plain(end_key) else end
            new[end_key][index] = spell_offset(moved_end(end, said, answer) or wrong, end_cell)
    changed = {}
    for name, cells in new.items():
        if not all(map(operator.is_, cells, old[name])):
            was = decode(holder.get(name))
            is_single = len(texts) == 1 and not is_blank(was) and not isinstance(was, list)
            listed = many if name == text_key else isinstance(was, list) or many and not is_single
            like = holder.get(name, holder.get(text_key) if many else None)
            is_whole = name == start_key and one_pair
            changed[name] = cells[0] if is_whole else encode(cells if listed else cells[0], like)
    return holder | changed if changed else holder


def as_list(cell: Any, length: int) -> list[Any]:
    """One value for each answer. Offsets that do not pair up with the answers count as missing."""
    value = decode(cell)
    values = value if isinstance(value, list) else [value]
    return values if len(values) == length else [None] * length


def moved_end(value: int, said: int | None, answer: Answer) -> int | None:
    """The answer's end, inclusive if `value` was. `said` is where its row's start and text put the end."""
    end = answer.span[1]
    said = end if said is None else said
    if value == said - 1:
        # An inclusive end, unless it is the start alone that was off by one.
        return end if value == end and isinstance(answer, Mended) else end - 1
    return end if value in (said, end) else None


class Mended(Answer):
    """An answer that was not where its row said."""
