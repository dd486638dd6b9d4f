"""Ranking variants by how two readers fare on them. Unlike the adversary, this sees the question."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from tta_edit.data.records import moved
from tta_edit.guard import Guarded
from tta_edit.labels.examples import Paragraph, Question

#: Below this F1, a reader has not answered.
ANSWERED = 0.5


class Score(NamedTuple):
    f1: float
    loss: float


#: Scores each question on its context. None where the reader cannot tell, as when it cannot abstain.
Scorer = Callable[[list[tuple[str, Question]]], list[Score | None]]


@dataclass(frozen=True)
class TagTeamRanking:
    """Keeps the variants that the ally answers as well as the source, those hardest for the enemy first."""

    ally: Scorer
    enemy: Scorer

    def __call__(self, paragraph: Paragraph, variants: list[list[Guarded]]) -> list[list[Guarded]]:
        pairs = [(n, variant) for n, own in enumerate(variants) for variant in own]
        cases = [(x.mutation.text, moved(paragraph.questions[n], x.mutation)) for n, x in pairs]
        clean = self.ally([(paragraph.context, question) for question in paragraph.questions])
        spared = [
            index
            for index, score in enumerate(self.ally(cases))
            if still_answers(clean[pairs[index][0]], score)
        ]
        scores = dict(zip(spared, self.enemy([cases[index] for index in spared]), strict=True))
        ranked: list[list[Guarded]] = [[] for _ in variants]
        for index in sorted(spared, key=lambda index: ease(scores[index])):
            ranked[pairs[index][0]].append(pairs[index][1])
        return ranked


def still_answers(clean: Score | None, mutated: Score | None) -> bool:
    return clean is None or mutated is None or mutated.f1 >= max(clean.f1, ANSWERED)


def ease(score: Score | None) -> tuple[float, float]:
    """The loss is rounded, so that noise in its last digits does not change the choice."""
    return (0, 0) if score is None else (score.f1, -round(score.loss, 2))
