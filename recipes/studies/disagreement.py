"""Where two readers disagree on answerable questions: one has an F1 of 50 or more, and the other has not."""

import argparse

import numpy as np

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
from tta_edit import Mutator
from tta_edit.models.reader import Reader, ReaderSettings
from tta_edit.report.readings import question_word

FEWEST = 30


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_sample_flags(parser)
    parser.add_argument("readers", nargs=2)
    parser.add_argument("--abstain", choices=("auto", "never"), default="auto")
    args = parser.parse_args()
    paragraphs = answerable(sample(args))
    asked = mutate(Mutator(args.adversary), paragraphs, args.seed)
    readers = [Reader(name, ReaderSettings(abstain=args.abstain)) for name in args.readers]
    groups = np.array([mutation.source for _, mutation in asked])
    words = np.array([question_word(question.text) for question, _ in asked])
    print_row(
        "text",
        "questions",
        "n",
        "disagree, %",
        "only the first is right, minus only the second, %",
        "F1, the first minus the second",
    )
    print_row(*["---"] * 6)
    for text, rows in (("clean", unedited(asked)), ("mutated", asked)):
        first, second = (scores(reader, rows) for reader in readers)
        leads = 100.0 * (first >= 50) - 100.0 * (second >= 50)
        subsets = {"all": words != ""} | {
            word: words == word for word in sorted(set(words)) if text == "mutated"
        }
        for name, chosen in subsets.items():
            if chosen.sum() >= FEWEST:
                columns = (interval(x[chosen], groups[chosen]) for x in (abs(leads), leads, first - second))
                print_row(text, name, chosen.sum(), *columns)


if __name__ == "__main__":
    main()
