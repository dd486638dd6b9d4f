"""What every kind of edit answers for."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

from tta_edit.edits.edit import Edit, overlap
from tta_edit.english.analysis import Passage
from tta_edit.kinds.code_version import code_version
from tta_edit.kinds.offers import Offers
from tta_edit.labels import objections
from tta_edit.labels.examples import Question
from tta_edit.labels.grounds import evidence


class Kind(ABC):
    """A subclass needs a `name` and `candidates`. The other defaults assume nothing of its edits."""

    name: str
    keeps_meaning: bool = False
    #: Whether it adds statements that are not true. Such a kind is off wherever no question can guard it.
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
        """It changes with the candidates, so that no cache of earlier results is reused.

        By default it is taken afresh from the code, since a helper can be redefined at any time.
        """
        return code_version(self)

    @abstractmethod
    def candidates(self, passage: Passage) -> Iterable[Edit | Offers]:
        """Edits of this kind, with offsets into `passage.text`. They depend on the passage alone."""

    def cost(self, edit: Edit, source: str) -> dict[str, int]:
        """What the edit takes from each of the budget's limits."""
        return cost_by_effect(edit, source)

    def objection(self, edit: Edit, question: Question, context: str) -> str | None:
        """Why the edit is unsafe for this question, given that it leaves the answer's own words whole."""
        if not self.keeps_meaning and objections.touches_grounds(edit, question, context):
            return objections.CHANGES_EVIDENCE
        if edit.to is not None:
            return None
        if not edit.is_addition:
            return objections.against_rewording(edit, question, context)
        against = objections.against_aside if self.keeps_meaning else objections.against_statement
        return against(edit, question, context)

    def bears_on(self, edit: Edit, question: Question, context: str) -> bool:
        """Whether the edit could sway a reader of this question. Training tries no others."""
        start, end = sentence = evidence(question, context)
        if not edit.is_addition:
            return overlap((edit.start, edit.end), sentence)
        return edit.origin is None or overlap(edit.origin, sentence) or start <= edit.start < end

    def frequency(self, edit: Edit) -> float:
        """In what share of mutations the edit's form is on offer. Lower keeps a common form in check."""
        return 1.0

    def skill(self, edit: Edit) -> str:
        """The name of what a reader needs in order to withstand the edit."""
        return self.name

    def is_decoy(self, edit: Edit, question: Question) -> bool:
        """Whether the edit plainly offers a false answer to this question."""
        return False


def cost_by_effect(edit: Edit, source: str) -> dict[str, int]:
    if edit.to is not None:
        added = len(edit.rewritten(source).split()) - len(source[slice(*edit.reach)].split())
        # A probe moves its phrase only to make room for other words.
        return {"reorders": int(not edit.is_probe), "growth": max(0, added)}
    old = source[edit.start : edit.end].split()
    # A mended "a" or "an" belongs to the swap of the word after it.
    replaced = len(old) - (len(old) > 1 and old[0].lower() in ("a", "an"))
    return {"swap": replaced, "growth": max(0, len(edit.text.lstrip(",;").split()) - len(old))}
