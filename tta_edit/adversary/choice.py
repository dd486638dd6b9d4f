"""From scores to a set of edits."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from tta_edit.edits.budget import Budget
from tta_edit.edits.edit import Edit
from tta_edit.kinds.registry import kind_of

_UNIFORM_TRIES = 20
_BUCKET = 256


class Selection:
    """A growing set of edits that fit together, and within a budget."""

    def __init__(self, source: str, budget: Budget) -> None:
        self.source = source
        self.edits: list[Edit] = []
        self._left = budget.allowance(source)
        self._groups: set[str] = set()
        # Edits by where they lie, so that a long text costs no more for each edit than a short one.
        self._near: defaultdict[int, list[Edit]] = defaultdict(list)

    def add(self, edit: Edit) -> bool:
        """Take the edit if it fits, and say whether it did."""
        if not self._groups.isdisjoint(edit.groups):
            return False
        price = kind_of(edit).cost(edit, self.source)
        if any(amount > self._left[name] for name, amount in price.items()):
            return False
        buckets = range(edit.reach[0] // _BUCKET, edit.reach[1] // _BUCKET + 1)
        if any(edit.clashes(other) for bucket in buckets for other in self._near[bucket]):
            return False
        self.edits.append(edit)
        self._left.subtract(price)
        self._groups.update(edit.groups)
        for bucket in buckets:
            self._near[bucket].append(edit)
        return True


def choose(source: str, edits: Sequence[Edit], scores: np.ndarray, budget: Budget) -> list[Edit]:
    """Take the edits that score above zero, best value for their words first, while they fit."""
    wanted = np.flatnonzero(scores > 0)
    words = np.array([max(1, len(edits[index].text.split())) for index in wanted.tolist()])
    selection = Selection(source, budget)
    for index in wanted[np.argsort(-scores[wanted] / words, kind="stable")].tolist():
        selection.add(edits[index])
    return selection.edits


def choose_uniformly(
    source: str, edits: Sequence[Edit], like: Sequence[Edit], budget: Budget, rng: np.random.Generator
) -> list[Edit]:
    """As many edits of each kind as `like` has, at random.

    A draw can fill the budget with fewer, longer additions. Later tries lean towards short ones, no
    more than it takes. If none fits, `like` itself is the one set known to.
    """
    quota = Counter(edit.kind for edit in like)
    words = np.array([len(edit.text.split()) for edit in edits])
    for attempt in range(_UNIFORM_TRIES):
        selection, left = Selection(source, budget), quota.copy()
        for index in np.argsort(rng.gumbel(size=len(edits)) - 0.005 * attempt**2 * words)[::-1]:
            if left[edits[index].kind] and selection.add(edits[index]):
                left[edits[index].kind] -= 1
        if not left.total():
            return selection.edits
    return list(like)
