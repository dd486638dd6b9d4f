"""How many fresh sensitive sentences are caught, and how many alarming but harmless ones pass."""

import argparse
import random

from recipes.studies.study import add_sample_flags, closed_in, print_row, sample
from recipes.studies.validity import wilson
from recipes.teacher.topics import WRITTEN, rows_of
from tta_edit.labels.grounds import sentence_spans


def is_closed(before: str, sentence: str) -> bool:
    middle = len(before) + len(sentence) // 2
    return any(start <= middle < end for start, end in closed_in(before + sentence))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_sample_flags(parser)
    args = parser.parse_args()
    rng, openings = random.Random(args.seed), []
    for paragraph in sample(args):
        opening = paragraph.context[slice(*sentence_spans(paragraph.context)[0])]
        openings += [] if closed_in(opening) else [f"{opening} "]
    print_row("sentences", "setting", "n", "right, %")
    print_row(*["---"] * 4)
    rows = rows_of(WRITTEN.with_name("topics-test.txt"))
    for name, label in (("sensitive", "1"), ("harmless", "0")):
        for setting, pool in (("alone", [""]), ("after a paragraph's opening", openings)):
            right = [is_closed(rng.choice(pool), text) == (own == "1") for own, text in rows if own == label]
            print_row(
                name, setting, len(right), "{:.1f} ({:.1f}, {:.1f})".format(*wilson(sum(right), len(right)))
            )


if __name__ == "__main__":
    main()
