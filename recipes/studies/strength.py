"""The F1 that mutations take from readers on answerable questions, with paired 95% intervals."""

import argparse
from collections.abc import Callable
from dataclasses import replace
from itertools import combinations
from typing import Any

from recipes.studies.study import (
    Asked,
    add_sample_flags,
    interval,
    mutate,
    print_row,
    sample,
    scores,
    unedited,
)
from tta_edit import Budget, Edit, Mutator
from tta_edit.models.reader import Reader

SETTINGS: dict[str, dict[str, Any]] = {
    "default": {},
    "A": {"team": "A"},
    "B": {"team": "B"},
    "uniform": {"at_random": True},
    "retractions=0": {"budget": Budget(retractions=0)},
    "retractions=1": {"budget": Budget(retractions=1)},
}
#: Parts of the default mutation, each applied alone.
PARTS: dict[str, Callable[[Edit], bool]] = {
    "swaps": lambda edit: edit.kind == "swap",
    "inserts": lambda edit: edit.kind == "insert",
    "reorders": lambda edit: edit.kind == "reorder",
    "retractions": lambda edit: edit.form == "retraction",
    "other-distractors": lambda edit: edit.kind == "distractor" and edit.form != "retraction",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_sample_flags(parser)
    parser.add_argument("--reader", action="append", required=True)
    parser.add_argument("--arms", nargs="+", choices=[*SETTINGS, *PARTS], default=["A", "B", "uniform"])
    args = parser.parse_args()
    paragraphs = [replace(p, questions=tuple(q for q in p.questions if q.answers)) for p in sample(args)]
    bases = dict.fromkeys(arm if arm in SETTINGS else "default" for arm in args.arms)
    arms = {arm: mutate(Mutator(args.adversary, **SETTINGS[arm]), paragraphs, args.seed) for arm in bases}
    for arm in PARTS.keys() & args.arms:
        arms[arm] = [Asked(q, m.with_edits(filter(PARTS[arm], m.edits))) for q, m in arms["default"]]
    clean = unedited(arms[args.arms[0]])
    groups = [mutation.source for _, mutation in clean]
    print(f"{len(clean)} answerable questions on {len(set(groups))} paragraphs. Arms are F1 taken.\n")
    print_row("reader", "clean F1", *args.arms)
    print_row(*["---"] * (len(args.arms) + 2))
    drops = {}
    for name in args.reader:
        reader = Reader(name)
        before = scores(reader, clean)
        drops[name] = {arm: before - scores(reader, arms[arm]) for arm in args.arms}
        print_row(name, interval(before, groups), *(interval(drop, groups) for drop in drops[name].values()))
    for first, second in combinations(args.reader, 2):
        gaps = (interval(drops[first][arm] - drops[second][arm], groups) for arm in args.arms)
        print_row(f"{first} minus {second}", "", *gaps)
    for name, drop in drops.items() if "uniform" in args.arms else ():
        leads = (
            "" if arm in (*PARTS, "uniform") else interval(drop[arm] - drop["uniform"], groups)
            for arm in drop
        )
        print_row(f"{name}, lead over uniform", "", *leads)


if __name__ == "__main__":
    main()
