"""Choosing edits by their scores, or at random, so that they fit together and within a budget."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from tta_edit.adversary.scored import ScoredOffers
from tta_edit.edits.budget import Budget
from tta_edit.edits.edit import Edit
from tta_edit.kinds.registry import kind_of

#: How often the uniform baseline draws again to make as many edits as the adversary.
UNIFORM_TRIES = 20
#: The largest chance of any one form, where there is another. Without it, the strongest would be all of them.
FORM_CAP = 0.7
#: Forms differ by more than wordings do, so they are drawn at this many times the temperature.
_FORM_SPREAD = 3
#: A phrase whose offers are refused this often is most likely refused for itself.
_MOST_REFUSALS = 8
_BUCKET = 256


class Selection:
    """A growing set of edits that fit together, and within a budget."""

    def __init__(self, source: str, budget: Budget, first: Iterable[Edit] = ()) -> None:
        self.source = source
        self.edits: list[Edit] = []
        self._left = budget.allowance(source)
        self._groups: set[str] = set()
        # Edits by where they lie, so that a long text costs no more for each edit than a short one.
        self._near: defaultdict[int, list[Edit]] = defaultdict(list)
        for edit in first:
            self.add(edit)

    def fits(self, edit: Edit) -> bool:
        if not self._groups.isdisjoint(edit.groups):
            return False
        near = (other for bucket in _buckets(edit) for other in self._near[bucket])
        if any(edit.clashes(other) or _interrupts(edit, other) or _interrupts(other, edit) for other in near):
            return False
        price = kind_of(edit).cost(edit, self.source)
        return all(amount <= self._left[name] for name, amount in price.items())

    def add(self, edit: Edit) -> bool:
        """Take the edit if it fits, and say whether it did."""
        if not self.fits(edit):
            return False
        self.edits.append(edit)
        self._left.subtract(kind_of(edit).cost(edit, self.source))
        self._groups.update(edit.groups)
        for bucket in _buckets(edit):
            self._near[bucket].append(edit)
        return True


def _buckets(edit: Edit) -> range:
    return range(edit.reach[0] // _BUCKET, edit.reach[1] // _BUCKET + 1)


def _interrupts(edit: Edit, move: Edit) -> bool:
    """Whether the edit adds words inside a stretch that the move rewrites, which would then read badly.

    AddSent's sentence may come before a correction's, which names both the true and the false words.
    """
    is_inside = bool(move.layout) and edit.is_addition and move.reach[0] <= edit.start <= move.reach[1]
    return is_inside and (edit.form, move.form) != ("addsent", "correction")


def choose(
    source: str, edits: Sequence[Edit], scores: np.ndarray, budget: Budget, first: Sequence[Edit] = ()
) -> list[Edit]:
    """Take `first`, and then the edits that score above zero and fit, by their score for each word."""
    wanted = np.flatnonzero(scores > 0)
    words = np.array([max(1, len(edits[index].text.split())) for index in wanted.tolist()])
    order = wanted[np.argsort(-scores[wanted] / words, kind="stable")].tolist()
    return Selection(source, budget, (*first, *(edits[index] for index in order))).edits


class Winner(NamedTuple):
    edit: Edit
    score: float


class Chooser(NamedTuple):
    """Chooses one probe among thousands of offers. Uniform choice is the same rule with equal scores."""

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
        scores, noise = np.ones(len(owners)), self.rng.gumbel(size=len(owners))
        if self.column is not None:
            scores = np.concatenate([one.scores[:, self.column] for one in probes])
            noise *= self.temperature
        order = np.argsort(-scores - noise, kind="stable")
        order, refusals = order[scores[order] > 0], Counter[int]()
        for index, owner in zip(order.tolist(), owners[order].tolist(), strict=True):
            if refusals[owner] < _MOST_REFUSALS:
                if accepts(edit := probes[owner].offers[index - firsts[owner]]):
                    return Winner(edit, scores[index])
                refusals[owner] += 1
        return None
