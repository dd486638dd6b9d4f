"""How often a fresh discriminator, which the teams never met, tells mutated text from real text."""

import argparse
from collections.abc import Sequence

import numpy as np
import torch
from study import add_sample_flags, interval, sample

from tta_edit import Mutation, Mutator
from tta_edit.models.adversary import Adversary
from tta_edit.models.adversary_config import AdversaryConfig
from tta_edit.models.loading import fast_dtype
from tta_edit.training.losses import judge

BATCH = 4


def accuracies(fit: Sequence[Mutation], test: Sequence[Mutation], seed: int) -> list[float]:
    """Train a new judge for one pass, and test it on other paragraphs, with lengths matched."""
    fresh, rng = Adversary(AdversaryConfig(), seed + 1), np.random.default_rng(seed)
    optimizer = torch.optim.AdamW(fresh.weights("judge").values(), lr=2e-3)
    bf16 = fast_dtype(torch.device("cpu")) == torch.bfloat16
    for number, mutation in enumerate(fit, 1):
        with torch.autocast("cpu", enabled=bf16):
            verdict = judge(fresh, mutation, rng)
        verdict.loss.backward()
        if number % BATCH == 0:
            optimizer.step()
            optimizer.zero_grad()
    with torch.no_grad(), torch.autocast("cpu", enabled=bf16):
        return [100 * judge(fresh, mutation, rng).accuracy for mutation in test]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_sample_flags(parser)
    args = parser.parse_args()
    mutations = list(Mutator(args.adversary).edit_many([p.context for p in sample(args)], args.seed))
    cut = 2 * len(mutations) // 3
    found = accuracies(mutations[:cut], mutations[cut:], args.seed)
    print(f"told right, %: {interval(found, range(len(found)))}, n = {len(found)} pairs; chance is 50")


if __name__ == "__main__":
    main()
