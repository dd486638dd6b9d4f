"""Each reader's profile, by `evaluate`'s own code, kept as JSON and drawn as one plot.

Without DATA, it draws the figures that are already kept.
"""

import argparse
import json
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

import tta_edit
from tta_edit.atomic import write_whole

READERS = (
    "deepset/roberta-base-squad2",
    "distilbert/distilbert-base-uncased-distilled-squad",
    "google/flan-t5-small",
    "google/flan-t5-base",
)
FEWEST = 10
PANELS = {"f1": "F1", "contains": "contains the gold answer and no false one"}


def measure(args: argparse.Namespace) -> dict[str, Any]:
    result = tta_edit.evaluate(
        args.data,
        args.reader or READERS,
        args.adversary,
        only="answerable",
        max_questions=args.questions,
        profile_questions=args.questions,
        seed=args.seed,
    )
    print(result)
    whole = result.to_dict()
    readers = {
        reader["name"]: {
            "metric": reader["metric"],
            "clean": {name: reader["scores"]["answerable"]["clean"][name] for name in PANELS},
            "skills": {
                "all edits": {"n": whole["questions"], "drop": reader["scores"]["answerable"]["drop"]},
                **reader["profile"],
            },
        }
        for reader in whole["readers"]
    }
    for own in (own for reader in readers.values() for own in reader["skills"].values()):
        own.pop("example", None)  # It quotes the data.
        own["drop"] = {name: own["drop"][name] for name in PANELS}
    return {"data": Path(args.data).name, "seed": args.seed, "readers": readers}


def draw(figures: dict[str, Any], path: Path) -> None:
    readers = figures["readers"]
    whole, *parts = next(iter(readers.values()))["skills"].items()
    skills = dict([whole, *(part for part in parts if part[1]["n"] >= FEWEST)])
    figure = Figure(figsize=(9, 0.52 * len(skills) + 1.8), layout="constrained")
    panels = figure.subplots(1, len(PANELS), sharex=True, sharey=True)
    for panel, (metric, title) in zip(panels, PANELS.items(), strict=True):
        for number, (name, reader) in enumerate(readers.items()):
            drops = [reader["skills"][skill]["drop"][metric] for skill in skills]
            mean, low, high = (np.array([x[end] for x in drops], float) for end in ("mean", "low", "high"))
            heights = np.arange(len(skills)) + 0.7 * ((number + 0.5) / len(readers) - 0.5)
            clean = ", ".join(f"{reader['clean'][one]['mean']:.0f}" for one in PANELS)
            style = {"fmt": "osD^v"[number % 5], "markersize": 4, "label": f"{Path(name).name} ({clean})"}
            panel.errorbar(mean, heights, xerr=np.abs([mean - low, high - mean]), **style)
        for row in range(0, len(skills), 2):
            panel.axhspan(row - 0.5, row + 0.5, color="0.95", zorder=0)
        panel.axvline(0, color="grey", linewidth=0.8)
        panel.set_title(title, fontsize="medium")
        panel.set_xlabel("drop in points, with 95% intervals")
    panels[0].set_yticks(range(len(skills)), [f"{skill}, n = {own['n']}" for skill, own in skills.items()])
    panels[0].set_ylim(len(skills) - 0.5, -0.5)
    handles, labels = panels[0].get_legend_handles_labels()
    title = "reader (its two scores on clean text)"
    figure.legend(handles, labels, loc="outside lower center", ncols=2, title=title, frameon=False)
    figure.savefig(path, dpi=90)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", metavar="DATA", help="A file of questions.")
    parser.add_argument("--reader", action="append", help=f"By default {', '.join(READERS)}.")
    parser.add_argument("--adversary", default="shipped")
    parser.add_argument("--questions", type=int, default=300, help="A seeded sample of answerable ones.")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--figures", type=Path, default=Path("runs/profiles.json"))
    parser.add_argument("--plot", type=Path, default=Path("runs/profiles.png"))
    args = parser.parse_args(arguments)
    if args.data:
        args.figures.parent.mkdir(exist_ok=True)
        write_whole(args.figures, json.dumps(measure(args)).encode() + b"\n")
    draw(json.loads(args.figures.read_bytes()), args.plot)


if __name__ == "__main__":
    main()
