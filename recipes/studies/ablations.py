"""The paper's claims, on short runs: what each term of the loss does to strength and to being spotted."""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from recipes.studies.spotting import accuracies
from recipes.studies.study import add_sample_flags, interval, mutate, print_row, sample, scores, unedited
from tta_edit import Mutator
from tta_edit.models.reader import Reader
from tta_edit.training.config import TrainConfig
from tta_edit.training.loop import train

RUNS = {
    "lambda-0": replace(TrainConfig(), enemy_weight=0),
    "lambda-1": replace(TrainConfig(), enemy_weight=1),
    "default": TrainConfig(),
    "no-ally": replace(TrainConfig(), ally_weight=0),
    "no-judge": replace(TrainConfig(), judge_weight=0),
    "mu-1": replace(TrainConfig(), judge_weight=1),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_sample_flags(parser)
    parser.add_argument("--train", required=True, help="The file to train on.")
    parser.add_argument("--steps", type=int, default=50)
    parser.add_argument("--runs", nargs="+", choices=RUNS, default=list(RUNS))
    args = parser.parse_args()
    readers = [Reader(name) for name in TrainConfig.reader]
    everything = sample(argparse.Namespace(**vars(args) | {"paragraphs": None}))
    paragraphs = [replace(p, questions=tuple(q for q in p.questions if q.answers)) for p in sample(args)]
    print_row(
        "run", "F1 from the enemy", "from the ally", "difference", "additions a paragraph", "spotted, %"
    )
    print_row(*["---"] * 6)
    for name in args.runs:
        folder = Path("runs/ablations", name)
        if not (folder / "adversary.json").exists():
            config = replace(RUNS[name], data=args.train, max_steps=args.steps, judge_warmup_steps=10)
            train(
                replace(config, output_dir=str(folder), cache="runs/losses.sqlite"),
                resume=True,
                readers=readers,
            )
        mutator = Mutator(folder)
        asked = mutate(mutator, paragraphs, args.seed)
        first, second = (scores(reader, unedited(asked)) - scores(reader, asked) for reader in readers)
        by_a = [mutation.team == "A" for _, mutation in asked]
        enemy, ally = np.where(by_a, second, first), np.where(by_a, first, second)
        groups = [mutation.source for _, mutation in asked]
        mutations = list(mutator.edit_many([paragraph.context for paragraph in everything[:180]], args.seed))
        additions = np.mean([sum(edit.is_addition for edit in mutation.edits) for mutation in mutations])
        cut = 2 * len(mutations) // 3
        spotted = accuracies(mutations[:cut], mutations[cut:], args.seed)
        drops = (interval(drop, groups) for drop in (enemy, ally, enemy - ally))
        print_row(name, *drops, f"{additions:.1f}", interval(spotted, range(len(spotted))))
    print(f"\nF1: {len(asked)} answerable questions. Spotting: {len(spotted)} pairs.")


if __name__ == "__main__":
    main()
