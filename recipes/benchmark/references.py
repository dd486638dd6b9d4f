"""What runs in our own environment: the floor and t5-small."""

from typing import Any

import spacy
import torch
from transformers import (
    AutoModel,
    AutoModelForSeq2SeqLM,
    AutoTokenizer,
)

from tta_edit.runtime.devices import fast_dtype
from tta_edit.runtime.loading import load_pretrained

from .editor import Editor, Settings


class Model(Editor):
    packages: tuple[str, ...] = ("torch", "transformers")
    name: str
    auto_class: Any

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.tokenizer = load_pretrained(AutoTokenizer, self.name)
        self.model = load_pretrained(self.auto_class, self.name, dtype=torch.float32).eval()

    def tensors(self, texts: list[str]) -> Any:
        return self.tokenizer(texts, padding=True, truncation=True, max_length=512, return_tensors="pt")


class Floor(Model):
    packages = ("spacy", "en_core_web_sm", "torch", "transformers")
    name, auto_class = "sentence-transformers/all-MiniLM-L6-v2", AutoModel
    # Larger batches gain nothing on a CPU, and hold more padding.
    batch = 4
    note = f"The whole of en_core_web_sm through `pipe`, then length-sorted batches of {batch}."

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.parser = spacy.load("en_core_web_sm")
        self.model.to(fast_dtype(torch.device("cpu")))

    @torch.inference_mode()
    def edit(self, texts: list[str], share: float) -> list[None]:
        list(self.parser.pipe(texts))
        rows = sorted(self.tokenizer(texts, truncation=True, max_length=512).input_ids, key=len)
        for start in range(0, len(rows), self.batch):
            batch = {"input_ids": rows[start : start + self.batch]}
            self.model(**self.tokenizer.pad(batch, return_tensors="pt"))
        return [None] * len(texts)


class T5(Model):
    name, auto_class = "google-t5/t5-small", AutoModelForSeq2SeqLM
    note = (
        "Greedy, in fp32, a round in one batch. Each paragraph gets as many steps as the batch's mean "
        "length in tokens, so no step is spent on padding."
    )

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.parameters = {"t5-small": self.model.num_parameters()}

    @torch.inference_mode()
    def edit(self, texts: list[str], share: float) -> list[None]:
        inputs = self.tensors(texts)
        steps = int(inputs.attention_mask.sum()) // len(texts)
        output = self.model.generate(**inputs, min_new_tokens=steps, max_new_tokens=steps, num_beams=1)
        self.tokenizer.batch_decode(output)
        return [None] * len(texts)
