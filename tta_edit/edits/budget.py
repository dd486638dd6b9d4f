"""How much a text may change, and taking edits within that."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from tta_edit.edits.edit import RETRACTION, Edit
from tta_edit.errors import InputError

_LEAST_GROWTH = 12
_BUCKET = 256


@dataclass(frozen=True)
class Budget:
    """Limits for each context. Words are runs of characters between white space."""

    swap: float = field(default=0.15, metadata={"help": "Largest share of the words to replace."})
    growth: float = field(
        default=0.4, metadata={"help": "Most words to add, as a share; at least 12 unless this is 0."}
    )
    reorders: int = field(default=1, metadata={"help": "Most sentences to move."})

    retractions: float = field(
        default=0.75,
        metadata={"help": "Largest share of the added words for false answers that are taken back."},
    )

    def __post_init__(self) -> None:
        shares = 0 <= self.swap <= 1 and 0 <= self.retractions <= 1
        if not (shares and 0 <= self.growth < float("inf") and self.reorders >= 0):
            raise InputError(
                f"{self} is out of range: swap and retractions are from 0 to 1, the others 0 or more"
            )

    def allowance(self, text: str) -> Counter[str]:
        words = len(text.split())
        growth = max(int(self.growth * words), _LEAST_GROWTH) if self.growth else 0
        swap, retractions = int(self.swap * words), int(self.retractions * growth)
        return Counter(swap=swap, growth=growth, reorders=self.reorders, retractions=retractions)


def _words(text: str) -> int:
    return len(text.lstrip(",;").split())


def cost(edit: Edit, source: str) -> dict[str, int]:
    """What an edit takes from each allowance. Kinds from outside are charged by what they do."""
    if edit.to is not None:
        return {"reorders": 1}
    old = source[edit.start : edit.end].split()
    # A mended "a" or "an" belongs to the swap of the word after it.
    replaced = len(old) - (len(old) > 1 and old[0].lower() in ("a", "an"))
    added = max(0, _words(edit.text) - len(old))
    return {"swap": replaced, "growth": added, "retractions": added * (edit.form == RETRACTION)}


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
        price = cost(edit, self.source)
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
