"""The label guard, which keeps from a question the edits that could change its answer."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from tta_edit.edits.edit import Edit, overlap
from tta_edit.edits.joined import is_joined, passage_spans
from tta_edit.edits.mutation import Mutation
from tta_edit.english.terms import Terms, terms_of
from tta_edit.labels import objections
from tta_edit.labels.examples import Question
from tta_edit.labels.grounds import is_about_text
from tta_edit.labels.targets import targets, with_facts

if TYPE_CHECKING:
    from tta_edit.kinds.base import Kind


class Guarded(NamedTuple):
    """One question's paragraph, and the edits that were taken out of it, each with the reason."""

    mutation: Mutation
    removed: tuple[tuple[Edit, str], ...]
    #: Why the paragraph has no probe for the question, if it has none.
    no_probe: str | None = None


class Guard(NamedTuple):
    """The checks that hold for every edit, followed by those of the edit's own kind."""

    kind_of: Callable[[Edit], "Kind"]

    def apply(self, mutation: Mutation, question: Question) -> Guarded:
        """Remove the edits that are unsafe for the question, however hard they make it."""
        reasons = [(edit, self.objection(edit, question, mutation.source)) for edit in mutation.edits]
        removed = tuple((edit, reason) for edit, reason in reasons if reason)
        kept = mutation.with_edits(edit for edit, reason in reasons if not reason) if removed else mutation
        return Guarded(kept, removed)

    def objection(self, edit: Edit, question: Question, context: str) -> str | None:
        """Why this edit is unsafe for this question, or None if it is safe."""
        spans = (*(answer.span for answer in question.answers), *question.keep)
        if any(map(edit.breaks, spans)) or _crosses_edge(edit, question, context):
            return objections.BREAKS_ANSWER
        if is_about_text(question, context):
            return objections.ABOUT_TEXT
        if _may_contradict(edit, context):
            return objections.CONTRADICTS
        kind = self.kind_of(edit)
        if not question.is_free_form:
            return kind.objection(edit, question, context)
        facts = with_facts(question, context)
        if any(edit.breaks(answer.span) for answer in facts.answers):
            return objections.BREAKS_ANSWER
        if self.denies_rival(edit, question, context):
            if any(map(terms_of(" ".join(question.golds)).shares_word, _false_answers(edit))):
                return objections.REPEATS_ANSWER
            return kind.objection(edit, facts, context)
        if not kind.keeps_meaning:
            return objections.NO_SPAN
        # With no span to go by, the kinds hold it to their rules for an unanswerable question.
        reason = objections.against_free_form(edit, question, context)
        reason = reason or kind.objection(edit, question, context)
        return objections.CHANGES_EVIDENCE if reason == objections.GIVES_ANSWER else reason

    def bears_on(self, edit: Edit, question: Question, context: str) -> bool:
        """Whether the edit could sway a reader at any of the places that have the answer."""
        return any(self.kind_of(edit).bears_on(edit, one, context) for one in targets(question, context))

    def denies_rival(self, edit: Edit, question: Question, context: str) -> bool:
        """Whether a probe offers a rival to a fact of a free-form answer, and says that the rival is false.

        No other false answer is sure to leave such an answer true.
        """
        facts = with_facts(question, context)
        is_rival = edit.is_probe and edit.changes and facts.answers and self.bears_on(edit, question, context)
        return bool(is_rival) and not self.kind_of(edit).is_decoy(edit, facts)


def _false_answers(edit: Edit) -> list[Terms]:
    return [terms_of(change.new).without(terms_of(change.old)) for change in edit.changes]


def _may_contradict(edit: Edit, context: str) -> bool:
    """Whether another passage may state as true what the edit would deny or invent."""
    if not (edit.changes and is_joined(context)):
        return False
    others = [terms_of(context[a:b]) for a, b in passage_spans(context) if not a <= edit.start <= b]
    return any(false.is_within(other) for false in _false_answers(edit) for other in others)


def _crosses_edge(edit: Edit, question: Question, context: str) -> bool:
    """Whether a move passes a kept space or mark. That is the edge of a longer span, such as evidence."""
    edges = (span for span in question.keep if not any(map(str.isalnum, context[slice(*span)])))
    return edit.to is not None and any(overlap(span, edit.reach) for span in edges)
