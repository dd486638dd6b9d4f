"""The insert kind, which adds a true clause or phrase: its forms, their cost, and when they are unsafe."""

from collections.abc import Iterator

from tta_edit.edits.edit import Edit, overlap
from tta_edit.english.analysis import Passage
from tta_edit.english.ties import is_personal
from tta_edit.kinds.base import Kind
from tta_edit.kinds.distractor.denials import Negation
from tta_edit.kinds.insert.alias import aliases
from tta_edit.kinds.insert.aside import asides
from tta_edit.kinds.insert.fold import clause_folds, sentence_folds
from tta_edit.labels import objections
from tta_edit.labels.examples import Question
from tta_edit.labels.grounds import evidence


class Insert(Kind):
    name = "insert"
    version = "7"
    keeps_meaning = True
    #: A deferral needs the judge's tags, so `candidates` leaves those to it.
    forms = ("defer",)

    def candidates(self, passage: Passage) -> Iterator[Edit]:
        informal = is_personal(passage.doc)
        for form in (sentence_folds, clause_folds, aliases, asides):
            yield from form(passage, informal)

    def cost(self, edit: Edit, source: str) -> dict[str, int]:
        """A fold may add no word, but a budget without growth allows no insert."""
        cost = super().cost(edit, source)
        return cost | {"growth": max(1, cost["growth"])}

    def frequency(self, edit: Edit) -> float:
        """Nearly every paragraph has room for an aside, which says nothing."""
        return 0.05 if edit.form == "aside" else 1.0

    def objection(self, edit: Edit, question: Question, context: str) -> str | None:
        if edit.form == "aside":
            return objections.REPEATS_ANSWER if objections.repeats_answer(edit.text, question) else None
        if edit.form == "defer" and edit.changes:
            # "A year other than 1712" denies a false answer.
            return (
                objections.NO_SPAN if question.is_free_form else Negation().objection(edit, question, context)
            )
        if edit.form == "alias":
            return objections.against_repetition(edit, question, context)
        return super().objection(edit, question, context)

    def skill(self, edit: Edit) -> str:
        return edit.form if edit.form == "defer" else self.name

    def bears_on(self, edit: Edit, question: Question, context: str) -> bool:
        start, end = sentence = evidence(question, context)
        if edit.form == "defer":
            return overlap((edit.start, edit.end), question.answers[0].span if question.answers else sentence)
        if not edit.is_addition:
            return overlap(edit.reach, sentence)
        return start <= edit.start < end or (edit.origin is not None and overlap(edit.origin, sentence))
