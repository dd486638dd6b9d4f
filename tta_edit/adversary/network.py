"""One frozen encoder with three LoRA adapters: team A, team B and the judge."""

import copy
import math
from collections.abc import Sequence
from typing import Any

import torch
from peft import LoraConfig, get_peft_model
from torch import nn
from torch.utils.checkpoint import checkpoint
from transformers import AutoModel, AutoTokenizer

from tta_edit.adversary.config import AdversaryConfig
from tta_edit.adversary.encoding import Encoded, encode
from tta_edit.adversary.heads import AimHead, JudgeHead, PolicyHead, Scores
from tta_edit.kinds.proposals import Proposal
from tta_edit.runtime.layers import upper_linear_layers
from tta_edit.runtime.loading import load_pretrained

TEAMS = ("A", "B")
# peft loses the weights of an adapter whose name is as short as "a".
ADAPTERS = {"A": "team_a", "B": "team_b", "judge": "judge"}


class Adversary(nn.Module):
    """The policy is given a passage's text and its candidates, and nothing else."""

    def __init__(self, config: AdversaryConfig, seed: int = 0) -> None:
        super().__init__()
        self.config = config
        #: How many tokens of one call to `encode` keep their graph. The rest are run again going backward.
        self.batch_tokens = math.inf
        self.tokenizer = load_pretrained(AutoTokenizer, config.encoder)
        base = load_pretrained(AutoModel, config.encoder, dtype=torch.float32)
        targets = upper_linear_layers(base, config.lora_layers)
        lora = LoraConfig(r=config.lora_rank, lora_alpha=2 * config.lora_rank, target_modules=targets)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            self.encoder = get_peft_model(base, lora, adapter_name=ADAPTERS["A"])
            self.encoder.add_adapter(ADAPTERS["B"], lora)
            self.encoder.add_adapter(ADAPTERS["judge"], lora)
            hidden = base.config.hidden_size
            heads = {ADAPTERS[team]: PolicyHead(hidden) for team in TEAMS}
            self.heads = nn.ModuleDict({**heads, ADAPTERS["judge"]: JudgeHead(hidden)})
            self.aims = nn.ModuleDict({ADAPTERS[team]: AimHead() for team in TEAMS})
        self._trained = list(self.weights().values())
        # No dropout: a run then depends on its seed alone, with no random state to save.
        self.eval()

    def weights(self, role: str | None = None) -> dict[str, nn.Parameter]:
        """What training changes, for one of "A", "B" and "judge" or for all: adapters and heads."""
        names = [ADAPTERS[role]] if role else ADAPTERS.values()
        return {key: value for key, value in self.named_parameters() if any(f".{n}." in key for n in names)}

    def encode(self, role: str, texts: Sequence[str]) -> list[Encoded]:
        left = self.batch_tokens

        def run(input_ids: torch.Tensor, attention_mask: torch.Tensor) -> Any:
            nonlocal left
            left -= input_ids.numel()
            if left >= 0:
                return self._run(role, input_ids, attention_mask)
            return checkpoint(self._run, role, input_ids, attention_mask, use_reentrant=False)

        return [encode(self.encoder, self.tokenizer, text, run) for text in texts]

    def _run(self, role: str, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> Any:
        """It sets the adapter each time: by the backward pass, another may be on."""
        self.encoder.set_adapter(ADAPTERS[role])
        # peft has just frozen the other adapters, which would drop their pending gradients.
        for weight in self._trained:
            weight.requires_grad_(True)
        return self.encoder(input_ids=input_ids, attention_mask=attention_mask)

    def policy(self, team: str, encoded: Encoded, proposal: Proposal) -> Scores:
        return self.heads[ADAPTERS[team]](encoded, proposal, self.aims[ADAPTERS[team]])

    def judge(self, encoded: Encoded) -> tuple[torch.Tensor, torch.Tensor]:
        return self.heads[ADAPTERS["judge"]](encoded)

    def merged_encoder(self, team: str) -> Any:
        """A plain copy of the encoder with one team's adapter folded in."""
        encoder = copy.deepcopy(self.encoder)
        return encoder.merge_and_unload(adapter_names=[ADAPTERS[team]]).eval().requires_grad_(False)
