"""Loading the encoder under an adversary, and refusing a model that cannot be one."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import AutoModel, AutoTokenizer

from tta_edit.adversary.encoding import encode
from tta_edit.runtime.loading import load_pretrained, quiet


def load_encoder(name: str, dtype: torch.dtype = torch.float32, **options: Any) -> tuple[Any, Any]:
    """Load the model, with any options of `from_pretrained`, and its tokenizer."""
    tokenizer = load_pretrained(AutoTokenizer, name, token=options.get("token"))
    return load_pretrained(AutoModel, name, dtype=dtype, **options), tokenizer


def encoder_fault(model: Any, tokenizer: Any, adapted_layers: Sequence[str]) -> str | None:
    """Why the model cannot be an adversary's encoder, or None if it can."""
    if not hasattr(tokenizer, "backend_tokenizer"):
        return "its tokenizer gives no offsets"
    if not adapted_layers:
        return "it has no linear layers for the adapters"
    try:
        with torch.no_grad(), quiet():
            encode(model, tokenizer, "The mill on the east bank of the river opened in 1851.")
    except (ValueError, TypeError, AttributeError, IndexError, RuntimeError) as error:
        if model.config.is_encoder_decoder:
            return "it has a decoder, which needs a text of its own"
        cause = str(error).strip().partition("\n")[0]
        return f"it does not run on a text alone ({cause})"
    return None
