"""Readers that differ only in their top blocks share the work of the others, which halves a study's cost."""

import hashlib
import os
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence

from tta_edit.models.reader import digest_weights
from tta_edit.runtime.layers import upper_blocks


def share_frozen_blocks(model: Any, trained: int, folder: Path) -> None:
    """From now on, what the blocks below the top `trained` give for a text is computed once, and kept.

    Those blocks must be frozen, and have no dropout. A text takes about half a megabyte in `folder`.
    """
    body = model.base_model
    blocks = [body.get_submodule(name.rstrip(".")) for name in upper_blocks(body, None)[:-trained]]
    if not blocks:
        return
    folder.mkdir(parents=True, exist_ok=True)
    weights = digest_weights(torch.nn.ModuleList(blocks)).encode()
    forwards = [block.forward for block in blocks]
    lengths: list[int] = []

    def note_lengths(_: Any, __: Any, inputs: dict[str, torch.Tensor]) -> None:
        lengths[:] = inputs["attention_mask"].sum(dim=1).tolist()

    @torch.no_grad()
    def passed(states: torch.Tensor) -> torch.Tensor:
        path = folder / f"{hashlib.sha256(weights + states.cpu().numpy().tobytes()).hexdigest()}.npy"
        if not path.exists():
            output = states[None]
            for forward in forwards:
                output = forward(output)
            # Another process may be making the same file.
            np.save(draft := path.with_suffix(f".{os.getpid()}.npy"), output[0].float().cpu().numpy())
            draft.replace(path)
        return torch.from_numpy(np.load(path)).to(states.device)

    def recall(states: torch.Tensor, *_: Any, **__: Any) -> torch.Tensor:
        texts = [passed(row[:length]) for row, length in zip(states, lengths, strict=True)]
        return pad_sequence(texts, batch_first=True)

    model.register_forward_pre_hook(note_lengths, with_kwargs=True)
    blocks[0].forward = recall
    for block in blocks[1:]:
        block.forward = lambda states, *_, **__: states
