"""Label Studio's tasks: the texts are under `data`, and the answers under `annotations`."""

from typing import NamedTuple

from tta_edit.data.options import ReadOptions
from tta_edit.data.rows.answers import Move, move_spans
from tta_edit.data.rows.cells import BadRow, Changes, Fields, as_offset, with_changes
from tta_edit.data.rows.columns import USUAL_NAMES, plain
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


def unpack(task: Fields, options: ReadOptions) -> tuple[Task | None, Fields]:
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


def move_answers(fields: Fields, context: str, move: Move) -> Fields:
    changes: Changes = {}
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
    return with_changes(fields, changes)
