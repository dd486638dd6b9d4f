"""A Hugging Face model that writes its answers: sequence-to-sequence, chat or plain."""

from collections.abc import Mapping, Sequence
from itertools import islice, takewhile
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM, GenerationConfig

from tta_edit.errors import InputError
from tta_edit.models import replies
from tta_edit.models.protocol import Item, Reading, Unanswered
from tta_edit.models.reader import LocalReader, require_finite
from tta_edit.models.reader_settings import NO_ANSWER, default_prompt, fill_prompt
from tta_edit.models.refusals import is_refusal
from tta_edit.models.windows import pad_batch
from tta_edit.runtime.loading import load_pretrained, quiet

Tokens = list[int]
#: Of a model's own settings for generating, these are kept. The rest would make it other than greedy.
_MARKERS = ("bos_token_id", "eos_token_id", "decoder_start_token_id", "forced_bos_token_id")


class GenerativeReader(LocalReader):
    """It reads each context whole, and answers greedily."""

    def _load(self, dtype: torch.dtype | str = "auto") -> Any:
        self._own_prompt = self.settings.own_prompt()
        self._has_encoder = load_pretrained(AutoConfig, self.name).is_encoder_decoder
        auto_class = AutoModelForSeq2SeqLM if self._has_encoder else AutoModelForCausalLM
        model, report = load_pretrained(auto_class, self.name, dtype=dtype, output_loading_info=True)
        if report["missing_keys"]:
            raise InputError(f"'{self.name}' has no {min(report['missing_keys'])}: give a whole model")
        return model.eval().requires_grad_(False)

    def _prepare(self, dtype: torch.dtype) -> None:
        dtype = torch.float32 if dtype == torch.float16 else dtype  # Many of these models overflow in fp16.
        if {weight.dtype for weight in self.model.parameters()} != {dtype}:
            del self.model  # Two copies may not fit.
            self.model = self._load(dtype)
        self.model.to(self.device)
        self._is_chat = not self._has_encoder and bool(self.tokenizer.chat_template)
        self._is_plain = not (self._has_encoder or self._is_chat)
        self._markers = [x.content for x in self.tokenizer.added_tokens_decoder.values() if x.special]
        after_prompt = self._chat("{question}").rpartition("{question}")[2] if self._is_chat else ""
        self._opens_thought = replies.without_thoughts(after_prompt) is None
        self._pad = self.tokenizer.pad_token_id or self.tokenizer.eos_token_id or 0
        kept = {marker: getattr(self.model.generation_config, marker, None) for marker in _MARKERS}
        self.model.generation_config = GenerationConfig(
            **kept, pad_token_id=self._pad, do_sample=False, max_new_tokens=self.settings.longest_reply
        )

    def _declines(self, items: Sequence[Item]) -> list[bool]:
        replies = self._replies(items, self._own_prompt or default_prompt(can_abstain=True))
        return [isinstance(one, Reading) and is_refusal(one.text) for one in replies]

    @property
    def cache_key(self) -> str:
        template = self.tokenizer.chat_template
        return repr((self.fingerprint, self.model.dtype, template, self.prompt, self.settings.longest_reply))

    @property
    def prompt(self) -> str:
        return self._own_prompt or default_prompt(self.can_abstain)

    def read(self, items: Sequence[Item]) -> list[Reading]:
        replies = dict(zip(items, self._replies(items, self.prompt), strict=True))
        readings = {item: one for item, one in replies.items() if isinstance(one, Reading)}
        wanted = [item for item in readings if item.with_loss]
        for item, loss in zip(wanted, self.losses(wanted), strict=True):
            readings[item] = readings[item]._replace(loss=loss)
        if reasons := {item: one for item, one in replies.items() if isinstance(one, str)}:
            raise Unanswered(self.name, reasons, readings)
        return [readings[item] for item in items]

    def losses(self, items: Sequence[Item]) -> list[float]:
        """The negative log-likelihood that the reply opens with the likeliest gold answer."""
        golds = [dict.fromkeys(x.context[a:b] for a, b in x.answers) or [NO_ANSWER] for x in items]
        prompts = zip(self._encoded(items, self.prompt), golds, strict=True)
        pairs = [(prompt, self._answer_tokens(gold)) for prompt, own in prompts for gold in own]
        losses = iter(self._in_batches(self._batch_losses, pairs, [len(a) + len(b) for a, b in pairs]))
        return [min(islice(losses, len(own))) for own in golds]

    def _encoded(self, items: Sequence[Item], prompt: str) -> list[Tokens]:
        texts = (fill_prompt(prompt, context=item.context, question=item.question) for item in items)
        with quiet():
            encoded = [self._prompt_tokens(text) for text in texts]
        # T5's positions are relative, and have no end.
        if positions := getattr(self.model.config.get_text_config(), "max_position_embeddings", None):
            room = positions - (0 if self._has_encoder else self.settings.longest_reply)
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
        messages = [{"role": "user", "content": text}]
        return self.tokenizer.apply_chat_template(
            messages, add_generation_prompt=True, tokenize=False, enable_thinking=False
        )

    def _tokens(self, text: str, with_markers: bool = False) -> Tokens:
        return self.tokenizer.encode(text, add_special_tokens=False, split_special_tokens=not with_markers)

    def _answer_tokens(self, gold: str) -> Tokens:
        """No longer than a reply may be, so that it fits after any prompt that does."""
        tokens = self._tokens(" " * self._is_plain + gold.encode(errors="replace").decode())
        return tokens[: self.settings.longest_reply] or [self._pad]

    def _padded(self, rows: Sequence[Tokens]) -> Mapping[str, torch.Tensor]:
        """A decoder goes on from the last token, so its padding is on the left."""
        return pad_batch(rows, self._pad, "right" if self._has_encoder else "left").to(self.device)

    def _replies(self, items: Sequence[Item], prompt: str) -> list[Reading | str]:
        """Generate a reply to each item. Where a reply is no answer, the reason stands in its place."""
        prompts = self._encoded(items, prompt)
        return self._in_batches(self._batch_replies, prompts, [len(tokens) for tokens in prompts])

    def _batch_replies(self, prompts: Sequence[Tokens]) -> list[Reading | str]:
        def checked(_: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
            require_finite(self.name, scores.amax(dim=1))  # A token that is ruled out has -inf.
            return scores

        inputs = self._padded(prompts)
        written = self.model.generate(**inputs, logits_processor=[checked])
        start = 1 if self._has_encoder else inputs["input_ids"].shape[1]
        return [self._reading(tokens) for tokens in written[:, start:].tolist()]

    def _reading(self, written: Tokens) -> Reading | str:
        ends = self.model.generation_config.eos_token_id
        tokens = list(takewhile(lambda x: x not in (ends if isinstance(ends, list) else [ends]), written))
        is_cut = len(tokens) == len(written)
        # The tags of a thought may be special tokens, so those are taken out last.
        said = replies.without_thoughts(self.tokenizer.decode(tokens), self._opens_thought)
        if said is None:
            return f"{replies.UNFINISHED}, while it thought: raise --longest-reply"
        for marker in self._markers:
            said = said.replace(marker, "").strip()
        if self._is_plain and "\n" in said:  # A plain model does not stop at its answer.
            said, is_cut = said.partition("\n")[0], False
        if not said and is_cut:
            return f"{replies.UNFINISHED}: raise --longest-reply"
        return Reading(said, is_cut=is_cut) if said else "the reply has no content: try another --prompt"

    def _decoder_opening(self) -> Tokens:
        """What a decoder has before its answer: its start, and for BART and its like a second token."""
        config, first = self.model.generation_config, self.tokenizer.bos_token_id
        start = config.decoder_start_token_id
        start = config.bos_token_id if start is None else start
        if config.forced_bos_token_id is not None:
            return [start, config.forced_bos_token_id]
        return [start, first] if first != start and self.tokenizer.encode("")[:1] == [first] else [start]

    def _batch_losses(self, pairs: Sequence[tuple[Tokens, Tokens]]) -> list[float]:
        prompts, golds = zip(*pairs, strict=True)
        answers = self._padded(golds)
        labels = answers["input_ids"].masked_fill(answers["attention_mask"] == 0, -100)
        width = labels.shape[1]
        if self._has_encoder:
            opening = self._decoder_opening()
            so_far = self._padded([opening + gold[:-1] for gold in golds])["input_ids"]
            output = self.model(**self._padded(prompts), decoder_input_ids=so_far, use_cache=False)
        else:
            inputs = self._padded([prompt + gold[:-1] for prompt, gold in pairs])
            positions = (inputs["attention_mask"].cumsum(1) - 1).clamp(min=0)
            output = self.model(**inputs, position_ids=positions, logits_to_keep=width, use_cache=False)
        logits = output.logits[:, -width:].float()
        losses = torch.nn.functional.cross_entropy(logits.mT, labels, reduction="none").sum(1)
        require_finite(self.name, losses)
        return losses.tolist()
