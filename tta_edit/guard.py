"""The label guard: takes out of a blind mutation the edits that could change one question's label."""

from typing import NamedTuple

from tta_edit.edits.edit import Edit, overlap
from tta_edit.edits.joined import is_joined, passage_spans
from tta_edit.edits.mutation import Mutation
from tta_edit.english.terms import Terms, terms_of
from tta_edit.kinds.distractor.kind import form_of
from tta_edit.kinds.registry import kind_of
from tta_edit.labels.examples import Question
from tta_edit.labels.grounds import is_about_text
from tta_edit.labels.objections import (
    ABOUT_TEXT,
    BREAKS_ANSWER,
    CHANGES_EVIDENCE,
    CONTRADICTS,
    GIVES_ANSWER,
    NO_SPAN,
    REPEATS_ANSWER,
    against_free_form,
)
from tta_edit.labels.targets import targets, with_facts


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
    if _may_contradict(edit, context):
        return CONTRADICTS
    kind = kind_of(edit)
    if not question.is_free_form:
        return kind.objection(edit, question, context)
    facts = with_facts(question, context)
    if any(edit.breaks(answer.span) for answer in facts.answers):
        return BREAKS_ANSWER
    if facts.answers and is_denial(edit) and bears_on(edit, question, context):
        if any(terms_of(" ".join(question.golds)).shares_word(foil) for foil in _foils(edit)):
            return REPEATS_ANSWER
        return kind.objection(edit, facts, context)
    if not kind.keeps_meaning:
        return NO_SPAN
    # With no span to go by, the kinds hold it to their rules for an unanswerable question.
    reason = against_free_form(edit, question, context) or kind.objection(edit, question, context)
    return CHANGES_EVIDENCE if reason == GIVES_ANSWER else reason


def bears_on(edit: Edit, question: Question, context: str) -> bool:
    """Whether the edit could sway a reader at any of the places that have the answer."""
    return any(kind_of(edit).bears_on(edit, one, context) for one in targets(question, context))


def is_denial(edit: Edit) -> bool:
    """A probe that says that its false answer is false. It leaves even an answer that is no span true."""
    return edit.is_probe and bool(edit.changes) and (edit.form == "defer" or form_of(edit).is_marked)


def _foils(edit: Edit) -> list[Terms]:
    return [terms_of(change.new).without(terms_of(change.old)) for change in edit.changes]


def _may_contradict(edit: Edit, context: str) -> bool:
    """Another passage may state as true what this one would deny or invent."""
    if not (edit.changes and is_joined(context)):
        return False
    others = [terms_of(context[a:b]) for a, b in passage_spans(context) if not a <= edit.start <= b]
    return any(foil.is_within(other) for foil in _foils(edit) for other in others)


def _crosses_edge(edit: Edit, question: Question, context: str) -> bool:
    """A kept space or mark is the edge of a longer span, such as evidence. No words may move in or out."""
    return edit.to is not None and any(
        overlap(span, edit.reach) and not any(map(str.isalnum, context[slice(*span)]))
        for span in question.keep
    )
