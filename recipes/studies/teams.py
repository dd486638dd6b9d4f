"""Does each team fool its enemy and spare its ally? F1 taken from the two training readers, by each team.

A pair's specialisation is what team A takes from its enemy less its ally, plus the same for team B.
"""

import argparse

import numpy as np

from recipes.studies import arms
from recipes.studies.study import (
    add_sample_flags,
    answerable,
    interval,
    mutate,
    print_row,
    sample,
    scores,
    unedited,
)
from tta_edit.models.reader import DEFAULT_READERS, Reader


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_sample_flags(parser)
    parser.add_argument("--arms", nargs="+", default=["scored"], help=arms.HELP)
    parser.add_argument("--each", type=int, help="The most questions of one paragraph.")
    args = parser.parse_args()
    paragraphs, readers = answerable(sample(args), args.each), [Reader(name) for name in DEFAULT_READERS]
    titles = ("A from its enemy", "A from its ally", "B from its enemy", "B from its ally", "strength")
    print_row("arm", "n", *titles, "specialisation", "only the enemy fails, %", "only the ally fails, %")
    print_row(*["---"] * 10)
    for name in args.arms:
        drops, only_enemy, only_ally = [], [], []
        for team, pair in (("A", readers[::-1]), ("B", readers)):
            with arms.arm(f"{name}+{team}", args.adversary) as mutator:
                asked = mutate(mutator, paragraphs, args.seed)
            enemy, ally = (scores(reader, asked) for reader in pair)
            clean = [scores(reader, unedited(asked)) for reader in pair]
            drops += [clean[0] - enemy, clean[1] - ally]
            only_enemy.append((enemy < 50) & (ally >= 50))
            only_ally.append((ally < 50) & (enemy >= 50))
        figures = (
            *drops,
            np.mean(drops, axis=0),
            drops[0] - drops[1] + drops[2] - drops[3],
            *(50 * (1.0 * first + second) for first, second in (only_enemy, only_ally)),
        )
        groups = [mutation.source for _, mutation in asked]
        print_row(name, len(asked), *(interval(values, groups) for values in figures))


if __name__ == "__main__":
    main()
