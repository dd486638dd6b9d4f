"""The F1 that an adversary takes from the user's readers, on questions that it was not trained on."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tta_edit.data.families import SIMILARITY, near_duplicates
from tta_edit.data.survey import counted
from tta_edit.edits.edit import Edit
from tta_edit.edits.mutation import Mutation
from tta_edit.errors import InputError
from tta_edit.evaluation.cases import Case, choose_cases, mutate_cases
from tta_edit.evaluation.intervals import Estimate, bootstrap
from tta_edit.evaluation.marking import Mark, mark
from tta_edit.guard import bears_on
from tta_edit.kinds.registry import BUILT_IN_KINDS, is_aimed
from tta_edit.kinds.strength import repertoire
from tta_edit.labels.examples import Paragraph, Question
from tta_edit.models.cache import ReaderCache
from tta_edit.models.protocol import Answerer
from tta_edit.mutator import Mutator
from tta_edit.training.config import TrainConfig

logger = logging.getLogger(__name__)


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
        edits = (one for one in self.mutation.edits if bears_on(one, self.case.question, self.case.context))
        return max(edits, key=lambda edit: (is_aimed(edit), self.after.text in edit.text), default=None)

    @property
    def form(self) -> str | None:
        """That of its probe, if it has one."""
        return (edit.form or edit.kind) if (edit := self.edit) and is_aimed(edit) else None


class DevSet:
    """Answerable questions. `addsent` is left out, since no adversary has a say in it."""

    def __init__(
        self,
        paragraphs: list[Paragraph],
        readers: Sequence[Answerer],
        cache: ReaderCache,
        config: TrainConfig,
    ) -> None:
        self.paragraphs, self.readers, self.cache, self.config = paragraphs, readers, cache, config
        self.cases = choose_cases(paragraphs, "answerable", config.dev_questions, config.seed)
        # Few questions need several seeds. The readers take those in turn, since reading is the cost.
        seeds = 4 if len(self.cases) <= 30 else 2
        #: For each seed, the numbers of the readers that read its texts.
        self._turns: list[Sequence[int]] = (
            [range(len(readers))] if config.dev else [[turn % len(readers)] for turn in range(seeds)]
        )
        self._attempts: dict[str, list[Attempt]] = {}
        self._marks: list[dict[tuple[str, Question], Mark]] = [{} for _ in readers]

    def most_readings(self, adversaries: int) -> int:
        """The most that scoring so many adversaries asks of each reader."""
        return len(self.cases) * (1 + adversaries * sum(0 in turn for turn in self._turns))

    def attempts(self, folder: Path | None, **settings: Any) -> list[Attempt]:
        """Those of the adversary in `folder`, or of the shipped one. One adversary always gets one list."""
        config = self.config
        mutator = Mutator(
            folder,
            kinds=config.kinds,
            forms=sorted(repertoire("normal", config.kinds).forms - {"addsent"}) or None,
            budget=config.budget,
            blind=config.blind,
            avoid_words=config.avoid_words,
            device=config.device,
            **settings,
        )
        if (key := mutator.fingerprint) not in self._attempts:
            attempts = []
            for seed, turn in enumerate(self._turns, config.seed):
                cases = mutate_cases(self.cases, self.paragraphs, mutator, 1, seed)
                attempts += [one for number in turn for one in self._read(cases, number)]
            self._attempts[key] = attempts
        return self._attempts[key]

    def uniform(self) -> list[Attempt]:
        """As many edits as the shipped adversary makes, whatever becomes of the one that is trained."""
        # It has no opinion of a user's own kind, and might make none of it.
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


def check_dev(dev: list[Paragraph], training: list[Paragraph], name: str) -> None:
    if not any(question.answers for paragraph in dev for question in paragraph.questions):
        raise InputError(f"{name} has no answerable question to score on: give --dev data with some")
    if shared := len(
        {paragraph.context for paragraph in dev} & {paragraph.context for paragraph in training}
    ):
        raise InputError(
            f"{name} shares {shared:,} paragraphs with the training data: divide them with `tta-edit split`"
        )


def unseen(
    dev: list[Paragraph], training: list[Paragraph], name: str, similarity: float = SIMILARITY
) -> list[Paragraph]:
    """`dev`, once checked, less its near-duplicates of training text, such as that text's mutated copies."""
    check_dev(dev, training, name)
    seen = dict.fromkeys(paragraph.context for paragraph in training)
    pairs = near_duplicates([*seen, *(paragraph.context for paragraph in dev)], similarity)
    alike = {later for later, earlier in pairs if earlier in seen}
    kept = [paragraph for paragraph in dev if paragraph.context not in alike]
    if not kept:
        raise InputError(
            f"{name} is all but the same as the training data: divide them with `tta-edit split`"
        )
    if left_out := len(dev) - len(kept):
        logger.warning("%s: Left out %s much like the training data's.", name, counted(left_out, "paragraph"))
    return kept
