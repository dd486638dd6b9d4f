"""Decoys: added statements that happen to offer a false answer to the question at hand.

A blind adversary gives few questions one, and those teach a reader the most.
"""

from pathlib import Path

from tta_edit.data.edit_log import open_log
from tta_edit.data.examples import Question
from tta_edit.data.log_file import log_path
from tta_edit.data.options import ReadOptions
from tta_edit.edits.edit import RETRACTION
from tta_edit.edits.mutation import Mutation


def has_decoy(mutation: Mutation, question: Question) -> bool:
    """A retraction is none: its wording gives it away, whatever the question."""
    changed = (change.span for edit in mutation.edits if edit.form != RETRACTION for change in edit.changes)
    return any(
        start < answer.span[1] and answer.span[0] < end
        for start, end in changed
        for answer in question.answers
    )


def decoy_ids(source: str | Path, options: ReadOptions | None = None) -> set[str]:
    """The copies that have one, by the edit log beside `source`. Other data has no log, and none."""
    if not log_path(source).is_file():
        return set()
    return {entry["id"] for entry in open_log(source, options)[0] if entry.get("decoy")}
