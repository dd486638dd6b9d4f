"""How a reader reads. Kept apart from the model so that `--help` loads no torch."""

import math
from dataclasses import dataclass, field
from typing import Literal, get_args

from tta_edit.errors import InputError

DEFAULT_READERS = ("deepset/tinyroberta-squad2", "distilbert/distilbert-base-uncased-distilled-squad")

Abstain = Literal["auto", "always-allowed", "never"]
Precision = Literal["auto", "fp32", "bf16"]


@dataclass(frozen=True)
class ReaderSettings:
    window: int = field(
        default=384,
        metadata={
            "help": "Tokens in a window, the question included; or the model's limit, if that is less."
        },
    )
    stride: int = field(default=128, metadata={"help": "Tokens that neighbouring windows share."})
    longest_answer: int = field(default=30, metadata={"help": "Tokens in the longest answer."})
    abstain: Abstain = field(
        default="auto",
        metadata={"help": "Whether a reader may give no answer. 'auto' tries it on unanswerable questions."},
    )
    abstain_threshold: float = field(
        default=0.0,
        metadata={"help": "Abstain when no answer outscores the best span by more than this many logits."},
    )
    precision: Precision = field(
        default="auto",
        metadata={"help": "The readers' precision. 'auto' is 16-bit where the processor has it."},
    )
    batch_tokens: int = field(default=2048, metadata={"help": "Tokens in a batch, padding included."})

    def __post_init__(self) -> None:
        for name, least in (("window", 16), ("stride", 0), ("longest_answer", 1), ("batch_tokens", 1)):
            value = getattr(self, name)
            if not isinstance(value, int) or value < least:
                raise InputError(f"the reader's {name} is {value!r}: give a whole number, {least} or more")
        if self.stride >= self.window:
            raise InputError(
                f"the reader's stride is {self.stride}: give less than its window, {self.window}"
            )
        if not isinstance(self.abstain_threshold, int | float) or math.isnan(self.abstain_threshold):
            raise InputError(f"the reader's abstain_threshold is {self.abstain_threshold!r}: give a number")
        for name, choices in (("abstain", get_args(Abstain)), ("precision", get_args(Precision))):
            if (value := getattr(self, name)) not in choices:
                raise InputError(f"the reader's {name} is {value!r}: give one of {', '.join(choices)}")
