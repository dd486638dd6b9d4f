"""A frozen extractive question-answering model."""

import hashlib
import math
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoConfig, AutoModelForQuestionAnswering, AutoTokenizer

from tta_edit.errors import InputError
from tta_edit.models.address import is_url
from tta_edit.models.decoding import TokenizedContext, decode
from tta_edit.models.function import names_function
from tta_edit.models.protocol import Item, Reading
from tta_edit.models.reader_settings import DEFAULT_READERS, ReaderSettings
from tta_edit.models.windows import Window, Windower, batches_by_length
from tta_edit.runtime.devices import fast_dtype, pick_device
from tta_edit.runtime.layers import head_parts, loads_in_16_bits, longest_input
from tta_edit.runtime.loading import load_pretrained, use_fast_attention
from tta_edit.runtime.portable import drop_unused_types

__all__ = ["DEFAULT_READERS", "Item", "Reader", "ReaderSettings", "Reading"]

#: Enough to sort into batches with little padding, and few enough to keep memory flat.
ITEMS_AT_ONCE = 4096

PROBE_CONTEXT = (
    "The town library opened in 1921 on the east bank of the river. Its first director, Maria Keller, "
    "collected maps and letters, and by 1950 it held 40,000 books."
)
UNANSWERABLE_PROBES = (
    "Who won the football championship in 1998?",
    "When was the town hospital demolished?",
    "How many paintings does the museum own?",
    "What is the boiling point of nitrogen?",
    "Where was the library's second director born?",
    "Why did the railway company go bankrupt?",
)
PROBES = [Item(question, PROBE_CONTEXT) for question in UNANSWERABLE_PROBES]


class Reader:
    """An extractive Hugging Face QA model.

    Args:
        name: Its folder or hub id.
        settings: How it reads, as a `ReaderSettings`.
        device: Where the models run, such as "cpu" or "cuda:1". By default as for `Mutator`.
    """

    def __init__(
        self,
        name: str | Path,
        settings: ReaderSettings = ReaderSettings(),  # noqa: B008 (frozen)
        device: str | torch.device | None = None,
    ) -> None:
        self.name = str(name)
        self.settings = settings
        self.device = pick_device(device)
        model = self._load()
        #: The same for one model under two names, and at any precision.
        self.fingerprint = digest_weights(model)
        if (dtype := reading_dtype(settings, self.device)) != torch.float32 and loads_in_16_bits(model):
            head = head_parts(model)
            del model  # Two copies may not fit.
            model = with_head(load_qa_model(self.name, dtype=dtype), head)
        self.model = model.to(self.device)
        use_fast_attention(self.model, self.device)
        self.tokenizer = load_pretrained(AutoTokenizer, name)
        drop_unused_types(self.tokenizer, model)
        length = longest_input(model, self.tokenizer, settings.window)
        self.windower = Windower(self.tokenizer, length, settings.stride)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r}, device={str(self.device)!r})"

    @property
    def cache_key(self) -> str | None:
        return f"{self.fingerprint} {self.model.dtype} {replace(self.settings, batch_tokens=1)}"

    def _load(self) -> Any:
        return load_qa_model(self.name)

    def _precision(self) -> torch.autocast:
        """A trainer's mixed precision must not change what a frozen reader says."""
        return torch.autocast(self.device.type, enabled=False)

    @cached_property
    def can_abstain(self) -> bool:
        """Whether it may give no answer. A SQuAD 1.1 model was never taught when to."""
        if self.settings.abstain != "auto":
            return self.settings.abstain == "always-allowed"
        return declines_probes([reading.span is None for reading in self._read(PROBES, 0.0)])

    def read(self, items: Sequence[Item]) -> list[Reading]:
        """One reading an item, in order. Its loss is the gold answer's negative log-likelihood.

        That is the mean over start and end, for the likeliest gold span, or for "no answer" if there is none.
        """
        threshold = self.settings.abstain_threshold if self.can_abstain else math.inf
        chunks = (items[done : done + ITEMS_AT_ONCE] for done in range(0, len(items), ITEMS_AT_ONCE))
        return [reading for chunk in chunks for reading in self._read(chunk, threshold)]

    def _read(self, items: Sequence[Item], threshold: float) -> list[Reading]:
        questions = self.windower.encode(item.question.strip() for item in items)
        contexts = self.windower.encode(item.context for item in items)
        passages = {
            text: TokenizedContext(text, tokens.ids, tokens.offsets) for text, tokens in contexts.items()
        }
        cuts = [
            list(self.windower.cut(questions[item.question.strip()].ids, passages[item.context].ids))
            for item in items
        ]
        logits = iter(self.logits([window for windows in cuts for window in windows]))
        return [
            decode(
                passages[item.context],
                [(window, next(logits)) for window in windows],
                item.answers,
                self.settings.longest_answer,
                threshold,
            )
            for item, windows in zip(items, cuts, strict=True)
        ]

    @torch.inference_mode()
    def logits(self, windows: Sequence[Window]) -> list[np.ndarray]:
        found: dict[int, np.ndarray] = {}
        for batch in batches_by_length([len(window.ids) for window in windows], self.settings.batch_tokens):
            inputs = self.windower.collate([windows[index] for index in batch])
            with self._precision():
                output = self.model(**{name: values.to(self.device) for name, values in inputs.items()})
            logits = torch.stack([output.start_logits, output.end_logits], dim=1).float().cpu()
            require_finite(self.name, logits.mT[inputs["attention_mask"] == 1])
            found.update(zip(batch, logits.numpy(), strict=True))
        return [found[index] for index in range(len(windows))]


def require_finite(name: str, values: torch.Tensor) -> None:
    if not values.isfinite().all():
        raise InputError(
            f"'{name}' gave logits that are not finite: pass --precision fp32, or check its weights"
        )


def declines_probes(declined: Sequence[bool]) -> bool:
    return 2 * sum(declined) >= len(declined)


def reading_dtype(settings: ReaderSettings, device: torch.device) -> torch.dtype:
    return {"auto": fast_dtype(device), "fp32": torch.float32, "bf16": torch.bfloat16}[settings.precision]


def load_config(name: str | Path) -> Any:
    """An address is not quoted, since a key may be in it."""
    if is_url(str(name)) or names_function(str(name)):
        raise InputError(
            "an endpoint or a function has no loss and no weights to train: give a Hugging Face model"
        )
    if not Path(name).exists() and re.search(r"[\w\]]:\d+(?:/|$)|\?\w+=", str(name)):
        raise InputError("a reader looks like an address: begin it with http:// or https://")
    return load_pretrained(AutoConfig, name)


def is_generative(name: str | Path) -> bool:
    heads = ("ForCausalLM", "ForConditionalGeneration", "LMHeadModel")
    return any(architecture.endswith(heads) for architecture in load_config(name).architectures or ())


def load_qa_model(name: str, new_head: bool = False, dtype: torch.dtype = torch.float32) -> Any:
    if new_head and is_generative(name):
        raise InputError(
            f"'{name}' is generative, and only extractive readers are trained here: "
            "give one of those, or use it frozen, without --co-train"
        )
    model, report = load_pretrained(
        AutoModelForQuestionAnswering, name, dtype=dtype, output_loading_info=True
    )
    may_be_new = head_parts(model) if new_head else {}
    missing = [key for key in report["missing_keys"] if key.partition(".")[0] not in may_be_new]
    if missing:
        raise InputError(
            f"'{name}' is not trained to answer questions (it has no {min(missing)}): "
            f"use an extractive QA model, such as {DEFAULT_READERS[0]}"
        )
    return model.eval().requires_grad_(False)


def digest_weights(model: torch.nn.Module) -> str:
    digest = hashlib.sha256()
    for name, weights in sorted(model.named_parameters()):
        digest.update(name.encode())
        digest.update(weights.contiguous().flatten().view(torch.uint8).numpy().data)
    return digest.hexdigest()


def with_head(model: Any, head: dict[str, torch.nn.Module]) -> Any:
    """The model with its answer head in fp32: bf16 would round the logits to steps of up to 0.06."""
    for name, part in head.items():
        part.register_forward_pre_hook(lambda _, inputs: (inputs[0].float(), *inputs[1:]))
        setattr(model, name, part)
    return model
