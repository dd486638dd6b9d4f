"""The settings of `finetune`. Kept apart so that `--help` loads no torch."""

import math
from dataclasses import dataclass, field

from tta_edit.errors import InputError


@dataclass(frozen=True)
class FinetuneSettings:
    epochs: float = field(default=1.0, metadata={"help": "Passes over the questions."})
    max_steps: int | None = field(default=None, metadata={"help": "Steps to take, in place of --epochs."})
    batch_size: int = field(default=8, metadata={"help": "Questions a step, in each process."})
    unanswerable: float | None = field(
        default=None,
        metadata={"help": "The share of unanswerable questions to draw. By default the data's own."},
    )
    decoys: float = field(
        default=0.6,
        metadata={
            "help": "The largest share of answerable draws that repeat `augment`'s copies with a decoy."
        },
    )
    seed: int = field(default=0, metadata={"help": "Fixes the order of the data, dropout and new weights."})

    def __post_init__(self) -> None:
        for name in ("epochs", "max_steps", "batch_size"):
            if (value := getattr(self, name)) is not None and not 0 < value < math.inf:
                raise InputError(f"{name} is {value}: give a number above 0")
        for name in ("unanswerable", "decoys"):
            if (value := getattr(self, name)) is not None and not 0 <= value <= 1:
                raise InputError(f"{name} is {value}: give a share from 0 to 1")
