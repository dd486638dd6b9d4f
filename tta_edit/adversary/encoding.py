"""Running an encoder over texts of any length, and reading its output by character spans."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch

from tta_edit.edits.edit import Span
from tta_edit.runtime.layers import longest_input

_WINDOW = 384
#: In bf16 on a CPU, each new length compiles a kernel and holds memory.
_PADDED_TO = 16

#: From token ids and their mask to the last layer's vectors, and perhaps a lower layer's.
Run = Callable[[torch.Tensor, torch.Tensor], tuple[torch.Tensor, torch.Tensor | None]]


@dataclass
class Encoded:
    """A vector for each token of one text, with the characters that the token covers."""

    states: torch.Tensor
    offsets: np.ndarray
    #: The vectors after a lower layer, if they were asked for.
    lower: torch.Tensor | None = None

    def token_ranges(self, spans: Sequence[Span]) -> tuple[torch.Tensor, torch.Tensor]:
        """The tokens that each span touches. A span of no tokens gets those on both sides of it."""
        starts, ends = np.array(spans, dtype=np.int64).reshape(-1, 2).T
        first = np.searchsorted(self.offsets[:, 1], starts, side="right")
        stop = np.searchsorted(self.offsets[:, 0], ends, side="left")
        empty = stop <= first
        first = np.clip(first - empty, 0, len(self.offsets) - 1)
        stop = np.clip(stop + empty, first + 1, len(self.offsets))
        return torch.from_numpy(first).to(self.states.device), torch.from_numpy(stop).to(self.states.device)

    def pool(self, values: torch.Tensor, spans: Sequence[Span]) -> torch.Tensor:
        """The mean of `values`, which has a row for each token, over each span."""
        first, stop = self.token_ranges(spans)
        sums = torch.nn.functional.pad(values.cumsum(0), (0, 0, 1, 0))
        return (sums[stop] - sums[first]) / (stop - first)[:, None]


class Window(NamedTuple):
    """As much of a text as one row of the encoder's input holds."""

    ids: list[int]
    #: Which tokens are the text's own, and the characters that each of those covers.
    keep: list[int]
    offsets: list[Span]
    pad_id: int
    #: The most tokens that the encoder takes.
    limit: int

    def rounded_up(self, step: int = _PADDED_TO) -> int:
        return min(len(self.ids) + -len(self.ids) % step, self.limit)


def encode(encoder: Any, tokenizer: Any, text: str, run: Callable[..., Any] | None = None) -> Encoded:
    """One text at a time, so that its vectors never depend on a batch.

    `run` is called on each window in the encoder's place.
    """

    def last_layer(input_ids: torch.Tensor, mask: torch.Tensor) -> tuple[torch.Tensor, None]:
        return (run or encoder)(input_ids=input_ids, attention_mask=mask).last_hidden_state, None

    windows = windows_of(encoder, tokenizer, text)
    return join([run_windows(last_layer, [one], one.rounded_up(), encoder.device)[0] for one in windows])


def windows_of(encoder: Any, tokenizer: Any, text: str) -> list[Window]:
    length = longest_input(encoder, tokenizer, _WINDOW)
    windows = tokenizer(
        text,
        truncation=True,
        max_length=length,
        return_overflowing_tokens=True,
        return_offsets_mapping=True,
        return_special_tokens_mask=True,
    )
    found = []
    for ids, special, covered in zip(
        windows["input_ids"], windows["special_tokens_mask"], windows["offset_mapping"], strict=True
    ):
        keep = [index for index, is_special in enumerate(special) if not is_special] or [0]
        found.append(Window(ids, keep, [covered[n] for n in keep], tokenizer.pad_token_id or 0, length))
    return found


def run_windows(run: Run, rows: Sequence[Window], length: int, device: torch.device) -> list[Encoded]:
    """One pass, with each row padded to `length`."""
    ids = [row.ids + [row.pad_id] * (length - len(row.ids)) for row in rows]
    mask = [[1] * len(row.ids) + [0] * (length - len(row.ids)) for row in rows]
    states, lower = run(torch.tensor(ids, device=device), torch.tensor(mask, device=device))
    return [
        Encoded(
            states[number, row.keep].float(),
            np.array(row.offsets),
            None if lower is None else lower[number, row.keep].float(),
        )
        for number, row in enumerate(rows)
    ]


def join(parts: Sequence[Encoded]) -> Encoded:
    """A text's vectors, from those of its windows."""
    lower = [part.lower for part in parts if part.lower is not None]
    return Encoded(
        torch.cat([part.states for part in parts]),
        np.concatenate([part.offsets for part in parts]),
        torch.cat(lower) if lower else None,
    )
