"""Cutting a question and its context into windows that fit a reader."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from tokenizers import Encoding, Tokenizer

from tta_edit.edits.edit import Span
from tta_edit.errors import InputError


class Window(NamedTuple):
    """Context tokens `first` to `last` (exclusive) stand at `ids[offset:]`. "No answer" is `ids[null]`."""

    ids: list[int]
    types: list[int]
    offset: int
    first: int
    last: int
    null: int

    @property
    def context(self) -> slice:
        """Where the context's tokens stand in `ids`."""
        return slice(self.offset, self.offset + self.last - self.first)


class Windower:
    """Lays pairs out as the tokenizer would, but tokenizes a context once for all of its questions."""

    def __init__(self, tokenizer: Any, length: int, stride: int) -> None:
        if not hasattr(tokenizer, "backend_tokenizer"):
            name = tokenizer.name_or_path
            raise InputError(f"the tokenizer of '{name}' gives no offsets: use a model with a tokenizer.json")
        self.backend = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
        self.backend.no_truncation()
        self.backend.no_padding()
        self.backend.encode_special_tokens = True  # A "[SEP]" in a user's text is text.
        self.stride = stride
        self.pad_id = tokenizer.pad_token_id or 0
        self.cls_id = tokenizer.cls_token_id
        self.uses_types = "token_type_ids" in tokenizer.model_input_names
        # Models that pad on the left, such as XLNet, are trained with the context first.
        self.context_side = 0 if tokenizer.padding_side == "left" else 1
        self.layout = pair_layout(self.backend)
        self.room = length - sum(side is None for side, _, _ in self.layout)

    def encode(self, texts: Iterable[str]) -> dict[str, Encoding]:
        distinct = list(dict.fromkeys(texts))
        # The tokenizer refuses half a surrogate pair. Its stand-in is as long, so offsets hold.
        valid = [text.encode(errors="replace").decode() for text in distinct]
        return dict(zip(distinct, self.backend.encode_batch(valid, add_special_tokens=False), strict=True))

    def cut(self, question: list[int], context: list[int]) -> Iterator[Window]:
        """At least one window. A question is cut short only where it would crowd the context out."""
        question = question[: max(self.room // 3, self.room - len(context))]
        width = max(self.room - len(question), 1)
        shared = min(self.stride, width * 3 // 4)
        for first in range(0, max(len(context) - shared, 1), width - shared):
            yield self._window(question, context[first : first + width], first)

    def _window(self, question: list[int], part: list[int], first: int) -> Window:
        ids: list[int] = []
        types: list[int] = []
        offset = null = 0
        for side, token, token_type in self.layout:
            if side == self.context_side:
                offset = len(ids)
            elif side is None and token == self.cls_id:
                null = len(ids)
            run = [token] if side is None else part if side == self.context_side else question
            ids += run
            types += [token_type] * len(run)
        return Window(ids, types, offset, first, first + len(part), null)

    def collate(self, windows: Sequence[Window]) -> dict[str, torch.Tensor]:
        lengths = np.array([len(window.ids) for window in windows])
        mask = np.arange(lengths.max()) < lengths[:, None]
        inputs = {"input_ids": np.full(mask.shape, self.pad_id), "attention_mask": mask.astype(np.int64)}
        inputs["input_ids"][mask] = [token for window in windows for token in window.ids]
        if self.uses_types:
            inputs["token_type_ids"] = np.zeros(mask.shape, np.int64)
            inputs["token_type_ids"][mask] = [kind for window in windows for kind in window.types]
        return {name: torch.from_numpy(values) for name, values in inputs.items()}


def label_windows(
    windower: Windower, question: str, context: str, answer: Span | None
) -> list[tuple[Window, int, int]]:
    """Each window, with the answer's first and last token in it, or "no answer" where it lacks the answer."""
    encoded = windower.encode([context, question.strip()])
    start, end = answer or (0, 0)
    tokens = [i for i, (low, high) in enumerate(encoded[context].offsets) if low < end and start < high]
    labelled = []
    for window in windower.cut(encoded[question.strip()].ids, encoded[context].ids):
        shift = window.offset - window.first
        inside = tokens and window.first <= tokens[0] and tokens[-1] < window.last
        labelled.append(
            (window, tokens[0] + shift, tokens[-1] + shift) if inside else (window, window.null, window.null)
        )
    return labelled


def pair_layout(tokenizer: Tokenizer) -> list[tuple[int | None, int, int]]:
    """(side, token, type) for each special token, whose side is None, and once for each of the two texts."""
    word = tokenizer.encode("a", add_special_tokens=False)
    word.truncate(1)
    pair = tokenizer.post_process(word, word)
    sides = iter((0, 1))
    return [
        (None if special else next(sides), token, token_type)
        for special, token, token_type in zip(pair.special_tokens_mask, pair.ids, pair.type_ids, strict=True)
    ]


def batches_by_length(lengths: Sequence[int], tokens: int) -> Iterator[list[int]]:
    """Indices in batches of like length, each of at most `tokens` once padded, or of one item."""
    order = sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True)
    done = 0
    while done < len(order):
        size = max(tokens // lengths[order[done]], 1)
        yield order[done : done + size]
        done += size
