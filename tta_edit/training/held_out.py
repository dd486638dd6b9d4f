"""The questions that a run is scored on: choosing them, and the F1 that an adversary takes on them."""

import logging
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tta_edit.data.families import SIMILARITY, document_names, find_families, near_duplicates
from tta_edit.data.ids import digest, find_originals
from tta_edit.data.records import Record
from tta_edit.data.survey import counted
from tta_edit.edits.edit import Edit
from tta_edit.edits.mutation import Mutation
from tta_edit.errors import InputError
from tta_edit.evaluation.cases import Case, choose_cases, mutate_cases
from tta_edit.evaluation.intervals import Estimate, bootstrap
from tta_edit.evaluation.marking import Mark, mark
from tta_edit.kinds.registry import BUILT_IN_KINDS, GUARD, is_aimed
from tta_edit.kinds.strength import repertoire
from tta_edit.labels.examples import Paragraph, Question
from tta_edit.models.cache import ReaderCache
from tta_edit.models.protocol import Answerer
from tta_edit.mutator import Mutator
from tta_edit.training.config import TrainConfig


class Attempt(NamedTuple):
    """One question's text at one seed, and one reader's answers without and with the edits."""

    case: Case
    mutation: Mutation
    reader: str
    before: Mark
    after: Mark

    @property
    def drop(self) -> float:
        return self.before.f1 - self.after.f1

    @property
    def edit(self) -> Edit | None:
        """The probe on the question's answer, or else the edit that most likely swayed the reader."""
        edits = (
            one for one in self.mutation.edits if GUARD.bears_on(one, self.case.question, self.case.context)
        )
        return max(edits, key=lambda edit: (is_aimed(edit), self.after.text in edit.text), default=None)

    @property
    def form(self) -> str | None:
        """The form of its probe, if it has one."""
        return (edit.form or edit.kind) if (edit := self.edit) and is_aimed(edit) else None


class DevSet:
    """Answerable questions. `addsent` is left out, since no adversary has a say in it."""

    def __init__(
        self, data: list[Paragraph], readers: Sequence[Answerer], cache: ReaderCache, config: TrainConfig
    ) -> None:
        self.paragraphs, self.readers, self.cache, self.config = data, readers, cache, config
        self.cases = choose_cases(data, "answerable", config.dev_questions, config.seed)
        # Few questions need several seeds. The readers take those in turn, since reading is the cost.
        seeds = 4 if len(self.cases) <= 30 else 2
        in_turn = [[seed % len(readers)] for seed in range(seeds)]
        #: For each seed, the numbers of the readers that read its texts.
        self._turns = [list(range(len(readers)))] if config.dev else in_turn
        self._attempts: dict[str, list[Attempt]] = {}
        self._marks: list[dict[tuple[str, Question], Mark]] = [{} for _ in readers]

    def most_readings(self, adversaries: int) -> int:
        """The most that scoring so many adversaries asks of each reader."""
        return len(self.cases) * (1 + adversaries * sum(0 in turn for turn in self._turns))

    def attempts(self, folder: Path | None, **settings: Any) -> list[Attempt]:
        """Score the adversary in `folder`, or the shipped one. A second call returns the same list."""
        config = self.config
        settings |= {name: getattr(config, name) for name in ("kinds", "budget", "blind", "avoid_words")}
        forms = sorted(repertoire("normal", config.kinds).forms - {"addsent"})
        mutator = Mutator(folder, forms=forms or None, device=config.device, **settings)
        if (key := mutator.fingerprint) not in self._attempts:
            attempts = []
            for seed, turn in enumerate(self._turns, config.seed):
                cases = mutate_cases(self.cases, self.paragraphs, mutator, 1, seed)
                attempts += [one for number in turn for one in self._read(cases, number)]
            self._attempts[key] = attempts
        return self._attempts[key]

    def uniform(self) -> list[Attempt]:
        """Score uniform choice. It makes as many edits as the shipped adversary, so it is fixed for a run."""
        # That has no opinion of a user's own kind, and might make none of it.
        is_known = set(self.config.kinds) <= set(BUILT_IN_KINDS)
        return self.attempts(None, at_random=True, keep_bias=None if is_known else -50)

    def taken(self, attempts: list[Attempt], beyond: list[Attempt] | None = None) -> Estimate:
        """The F1 that they take, in points; or how much more that is than `beyond` takes."""
        others = [one.drop for one in beyond] if beyond else [0.0] * len(attempts)
        leads = (100 * (one.drop - other) for one, other in zip(attempts, others, strict=True))
        return bootstrap(leads, (one.case.place[0] for one in attempts), self.config.seed)

    def _read(self, cases: list[Case], number: int) -> list[Attempt]:
        reader, marks = self.readers[number], self._marks[number]
        pairs = [[(text, case.question) for text in (case.context, *case.mutated)] for case in cases]
        # Some readers have no place in the cache.
        new = [asked for pair in pairs for asked in pair if asked not in marks]
        marks.update(zip(new, mark(reader, new, cache=self.cache), strict=True))
        return [
            Attempt(case, case.trials[0].mutation, reader.name, marks[clean], marks[edited])
            for case, (clean, edited) in zip(cases, pairs, strict=True)
        ]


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
