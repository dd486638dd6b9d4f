"""The questions to train on and those to test on, with no text in common and no copy among them."""

import logging
from collections.abc import Callable
from dataclasses import dataclass

from tta_edit.data.augment import within_limit
from tta_edit.data.ids import find_originals
from tta_edit.data.load import Data, name_of, paragraphs_of, records_in, surveyed, with_ids
from tta_edit.data.options import ReadOptions
from tta_edit.data.records import Record
from tta_edit.data.survey import counted
from tta_edit.errors import InputError
from tta_edit.evaluation.cases import by_paragraph, choose_cases
from tta_edit.evaluation.printing import FEWEST
from tta_edit.hardening.settings import HardenSettings
from tta_edit.labels.examples import Paragraph, Question
from tta_edit.splitting.sides import TEST, TRAIN
from tta_edit.splitting.split import split_records
from tta_edit.training.held_out import questions_in, unseen, with_questions

logger = logging.getLogger(__name__)

#: The intervals resample paragraphs.
FEWEST_PARAGRAPHS = 5
#: Below this many answerable questions, an interval is about ten points wide.
SMALL_TEST = 200


@dataclass(frozen=True)
class Sides:
    train: list[Paragraph]
    test: list[Paragraph]
    steps: int


def choose_sides(data: Data, dev: Data | None, settings: HardenSettings, options: ReadOptions) -> Sides:
    name, records = name_of(data), _read(data, options)
    if dev is None:
        labelled, _, parts = split_records(name, records, settings)
        is_original = _original_test(name, paragraphs_of(labelled))
        train, test = (with_questions(paragraphs_of(parts[side]), is_original) for side in (TRAIN, TEST))
    else:
        given, held_out = paragraphs_of(with_ids(records)), paragraphs_of(with_ids(_read(dev, options)))
        train = with_questions(given, _original_test(name, given))
        test = with_questions(held_out, _original_test(name_of(dev), held_out))
        test = unseen(test, given, name_of(dev), settings.similarity)
    test = _sample(test, settings.test_questions, settings.seed)
    _require_enough(train, test, "a larger --dev" if dev is not None else "a larger --test-size")
    steps = settings.steps(len(questions_in(train)))
    # A short run meets only some of the questions, and the others need no editing.
    return Sides(_sample(train, steps * settings.batch_size, settings.seed), test, steps)


def _read(data: Data, options: ReadOptions) -> list[Record]:
    return surveyed(name_of(data), within_limit(records_in(data, options)))


def _original_test(name: str, paragraphs: list[Paragraph]) -> Callable[[Question], bool]:
    """A test of whether a question is no mutated copy. Copies would spoil the control and the tests."""
    copies = find_originals(questions_in(paragraphs))
    if len(copies) == len(questions_in(paragraphs)):
        raise InputError(f"{name} holds only mutated copies: give the data that they were made from")
    if copies:
        logger.warning("%s: Left out %s: harden makes its own.", name, counted(len(copies), "edited row"))
    return lambda question: question.id not in copies


def _sample(paragraphs: list[Paragraph], most: int, seed: int) -> list[Paragraph]:
    groups = by_paragraph(choose_cases(paragraphs, max_questions=most, seed=seed))
    return [Paragraph(cases[0].context, tuple(case.question for case in cases)) for cases in groups]


def _require_enough(train: list[Paragraph], test: list[Paragraph], cure: str) -> None:
    cases = choose_cases(test, "answerable")
    paragraphs = len(by_paragraph(cases))
    size = f"{counted(len(cases), 'answerable question')} on {counted(paragraphs, 'paragraph')}"
    if len(cases) < FEWEST or paragraphs < FEWEST_PARAGRAPHS:
        raise InputError(
            f"too little data for a verdict: the test side has {size}, and needs {FEWEST} on "
            f"{FEWEST_PARAGRAPHS}: give more data, {cure}, or more --test-questions"
        )
    if (answerable := len(choose_cases(train, "answerable"))) < FEWEST:
        raise InputError(f"too little data to train on: give {FEWEST} answerable questions, not {answerable}")
    if len(cases) < SMALL_TEST:
        logger.warning("The test side has only %s, so only a large gain can show.", size)
