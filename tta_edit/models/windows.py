"""An extractive reader's inputs and outputs: from texts to windows of tokens, and from logits to answers."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from tokenizers import Encoding, Tokenizer
from torch.nn.utils.rnn import pad_sequence
from transformers import BatchEncoding

from tta_edit.edits.edit import Span
from tta_edit.errors import InputError
from tta_edit.models.protocol import Reading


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


#: Windows, each with its start and end logits, of shape (2, length).
WindowLogits = Sequence[tuple[Window, np.ndarray]]


class Windower:
    """Lays pairs out as the tokenizer would.

    Unlike the tokenizer's own overflow, it tokenizes a context once for all of its questions, and takes a
    question of any length.
    """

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
        self.context_first = tokenizer.padding_side == "left"
        # The tokenizer's layout of a pair of one-token texts is the template of every window.
        word = self.backend.encode("a", add_special_tokens=False)
        word.truncate(1)
        pair = self.backend.post_process(word, word)
        self.template = list(zip(pair.ids, pair.type_ids, pair.special_tokens_mask, strict=True))
        self.room = length - sum(pair.special_tokens_mask)

    def encode(self, texts: Iterable[str]) -> dict[str, Encoding]:
        distinct = list(dict.fromkeys(texts))
        # The tokenizer refuses half a surrogate pair. Its stand-in is as long, so offsets hold.
        valid = [text.encode(errors="replace").decode() for text in distinct]
        return dict(zip(distinct, self.backend.encode_batch(valid, add_special_tokens=False), strict=True))

    def cut(self, question: list[int], context: list[int]) -> list[Window]:
        """Make at least one window. A question is cut short only where it would crowd the context out."""
        question = question[: max(self.room // 3, self.room - len(context))]
        width = max(self.room - len(question), 1)
        shared = min(self.stride, width * 3 // 4)
        firsts = range(0, max(len(context) - shared, 1), width - shared)
        return [self._window(question, context[first : first + width], first) for first in firsts]

    def _window(self, question: list[int], part: list[int], first: int) -> Window:
        ids: list[int] = []
        types: list[int] = []
        offset = null = 0
        texts = iter((part, question) if self.context_first else (question, part))
        for token, token_type, is_special in self.template:
            run = [token] if is_special else next(texts)
            if run is part:
                offset = len(ids)
            elif is_special and token == self.cls_id:
                null = len(ids)
            ids += run
            types += [token_type] * len(run)
        return Window(ids, types, offset, first, first + len(part), null)

    def collate(self, windows: Sequence[Window]) -> BatchEncoding:
        inputs = pad_batch([window.ids for window in windows], self.pad_id)
        if self.uses_types:
            inputs["token_type_ids"] = pad_batch([window.types for window in windows], 0)["input_ids"]
        return inputs


def pad_batch(rows: Sequence[list[int]], pad_id: int, side: str = "right") -> BatchEncoding:
    """Pad rows of tokens into a model's `input_ids` and `attention_mask`."""
    ids = [torch.from_numpy(np.array(row)) for row in rows]
    mask = pad_sequence([torch.ones_like(row) for row in ids], True, 0, side)
    return BatchEncoding({"input_ids": pad_sequence(ids, True, pad_id, side), "attention_mask": mask})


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
        if tokens and window.first <= tokens[0] and tokens[-1] < window.last:
            labelled.append((window, tokens[0] + shift, tokens[-1] + shift))
        else:
            labelled.append((window, window.null, window.null))
    return labelled


def batches_by_length(lengths: Sequence[int], tokens: int) -> Iterator[list[int]]:
    """Indices in batches of like length, each of at most `tokens` once padded, or of one item."""
    order = sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True)
    done = 0
    while done < len(order):
        size = max(tokens // lengths[order[done]], 1)
        yield order[done : done + size]
        done += size


class TokenizedContext:
    """A tokenized context. Each token's offsets leave out the white space that some tokenizers put in."""

    def __init__(self, text: str, tokens: Encoding) -> None:
        self.text, self.ids, offsets = text, tokens.ids, tokens.offsets
        self.starts = np.array([end - len(text[start:end].lstrip()) for start, end in offsets], dtype=int)
        self.ends = np.array([end for _, end in offsets], dtype=int)
        #: Added to logits, so that no answer begins or ends on white space.
        self.blank = np.where(self.starts == self.ends, -np.inf, 0).astype(np.float32)

    def tokens_of(self, span: Span) -> tuple[int, int] | None:
        """The first and last token of `span`, or None if the tokenizer dropped all of it."""
        if not 0 <= span[0] <= span[1] <= len(self.text):
            raise ValueError(f"the answer {span} is no span of a context of {len(self.text)} characters")
        inside = np.flatnonzero((self.ends > span[0]) & (self.starts < span[1]) & (self.blank == 0))
        return (inside[0], inside[-1]) if len(inside) else None

    def read(self, scored: WindowLogits, answers: Sequence[Span], longest: int, threshold: float) -> Reading:
        """Find the answer and the loss in the logits of one question's windows.

        The windows compete in one softmax, so a distractor costs the same in any of them. A token has its
        highest logit, and "no answer" its lowest, since each window without the answer rightly votes for it.
        """
        merged = np.full((2, len(self.ids) + 1), -np.inf, np.float32)
        merged[:, -1] = min((logits[:, window.null] for window, logits in scored), key=sum)
        best = (-np.inf, 0, 0)
        for window, logits in scored:
            tokens = slice(window.first, window.last)
            inside = logits[:, window.context] + self.blank[tokens]
            merged[:, tokens] = np.maximum(merged[:, tokens], inside)
            if inside.size:
                score, first, last = best_span(inside[0], inside[1], longest)
                best = max(best, (score, window.first + first, window.first + last))

        golds = [gold for span in answers if (gold := self.tokens_of(span))] or [(-1, -1)]
        surprise = np.logaddexp.reduce(merged, axis=1, keepdims=True) - merged
        loss = float(min(surprise[0, first] + surprise[1, last] for first, last in golds)) / 2

        score, first, last = best
        if score == -np.inf or merged[:, -1].sum() - score > threshold:
            return Reading("", None, loss)
        start, end = int(self.starts[first]), int(self.ends[last])
        return Reading(self.text[start:end], (start, end), loss)


def best_span(starts: np.ndarray, ends: np.ndarray, longest: int) -> tuple[float, int, int]:
    """The score, first token and last token of the best span of at most `longest` tokens."""
    longest = min(longest, len(ends))
    padded = np.concatenate([ends, np.full(longest - 1, -np.inf, ends.dtype)])
    scores = starts[:, None] + sliding_window_view(padded, longest)
    first, extra = divmod(int(scores.argmax()), longest)
    return float(scores[first, extra]), first, first + extra
