"""The time from starting `tta-edit edit` to its first result, and to its end. Run nothing else."""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from tta_edit.evaluation.intervals import bootstrap

TEXT = "The Lindau mill opened in 1851. Farmers bought large amounts of flour there, and quickly sold it."
MEASURES = ("seconds to the first result", "seconds to the end", "CPU seconds")


def timed(checkout: Path) -> tuple[float, float, float]:
    command = [sys.executable, "-u", "-m", "tta_edit.cli", "edit", TEXT, "--seed", "0"]
    # An installed package is compiled once, not at each start.
    settings = {**os.environ, "PYTHONPATH": str(checkout), "PYTHONDONTWRITEBYTECODE": ""}
    began, used = time.perf_counter(), cpu_seconds()
    with subprocess.Popen(command, cwd=checkout, env=settings, stdout=subprocess.PIPE) as process:
        assert process.stdout
        process.stdout.readline()
        first = time.perf_counter()
    if process.returncode:
        sys.exit(f"the command failed in {checkout}")
    return first - began, time.perf_counter() - began, cpu_seconds() - used


def cpu_seconds() -> float:
    used = os.times()
    return used.children_user + used.children_system


def print_means(name: str, values: np.ndarray) -> None:
    """Geometric means, a column for each measure."""
    estimates = (np.exp(bootstrap(np.log(column), range(len(column)))[:3]) for column in values.T)
    print(f"| {name} |", " | ".join("{:.2f} ({:.2f}, {:.2f})".format(*one) for one in estimates), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", type=Path, help="Another checkout, which takes turns with this one.")
    parser.add_argument("--runs", type=int, default=10, help="After one that fills the caches.")
    args = parser.parse_args()
    if args.runs < 1:
        parser.error("give 1 or more runs")
    checkouts = {"this checkout": Path(__file__).parents[2]}
    if args.against:
        if not (args.against / "tta_edit").is_dir():
            parser.error(f"{args.against} holds no tta_edit: give the root of a checkout")
        checkouts["the other"] = args.against.resolve()
    seconds = np.array([list(map(timed, checkouts.values())) for _ in range(args.runs + 1)])[1:]
    print(f"| {args.runs} runs |", " | ".join(MEASURES), "|")
    print("| --- " * (len(MEASURES) + 1) + "|")
    for column, name in enumerate(checkouts):
        print_means(name, seconds[:, column])
    if args.against:
        print_means("this over the other", seconds[:, 0] / seconds[:, 1])


if __name__ == "__main__":
    main()
