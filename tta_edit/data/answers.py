"""Reading and moving answers in whatever shape a row keeps them.

One walk serves reading, mending and editing: it hands each answer's text and offset to a `Move`, and
returns a copy of the fields that holds what came back. Users' rows are never changed in place.
"""

from collections.abc import Callable, Collection
from typing import Any

from tta_edit.data.cells import as_offset, as_text, decode, encode, is_blank
from tta_edit.data.columns import USUAL_NAMES, Columns, find_name, plain
from tta_edit.data.offsets import BadRow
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
        if not isinstance(start, list) and (cell.strip() != "[]" or as_offset(start) is not None):
            return cell
    return decode(cell)


def is_structured(value: Any) -> bool:
    return isinstance(value, dict) or (isinstance(value, list) and any(isinstance(x, dict) for x in value))


def move_answers(fields: Fields, columns: Columns, context: str, move: Move) -> Fields:
    assert columns.answer is not None
    value = answer_value(fields, columns, context)
    if is_structured(value):
        return move_field(fields, columns.answer, value, move)
    return move_spans(fields, columns.answer, value, columns.start or "answer_start", move)


def move_extras(fields: Fields, skip: Collection[str | None], answers: Move, others: Move) -> Fields:
    """Move the other fields that hold texts with offsets: `plausible_answers`, say, or `entities`."""
    for name, cell in fields.items():
        if name not in skip and is_structured(value := decode(cell)):
            holders = value if isinstance(value, list) else [value]
            if all(isinstance(x, dict) and text_name(x) and find_name(x, *START_NAMES) for x in holders):
                fields = move_field(fields, name, value, answers if "answer" in plain(name) else others)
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

    new = [moved(holder) for holder in value] if isinstance(value, list) else moved(value)
    changed = repr(new) != repr(value)  # Unlike ==, this tells 26.0 from 26, and copes with arrays.
    return {**fields, name: encode(new, fields[name])} if changed else fields


def move_spans(holder: Fields, text_key: str, value: Any, start_key: str, move: Move) -> Fields:
    """Move the answers whose texts and offsets are fields of `holder`, singly or as parallel lists."""
    many = isinstance(value, list)
    texts = value if many else [value]
    starts = as_list(holder.get(start_key), len(texts))
    others = {
        name: as_list(cell, len(texts))
        for name, cell in holder.items()
        if name not in (text_key, start_key) and offset_kind(name)
    }
    lists = {text_key: list(texts), start_key: list(starts), **{key: list(x) for key, x in others.items()}}
    for index, (text, start) in enumerate(zip(texts, map(as_offset, starts), strict=True)):
        answer = None if is_blank(text) else move(as_text(text), start)
        if answer is None:
            continue
        if answer.text != as_text(text):
            lists[text_key][index] = answer.text
        lists[start_key][index] = answer.start
        for name in others:
            lists[name][index] = follow(name, others[name][index], start, answer)
    result = dict(holder)
    for name, old in {text_key: texts, start_key: starts, **others}.items():
        if repr(lists[name]) != repr(old):
            listed = many or (name != text_key and isinstance(decode(holder.get(name)), list))
            like = holder.get(name, holder[text_key] if many else None)
            result[name] = encode(lists[name] if listed else lists[name][0], like)
    return result


def as_list(cell: Any, length: int) -> list[Any]:
    """One value for each answer. Offsets that do not pair up with the answers count as missing."""
    value = decode(cell)
    values = value if isinstance(value, list) else [value]
    return values if len(values) == length else [None] * length


def offset_kind(name: str) -> str | None:
    words = set(plain(name).split("_"))
    if words & {"token", "tokens", "word", "context", "paragraph", "page", "line", "time", "date", "year"}:
        return None
    if words & {"end", "ends", "stop"}:
        return "end"
    return "start" if words & {"start", "starts", "begin", "offset"} else None


def follow(name: str, cell: Any, old_start: int | None, answer: Answer) -> Any:
    """The new value of a field such as `answer_end`. A number unrelated to the answer stays."""
    value, (start, end) = as_offset(cell), answer.span
    if value is None:
        return cell
    base = start if old_start is None else old_start
    if offset_kind(name) == "start":
        return start if value == base else cell
    if value == base + len(answer.text) - 1:
        # An inclusive end, unless it is the start alone that was off by one.
        return end if value == end and isinstance(answer, Mended) else end - 1
    return end if value in (base + len(answer.text), end) or "answer" in plain(name) else cell


class Mended(Answer):
    """An answer that was not where its row said."""
