"""The kind that gathers the forms of distractor."""

from collections.abc import Iterator
from itertools import chain

from tta_edit.edits.edit import Edit, overlap
from tta_edit.english.analysis import Passage
from tta_edit.english.discourse import open_gaps
from tta_edit.english.prose import is_prose
from tta_edit.english.sensitive import has_sensitive_words, is_avoided, sensitive_sentences
from tta_edit.kinds.base import Kind
from tta_edit.kinds.distractor.flaws.screen import Screen
from tta_edit.kinds.distractor.form import Form
from tta_edit.kinds.distractor.registry import BUILT_IN_FORMS, forms
from tta_edit.kinds.distractor.source import Source, is_personal
from tta_edit.labels.examples import Question


class Distractor(Kind):
    name = "distractor"
    invents = True

    @property
    def version(self) -> str:  # type: ignore[override]
        return " ".join(f"{form.name} {form.version}" for form in forms().values())

    @property
    def forms(self) -> tuple[str, ...]:
        return tuple(forms())

    def candidates(self, passage: Passage) -> Iterator[Edit]:
        gaps, sensitive, personal = open_gaps(passage), sensitive_sentences(passage), is_personal(passage)
        for index, sentence in enumerate(passage.sentences):
            if not is_prose(sentence, passage) or sensitive[index] or sentence.tokens.text.isupper():
                continue
            source = Source(passage, index, gaps, personal)
            made = [edit for name in BUILT_IN_FORMS for edit in forms()[name].candidates(source)]
            custom = (form for name, form in forms().items() if name not in BUILT_IN_FORMS)
            for edit in chain(Screen(source).sound(made), *(form.candidates(source) for form in custom)):
                # A stand-in can bring a topic of its own, as "death" does for "accession".
                if not (has_sensitive_words(edit.text) or is_avoided(edit.text, passage)):
                    yield edit

    def cost(self, edit: Edit, source: str) -> dict[str, int]:
        return form_of(edit).cost(edit, source)

    def objection(self, edit: Edit, question: Question, context: str) -> str | None:
        return form_of(edit).objection(edit, question, context)

    def bears_on(self, edit: Edit, question: Question, context: str) -> bool:
        if question.answers and edit.changes:
            return form_of(edit).targets_answer(edit, question)
        return super().bears_on(edit, question, context)

    def handicap(self, edit: Edit) -> float:
        return form_of(edit).handicap

    def skill(self, edit: Edit) -> str:
        return form_of(edit).name

    def is_decoy(self, edit: Edit, question: Question) -> bool:
        changes = () if form_of(edit).is_marked else edit.changes
        return any(overlap(change.span, answer.span) for change in changes for answer in question.answers)


def form_of(edit: Edit) -> Form:
    """A distractor of no known form is held to the strictest one's rules."""
    return forms().get(edit.form or "") or forms()["entity"]
