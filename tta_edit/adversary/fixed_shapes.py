"""Encoding many texts in few passes, for a GPU.

A kernel's sums depend on the shape of its input, and may depend on the row. A window's own tokens therefore
fix the shape of its batch and its row in it, so its result does not depend on the other windows.
"""

import zlib
from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest

import torch

from tta_edit.adversary.encoding import Encoded, Forward, Window, join, run_batch

ROWS = 16
_LENGTH_STEP = 128


def run_in_fixed_shapes(run: Forward, texts: Sequence[list[Window]], device: torch.device) -> list[Encoded]:
    """The vectors of each text, which is given as its windows."""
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
