"""Drawing mutations from scored candidates: blind, or with distractors aimed at each question."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tta_edit.adversary.aim import MOST_AIMED, aimed_at, choose_aimed
from tta_edit.adversary.choice import Selection, choose, choose_uniformly
from tta_edit.adversary.scored import Scored
from tta_edit.edits.budget import Budget
from tta_edit.edits.edit import Edit
from tta_edit.edits.mutation import Mutation
from tta_edit.guard import Guarded, guard
from tta_edit.kinds.registry import kind_of
from tta_edit.labels.examples import Question

#: How many draws may repeat an earlier variant before we stop looking for more.
_REPEATS = 12
#: A question has few offers, and its variants differ in form anyway, so they get less of the temperature.
_AIMED_NOISE = 0.25


def seeded_rng(seed: int, *texts: str) -> np.random.Generator:
    return np.random.default_rng(list(text_digest(seed, *texts)))


def text_digest(seed: int, *texts: str) -> bytes:
    return hashlib.sha256(" ".join([str(seed), *texts]).encode(errors="replace")).digest()


@dataclass(frozen=True)
class Drawing:
    """One call's settings. A result depends on these, the scores and the text alone."""

    budget: Budget
    temperature: float
    seed: int
    team: str
    #: As many edits of each kind as the scores ask for, but chosen at random.
    at_random: bool = False

    def blind(self, scored: Scored, count: int) -> list[Mutation]:
        """Up to `count` distinct mutations; the text itself if there is nothing to edit."""
        context, edits = scored.context, scored.edits
        rng, baseline_rng = seeded_rng(self.seed, context).spawn(2)
        forms = Forms(edits)
        found: dict[str, Mutation] = {}
        repeats = 0
        while len(found) < count and repeats <= _REPEATS + count and edits:
            # After a first variant, each repeat widens the search, so that few candidates still vary.
            scores = scored.blind + rng.logistic(size=len(edits)) * self.temperature * (
                1 + repeats * bool(found)
            )
            in_play = forms.in_play(scores > 0, rng)
            chosen = choose(context, edits, np.where(in_play, scores, -np.inf), self.budget)
            if self.at_random:
                chosen = choose_uniformly(
                    context, scored.only(in_play).edits, chosen, self.budget, baseline_rng
                )
            mutation = Mutation(context, tuple(chosen), self.seed, self.team)
            if chosen and mutation.text not in found:
                found[mutation.text] = mutation
            else:
                repeats += 1
        return list(found.values()) or [Mutation(context, (), self.seed, self.team)]

    def guarded(
        self, scored: Scored, questions: Sequence[Question], count: int, blind: bool
    ) -> list[list[Guarded]]:
        """For each variant, each question's text. The edits that invent nothing are always chosen blind."""
        invented = np.array([not blind and kind_of(edit).invents for edit in scored.edits], bool)
        shared, inventions = self.blind(scored.only(~invented), count), scored.only(invented)
        aimed = [self._aimed(inventions, question, count) for question in questions]
        versions = [
            [
                self._joined(guard(shared[number % len(shared)], question), own[number] if own else [])
                for question, own in zip(questions, aimed, strict=True)
            ]
            for number in range(count if any(aimed) else len(shared))
        ]
        return versions if any(aimed) or shared[0].edits else []

    def _aimed(self, inventions: Scored, question: Question, count: int) -> list[list[Edit]]:
        """The question's distractors in each variant, or an empty list if it can have none."""
        rng, baseline_rng = seeded_rng(self.seed, inventions.context, question.text).spawn(2)
        offers = aimed_at(inventions, question, rng)
        if not offers.edits:
            return []
        handicaps = np.array([kind_of(edit).handicap(edit) for edit in offers.edits])
        used, drawn = Counter[str | None](), []
        for _ in range(count):
            scores = offers.aimed + rng.logistic(size=len(offers.edits)) * self.temperature * _AIMED_NOISE
            # Forms that earlier variants used least come first.
            uses = np.array([used[edit.form] for edit in offers.edits])
            order = np.lexsort((handicaps - scores, uses))
            chosen = choose_aimed(offers, order[scores[order] > 0], self.budget, MOST_AIMED)
            if self.at_random:
                order = np.lexsort((baseline_rng.random(len(scores)), uses))
                chosen = choose_aimed(offers, order, self.budget, len(chosen))
            used.update(edit.form for edit in chosen)
            drawn.append(chosen)
        return drawn

    def _joined(self, shared: Guarded, distractors: list[Edit]) -> Guarded:
        """The distractors come first to the budget, and take the place of any edit in their way."""
        if not distractors:
            return shared
        selection = Selection(shared.mutation.source, self.budget)
        for edit in (*distractors, *shared.mutation.edits):
            selection.add(edit)
        return shared._replace(mutation=shared.mutation.with_edits(selection.edits))


class Forms:
    """Keeps any one form from crowding out the rest: in each draw, it is on offer only so often."""

    def __init__(self, edits: Sequence[Edit]) -> None:
        numbers: dict[tuple[str, str | None], int] = {}
        self._form = np.array([numbers.setdefault((e.kind, e.form), len(numbers)) for e in edits], int)
        self._frequency = np.array([kind_of(edit).frequency(edit) for edit in edits])

    def in_play(self, wanted: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Which edits are on offer this time. All are, where the text would otherwise get none."""
        drawn = rng.random(self._form.max() + 1)[self._form] < self._frequency
        return drawn if (drawn & wanted).any() else np.ones_like(drawn)
