"""Does the data help? Fine-tune one reader on each arm for one pass, and score it on each test.

What is finished is kept in --folder, so the command can be repeated, or split between processes by --arms.
The wordnet arm needs the nlpaug extra.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from recipes.studies.frozen_blocks import share_frozen_blocks
from recipes.studies.robustness_arms import COPIERS, MIXES, base_questions, training_set
from recipes.studies.robustness_tests import HALVES, Row, Tests, load_tests
from recipes.studies.study import Asked, interval, print_row, scores
from tta_edit import Mutation
from tta_edit.hardening.job import anchor_to
from tta_edit.labels.examples import Answer, Question
from tta_edit.models.learner import Learner
from tta_edit.models.learner_settings import LearnerSettings
from tta_edit.models.reader import DEFAULT_READERS, Reader, ReaderSettings
from tta_edit.training.finetune import Finetuning
from tta_edit.training.finetune_settings import FinetuneSettings

#: Arms that are trained with every seed.
REPEATED = ("control", "augment", "harden")
#: What is compared, besides each arm with the control.
PAIRS = (("augment", "uniform"), ("harden", "addsent"))
FROZEN_STATES = Path("runs/frozen-blocks")

#: By arm and test, a row of F1 scores for each seed.
Scores = dict[str, dict[str, np.ndarray]]


class SharingFinetuning(Finetuning):
    def _learner(self) -> Learner:
        learner = super()._learner()
        if self.learning.reader_layers:
            share_frozen_blocks(learner.model, self.learning.reader_layers, FROZEN_STATES)
        return learner


def trained(arm: str, seed: int, args: argparse.Namespace) -> str:
    """The arm's reader, trained if it is not there yet."""
    if arm == "untuned":
        return args.reader
    folder = args.folder / f"{Path(args.reader).name}-{arm}-{seed}"
    if not folder.exists():
        base = base_questions(args.data, args.questions)
        paragraphs = training_set(arm, base, seed, args.folder)
        learning = LearnerSettings(args.lora_rank, reader_layers=args.layers or None, reader_dropout=0)
        job = SharingFinetuning(args.reader, FinetuneSettings(seed=seed), learning, ReaderSettings())
        anchor = None
        if arm in MIXES:
            anchor = anchor_to(Path(trained("control", seed, args)), base, paragraphs, job, MIXES[arm])
        if anchor and args.layers:
            share_frozen_blocks(anchor.reader.model, args.layers, FROZEN_STATES)
        job.train(paragraphs, folder, label=folder.name, anchor=anchor)
    return str(folder)


def marks(name: str, tests: Tests, args: argparse.Namespace) -> Iterator[np.ndarray]:
    readers = {}
    for test, rows in tests.items():
        abstain = args.abstain and test in HALVES
        if abstain not in readers:
            settings = ReaderSettings(abstain="always-allowed" if abstain else "never", precision="fp32")
            readers[abstain] = Reader(name, settings)
            if args.layers:
                share_frozen_blocks(readers[abstain].model, args.layers, FROZEN_STATES)
        yield scores(readers[abstain], list(map(_asked, rows)))


def _asked(row: Row) -> Asked:
    return Asked(
        Question("", row.question, tuple(Answer(gold, 0) for gold in row.golds)), Mutation(row.context)
    )


def report(found: Scores, tests: Tests) -> None:
    def gain(first: str, second: str, test: str) -> tuple[np.ndarray, list[str]]:
        means = [found[arm][test].mean(axis=0) for arm in (first, second)]
        return means[0] - means[1], [row.original for row in tests[test]]

    print_row("F1", *(f"{name}, n = {len(rows)}" for name, rows in tests.items()))
    print_row(*["---"] * (len(tests) + 1))
    for arm, own in found.items():
        print_row(arm, *(", ".join(f"{run.mean():.1f}" for run in own[test]) for test in tests))
    others = [arm for arm in found if arm not in ("control", "untuned")]
    for first, second in (*((arm, "control") for arm in others), *PAIRS):
        if first in found and second in found:
            print_row(f"{first} minus {second}", *(interval(*gain(first, second, test)) for test in tests))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("data", type=Path, help="The folder with the SQuAD and AddOneSent files.")
    parser.add_argument("--folder", type=Path, default=Path("runs/robustness"), help="One for each setting.")
    parser.add_argument(
        "--arms",
        nargs="+",
        choices=("untuned", *COPIERS, *MIXES),
        default=("control", "uniform", "augment", "addsent", "harden"),
        help="To compare.",
    )
    parser.add_argument("--reader", default=DEFAULT_READERS[1], help="The model that each arm starts from.")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2], help="Other arms take the first.")
    parser.add_argument("--tuning", action="store_true", help="Test on dev-tune alone, with our own attacks.")
    parser.add_argument(
        "--tests",
        nargs="*",
        default=("addonesent", "moved", "clean", "our-edits"),
        help="Also our-addsent, answerable, unanswerable, or a form's name.",
    )
    parser.add_argument("--abstain", action="store_true", help="Allow it on answerable and unanswerable.")
    parser.add_argument("--questions", type=int, default=2400, help="To train on.")
    parser.add_argument("--layers", type=int, default=3, help="Top layers to train; 0 trains all.")
    parser.add_argument("--lora-rank", type=int, default=16, help="0 trains those layers in full.")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    every = load_tests(args.data, "tuning" if args.tuning else "final", args.folder) if args.tests else {}
    if unknown := [test for test in args.tests if test not in every]:
        parser.error(f"there is no test {unknown[0]}: choose from {', '.join(every)}")
    tests = {test: every[test] for test in args.tests}
    found: Scores = {}
    for arm in args.arms:
        seeds = args.seeds if arm in REPEATED else args.seeds[:1]
        runs = [list(marks(trained(arm, seed, args), tests, args)) for seed in seeds]
        found[arm] = {test: np.array(own) for test, *own in zip(tests, *runs, strict=True)}
    report(found, tests)


if __name__ == "__main__":
    main()
