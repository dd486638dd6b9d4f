"""An adversary that only edits. Folding an adapter in is a matrix product, so it needs no peft."""

import copy
from collections.abc import Iterator
from itertools import chain
from typing import Any

import torch
from torch import nn

from tta_edit.adversary.config import AdversaryConfig
from tta_edit.adversary.network import ADAPTERS, LORA_SCALE, Network


def _stored_names(layer: str, adapter: str) -> tuple[str, str]:
    """Those that peft gives an adapter's two matrices."""
    start = f"encoder.base_model.model.{layer}"
    return f"{start}.lora_A.{adapter}.weight", f"{start}.lora_B.{adapter}.weight"


class FrozenAdversary(Network):
    """Its `weights` are an `Adversary`'s in name and shape, so either is stored as the other is."""

    def __init__(self, config: AdversaryConfig) -> None:
        super().__init__(config)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(0)  # An old folder lacks some heads, and is saved with these.
            self._add_heads()
        self._adapters: dict[str, nn.Parameter] = {}
        for layer in self.adapted_layers:
            outputs, inputs = self.encoder.get_submodule(layer).weight.shape
            for adapter in ADAPTERS.values():
                down, up = _stored_names(layer, adapter)
                self._adapters[down] = nn.Parameter(torch.zeros(config.lora_rank, inputs), False)
                self._adapters[up] = nn.Parameter(torch.zeros(outputs, config.lora_rank), False)
        self.eval().requires_grad_(False)

    def _stored(self) -> Iterator[tuple[str, nn.Parameter]]:
        return chain(self._adapters.items(), self.named_parameters())

    def merged_encoder(self, team: str) -> Any:
        """The encoder with one team's adapter folded in. Other weights are shared until it is cast."""
        weights = {id(weight): nn.Parameter(weight.data, False) for weight in self.encoder.parameters()}
        # The first edit may come inside a trainer's mixed precision.
        with torch.autocast("cpu", enabled=False):
            for layer in self.adapted_layers:
                down, up = (self._adapters[name] for name in _stored_names(layer, ADAPTERS[team]))
                plain = self.encoder.get_submodule(layer).weight
                weights[id(plain)] = nn.Parameter(plain + LORA_SCALE * (up @ down), False)
        return copy.deepcopy(self.encoder, memo=weights)
