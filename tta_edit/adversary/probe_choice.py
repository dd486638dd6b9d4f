"""Choosing one probe among thousands of offers, by their scores or uniformly."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from tta_edit.adversary.scored import ScoredOffers
from tta_edit.edits.edit import Edit

#: The largest chance of any one form, where there is another. Without it, the strongest would be all of them.
FORM_CAP = 0.7
#: Forms differ by more than wordings do, so they are drawn at this many times the temperature.
_FORM_SPREAD = 3
#: A phrase whose offers are refused this often is most likely refused for itself.
_MOST_REFUSALS = 8


class Winner(NamedTuple):
    edit: Edit
    score: float


class Chooser(NamedTuple):
    """Uniform choice is the same rule with every score equal."""

    rng: np.random.Generator
    temperature: float
    #: Which of the scores to go by, or None for uniform choice.
    column: int | None

    def winners(self, probes: Sequence[ScoredOffers], accepts: Callable[[Edit], bool]) -> list[Winner]:
        """For each form, an acceptable offer, drawn from the softmax of the scores that are above zero."""
        by_form = defaultdict(list)
        for one in probes:
            by_form[one.offers.site.kind, one.offers.site.form].append(one)
        return [winner for own in by_form.values() if (winner := self._winner(own, accepts))]

    def draw_form(self, winners: Sequence[Winner]) -> Edit:
        """One of the winners, by the softmax of their scores, and none with a chance above the cap."""
        scores = np.array([winner.score for winner in winners]) / max(_FORM_SPREAD * self.temperature, 1e-6)
        best, order = scores.argmax(), np.argsort(-scores - self.rng.gumbel(size=len(scores)))
        if len(winners) == 1 or self.rng.random() < min(FORM_CAP, 1 / np.exp(scores - scores[best]).sum()):
            return winners[best].edit
        return winners[next(index for index in order if index != best)].edit

    def strongest(self, winners: Sequence[Winner]) -> Edit:
        return max(winners, key=lambda winner: (winner.score, self.rng.random())).edit

    def _winner(self, probes: Sequence[ScoredOffers], accepts: Callable[[Edit], bool]) -> Winner | None:
        sizes = np.array([len(one.scores) for one in probes])
        owners, firsts = np.repeat(np.arange(len(probes)), sizes), sizes.cumsum() - sizes
        if self.column is None:
            scores, temperature = np.ones(len(owners)), 1.0
        else:
            scores, temperature = (
                np.concatenate([one.scores[:, self.column] for one in probes]),
                self.temperature,
            )
        order = np.argsort(-scores - temperature * self.rng.gumbel(size=len(scores)), kind="stable")
        order, refusals = order[scores[order] > 0], Counter[int]()
        for index, owner in zip(order.tolist(), owners[order].tolist(), strict=True):
            if refusals[owner] < _MOST_REFUSALS:
                if accepts(edit := probes[owner].offers[index - firsts[owner]]):
                    return Winner(edit, scores[index])
                refusals[owner] += 1
        return None
