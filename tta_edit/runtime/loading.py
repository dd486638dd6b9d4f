"""Loading Hugging Face models, from the cache where it has them."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from http import HTTPStatus
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import try_to_load_from_cache
from huggingface_hub.errors import GatedRepoError, HfHubHTTPError, HFValidationError
from safetensors import SafetensorError
from transformers import AutoTokenizer, PreTrainedTokenizerBase
from transformers.utils import logging

from tta_edit.errors import InputError
from tta_edit.runtime.devices import fast_dtype
from tta_edit.runtime.layers import IS_TRANSFORMERS_4, check_understood

_LOG_IN = "log in with `hf auth login`"


def cached_folder(name: str, files: Sequence[str], revision: str | None = None) -> Path | None:
    """The cached copy of a repository, if it has all these files. It makes no request."""
    with suppress(HFValidationError):
        found = [try_to_load_from_cache(name, file, revision=revision) for file in files]
        if all(isinstance(path, str) for path in found):
            return Path(str(found[0])).parent
    return None


def refusal(error: BaseException | None) -> str | None:
    """The cause and the cure, if the hub wanted a login. Libraries wrap its error in their own."""
    while error is not None:
        if isinstance(error, GatedRepoError):
            return f"it is gated; ask for access on its page at huggingface.co, and {_LOG_IN}"
        if isinstance(error, HfHubHTTPError) and error.response.status_code == HTTPStatus.UNAUTHORIZED:
            # To a stranger, a private model and a missing one look the same.
            return f"no such folder, and huggingface.co answers 401; check the name, or {_LOG_IN}"
        error = error.__cause__
    return None


#: Loading changes process-wide settings, and a fast tokenizer cannot be called from two threads at once.
MODEL_LOCK = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=MODEL_LOCK.acquire, after_in_parent=MODEL_LOCK.release, after_in_child=MODEL_LOCK.release
    )
#: The last three are how transformers 4 meets a tokenizer's files that it cannot read.
_BAD_MODEL = (OSError, ValueError, RuntimeError, SafetensorError, AttributeError, TypeError, ImportError)
_NO_TOKENIZER = "its tokenizer files are missing"
_NOT_FOUND = "no such folder, and no such model on huggingface.co; check the name and the network"


def use_fast_attention(model: Any, device: torch.device) -> None:
    """In bf16 on a CPU, torch's fused attention is slower than plain matrix products."""
    if device.type == "cpu" and fast_dtype(device) == torch.bfloat16:
        with MODEL_LOCK, quiet():
            model.set_attn_implementation("eager")


def load_pretrained(auto_class: Any, name: str | Path, **options: Any) -> Any:
    """`auto_class.from_pretrained`, from the cache if it can be, and running no code from the model."""
    is_folder = Path(name).is_dir()
    with MODEL_LOCK, quiet(), torch.random.fork_rng(devices=[]):
        if not is_folder:
            # Given a name, transformers asks the hub for an adapter_config.json even so.
            cached = cached_folder(str(name), ["config.json"]) or name
            with suppress(*_BAD_MODEL):
                return _load(auto_class, cached, {**options, "local_files_only": True})
        try:
            return _load(auto_class, name, options)
        except _BAD_MODEL as error:
            was_found = is_folder or not isinstance(error, OSError | HFValidationError)
            problem = _fault_in_files(auto_class, error) if was_found else refusal(error) or _NOT_FOUND
            raise InputError(f"cannot load model '{name}': {problem}") from error


def _fault_in_files(auto_class: Any, error: BaseException) -> str:
    # transformers 4 asks for protobuf while it handles any fault of a tokenizer.
    if isinstance(error, ImportError) and error.__context__:
        error = error.__context__
    cause = str(error).strip().partition("\n")[0].rstrip(".")
    if auto_class is AutoTokenizer and "NoneType" in cause:  # It opened a path that it had not found.
        cause = _NO_TOKENIZER
    upgrade = ", or upgrade transformers if version 5 wrote it" if IS_TRANSFORMERS_4 else ""
    return f"{cause}; give a whole model, as save_pretrained writes it{upgrade}"


def _load(auto_class: Any, name: str | Path, options: dict[str, Any]) -> Any:
    loaded = auto_class.from_pretrained(str(name), trust_remote_code=False, **options)
    # Given a config.json alone, transformers 5 makes up a tokenizer that knows no words.
    if isinstance(loaded, PreTrainedTokenizerBase) and len(loaded) <= len(loaded.all_special_ids) + 2:
        raise ValueError(_NO_TOKENIZER)
    model = loaded[0] if options.get("output_loading_info") else loaded
    check_understood(getattr(model, "config", model))
    return loaded


@contextmanager
def quiet() -> Iterator[None]:
    """Hide load reports and loading bars. The hub's download bars stay."""
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity(logging.CRITICAL)
    logging._tqdm_active = False  # `disable_progress_bar` would hide the hub's too.
    try:
        yield
    finally:
        logging._tqdm_active = bars
        logging.set_verbosity(verbosity)
