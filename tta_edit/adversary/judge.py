"""The judge, which has learnt from labels whether an edit is sound.

It reads the default encoder below the adapters, so one judge serves every adversary.
"""

import hashlib
import json
import re
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from typing import Any

import torch
from safetensors.torch import load_file
from torch import nn

from tta_edit.adversary import judge_heads
from tta_edit.adversary.config import ASSETS, DEFAULT_ENCODER, AdversaryConfig
from tta_edit.adversary.encoding import Encoded, encode, load_encoder
from tta_edit.adversary.heads import bags
from tta_edit.edits.edit import Edit
from tta_edit.runtime.devices import fast_dtype
from tta_edit.runtime.loading import MODEL_LOCK, use_fast_attention

FOLDER = ASSETS / "judge"
#: Of the encoder's six layers, the two above this one carry the adapters.
LAYER = 4
_HIDDEN = 384


def shares_pass(config: AdversaryConfig) -> bool:
    """Whether that adversary's own pass gives the judge its states. Otherwise it takes a second pass."""
    return config.encoder == DEFAULT_ENCODER and config.lora_layers <= 2


class Judge(nn.Module):
    """The judge. `thresholds` has the least log-odds for each kind that it knows; it accepts all others."""

    def __init__(self, thresholds: dict[str, float]) -> None:
        super().__init__()
        self.thresholds = thresholds
        self.fit = judge_heads.FitHead(_HIDDEN)
        self.soundness = judge_heads.SoundnessHead(_HIDDEN, len(thresholds))
        self.embedding = lru_cache(maxsize=50_000)(self._embedding)

    def odds(self, encoded: Encoded, text: str, edits: Sequence[Edit]) -> list[float | None]:
        """The log-odds that each edit is sound, or None for a kind that it does not know.

        They are rounded, so that the last bits of arithmetic decide nothing.
        """
        known = [edit for edit in edits if edit.kind in self.thresholds]
        if not known:
            return [None] * len(edits)
        numbers = {kind: number for number, kind in enumerate(self.thresholds)}
        kinds = torch.tensor([numbers[edit.kind] for edit in known], device=self.device)
        traits = bags([judge_heads.traits(edit) for edit in known], self.device)
        found = iter(self.soundness(self.signs(encoded, text, known), kinds, traits).tolist())
        return [round(next(found), 2) if edit.kind in self.thresholds else None for edit in edits]

    def passes(self, kind: str, odds: float | None) -> bool:
        return odds is None or odds >= self.thresholds[kind]

    def embed(self, texts: Sequence[str]) -> torch.Tensor:
        """The mean of each text's word pieces' embeddings; zeros for no text."""
        with MODEL_LOCK:
            return torch.stack(list(map(self.embedding, texts)))

    def signs(self, encoded: Encoded, text: str, edits: Sequence[Edit]) -> torch.Tensor:
        """For each edit, the states at its places and the fit of its new word."""
        encoded = self.normalised(encoded)
        seen = encoded.pool(encoded.states, [span for edit in edits for span in judge_heads.places(edit)])
        fits = torch.zeros(len(edits), judge_heads.FIT_SIGNS, device=self.device)
        found = {row: one for row, edit in enumerate(edits) if (one := judge_heads.substitution(edit, text))}
        if found:
            fits[list(found)] = self.fit(*self.fit_inputs(encoded, list(found.values())))
        return torch.cat([seen.view(len(edits), -1), fits], dim=1)

    def fit_inputs(
        self, encoded: Encoded, substitutions: Sequence[judge_heads.Substitution]
    ) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        states = encoded.pool(encoded.states, [one.span for one in substitutions])
        words = torch.stack([self.embedding(one.new) for one in substitutions])
        return states, words, self.fit.keys(substitutions).to(self.device)

    @staticmethod
    def normalised(encoded: Encoded) -> Encoded:
        return Encoded(nn.functional.layer_norm(encoded.states, [_HIDDEN]), encoded.offsets)

    def encode(self, text: str) -> Encoded:
        return encode(*self._encoder, text)

    @property
    def device(self) -> torch.device:
        return self.soundness.signs.device

    @cached_property
    def _encoder(self) -> tuple[Any, Any]:
        """The model and its tokenizer. In a tuple, the model is no part of this module's weights."""
        model, tokenizer = load_encoder(DEFAULT_ENCODER, fast_dtype(self.device), num_hidden_layers=LAYER)
        use_fast_attention(model, self.device)
        return model.to(self.device).eval().requires_grad_(False), tokenizer

    def _embedding(self, word: str) -> torch.Tensor:
        model, tokenizer = self._encoder
        if not word:
            return torch.zeros(_HIDDEN, device=self.device)
        word = re.sub(r"\{\w+\}|\|", "", word)  # A wording's fields.
        pieces = tokenizer(word, add_special_tokens=False)["input_ids"] or [tokenizer.unk_token_id]
        return model.get_input_embeddings().weight[pieces].float().mean(dim=0)


@cache
def shipped_judge(device: torch.device) -> Judge:
    with torch.random.fork_rng(devices=[]):
        judge = Judge(json.loads((FOLDER / "thresholds.json").read_bytes())["thresholds"])
    judge.load_state_dict(load_file(FOLDER / "soundness.safetensors"))
    return judge.requires_grad_(False).to(device)


@cache
def judge_digest() -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(FOLDER.iterdir()))).hexdigest()
