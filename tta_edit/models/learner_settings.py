"""How a reader is trained. Kept apart from the model so that `--help` loads no torch."""

from dataclasses import dataclass

from tta_edit.flags import TINY, RangeChecked, setting

FULL_RATE, LORA_RATE = 5e-5, 5e-4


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
