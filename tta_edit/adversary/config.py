"""The settings that are saved with an adversary."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from tta_edit.edits.budget import Budget
from tta_edit.kinds.registry import BUILT_IN_KINDS

ASSETS = Path(__file__).parents[1] / "assets"
DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


@dataclass(frozen=True)
class AdversaryConfig:
    encoder: str = DEFAULT_ENCODER
    kinds: tuple[str, ...] = BUILT_IN_KINDS
    lora_rank: int = 8
    lora_layers: int = 2
    #: The default settings of a `Mutator` that loads this adversary.
    temperature: float = 2.0
    keep_bias: float = 0.0
    #: Since format version 2. A folder of version 1 has always opened with these defaults.
    budget: Budget = Budget()
    at_random: bool = False
    #: Since format version 4. None where no strength was named.
    strength: str | None = None
    #: The team that was trained to fool a lone reader. With None, both edit.
    team: Literal["A", "B"] | None = None
