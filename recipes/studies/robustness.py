"""Does the data help? Fine-tune one reader on each arm for equal steps, and score it on each test.

What is finished is kept in --folder, so the command can be repeated, or split between processes by --arms.
The wordnet arm needs the nlpaug extra.

`--tests hardening` is the study of `harden`: by default, its own arms take one pass over 2,400 questions.
"""

import argparse
import json
import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from recipes.studies.plots import plot_gains
from recipes.studies.robustness_data import (
    MIXES,
    MUTATORS,
    PERTURBATIONS,
    UNANSWERABLE_SHARE,
    augmented,
    base_questions,
    final_tests,
    hardening_tests,
    training_set,
    tuning_tests,
)
from recipes.studies.rows import write_rows
from recipes.studies.study import Asked, interval, print_row, scores
from tta_edit import Mutation
from tta_edit.atomic import write_whole
from tta_edit.augmenting.decoys import decoy_ids
from tta_edit.data.load import load_paragraphs
from tta_edit.evaluation.intervals import bootstrap
from tta_edit.labels.examples import Answer, Question
from tta_edit.models.learner_settings import LearnerSettings
from tta_edit.models.reader import DEFAULT_READERS, Reader, ReaderSettings
from tta_edit.training.config import TrainConfig
from tta_edit.training.finetune import finetune
from tta_edit.training.finetune_settings import FinetuneSettings
from tta_edit.training.loop import train

READER = DEFAULT_READERS[1]
BATCH = 8
CO_TRAINED_PARAGRAPHS = 2000
#: Arms that are trained with three seeds.
REPEATED = ("clean", "team", "augment", "harden")
ARMS = ("untuned", "clean", "wordnet", "uniform", "team", "addsent", "co-training")
#: What `--tests hardening` has in place of the usual defaults.
HARDENING = {
    "arms": ("clean", "augment", "augment-uniform", "addsent-varied", *MIXES),
    "steps": 2400 // BATCH,
    "folder": Path("runs/hardening"),
}
#: What is compared, besides each arm with the clean one.
PAIRS = (
    ("team", "uniform"),
    ("co-training", "untuned"),
    ("augment", "augment-uniform"),
    ("harden", "addsent-varied"),
)

Tests = dict[str, tuple[list[Asked], list[str]]]


def co_train(run: Path, seed: int, args: argparse.Namespace) -> None:
    """Two copies of the reader, so that one run also tests stability and symmetry."""
    questions = args.folder / "questions.jsonl"
    write_rows(base_questions(args.data, CO_TRAINED_PARAGRAPHS), questions)
    config = TrainConfig(
        data=(str(questions),),
        output_dir=str(run),
        init_from="shipped",
        co_train=True,
        reader=(args.reader, args.reader),
        learning=LearnerSettings(reader_lora_rank=8, reader_layers=args.layers),
        max_steps=args.steps,
        batch_size=math.ceil(CO_TRAINED_PARAGRAPHS / args.steps),
        save_steps=10,
        learning_rate=5e-4,
        lora_learning_rate=1e-4,
        seed=seed,
    )
    train(config, resume=True)


def model(arm: str, seed: int, args: argparse.Namespace) -> str:
    """The arm's reader, trained if it is not there yet."""
    if arm == "untuned":
        return args.reader
    run = args.folder / f"{arm}-{seed}"
    folder = run / "reader-2" if arm == "co-training" else run
    if folder.exists():
        return str(folder)
    learning = LearnerSettings(reader_layers=args.layers, reader_learning_rate=args.rate, reader_dropout=0)
    if arm == "co-training":
        co_train(run, seed, args)
        return str(folder)
    settings = FinetuneSettings(max_steps=args.steps, batch_size=BATCH, seed=seed)
    if arm in MUTATORS:
        path = augmented(arm, args.data, args.folder)
        settings = replace(settings, unanswerable=UNANSWERABLE_SHARE, decoys=0.6)
        paragraphs, decoys = load_paragraphs(path), decoy_ids(path)
    else:
        base = base_questions(args.data, args.steps * BATCH)
        paragraphs, decoys = training_set(arm, base, seed, args.folder), set()
    finetune(paragraphs, args.reader, folder, settings, learning, decoy_ids=decoys, resume=True)
    return str(folder)


def load_tests(args: argparse.Namespace) -> Tests:
    """Built once, since AddAny's search is slow."""
    path = args.folder / f"{args.tests}-{args.size}.json"
    if not path.exists():
        if args.tests == "final":
            tests = final_tests(args.data, args.size, args.reader)
        else:
            tests = (tuning_tests if args.tests == "tuning" else hardening_tests)(args.data, args.size)
        rows = {
            name: [(q.text, [a.text for a in q.answers], m.text, g) for (q, m), g in zip(*test, strict=True)]
            for name, test in tests.items()
        }
        write_whole(path, json.dumps(rows).encode())
    return {
        name: (
            [
                Asked(Question("", q, tuple(Answer(a, 0) for a in golds)), Mutation(text))
                for q, golds, text, _ in rows
            ],
            [group for *_, group in rows],
        )
        for name, rows in json.loads(path.read_text()).items()
    }


def marks(name: str, tests: Tests) -> dict[str, np.ndarray]:
    """Only dev-test has unanswerable questions, so only there may a fine-tuned reader abstain."""
    forced = Reader(name, ReaderSettings(abstain="never"))
    free = forced if name == READER else Reader(name, ReaderSettings(abstain="always-allowed"))
    return {test: scores(free if "dev-test" in test else forced, asked) for test, (asked, _) in tests.items()}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("data", type=Path, help="The folder with the SQuAD and AddSent files.")
    parser.add_argument("--folder", type=Path, default=Path("runs/robustness"), help="One for each setting.")
    arms = dict.fromkeys((*ARMS, *PERTURBATIONS, *MIXES))
    parser.add_argument("--arms", nargs="+", choices=arms, default=ARMS, help="To compare.")
    parser.add_argument("--reader", default=READER, help="The model that each arm starts from.")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2], help="Other arms take the first.")
    parser.add_argument(
        "--tests", choices=("tuning", "final", "hardening"), default="final", help="Tune on the first alone."
    )
    parser.add_argument("--size", type=int, default=200, help="Rows of each main test.")
    parser.add_argument("--steps", type=int, default=100, help=f"Of {BATCH} questions each.")
    parser.add_argument("--layers", type=int, default=3, help="Top layers to train; 0 trains all.")
    parser.add_argument("--rate", type=float, default=5e-5, help="The learning rate.")
    parser.add_argument("--plot", type=Path, metavar="IMAGE", help="Draw the gains on the first three tests.")
    if parser.parse_args().tests == "hardening":
        parser.set_defaults(**HARDENING)
    args = parser.parse_args()
    args.layers = args.layers or None
    args.folder.mkdir(parents=True, exist_ok=True)
    models = {
        arm: [model(arm, s, args) for s in args.seeds[: None if arm in REPEATED else 1]] for arm in args.arms
    }
    tests = load_tests(args)
    runs = {arm: [marks(name, tests) for name in names] for arm, names in models.items()}
    means = {arm: {t: np.mean([run[t] for run in runs[arm]], axis=0) for t in tests} for arm in runs}
    print_row("F1", *(f"{name}, n = {len(asked)}" for name, (asked, _) in tests.items()))
    print_row(*["---"] * (len(tests) + 1))
    for arm in runs:
        print_row(arm, *(", ".join(f"{run[test].mean():.1f}" for run in runs[arm]) for test in tests))
    others = [arm for arm in runs if arm not in ("clean", "untuned")]
    pairs = [*((arm, "clean") for arm in others), *PAIRS]
    for first, second in (pair for pair in pairs if set(pair) <= runs.keys()):
        gains = (
            interval(means[first][test] - means[second][test], groups) for test, (_, groups) in tests.items()
        )
        print_row(f"{first} minus {second}", *gains)
    if args.plot:
        drawn = {
            test: {arm: bootstrap(means[arm][test] - means["clean"][test], groups) for arm in others}
            for test, (_, groups) in list(tests.items())[:3]
        }
        plot_gains(drawn, args.plot)


if __name__ == "__main__":
    main()
