"""Which of AddSent's statements are grammatical and make sense. `recipes/teacher/statements.py` fits it.

It reads an edit's features alone: the encoder's states told sound from unsound no better.
"""

from functools import cache

import numpy as np
from safetensors.numpy import load_file

from tta_edit.adversary.heads import slot
from tta_edit.adversary.judge import FOLDER
from tta_edit.edits.edit import Edit

WEIGHTS = FOLDER / "statements.safetensors"
TRAIT_SLOTS = 16384
#: The least log-odds of being sound that a statement needs.
LEAST_ODDS = 0.7


def statement_odds(edit: Edit) -> float:
    """The log-odds that one of `addsent_edits` is sound."""
    return round(float(_weights()[traits(edit)].sum()), 2)


def traits(edit: Edit) -> list[int]:
    return [slot(name, TRAIT_SLOTS) for name in ("", *edit.features)]


@cache
def _weights() -> np.ndarray:
    return load_file(WEIGHTS)["traits"].astype(np.float64)
