"""Ranking variants by how two readers fare on them. Unlike the adversary, this sees the question."""

from dataclasses import dataclass

from tta_edit.augmenting.copy_maker import BestOf
from tta_edit.data.records import moved
from tta_edit.errors import InputError
from tta_edit.evaluation.marking import Mark, mark
from tta_edit.guard import Guarded
from tta_edit.labels.examples import Paragraph, Question
from tta_edit.models.protocol import Answerer

#: Below this F1, a reader has not answered.
ANSWERED = 0.5


def best_by_readers(draws: int, ally: Answerer, enemy: Answerer) -> BestOf:
    if ally.fingerprint == enemy.fingerprint:
        raise InputError("--ally and --enemy are the same model: give two different readers")
    return BestOf(draws, TagTeamRanking(ally, enemy), {"ally": ally.name, "enemy": enemy.name})


@dataclass(frozen=True)
class TagTeamRanking:
    """Keeps the variants that the ally answers as well as the source, those hardest for the enemy first."""

    ally: Answerer
    enemy: Answerer

    def __call__(self, paragraph: Paragraph, variants: list[list[Guarded]]) -> list[list[Guarded]]:
        pairs = [(n, variant) for n, own in enumerate(variants) for variant in own]
        cases = [(x.mutation.text, moved(paragraph.questions[n], x.mutation)) for n, x in pairs]
        clean = marks_of(self.ally, [(paragraph.context, question) for question in paragraph.questions])
        spared = [
            index
            for index, score in enumerate(marks_of(self.ally, cases))
            if still_answers(clean[pairs[index][0]], score)
        ]
        scores = dict(zip(spared, marks_of(self.enemy, [cases[index] for index in spared]), strict=True))
        ranked: list[list[Guarded]] = [[] for _ in variants]
        for index in sorted(spared, key=lambda index: ease(scores[index])):
            ranked[pairs[index][0]].append(pairs[index][1])
        return ranked


def marks_of(reader: Answerer, cases: list[tuple[str, Question]]) -> list[Mark | None]:
    """None where the reader cannot tell, because there is no answer and it cannot abstain."""
    asked = {n: case for n, case in enumerate(cases) if case[1].answers or reader.can_abstain}
    marks = dict(zip(asked, mark(reader, list(asked.values()), with_loss=True), strict=True))
    return [marks.get(n) for n in range(len(cases))]


def still_answers(clean: Mark | None, mutated: Mark | None) -> bool:
    return clean is None or mutated is None or mutated.f1 >= max(clean.f1, ANSWERED)


def ease(score: Mark | None) -> tuple[float, float]:
    """The loss is rounded, so that noise in its last digits does not change the choice."""
    return (0, 0) if score is None else (score.f1, -round(score.loss or 0, 2))
