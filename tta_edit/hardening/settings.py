"""The settings of `harden`. Kept apart so that `--help` loads no torch."""

from dataclasses import dataclass, fields

from tta_edit.data.options import ReadOptions
from tta_edit.flags import TINY, RangeChecked, setting
from tta_edit.models.learner_settings import LearnerSettings
from tta_edit.models.reader_settings import ReaderSettings
from tta_edit.splitting.sides import SplitSettings
from tta_edit.training.finetune_settings import FinetuneSettings, Schedule

#: The names of the tests, and of what a question is trained on. Other probes go by their forms' names.
CLEAN, ATTACKS, LEFT_OUT, ADDSENT, RESTATED = "clean", "attacks", "left_out", "addsent", "restated"


@dataclass(frozen=True)
class Mix(RangeChecked):
    """What the questions are trained on. Each has one text: its own, or one copy."""

    distractor_share: float = setting(0.75, "The largest share of questions that get a probe.", TINY, 1)
    restated_share: float = setting(0.75, "The share of the rest to try restating with a true answer.", 0, 1)
    addsent_share: float | None = setting(None, "The share that try AddSent first, as in augment.", 0, 1)
    unmarked_share: float = setting(0.0, "The share that try entity and kin before all else.", 0, 1)
    anchor_weight: float = setting(1.0, "How firmly the reader is held to the control on unedited words.", 0)
    leave_out: str = setting("plan", "The form of probe to test but never train on.", name="FORM|none")


@dataclass(frozen=True)
class HardenSettings(SplitSettings, Schedule):
    test_questions: int = setting(1000, "Score a random N of the test side's questions.", 1, name="N")
    seed: int = setting(0, "Fixes the split, the copies and the training.", name="N")

    def __post_init__(self) -> None:
        SplitSettings.__post_init__(self)
        Schedule.__post_init__(self)

    @property
    def finetuning(self) -> FinetuneSettings:
        """With even draws, so that both readers meet the same questions in the same order."""
        return FinetuneSettings(**{entry.name: getattr(self, entry.name) for entry in fields(Schedule)})


HARDEN_GROUPS = (HardenSettings, Mix, LearnerSettings, ReaderSettings, ReadOptions)
