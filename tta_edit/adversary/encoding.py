"""Loading an encoder, running it over texts of any length, and reading its output by character spans."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from tta_edit.edits.edit import Span
from tta_edit.runtime.layers import longest_input
from tta_edit.runtime.loading import MODEL_LOCK, load_pretrained, quiet

_WINDOW = 384
#: Lengths are rounded up to this step: in bf16 on a CPU, each new one compiles a kernel and holds memory.
PADDING_STEP = 16
#: On a GPU, every batch has this many rows, and a length that is a multiple of this step.
ROWS, _LENGTH_STEP = 16, 128

#: A pass of an encoder: from a batch of token ids, and their mask, to a vector for each token.
Forward = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]


@dataclass
class Encoded:
    """A vector for each token of one text, with the characters that the token covers."""

    states: torch.Tensor
    offsets: np.ndarray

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
    offsets: np.ndarray
    pad_id: int
    #: The most tokens that the encoder takes.
    limit: int

    def rounded_up(self, step: int) -> int:
        return min(len(self.ids) + -len(self.ids) % step, self.limit)


@contextmanager
def inferring(device: torch.device) -> Iterator[None]:
    """Turn off gradients, and any mixed precision that the caller has on."""
    with torch.inference_mode(), torch.autocast(device.type, enabled=False):
        yield


def last_layer(encoder: Any, input_ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    return encoder(input_ids=input_ids, attention_mask=mask).last_hidden_state


def encode(encoder: Any, tokenizer: Any, text: str, run: Callable[..., torch.Tensor] = last_layer) -> Encoded:
    """Encode a text, with `run(encoder, input_ids, mask)` for each of its windows."""
    step = 1 if encoder.dtype == torch.float32 else PADDING_STEP  # fp32 compiles no kernels.
    return run_alone(partial(run, encoder), windows_of(encoder, tokenizer, text), encoder.device, step)


def windows_of(encoder: Any, tokenizer: Any, text: str) -> list[Window]:
    limit, windows = longest_input(encoder, tokenizer, _WINDOW), []
    with MODEL_LOCK:  # A tokenizer keeps its settings between calls, so threads must take turns.
        found = tokenizer(text, truncation=True, max_length=limit, return_overflowing_tokens=True)
    for one in found.encodings:
        keep = [index for index, is_special in enumerate(one.special_tokens_mask) if not is_special] or [0]
        windows.append(Window(one.ids, keep, np.array(one.offsets)[keep], tokenizer.pad_token_id or 0, limit))
    return windows


def run_alone(run: Forward, windows: list[Window], device: torch.device, step: int = PADDING_STEP) -> Encoded:
    """Encode a text with a pass for each of its windows, so that its vectors never depend on a batch."""
    return join(windows, [run_batch(run, [one], one.rounded_up(step), device)[0] for one in windows])


def run_batch(run: Forward, rows: Sequence[Window], length: int, device: torch.device) -> torch.Tensor:
    """Make one pass, with each row padded to `length`."""
    ids = [row.ids + [row.pad_id] * (length - len(row.ids)) for row in rows]
    mask = [[1] * len(row.ids) + [0] * (length - len(row.ids)) for row in rows]
    return run(torch.tensor(ids, device=device), torch.tensor(mask, device=device))


def join(windows: Sequence[Window], outputs: Sequence[torch.Tensor]) -> Encoded:
    """A text's vectors, from the encoder's output for each of its windows."""
    states = torch.cat([output[window.keep] for window, output in zip(windows, outputs, strict=True)])
    return Encoded(states.float(), np.concatenate([window.offsets for window in windows]))


def load_encoder(name: str, dtype: torch.dtype = torch.float32, **options: Any) -> tuple[Any, Any]:
    """Load the model, with any options of `from_pretrained`, and its tokenizer."""
    tokenizer = load_pretrained(AutoTokenizer, name, token=options.get("token"))
    return load_pretrained(AutoModel, name, dtype=dtype, **options), tokenizer


def encoder_fault(model: Any, tokenizer: Any, adapted_layers: Sequence[str]) -> str | None:
    """Why the model cannot be an adversary's encoder, or None if it can."""
    if not hasattr(tokenizer, "backend_tokenizer"):
        return "its tokenizer gives no offsets"
    if not adapted_layers:
        return "it has no linear layers for the adapters"
    try:
        with torch.no_grad(), quiet():
            encode(model, tokenizer, "The mill on the east bank of the river opened in 1851.")
    except (ValueError, TypeError, AttributeError, IndexError, RuntimeError) as error:
        if model.config.is_encoder_decoder:
            return "it has a decoder, which needs a text of its own"
        cause = str(error).strip().partition("\n")[0]
        return f"it does not run on a text alone ({cause})"
    return None


def run_in_fixed_shapes(run: Forward, texts: Sequence[list[Window]], device: torch.device) -> list[Encoded]:
    """Encode many texts, each given as its windows, in few passes for a GPU.

    A kernel's sums depend on the shape of its input, and may depend on the row. A window's own tokens
    therefore fix the shape of its batch and its row in it, so its result does not depend on the other
    windows.
    """
    windows = [window for own in texts for window in own]
    # By length, the numbers of the windows that wait for each row.
    waiting: defaultdict[int, list[list[int]]] = defaultdict(lambda: [[] for _ in range(ROWS)])
    for number, window in enumerate(windows):
        # The last row stays empty: a batch with no padding at all would get another attention kernel.
        row = zlib.crc32(repr(window.ids).encode()) % (ROWS - 1)
        waiting[window.rounded_up(_LENGTH_STEP)][row].append(number)
    done: dict[int | None, torch.Tensor] = {}
    for length, queues in waiting.items():
        empty = windows[0]._replace(ids=windows[0].ids[:1])
        for numbers in zip_longest(*queues):
            rows = [empty if number is None else windows[number] for number in numbers]
            done.update(zip(numbers, run_batch(run, rows, length, device), strict=True))
    in_order = (done[number] for number in range(len(windows)))
    return [join(own, [next(in_order) for _ in own]) for own in texts]
