"""Names of traits as rows of a table. A rename changes what stored weights mean."""

import zlib
from collections.abc import Sequence
from itertools import accumulate

import torch


def slot(name: str, slots: int) -> int:
    return zlib.crc32(name.encode(errors="replace")) % slots


def bags(rows: Sequence[Sequence[int]], device: torch.device) -> tuple[torch.Tensor, torch.Tensor]:
    """The input of an `EmbeddingBag`."""
    flat = torch.tensor([item for row in rows for item in row], dtype=torch.int64, device=device)
    return flat, torch.tensor([0, *accumulate(map(len, rows[:-1]))], device=device)
