"""Values as spreadsheets and data frames leave them: numbers as text, lists as text, blanks as NaN."""

import ast
import json
import math
import re
import warnings
from itertools import accumulate
from typing import Any

Fields = dict[str, Any]
#: The keys and indices that lead from a row to one value, also into a cell that spells out a list.
Address = tuple[Any, ...]
Changes = dict[Address, Any]

LITERAL_PART = re.compile(
    r"""(?P<value>'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|-?\d+\.?\d*|None|True|False)"""
    r"""|(?P<mark>[\[\]{}:,](?!\s*dtype=))"""
    r"""|array\(|np\.\w+\(|,\s*dtype=[^)]*|[)\s]""",
    re.DOTALL,
)
PAIR = re.compile(r"(\s*[(\[]?\s*)(\d{1,9})(\s*[-–,:;]\s*|\s+)(\d{1,9})(\s*[)\]]?\s*)")
MOST_DEPTH = 100


class BadRow(ValueError):
    """Why a row is set aside, and how to correct it."""


def is_blank(value: Any) -> bool:
    if isinstance(value, str):
        return not value.strip()
    return value is None or (isinstance(value, float) and math.isnan(value))


def as_text(value: Any) -> str:
    """A spreadsheet stores the answer 1851 as a number, and a data frame as 1851.0."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def as_offset(value: Any) -> int | None:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return int(number) if number.is_integer() and number >= 0 else None


def spell_offset(offset: int, like: Any) -> Any:
    """`offset`, spelled as the cell `like` is. A data frame with gaps holds 26 as 26.0."""
    if as_offset(like) == offset:
        return like
    if isinstance(like, str):
        return f"{offset}.0" if like.endswith(".0") else str(offset)
    return float(offset) if isinstance(like, float) and not is_blank(like) else offset


def as_pair(cell: Any) -> tuple[int, int] | None:
    """Two offsets in one cell: `[81, 88]`, `(81, 88)`, `81-88` or `81:88`."""
    if isinstance(cell, str) and (match := PAIR.fullmatch(cell)):
        return int(match[2]), int(match[4])
    if isinstance(value := decode(cell), list) and len(value) == 2:
        start, end = (None if isinstance(x, str | bool) else as_offset(x) for x in value)
        return None if start is None or end is None else (start, end)
    return None


def as_flag(value: Any) -> bool | None:
    flags = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
    return flags.get(as_text(value).strip().casefold())


def decode(value: Any) -> Any:
    """The list or dict that a cell spells out in JSON, Python or NumPy. Anything else comes back as it is."""
    if isinstance(value, tuple):
        return list(value)
    if not isinstance(value, str):
        return value.tolist() if hasattr(value, "tolist") else value
    text = value.strip()
    if text[:1] + text[-1:] not in ("[]", "{}", "()"):
        return value
    if max(accumulate(1 if mark in "[{(" else -1 for mark in re.findall(r"[][{}()]", text))) > MOST_DEPTH:
        return value
    for read in (json.loads, lambda text: ast.literal_eval(without_numpy(text)), ast.literal_eval):
        try:
            with warnings.catch_warnings(action="ignore"):
                literal = read(text)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
        return decode(literal) if isinstance(literal, list | dict | tuple) else value
    return value


def without_numpy(text: str) -> str:
    """NumPy wraps a list in `array(...)`, or prints it without commas, so that Python joins its strings."""
    parts, position, after_value = [], 0, False
    while position < len(text):
        part = LITERAL_PART.match(text, position)
        if part is None:
            raise ValueError(text)
        if part.lastgroup:
            is_value = part.lastgroup == "value"
            parts.append("," + part[0] if is_value and after_value else part[0])
            after_value = is_value
        position = part.end()
    return "".join(parts)


def encode(value: Any, like: Any) -> Any:
    """A list or a dict, spelled as the cell `like` is."""
    if isinstance(value, list) and (isinstance(like, tuple) or isinstance(like, str) and like[:1] == "("):
        value = tuple(value)
    if not isinstance(like, str):
        return value
    try:
        json.loads(like)
    except ValueError:
        return repr(value)
    return json.dumps(value, ensure_ascii=False)


def as_rows(table: Any) -> list[dict[str, Any]]:
    """A list of dicts, from one or from the parallel lists that `datasets` makes of it."""
    if isinstance(table, dict):
        return [dict(zip(table, values, strict=True)) for values in zip(*table.values(), strict=True)]
    return list(table)


def as_columns(rows: list[Fields], names: Any = None) -> dict[str, list[Any]]:
    """Parallel lists of the fields `names`, or by default of all the rows' fields."""
    names = dict.fromkeys(name for row in rows for name in row) if names is None else names
    return {name: [row.get(name) for row in rows] for name in names}


def without(fields: Fields, *names: str | None) -> Fields:
    return {name: value for name, value in fields.items() if name not in names}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def addressed(value: Any, *at: Any) -> list[tuple[Address, Any]]:
    """The items of a list, or a single value, each with its address."""
    return [((*at, n), item) for n, item in enumerate(value)] if isinstance(value, list) else [(at, value)]


def with_changes(cell: Any, changes: Changes) -> Any:
    """A copy of `cell` with the new values, spelled as the old ones were. With no changes, `cell` itself."""
    if not changes:
        return cell
    if () in changes:
        return spell_offset(new, cell) if isinstance(new := changes[()], int) else new
    if isinstance(cell, str) and (pair := PAIR.fullmatch(cell)) and None not in changes.values():
        return f"{pair[1]}{changes.get((0,), pair[2])}{pair[3]}{changes.get((1,), pair[4])}{pair[5]}"
    inner: dict[Any, Changes] = {}
    for (key, *rest), new in changes.items():
        inner.setdefault(key, {})[tuple(rest)] = new
    value = decode(cell).copy()
    for key, own in inner.items():
        value[key] = with_changes(value[key], own)
    return encode(value, cell)
