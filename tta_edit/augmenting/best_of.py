"""Ranking variants by how two readers fare on them. Unlike the adversary, this sees the question."""

import logging
import math
from dataclasses import dataclass
from typing import Any, NamedTuple

from tta_edit.data.records import moved
from tta_edit.evaluation.grading import Grade, grade
from tta_edit.evaluation.marking import mark_answerable
from tta_edit.labels.examples import Paragraph
from tta_edit.labels.guard import Guarded
from tta_edit.models.protocol import Answerer

logger = logging.getLogger(__name__)

#: A variant of a question, with that question's number.
Variant = tuple[int, Guarded]


class Ease(NamedTuple):
    """How well a reader did. The lowest sorts first."""

    grade: Grade = Grade.RIGHT
    f1: float = 0
    #: Minus the loss, rounded so that noise in its last digits does not change the choice.
    likelihood: float = 0


#: A variant that the enemy could not be asked has not fooled it.
EASIEST = Ease(Grade.RIGHT, math.inf)


@dataclass(frozen=True)
class TagTeamRanking:
    """Keeps the variants that the ally answers rightly, those hardest for the enemy first."""

    ally: Answerer
    enemy: Answerer
    #: How many variants are drawn for the readers to choose among.
    draws: int = 1

    @property
    def settings(self) -> dict[str, Any]:
        return {"draws": self.draws, "ally": self.ally.name, "enemy": self.enemy.name}

    def __call__(self, paragraph: Paragraph, variants: list[list[Guarded]]) -> list[list[Guarded]]:
        drawn = [(n, variant) for n, own in enumerate(variants) for variant in own]
        by_ally = zip(drawn, eases(self.ally, paragraph, drawn), strict=True)
        spared = [variant for variant, ease in by_ally if ease and ease.grade is Grade.RIGHT]
        by_enemy = zip(spared, eases(self.enemy, paragraph, spared), strict=True)
        ranked: list[list[Guarded]] = [[] for _ in variants]
        for (number, variant), _ in sorted(by_enemy, key=lambda pair: pair[1] or EASIEST):
            ranked[number].append(variant)
        return ranked


def eases(reader: Answerer, paragraph: Paragraph, variants: list[Variant]) -> list[Ease | None]:
    """None where the reader cannot be asked. One that cannot abstain has no say where there is no answer."""
    cases = [(paragraph.questions[number], variant.mutation) for number, variant in variants]
    asked = {n: case for n, case in enumerate(cases) if case[0].golds or reader.can_abstain}
    marks = mark_answerable(reader, [(x.text, moved(q, x)) for q, x in asked.values()], with_loss=True)
    found: list[Ease | None] = [Ease()] * len(cases)
    reasons = {}
    for (n, (question, x)), given in zip(asked.items(), marks, strict=True):
        if isinstance(given, str):
            found[n], reasons[question.text] = None, given
        else:
            found[n] = Ease(grade(given, question, x.source, x.edits), given.f1, -round(given.loss or 0, 2))
    for text, reason in reasons.items():
        logger.warning("%s could not be asked %r: %s", reader.name, text[:60], reason)
    return found
