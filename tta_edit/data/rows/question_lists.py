"""Rows that hold a list of questions in one cell, and their answers in another."""

from typing import Any, NamedTuple

from tta_edit.data.rows.cells import BadRow, Fields, as_columns, as_rows, decode, encode
from tta_edit.data.rows.columns import Columns, plain


class Lists(NamedTuple):
    """The cells, as they came, that hold one item for each question."""

    cells: Fields
    question: str

    def pack(self, shared: Fields, questions: list[Fields]) -> Fields:
        fields = dict(shared)
        for name, items in as_columns(questions).items():
            like = self.cells.get(name, self.cells[self.question])
            value = decode(like)
            new = as_columns(items) if isinstance(value, dict) else items
            fields[name] = like if repr(new) == repr(value) else encode(new, like)
        return fields


def has_list(fields: Fields, columns: Columns) -> bool:
    questions = decode(fields[columns.question]) if columns.question else None
    return isinstance(questions, list) and bool(questions) and all(isinstance(x, str) for x in questions)


def unpack(fields: Fields, columns: Columns) -> tuple[Lists, Fields, list[Fields]]:
    """The fields that the questions share, with None in place of the lists, and each question's own."""
    assert columns.question is not None
    count = len(decode(fields[columns.question]))
    lists = {
        name: items
        for name, cell in fields.items()
        if name != columns.context and (items := items_of(name, decode(cell), count, name in columns))
    }
    if columns.answer and columns.answer not in lists:
        raise BadRow(f"{columns.answer!r} does not hold one answer for each of {count} questions: match them")
    questions = as_rows(lists)
    if columns.id and columns.id not in lists:  # The row's own id stays as it is.
        questions = [question | {"question_id": question.get("question_id")} for question in questions]
    return (
        Lists({name: fields[name] for name in lists}, columns.question),
        fields | dict.fromkeys(lists),
        questions,
    )


def items_of(name: str, value: Any, count: int, has_role: bool) -> list[Any] | None:
    is_own = has_role or "answer" in plain(name) or "question" in plain(name)
    if isinstance(value, dict) and is_own:
        value = {key: decode(cell) for key, cell in value.items()}
        is_parallel = all(isinstance(items, list) and len(items) == count for items in value.values())
        return as_rows(value) if is_parallel else None
    if not isinstance(value, list) or len(value) != count:
        return None
    # Two entities, or a pair of offsets, beside two questions are a coincidence.
    is_plain = "span" not in plain(name) and not any(isinstance(x, dict | list | tuple) for x in value)
    return value if is_own or is_plain else None
