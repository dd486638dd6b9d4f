"""A trained adversary, set up for quick and repeatable scoring."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch

from tta_edit.adversary import gate
from tta_edit.adversary.encoding import Encoded, encode
from tta_edit.adversary.scored import Scored
from tta_edit.adversary.storage import load_frozen
from tta_edit.edits.edit import Edit
from tta_edit.kinds.proposals import Proposal
from tta_edit.runtime.devices import fast_dtype
from tta_edit.runtime.loading import MODEL_LOCK, use_fast_attention


class Policy:
    def __init__(self, folder: Path, device: torch.device) -> None:
        self.adversary = load_frozen(folder)
        self.adversary.heads.to(device)
        self.adversary.aims.to(device)
        self.gate = gate.shipped_gate(device)
        use_fast_attention(self.adversary.encoder, device)
        self.device = device
        self._encoders: dict[str, Any] = {}

    def score(self, team: str, context: str, proposals: Iterable[Proposal]) -> Scored:
        """The candidates that the gate accepts. Scores are rounded, so that the last bits decide nothing."""
        edits: list[Edit] = []
        rows = [np.zeros((2, 0))]
        for proposal in (proposal for proposal in proposals if proposal.edits):
            with MODEL_LOCK, torch.inference_mode(), torch.autocast(self.device.type, enabled=False):
                encoded = self._encode(team, proposal.text)
                accepted, _ = self.gate.accepted(proposal, None if encoded.lower is None else encoded)
                if accepted.edits:
                    scores = self.adversary.policy(team, encoded, accepted)
                    edits += accepted.edits
                    rows.append(torch.stack([scores.blind, scores.aimed]).cpu().numpy())
        return Scored(context, edits, *np.concatenate(rows, axis=1).round(2))

    def _encode(self, team: str, text: str) -> Encoded:
        if team not in self._encoders:
            self._encoders[team] = self.adversary.merged_encoder(team).to(
                self.device, fast_dtype(self.device)
            )
        layer = gate.LAYER if gate.shares_pass(self.adversary.config) else None
        return encode(self._encoders[team], self.adversary.tokenizer, text, layer=layer)


@lru_cache(maxsize=4)
def shared_policy(folder: Path, contents: tuple[object, ...], device: torch.device) -> Policy:
    """One copy in each process. `contents` tells apart what one folder has held at different times."""
    return Policy(folder, device)
