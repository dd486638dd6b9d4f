"""What robustness.py scores each reader on."""

import json
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from recipes.studies.study import answerable, mutate
from tta_edit import Mutation, Mutator
from tta_edit.atomic import write_whole
from tta_edit.attacks.addsent import AddSent
from tta_edit.attacks.placing import move_distractors
from tta_edit.data.load import load_paragraphs
from tta_edit.evaluation.cases import choose_cases
from tta_edit.evaluation.skills import skill_of
from tta_edit.kinds.distractor.registry import BUILT_IN_FORMS
from tta_edit.labels.examples import Paragraph, Question

#: Only these hold unanswerable questions, or are their twin, so only here may a reader abstain.
HALVES = ("answerable", "unanswerable")
#: Rows of each test that is a sample.
HALF_SIZE, ATTACK_SIZE, FORM_SIZE = 400, 300, 120


class Row(NamedTuple):
    question: str
    golds: list[str]
    context: str
    #: The paragraph before any attack, by which intervals group the rows.
    original: str


Tests = dict[str, list[Row]]


def load_tests(data: Path, purpose: str, folder: Path) -> Tests:
    """Built once, since editing is slow. `purpose` is "tuning" or "final"."""
    path = folder / f"{purpose}.json"
    if not path.exists():
        dev = load_paragraphs(data / f"squad2-dev-{'tune' if purpose == 'tuning' else 'test'}.json")
        tests = {} if purpose == "tuning" else _crowd_tests(load_paragraphs(data / "addonesent.json"))
        write_whole(path, json.dumps(tests | _our_attacks(dev) | _halves(dev)).encode())
    return {name: [Row(*row) for row in rows] for name, rows in json.loads(path.read_text()).items()}


def _row(question: Question, context: str, original: str) -> Row:
    return Row(question.text, [answer.text for answer in question.answers], context, original)


def _crowd_tests(paragraphs: Sequence[Paragraph]) -> Tests:
    def rows(own: Sequence[Paragraph], attacked: bool) -> list[Row]:
        return [
            _row(case.question, case.context, own[case.original[0]].context)
            for case in choose_cases(own)
            if (case.original != case.place) == attacked
        ]

    return {
        "addonesent": rows(paragraphs, attacked=True),
        "moved": rows(move_distractors(paragraphs), attacked=True),
        "clean": rows(paragraphs, attacked=False),
    }


def _halves(dev: Sequence[Paragraph]) -> Tests:
    rows = [_row(q, p.context, p.context) for p in dev for q in p.questions]
    random.Random(0).shuffle(rows)
    return {
        half: [row for row in rows if bool(row.golds) == (half == "answerable")][:HALF_SIZE]
        for half in HALVES
    }


def _our_attacks(dev: Sequence[Paragraph]) -> Tests:
    """From each paragraph, a test takes at most one of the questions that it reaches."""
    rng, mutator, tests = random.Random(0), Mutator(), defaultdict(list)
    for paragraph in answerable(rng.sample(dev, len(dev))[:500]):
        offers = list(_attacked(paragraph, mutator))
        one_each = {
            test: (question, mutation) for test, question, mutation in rng.sample(offers, len(offers))
        }
        for test, (question, mutation) in one_each.items():
            tests[test].append(_row(question, mutation.text, paragraph.context))
    return {
        test: rows[: FORM_SIZE if test in BUILT_IN_FORMS else ATTACK_SIZE] for test, rows in tests.items()
    }


def _attacked(paragraph: Paragraph, mutator: Mutator) -> Iterator[tuple[str, Question, Mutation]]:
    """`augment`'s default output where it has a distractor, our AddSent, and each form alone."""
    for question, mutation in mutate(mutator, [paragraph], 0):
        if any(edit.kind == "distractor" for edit in mutation.edits):
            yield "our-edits", question, mutation
        if attack := AddSent("random", "varied")(paragraph.context, question, 0):
            yield "our-addsent", question, attack
    for form, versions in mutator.guarded_apart(paragraph, skill_of, seed=0).items():
        for question, (mutation, *_) in zip(paragraph.questions, versions, strict=True):
            if form in BUILT_IN_FORMS and mutation.edits:
                yield form, question, mutation
