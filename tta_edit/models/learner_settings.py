"""How a reader is trained. Kept apart from the model so that `--help` loads no torch."""

import math
from dataclasses import dataclass, field

from tta_edit.errors import InputError

FULL_LEARNING_RATE = 5e-5
LORA_LEARNING_RATE = 5e-4


@dataclass(frozen=True)
class LearnerSettings:
    reader_lora_rank: int = field(
        default=0, metadata={"help": "Train a reader through LoRA of this rank; 0 trains it in full."}
    )
    reader_learning_rate: float | None = field(
        default=None,
        metadata={"help": f"By default {FULL_LEARNING_RATE} in full, and {LORA_LEARNING_RATE} with LoRA."},
    )
    reader_layers: int | None = field(
        default=None, metadata={"help": "Train only this many top layers, which is quicker. By default all."}
    )
    reader_dropout: float | None = field(default=None, metadata={"help": "By default the model's own."})

    def __post_init__(self) -> None:
        ranges = {
            "reader_lora_rank": (0, math.inf),
            "reader_learning_rate": (0, math.inf),
            "reader_layers": (1, math.inf),
            "reader_dropout": (0, 1),
        }
        for name, (least, limit) in ranges.items():
            if (value := getattr(self, name)) is not None and not least <= value < limit:
                below = "" if limit == math.inf else f", and less than {limit}"
                raise InputError(f"{name} is {value}: give {least} or more{below}")

    @property
    def peak_rate(self) -> float:
        if self.reader_learning_rate is not None:
            return self.reader_learning_rate
        return LORA_LEARNING_RATE if self.reader_lora_rank else FULL_LEARNING_RATE
