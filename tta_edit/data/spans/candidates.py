"""The numbers of a row that have the shape of a span, however deep they lie and however they are spelled."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, Literal

from tta_edit.data.rows.cells import as_offset, as_pair, decode, is_blank
from tta_edit.data.rows.columns import find_name, plain
from tta_edit.data.spans.names import END, LENGTH, OFFSET, PLACE, START, partner_of, text_names

#: The keys and indices that lead from a row to one value.
Address = tuple[Any, ...]
#: named: `start` and `end`, or one of them. pair: `[81, 88]`. labelled: `[81, 88, "CITY"]`.
#: loose: numbers that count only if other fields bear them out. starts: two starts, or a pair.
Shape = Literal["named", "pair", "labelled", "loose", "starts"]


@dataclass(frozen=True)
class Candidate:
    shape: Shape
    start: int | None
    end: int | None
    start_at: Address | None
    end_at: Address | None
    #: The texts beside the numbers, which may be the span's words or its label.
    texts: dict[Address, str] = field(default_factory=dict)
    #: The text that its name marks as the span's words.
    words: str | None = None
    #: The field at `end_at` holds the length.
    is_length: bool = False

    @property
    def addresses(self) -> list[Address]:
        return [address for address in (self.start_at, self.end_at) if address]

    @property
    def names(self) -> tuple[str, ...]:
        return names_in(self.addresses[0])


def names_in(address: Address) -> tuple[str, ...]:
    return tuple(key for key in address if isinstance(key, str))


def candidates_in(value: Any, at: Address = ()) -> Iterator[Candidate]:
    if isinstance(value, str) and (pair := as_pair(value)) and value.strip()[0] not in "[(":
        yield Candidate("loose", *pair, (*at, 0), (*at, 1))  # "81-88" may as well be a score.
    elif isinstance(value := decode(value), dict):
        # A passage of its own is what its offsets count in.
        if not at or not isinstance(value.get("context", value.get("passage")), str):
            yield from in_fields(value, at)
    elif isinstance(value, list):
        yield from in_list(value, at)


def in_list(items: list[Any], at: Address) -> Iterator[Candidate]:
    if len(items) <= 5:
        numbers = [n for n, x in enumerate(items) if not isinstance(x, str) and as_offset(x) is not None]
        texts = {(*at, n): x for n, x in enumerate(items) if isinstance(x, str)}
        if (pair := as_pair(items)) is not None:
            yield Candidate("pair", *pair, (*at, 0), (*at, 1))
            return
        if texts and len(numbers) in (1, 2):
            first, last = numbers[0], numbers[-1]
            if last == first + 1:
                yield Candidate(
                    "labelled", int(items[first]), int(items[last]), (*at, first), (*at, last), texts
                )
            elif last == first:
                yield Candidate("loose", int(items[first]), None, (*at, first), None, texts)
    for index, item in enumerate(items):
        if not isinstance(item, int | float):
            yield from candidates_in(item, (*at, index))


def in_fields(fields: dict[Any, Any], at: Address) -> Iterator[Candidate]:
    values = {name: decode(cell) for name, cell in fields.items()}
    free = [name for name, value in values.items() if isinstance(name, str) and holds_numbers(value)]
    for name in list(free):
        if name in free and (partner := partner_of(name, free)):
            free.remove(name)
            free.remove(partner)
            is_sure = any(pattern.search(plain(name)) for pattern in (START, OFFSET)) or "start" in name
            yield from side_by_side("named" if is_sure else "pair", values, at, name, partner)
    for name in list(free):
        words = plain(name)
        is_pair = as_pair(values[name]) and not isinstance(
            values.get(find_name(values, *text_names(name))), list
        )
        if END.search(words) and not START.search(words):
            yield from side_by_side("named", values, at, None, name)
        elif START.search(words) and not END.search(words) or OFFSET.search(words) and not is_pair:
            yield from side_by_side("named", values, at, name, None)
        elif PLACE.search(words) and not is_pair:
            yield from side_by_side("loose", values, at, name, None)
        else:
            continue
        free.remove(name)
    for first, second in pairwise(name for name in free if not isinstance(values[name], list)):
        yield from side_by_side("loose", values, at, first, second)
    for name, cell in fields.items():
        if name in free or not holds_numbers(values[name]):
            for found in candidates_in(cell, (*at, name)):
                if found.start_at == (*at, name, 0) and not found.texts:  # A pair's words stand beside it.
                    texts = {(*at, key): x for key, x in values.items() if isinstance(x, str)}
                    found = replace(found, texts=texts)
                yield found


def holds_numbers(value: Any) -> bool:
    items = value if isinstance(value, list) else [value]
    return any(map(is_number, items)) and all(is_number(item) or is_blank(item) for item in items)


def is_number(value: Any) -> bool:
    try:
        float(value)
    except (TypeError, ValueError, OverflowError):
        return False
    return not isinstance(value, bool)


def spread(value: Any, at: Address) -> dict[Address, Any]:
    return {(*at, n): item for n, item in enumerate(value)} if isinstance(value, list) else {at: value}


def side_by_side(
    shape: Shape, values: dict[Any, Any], at: Address, start: str | None, end: str | None
) -> Iterator[Candidate]:
    """The spans of a start field and an end field, which hold a number each or parallel lists."""
    columns = {name: list(spread(value, (*at, name)).items()) for name, value in values.items()}
    count = len(columns[start or end])
    if start and end and len(columns[end]) != count:
        yield from side_by_side(shape, values, at, start, None)
        yield from side_by_side(shape, values, at, None, end)
        return
    own = find_name(values, *text_names(start or end or ""))
    if start and not end and (pair := as_pair(values[start])) and len(columns.get(own, ())) != 2:
        yield Candidate("starts", *pair, (*at, start, 0), (*at, start, 1))
        return
    is_length = bool(end and LENGTH.search(plain(end)))
    for index in range(count):
        row = {name: column[index] for name, column in columns.items() if len(column) == count}
        (start_at, first), (end_at, last) = (row.get(name, (None, None)) for name in (start, end))
        if any(is_number(x) and float(x or 0) % 1 > 0 for x in (first, last)):
            continue  # Seconds, say.
        first, last = as_offset(first), as_offset(last)
        if is_length and last is not None:
            last = None if first is None else first + last
        if first is None and last is None:
            continue
        texts = {a: x for name, (a, x) in row.items() if isinstance(x, str) and name not in (start, end)}
        words = texts.get(row[own][0]) if own in row else None
        start_at, end_at = None if first is None else start_at, None if last is None else end_at
        yield Candidate(shape, first, last, start_at, end_at, texts, words, is_length)
