"""From scores to a set of edits."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from tta_edit.edits.budget import Budget
from tta_edit.edits.edit import Edit
from tta_edit.kinds.registry import kind_of

UNIFORM_TRIES = 20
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
        if any(edit.clashes(other) for bucket in _buckets(edit) for other in self._near[bucket]):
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


def choose(
    source: str, edits: Sequence[Edit], scores: np.ndarray, budget: Budget, first: Sequence[Edit] = ()
) -> list[Edit]:
    """After `first`, the edits that score above zero and fit, best value for their words first."""
    wanted = np.flatnonzero(scores > 0)
    words = np.array([max(1, len(edits[index].text.split())) for index in wanted.tolist()])
    order = wanted[np.argsort(-scores[wanted] / words, kind="stable")].tolist()
    return Selection(source, budget, (*first, *(edits[index] for index in order))).edits


def choose_uniformly(
    source: str,
    edits: Sequence[Edit],
    like: Sequence[Edit],
    budget: Budget,
    rng: np.random.Generator,
    draw_probes: Callable[[], Sequence[Edit]] = list,
) -> list[Edit]:
    """Probes, and then edits at random, until there are as many of each kind as `like` has.

    A draw can fill the budget with fewer, longer additions, or a probe can be in the way. Later tries
    lean towards short ones, no more than it takes. If none fits, `like` itself is the one set known to.
    """
    quota = Counter(edit.kind for edit in like)
    words = np.array([len(edit.text.split()) for edit in edits])
    for attempt in range(UNIFORM_TRIES):
        selection = Selection(source, budget, draw_probes())
        left = quota - Counter(edit.kind for edit in selection.edits)
        for index in np.argsort(rng.gumbel(size=len(edits)) - 0.005 * attempt**2 * words)[::-1]:
            if left[edits[index].kind] and selection.add(edits[index]):
                left[edits[index].kind] -= 1
        if not left.total():
            return selection.edits
    return list(like)
