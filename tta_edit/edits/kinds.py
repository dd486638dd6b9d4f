"""The kinds of edit, by name, and gathering their candidates."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from tta_edit.edits.analysis import Passage, passages
from tta_edit.edits.distractor import propose_distractors
from tta_edit.edits.edit import Edit, Span
from tta_edit.edits.insert import propose_inserts
from tta_edit.edits.kind_version import code_version
from tta_edit.edits.lexicon import LOCK
from tta_edit.edits.mutation import check_edit
from tta_edit.edits.protection import in_fixed_order, words_pattern
from tta_edit.edits.reorder import propose_reorders
from tta_edit.edits.swap import propose_swaps
from tta_edit.errors import InputError

Proposer = Callable[[Passage], Iterable[Edit]]

_PROPOSERS: dict[str, Proposer] = {
    "swap": propose_swaps,
    "insert": propose_inserts,
    "distractor": propose_distractors,
    "reorder": propose_reorders,
}
BUILT_IN_KINDS = tuple(_PROPOSERS)
_KEEP_MEANING = {"swap": True, "insert": True, "reorder": True}


def keeps_meaning(kind: str) -> bool:
    return _KEEP_MEANING.get(kind, False)


def register_kind(name: str, propose: Proposer, *, keeps_meaning: bool = False) -> None:
    """Add a kind of edit. `propose(passage)` yields `Edit(name, ...)` with offsets into `passage.text`.

    Unless it declares that it `keeps_meaning`, the guard keeps it off whatever a question rests on.
    """
    if name in BUILT_IN_KINDS:
        raise InputError(f"{name!r} is a built-in kind of edit: choose another name")
    _PROPOSERS[name], _KEEP_MEANING[name] = propose, keeps_meaning


def check_kinds(kinds: Iterable[str]) -> tuple[str, ...]:
    names = in_fixed_order(kinds)
    for name in names:
        if name not in _PROPOSERS:
            raise InputError(
                f"unknown kind of edit {name!r}: use {', '.join(_PROPOSERS)}, or call register_kind first"
            )
    return names


def kind_versions(kinds: Iterable[str]) -> dict[str, str]:
    """Taken afresh each time: a helper can be redefined without the kind being registered again."""
    return {name: code_version(_PROPOSERS[name]) for name in check_kinds(kinds)}


@dataclass(frozen=True)
class Proposal:
    """One passage's candidates and sentences, in the offsets of the whole context."""

    text: str
    offset: int
    edits: tuple[Edit, ...]
    sentences: tuple[Span, ...]


def propose(context: str, kinds: Sequence[str], avoid_words: tuple[str, ...] = ()) -> Iterator[Proposal]:
    for passage in passages(context, words_pattern(avoid_words)):
        with LOCK:
            edits = list(dict.fromkeys(edit for kind in kinds for edit in _checked(kind, passage)))
            sentences = [(sentence.start, sentence.end) for sentence in passage.sentences]
        by = passage.offset
        yield Proposal(
            passage.text,
            by,
            tuple(_shifted(edit, by) for edit in edits) if by else tuple(edits),
            tuple(_shift(span, by) for span in sentences),
        )


def _checked(kind: str, passage: Passage) -> Iterator[Edit]:
    for edit in _PROPOSERS[kind](passage):
        if edit.kind != kind:
            raise InputError(f"the proposer of {kind!r} gave an edit of kind {edit.kind!r}: use one name")
        check_edit(edit, passage.text)
        if edit.to is not None or edit.text != passage.text[edit.start : edit.end]:
            yield edit


def _shift(span: Span, by: int) -> Span:
    return span[0] + by, span[1] + by


def _shifted(edit: Edit, by: int) -> Edit:
    return replace(
        edit,
        start=edit.start + by,
        end=edit.end + by,
        to=None if edit.to is None else edit.to + by,
        origin=edit.origin and _shift(edit.origin, by),
        changes=tuple(replace(change, span=_shift(change.span, by)) for change in edit.changes),
        groups=tuple(f"{group} at {by}" for group in edit.groups),
    )
