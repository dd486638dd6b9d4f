"""A text's candidates with the policy's scores. No question has had any part in them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from tta_edit.edits.edit import Edit


@dataclass(frozen=True)
class Scored:
    context: str
    edits: list[Edit]
    #: Each edit's log-odds where no question is known.
    blind: np.ndarray
    #: Its log-odds for a question on which it bears.
    aimed: np.ndarray

    def only(self, wanted: Sequence[bool] | np.ndarray) -> "Scored":
        mask = np.array(wanted, bool)
        return Scored(self.context, list(compress(self.edits, mask)), self.blind[mask], self.aimed[mask])
