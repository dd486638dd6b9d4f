"""The kind that gathers the forms of distractor: built-in, installed and registered."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from importlib.metadata import entry_points

from tta_edit.edits.edit import Edit, overlap
from tta_edit.english.analysis import Passage
from tta_edit.english.discourse import is_prose, open_gaps
from tta_edit.english.sensitive import closed_sentences, is_avoided
from tta_edit.english.ties import is_personal
from tta_edit.errors import InputError
from tta_edit.kinds.base import Kind
from tta_edit.kinds.distractor.addsent import AddSent
from tta_edit.kinds.distractor.assertions import Entity, Kin
from tta_edit.kinds.distractor.denials import Hearsay, Negation, Plan
from tta_edit.kinds.distractor.form import Form
from tta_edit.kinds.distractor.retraction import Correction, Retraction
from tta_edit.kinds.distractor.source import Source
from tta_edit.kinds.offers import Offers
from tta_edit.labels.examples import Question

ENTRY_POINTS = "tta_edit.forms"

_FORMS: dict[str, Form] = {
    form.name: form
    for form in (Entity(), Kin(), Negation(), Plan(), Hearsay(), Retraction(), Correction(), AddSent())
}
BUILT_IN_FORMS = tuple(_FORMS)


def register_form(form: Form) -> None:
    """Add a form of distractor.

    It holds for this process and its workers. What the form makes of a sensitive sentence is dropped.

    Args:
        form: An instance of `Form`.
    """
    if not isinstance(form, Form):
        raise InputError(f"cannot register {form!r}: give an instance of Form")
    if form.name in BUILT_IN_FORMS:
        raise InputError(f"{form.name!r} is a built-in form of distractor: choose another name")
    _FORMS[form.name] = form


def forms() -> dict[str, Form]:
    _load_installed()
    return _FORMS


@cache
def _load_installed() -> None:
    """An entry point names a `Form` or its class."""
    for point in sorted(entry_points(group=ENTRY_POINTS), key=lambda point: point.name):
        found = point.load()
        register_form(found() if isinstance(found, type) else found)


class Distractor(Kind):
    name = "distractor"
    invents = True

    @property
    def version(self) -> str:  # type: ignore[override]
        return " ".join(f"{form.name} {form.version}" for form in forms().values())

    @property
    def forms(self) -> tuple[str, ...]:
        return tuple(forms())

    @property
    def default_forms(self) -> tuple[str, ...]:
        return tuple(name for name, form in forms().items() if form.is_default)

    def candidates(self, passage: Passage) -> Iterator[Edit | Offers]:
        """Propose every wanted form for each sentence. The judge later drops those on sensitive topics."""
        gaps, closed, personal = open_gaps(passage), closed_sentences(passage), is_personal(passage.doc)
        wanted = [form for name, form in forms().items() if passage.wants(name)]
        for index, sentence in enumerate(passage.sentences):
            if index in closed or not passage.is_in_focus((sentence.start, sentence.end)):
                continue
            if is_prose(sentence, passage) and not sentence.tokens.text.isupper():
                found = _from_sentence(Source(passage, index, gaps, personal), wanted)
                yield from filter(None, (_unavoided(one, passage) for one in found))

    def cost(self, edit: Edit, source: str) -> dict[str, int]:
        return form_of(edit).cost(edit, source)

    def objection(self, edit: Edit, question: Question, context: str) -> str | None:
        return form_of(edit).objection(edit, question, context)

    def bears_on(self, edit: Edit, question: Question, context: str) -> bool:
        """Whether the words that it changes in its slot overlap the question's answer."""
        if question.answers and edit.changes:
            changes = (one for one in edit.changes if not edit.slot or overlap(one.span, edit.slot))
            return any(overlap(change.span, question.answers[0].span) for change in changes)
        return super().bears_on(edit, question, context)

    def skill(self, edit: Edit) -> str:
        return form_of(edit).name

    def is_decoy(self, edit: Edit, question: Question) -> bool:
        changes = () if form_of(edit).is_marked else edit.changes
        return any(overlap(change.span, answer.span) for change in changes for answer in question.answers)


def _from_sentence(source: Source, wanted: list[Form]) -> Iterator[Edit | Offers | None]:
    for form in wanted:
        yield from form.candidates(source)
        if form.name not in BUILT_IN_FORMS:
            spoiled = (one for one in source.targets if one.clause and not one.copy_foils)
            yield from (form.fallback(source, target) for target in spoiled)


def _unavoided(found: Edit | Offers | None, passage: Passage) -> Edit | Offers | None:
    """Drop the false answers that would bring in a topic that the user avoids."""
    if found is None or passage.avoided is None:
        return found
    if isinstance(found, Edit):
        return None if is_avoided(found.text, passage) else found
    fillings = (one for one in found.fillings if not is_avoided(" ".join(one.fields.values()), passage))
    return replace(found, fillings=tuple(fillings))


def form_of(edit: Edit) -> Form:
    """A distractor of no known form is held to the strictest one's rules."""
    return forms().get(edit.form or "") or forms()["entity"]
