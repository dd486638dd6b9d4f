"""The text that a spreadsheet shows for a number or a date."""

import re
from datetime import date, datetime, time
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction
from typing import Any

LITERAL = r'"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|\[\$(?P<currency>[^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].'
DIGITS = r"General|[#0?]* ?\?+/[?\d]+|[#0?.][#0?,.]*(?:E[-+]0+)?|%"
NUMBER_PART = re.compile(LITERAL + f"|(?P<code>{DIGITS})", re.I)
DATE_PART = re.compile(LITERAL + r"|(?P<code>AM/PM|y+|m+|d+|h+|s+)", re.I)
#: Excel shows its built-in short date in the reader's own way. This is the American one.
SHORT_DATE = {"mm-dd-yy": "m/d/yyyy"}


class Shown(str):
    """What a cell shows. It goes back into a workbook as the value and the format that it was."""

    value: Any
    number_format: str


def shown(value: Any, number_format: str) -> Any:
    sections = number_format.split(";")
    if isinstance(value, date | time):
        text = Shown(date_text(value, SHORT_DATE.get(sections[0], sections[0])).strip())
    elif isinstance(value, int | float) and not isinstance(value, bool) and number_format != "@":
        has_own = value < 0 and len(sections) > 1
        sign = "-" if value < 0 and not has_own else ""
        text = Shown(sign + number_text(Decimal(f"{abs(value):.15g}"), sections[has_own]).strip())
    else:
        return value
    text.value, text.number_format = value, number_format
    return text


def literal(part: re.Match[str]) -> str:
    return part["quoted"] or part["escaped"] or part["currency"] or ""


def number_text(number: Decimal, pattern: str) -> str:
    number *= 100 ** sum(part["code"] == "%" for part in NUMBER_PART.finditer(pattern))
    return NUMBER_PART.sub(
        lambda part: digits(number, part["code"]) if part["code"] else literal(part), pattern
    )


def digits(number: Decimal, code: str) -> str:
    if code == "%":
        return code
    if code.casefold() == "general":
        return f"{number.normalize():f}"
    if "/" in code:
        whole, rest = divmod(Fraction(number).limit_denominator(10 ** len(code.partition("/")[2]) - 1), 1)
        return " ".join(str(part) for part in (whole, rest) if part) or "0"
    code, _, exponent = code.upper().partition("E")
    before, _, after = code.rstrip(",").partition(".")
    if exponent:
        return f"{float(number):.{len(after)}E}"
    number /= 1000 ** (len(code) - len(code.rstrip(",")))
    number = number.scaleb(len(after)).to_integral_value(ROUND_HALF_UP).scaleb(-len(after))
    head, _, tail = f"{number:{',' if ',' in before else ''}.{len(after)}f}".partition(".")
    head, tail = head.lstrip("0").zfill(before.count("0")), tail.rstrip("0").ljust(after.count("0"), "0")
    return f"{head}.{tail}" if tail else head


def date_text(value: date | time, pattern: str) -> str:
    moment = datetime.combine(date(1900, 1, 1), value) if isinstance(value, time) else value
    hour = "%I" if "am/pm" in pattern.casefold() else "%H"
    names = {"am/pm": "%p", "yy": "%y", "yyyy": "%Y", "mmm": "%b", "mmmm": "%B", "ddd": "%a", "dddd": "%A"}

    def spell(part: re.Match[str]) -> str:
        if not (code := (part["code"] or "").casefold()):
            return literal(part)
        if code in names:
            return moment.strftime(names[code])
        is_minute = pattern[: part.start()].endswith(":") or pattern.startswith(":", part.end())
        numbers = {"y": "%Y", "m": "%M" if is_minute else "%m", "d": "%d", "h": hour, "s": "%S"}
        return str(int(moment.strftime(numbers[code[0]]))).zfill(len(code))

    return DATE_PART.sub(spell, pattern)
