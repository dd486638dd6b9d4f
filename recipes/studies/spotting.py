"""How often a fresh discriminator, which the teams never met, tells mutated text from real text."""

from collections.abc import Sequence

import numpy as np
import torch

from tta_edit import Mutation
from tta_edit.adversary.config import AdversaryConfig
from tta_edit.adversary.network import Adversary
from tta_edit.runtime.loading import mixed_precision, use_fast_attention
from tta_edit.training.losses import judge

BATCH = 4
CPU = torch.device("cpu")


def accuracies(fit: Sequence[Mutation], test: Sequence[Mutation], seed: int) -> list[float]:
    """Train a new judge for one pass, and test it on other paragraphs, with lengths matched."""
    fresh, rng = Adversary(AdversaryConfig(), seed + 1), np.random.default_rng(seed)
    optimizer = torch.optim.AdamW(fresh.weights("judge").values(), lr=2e-3)
    use_fast_attention(fresh.encoder, CPU)
    for number, mutation in enumerate(fit, 1):
        with mixed_precision(CPU):
            verdict = judge(fresh, mutation, rng)
        verdict.loss.backward()
        if number % BATCH == 0:
            optimizer.step()
            optimizer.zero_grad()
    with torch.no_grad(), mixed_precision(CPU):
        return [100 * judge(fresh, mutation, rng).accuracy for mutation in test]
