"""What the measuring recipes share: a seeded sample, its mutations, and readers that remember."""

import argparse
import hashlib
import random
import sqlite3
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tta_edit import Mutation, Mutator
from tta_edit.data.load import load_paragraphs
from tta_edit.evaluation.intervals import bootstrap
from tta_edit.evaluation.metrics import f1
from tta_edit.labels.examples import Paragraph, Question
from tta_edit.models.reader import Item, Reader

ANSWERS = Path("runs/answers.sqlite")


class Asked(NamedTuple):
    question: Question
    mutation: Mutation


def add_sample_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", help="A SQuAD file.")
    parser.add_argument("--adversary", help="A run's folder. By default the shipped adversary.")
    parser.add_argument("--paragraphs", type=int, help="A seeded sample of this many. By default all.")
    parser.add_argument("--seed", type=int, default=0)


def sample(args: argparse.Namespace) -> list[Paragraph]:
    paragraphs = load_paragraphs(args.data)
    random.Random(args.seed).shuffle(paragraphs)
    return paragraphs[: args.paragraphs]


def mutate(mutator: Mutator, paragraphs: Sequence[Paragraph], seed: int) -> list[Asked]:
    """Each question with the paragraph that `augment` would give it."""
    asked = []
    for paragraph in paragraphs:
        variants = mutator.guarded(paragraph, seed=seed)
        for number, question in enumerate(paragraph.questions):
            mutation = variants[0][number].mutation if variants else Mutation(paragraph.context)
            asked.append(Asked(question, mutation))
    return asked


def scores(reader: Reader, asked: Sequence[Asked]) -> np.ndarray:
    """F1 in points. Answers are kept in `runs/`, since the clean text is read in every study."""
    ANSWERS.parent.mkdir(exist_ok=True)
    items = [Item(question.text, mutation.text) for question, mutation in asked]
    model = reader.fingerprint, reader.can_abstain
    keys = {item: hashlib.sha256(ascii((model, item)).encode()).hexdigest() for item in items}
    with sqlite3.connect(ANSWERS, timeout=600) as database:
        database.execute("CREATE TABLE IF NOT EXISTS answers (key TEXT PRIMARY KEY, text TEXT)")
        known = dict(database.execute("SELECT key, text FROM answers").fetchall())
        missing = [item for item, key in keys.items() if key not in known]
        new = {keys[item]: reading.text for item, reading in zip(missing, reader.read(missing), strict=True)}
        database.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?)", new.items())
    known |= new
    golds = [[answer.text for answer in question.answers] for question, _ in asked]
    return np.array([100 * f1(known[keys[item]], gold) for item, gold in zip(items, golds, strict=True)])


def unedited(asked: Sequence[Asked]) -> list[Asked]:
    return [Asked(question, mutation.with_edits(())) for question, mutation in asked]


def interval(values: Iterable[float], groups: Iterable[object]) -> str:
    mean, low, high, _ = bootstrap(values, groups)
    return f"{mean:.1f} ({low:.1f}, {high:.1f})"


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
