"""The settings of `finetune`. Kept apart so that `--help` loads no torch."""

import math
from dataclasses import dataclass, field

from tta_edit.errors import InputError


def check_shares(settings: object, *names: str) -> None:
    for name in names:
        if (value := getattr(settings, name)) is not None and not 0 <= value <= 1:
            raise InputError(f"{name} is {value}: give a share from 0 to 1")


@dataclass(frozen=True)
class Schedule:
    epochs: float = field(default=1.0, metadata={"help": "Passes over the questions."})
    max_steps: int | None = field(default=None, metadata={"help": "Steps to take, in place of --epochs."})
    batch_size: int = field(default=8, metadata={"help": "Questions a step, in each process."})
    save_minutes: float = field(default=2.0, metadata={"help": "Minutes between checkpoints, for --resume."})
    seed: int = field(default=0, metadata={"help": "Fixes the order of the data, dropout and new weights."})

    def __post_init__(self) -> None:
        for name in ("epochs", "max_steps", "batch_size"):
            if (value := getattr(self, name)) is not None and not 0 < value < math.inf:
                raise InputError(f"{name} is {value}: give a number above 0")
        if not self.save_minutes >= 0:
            raise InputError(f"save_minutes is {self.save_minutes}: give 0 or more")

    def steps(self, questions: int, processes: int = 1) -> int:
        return self.max_steps or math.ceil(self.epochs * questions / (self.batch_size * processes))


@dataclass(frozen=True)
class FinetuneSettings(Schedule):
    unanswerable: float | None = field(
        default=None,
        metadata={"help": "The share of unanswerable questions to draw. By default the data's own."},
    )
    decoys: float = field(
        default=0.0,
        metadata={
            "help": "The largest share of answerable draws that repeat `augment`'s copies with a decoy."
        },
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        check_shares(self, "unanswerable", "decoys")
