"""What the attacks have in common: one question in, its attacked contexts out."""

import random
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from tta_edit.augmenting.copy_maker import Made, Outcome, describe, draw_seed
from tta_edit.data.ids import digest
from tta_edit.edits.mutation import Mutation
from tta_edit.labels.examples import Paragraph, Question
from tta_edit.labels.guard import Guarded


class NoAttack(Exception):
    """Why a question gets no copy."""


class Attack(ABC):
    #: Whether a job should save its work after every paragraph.
    is_slow = False

    @property
    @abstractmethod
    def settings(self) -> dict[str, Any]:
        """All that the copies depend on, besides the seed and the input. `attack` is its name."""

    @abstractmethod
    def draw(self, context: str, question: Question, rng: random.Random) -> Mutation:
        """Draw one attacked context for an answerable question, or raise `NoAttack`."""

    def __call__(self, context: str, question: Question, seed: int | None = None) -> Mutation | None:
        """Attack one question.

        Args:
            context: The paragraph.
            question: A `Question` on it, whose answer is a span.
            seed: Fixes the result. By default one is drawn, and recorded in the result.

        Returns:
            The attacked context as a `Mutation`, or None if the question cannot be attacked.
        """
        try:
            return self.variants(context, question, 1, seed)[0]
        except NoAttack:
            return None

    def variants(
        self, context: str, question: Question, count: int, seed: int | None = None
    ) -> list[Mutation]:
        """Draw up to `count` distinct attacked contexts, or raise `NoAttack` if there is none."""
        if question.is_free_form:
            raise NoAttack("its answer is no span, so added words cannot be checked")
        if not question.answers:
            raise NoAttack("it is unanswerable, and added words might answer it")
        seed = draw_seed() if seed is None else seed
        found: dict[str, Mutation] = {}
        refusal = NoAttack("no variants were asked for")
        for number in range(count):
            rng = random.Random(digest(seed, number, context, question.text))
            try:
                drawn = self.draw(context, question, rng)
                found.setdefault(drawn.text, Mutation(context, drawn.edits, seed))
            except NoAttack as reason:
                refusal = reason
        if not found:
            raise refusal
        return list(found.values())


@dataclass(frozen=True)
class AttackedCopies:
    """Runs an attack in a `Job`, which reads and writes the files."""

    attack: Attack
    variants: int = 1

    @property
    def settings(self) -> dict[str, Any]:
        return {**self.attack.settings, "variants": self.variants}

    def each(self, paragraphs: Iterable[Paragraph], seed: int, workers: int = 1) -> Made:
        """Attack each paragraph's questions in this process, since a reader cannot be forked."""
        return ((one, [self.outcome(one.context, q, seed) for q in one.questions]) for one in paragraphs)

    def outcome(self, context: str, question: Question, seed: int) -> Outcome:
        try:
            mutations = self.attack.variants(context, question, self.variants, seed)
        except NoAttack as reason:
            return Outcome(copies=[], skipped=str(reason), removed=[])
        return Outcome(copies=[describe(Guarded(m, ())) for m in mutations], skipped=None, removed=[])
