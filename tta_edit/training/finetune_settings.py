"""The settings of `finetune`. Kept apart so that `--help` loads no torch."""

import math
from dataclasses import dataclass

from tta_edit.data.options import ReadOptions
from tta_edit.flags import TINY, RangeChecked, setting
from tta_edit.models.learner_settings import LearnerSettings
from tta_edit.models.reader_settings import ReaderSettings


@dataclass(frozen=True)
class Schedule(RangeChecked):
    epochs: float = setting(1.0, "Passes over the questions.", TINY)
    max_steps: int | None = setting(None, "Steps to take, in place of --epochs.", 1)
    batch_size: int = setting(8, "Questions a step, in each process.", 1)
    save_minutes: float = setting(2.0, "Minutes between checkpoints, for --resume.", 0, math.inf)
    seed: int = setting(0, "Fixes the order of the data, dropout and new weights.")

    def steps(self, questions: int, processes: int = 1) -> int:
        return self.max_steps or math.ceil(self.epochs * questions / (self.batch_size * processes))


@dataclass(frozen=True)
class FinetuneSettings(Schedule):
    unanswerable: float | None = setting(None, "Rebalance to this share of unanswerable questions.", 0, 1)
    decoys: float = setting(0.0, "The largest share of answerable draws for copies with a decoy.", 0, 1)


FINETUNE_GROUPS = (FinetuneSettings, LearnerSettings, ReaderSettings, ReadOptions)
