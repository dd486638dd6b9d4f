"""A trained adversary, set up for quick and repeatable scoring."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch

from tta_edit.adversary.encoding import encode
from tta_edit.adversary.storage import load_adversary
from tta_edit.kinds.proposals import Proposal
from tta_edit.runtime.loading import MODEL_LOCK, fast_dtype, use_fast_attention


class Policy:
    def __init__(self, folder: Path, device: torch.device) -> None:
        self.adversary = load_adversary(folder).requires_grad_(False)
        self.adversary.heads.to(device)
        use_fast_attention(self.adversary.encoder, device)
        self.device = device
        self._encoders: dict[str, Any] = {}

    def scores(self, team: str, proposal: Proposal) -> np.ndarray:
        """Each candidate's log-odds, rounded so that the last bits of arithmetic decide nothing."""
        if not proposal.edits:
            return np.zeros(0)
        with MODEL_LOCK:
            if team not in self._encoders:
                self._encoders[team] = self.adversary.merged_encoder(team).to(
                    self.device, fast_dtype(self.device)
                )
            with torch.inference_mode(), torch.autocast(self.device.type, enabled=False):
                encoded = encode(self._encoders[team], self.adversary.tokenizer, proposal.text)
                return self.adversary.policy(team, encoded, proposal).cpu().numpy().astype(float).round(2)


@lru_cache(maxsize=4)
def shared_policy(folder: Path, contents: tuple[object, ...], device: torch.device) -> Policy:
    """One copy in each process. `contents` tells apart what one folder has held at different times."""
    return Policy(folder, device)
