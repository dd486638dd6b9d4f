"""A Hugging Face model that writes its answers: sequence-to-sequence, chat or plain."""

from collections.abc import Sequence
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer, GenerationConfig

from tta_edit.errors import InputError
from tta_edit.models import prompts, thoughts
from tta_edit.models.protocol import Item, Reading, Unanswered
from tta_edit.models.reader import (
    PROBES,
    declines_probes,
    digest_weights,
    load_config,
    reading_dtype,
    require_finite,
)
from tta_edit.models.reader_settings import ReaderSettings
from tta_edit.models.refusals import is_refusal
from tta_edit.models.windows import batches_by_length
from tta_edit.runtime.devices import pick_device
from tta_edit.runtime.loading import load_pretrained, quiet

Tokens = list[int]
#: Of a model's own settings for generating, these are kept. The rest would make it other than greedy.
_MARKERS = ("bos_token_id", "eos_token_id", "decoder_start_token_id", "forced_bos_token_id")
_CUT_THOUGHT = f"{thoughts.UNFINISHED}, while it thought: raise --longest-reply"
_EMPTY = "the reply has no content: try another --prompt"


class GenerativeReader:
    """It reads each context whole, and answers greedily."""

    def __init__(
        self,
        name: str | Path,
        settings: ReaderSettings = ReaderSettings(),  # noqa: B008 (frozen)
        device: str | torch.device | None = None,
    ) -> None:
        self.name, self.settings, self.device = str(name), settings, pick_device(device)
        self._own_prompt = None if settings.prompt is None else prompts.load_prompt(settings.prompt)
        config = load_config(name)
        self._has_encoder = config.is_encoder_decoder
        auto_class = AutoModelForSeq2SeqLM if self._has_encoder else AutoModelForCausalLM
        model, report = load_pretrained(auto_class, name, dtype="auto", output_loading_info=True)
        if report["missing_keys"]:
            raise InputError(f"'{name}' has no {min(report['missing_keys'])}: give a whole model")
        #: Of the weights as they are stored, so that it is the same at any precision.
        self.fingerprint = digest_weights(model)
        dtype = reading_dtype(settings, self.device)
        dtype = torch.float32 if dtype == torch.float16 else dtype  # Many of these models overflow in fp16.
        if {weight.dtype for weight in model.parameters()} != {dtype}:
            del model  # Two copies may not fit.
            model = load_pretrained(auto_class, name, dtype=dtype)
        self.model = model.eval().requires_grad_(False).to(self.device)
        self.tokenizer = load_pretrained(AutoTokenizer, name)
        self._is_chat = not self._has_encoder and bool(self.tokenizer.chat_template)
        self._is_plain = not (self._has_encoder or self._is_chat)
        self._markers = [x.content for x in self.tokenizer.added_tokens_decoder.values() if x.special]
        self._opens_thought = self._is_chat and (
            thoughts.without_thoughts(self._chat("{question}").rpartition("{question}")[2]) is None
        )
        self._pad = self.tokenizer.pad_token_id or self.tokenizer.eos_token_id or 0
        #: T5's positions are relative, and have no end.
        self._positions = getattr(config.get_text_config(), "max_position_embeddings", None)
        model.generation_config = GenerationConfig(
            **{marker: getattr(model.generation_config, marker, None) for marker in _MARKERS},
            pad_token_id=self._pad,
            do_sample=False,
            max_new_tokens=settings.longest_reply,
        )

    def __repr__(self) -> str:
        return f"GenerativeReader({self.name!r}, device={str(self.device)!r})"

    @property
    def cache_key(self) -> str:
        template = self.tokenizer.chat_template
        return repr((self.fingerprint, self.model.dtype, template, self.prompt, self.settings.longest_reply))

    @cached_property
    def can_abstain(self) -> bool:
        if self.settings.abstain != "auto":
            return self.settings.abstain == "always-allowed"
        replies = self._replies(self._encoded(PROBES, self._own_prompt or prompts.ABSTAINING_PROMPT))
        return declines_probes([isinstance(one, Reading) and is_refusal(one.text) for one in replies])

    @property
    def prompt(self) -> str:
        """A model that never takes the way out is not offered it."""
        return self._own_prompt or (
            prompts.ABSTAINING_PROMPT if self.can_abstain else prompts.ANSWERING_PROMPT
        )

    def read(self, items: Sequence[Item]) -> list[Reading]:
        replies = dict(zip(items, self._replies(self._encoded(items, self.prompt)), strict=True))
        readings = {item: one for item, one in replies.items() if isinstance(one, Reading)}
        wanted = [item for item in readings if item.with_loss]
        for item, loss in zip(wanted, self.losses(wanted), strict=True):
            readings[item] = readings[item]._replace(loss=loss)
        if reasons := {item: one for item, one in replies.items() if isinstance(one, str)}:
            raise Unanswered(self.name, reasons, readings)
        return [readings[item] for item in items]

    def losses(self, items: Sequence[Item]) -> list[float]:
        """The negative log-likelihood that the reply opens with the likeliest gold answer."""
        pairs = [
            (number, asked, self._answer_tokens(gold))
            for number, (item, asked) in enumerate(zip(items, self._encoded(items, self.prompt), strict=True))
            for gold in dict.fromkeys(item.context[a:b] for a, b in item.answers) or [prompts.NO_ANSWER]
        ]
        losses = [float("inf")] * len(items)
        lengths = [len(asked) + len(gold) for _, asked, gold in pairs]
        for batch in batches_by_length(lengths, self.settings.batch_tokens):
            numbers, asked, golds = zip(*(pairs[index] for index in batch), strict=True)
            for number, loss in zip(numbers, self._surprise(asked, golds), strict=True):
                losses[number] = min(losses[number], loss)
        return losses

    def _encoded(self, items: Sequence[Item], prompt: str) -> list[Tokens]:
        with quiet():
            encoded = [self._prompt_tokens(prompts.filled(prompt, item)) for item in items]
        if self._positions:
            room = self._positions - (0 if self._has_encoder else self.settings.longest_reply)
            reason = f"the prompt is over the model's room of {room:,} tokens: shorten the context"
            if long := [item for item, tokens in zip(items, encoded, strict=True) if len(tokens) > room]:
                raise Unanswered(self.name, dict.fromkeys(long, reason))
        return encoded

    def _prompt_tokens(self, text: str) -> Tokens:
        if not self._is_chat:
            return self.tokenizer.encode(text + "\nAnswer:" * self._is_plain, split_special_tokens=True)
        chat = self._chat(text)
        if not any(marker in text for marker in self._markers):
            return self._tokens(chat, with_markers=True)
        # An end-of-turn marker in a user's text is text.
        before, text, after = chat.partition(text.strip())
        return self._tokens(before, True) + self._tokens(text) + self._tokens(after, True)

    def _chat(self, text: str) -> str:
        return self.tokenizer.apply_chat_template(
            [{"role": "user", "content": text}],
            add_generation_prompt=True,
            tokenize=False,
            enable_thinking=False,
        )

    def _tokens(self, text: str, with_markers: bool = False) -> Tokens:
        return self.tokenizer.encode(text, add_special_tokens=False, split_special_tokens=not with_markers)

    def _answer_tokens(self, gold: str) -> Tokens:
        """No longer than a reply may be, so that it fits after any prompt that does."""
        tokens = self._tokens(" " * self._is_plain + gold.encode(errors="replace").decode())
        return tokens[: self.settings.longest_reply] or [self._pad]

    def _padded(self, rows: Sequence[Tokens]) -> dict[str, torch.Tensor]:
        """A decoder goes on from the last token, so its padding is on the left."""
        side = "right" if self._has_encoder else "left"

        def pad(tensors: list[torch.Tensor], value: int) -> torch.Tensor:
            return torch.nn.utils.rnn.pad_sequence(tensors, True, value, side).to(self.device)

        ids = [torch.tensor(row) for row in rows]
        return {"input_ids": pad(ids, self._pad), "attention_mask": pad(list(map(torch.ones_like, ids)), 0)}

    def _run(self, method: Any, **inputs: Any) -> Any:
        """A trainer's mixed precision must not change what a frozen reader says."""
        with torch.inference_mode(), torch.autocast(self.device.type, enabled=False):
            return method(**inputs)

    def _replies(self, asked: Sequence[Tokens]) -> list[Reading | str]:
        """Where a reply is no answer, the reason stands in its place."""

        def checked(_: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
            require_finite(self.name, scores.amax(dim=1))  # A token that is ruled out has -inf.
            return scores

        replies: dict[int, Reading | str] = {}
        for batch in batches_by_length(list(map(len, asked)), self.settings.batch_tokens):
            inputs = self._padded([asked[index] for index in batch])
            written = self._run(self.model.generate, **inputs, logits_processor=[checked])
            start = 1 if self._has_encoder else inputs["input_ids"].shape[1]
            replies.update(zip(batch, map(self._reading, written[:, start:].tolist()), strict=True))
        return [replies[index] for index in range(len(asked))]

    def _reading(self, written: Tokens) -> Reading | str:
        ends = self.model.generation_config.eos_token_id
        tokens = list(takewhile(lambda x: x not in (ends if isinstance(ends, list) else [ends]), written))
        is_cut = len(tokens) == len(written)
        # The tags of a thought may be special tokens, so those are taken out last.
        said = thoughts.without_thoughts(self.tokenizer.decode(tokens), self._opens_thought)
        if said is None:
            return _CUT_THOUGHT
        for marker in self._markers:
            said = said.replace(marker, "").strip()
        if self._is_plain and "\n" in said:  # A plain model does not stop at its answer.
            said, is_cut = said.partition("\n")[0], False
        if not said:
            return f"{thoughts.UNFINISHED}: raise --longest-reply" if is_cut else _EMPTY
        return Reading(said, is_cut=is_cut)

    @cached_property
    def _decoder_opening(self) -> Tokens:
        """What a decoder has before its answer: its start, and for BART and its like a second token."""
        config, first = self.model.generation_config, self.tokenizer.bos_token_id
        start = (
            config.bos_token_id if config.decoder_start_token_id is None else config.decoder_start_token_id
        )
        if config.forced_bos_token_id is not None:
            return [start, config.forced_bos_token_id]
        return [start, first] if first != start and self.tokenizer.encode("")[:1] == [first] else [start]

    def _surprise(self, asked: Sequence[Tokens], golds: Sequence[Tokens]) -> list[float]:
        answers = self._padded(golds)
        labels = answers["input_ids"].masked_fill(answers["attention_mask"] == 0, -100)
        width = labels.shape[1]
        if self._has_encoder:
            so_far = self._padded([self._decoder_opening + gold[:-1] for gold in golds])["input_ids"]
            output = self._run(self.model, **self._padded(asked), decoder_input_ids=so_far, use_cache=False)
        else:
            inputs = self._padded([prompt + gold[:-1] for prompt, gold in zip(asked, golds, strict=True)])
            positions = (inputs["attention_mask"].cumsum(1) - 1).clamp(min=0)
            output = self._run(
                self.model, **inputs, position_ids=positions, logits_to_keep=width, use_cache=False
            )
        logits = output.logits[:, -width:].float()
        losses = torch.nn.functional.cross_entropy(logits.mT, labels, reduction="none").sum(1)
        require_finite(self.name, losses)
        return losses.tolist()
