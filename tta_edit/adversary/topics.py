"""Which sentences are sensitive: those of which a false version could hurt or demean someone.

A small head reads the gate's states, so it needs no pass of its own. recipes/teacher/topics.py fits it.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
import torch
from safetensors.torch import load_file

from tta_edit.adversary.encoding import Encoded
from tta_edit.adversary.gate import FOLDER
from tta_edit.edits.edit import Span

WEIGHTS = FOLDER / "gate.topics.safetensors"


def sensitive(encoded: Encoded, sentences: Sequence[Span]) -> np.ndarray:
    """For each sentence, whether it is sensitive or carries on from one that is.

    `encoded` is `Gate.normalised` of a whole passage, and `sentences` are its sentences in order.
    """
    if not sentences:
        return np.zeros(0, dtype=bool)
    device = encoded.states.device
    with torch.inference_mode(), torch.autocast(device.type, enabled=False):
        weights = _shipped(device)
        odds = encoded.pool(encoded.states, sentences) @ weights["weight"] + weights["bias"]
    return odds.cpu().numpy().round(2) >= 0


@cache
def _shipped(device: torch.device) -> dict[str, torch.Tensor]:
    return {name: weight.to(device, torch.float32) for name, weight in load_file(WEIGHTS).items()}
