"""The label guard: takes out of a blind mutation the edits that could change one question's label."""

from typing import NamedTuple

from tta_edit.edits.edit import Edit, overlap
from tta_edit.edits.mutation import Mutation
from tta_edit.kinds.registry import kind_of
from tta_edit.labels.examples import Question
from tta_edit.labels.objections import BREAKS_ANSWER


class Guarded(NamedTuple):
    """One question's paragraph, and the edits that were taken out of it, each with the reason."""

    mutation: Mutation
    removed: tuple[tuple[Edit, str], ...]


def guard(mutation: Mutation, question: Question) -> Guarded:
    """Only ever removes edits, and never looks at how hard they are."""
    verdicts = [(edit, objection(edit, question, mutation.source)) for edit in mutation.edits]
    removed = tuple((edit, reason) for edit, reason in verdicts if reason)
    kept = mutation.with_edits(edit for edit, reason in verdicts if not reason) if removed else mutation
    return Guarded(kept, removed)


def objection(edit: Edit, question: Question, context: str) -> str | None:
    """Why this edit is unsafe for this question, or None if it is safe."""
    spans = (*(answer.span for answer in question.answers), *question.keep)
    if any(map(edit.breaks, spans)) or _crosses_edge(edit, question, context):
        return BREAKS_ANSWER
    return kind_of(edit).objection(edit, question, context)


def _crosses_edge(edit: Edit, question: Question, context: str) -> bool:
    """A kept space is the edge of a longer span, such as evidence. No words may move in or out of that."""
    return edit.to is not None and any(
        overlap(span, edit.reach) and context[slice(*span)].isspace() for span in question.keep
    )
