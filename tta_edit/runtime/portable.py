"""What it takes for a model to behave alike under transformers 4 and 5, whichever of them saved it."""

import inspect
import json
from pathlib import Path
from typing import Any

import transformers
from torch import nn

IS_TRANSFORMERS_4 = transformers.__version__.startswith("4.")


def check_understood(config: Any) -> None:
    """Version 4 would put its defaults in the place of these settings, and say nothing."""
    if IS_TRANSFORMERS_4 and getattr(config, "rope_parameters", None):
        raise ValueError("this transformers ignores its rope_parameters")


def drop_unused_types(tokenizer: Any, model: Any) -> None:
    """Version 5 gives DistilBERT the tokenizer of BERT, whose token types it refuses under 4."""
    if "token_type_ids" not in inspect.signature(model.forward).parameters:
        tokenizer.model_input_names = ["input_ids", "attention_mask"]


def set_dropout(model: Any, rate: float) -> None:
    for part in model.modules():
        if isinstance(part, nn.Dropout):
            part.p = rate
        elif hasattr(part, "dropout_prob"):  # The fused attention of version 4 keeps its own.
            part.dropout_prob = rate


def save_tokenizer(tokenizer: Any, folder: Path) -> None:
    """`save_pretrained`, with a config that both versions can read."""
    tokenizer.save_pretrained(folder)
    path = folder / "tokenizer_config.json"
    config = json.loads(path.read_text("utf-8")) | {"model_input_names": tokenizer.model_input_names}
    if config["tokenizer_class"] == "TokenizersBackend":
        config["tokenizer_class"] = "PreTrainedTokenizerFast"
    if isinstance(config.get("extra_special_tokens"), list):
        config["additional_special_tokens"] = config.pop("extra_special_tokens")
    path.write_text(json.dumps(config, indent=2) + "\n", "utf-8")
