"""One frozen encoder with three LoRA adapters: team A, team B and the judge."""

import copy
import math
from collections.abc import Sequence
from contextlib import nullcontext
from itertools import product
from typing import Any

import torch
from torch import nn
from torch.utils.checkpoint import checkpoint

from tta_edit.adversary.config import DEFAULT_ENCODER, AdversaryConfig
from tta_edit.adversary.encoding import (
    Encoded,
    encoder_fault,
    last_layer,
    load_encoder,
    run_alone,
    windows_of,
)
from tta_edit.adversary.heads import Discriminator, Embed, PolicyHead, PolicyOutput, aim_head, words_head
from tta_edit.edits.edit import Edit
from tta_edit.errors import InputError
from tta_edit.kinds.offers import Offers
from tta_edit.runtime.layers import takes_mixed_precision, upper_linear_layers

TEAMS = ("A", "B")
# peft loses the weights of an adapter whose name is as short as "a".
ADAPTERS = {"A": "team_a", "B": "team_b", "judge": "judge"}
#: What an adapter's product is multiplied by: LoRA's alpha over its rank.
LORA_SCALE = 2
#: The log-odds that an edit bears on a given question of its paragraph: about 1 in 20.
_USUAL_BEARING = -3.0


class Network(nn.Module):
    """What training and editing share. The policy is given a passage and its candidates, and nothing else."""

    def __init__(self, config: AdversaryConfig) -> None:
        super().__init__()
        self.config = config
        self.encoder, self.tokenizer = load_encoder(config.encoder)
        self.adapted_layers = upper_linear_layers(self.encoder, config.lora_layers)
        #: Adapters that are kept outside the encoder, under the names that peft gives them inside it.
        self._unmerged: dict[str, nn.Parameter] = {}

    def _add_heads(self) -> None:
        hidden = self.encoder.config.hidden_size
        heads = {ADAPTERS[team]: PolicyHead(hidden) for team in TEAMS}
        self.heads = nn.ModuleDict({**heads, ADAPTERS["judge"]: Discriminator(hidden)})
        self.aims = nn.ModuleDict({ADAPTERS[team]: aim_head() for team in TEAMS})
        self.words = nn.ModuleDict({ADAPTERS[team]: words_head() for team in TEAMS})

    def weights(self, role: str | None = None) -> dict[str, nn.Parameter]:
        """What training changes, for one of "A", "B" and "judge" or for all: adapters and heads."""
        names = [ADAPTERS[role]] if role else ADAPTERS.values()
        stored = self._unmerged | dict(self.named_parameters())
        return {key: value for key, value in stored.items() if any(f".{name}." in key for name in names)}

    def policy(
        self, team: str, encoded: Encoded, candidates: Sequence[Edit | Offers], embed: Embed
    ) -> PolicyOutput:
        head: Any = self.heads[name := ADAPTERS[team]]
        described = head(encoded, candidates, self.words[name], embed)
        return PolicyOutput(head.rank(described)[:, 0], *self.aims[name](described).T)


class FrozenAdversary(Network):
    """An adversary that only edits. Folding an adapter in is a matrix product, so it does without peft."""

    def __init__(self, config: AdversaryConfig) -> None:
        super().__init__(config)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(0)  # An old folder lacks some heads, and is saved with these.
            self._add_heads()
        for layer, adapter in product(self.adapted_layers, ADAPTERS.values()):
            outputs, inputs = self.encoder.get_submodule(layer).weight.shape
            down, up = _peft_names(layer, adapter)
            self._unmerged[down] = nn.Parameter(torch.zeros(config.lora_rank, inputs), False)
            self._unmerged[up] = nn.Parameter(torch.zeros(outputs, config.lora_rank), False)
        self.eval().requires_grad_(False)

    def merged_encoder(self, team: str) -> Any:
        """The encoder with one team's adapter folded in. Other weights are shared until it is cast."""
        weights = {id(weight): nn.Parameter(weight.data, False) for weight in self.encoder.parameters()}
        # The first edit may come inside a trainer's mixed precision.
        with torch.autocast("cpu", enabled=False):
            for layer in self.adapted_layers:
                down, up = (self._unmerged[name] for name in _peft_names(layer, ADAPTERS[team]))
                plain = self.encoder.get_submodule(layer).weight
                weights[id(plain)] = nn.Parameter(plain + LORA_SCALE * (up @ down), False)
        return copy.deepcopy(self.encoder, memo=weights)


def _peft_names(layer: str, adapter: str) -> list[str]:
    return [f"encoder.base_model.model.{layer}.lora_{side}.{adapter}.weight" for side in "AB"]


class Adversary(Network):
    """An adversary that can be trained."""

    def __init__(self, config: AdversaryConfig, seed: int = 0) -> None:
        from peft import LoraConfig, get_peft_model  # Slow to import, and editing does without it.

        super().__init__(config)
        if fault := encoder_fault(self.encoder, self.tokenizer, self.adapted_layers):
            raise InputError(
                f"'{config.encoder}' cannot be the encoder, since {fault}: give one such as {DEFAULT_ENCODER}"
            )
        #: How many tokens of one call to `encode` keep their graph. The rest are run again going backward.
        self.batch_tokens = math.inf
        rank = config.lora_rank
        lora = LoraConfig(r=rank, lora_alpha=LORA_SCALE * rank, target_modules=self.adapted_layers)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            self.encoder = get_peft_model(self.encoder, lora, adapter_name=ADAPTERS["A"])
            self.encoder.add_adapter(ADAPTERS["B"], lora)
            self.encoder.add_adapter(ADAPTERS["judge"], lora)
            self._add_heads()
        self._trained = list(self.weights().values())
        # No dropout: a run then depends on its seed alone, with no random state to save.
        self.eval()

    def encode(self, role: str, texts: Sequence[str]) -> list[Encoded]:
        left = self.batch_tokens

        def run(input_ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
            nonlocal left
            left -= input_ids.numel()
            if left >= 0:
                return self._run(role, input_ids, mask)
            return checkpoint(self._run, role, input_ids, mask, use_reentrant=False)

        windows = (windows_of(self.encoder, self.tokenizer, text) for text in texts)
        return [run_alone(run, own, self.encoder.device) for own in windows]

    def _run(self, role: str, input_ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        """One pass. It sets the adapter each time, since by the backward pass another may be on."""
        self.encoder.set_adapter(ADAPTERS[role])
        # peft has just frozen the other adapters, which would drop their pending gradients.
        for weight in self._trained:
            weight.requires_grad_(True)
        unmixed = torch.autocast(input_ids.device.type, enabled=False)
        with nullcontext() if takes_mixed_precision(self.encoder) else unmixed:
            return last_layer(self.encoder, input_ids, mask)

    def start_scores_at(self, base: float) -> None:
        """Have an untrained adversary give every candidate about this base score, and a low bearing."""
        with torch.no_grad():
            for name in map(ADAPTERS.get, TEAMS):
                self.get_parameter(f"heads.{name}.rank.2.bias").fill_(base)
                self.get_parameter(f"aims.{name}.2.bias")[1] = _USUAL_BEARING

    def judge(self, encoded: Encoded) -> tuple[torch.Tensor, torch.Tensor]:
        return self.heads[ADAPTERS["judge"]](encoded)
