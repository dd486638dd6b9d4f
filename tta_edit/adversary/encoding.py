"""Running an encoder over texts of any length, and reading its output by character spans."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from tta_edit.edits.edit import Span
from tta_edit.runtime.layers import longest_input

_WINDOW = 384
#: In bf16 on a CPU, each new length compiles a kernel and holds memory.
_PADDED_TO = 16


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


def encode(
    encoder: Any, tokenizer: Any, text: str, run: Callable[..., Any] | None = None, layer: int | None = None
) -> Encoded:
    """One text at a time, so that its vectors never depend on a batch.

    `run` is called on each window in the encoder's place.
    """
    length = longest_input(encoder, tokenizer, _WINDOW)
    windows = tokenizer(
        text,
        truncation=True,
        max_length=length,
        return_overflowing_tokens=True,
        return_offsets_mapping=True,
        return_special_tokens_mask=True,
    )
    states, lower, offsets = [], [], []
    options = {} if layer is None else {"output_hidden_states": True}
    for ids, special, covered in zip(
        windows["input_ids"], windows["special_tokens_mask"], windows["offset_mapping"], strict=True
    ):
        keep = [index for index, is_special in enumerate(special) if not is_special] or [0]
        padding = min(-len(ids) % _PADDED_TO, length - len(ids))
        padded = [ids + [tokenizer.pad_token_id or 0] * padding, [1] * len(ids) + [0] * padding]
        input_ids, mask = torch.tensor(padded, device=encoder.device)[:, None]
        output = (run or encoder)(input_ids=input_ids, attention_mask=mask, **options)
        states.append(output.last_hidden_state[0, keep].float())
        lower += [] if layer is None else [output.hidden_states[layer][0, keep].float()]
        offsets += [covered[index] for index in keep]
    return Encoded(torch.cat(states), np.array(offsets), torch.cat(lower) if lower else None)
