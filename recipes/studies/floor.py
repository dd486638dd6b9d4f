"""Each interface's time over the floor's: spaCy's parse and one pass of the encoder. Run nothing else."""

import argparse
import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle, islice

import numpy as np

from recipes.benchmark.editor import Settings
from recipes.benchmark.references import Floor
from recipes.studies.interfaces import INTERFACES, Job
from recipes.studies.study import add_sample_flags, print_row, sample
from tta_edit import Mutator
from tta_edit.evaluation.intervals import bootstrap
from tta_edit.labels.examples import Paragraph

#: Paragraphs in a round, and in a long text.
ROUND = 8
QUESTIONS = 5


def shortened(paragraph: Paragraph) -> Paragraph:
    """The sentence of the first answer, with that question."""
    question = next(q for q in paragraph.questions if q.answers)
    answer, context = question.answers[0], paragraph.context
    start = context.rfind(". ", 0, answer.start) + 2 if ". " in context[: answer.start] else 0
    end = context.find(". ", answer.start + len(answer.text)) + 1 or len(context)
    moved = replace(question, answers=(replace(answer, start=answer.start - start),))
    return Paragraph(context[start:end], (moved,))


def joined(paragraphs: Sequence[Paragraph]) -> Paragraph:
    """One long text, with the first paragraph's questions."""
    return Paragraph("\n\n".join(p.context for p in paragraphs), paragraphs[0].questions)


LENGTHS = {
    "sentence": lambda batch: [shortened(p) for p in batch],
    "paragraph": lambda batch: batch,
    "long": lambda batch: [joined(batch)],
}


def seconds(job: Job, batch: list[Paragraph]) -> float:
    began = time.perf_counter()
    job(batch)
    return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_sample_flags(parser)
    parser.add_argument("--only", nargs="+", choices=INTERFACES, default=["edit_many", "edit", "augment"])
    parser.add_argument("--lengths", nargs="+", choices=LENGTHS, default=list(LENGTHS))
    parser.add_argument("--rounds", type=int, default=6, help=f"Rounds of {ROUND} paragraphs for each cell.")
    args = parser.parse_args()
    mutator, floor = Mutator(args.adversary, device="cpu"), Floor(Settings(args.adversary, args.seed, 0))
    asked = [replace(p, questions=p.questions[:QUESTIONS]) for p in sample(args)]
    asked = [p for p in asked if len(p.questions) == QUESTIONS and any(q.answers for q in p.questions)]

    def floor_job(batch: list[Paragraph]) -> None:
        floor.edit([part for p in batch for part in p.context.split("\n\n")], 0)

    # Every round takes the next paragraphs, so that no cache has seen them until the file is used up.
    fresh = cycle(asked)
    print_row("interface", *(f"{length}: ms, over the floor" for length in args.lengths))
    print_row(*["---"] * (1 + len(args.lengths)))
    for name in args.only:
        job, cells = INTERFACES[name](mutator), []
        for warming in (job, floor_job):
            warming(list(islice(fresh, 2 * ROUND)))
        for length in args.lengths:
            batches = [LENGTHS[length](list(islice(fresh, ROUND))) for _ in range(args.rounds)]
            ours, least = np.array([(seconds(job, batch), seconds(floor_job, batch)) for batch in batches]).T
            mean, low, high = np.exp(bootstrap(np.log(ours / least), range(args.rounds))[:3])
            cells.append(f"{1000 * ours.mean() / len(batches[0]):.0f}, {mean:.2f} ({low:.2f}, {high:.2f})")
        print_row(name, *cells)


if __name__ == "__main__":
    main()
