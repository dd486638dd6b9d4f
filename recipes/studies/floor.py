"""Our time over the floor's, which is spaCy's parse and one fp32 pass of the encoder. Run nothing else."""

import argparse
import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from recipes.benchmark.editor import Settings
from recipes.benchmark.references import Floor
from recipes.studies.study import add_sample_flags, print_row, sample
from tta_edit import Mutator
from tta_edit.evaluation.intervals import bootstrap
from tta_edit.labels.examples import Paragraph

ROUND = 12


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_sample_flags(parser)
    args = parser.parse_args()
    mutator, floor = Mutator(args.adversary, device="cpu"), Floor(Settings(args.adversary, args.seed, 0))
    paragraphs = [replace(p, questions=p.questions[:5]) for p in sample(args) if len(p.questions) >= 5]
    jobs: dict[str, Callable[[list[Paragraph]], object]] = {
        "floor": lambda batch: floor.edit([p.context for p in batch], 0),
        "`edit_many`": lambda batch: [
            m.text for m in mutator.edit_many((p.context for p in batch), args.seed)
        ],
        "`edit`": lambda batch: [mutator.edit(p.context, args.seed).text for p in batch],
        "five questions, aimed": lambda batch: [
            one.mutation.text
            for versions in mutator.guarded_many(batch, 1, args.seed)
            for version in versions
            for one in version
        ],
    }
    seconds = np.zeros((len(paragraphs) // ROUND, len(jobs)))
    for number, row in enumerate(seconds):
        for column, job in enumerate(jobs.values()):
            began = time.perf_counter()
            job(paragraphs[number * ROUND :][:ROUND])
            row[column] = time.perf_counter() - began
    # The first rounds load the dictionaries.
    seconds = seconds[2:]
    print_row("job", "ms a paragraph", "over the floor", "paragraphs")
    print_row(*["---"] * 4)
    for name, taken in zip(jobs, seconds.T, strict=True):
        mean, low, high = np.exp(bootstrap(np.log(taken / seconds[:, 0]), range(len(taken)))[:3])
        print_row(
            name,
            round(1000 * taken.mean() / ROUND),
            f"{mean:.2f} ({low:.2f}, {high:.2f})",
            ROUND * len(taken),
        )


if __name__ == "__main__":
    main()
