"""Tagging each phrase with the noun that can stand in for it, or as one that cannot be lifted."""

import math
from collections.abc import Sequence
from functools import cache

import torch
from safetensors.torch import load_file
from torch import nn

from tta_edit.adversary.encoding import Encoded
from tta_edit.adversary.heads import bags, slot
from tta_edit.adversary.judge import FOLDER
from tta_edit.kinds.insert.defer_extents import Cues
from tta_edit.kinds.insert.defer_phrases import Phrase

WEIGHTS = FOLDER / "phrases.safetensors"
NOUNS = (
    "person group organization place year date period number amount event work document language term "
    "device substance species thing reason purpose method"
).split()
#: The tags whose phrases a noun can stand in for, besides its own.
_ALSO_COVERS = {
    "thing": "device substance work document event term species",
    "group": "organization",
    "period": "year date",
    "date": "year",
    "amount": "number",
}
#: The least probability that a lift is sound. It was chosen on the tune files.
SURE = 0.75
_HIDDEN, _SPANS, _WIDTH, _TRAIT_SLOTS = 384, 5, 96, 4096


class PhraseTagger(nn.Module):
    """Gives a logit for each of `NOUNS`, and a last one for "cannot be lifted"."""

    def __init__(self) -> None:
        super().__init__()
        self.states = nn.Linear(_SPANS * _HIDDEN, _WIDTH)
        self.traits = nn.EmbeddingBag(_TRAIT_SLOTS, _WIDTH, mode="sum")
        self.tags = nn.Linear(_WIDTH, len(NOUNS) + 1)
        nn.init.normal_(self.traits.weight, std=0.01)

    def forward(self, states: torch.Tensor, traits: Sequence[Sequence[int]]) -> torch.Tensor:
        hidden = nn.functional.gelu(self.states(states) + self.traits(*bags(traits, states.device)))
        return self.tags(nn.functional.dropout(hidden, 0.3, self.training))


def tagger_inputs(encoded: Encoded, cues: Sequence[Cues]) -> tuple[torch.Tensor, list[list[int]]]:
    states = encoded.pool(encoded.states, [span for one in cues for span in one.spans])
    return states.view(len(cues), -1), [[slot(name, _TRAIT_SLOTS) for name in one.traits] for one in cues]


def tag_phrases(encoded: Encoded, phrases: Sequence[Phrase]) -> list[tuple[str, float] | None]:
    """For each phrase, its noun and the log-odds that the lift is sound, or None if it should stay.

    The noun is the likeliest where that is sure enough, and otherwise a broader one. `encoded` has the
    judge's normalised states of the whole passage.
    """
    if not phrases:
        return []
    logits = _shipped(encoded.states.device)(*tagger_inputs(encoded, [phrase.cues for phrase in phrases]))
    chances = logits.softmax(dim=1)[:, :-1].cpu()
    sound = chances @ _covers()
    # Rounded, so that the last bits of arithmetic decide nothing.
    odds = sound.logit(eps=1e-4).double().round(decimals=2)
    sure = odds >= math.log(SURE / (1 - SURE))
    best = torch.where(sure, chances, -1).argmax(dim=1).tolist()
    return [
        (NOUNS[noun], row[noun]) if kept[noun] else None
        for noun, row, kept in zip(best, odds.tolist(), sure.tolist(), strict=True)
    ]


@cache
def _covers() -> torch.Tensor:
    """1 where the column's noun can stand in for a phrase with the row's tag."""
    covered = {noun: [noun, *_ALSO_COVERS.get(noun, "").split()] for noun in NOUNS}
    return torch.tensor([[float(tag in covered[noun]) for noun in NOUNS] for tag in NOUNS])


@cache
def _shipped(device: torch.device) -> PhraseTagger:
    with torch.device("meta"):  # So that no random number is drawn.
        tagger = PhraseTagger()
    tagger.load_state_dict(load_file(WEIGHTS), assign=True)
    return tagger.to(device, torch.float32).eval().requires_grad_(False)
