"""Fit the judge's second head to the labels, choose its thresholds, and write the judge into the package.

With `--kinds`, only those are fitted, and the rest of the shipped judge stays as it is.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import torch
from safetensors.torch import load_file, save_file
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from recipes.teacher.candidates import candidates
from recipes.teacher.corpus import add_corpus_flags, read_corpus
from recipes.teacher.distil import FIT
from recipes.teacher.sheets import read_labels
from tta_edit import Edit
from tta_edit.adversary import judge_heads
from tta_edit.adversary.judge import FOLDER, Judge, shipped_judge
from tta_edit.english.analysis import Passage

#: The least chance of being sound that an edit of each kind needs. They were chosen on the tune files.
CHANCES = {"swap": 0.87, "insert": 0.75, "reorder": 0.65, "distractor": 0.7}
_FOLDS = 5
_TRAIT_DECAY = {"swap": 1.5, "insert": 5.0, "reorder": 5.0, "distractor": 10.0}
_STATE_DECAY = 1500.0


class Labelled(NamedTuple):
    edit: Edit
    signs: torch.Tensor
    is_sound: bool
    passage: int


def gather(corpus: list[Passage], judge: Judge, kinds: Sequence[str]) -> dict[str, list[Labelled]]:
    labels, found = read_labels(), defaultdict(list)
    for number, passage in enumerate(corpus):
        keyed = {key: edit for kind in kinds for key, edit, _ in candidates(passage, kind)}
        if known := {key: edit for key, edit in keyed.items() if key in labels}:
            with torch.no_grad():
                signs = judge.signs(judge.encode(passage.text), passage.text, list(known.values()))
            for (key, edit), row in zip(known.items(), signs, strict=True):
                found[edit.kind].append(Labelled(edit, row, labels[key], number))
    return found


def regress(rows: list[Labelled]) -> tuple[dict[int, float], torch.Tensor]:
    signs = torch.stack([row.signs for row in rows])
    truth = torch.tensor([float(row.is_sound) for row in rows])
    # Scaled, so that one penalty suits all weights and the optimizer converges quickly.
    scale = torch.full([signs.shape[1]], _STATE_DECAY**-0.5)
    scale[-judge_heads.FIT_SIGNS :] = 1
    traits = [judge_heads.traits(row.edit) for row in rows]
    return ridge(traits, signs, truth, _TRAIT_DECAY[rows[0].edit.kind], scale)


def ridge(
    traits: list[list[int]], signs: torch.Tensor, truth: torch.Tensor, trait_decay: float, scale: torch.Tensor
) -> tuple[dict[int, float], torch.Tensor]:
    """Ridge logistic regression: a weight for each trait that occurs, and those of the signs."""
    columns = {
        slot: column for column, slot in enumerate(dict.fromkeys(slot for bag in traits for slot in bag))
    }
    longest = max(map(len, traits))
    padded = torch.tensor(
        [[columns[slot] for slot in bag] + [len(columns)] * (longest - len(bag)) for bag in traits]
    )
    by_trait, by_sign = (
        torch.zeros(len(columns), requires_grad=True),
        torch.zeros(len(scale), requires_grad=True),
    )
    optimizer = torch.optim.LBFGS([by_trait, by_sign], max_iter=150, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        odds = torch.cat([by_trait, torch.zeros(1)])[padded].sum(dim=1) + signs @ (by_sign * scale)
        # The first trait is every edit's, and is the intercept.
        penalty = trait_decay * by_trait[1:].square().sum() + by_sign.square().sum()
        total = cross_entropy(odds, truth, reduction="sum") + penalty / 2
        total.backward()
        return total

    optimizer.step(loss)
    return dict(zip(columns, by_trait.tolist(), strict=True)), (by_sign * scale).detach()


def held_out_chances(rows: list[Labelled]) -> torch.Tensor:
    odds = torch.zeros(len(rows))
    for fold in range(_FOLDS):
        by_trait, by_sign = regress([row for row in rows if row.passage % _FOLDS != fold])
        for index, row in enumerate(rows):
            if row.passage % _FOLDS == fold:
                odds[index] = (
                    sum(by_trait.get(slot, 0) for slot in judge_heads.traits(row.edit)) + row.signs @ by_sign
                )
    return odds.sigmoid()


def refit(judge: Judge, corpus: list[Passage], kinds: Sequence[str]) -> dict[str, list[Labelled]]:
    """Fit these kinds afresh, in place, and return their labels. The other kinds' weights do not change."""
    # All kinds hash their traits into one table, so the slots that the others use are left alone.
    others = [kind for kind in CHANCES if kind not in kinds]
    edits = (one.edit for passage in corpus for kind in others for one in candidates(passage, kind))
    table = judge.soundness.traits.weight[:, 0]
    free = torch.ones_like(table, dtype=torch.bool)
    free[list({slot for edit in edits for slot in judge_heads.traits(edit)})] = False
    labelled, fitted = gather(corpus, judge, kinds), torch.zeros_like(table)
    for kind in kinds:
        by_trait, judge.soundness.signs[list(judge.thresholds).index(kind)] = regress(labelled[kind])
        fitted[list(by_trait)] += torch.tensor(list(by_trait.values()))
        judge.thresholds[kind] = round(torch.tensor(CHANCES[kind]).logit().item(), 2)
    table[free] = fitted[free]
    return labelled


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_corpus_flags(parser, 800)
    parser.add_argument("--kinds", nargs="+", choices=CHANCES, help="Without it, all are, after `distil`.")
    args = parser.parse_args()
    judge = shipped_judge(torch.device("cpu"))
    if not args.kinds:
        judge.fit.load_state_dict(load_file(FIT))
    for kind, rows in refit(judge, read_corpus(args), args.kinds or list(CHANCES)).items():
        chances, truth = held_out_chances(rows), torch.tensor([float(row.is_sound) for row in rows])
        print(f"{kind}: {len(rows):,} labels. Held out, by least chance: kept, sound:")
        for least in (0, 0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.93):
            print(f"  {least}: {(chances >= least).float().mean():.0%}, {truth[chances >= least].mean():.1%}")
    save_file(
        {name: weight.half() for name, weight in judge.state_dict().items()}, FOLDER / "soundness.safetensors"
    )
    (FOLDER / "thresholds.json").write_text(json.dumps({"thresholds": judge.thresholds}, indent=2) + "\n")


if __name__ == "__main__":
    main()
