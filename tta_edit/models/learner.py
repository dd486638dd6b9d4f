"""A reader that is being trained."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, get_peft_model
from torch import nn

from tta_edit.atomic import folder_written_whole
from tta_edit.errors import InputError
from tta_edit.models.anchor import Anchor
from tta_edit.models.learner_settings import LearnerSettings
from tta_edit.models.reader import Item, Reader, ReaderSettings, load_qa_model, require_finite
from tta_edit.models.windows import batches_by_length, label_windows
from tta_edit.runtime.devices import mixed_precision, seeded
from tta_edit.runtime.layers import (
    save_tokenizer,
    set_dropout,
    takes_mixed_precision,
    upper_blocks,
    upper_linear_layers,
)
from tta_edit.runtime.loading import quiet
from tta_edit.runtime.processes import Processes

#: On a CPU, padding costs more than small batches do.
_CPU_BATCH_TOKENS = 512
_WARM_UP_SHARE = 0.1


class Learner(Reader):
    """`seed` fixes its adapter, and its answer head if the model comes without one."""

    def __init__(
        self, name: str, reading: ReaderSettings, learning: LearnerSettings, device: torch.device, seed: int
    ) -> None:
        self.learning, self._mixed = learning, reading.precision != "fp32"
        with seeded(seed, device):
            super().__init__(name, replace(reading, precision="fp32"), device)
            self._adapted = self._unfreeze()
        if learning.reader_dropout is not None:
            set_dropout(self.model, learning.reader_dropout)
        self.weights = {name: w for name, w in self.model.named_parameters() if w.requires_grad}
        self.optimizer = torch.optim.AdamW(self.weights.values(), weight_decay=0.01, fused=True)

    @property
    def cache_key(self) -> None:
        """Its readings change as it learns."""

    def _load(self) -> Any:
        model = load_qa_model(self.name, new_head=True)
        # A pytorch_model.bin can hold transposed weights, which fused AdamW and safetensors cannot take.
        for weight in model.parameters():
            weight.data = weight.data.contiguous()
        return model

    def _precision(self) -> torch.autocast:
        return mixed_precision(self.device, self._mixed and takes_mixed_precision(self.model))

    def _unfreeze(self) -> Any:
        """Make the chosen weights trainable. With LoRA, returns peft's wrapper of the model."""
        body, layers = self.model.base_model, self.learning.reader_layers
        adapted = None
        if rank := self.learning.reader_lora_rank:
            targets = [f"{self.model.base_model_prefix}.{name}" for name in upper_linear_layers(body, layers)]
            if not targets or body is self.model:
                raise InputError(f"'{self.name}' has no layers for an adapter: give --reader-lora-rank 0")
            lora = LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=targets)
            adapted = get_peft_model(self.model, lora)
        else:
            blocks = upper_blocks(body, layers) if layers else ("",)
            for name, weight in body.named_parameters():
                weight.requires_grad_(name.startswith(blocks))
        for head in self.model.children():
            if head is not body:
                head.requires_grad_(True)
        self.model.eval()
        return adapted

    def learn(self, items: Sequence[Item], seed: int, anchor: Anchor | None = None) -> float:
        """Add the gradient of the mean loss on the items' first answers, and return that loss."""
        labelled = []
        for item in items:
            answer = next(iter(item.answers), None)
            labelled += label_windows(self.windower, item.question, item.context, answer)
        targets = anchor.targets(items) if anchor else []
        tokens = self.settings.batch_tokens
        if self.device.type == "cpu":
            tokens = min(tokens, _CPU_BATCH_TOKENS)
        total = torch.zeros((), device=self.device)
        self.model.train()
        # One block for all, so that the weights are cast once.
        with seeded(seed, self.device), self._precision():
            for batch in batches_by_length([len(window.ids) for window, _, _ in labelled], tokens):
                windows, starts, ends = zip(*(labelled[index] for index in batch), strict=True)
                inputs = {name: own.to(self.device) for name, own in self.windower.collate(windows).items()}
                output = self.model(**inputs)
                logits = torch.stack([output.start_logits, output.end_logits], dim=2).float()
                logits = logits.masked_fill(inputs["attention_mask"][..., None] == 0, -torch.inf)
                gold = torch.tensor([starts, ends], device=self.device).T
                loss = nn.functional.cross_entropy(logits, gold) * len(batch) / len(labelled)
                if anchor:
                    for own, index in zip(logits, batch, strict=True):
                        loss = loss + anchor.loss(own, targets[index].to(self.device)) / len(labelled)
                # Batch by batch, so that one graph is held at a time.
                with torch.autocast(self.device.type, enabled=False):
                    loss.backward()
                total += loss.detach()
        self.model.eval()
        require_finite(self.name, total)
        return total.item()

    def update(self, step: int, steps: int, processes: Processes) -> None:
        """Apply the processes' mean gradient. The rate rises for a tenth of the steps, then falls to 0."""
        processes.average_gradients(self.weights.values(), step)
        rise = step / max(1, _WARM_UP_SHARE * steps)
        self.optimizer.param_groups[0]["lr"] = self.learning.peak_rate * min(rise, 1 - (step - 1) / steps)
        nn.utils.clip_grad_norm_(self.weights.values(), 1.0)
        self.optimizer.step()
        self.optimizer.zero_grad()

    def save(self, folder: Path) -> None:
        """Save an ordinary Hugging Face model, with any adapter merged. It cannot load until it is whole."""
        model = copy.deepcopy(self._adapted).merge_and_unload() if self._adapted else self.model
        with folder_written_whole(folder, last="config.json") as draft, quiet():
            model.save_pretrained(draft)
            save_tokenizer(self.tokenizer, draft)
