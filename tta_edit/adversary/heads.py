"""The small networks on top of the encoder: one ranks edits, one spots them."""

from typing import NamedTuple

import torch
from torch import nn

from tta_edit.adversary.encoding import Encoded
from tta_edit.adversary.hashing import bags, slot
from tta_edit.edits.edit import Edit, Span
from tta_edit.kinds.proposals import Proposal

_WIDTH = 32
_TRAIT_SLOTS = 8192
_PLACES = 4
#: Log-odds for a unit of `Scores.harm`, so that the head's own outputs stay near 1.
HARM_SCALE = 50.0
#: An aimed edit is scored as if it bore on this share of the questions, about what a blind one does. The
#: judge then weighs as much in both.
_AIMED_CHANCE = 0.1


class Scores(NamedTuple):
    """A number of each sort for each candidate."""

    #: The log-odds of making it, were no reader swayed by it.
    base: torch.Tensor
    #: What it does to the readers of a question on which it bears.
    harm: torch.Tensor
    #: The log-odds that a question is such a one.
    bearing: torch.Tensor

    @property
    def blind(self) -> torch.Tensor:
        return self.base + HARM_SCALE * self.harm * self.bearing.sigmoid()

    @property
    def aimed(self) -> torch.Tensor:
        return self.base + HARM_SCALE * self.harm * _AIMED_CHANCE


def _places(edit: Edit) -> tuple[Span, ...]:
    """Where to look: the edit's own place, what it copies, and the first and last things it changes."""
    site = edit.start, edit.end
    origin = edit.origin or edit.reach
    changed = [change.span for change in edit.changes] or [site]
    return site, origin, changed[0], changed[-1]


def _traits(edit: Edit) -> list[int]:
    names = (
        "",
        f"form={edit.form}",
        f"words={len(edit.text.split()) // 2}",
        *(edit.features or [f"text={edit.text[:40]}"]),
    )
    return [slot(f"{edit.kind} {name}", _TRAIT_SLOTS) for name in names]


class PolicyHead(nn.Module):
    """Describes each candidate by the states at its places and by its traits, and gives its base score."""

    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.project = nn.Sequential(nn.LayerNorm(hidden), nn.Linear(hidden, _WIDTH))
        self.traits = nn.EmbeddingBag(_TRAIT_SLOTS, _WIDTH, mode="sum")
        self.rank = nn.Sequential(
            nn.Linear((_PLACES + 1) * _WIDTH, 2 * _WIDTH), nn.GELU(), nn.Linear(2 * _WIDTH, 1)
        )
        nn.init.zeros_(self.traits.weight)

    def forward(self, encoded: Encoded, proposal: Proposal, aim: "AimHead") -> Scores:
        shift, device = proposal.offset, encoded.states.device
        spans = [(start - shift, end - shift) for edit in proposal.edits for start, end in _places(edit)]
        seen = encoded.pool(self.project(encoded.states), spans).view(len(proposal.edits), -1)
        traits = self.traits(*bags([_traits(edit) for edit in proposal.edits], device))
        described = torch.cat([seen, traits], dim=1)
        return Scores(self.rank(described)[:, 0], *aim(described).T)


class AimHead(nn.Sequential):
    """From a candidate's description to its harm and its bearing. Untrained, it changes no score."""

    def __init__(self) -> None:
        last = nn.Linear(2 * _WIDTH, 2)
        nn.init.zeros_(last.weight)
        nn.init.zeros_(last.bias)
        super().__init__(nn.Linear((_PLACES + 1) * _WIDTH, 2 * _WIDTH), nn.GELU(), last)


class JudgeHead(nn.Module):
    """The log-odds that each token was put there by an edit, and that the text as a whole is mutated."""

    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.token = nn.Sequential(
            nn.LayerNorm(hidden), nn.Linear(hidden, _WIDTH), nn.GELU(), nn.Linear(_WIDTH, 1)
        )
        self.bias = nn.Parameter(torch.zeros(()))

    def forward(self, encoded: Encoded) -> tuple[torch.Tensor, torch.Tensor]:
        tokens = self.token(encoded.states)[:, 0]
        # A text is as suspect as its few most suspect tokens.
        return tokens, tokens.topk(min(4, len(tokens))).values.mean() + self.bias
