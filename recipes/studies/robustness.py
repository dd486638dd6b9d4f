"""Does the data help? Fine-tune one reader on each arm for one pass, and score it on each test.

What is finished is kept in --folder, so the command can be repeated, or split between processes by --arms.
"""

import argparse
import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from recipes.studies.frozen_blocks import share_frozen_blocks
from recipes.studies.robustness_arms import base_questions, file_name, mix_of, training_set
from recipes.studies.robustness_tests import CROWD, HALVES, OURS, Row, Tests, load_test
from recipes.studies.rows import write_rows
from recipes.studies.study import Asked, interval, print_row, scores
from tta_edit import InputError, Mutation, Mutator
from tta_edit.hardening.job import anchor_to
from tta_edit.hardening.mixing import Mixer
from tta_edit.labels.examples import Answer, Question
from tta_edit.models.learner import Learner
from tta_edit.models.learner_settings import LearnerSettings
from tta_edit.models.reader import DEFAULT_READERS, Reader, ReaderSettings
from tta_edit.training.finetune import Finetuning
from tta_edit.training.finetune_settings import FinetuneSettings

#: What is compared, besides each arm with the control.
PAIRS = (("augment", "uniform"), ("augment", "addsent"), ("harden", "addsent"))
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
    name = f"{file_name(arm, None if arm == 'control' else args.adversary)}-{seed}"
    folder, rows = args.folder / f"{Path(args.reader).name}-{name}", args.folder / f"{name}.jsonl"
    if not folder.exists():
        base = base_questions(args.data, args.questions)
        learning = LearnerSettings(args.lora_rank, reader_layers=args.layers or None, reader_dropout=0)
        job = SharingFinetuning(args.reader, FinetuneSettings(seed=seed), learning, ReaderSettings())
        anchor = None
        if mix := mix_of(arm):
            # The edits are noted in the folder, where the other arms of `harden` find them.
            mixed = Mixer(Mutator(args.adversary), mix, seed, args.folder, args.workers).mixed(base)
            print(name, mixed.counts, flush=True)
            write_rows(paragraphs := mixed.paragraphs, rows)
            anchor = anchor_to(Path(trained("control", seed, args)), mixed, job, mix.anchor_weight)
        else:
            paragraphs = training_set(arm, base, seed, rows, args.adversary, args.workers)
        if anchor and args.layers:
            share_frozen_blocks(anchor.reader.model, args.layers, FROZEN_STATES)
        job.train(paragraphs, folder, label=folder.name, anchor=anchor)
    return str(folder)


def marks(name: str, tests: Tests, args: argparse.Namespace) -> Iterator[np.ndarray]:
    settings = ReaderSettings(abstain="always-allowed" if args.abstain else "never", precision="fp32")
    for rows in tests.values():
        reader = Reader(name, settings)
        if args.layers:
            share_frozen_blocks(reader.model, args.layers, FROZEN_STATES)
        yield scores(reader, list(map(_asked, rows)))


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
        default=("control", "uniform", "augment", "addsent", "harden"),
        help="Also untuned, or harden with other settings, as in harden:anchor_weight=2,restated_share=0.",
    )
    parser.add_argument("--reader", default=DEFAULT_READERS[1], help="The model that each arm starts from.")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0], help="Each arm is trained with each.")
    parser.add_argument(
        "--adversary", help="A run's folder, for the arms and our tests. None is the shipped."
    )
    parser.add_argument("--workers", type=int, default=1, help="Processes that edit.")
    parser.add_argument("--tuning", action="store_true", help="Test on dev-tune alone, with our own attacks.")
    parser.add_argument(
        "--tests",
        nargs="*",
        choices=(*CROWD, *OURS, *HALVES),
        help="None means the first five, or with --tuning, our two and answerable.",
    )
    parser.add_argument("--test-rows", type=int, metavar="N", help="Score a seeded sample of each test.")
    parser.add_argument("--abstain", action="store_true", help="Let the readers give no answer.")
    parser.add_argument("--questions", type=int, default=2400, help="To train on.")
    parser.add_argument("--layers", type=int, default=3, help="Top layers to train; 0 trains all.")
    parser.add_argument("--lora-rank", type=int, default=16, help="0 trains those layers in full.")
    args = parser.parse_args()
    if args.tests is None:
        args.tests = (*OURS, "answerable") if args.tuning else (*CROWD, *OURS)
    if args.tuning and (final := set(args.tests).intersection(CROWD)):
        parser.error(f"{min(final)} is for reported figures: leave it out, or leave out --tuning")
    if args.test_rows is not None and args.test_rows < 1:
        parser.error("--test-rows must be 1 or more")
    try:
        for arm in args.arms:
            mix_of(arm)
    except (InputError, ValueError) as error:
        parser.error(f"--arms: {error}")
    args.folder.mkdir(parents=True, exist_ok=True)
    tests = {}
    for test in args.tests:
        rows = load_test(test, args.data, args.tuning, args.folder, args.adversary, args.workers)
        is_cut = args.test_rows and args.test_rows < len(rows)
        tests[test] = random.Random(0).sample(rows, args.test_rows) if is_cut else rows
    found: Scores = {}
    for arm in args.arms:
        runs = [list(marks(trained(arm, seed, args), tests, args)) for seed in args.seeds]
        found[arm] = {test: np.array(own) for test, *own in zip(tests, *runs, strict=True)}
    report(found, tests)


if __name__ == "__main__":
    main()
