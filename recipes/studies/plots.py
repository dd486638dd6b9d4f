"""Draw a co-training run's log."""

import argparse
import json
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

PANELS = {
    "the readers' loss": ("reader1/loss", "reader2/loss"),
    "distractors a paragraph": ("A/edits/distractor", "B/edits/distractor"),
    "swaps a paragraph": ("A/edits/swap", "B/edits/swap"),
    "the judge's accuracy": ("judge/accuracy",),
}
SMOOTHING = 10


def plot_log(run: Path, path: Path) -> None:
    log = [json.loads(line) for line in (run / "log.jsonl").read_text().splitlines()]
    figure = Figure(figsize=(3 * len(PANELS), 2.6), layout="constrained")
    for panel, (title, keys) in zip(figure.subplots(1, len(PANELS)), PANELS.items(), strict=True):
        for key in keys:
            means = np.convolve(
                [line.get(key, np.nan) for line in log], np.ones(SMOOTHING) / SMOOTHING, "valid"
            )
            panel.plot(np.arange(len(means)) + SMOOTHING, means, label=key.split("/")[0])
        panel.set_title(title, fontsize="medium")
        panel.set_ylim(0, 1.1 * panel.get_ylim()[1])
        panel.legend()
    figure.supxlabel(f"step, with means over {SMOOTHING}", fontsize="medium")
    figure.savefig(path, dpi=90)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("image", type=Path)
    args = parser.parse_args()
    plot_log(args.run, args.image)
