"""One frozen encoder with three LoRA adapters: team A, team B and the judge."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from typing import Any, cast

import torch
from torch import nn
from torch.utils.checkpoint import checkpoint

from tta_edit.adversary.config import AdversaryConfig
from tta_edit.adversary.encoders import check_encoder, load_encoder
from tta_edit.adversary.encoding import Encoded, encode
from tta_edit.adversary.heads import AimHead, JudgeHead, PolicyHead, Scores, WordsHead
from tta_edit.edits.edit import Edit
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

    def _add_heads(self) -> None:
        hidden = self.encoder.config.hidden_size
        heads = {ADAPTERS[team]: PolicyHead(hidden) for team in TEAMS}
        self.heads = nn.ModuleDict({**heads, ADAPTERS["judge"]: JudgeHead(hidden)})
        self.aims = nn.ModuleDict({ADAPTERS[team]: AimHead() for team in TEAMS})
        self.words = nn.ModuleDict({ADAPTERS[team]: WordsHead() for team in TEAMS})

    def weights(self, role: str | None = None) -> dict[str, nn.Parameter]:
        """What training changes, for one of "A", "B" and "judge" or for all: adapters and heads."""
        names = [ADAPTERS[role]] if role else ADAPTERS.values()
        return {key: value for key, value in self._stored() if any(f".{n}." in key for n in names)}

    def _stored(self) -> Iterator[tuple[str, nn.Parameter]]:
        return self.named_parameters()

    def policy(
        self,
        team: str,
        encoded: Encoded,
        candidates: Sequence[Edit | Offers],
        embed: Callable[[Sequence[str]], torch.Tensor],
    ) -> Scores:
        name = ADAPTERS[team]
        words = cast(WordsHead, self.words[name])
        return self.heads[name](encoded, candidates, self.aims[name], partial(words.read, embed=embed))


class Adversary(Network):
    """The one that is trained."""

    def __init__(self, config: AdversaryConfig, seed: int = 0) -> None:
        from peft import LoraConfig, get_peft_model  # Slow to import, and editing does without it.

        super().__init__(config)
        check_encoder(config.encoder, self.encoder, self.tokenizer, self.adapted_layers)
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
        unmixed = torch.autocast(input_ids.device.type, enabled=False)
        with nullcontext() if takes_mixed_precision(self.encoder) else unmixed:
            return self.encoder(input_ids=input_ids, attention_mask=attention_mask)

    def start_scores_at(self, base: float) -> None:
        """Have an untrained adversary give every candidate about this base score, and a low bearing."""
        with torch.no_grad():
            for name in map(ADAPTERS.get, TEAMS):
                self.get_parameter(f"heads.{name}.rank.2.bias").fill_(base)
                self.get_parameter(f"aims.{name}.2.bias")[1] = _USUAL_BEARING

    def judge(self, encoded: Encoded) -> tuple[torch.Tensor, torch.Tensor]:
        return self.heads[ADAPTERS["judge"]](encoded)
