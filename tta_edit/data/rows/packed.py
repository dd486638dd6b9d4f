"""Rows that are unpacked to be read, and packed again to be written.

A Label Studio task has its texts under `data`, and its answers under `annotations`.
Another row may hold a list of questions in one cell, and their answers in another.
"""

from typing import Any, NamedTuple

from tta_edit.data.options import ReadOptions
from tta_edit.data.rows import cells
from tta_edit.data.rows.answers import Move, move_spans
from tta_edit.data.rows.cells import BadRow, Fields, as_columns, as_offset, as_rows, decode, encode
from tta_edit.data.rows.columns import USUAL_NAMES, Columns, plain
from tta_edit.data.rows.gold import ANNOTATIONS, those_labelled_answer


class Task(NamedTuple):
    """Where the fields of `data` stand in the flat row that a task is read as."""

    names: dict[str, str]

    def pack(self, fields: Fields) -> Fields:
        task: Fields = {}
        for name, value in fields.items():
            if name in self.names:
                task.setdefault("data", {})[self.names[name]] = value
            else:
                task[name] = value
        return task


def unpack_task(task: Fields, options: ReadOptions) -> tuple[Task | None, Fields]:
    """A task as a flat row. Any other row comes back as it is, with no `Task`."""
    if not (isinstance(task.get("data"), dict) and isinstance(task.get(ANNOTATIONS), list)):
        return None, task
    # The annotators' answer counts, and not one that was imported with the task.
    is_annotated = task[ANNOTATIONS] and not options.answer_column
    taken = [*task, *(name for name in task["data"] if is_annotated and plain(name) in USUAL_NAMES["answer"])]
    names = {f"data.{name}" if name in taken else name: name for name in task["data"]}
    fields: Fields = {}
    for name, value in task.items():
        fields |= {flat: value[own] for flat, own in names.items()} if name == "data" else {name: value}
    return Task(names), fields


def move_annotations(fields: Fields, context: str, move: Move) -> Fields:
    changes: cells.Changes = {}
    try:
        marks = [
            (((ANNOTATIONS, n, "result", m, "value"), value), value.get("labels") or [])
            for n, annotation in enumerate(fields[ANNOTATIONS])
            if not annotation.get("was_cancelled")
            for m, result in enumerate(annotation["result"])
            if as_offset((value := result.get("value", {})).get("start")) is not None
        ]
        for address, value in those_labelled_answer(marks):
            text = value.get("text", context[as_offset(value["start"]) : as_offset(value["end"])])
            if (moved := move_spans(value, "text", text, "start", move)) is not value:
                changes[address] = moved
    except (AttributeError, KeyError, TypeError) as error:
        raise BadRow(f"{ANNOTATIONS} is malformed: export it from Label Studio again") from error
    return cells.with_changes(fields, changes)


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


def has_question_list(fields: Fields, columns: Columns) -> bool:
    questions = decode(fields[columns.question]) if columns.question else None
    return isinstance(questions, list) and bool(questions) and all(isinstance(x, str) for x in questions)


def unpack_lists(fields: Fields, columns: Columns) -> tuple[Lists, Fields, list[Fields]]:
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
    packing = Lists({name: fields[name] for name in lists}, columns.question)
    return packing, fields | dict.fromkeys(lists), questions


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
