"""The base classes of the forms of distractor."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import replace

from tta_edit.edits.edit import Edit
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
    """The base class of a form of distractor.

    A form is one way to offer a false answer. A subclass needs a `name` and `candidates`. The label guard
    treats its edits as claims that might answer the question, so a form that says that its answer is false
    should extend `Denial`.

    Attributes:
        name: The name by which `forms=` asks for it.
        version: Change it whenever the candidates change, or caches will keep the old ones.
        is_marked: Whether its wording gives it away, as a `Denial`'s does. An unmarked one makes the decoys
            of `finetune`.
        is_default: Whether it is used where no forms are named.
    """

    name: str
    version: str = "1"
    is_marked: bool = False
    is_default: bool = True

    @abstractmethod
    def candidates(self, source: Source) -> Iterable[Edit | Offers]:
        """Propose distractors for one sentence.

        Args:
            source: It has the `sentence`, its `passage`, and `rng(name)` for random numbers.

        Returns:
            Edits of the kind "distractor", with this form's name. Each says which `slot` gets a false answer,
            and by what `changes`: aiming and the label guard go by these.
        """

    def fallback(self, source: Source, target: Target) -> Edit | None:
        """Propose a distractor where a built-in form's was dropped.

        Args:
            source: As for `candidates`.
            target: The phrase that lost its distractor, whose span is `target.slot.span`.

        Returns:
            An edit whose wording suits most false answers, or None, the default.
        """
        return None

    def cost(self, edit: Edit, source: str) -> dict[str, int]:
        """Charge a distractor to the budget.

        Args:
            edit: One of this form's edits.
            source: The text that it applies to.

        Returns:
            What it takes from each limit, such as `{"growth": 8}`. By default that goes by what it does.
        """
        return cost_by_effect(edit, source)

    def objection(self, edit: Edit, question: Question, context: str) -> str | None:
        """Say why a distractor could change a question's answer.

        Args:
            edit: One of this form's edits.
            question: The question.
            context: The text that the edit applies to.

        Returns:
            The reason, or None if the edit is safe.
        """
        return objections.against_statement(edit, question, context)


class Denial(Form):
    """A form that says that its false answer is false, so that only a question about that is at risk."""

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
        asks_for_it = is_negated(question) or asked.has_any(self.asked_by | _ASKS_WHAT_IS_NOT)
        if asks_for_it or asked.names_any(foils) or objections.names_new_word(edit, question, context):
            return objections.new_answer(question)
        is_hinted = not question.answers and asked.has_any(self.hinted_by | _ASKS_FOR_MORE)
        return objections.GIVES_ANSWER if is_hinted else None


class Mistake(Denial):
    """A form that presents its false answer as somebody's mistake."""

    asked_by = frozenset(
        "wrong wrongly false falsely myth legend rumor rumour mistake mistaken mistakenly misprint faulty "
        "incorrect incorrectly erroneously untrue supposedly allegedly error dispute misconception".split()
    )
    hinted_by = frozenset(
        "believe think claim say source account report record according alternative alternatively belief "
        "assume assert tell hear".split()
    )
