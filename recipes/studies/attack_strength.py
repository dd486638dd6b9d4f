"""The F1 that the attacked copies in each file take from a reader, paired with their originals."""

import argparse
import random
from pathlib import Path

from recipes.studies.study import Asked, interval, print_row, scores
from tta_edit import Mutation
from tta_edit.data.load import load_paragraphs
from tta_edit.evaluation.cases import choose_cases
from tta_edit.models.reader import DEFAULT_READERS, Reader


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", help="From `tta-edit attack`, or Jia and Liang's.")
    parser.add_argument("--reader", default=DEFAULT_READERS[1])
    parser.add_argument("--size", type=int, default=200, help="A seeded sample of each file's copies.")
    args = parser.parse_args()
    reader = Reader(args.reader)
    print_row("file", "n", "clean F1", "attacked F1", "drop")
    print_row(*["---"] * 5)
    for path in args.files:
        cases = {case.place: case for case in choose_cases(load_paragraphs(path))}
        copies = [case for case in cases.values() if case.original != case.place]
        copies = random.Random(0).sample(copies, min(args.size, len(copies)))
        originals = [cases[case.original] for case in copies]
        before, after = (
            scores(reader, [Asked(case.question, Mutation(case.context)) for case in side])
            for side in (originals, copies)
        )
        groups = [case.context for case in originals]
        print_row(path.name, len(copies), *(interval(f1, groups) for f1 in (before, after, before - after)))


if __name__ == "__main__":
    main()
