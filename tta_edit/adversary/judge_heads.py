"""The judge's two networks: how well a new word fits its place, and whether an edit is sound."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import nn

from tta_edit.adversary.heads import slot
from tta_edit.edits.edit import Edit, Span

_RANK = 64
_WORD_SLOTS = 8192
_PAIR_SLOTS = 32768
_TRAIT_SLOTS = 262144
PLACES = 3
#: A fit, the part of it that this context adds to the pair's own, and the fit's square.
FIT_SIGNS = 3


class Substitution(NamedTuple):
    span: Span
    old: str
    new: str


def substitution(edit: Edit, text: str) -> Substitution | None:
    """The last word that the edit replaces, in the text itself or in its own copy of a clause."""
    if edit.changes:
        (start, end), new = edit.changes[0].span, edit.changes[0].new
    elif edit.to is None and not edit.is_addition:
        start, end, new = edit.start, edit.end, edit.text
    else:
        return None
    old_words, new_words = text[start:end].split(), new.split()
    if not (old_words and new_words):
        return None
    return Substitution((end - len(old_words[-1]), end), old_words[-1].lower(), new_words[-1].lower())


def places(edit: Edit) -> tuple[Span, ...]:
    """The edit's own words, what it is built from or passes, and the seam where it lands."""
    seam = edit.start if edit.to is None else edit.to
    return edit.slot or (edit.start, edit.end), edit.origin or edit.reach, (seam, seam)


def traits(edit: Edit) -> list[int]:
    names = ("", f"form={edit.form}", *edit.features)
    return [slot(f"{edit.kind} {name}", _TRAIT_SLOTS) for name in names]


class FitHead(nn.Module):
    """A masked language model's log-probability of a new word in an old one's place, distilled."""

    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.place = nn.Linear(hidden, _RANK)
        self.word = nn.Sequential(nn.LayerNorm(hidden), nn.Linear(hidden, _RANK))
        self.own_word = nn.Embedding(_WORD_SLOTS, _RANK)
        self.pair = nn.Embedding(_PAIR_SLOTS, 1)
        nn.init.zeros_(self.own_word.weight)
        nn.init.zeros_(self.pair.weight)

    @staticmethod
    def keys(substitutions: Sequence[Substitution]) -> torch.Tensor:
        keys = [(slot(new, _WORD_SLOTS), slot(f"{old}>{new}", _PAIR_SLOTS)) for _, old, new in substitutions]
        return torch.tensor(keys)

    def forward(self, states: torch.Tensor, words: torch.Tensor, keys: torch.Tensor) -> torch.Tensor:
        """A row of `FIT_SIGNS` for each old word's state and new word's embedding."""
        here = (self.place(states) * (self.word(words) + self.own_word(keys[:, 0]))).sum(dim=1) / _RANK**0.5
        fit = here + self.pair(keys[:, 1])[:, 0]
        return torch.stack([fit, here, fit.square()], dim=1)


class SoundnessHead(nn.Module):
    """The log-odds that an edit is sound. It is linear, since a few thousand labels support no more."""

    def __init__(self, hidden: int, kinds: int) -> None:
        super().__init__()
        self.traits = nn.EmbeddingBag(_TRAIT_SLOTS, 1, mode="sum")
        self.signs = nn.Parameter(torch.zeros(kinds, PLACES * hidden + FIT_SIGNS))
        nn.init.zeros_(self.traits.weight)

    def forward(
        self, signs: torch.Tensor, kinds: torch.Tensor, traits: tuple[torch.Tensor, torch.Tensor]
    ) -> torch.Tensor:
        return self.traits(*traits)[:, 0] + (signs @ self.signs.T).gather(1, kinds[:, None])[:, 0]
