"""The F1 that `augment --best-of` takes on answerable questions."""

import argparse

from recipes.studies.study import (
    Asked,
    add_sample_flags,
    answerable,
    interval,
    mutate,
    print_row,
    sample,
    scores,
    unedited,
)
from tta_edit import Mutation, Mutator
from tta_edit.augmenting.best_of import best_by_readers
from tta_edit.augmenting.copy_maker import MutatedCopies
from tta_edit.data.edit_log import mutation_of
from tta_edit.models.reader import DEFAULT_READERS, Reader


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_sample_flags(parser)
    parser.add_argument("--draws", type=int, default=4)
    args = parser.parse_args()
    paragraphs = answerable(sample(args))
    mutator = Mutator(args.adversary)
    readers = [Reader(name) for name in DEFAULT_READERS]
    maker = MutatedCopies(mutator, best_of=best_by_readers(args.draws, *readers))
    chosen = [
        Asked(
            question,
            mutation_of({**outcome["copies"][0], "source": p.context})
            if outcome["copies"]
            else Mutation(p.context),
        )
        for p, outcomes in maker.each(paragraphs, args.seed)
        for question, outcome in zip(p.questions, outcomes, strict=True)
    ]
    default = mutate(mutator, paragraphs, args.seed)
    groups = [mutation.source for _, mutation in default]
    copies = sum(bool(mutation.edits) for _, mutation in chosen)
    print(f"{copies} of {len(chosen)} questions got a copy. The others count as clean.\n")
    print_row("F1 taken from", "the default", f"best of {args.draws}")
    print_row(*["---"] * 3)
    for role, reader in zip(("ally", "enemy"), readers, strict=True):
        before = scores(reader, unedited(default))
        print_row(
            f"the {role}, {reader.name}",
            *(interval(before - scores(reader, arm), groups) for arm in (default, chosen)),
        )


if __name__ == "__main__":
    main()
