"""Short runs that each change one term of the loss. Other studies take their folders as arms."""

import argparse
from pathlib import Path
from typing import Any

import tta_edit

RUNS: dict[str, dict[str, Any]] = {
    "default": {},
    "lambda-1": {"enemy_weight": 1},
    "lambda-2": {"enemy_weight": 2},
    "mu-0": {"judge_weight": 0},
    "mu-4": {"judge_weight": 4},
}
#: The runs meet the same paragraphs, so only the first pays for the readers.
SHORT: dict[str, Any] = {
    "init_from": "scratch",
    "max_steps": 50,
    "max_paragraphs": 400,
    "dev_questions": 0,
    "cache": "runs/losses.sqlite",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="+", help="The files to train on.")
    parser.add_argument("--runs", nargs="+", choices=RUNS, default=list(RUNS))
    args = parser.parse_args()
    for name in args.runs:
        tta_edit.train(args.data, output_dir=Path("runs", name), resume=True, **SHORT, **RUNS[name])


if __name__ == "__main__":
    main()
