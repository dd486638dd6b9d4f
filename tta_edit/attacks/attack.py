"""What the attacks have in common: one question in, its attacked contexts out."""

import random
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from tta_edit.augmenting.copy_maker import Made, Outcome, check_variants, describe, draw_seed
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
            return self.variant(context, question, draw_seed() if seed is None else seed)
        except NoAttack:
            return None

    def variant(self, context: str, question: Question, seed: int, number: int = 0) -> Mutation:
        """Draw the seed's variant with this number, or raise `NoAttack`."""
        if question.is_free_form:
            raise NoAttack("its answer is no span, so added words cannot be checked")
        if not question.answers:
            raise NoAttack("it is unanswerable, and added words might answer it")
        rng = random.Random(digest(seed, number, context, question.text))
        return Mutation(context, self.draw(context, question, rng).edits, seed)


@dataclass(frozen=True)
class AttackedCopies:
    """Runs an attack in a `Job`, which reads and writes the files."""

    attack: Attack
    variants: int

    @property
    def settings(self) -> dict[str, Any]:
        return {**self.attack.settings, "variants": self.variants}

    def each(self, paragraphs: Iterable[Paragraph], seed: int, workers: int = 1) -> Made:
        """Attack each paragraph's questions in this process, since a reader cannot be forked."""
        return ((one, [self.outcome(one.context, q, seed) for q in one.questions]) for one in paragraphs)

    def outcome(self, context: str, question: Question, seed: int) -> Outcome:
        """Draw up to `variants` distinct copies. With none, the last draw's refusal is the reason."""
        copies: dict[str, dict[str, Any]] = {}
        skipped = None
        for number in range(check_variants(self.variants)):
            try:
                mutation = self.attack.variant(context, question, seed, number)
                copies.setdefault(mutation.text, describe(Guarded(mutation, ())))
            except NoAttack as reason:
                skipped = str(reason)
        return Outcome(copies=list(copies.values()), skipped=None if copies else skipped, removed=[])
