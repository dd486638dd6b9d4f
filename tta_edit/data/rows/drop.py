"""DROP: passages keyed by their ids, each with `qa_pairs`, whose answers are spans, a number or a date."""

from collections.abc import Iterable
from typing import Any

from tta_edit.data.rows.cells import as_text, is_blank

QUESTIONS, OTHER_ANSWERS = "qa_pairs", "validated_answers"
#: Holds a passage's key while it is a row, under the name that Hugging Face's copy of DROP gives it.
KEY = "section_id"


def is_keyed(item: Any) -> bool:
    values = item.values() if isinstance(item, dict) else ()
    return bool(values) and all(isinstance(x, dict) and QUESTIONS in x for x in values)


def keyed(passages: Iterable[dict[str, Any]]) -> dict[str, Any]:
    """An edited passage comes under a key of its own."""
    found: dict[str, Any] = {}
    for fields in passages:
        key, number = fields[KEY], 0
        while key in found:
            key = f"{fields[KEY]}-tta{(number := number + 1)}"
        found[key] = {name: value for name, value in fields.items() if name != KEY}
    return found


def is_answer(value: Any) -> bool:
    shape = {"spans": list, "date": dict, "number": object}
    return isinstance(value, dict) and all(x in value and isinstance(value[x], shape[x]) for x in shape)


def answer_text(answer: dict[str, Any]) -> str:
    """Several spans are one answer together."""
    date = [answer["date"].get(name) for name in ("day", "month", "year")]
    spans = ", ".join(map(as_text, answer["spans"]))
    return spans or " ".join(as_text(x) for x in (answer["number"], *date) if not is_blank(x))
