"""The data that a run is scored on: `--dev` once it is checked, or else a part of the run's own."""

import logging
from collections import defaultdict
from collections.abc import Callable, Hashable

from tta_edit.data.families import SIMILARITY, document_names, find_families, near_duplicates
from tta_edit.data.ids import digest, find_originals
from tta_edit.data.records import Record
from tta_edit.data.survey import counted
from tta_edit.errors import InputError
from tta_edit.labels.examples import Paragraph, Question
from tta_edit.training.config import TrainConfig

logger = logging.getLogger(__name__)

SHARE, MOST_QUESTIONS = 0.25, 60
#: With less, a figure would be noise. The intervals resample paragraphs.
FEWEST_QUESTIONS, FEWEST_PARAGRAPHS = 8, 3


def questions_in(paragraphs: list[Paragraph]) -> list[Question]:
    return [question for paragraph in paragraphs for question in paragraph.questions]


def with_questions(paragraphs: list[Paragraph], is_kept: Callable[[Question], bool]) -> list[Paragraph]:
    """The paragraphs with only some of their questions. One that has none left is dropped."""
    kept = (Paragraph(one.context, tuple(filter(is_kept, one.questions))) for one in paragraphs)
    return [paragraph for paragraph in kept if paragraph.questions]


def check_dev(dev: list[Paragraph], training: list[Paragraph], name: str) -> None:
    if not any(question.answers for question in questions_in(dev)):
        raise InputError(f"{name} has no answerable question to score on: give --dev data with some")
    if shared := len({one.context for one in dev} & {one.context for one in training}):
        raise InputError(f"{name} shares {shared:,} paragraphs with the training data: use `tta-edit split`")


def unseen(
    dev: list[Paragraph], training: list[Paragraph], name: str, similarity: float = SIMILARITY
) -> list[Paragraph]:
    """Check `dev`, and drop its near-duplicates of training text, such as that text's mutated copies."""
    check_dev(dev, training, name)
    seen = dict.fromkeys(paragraph.context for paragraph in training)
    pairs = near_duplicates([*seen, *(paragraph.context for paragraph in dev)], similarity)
    alike = {later for later, earlier in pairs if earlier in seen}
    kept = [paragraph for paragraph in dev if paragraph.context not in alike]
    if not kept:
        raise InputError(f"{name} is all but the same as the training data: use `tta-edit split`")
    if left_out := len(dev) - len(kept):
        logger.warning("%s: Left out %s much like the training data's.", name, counted(left_out, "paragraph"))
    return kept


def hold_out(
    data: list[Paragraph], trained: list[Paragraph], records: list[Record], config: TrainConfig
) -> tuple[list[Paragraph], list[Paragraph]]:
    """What is left of `trained`, and the paragraphs of `data` to score on: none if there are too few.

    A sample that `max_paragraphs` drew is left whole. `records` are those of `data`, and name its documents.
    """
    answerable = with_questions(data, lambda question: bool(question.answers))
    copies = find_originals(questions_in(answerable))
    scorable = with_questions(answerable, lambda question: question.id not in copies) or answerable
    is_sample = len(trained) == config.max_paragraphs < len(data)
    wanted = min(round(SHARE * len(questions_in(scorable))), MOST_QUESTIONS, config.dev_questions)
    fewest = min(FEWEST_QUESTIONS, config.dev_questions)
    if wanted < fewest:
        return trained, []
    # A family is a whole document, or if that gives too few, a paragraph with its copies and near-duplicates.
    for by_document in (True, False):
        names = document_names(records, None) if by_document else [set() for _ in records]
        families = find_families(records, names, by_document, SIMILARITY)
        family_of: dict[str, Hashable] = {x.context: families.find(index) for index, x in enumerate(records)}
        closed = {family_of[paragraph.context] for paragraph in trained if is_sample}
        free = [paragraph for paragraph in scorable if family_of[paragraph.context] not in closed]
        chosen = _choose(free, family_of, wanted, config.seed)
        held = [paragraph for paragraph in free if family_of[paragraph.context] in chosen]
        is_enough = len(questions_in(held)) >= fewest and len(held) >= FEWEST_PARAGRAPHS
        if is_enough and len(questions_in(held)) >= 0.75 * wanted:
            break
    rest = [paragraph for paragraph in trained if family_of[paragraph.context] not in chosen]
    return (rest, held) if is_enough and rest else (trained, [])


def _choose(free: list[Paragraph], family_of: dict[str, Hashable], wanted: int, seed: int) -> set[Hashable]:
    """Whole families with up to `wanted` questions in all. None has over half, so that they vary."""
    members, chosen, left = defaultdict(list), set(), wanted
    for paragraph in free:
        members[family_of[paragraph.context]].append(paragraph)
    for family in sorted(members, key=lambda family: digest(seed, min(x.context for x in members[family]))):
        if (size := len(questions_in(members[family]))) <= min(left, wanted / 2):
            chosen.add(family)
            left -= size
    return chosen
