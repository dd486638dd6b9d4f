"""From a reader's logits to its answer and its loss."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tta_edit.edits.edit import Span
from tta_edit.models.protocol import Reading
from tta_edit.models.windows import Window


class TokenizedContext:
    """A tokenized context. Each token's offsets leave out the white space that some tokenizers put in."""

    def __init__(self, text: str, ids: list[int], offsets: list[Span]) -> None:
        self.text = text
        self.ids = ids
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


def decode(
    passage: TokenizedContext,
    windows: Sequence[tuple[Window, np.ndarray]],
    answers: Sequence[Span],
    longest: int,
    threshold: float,
) -> Reading:
    """Read one question's windows, each with its start and end logits, of shape (2, length).

    The windows compete in one softmax, so a distractor costs the same in any of them. A token has its highest
    logit, and "no answer" its lowest, because every window that lacks the answer rightly votes for it.
    """
    merged = np.full((2, len(passage.ids) + 1), -np.inf, np.float32)
    merged[:, -1] = min((logits[:, window.null] for window, logits in windows), key=sum)
    best = (-np.inf, 0, 0)
    for window, logits in windows:
        tokens = slice(window.first, window.last)
        inside = logits[:, window.context] + passage.blank[tokens]
        merged[:, tokens] = np.maximum(merged[:, tokens], inside)
        if inside.size:
            score, first, last = best_span(inside[0], inside[1], longest)
            best = max(best, (score, window.first + first, window.first + last))

    golds = [gold for span in answers if (gold := passage.tokens_of(span))] or [(-1, -1)]
    surprise = np.logaddexp.reduce(merged, axis=1, keepdims=True) - merged
    loss = float(min(surprise[0, first] + surprise[1, last] for first, last in golds)) / 2

    score, first, last = best
    if score == -np.inf or merged[:, -1].sum() - score > threshold:
        return Reading("", None, loss)
    start, end = int(passage.starts[first]), int(passage.ends[last])
    return Reading(passage.text[start:end], (start, end), loss)


def best_span(starts: np.ndarray, ends: np.ndarray, longest: int) -> tuple[float, int, int]:
    """The score, first token and last token of the best span of at most `longest` tokens."""
    longest = min(longest, len(ends))
    padded = np.concatenate([ends, np.full(longest - 1, -np.inf, ends.dtype)])
    scores = starts[:, None] + sliding_window_view(padded, longest)
    first, extra = divmod(int(scores.argmax()), longest)
    return float(scores[first, extra]), first, first + extra
