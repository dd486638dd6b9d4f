"""What every form of distractor answers for."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import replace

from tta_edit.edits.edit import Edit, overlap
from tta_edit.english.terms import terms_of
from tta_edit.kinds.base import cost_by_effect
from tta_edit.kinds.distractor.source import Source, Target
from tta_edit.kinds.offers import Offers
from tta_edit.labels import objections
from tta_edit.labels.examples import Question
from tta_edit.labels.grounds import is_negated

#: What is said not to be so answers these, as it does a question with a "not".
_ASKS_WHAT_IS_NOT = frozenset(
    "instead rather fail lack avoid omit exclude refuse miss absent unable unused opposite nothing".split()
)
#: A claim that is taken back is one more date or name for an unanswerable question to find.
_ASKS_FOR_MORE = frozenset("other another else second different originally initially once".split())


class Form(ABC):
    """One way to offer a false answer. The defaults suit a statement about something else."""

    name: str
    #: Change it with the candidates, so that no cache of earlier results is reused.
    version: str = "1"
    #: Whether its wording gives it away, whatever the question.
    is_marked: bool = False
    #: Whether it is used where no forms are named.
    is_default: bool = True

    @abstractmethod
    def candidates(self, source: Source) -> Iterable[Edit | Offers]:
        """Edits built from one sentence, of kind "distractor" and with this form's name."""

    def fallback(self, source: Source, target: Target) -> Edit | None:
        """For a slot that lost a built-in form's candidate: a wording that suits most false answers."""
        return None

    def cost(self, edit: Edit, source: str) -> dict[str, int]:
        return cost_by_effect(edit, source)

    def objection(self, edit: Edit, question: Question, context: str) -> str | None:
        return objections.against_statement(edit, question, context)

    def targets_answer(self, edit: Edit, question: Question) -> bool:
        """Whether the words that it changes in its slot overlap this question's answer."""
        spans = [change.span for change in edit.changes if not edit.slot or overlap(change.span, edit.slot)]
        return any(overlap(span, answer.span) for span in spans for answer in question.answers[:1])


class Denial(Form):
    """A form that says that its false answer is not so. It answers only questions about just that."""

    is_marked = True
    #: Words by which a question asks for what this form supplies.
    asked_by: frozenset[str] = frozenset()
    #: The same, but so common that they count only where the text has no answer of its own.
    hinted_by: frozenset[str] = frozenset()

    def objection(self, edit: Edit, question: Question, context: str) -> str | None:
        edit = replace(edit, text=edit.added)  # A phrase that it only moves is not said twice.
        asked, foils = terms_of(question.text), [terms_of(change.new) for change in edit.changes]
        answers = [terms_of(answer.text) for answer in question.answers]
        shared = any(answer.shares_word(foil) for answer in answers for foil in foils)
        if shared or objections.repeats_answer(edit.text, question):
            return objections.REPEATS_ANSWER
        if is_negated(question) or asked.has_any(self.asked_by) or asked.has_any(_ASKS_WHAT_IS_NOT):
            return objections.new_answer(question)
        if asked.names_any(foils) or objections.names_new_word(edit, question, context):
            return objections.new_answer(question)
        if question.answers:
            return None
        hinted = asked.has_any(self.hinted_by)
        return objections.GIVES_ANSWER if hinted or asked.has_any(_ASKS_FOR_MORE) else None
