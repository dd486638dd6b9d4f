"""What the studies share: a seeded sample, and its mutations and scores by `evaluate`'s own code."""

import argparse
import random
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from tta_edit import Mutation, Mutator
from tta_edit.adversary.judge import shipped_judge
from tta_edit.adversary.screening import closed_spans
from tta_edit.data.load import load_paragraphs
from tta_edit.edits.edit import Span
from tta_edit.english.analysis import passages
from tta_edit.evaluation.cases import choose_cases, mutate_cases
from tta_edit.evaluation.intervals import bootstrap
from tta_edit.evaluation.marking import mark
from tta_edit.labels.examples import Paragraph, Question
from tta_edit.models.cache import ReaderCache
from tta_edit.models.protocol import Answerer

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


def answerable(paragraphs: Sequence[Paragraph], each: int | None = None) -> list[Paragraph]:
    return [replace(p, questions=tuple(q for q in p.questions if q.answers)[:each]) for p in paragraphs]


def mutate(mutator: Mutator, paragraphs: Sequence[Paragraph], seed: int) -> list[Asked]:
    """Each question with the paragraph that `augment` would give it."""
    cases = mutate_cases(choose_cases(paragraphs), paragraphs, mutator, 1, seed)
    return [Asked(case.question, *case.variants) for case in cases]


def scores(reader: Answerer, asked: Sequence[Asked]) -> np.ndarray:
    """F1 in points. Answers are kept in `runs/`, since the clean text is read in every study."""
    ANSWERS.parent.mkdir(exist_ok=True)
    with closing(ReaderCache(ANSWERS)) as cache:
        marks = mark(reader, [(mutation.text, question) for question, mutation in asked], cache=cache)
    return np.array([100 * one.f1 for one in marks])


def closed_in(context: str) -> list[Span]:
    """The sentences about which nothing is invented."""
    judge = shipped_judge(torch.device("cpu"))
    spans = ((one.offset, span) for one in passages(context) for span in closed_spans(judge, one))
    return [(start + by, end + by) for by, (start, end) in spans]


def unedited(asked: Sequence[Asked]) -> list[Asked]:
    return [Asked(question, mutation.with_edits(())) for question, mutation in asked]


def interval(values: Iterable[float], groups: Iterable[object]) -> str:
    mean, low, high, _ = bootstrap(values, groups)
    return f"{mean:.1f} ({low:.1f}, {high:.1f})"


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
