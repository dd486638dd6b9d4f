"""The forms of distractor by name: the built-in ones, those of installed packages, and those registered."""

from functools import cache
from importlib.metadata import entry_points

from tta_edit.errors import InputError
from tta_edit.kinds.distractor.addsent import AddSent
from tta_edit.kinds.distractor.assertions import Entity, Kin
from tta_edit.kinds.distractor.denials import Hearsay, Negation, Plan
from tta_edit.kinds.distractor.form import Form
from tta_edit.kinds.distractor.retraction import Correction, Retraction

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
