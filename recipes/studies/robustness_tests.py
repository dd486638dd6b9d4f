"""What robustness.py scores each reader on."""

import json
import random
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from recipes.studies.robustness_arms import MUTATORS, file_name
from recipes.studies.study import answerable
from tta_edit import Mutator
from tta_edit.atomic import write_whole
from tta_edit.attacks.placing import move_distractors
from tta_edit.data.load import load_paragraphs
from tta_edit.evaluation.cases import choose_cases
from tta_edit.labels.examples import Paragraph, Question

HALVES = ("answerable", "unanswerable")
CROWD, OURS = ("addonesent", "moved", "clean"), ("our-probes", "our-addsent")
#: Rows of each test that is a sample.
HALF_SIZE, ATTACK_SIZE = 400, 300


class Row(NamedTuple):
    question: str
    golds: list[str]
    context: str
    #: The paragraph before any attack, by which intervals group the rows.
    original: str


Tests = dict[str, list[Row]]


def load_test(
    test: str, data: Path, tuning: bool, folder: Path, adversary: str | None, workers: int
) -> list[Row]:
    """Built once, since editing is slow."""
    name = file_name(test, adversary if test in OURS else None)
    path = folder / f"{'tuning' if tuning else 'final'}-{name}.json"
    if not path.exists():
        dev = data / f"squad2-dev-{'tune' if tuning else 'test'}.json"
        if test in CROWD:
            rows = _crowd_test(test, load_paragraphs(data / "addonesent.json"))
        elif test in HALVES:
            rows = _half(test, load_paragraphs(dev))
        else:
            rows = _probed(load_paragraphs(dev), _prober(test, adversary), workers)
        write_whole(path, json.dumps(rows).encode())
    return [Row(*row) for row in json.loads(path.read_text())]


def _row(question: Question, context: str, original: str) -> Row:
    return Row(question.text, [answer.text for answer in question.answers], context, original)


def _crowd_test(test: str, paragraphs: Sequence[Paragraph]) -> list[Row]:
    own = move_distractors(paragraphs) if test == "moved" else paragraphs
    return [
        _row(case.question, case.context, own[case.original[0]].context)
        for case in choose_cases(own)
        if (case.original == case.place) == (test == "clean")
    ]


def _half(half: str, dev: Sequence[Paragraph]) -> list[Row]:
    rows = [_row(q, p.context, p.context) for p in dev for q in p.questions]
    random.Random(0).shuffle(rows)
    return [row for row in rows if bool(row.golds) == (half == "answerable")][:HALF_SIZE]


def _prober(test: str, adversary: str | None) -> Mutator:
    if test == "our-addsent":
        return Mutator(adversary, **MUTATORS["addsent"])
    return Mutator(adversary, forms=Mutator(adversary).repertoire(has_questions=True).forms - {"addsent"})


def _probed(dev: Sequence[Paragraph], mutator: Mutator, workers: int) -> list[Row]:
    """From each paragraph, one of the answerable questions that got a probe, as `augment` edits it."""
    rng, rows = random.Random(0), list[Row]()
    paragraphs = [p for p in answerable(rng.sample(dev, len(dev))) if p.questions]
    with closing(mutator.guarded_many(paragraphs, 1, 0, workers)) as edited:
        for paragraph, (version,) in zip(paragraphs, edited, strict=True):
            offers = [
                _row(question, mutation.text, paragraph.context)
                for question, (mutation, *_) in zip(paragraph.questions, version, strict=True)
                if any(edit.is_probe for edit in mutation.edits)
            ]
            rows += [rng.choice(offers)] if offers else []
            if len(rows) == ATTACK_SIZE:
                break
    return rows
