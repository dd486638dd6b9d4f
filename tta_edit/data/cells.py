"""Values as spreadsheets and data frames leave them: numbers as text, lists as text, blanks as NaN."""

import ast
import json
import math
import re
import warnings
from typing import Any

LITERAL_PART = re.compile(
    r"""(?P<value>'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|-?\d+\.?\d*|None|True|False)"""
    r"""|(?P<mark>[\[\]{}:,](?!\s*dtype=))"""
    r"""|array\(|np\.\w+\(|,\s*dtype=[^)]*|[)\s]""",
    re.DOTALL,
)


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


def as_flag(value: Any) -> bool | None:
    flags = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
    return flags.get(as_text(value).strip().casefold())


def decode(value: Any) -> Any:
    """The list or dict that a cell spells out in JSON, Python or NumPy. Anything else comes back as it is."""
    if not isinstance(value, str):
        return value.tolist() if hasattr(value, "tolist") else value
    text = value.strip()
    if text[:1] + text[-1:] not in ("[]", "{}") or text.count("[") + text.count("{") > 200:
        return value
    try:
        return json.loads(text)
    except ValueError:
        pass
    try:
        with warnings.catch_warnings(action="ignore"):
            literal = ast.literal_eval(without_numpy(text))
    except (ValueError, SyntaxError, TypeError):
        return value
    return literal if isinstance(literal, list | dict) else value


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
    """`value`, spelled as the cell `like` is."""
    if not isinstance(like, str):
        return value
    if not isinstance(value, list | dict):
        return str(value)
    return json.dumps(value, ensure_ascii=False) if re.match(r'[\s\[{]*"', like) else repr(value)


def as_rows(table: Any) -> list[dict[str, Any]]:
    """A list of dicts, from one or from the parallel lists that `datasets` makes of it."""
    if isinstance(table, dict):
        return [dict(zip(table, values, strict=True)) for values in zip(*table.values(), strict=True)]
    return list(table)


def as_columns(rows: list[dict[str, Any]], names: Any) -> dict[str, list[Any]]:
    return {name: [row.get(name) for row in rows] for name in names}


def same_shape(rows: list[dict[str, Any]], like: Any) -> Any:
    return as_columns(rows, like) if isinstance(like, dict) else rows
