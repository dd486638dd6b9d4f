"""The numbers of a row that have the shape of a span, and what their fields' names say about them."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Any, Literal, NamedTuple

from tta_edit.data.rows.cells import Address, addressed, as_list, as_offset, as_pair, decode, is_blank
from tta_edit.data.rows.columns import find_name, plain


def any_of(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{words.replace(' ', '|')})s?(?![a-z])")


#: What a field's name says that its numbers are about. The first that matches counts.
HINTS = {
    "other text": any_of("question query title caption subtitle summary prompt"),
    "characters": any_of("char character"),
    "measure": any_of(
        "year yr date day week month quarter season century era age time timestamp ts hour minute min "
        "second sec ms millisecond duration utc tz timezone frame audio video clip page line row col column "
        "chapter verse x y lat lon bbox box pixel size shape count score rating vote price cost salary "
        "km mile life version epoch step id choice option"
    ),
    "tokens": any_of("token tok word wordpiece subword byte utf"),
    # Mostly where the context stands in its document, which no edit changes.
    "container": any_of("context paragraph passage chunk doc document article file"),
    "stretch": any_of(
        "answer ans evidence entity entities ent ner mention rationale highlight annotation quote "
        "support supporting citation sentence sent"
    ),
    "offset": any_of("span offset position pos index indices idx"),
}
START, END = any_of("start starting begin beginning"), any_of("end ending stop")
OFFSET, PLACE = any_of("offset"), any_of("position pos loc location index indices idx")
LENGTH = any_of("length len")
#: Words that say which number of a span a field holds, and not which span.
FILLER = any_of("start begin end stop from to first last offset char character span position pos index idx")
#: How the name of a start becomes that of its end, or of its length.
PARTNERS = (
    ("start|begin", ("end", "stop", "finish", "length", "len")),
    ("beginning", ("end", "ending")),
    (r"_?(?:start|begin)(?:_(?:char|offset|index|idx|pos))?$", ("_end", "_length", "_len")),
    (r"(?<![a-z])from(?![a-z])", ("to",)),
    (r"(?<![a-z])first(?![a-z])", ("last",)),
    ("offset", ("end", "end_offset", "offset_end", "length", "len")),
    ("^[sb]$", ("e",)),
)
#: named: `start` and `end`, one of them, or `[81, 88, "CITY"]`. pair: `[81, 88]`.
#: weak: numbers that count only if other fields bear them out. starts: two starts, or a pair.
Shape = Literal["named", "pair", "weak", "starts"]


class Candidate(NamedTuple):
    shape: Shape
    start: int | None
    end: int | None
    start_at: Address | None
    end_at: Address | None
    #: The texts beside the numbers, which may be the span's words or its label.
    texts: dict[Address, str] = {}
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

    @property
    def in_one_cell(self) -> bool:
        start, end = self.start_at, self.end_at
        return bool(start and end and start[:-1] == end[:-1] and isinstance(start[-1], int))


def names_in(address: Address) -> tuple[str, ...]:
    return tuple(key for key in address if isinstance(key, str))


@lru_cache(maxsize=1024)
def hint_of(names: tuple[str, ...]) -> str | None:
    """The key of `HINTS` for a field. `names` are its own and those of the fields around it."""
    words = " ".join(map(plain, names))
    return next((hint for hint, pattern in HINTS.items() if pattern.search(words)), None)


@lru_cache(maxsize=1024)
def partner_names(start: str) -> list[str]:
    name = plain(start)
    return [re.sub(old, new, name, count=1) for old, news in PARTNERS if re.search(old, name) for new in news]


def partner_of(start: str, names: Iterable[str]) -> str | None:
    """The field that holds the end, or the length, of the span that begins at the field `start`."""
    return find_name((name for name in names if name != start), *partner_names(start))


@lru_cache(maxsize=1024)
def text_names(start: str) -> tuple[str, ...]:
    """Where the words of a span would be: `evidence_start_char` is about `evidence`."""
    if stem := plain(FILLER.sub("", plain(start))):
        return (stem, f"{stem}s", f"{stem}_text", f"{stem}_texts", *(["text"] if stem == "answer" else []))
    return ("text", "texts", "span_text", "quote", "mention", "surface", "word", "token", "tokens", "value")


def candidates_in(cell: Any, at: Address = ()) -> Iterator[Candidate]:
    """The candidates in a value, however deep they lie and however they are spelled."""
    value = decode(cell)
    if pair := as_pair(value):  # As text, "81-88" may as well be a score.
        yield Candidate("weak" if isinstance(value, str) else "pair", *pair, (*at, 0), (*at, 1))
    elif isinstance(value, list):
        yield from in_list(value, at)
    # An object with a passage of its own counts its offsets in that passage.
    elif isinstance(value, dict) and not (at and isinstance(value.get("context", value.get("passage")), str)):
        yield from in_fields(value, at)


def in_list(items: list[Any], at: Address) -> Iterator[Candidate]:
    if len(items) <= 5 and (texts := {(*at, n): x for n, x in enumerate(items) if isinstance(x, str)}):
        match [n for n, x in enumerate(items) if not isinstance(x, str) and as_offset(x) is not None]:
            case [a, b] if b == a + 1:
                yield Candidate("named", int(items[a]), int(items[b]), (*at, a), (*at, b), texts)
            case [a]:
                yield Candidate("weak", int(items[a]), None, (*at, a), None, texts)
    for index, item in enumerate(items):
        if not isinstance(item, int | float):
            yield from candidates_in(item, (*at, index))


def in_fields(fields: dict[Any, Any], at: Address) -> Iterator[Candidate]:
    values = {name: decode(cell) for name, cell in fields.items()}
    numeric = [name for name, value in values.items() if isinstance(name, str) and holds_numbers(value)]
    # Each field of numbers is used once: with its partner, alone, or else beside its neighbour.
    free = {name: len(as_list(values[name])) for name in numeric}
    for name in numeric:
        if name in free and (partner := partner_of(name, (x for x in free if free[x] == free[name]))):
            del free[name], free[partner]
            is_sure = START.search(plain(name)) or OFFSET.search(plain(name)) or "start" in name
            yield from side_by_side("named" if is_sure else "pair", values, at, name, partner)
    for name in list(free):
        is_start, is_end = (bool(pattern.search(plain(name))) for pattern in (START, END))
        texts = values.get(find_name(values, *text_names(name)))
        is_pair = as_pair(values[name]) and not isinstance(texts, list)
        if is_end and not is_start:
            yield from side_by_side("named", values, at, None, name)
        elif is_start and not is_end or OFFSET.search(plain(name)) and not is_pair:
            yield from side_by_side("named", values, at, name, None)
        elif PLACE.search(plain(name)) and not is_pair:
            yield from side_by_side("weak", values, at, name, None)
        else:
            continue
        del free[name]
    for first, second in pairwise(name for name in free if not isinstance(values[name], list)):
        yield from side_by_side("weak", values, at, first, second)
    beside = {(*at, name): value for name, value in values.items() if isinstance(value, str)}
    for name in (name for name in values if name in free or name not in numeric):
        for found in candidates_in(values[name], (*at, name)):
            is_bare_pair = found.start_at == (*at, name, 0) and not found.texts
            yield found._replace(texts=beside) if is_bare_pair else found


def holds_numbers(value: Any) -> bool:
    items = [item for item in as_list(value) if not is_blank(item)]
    try:
        return bool(list(map(float, items))) and not any(isinstance(item, bool) for item in items)
    except (TypeError, ValueError, OverflowError):
        return False


def side_by_side(
    shape: Shape, values: dict[Any, Any], at: Address, start: str | None, end: str | None
) -> Iterator[Candidate]:
    """The spans of a start field and an end field, which hold a number each or lists of one length."""
    columns = {name: addressed(value, *at, name) for name, value in values.items()}
    count = len(columns[start or end])
    own = find_name(values, *text_names(start or end or ""))
    if start and not end and (pair := as_pair(values[start])) and len(columns.get(own, ())) != 2:
        yield Candidate("starts", *pair, (*at, start, 0), (*at, start, 1))
        return
    is_length = bool(end and LENGTH.search(plain(end)))
    for index in range(count):
        row = {name: column[index] for name, column in columns.items() if len(column) == count}
        (start_at, first), (end_at, last) = (row.get(name, (None, None)) for name in (start, end))
        if any(not is_blank(x) and float(x or 0) % 1 > 0 for x in (first, last)):
            continue  # Seconds, say.
        first, last = as_offset(first), as_offset(last)
        if is_length and last is not None:
            last = None if first is None else first + last
        texts = {a: x for name, (a, x) in row.items() if isinstance(x, str) and name not in (start, end)}
        words = texts.get(row[own][0]) if own in row else None
        start_at, end_at = None if first is None else start_at, None if last is None else end_at
        if start_at or end_at:
            yield Candidate(shape, first, last, start_at, end_at, texts, words, is_length)
