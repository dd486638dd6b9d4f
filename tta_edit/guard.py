"""The label guard: takes out of a blind mutation the edits that could change one question's label."""

from typing import NamedTuple

from tta_edit.edits.edit import Edit, overlap
from tta_edit.edits.mutation import Mutation
from tta_edit.kinds.registry import kind_of
from tta_edit.labels.examples import Question
from tta_edit.labels.grounds import is_about_text
from tta_edit.labels.objections import (
    ABOUT_TEXT,
    BREAKS_ANSWER,
    CHANGES_EVIDENCE,
    GIVES_ANSWER,
    NO_SPAN,
    against_free_form,
)


class Guarded(NamedTuple):
    """One question's paragraph, and the edits that were taken out of it, each with the reason."""

    mutation: Mutation
    removed: tuple[tuple[Edit, str], ...]
    #: Why the paragraph has no probe for the question, if it has none.
    no_probe: str | None = None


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
    if is_about_text(question, context):
        return ABOUT_TEXT
    kind = kind_of(edit)
    if not question.is_free_form:
        return kind.objection(edit, question, context)
    if not kind.keeps_meaning:
        return NO_SPAN
    # With no span to go by, the kinds hold it to their rules for an unanswerable question.
    reason = against_free_form(edit, question, context) or kind.objection(edit, question, context)
    return CHANGES_EVIDENCE if reason == GIVES_ANSWER else reason


def _crosses_edge(edit: Edit, question: Question, context: str) -> bool:
    """A kept space or mark is the edge of a longer span, such as evidence. No words may move in or out."""
    return edit.to is not None and any(
        overlap(span, edit.reach) and not any(map(str.isalnum, context[slice(*span)]))
        for span in question.keep
    )
