"""The arithmetic of evaluation, on a reader whose answers are known."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tta_edit import Edit, Mutation
from tta_edit.evaluation import metrics
from tta_edit.evaluation.cases import Case, Trial, choose_cases
from tta_edit.evaluation.intervals import bootstrap
from tta_edit.evaluation.result import score_readers
from tta_edit.labels.examples import Answer, Paragraph, Question
from tta_edit.models.reader import Reading


class WordReader:
    """Answers with the context's word at one position."""

    can_abstain, cache_key = False, None

    def __init__(self, position):
        self.name, self.position, self.seen = f"word {position}", position, []

    def read(self, items):
        self.seen += items
        return [Reading(item.context.split()[self.position], None, 0.0) for item in items]


def paragraph(context, *ids):
    return Paragraph(
        context, tuple(Question(name, "Which?", (Answer("right", context.index("right")),)) for name in ids)
    )


@pytest.mark.parametrize(
    ("prediction", "golds", "exact", "f1"),
    [
        ("The  Mill.", ["mill"], 1, 1),
        ("old mill", ["river", "the mill on stilts"], 0, 0.4),
        ("mill mill", ["mill"], 0, 2 / 3),
        ("1,000", ["1000"], 1, 1),
        ("cafe\u0301", ["caf\u00e9"], 1, 1),
        ("north-east", ["north east"], 0, 0),
        ("", [], 1, 1),
        ("mill", [], 0, 0),
        ("", ["mill"], 0, 0),
        ("", ["the", "mill"], 0, 0),
        ("an", ["."], 1, 1),
    ],
)
def test_official_metrics(prediction, golds, exact, f1):
    assert metrics.exact(prediction, golds) == exact
    assert metrics.f1(prediction, golds) == pytest.approx(f1)


@settings(derandomize=True)
@given(st.text("ab the.", max_size=12), st.text("ab the.", max_size=12))
def test_f1_is_symmetric_and_at_least_exact_match(first, second):
    assert metrics.exact(first, [second]) <= metrics.f1(first, [second]) == metrics.f1(second, [first]) <= 1


def test_the_interval_has_the_width_that_theory_gives():
    values = np.random.default_rng(0).normal(5, 2, 400)
    estimate = bootstrap(values, range(400), seed=1)
    assert (estimate.mean, estimate.n) == (pytest.approx(values.mean()), 400)
    assert estimate.high - estimate.low == pytest.approx(2 * 1.96 * values.std() / 20, rel=0.1)


def test_copies_within_a_group_do_not_narrow_the_interval():
    values = np.random.default_rng(0).random(30)
    copied = bootstrap(np.repeat(values, 10), np.repeat(range(30), 10), seed=1)
    assert copied[:3] == pytest.approx(bootstrap(values, range(30), seed=1)[:3])


def test_one_group_gives_no_interval():
    estimate = bootstrap([0, 1], ["a", "a"])
    assert estimate.mean == 0.5 and math.isnan(estimate.low)


def test_the_worst_case_is_over_copies_or_else_the_original():
    paragraphs = [
        paragraph("right", "fooled", "lone"),
        paragraph("wrong right", "fooled-high-conf-turk1", "helped", "orphan-tta1"),
        paragraph("right too", "fooled-high-conf-turk0", "helped-tta1", "orphan-tta2"),
    ]
    (scores,) = score_readers([WordReader(0)], choose_cases(paragraphs), worst_case=True).scores
    assert scores["overall"]["clean"]["f1"].mean == 100 * 5 / 8
    worst = scores["worst_case"]["clean"]["f1"]
    assert (worst.mean, worst.n) == (50, 4)


def test_drops_and_differences_are_paired_and_nothing_is_read_twice():
    mutations = {"right": ("wrong right", "right wrong"), "right or right": ("right or right",)}
    cases = []
    for number, (context, texts) in enumerate(mutations.items()):
        trials = tuple(Trial(Mutation(context, (Edit("any", 0, len(context), text),))) for text in texts)
        cases.append(Case(paragraph(context, "q").questions[0], context, (number, 0), (number, 0), trials))
    first, last = WordReader(0), WordReader(-1)
    summary = score_readers([first, last], cases, worst_case=True, adversaries=["any"])
    assert summary.scores[0]["overall"]["drop"]["f1"] == (25, 0, 50, 2)
    assert summary.scores[0]["worst_case"]["drop"]["f1"].mean == 50
    assert summary.differences[0]["overall"]["drop"]["f1"] == (0, 0, 0, 2)
    assert summary.changed == 1
    assert len(first.seen) == 4


def test_a_subset_is_seeded_and_can_keep_families_whole():
    paragraphs = [paragraph("right", f"q{n}", f"q{n}-tta1") for n in range(50)]

    def ids(**options):
        return [case.question.id for case in choose_cases(paragraphs, max_questions=10, **options)]

    assert len(ids(seed=1)) == 10
    assert ids(seed=1) == ids(seed=1) != ids(seed=2)
    families = ids(whole_families=True)
    assert len(families) == 20 and families[1::2] == [f"{name}-tta1" for name in families[::2]]
