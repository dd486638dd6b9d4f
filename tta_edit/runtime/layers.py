"""What differs between architectures, and between transformers 4 and 5."""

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


def upper_blocks(model: Any, count: int | None) -> tuple[str, ...]:
    """The prefixes of the top blocks' names, or of all for None. No gradient has to pass below them."""
    depth = model.config.num_hidden_layers
    for name, module in model.named_modules():
        if isinstance(module, nn.ModuleList) and len(module) == depth:
            return tuple(f"{name}.{index}." for index in range(max(0, depth - (count or depth)), depth))
    return ("",)  # ALBERT shares one block between all depths.


def upper_linear_layers(model: Any, count: int | None) -> list[str]:
    blocks = upper_blocks(model, count)
    linear = (name for name, part in model.named_modules() if isinstance(part, nn.Linear))
    return [name for name in linear if name.startswith(blocks)]


def head_parts(model: Any) -> dict[str, nn.Module]:
    """What a QA model adds to its encoder, by name. T5's has no body apart, and only the usual head."""
    if model.base_model is model:
        return {name: part for name, part in model.named_children() if name == "qa_outputs"}
    return {name: part for name, part in model.named_children() if part is not model.base_model}


def longest_input(model: Any, tokenizer: Any, most: int) -> int:
    """In tokens. RoBERTa's first two positions are not for tokens, and XLNet says -1 for no limit."""
    positions = getattr(model.config, "max_position_embeddings", 0)
    return min(most, tokenizer.model_max_length, positions - 2 if positions > 0 else most)


def loads_in_16_bits(model: Any) -> bool:
    """XLNet and the first DeBERTa do not: transformers leaves parts of them in fp32, and then fails."""
    return model.config.model_type not in ("xlnet", "deberta")


def takes_mixed_precision(model: Any) -> bool:
    """The first DeBERTa does not: it masks scores in bf16 with the least number of fp32."""
    return model.config.model_type != "deberta"
