"""The settings of `finetune`. Kept apart so that `--help` loads no torch."""

import math
from dataclasses import dataclass, field
from pathlib import Path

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
    seed: int = field(default=0, metadata={"help": "Fixes the order of the data, dropout and new weights."})

    def __post_init__(self) -> None:
        for name in ("epochs", "max_steps", "batch_size"):
            if (value := getattr(self, name)) is not None and not 0 < value < math.inf:
                raise InputError(f"{name} is {value}: give a number above 0")
        if self.unanswerable is not None and not 0 <= self.unanswerable <= 1:
            raise InputError(f"unanswerable is {self.unanswerable}: give a share from 0 to 1")


def check_output(folder: Path) -> None:
    """A model is never replaced: it may be the only copy of the one that is being trained."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir()) or folder.samefile(".")):
        raise InputError(f"{folder} is already in use: give a new folder")
