"""Adversary folders: one JSON file and one safetensors file, so loading runs no code."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

import torch
from huggingface_hub import snapshot_download
from huggingface_hub.errors import HFValidationError
from pydantic import TypeAdapter, ValidationError
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from tta_edit.adversary.config import ASSETS, AdversaryConfig
from tta_edit.adversary.network import Adversary, FrozenAdversary, Network
from tta_edit.atomic import write_whole
from tta_edit.errors import InputError
from tta_edit.runtime.loading import cached_folder, refusal

FORMAT_VERSION = 4
CONFIG_FILE = "adversary.json"
WEIGHTS_FILE = "adversary.safetensors"
_FILES = [CONFIG_FILE, WEIGHTS_FILE]
_CONFIG = TypeAdapter(AdversaryConfig)
_CURE = "copy the folder again, or use another"

Loaded = TypeVar("Loaded", bound=Network)


def write_versioned(path: Path, fields: dict[str, Any], version: int) -> None:
    write_whole(path, (json.dumps({"format_version": version, **fields}, indent=2) + "\n").encode())


def read_versioned(path: Path, newest: int) -> dict[str, Any]:
    try:
        fields = json.loads(path.read_bytes())
        newer = fields.pop("format_version") > newest
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{path} is missing or damaged: {_CURE}") from error
    if newer:
        raise InputError(f"{path} was written by a newer tta-edit: upgrade tta-edit to read it")
    return fields


def stored_version(path: Path) -> int:
    """The format version of a file that `read_versioned` has accepted."""
    return json.loads(path.read_bytes())["format_version"]


def read_tensors(path: Path) -> dict[str, torch.Tensor]:
    try:
        tensors = load_file(path)
    except (OSError, SafetensorError) as error:
        raise InputError(f"{path} is missing or damaged: {_CURE}") from error
    if not all(tensor.isfinite().all() for tensor in tensors.values()):
        raise InputError(f"{path} holds numbers that are not finite: {_CURE}")
    return tensors


def find_folder(
    source: str | Path | None, token: str | bool | None = None, revision: str | None = None
) -> Path:
    """The shipped adversary's folder, a local one, or the cached copy of one on the hub."""
    if revision is not None and (source is None or Path(source).is_dir()):
        raise InputError(f"only an adversary on the hub has revisions: leave revision={revision!r} out")
    if source is None:
        return ASSETS / "adversary"
    if Path(source).is_dir():
        return Path(source).resolve()
    if cached := cached_folder(str(source), _FILES, revision):
        return cached
    try:
        return Path(snapshot_download(str(source), allow_patterns=_FILES, token=token, revision=revision))
    except (OSError, HFValidationError) as error:
        model = "model" if revision is None else f"model at revision {revision!r}"
        cure = "give a training run's output folder, or a token if it is private"
        problem = refusal(error) or f"no such folder, and no such {model} on huggingface.co; {cure}"
        raise InputError(f"cannot load adversary '{source}': {problem}") from error


def refresh_cached(repo_id: str, token: str | None) -> None:
    """Update the cached copy after an upload, or the older one would go on being loaded."""
    if cached_folder(repo_id, _FILES):
        snapshot_download(repo_id, allow_patterns=_FILES, token=token)


def weights_digest(folder: Path) -> str:
    if not (folder / WEIGHTS_FILE).is_file():
        raise InputError(f"{folder} holds no {WEIGHTS_FILE}: give a finished run's folder, or a checkpoint")
    return hashlib.sha256((folder / WEIGHTS_FILE).read_bytes()).hexdigest()


def save_adversary(adversary: Network, folder: Path, config: AdversaryConfig | None = None) -> None:
    try:
        checked = _CONFIG.validate_python(asdict(config or adversary.config))
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"cannot save {first['loc'][-1]} = {first['input']}: {first['msg']}") from error
    folder.mkdir(parents=True, exist_ok=True)
    weights = save({name: weight.detach().cpu() for name, weight in adversary.weights().items()})
    write_whole(folder / WEIGHTS_FILE, weights)
    fields = {**asdict(checked), "sha256": hashlib.sha256(weights).hexdigest()}
    write_versioned(folder / CONFIG_FILE, fields, FORMAT_VERSION)


def read_config(folder: Path) -> AdversaryConfig:
    digest = weights_digest(folder)
    fields = read_versioned(folder / CONFIG_FILE, FORMAT_VERSION)
    if fields.pop("sha256", None) != digest:
        raise InputError(f"{folder / WEIGHTS_FILE} is damaged, or belongs to another adversary: {_CURE}")
    try:
        return _CONFIG.validate_python(fields)
    except ValidationError as error:
        setting = error.errors()[0]["loc"][0]
        raise InputError(f"{folder / CONFIG_FILE} has a bad '{setting}': {_CURE}") from error


def load_adversary(folder: Path) -> Adversary:
    """Load an adversary to train it further."""
    return _restored(Adversary(read_config(folder)), folder)


def load_frozen(folder: Path) -> FrozenAdversary:
    """Load an adversary to edit with it."""
    return _restored(FrozenAdversary(read_config(folder)), folder)


def _restored(adversary: Loaded, folder: Path) -> Loaded:
    # Older formats lack these heads. As they start, they give zeros, which leave every score as it was.
    saved = adversary.aims.state_dict(prefix="aims.") | adversary.words.state_dict(prefix="words.")
    saved |= read_tensors(folder / WEIGHTS_FILE)
    weights = adversary.weights()
    if {name: one.shape for name, one in saved.items()} != {name: one.shape for name, one in weights.items()}:
        raise InputError(
            f"{folder / WEIGHTS_FILE} does not fit the encoder '{adversary.config.encoder}': "
            f"restore the {CONFIG_FILE} that was saved with it"
        )
    for name, weight in weights.items():
        weight.detach().copy_(saved[name])
    return adversary
