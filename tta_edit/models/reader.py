"""Hugging Face models as frozen readers: what all of them share, and the extractive reader."""

import hashlib
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoConfig, AutoModelForQuestionAnswering, AutoTokenizer

from tta_edit.errors import InputError
from tta_edit.models.address import is_url, names_function
from tta_edit.models.protocol import Item, Reading
from tta_edit.models.reader_settings import DEFAULT_READERS, ReaderSettings
from tta_edit.models.windows import TokenizedContext, Window, Windower, batches_by_length
from tta_edit.runtime.devices import fast_dtype, pick_device
from tta_edit.runtime.layers import drop_unused_types, head_parts, loads_in_16_bits, longest_input
from tta_edit.runtime.loading import load_pretrained, use_fast_attention

#: Enough to sort into batches with little padding, and few enough to keep memory flat.
ITEMS_AT_ONCE = 4096

#: A model is tried on these unanswerable questions, to see whether it abstains.
_TRIAL_CONTEXT = (
    "The town library opened in 1921 on the east bank of the river. Its first director, Maria Keller, "
    "collected maps and letters, and by 1950 it held 40,000 books."
)
_TRIAL_QUESTIONS = (
    "Who won the football championship in 1998?",
    "When was the town hospital demolished?",
    "How many paintings does the museum own?",
    "What is the boiling point of nitrogen?",
    "Where was the library's second director born?",
    "Why did the railway company go bankrupt?",
)


class LocalReader(ABC):
    """A Hugging Face model with its tokenizer, on a device."""

    def __init__(
        self,
        name: str | Path,
        settings: ReaderSettings = ReaderSettings(),  # noqa: B008 (frozen)
        device: str | torch.device | None = None,
    ) -> None:
        self.name, self.settings, self.device = str(name), settings, pick_device(device)
        self.model = self._load()
        #: Of the weights before any cast, so that it is the same under two names and at any precision.
        self.fingerprint = digest_weights(self.model)
        self.tokenizer = load_pretrained(AutoTokenizer, name)
        dtypes = {"auto": fast_dtype(self.device), "fp32": torch.float32, "bf16": torch.bfloat16}
        self._prepare(dtypes[settings.precision])

    @abstractmethod
    def _load(self) -> Any:
        """Load the model on the CPU."""

    @abstractmethod
    def _prepare(self, dtype: torch.dtype) -> None:
        """Make the model ready to read on its device, at this precision if it can."""

    @abstractmethod
    def _declines(self, items: Sequence[Item]) -> list[bool]:
        """Whether it gives no answer to each item, when it is free not to."""

    @cached_property
    def can_abstain(self) -> bool:
        """Whether it may give no answer. A SQuAD 1.1 model was never taught when to."""
        if self.settings.abstain != "auto":
            return self.settings.abstain == "always-allowed"
        declined = self._declines([Item(question, _TRIAL_CONTEXT) for question in _TRIAL_QUESTIONS])
        return 2 * sum(declined) >= len(declined)

    def _precision(self) -> torch.autocast:
        """A trainer's mixed precision must not change what a frozen reader says."""
        return torch.autocast(self.device.type, enabled=False)

    def _in_batches(self, run: Callable[[Any], Any], rows: Sequence[Any], lengths: list[int]) -> list[Any]:
        """Call `run` on batches of rows of similar length, and return its results in the rows' order."""
        results: dict[int, Any] = {}
        for batch in batches_by_length(lengths, self.settings.batch_tokens):
            with torch.inference_mode(), self._precision():
                results.update(zip(batch, run([rows[index] for index in batch]), strict=True))
        return [results[index] for index in range(len(rows))]


class Reader(LocalReader):
    """An extractive Hugging Face QA model.

    Args:
        name: Its folder or hub id.
        settings: How it reads, as a `ReaderSettings`.
        device: Where the models run, such as "cpu" or "cuda:1". By default as for `Mutator`.
    """

    def _load(self) -> Any:
        return load_qa_model(self.name)

    def _prepare(self, dtype: torch.dtype) -> None:
        if dtype != torch.float32 and loads_in_16_bits(self.model):
            # The answer head stays in fp32: bf16 would round the logits to steps of up to 0.06.
            head = head_parts(self.model)
            del self.model  # Two copies may not fit.
            self.model = load_qa_model(self.name, dtype=dtype)
            for name, part in head.items():
                part.register_forward_pre_hook(lambda _, inputs: (inputs[0].float(), *inputs[1:]))
                setattr(self.model, name, part)
        use_fast_attention(self.model.to(self.device), self.device)
        drop_unused_types(self.tokenizer, self.model)
        length = longest_input(self.model, self.tokenizer, self.settings.window)
        self.windower = Windower(self.tokenizer, length, self.settings.stride)

    def _declines(self, items: Sequence[Item]) -> list[bool]:
        return [reading.span is None for reading in self._read(items, threshold=0.0)]

    @property
    def cache_key(self) -> str | None:
        return f"{self.fingerprint} {self.model.dtype} {replace(self.settings, batch_tokens=1)}"

    def read(self, items: Sequence[Item]) -> list[Reading]:
        """Answer each item, in order. The loss is the gold answer's negative log-likelihood.

        That is the mean over start and end, for the likeliest gold span, or for "no answer" if there is none.
        """
        threshold = self.settings.abstain_threshold if self.can_abstain else math.inf
        chunks = (items[done : done + ITEMS_AT_ONCE] for done in range(0, len(items), ITEMS_AT_ONCE))
        return [reading for chunk in chunks for reading in self._read(chunk, threshold)]

    def _read(self, items: Sequence[Item], threshold: float) -> list[Reading]:
        encoded = self.windower.encode(text for x in items for text in (x.question.strip(), x.context))
        passages = {text: TokenizedContext(text, encoded[text]) for text in {item.context for item in items}}
        cuts = [self.windower.cut(encoded[x.question.strip()].ids, passages[x.context].ids) for x in items]
        logits = iter(self.logits([window for windows in cuts for window in windows]))
        readings, longest = [], self.settings.longest_answer
        for item, windows in zip(items, cuts, strict=True):
            scored = [(window, next(logits)) for window in windows]
            readings.append(passages[item.context].read(scored, item.answers, longest, threshold))
        return readings

    def logits(self, windows: Sequence[Window]) -> list[np.ndarray]:
        """Compute each window's start and end logits, of shape (2, padded length)."""
        return self._in_batches(self._batch_logits, windows, [len(window.ids) for window in windows])

    def _batch_logits(self, windows: Sequence[Window]) -> np.ndarray:
        inputs = self.windower.collate(windows).to(self.device)
        output = self.model(**inputs)
        logits = torch.stack([output.start_logits, output.end_logits], dim=1).float()
        require_finite(self.name, logits.mT[inputs["attention_mask"] == 1])
        return logits.cpu().numpy()


def require_finite(name: str, values: torch.Tensor) -> None:
    if not values.isfinite().all():
        raise InputError(f"'{name}' gave logits that are not finite: check it, or pass --precision fp32")


def is_generative(name: str | Path) -> bool:
    """Whether the model's config says that it writes text. No error quotes an address: a key may be in it."""
    if is_url(str(name)) or names_function(str(name)):
        raise InputError("an endpoint or a function has no loss or weights: give a Hugging Face model")
    if not Path(name).exists() and re.search(r"[\w\]]:\d+(?:/|$)|\?\w+=", str(name)):
        raise InputError("a reader looks like an address: begin it with http:// or https://")
    heads = ("ForCausalLM", "ForConditionalGeneration", "LMHeadModel")
    return any(one.endswith(heads) for one in load_pretrained(AutoConfig, name).architectures or ())


def load_qa_model(name: str, new_head: bool = False, dtype: torch.dtype = torch.float32) -> Any:
    if new_head and is_generative(name):
        raise InputError(f"'{name}' is generative: train an extractive reader, or leave --co-train out")
    model, info = load_pretrained(AutoModelForQuestionAnswering, name, dtype=dtype, output_loading_info=True)
    may_be_new = head_parts(model) if new_head else {}
    if missing := [key for key in info["missing_keys"] if key.partition(".")[0] not in may_be_new]:
        cure = f"use an extractive QA model, such as {DEFAULT_READERS[0]}"
        raise InputError(f"'{name}' is not trained to answer questions (it has no {min(missing)}): {cure}")
    return model.eval().requires_grad_(False)


def digest_weights(model: torch.nn.Module) -> str:
    digest = hashlib.sha256()
    for name, weights in sorted(model.named_parameters()):
        digest.update(name.encode())
        digest.update(weights.contiguous().flatten().view(torch.uint8).numpy().data)
    return digest.hexdigest()
