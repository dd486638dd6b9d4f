"""The settings of `harden`. Kept apart so that `--help` loads no torch."""

import math
from dataclasses import dataclass, field, fields

from tta_edit.errors import InputError
from tta_edit.splitting.sides import SplitSettings
from tta_edit.training.finetune_settings import FinetuneSettings, Schedule, check_shares

#: The names of the tests, and of what a question is trained on. Other probes go by their forms' names.
CLEAN, ATTACKS, LEFT_OUT, ADDSENT, RESTATED = "clean", "attacks", "left_out", "addsent", "restated"
#: The forms of `--unmarked-share`.
UNMARKED = frozenset({"entity", "kin"})


@dataclass(frozen=True)
class Mix:
    """What the questions are trained on. Each has one text: its own, or one copy."""

    distractor_share: float = field(
        default=0.75, metadata={"help": "The largest share of questions that get a probe."}
    )
    restated_share: float = field(
        default=0.75,
        metadata={"help": "Of the other answerable ones, the share that try a true sentence in their words."},
    )
    addsent_share: float | None = field(
        default=None,
        metadata={"help": "The share of questions that try AddSent first. By default, as in augment."},
    )
    unmarked_share: float = field(
        default=0.0,
        metadata={"help": "The share that try entity and kin, which few can have, before all else."},
    )
    anchor_weight: float = field(
        default=1.0,
        metadata={"help": "How firmly the reader is held to the control on unedited words; 0 lets it go."},
    )
    leave_out: str = field(
        default="plan",
        metadata={"help": "The form of probe to test but never train on.", "metavar": "FORM|none"},
    )

    def __post_init__(self) -> None:
        check_shares(self, "distractor_share", "restated_share", "addsent_share", "unmarked_share")
        if not 0 <= self.anchor_weight < math.inf:
            raise InputError(f"anchor_weight is {self.anchor_weight}: give 0 or more")
        if not self.distractor_share:
            raise InputError("distractor_share is 0, which leaves nothing to harden with: give more")

    @property
    def left_out(self) -> str | None:
        return None if self.leave_out == "none" else self.leave_out


@dataclass(frozen=True)
class HardenSettings(SplitSettings, Schedule):
    test_questions: int = field(
        default=1000, metadata={"help": "Score a random N of the test side's questions.", "metavar": "N"}
    )
    seed: int = field(
        default=0, metadata={"help": "Fixes the split, the copies and the training.", "metavar": "N"}
    )

    def __post_init__(self) -> None:
        SplitSettings.__post_init__(self)
        Schedule.__post_init__(self)
        if self.test_questions < 1:
            raise InputError(f"test_questions is {self.test_questions}: give a number above 0")

    @property
    def finetuning(self) -> FinetuneSettings:
        """With even draws, so that both readers meet the same questions in the same order."""
        return FinetuneSettings(**{setting.name: getattr(self, setting.name) for setting in fields(Schedule)})
