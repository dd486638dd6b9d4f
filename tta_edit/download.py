"""Fetching the data that editing needs: from its makers, or else from conda-forge."""

import importlib
import importlib.util
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import warnings
import zipfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import nltk

from tta_edit.adversary.config import DEFAULT_ENCODER
from tta_edit.atomic import folder_written_whole
from tta_edit.english.analysis import SPACY_MODEL
from tta_edit.errors import InputError

CONDA_CLIENTS = ("micromamba", "mamba", "conda")
#: Neither official downloader gives up by itself on a network that swallows its requests.
OFFICIAL_TIMEOUT_SECONDS = 300


@dataclass(frozen=True)
class Resource:
    name: str
    is_present: Callable[[], bool]
    #: The official downloader, as arguments to Python.
    official: Sequence[str]
    conda_package: str
    #: Patterns for the folders that are copied from that package into `destination`, in order.
    folders: Sequence[str]
    destination: Path


def download_all() -> None:
    from transformers import AutoModel, AutoTokenizer

    from tta_edit.runtime.loading import load_pretrained

    for resource in (spacy_model(), wordnet()):
        install(resource)
        print(f"{resource.name} is ready.", flush=True)
    for auto_class in (AutoTokenizer, AutoModel):
        load_pretrained(auto_class, DEFAULT_ENCODER)
    print(f"{DEFAULT_ENCODER} is ready.")


def spacy_model() -> Resource:
    return Resource(
        name=f"spaCy's {SPACY_MODEL}",
        is_present=lambda: importlib.util.find_spec(SPACY_MODEL) is not None,
        official=["-m", "spacy", "download", SPACY_MODEL],
        conda_package=f"spacy-model-{SPACY_MODEL}=3.8",
        folders=[f"{SPACY_MODEL}-*.dist-info", SPACY_MODEL],
        destination=Path(sysconfig.get_path("purelib")),
    )


def wordnet() -> Resource:
    home = nltk_home()
    # `python -m nltk.downloader` asks questions when it fails.
    script = "import nltk, sys; nltk.download('wordnet', sys.argv[1], quiet=True, raise_on_error=True)"
    return Resource(
        name="WordNet",
        is_present=has_wordnet,
        official=["-c", script, str(home)],
        conda_package="nltk_data",
        folders=["corpora/wordnet"],
        destination=home / "corpora",
    )


def nltk_home() -> Path:
    """A folder on nltk's path: the user's choice, or this environment's, or the user's own."""
    if os.environ.get("NLTK_DATA"):
        return Path(nltk.data.path[0])
    return Path(sys.prefix if os.access(sys.prefix, os.W_OK) else Path.home()) / "nltk_data"


def has_wordnet() -> bool:
    """Whether nltk will read it, which takes more than the files being there."""
    for place in ("corpora/wordnet", "corpora/wordnet.zip/wordnet/"):
        with suppress(LookupError, OSError, zipfile.BadZipFile), warnings.catch_warnings(action="ignore"):
            nltk.data.find(place).join("data.noun")
            return True
    return False


def install(resource: Resource) -> None:
    if resource.is_present():
        return
    print(f"Downloading {resource.name}...", flush=True)
    official_fault = run([sys.executable, *resource.official], OFFICIAL_TIMEOUT_SECONDS)
    importlib.invalidate_caches()
    if resource.is_present():
        return
    failure = f"cannot download {resource.name} ({official_fault or 'its downloader installed nothing'})"
    client = next(filter(None, map(shutil.which, CONDA_CLIENTS)), None)
    if client is None:
        raise InputError(f"{failure}: check the network, or put micromamba on PATH to use conda-forge's copy")
    print(f"Its own downloader failed. Taking {resource.conda_package} from conda-forge...", flush=True)
    if conda_fault := install_from_conda(resource, client):
        raise InputError(f"{failure}, nor conda-forge's copy ({conda_fault}): check the network and the disk")
    importlib.invalidate_caches()
    if not resource.is_present():
        raise InputError(
            f"{resource.name} is in {resource.destination}, but will not load: "
            "let only its owner write to that folder and those above it (chmod go-w)"
        )


def install_from_conda(resource: Resource, client: str) -> str | None:
    """Copy the resource out of a throwaway conda environment. Returns what went wrong, if anything."""
    # nltk refuses linked files, and whatever other accounts can write. Conda's files are both.
    for parent in (resource.destination.parent, resource.destination):
        parent.mkdir(0o755, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".tta-edit-", dir=resource.destination) as scratch:
        prefix = Path(scratch, "conda")
        options = ["--yes", "--quiet", "--no-deps", "--override-channels", "--channel", "conda-forge"]
        if fault := run([client, "create", *options, "--prefix", str(prefix), resource.conda_package]):
            return fault
        for pattern in resource.folders:
            folder = next(prefix.rglob(pattern), None)
            if folder is None:
                return f"it has no {pattern}"
            shutil.rmtree(resource.destination / folder.name, ignore_errors=True)
            with folder_written_whole(resource.destination / folder.name) as copy:
                shutil.copytree(folder, copy, dirs_exist_ok=True)
                for path in (copy, *copy.rglob("*")):
                    path.chmod(0o755 if path.is_dir() else 0o644)
    return None


def run(command: Sequence[str], timeout: float | None = None) -> str | None:
    """Run a downloader. If it fails, returns the last thing that it said."""
    try:
        result = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=timeout,
        )
    except subprocess.TimeoutExpired:
        return f"not done after {timeout} seconds"
    if result.returncode == 0:
        return None
    said = (result.stderr.strip() or result.stdout.strip() or f"exit status {result.returncode}").splitlines()
    return said[-1].strip()[:160]
