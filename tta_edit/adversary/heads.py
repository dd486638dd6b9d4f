"""The small networks on top of the encoder: one ranks edits, one spots them."""

import zlib
from itertools import accumulate

import torch
from torch import nn

from tta_edit.adversary.encoding import Encoded
from tta_edit.edits.edit import Edit, Span
from tta_edit.kinds.proposals import Proposal

_WIDTH = 32
_TRAIT_SLOTS = 8192
_PLACES = 4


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
    return [zlib.crc32(f"{edit.kind} {name}".encode(errors="replace")) % _TRAIT_SLOTS for name in names]


class PolicyHead(nn.Module):
    """For each candidate, the log-odds of making the edit rather than keeping the text."""

    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.project = nn.Sequential(nn.LayerNorm(hidden), nn.Linear(hidden, _WIDTH))
        self.traits = nn.EmbeddingBag(_TRAIT_SLOTS, _WIDTH, mode="sum")
        self.rank = nn.Sequential(
            nn.Linear((_PLACES + 1) * _WIDTH, 2 * _WIDTH), nn.GELU(), nn.Linear(2 * _WIDTH, 1)
        )
        nn.init.zeros_(self.traits.weight)

    def forward(self, encoded: Encoded, proposal: Proposal) -> torch.Tensor:
        shift, device = proposal.offset, encoded.states.device
        spans = [(start - shift, end - shift) for edit in proposal.edits for start, end in _places(edit)]
        seen = encoded.pool(self.project(encoded.states), spans).view(len(proposal.edits), -1)
        bags = [_traits(edit) for edit in proposal.edits]
        traits = self.traits(
            torch.tensor([slot for bag in bags for slot in bag], device=device),
            torch.tensor([0, *accumulate(map(len, bags[:-1]))], device=device),
        )
        return self.rank(torch.cat([seen, traits], dim=1))[:, 0]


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
