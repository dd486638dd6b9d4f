"""The kinds of edit by name: the built-in ones, those of installed packages, and those registered here."""

from collections.abc import Iterable
from functools import cache
from importlib.metadata import EntryPoint, entry_points

from tta_edit.edits.edit import Edit
from tta_edit.edits.protection import in_fixed_order
from tta_edit.errors import InputError
from tta_edit.kinds.base import FunctionKind, Kind, Proposer
from tta_edit.kinds.distractor.kind import Distractor
from tta_edit.kinds.insert import Insert
from tta_edit.kinds.reorder import Reorder
from tta_edit.kinds.swap import Swap
from tta_edit.labels.guard import Guard

ENTRY_POINTS = "tta_edit.kinds"

_KINDS: dict[str, Kind] = {kind.name: kind for kind in (Swap(), Insert(), Distractor(), Reorder())}
BUILT_IN_KINDS = tuple(_KINDS)


def register_kind(name: str | Kind, propose: Proposer | None = None, *, keeps_meaning: bool = False) -> None:
    """Add a kind of edit.

    It holds for this process and its workers. The judge accepts every edit of a new kind, and the shipped
    adversary has no opinion of one, so train with it, or give `Mutator` a negative `keep_bias`.

    Args:
        name: An instance of `Kind`, or a name for `propose`.
        propose: With a name, a function that yields `Edit(name, ...)` for a passage, as `Kind.candidates`
            does.
        keeps_meaning: With a name, whether its edits keep the meaning. If not, the label guard keeps them off
            the question's words and the sentences that the answer rests on.
    """
    if isinstance(name, Kind):
        kind = name
    elif callable(propose):
        kind = FunctionKind(name, propose, keeps_meaning)
    else:
        raise InputError(f"cannot register {name!r}: give an instance of Kind, or a name and a function")
    if kind.name in BUILT_IN_KINDS:
        raise InputError(f"{kind.name!r} is a built-in kind of edit: choose another name")
    _KINDS[kind.name] = kind


def find_kind(name: str) -> Kind:
    if name not in _KINDS and name in _installed():
        _KINDS[name] = _load(_installed()[name])
    if name not in _KINDS:
        known = ", ".join({**_KINDS, **_installed()})
        raise InputError(f"unknown kind of edit {name!r}: use {known}, or call register_kind first")
    return _KINDS[name]


def kind_of(edit: Edit) -> Kind:
    """The edit's kind. One that nobody has registered, as in a log, gets `Kind`'s cautious defaults."""
    known = edit.kind in _KINDS or edit.kind in _installed()
    return find_kind(edit.kind) if known else FunctionKind(edit.kind, lambda passage: ())


#: The label guard, with each registered kind's rules.
GUARD = Guard(kind_of)


def is_aimed(edit: Edit) -> bool:
    """Whether such an edit is chosen for one question: a probe, or any edit of a kind that invents."""
    return edit.is_probe or kind_of(edit).invents


def check_kinds(kinds: Iterable[str]) -> tuple[str, ...]:
    return tuple(find_kind(name).name for name in in_fixed_order(kinds))


def check_forms(forms: Iterable[str], kinds: Iterable[str]) -> tuple[str, ...]:
    known = [form for kind in kinds for form in find_kind(kind).forms]
    names = in_fixed_order(forms)
    for form in (name for name in names if name not in known):
        if owner := next((kind.name for kind in _KINDS.values() if form in kind.forms), None):
            raise InputError(f"form {form!r} is of the kind {owner}, which is not in use: add it to kinds")
        cure = f"use {', '.join(known)}" if known else "the kinds in use have none, so add one that has"
        raise InputError(f"unknown form {form!r}: {cure}")
    return names


def kind_versions(kinds: Iterable[str]) -> dict[str, str]:
    return {name: find_kind(name).version for name in check_kinds(kinds)}


@cache
def _installed() -> dict[str, EntryPoint]:
    return {point.name: point for point in entry_points(group=ENTRY_POINTS)}


def _load(point: EntryPoint) -> Kind:
    """An entry point names a `Kind`, its class, or a function."""
    found = point.load()
    found = found() if isinstance(found, type) else found
    kind = found if isinstance(found, Kind) else FunctionKind(point.name, found)
    if kind.name != point.name:
        raise InputError(f"the entry point {point.name!r} gives the kind {kind.name!r}: use one name")
    return kind
