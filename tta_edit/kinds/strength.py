"""The strengths: which probes a mutator may make, and how many."""

from collections.abc import Sequence
from typing import NamedTuple

from tta_edit.edits.edit import Edit
from tta_edit.errors import InputError
from tta_edit.kinds.registry import find_kind


class Strength(NamedTuple):
    #: The most probes of each kind in a passage, where none is aimed at a question.
    per_passage: int
    #: The most probes on one question's answer.
    per_question: int
    #: Whether it takes the strongest probes, with rivals and stilted wordings, and `addsent` beside them.
    is_hard: bool = False


#: `mild` allows no probe unless one is named, and then as many as `normal`.
STRENGTHS = {"mild": Strength(2, 1), "normal": Strength(2, 1), "hard": Strength(4, 2, is_hard=True)}


class Repertoire(NamedTuple):
    """The kinds and forms that one call may use."""

    kinds: tuple[str, ...]
    #: The forms of probe.
    forms: frozenset[str]
    strength: Strength

    def allows(self, edit: Edit) -> bool:
        return edit.form in self.forms or edit.form not in find_kind(edit.kind).forms


def check_strength(name: str) -> str:
    if name not in STRENGTHS:
        raise InputError(f"unknown strength {name!r}: use {', '.join(STRENGTHS)}")
    return name


def repertoire(
    strength: str,
    kinds: Sequence[str],
    forms: Sequence[str] | None = None,
    *,
    kinds_named: bool = False,
    has_questions: bool = True,
    every_form: bool = False,
) -> Repertoire:
    """Work out which kinds and forms these settings allow.

    If `forms` are named, exactly those are allowed. Otherwise each kind gives its default forms, or all of
    them with `every_form`. A kind that invents needs a question to guard it, unless it or a form was named.
    """
    used, allowed = [], set()
    for kind in map(find_kind, kinds):
        is_on = kinds_named or (has_questions and strength != "mild") or not kind.invents
        if forms is not None and kind.forms:
            own = set(kind.forms).intersection(forms)
            is_on = bool(own) or not kind.invents
        else:
            own = set(kind.forms if every_form else kind.default_forms)
            own -= {"defer"} if strength == "mild" else set()
        if is_on:
            used.append(kind.name)
            allowed |= own
    return Repertoire(tuple(used), frozenset(allowed), STRENGTHS[strength])


def full_repertoire(kinds: Sequence[str]) -> Repertoire:
    """Every form and wording of these kinds, for training."""
    return repertoire("hard", kinds, every_form=True)
