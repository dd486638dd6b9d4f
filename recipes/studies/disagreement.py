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
from tta_edit.report.comparison import question_word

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
    print_row("text", "questions", "n", "disagree, %", "only the first is right, minus only the second, %")
    print_row(*["---"] * 5)
    for text, rows in (("clean", unedited(asked)), ("mutated", asked)):
        first, second = (100.0 * (scores(reader, rows) >= 50) for reader in readers)
        subsets = {"all": words != ""} | {
            word: words == word for word in sorted(set(words)) if text == "mutated"
        }
        for name, chosen in subsets.items():
            if chosen.sum() >= FEWEST:
                lead = (first - second)[chosen]
                print_row(text, name, len(lead), *(interval(x, groups[chosen]) for x in (abs(lead), lead)))


if __name__ == "__main__":
    main()
