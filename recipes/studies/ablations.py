"""Short runs that each change one term of the loss. `strength` and `validity` take their folders as arms."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

from tta_edit.models.reader import Reader
from tta_edit.training.config import TrainConfig, load_config
from tta_edit.training.credit import CreditAssigner
from tta_edit.training.loop import train

RUNS: dict[str, dict[str, Any]] = {
    "mu-0": {"judge_weight": 0},
    "mu-1": {"judge_weight": 1},
    "mu-4": {"judge_weight": 4, "edit_reward": 0.8},
    "no-guard": {"guard": False},
    "no-guard-no-ally": {"guard": False, "ally_weight": 0},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="+", help="The files to train on.")
    parser.add_argument("--steps", type=int, default=60)
    parser.add_argument("--runs", nargs="+", choices=RUNS, default=list(RUNS))
    args = parser.parse_args()
    readers = [Reader(name) for name in TrainConfig.reader]
    short = {"max_steps": args.steps, "max_paragraphs": 8 * args.steps, "judge_warmup_steps": 10}
    base = load_config(Path(__file__).parents[1] / "shipped.yaml", {"data": args.data, **short})
    known: dict[str, Any] = {}

    def proposals(assigner: CreditAssigner, context: str, analyse: Any = CreditAssigner.proposals) -> Any:
        """Every run has the same candidates, so each paragraph is analysed once for all."""
        if context not in known:
            known[context] = analyse(assigner, context)
        return known[context]

    with patch.object(CreditAssigner, "proposals", proposals):
        for name in args.runs:
            folder = Path("runs", name)
            if not (folder / "adversary.json").exists():
                train(replace(base, output_dir=str(folder), **RUNS[name]), resume=True, readers=readers)


if __name__ == "__main__":
    main()
