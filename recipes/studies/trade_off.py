"""Plot the strength of some runs against the validity of their distractors, which `validity` has tallied."""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from recipes.studies import arms
from recipes.studies.study import add_sample_flags, answerable, mutate, sample, scores, unedited
from recipes.studies.validity import tallied, wilson
from tta_edit.evaluation.intervals import bootstrap
from tta_edit.models.reader import Reader


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_sample_flags(parser)
    parser.add_argument("--reader", required=True)
    parser.add_argument("--arms", nargs="+", required=True, help=arms.HELP)
    parser.add_argument("--each", type=int, help="The most questions of one paragraph.")
    parser.add_argument("--labels", type=Path, required=True)
    parser.add_argument("--plot", type=Path, required=True)
    args = parser.parse_args()
    paragraphs, reader, verdicts = (
        answerable(sample(args), args.each),
        Reader(args.reader),
        tallied(args.labels),
    )
    figure = Figure(figsize=(5, 3.2), layout="constrained")
    panel = figure.subplots()
    for name in args.arms:
        with arms.arm(name) as mutator:
            asked = mutate(mutator, paragraphs, args.seed)
        drops = scores(reader, unedited(asked)) - scores(reader, asked)
        counts = verdicts[Path(args.data).stem, name, "probe", ""]
        x = np.array(wilson(counts["ok"], counts.total()))
        y = np.array(bootstrap(drops, (mutation.source for _, mutation in asked))[:3])
        x_error, y_error = (abs(figures[1:, None] - figures[0]) for figures in (x, y))
        panel.errorbar(x[0], y[0], y_error, x_error, fmt="o", label=Path(name).name.replace("mu-", "μ = "))
    panel.set(xlabel="sound distractors, %", ylabel="F1 taken", ylim=(0, None))
    panel.legend()
    figure.savefig(args.plot, dpi=90)


if __name__ == "__main__":
    main()
