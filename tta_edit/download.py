"""Fetching the data that editing needs: from its makers, or else from conda-forge."""

import http.client
import importlib
import importlib.util
import io
import os
import shutil
import site
import subprocess
import sys
import sysconfig
import tempfile
import urllib.request
import warnings
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import nltk

from tta_edit.adversary.config import DEFAULT_ENCODER
from tta_edit.atomic import folder_written_whole
from tta_edit.english.analysis import SPACY_MODEL
from tta_edit.errors import InputError

CONDA_CLIENTS = ("micromamba", "mamba", "conda")
SPACY_RELEASES = "https://github.com/explosion/spacy-models/releases/download"
SPACY_WHEEL = f"{SPACY_RELEASES}/{SPACY_MODEL}-3.8.0/{SPACY_MODEL}-3.8.0-py3-none-any.whl"
#: Some networks swallow requests, and never answer.
OFFICIAL_TIMEOUT_SECONDS = 300


@dataclass(frozen=True)
class Resource:
    name: str
    is_present: Callable[[], bool]
    #: Installs it from its makers. Returns what went wrong, if anything.
    official: Callable[["Resource"], str | None]
    conda_package: str
    #: Patterns for the folders that are copied from a package into `destination`, in order.
    folders: Sequence[str]
    destination: Path


def download_all() -> None:
    """Fetch spaCy's model, WordNet and the encoder.

    This is `tta-edit download`. It skips what is already there, and prints a line for each.
    """
    from transformers import AutoModel, AutoTokenizer

    from tta_edit.runtime.loading import load_pretrained

    for resource in (spacy_model(), wordnet()):
        install(resource)
        print(f"{resource.name} is ready.", flush=True)
    for auto_class in (AutoTokenizer, AutoModel):
        load_pretrained(auto_class, DEFAULT_ENCODER)
    print(f"{DEFAULT_ENCODER} is ready.")


def spacy_model() -> Resource:
    home = packages_home()
    return Resource(
        name=f"spaCy's {SPACY_MODEL}",
        is_present=lambda: bool(importlib.util.find_spec(SPACY_MODEL)) or (home / SPACY_MODEL).is_dir(),
        official=partial(install_from_wheel, url=SPACY_WHEEL),
        conda_package=f"spacy-model-{SPACY_MODEL}=3.8",
        folders=[f"{SPACY_MODEL}-*.dist-info", SPACY_MODEL],
        destination=home,
    )


def packages_home() -> Path:
    """Where pip would install: this environment, or the user's own folder if that is read-only."""
    environment = sysconfig.get_path("purelib")
    is_closed = site.ENABLE_USER_SITE and not os.access(environment, os.W_OK)
    return Path(site.getusersitepackages() if is_closed else environment)


def wordnet() -> Resource:
    return Resource(
        name="WordNet",
        is_present=has_wordnet,
        official=install_from_nltk,
        conda_package="nltk_data",
        folders=["corpora/wordnet"],
        destination=nltk_home() / "corpora",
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
    official_fault = resource.official(resource)
    importlib.invalidate_caches()
    if resource.is_present():
        return
    failure = f"cannot download {resource.name} ({official_fault or 'its downloader installed nothing'})"
    client = next(filter(None, map(shutil.which, CONDA_CLIENTS)), None)
    if client is None:
        raise InputError(f"{failure}: check the network, or put micromamba on PATH to use conda-forge's copy")
    print(f"That failed. Taking {resource.conda_package} from conda-forge...", flush=True)
    if conda_fault := install_from_conda(resource, client):
        raise InputError(f"{failure}, nor conda-forge's copy ({conda_fault}): check the network and the disk")
    importlib.invalidate_caches()
    if not resource.is_present():
        raise InputError(
            f"{resource.name} is in {resource.destination}, but will not load: "
            "let only its owner write to that folder and those above it (chmod go-w)"
        )


def install_from_wheel(resource: Resource, url: str) -> str | None:
    """Unpack it. `spacy download` needs pip, or has uv install into whichever environment is active."""
    with scratch_folder(resource) as scratch:
        try:
            with urllib.request.urlopen(url, timeout=OFFICIAL_TIMEOUT_SECONDS) as response:
                zipfile.ZipFile(io.BytesIO(response.read())).extractall(scratch)
        except (OSError, http.client.HTTPException, zipfile.BadZipFile) as error:
            return str(error)
        return copy_out(resource, scratch)


def install_from_nltk(resource: Resource) -> str | None:
    """In a process of its own, which can be stopped: nltk sets no time limit."""
    # `python -m nltk.downloader` asks questions when it fails.
    script = "import nltk, sys; nltk.download(sys.argv[2:], sys.argv[1], quiet=True, raise_on_error=True)"
    arguments = [str(resource.destination.parent), *(Path(folder).name for folder in resource.folders)]
    return run([sys.executable, "-c", script, *arguments], OFFICIAL_TIMEOUT_SECONDS)


def install_from_conda(resource: Resource, client: str) -> str | None:
    """Copy the resource out of a throwaway conda environment. Returns what went wrong, if anything."""
    with scratch_folder(resource) as scratch:
        prefix = scratch / "conda"
        options = ["--yes", "--quiet", "--no-deps", "--override-channels", "--channel", "conda-forge"]
        fault = run([client, "create", *options, "--prefix", str(prefix), resource.conda_package])
        return fault or copy_out(resource, prefix)


@contextmanager
def scratch_folder(resource: Resource) -> Iterator[Path]:
    for parent in (resource.destination.parent, resource.destination):
        parent.mkdir(0o755, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".tta-edit-", dir=resource.destination) as scratch:
        yield Path(scratch)


def copy_out(resource: Resource, unpacked: Path) -> str | None:
    # nltk refuses linked files, and whatever other accounts can write. Conda's files are both.
    for pattern in resource.folders:
        folder = next(unpacked.rglob(pattern), None)
        if folder is None:
            return f"it has no {pattern}"
        shutil.rmtree(resource.destination / folder.name, ignore_errors=True)
        with folder_written_whole(resource.destination / folder.name) as copy:
            shutil.copytree(folder, copy, dirs_exist_ok=True)
            for path in (copy, *copy.rglob("*")):
                path.chmod(0o755 if path.is_dir() else 0o644)
    return None


def run(command: Sequence[str], timeout: float | None = None) -> str | None:
    """Run a downloader. If it fails, returns its last line whole, since nltk's ends with the cure."""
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
    return said[-1].strip()
