"""The base class of a kind of edit, and the kind that is made from a user's function."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable

from tta_edit.edits.edit import Edit, overlap
from tta_edit.english.analysis import Passage
from tta_edit.kinds.offers import Offers
from tta_edit.labels import objections
from tta_edit.labels.examples import Question
from tta_edit.labels.grounds import evidence

Proposer = Callable[[Passage], Iterable[Edit]]


class Kind(ABC):
    """The base class of a kind of edit.

    A subclass needs a `name` and `candidates`. The other defaults assume nothing of its edits.

    Attributes:
        name: The name by which `kinds=` asks for it.
        keeps_meaning: If false, the default, the label guard keeps the kind off whatever a question rests on.
        invents: Whether it adds statements that are not true. Such a kind is off wherever there is no
            question, unless `kinds=` names it.
        version: A text that goes into caches' keys. By default it is a digest of the kind's code.
    """

    name: str
    keeps_meaning: bool = False
    invents: bool = False

    @property
    def forms(self) -> tuple[str, ...]:
        """The names of the forms that a user may choose among."""
        return ()

    @property
    def default_forms(self) -> tuple[str, ...]:
        """Those of them that are used where none are named."""
        return self.forms

    @property
    def version(self) -> str:
        """A text that changes whenever the candidates do, so that no cache of earlier results is reused.

        By default it is taken afresh from the code, since a helper can be redefined at any time.
        """
        from tta_edit.kinds.code_version import code_version  # It imports `datasets`, which is slow.

        return code_version(self)

    @abstractmethod
    def candidates(self, passage: Passage) -> Iterable[Edit | Offers]:
        """Propose edits of this kind.

        They must depend on the passage alone, so take any random numbers from `passage.rng(*key)`.

        Args:
            passage: A part of a context. It has `text`, spaCy's `doc`, `sentences`, and `is_free(start,
                end)`, which is false for quotations and code.

        Returns:
            The edits, with offsets into `passage.text`.
        """

    def cost(self, edit: Edit, source: str) -> dict[str, int]:
        """Charge an edit to the budget.

        Args:
            edit: One of this kind's edits.
            source: The text that it applies to.

        Returns:
            What it takes from each limit, such as `{"swap": 1}`. By default that goes by what it does.
        """
        return cost_by_effect(edit, source)

    def objection(self, edit: Edit, question: Question, context: str) -> str | None:
        """Say why an edit could change a question's answer.

        Args:
            edit: One of this kind's edits. One that breaks the answer's own words never gets this far.
            question: The question.
            context: The text that the edit applies to.

        Returns:
            The reason, or None if the edit is safe.
        """
        if not self.keeps_meaning and objections.touches_grounds(edit, question, context):
            return objections.CHANGES_EVIDENCE
        if edit.to is not None:
            return None
        if not edit.is_addition:
            return objections.against_rewording(edit, question, context)
        against = objections.against_aside if self.keeps_meaning else objections.against_statement
        return against(edit, question, context)

    def bears_on(self, edit: Edit, question: Question, context: str) -> bool:
        """Say whether an edit could sway a question's reader.

        Training tries no other edits.

        Args:
            edit: One of this kind's edits.
            question: The question.
            context: The text that the edit applies to.

        Returns:
            By default, whether it touches the answer's sentence.
        """
        start, end = sentence = evidence(question, context)
        if not edit.is_addition:
            return overlap((edit.start, edit.end), sentence)
        return edit.origin is None or overlap(edit.origin, sentence) or start <= edit.start < end

    def frequency(self, edit: Edit) -> float:
        """Say how often an edit is on offer.

        Args:
            edit: One of this kind's edits.

        Returns:
            A share of mutations, 1 by default. A lower one keeps a common form in check.
        """
        return 1.0

    def skill(self, edit: Edit) -> str:
        """Name the skill that an edit tests.

        Args:
            edit: One of this kind's edits.

        Returns:
            Its row in a reader's profile. By default the kind's name.
        """
        return self.name

    def is_decoy(self, edit: Edit, question: Question) -> bool:
        """Whether the edit plainly offers a false answer to this question."""
        return False


class FunctionKind(Kind):
    def __init__(self, name: str, propose: Proposer, keeps_meaning: bool = False) -> None:
        self.name, self.propose, self.keeps_meaning = name, propose, keeps_meaning

    @property
    def version(self) -> str:
        from tta_edit.kinds.code_version import code_version

        return f"{code_version(self.propose)} {self.keeps_meaning}"

    def candidates(self, passage: Passage) -> Iterable[Edit]:
        return self.propose(passage)


def cost_by_effect(edit: Edit, source: str) -> dict[str, int]:
    """What an edit takes from the budget, going by the words that it replaces, adds or moves."""
    if edit.to is not None:
        added = len(edit.rewritten(source).split()) - len(source[slice(*edit.reach)].split())
        # A probe moves its phrase only to make room for other words.
        return {"reorders": int(not edit.is_probe), "growth": max(0, added)}
    old = source[edit.start : edit.end].split()
    # A mended "a" or "an" belongs to the swap of the word after it.
    replaced = len(old) - (len(old) > 1 and old[0].lower() in ("a", "an"))
    return {"swap": replaced, "growth": max(0, len(edit.text.lstrip(",;").split()) - len(old))}
