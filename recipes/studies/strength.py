"""The F1 that each arm takes from readers on answerable questions, with paired 95% intervals."""

import argparse
from itertools import combinations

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
from tta_edit.models.reader import Reader


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_sample_flags(parser)
    parser.add_argument("--reader", action="append", required=True)
    parser.add_argument("--arms", nargs="+", default=["default", "uniform"], help=arms.HELP)
    parser.add_argument("--each", type=int, help="The most questions of one paragraph.")
    args = parser.parse_args()
    paragraphs = answerable(sample(args), args.each)
    asked = {}
    for name in args.arms:
        with arms.arm(name, args.adversary) as mutator:
            asked[name] = mutate(mutator, paragraphs, args.seed)
    first, clean = args.arms[0], unedited(asked[args.arms[0]])
    groups = [mutation.source for _, mutation in clean]
    print(f"{len(clean)} answerable questions on {len(set(groups))} paragraphs.\n")
    print_row("reader", "arm", "F1 taken", f"{first} minus the arm", "right to wholly wrong, %")
    print_row(*["---"] * 5)
    drops = {}
    for name in args.reader:
        reader = Reader(name)
        before = scores(reader, clean)
        print_row(name, "(its clean F1)", interval(before, groups), "")
        drops[name] = {arm: before - scores(reader, own) for arm, own in asked.items()}
        for arm, drop in drops[name].items():
            lost = 100 * ((before >= 50) & (drop == before))
            print_row(name, arm, *(interval(own, groups) for own in (drop, drops[name][first] - drop, lost)))
    for one, other in combinations(args.reader, 2):
        gaps = {arm: drops[one][arm] - drops[other][arm] for arm in asked}
        for arm, gap in gaps.items():
            print_row(f"{one} minus {other}", arm, interval(gap, groups), interval(gaps[first] - gap, groups))


if __name__ == "__main__":
    main()
