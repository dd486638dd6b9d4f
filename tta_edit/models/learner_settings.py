"""How a reader is trained, and the helpers with which every training setting is declared and checked.

Kept apart from the model so that `--help` loads no torch.
"""

import sys
from dataclasses import dataclass, field, fields
from typing import Any

from tta_edit.errors import InputError

#: The least value of a setting that must be above 0, and the largest of one that must only be finite.
TINY, HUGE = 1e-6, sys.float_info.max
FULL_RATE, LORA_RATE = 5e-5, 5e-4


def setting(default: Any, text: str, least: float | None = None, most: float = HUGE, name: str = "") -> Any:
    """A dataclass field that is also a flag. `text` is its help, in which `name` stands for its value."""
    return field(default=default, metadata={"help": text, "metavar": name, "least": least, "most": most})


@dataclass(frozen=True)
class RangeChecked:
    """Settings that refuse a number outside the range that `setting` gave it."""

    def __post_init__(self) -> None:
        for entry in fields(self):
            value = getattr(self, entry.name)
            least, most = entry.metadata.get("least"), entry.metadata.get("most", HUGE)
            if value is not None and least is not None and not least <= value <= most:
                allowed = f"from {least} to {most}" if most < HUGE else f"of {least} or more"
                raise InputError(f"{entry.name} is {value}: give a number {allowed}")


@dataclass(frozen=True)
class LearnerSettings(RangeChecked):
    reader_lora_rank: int = setting(0, "Train a reader through LoRA of this rank; 0 trains it in full.", 0)
    reader_learning_rate: float | None = setting(None, f"By default {FULL_RATE}; {LORA_RATE} with LoRA.", 0)
    reader_layers: int | None = setting(None, "Train only this many top layers, which is quicker.", 1)
    reader_dropout: float | None = setting(None, "By default the model's own.", 0, 1 - TINY)

    @property
    def peak_rate(self) -> float:
        default = LORA_RATE if self.reader_lora_rank else FULL_RATE
        return default if self.reader_learning_rate is None else self.reader_learning_rate
