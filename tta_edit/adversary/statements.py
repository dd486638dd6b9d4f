"""Which of AddSent's statements are grammatical and make sense. `recipes/teacher/statements.py` fits it."""

from functools import cache

import torch
from safetensors.torch import load_file

from tta_edit.adversary.encoding import Encoded
from tta_edit.adversary.gate import FOLDER, Gate
from tta_edit.adversary.hashing import slot
from tta_edit.edits.edit import Edit

WEIGHTS = FOLDER / "gate.statements.safetensors"
TRAIT_SLOTS = 16384
#: The least log-odds of being sound that a statement needs.
LEAST_ODDS = 0.8


def statement_odds(gate: Gate, edit: Edit, encoded: Encoded) -> float:
    """The log-odds that the statement is sound. `encoded` is `gate.normalised(gate.encode(edit.text))`."""
    weights = _weights()
    odds = weights["traits"][traits(edit)].sum() + weights["states"] @ pooled(encoded)
    return round(odds.item(), 2)


def traits(edit: Edit) -> list[int]:
    return [slot(name, TRAIT_SLOTS) for name in ("", *edit.features)]


def pooled(encoded: Encoded) -> torch.Tensor:
    return encoded.states.float().mean(dim=0).cpu()


@cache
def _weights() -> dict[str, torch.Tensor]:
    return {name: weight.float() for name, weight in load_file(WEIGHTS).items()}
