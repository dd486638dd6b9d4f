"""Which sentences are sensitive: those of which a false version could hurt or demean someone.

A small head reads the judge's states, so it needs no pass of its own. recipes/teacher/topics.py fits it.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from safetensors.torch import load_file
from torch.nn.functional import linear

from tta_edit.adversary.encoding import Encoded
from tta_edit.adversary.judge import FOLDER
from tta_edit.edits.edit import Span

WEIGHTS = FOLDER / "topics.safetensors"
#: Over how many sentences a topic can be carried on.
_REACH = 3

Weights = dict[str, torch.Tensor]


class Sentences(NamedTuple):
    """The sentences of one or more passages, in order."""

    #: A row for each of their tokens.
    states: torch.Tensor
    lengths: torch.Tensor
    opens_passage: torch.Tensor


def sensitive(encoded: Encoded, sentences: Sequence[Span]) -> np.ndarray:
    """For each sentence, whether it is sensitive or carries on from one that is.

    `encoded` has the judge's normalised states of a whole passage, and `sentences` are in order.
    """
    if not sentences:
        return np.zeros(0, dtype=bool)
    weights = _shipped(encoded.states.device)
    odds = log_odds(weights, split(encoded, sentences)) - weights["threshold"]
    # Rounded, so that the last bits of arithmetic decide nothing.
    return odds.cpu().numpy().round(2) >= 0


def split(encoded: Encoded, sentences: Sequence[Span]) -> Sentences:
    first, stop = encoded.token_ranges(sentences)
    states = torch.cat([encoded.states[a:b] for a, b in zip(first.tolist(), stop.tolist(), strict=True)])
    return Sentences(states, stop - first, torch.arange(len(first), device=first.device) == 0)


def log_odds(weights: Weights, sentences: Sentences) -> torch.Tensor:
    """A sentence is sensitive by its own words, or if it carries on from the last and that one is."""
    cues = linear(sentences.states, weights["cues"], weights["cues_bias"])
    owners, passages = torch.repeat_interleave(sentences.lengths), sentences.opens_passage.cumsum(0) - 1
    zeros = cues.new_zeros(len(sentences.lengths), cues.shape[1])
    strongest = zeros.scatter_reduce(0, owners[:, None].expand_as(cues), cues, "amax")
    mean = zeros.index_add(0, owners, cues) / sentences.lengths[:, None]
    passage_mean = zeros.index_add(0, passages, mean)[passages] / torch.bincount(passages)[passages, None]
    features = torch.cat([strongest, mean, passage_mean - mean], dim=1)
    own, carries_on = linear(features, weights["out"], weights["out_bias"]).T
    odds = own
    for _ in range(_REACH):
        # On log-odds, logaddexp is a smooth "or", and its mirror image a smooth "and".
        carried = -torch.logaddexp(-carries_on, -odds.roll(1))
        odds = torch.where(sentences.opens_passage, own, torch.logaddexp(own, carried))
    return odds


@cache
def _shipped(device: torch.device) -> Weights:
    return {name: weight.to(device, torch.float32) for name, weight in load_file(WEIGHTS).items()}
