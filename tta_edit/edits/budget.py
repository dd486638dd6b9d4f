"""How much a text may change."""

from collections import Counter
from dataclasses import dataclass

from tta_edit.errors import InputError
from tta_edit.flags import help_from_docstring

_LEAST_GROWTH = 12


@help_from_docstring
@dataclass(frozen=True)
class Budget:
    """The limits on how much a text may change.

    They hold for each context. Words are runs of characters between white space.

    Args:
        swap: The largest share of the words to replace.
        growth: The most words to add, as a share of the words. At least 12 are allowed unless it is 0.
        reorders: The most moves, of sentences or within one. A `fold` counts as one, and a probe does not.
        retractions: The largest share of the allowed growth that retractions may use.
    """

    swap: float = 0.15
    growth: float = 0.4
    reorders: int = 2
    retractions: float = 0.75

    def __post_init__(self) -> None:
        shares = 0 <= self.swap <= 1 and 0 <= self.retractions <= 1
        if not (shares and 0 <= self.growth < float("inf") and self.reorders >= 0):
            raise InputError(f"{self} is out of range: give 0 or more, and at most 1 for swap or retractions")

    def allowance(self, text: str) -> Counter[str]:
        """The limits for one text, as counts of words or moves."""
        words = len(text.split())
        growth = max(int(self.growth * words), _LEAST_GROWTH) if self.growth else 0
        swap, retractions = int(self.swap * words), int(self.retractions * growth)
        return Counter(swap=swap, growth=growth, reorders=self.reorders, retractions=retractions)
