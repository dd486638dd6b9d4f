"""What every form of distractor answers for."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

from tta_edit.edits.edit import Edit, overlap
from tta_edit.english.analysis import Passage
from tta_edit.kinds.base import cost_by_effect
from tta_edit.labels.examples import Question
from tta_edit.labels.objections import against_statement


class Form(ABC):
    """One way to offer a false answer. The defaults suit a statement about something else."""

    name: str
    version: str = "1"
    #: Whether its wording gives it away, whatever the question.
    is_marked: bool = False

    @abstractmethod
    def candidates(self, passage: Passage, index: int, gaps: list[bool]) -> Iterable[Edit]:
        """Distractors from the sentence at `index`. `gaps` says where a new sentence may go."""

    def cost(self, edit: Edit, source: str) -> dict[str, int]:
        return cost_by_effect(edit, source)

    def objection(self, edit: Edit, question: Question, context: str) -> str | None:
        return against_statement(edit, question, context)

    def targets_answer(self, edit: Edit, question: Question) -> bool:
        """Whether what it replaces is this question's answer."""
        return any(overlap(change.span, question.answers[0].span) for change in edit.changes)
