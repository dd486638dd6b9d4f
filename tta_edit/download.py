"""Fetching the data that editing needs: from its makers, or else from conda-forge."""

import http.client
import importlib.util
import io
import os
import shutil
import site
import subprocess
import sys
import sysconfig
import warnings
import zipfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import urlopen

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
        official=install_from_wheel,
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
    home = nltk_home() / "corpora"
    return Resource("WordNet", has_wordnet, install_from_nltk, "nltk_data", ["corpora/wordnet"], home)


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
    """Fetch the resource if it is missing: from its makers, or else from conda-forge."""
    if resource.is_present():
        return
    print(f"Downloading {resource.name}...", flush=True)
    # nltk refuses a folder that other accounts can write.
    for folder in (resource.destination.parent, resource.destination):
        folder.mkdir(0o755, parents=True, exist_ok=True)
    official_fault = resource.official(resource) or "its downloader installed nothing"
    if resource.is_present():
        return
    failure = f"cannot download {resource.name} ({official_fault})"
    client = next(filter(None, map(shutil.which, CONDA_CLIENTS)), None)
    if client is None:
        raise InputError(f"{failure}: check the network, or put micromamba on PATH to use conda-forge's copy")
    print(f"That failed. Taking {resource.conda_package} from conda-forge...", flush=True)
    if conda_fault := install_from_conda(resource, client):
        raise InputError(f"{failure}, nor conda-forge's copy ({conda_fault}): check the network and the disk")
    if not resource.is_present():
        cure = "let only its owner write to that folder and those above it (chmod go-w)"
        raise InputError(f"{resource.name} is in {resource.destination}, but will not load: {cure}")


def install_from_wheel(resource: Resource) -> str | None:
    """Unpack spaCy's wheel. `spacy download` needs pip, or has uv install into any active environment."""
    with TemporaryDirectory(prefix=".tta-edit-", dir=resource.destination) as scratch:
        try:
            with urlopen(SPACY_WHEEL, timeout=OFFICIAL_TIMEOUT_SECONDS) as response:
                zipfile.ZipFile(io.BytesIO(response.read())).extractall(scratch)
        except (OSError, http.client.HTTPException, zipfile.BadZipFile) as error:
            return str(error)
        return copy_out(resource, Path(scratch))


def install_from_nltk(resource: Resource) -> str | None:
    """Run nltk's downloader in a process of its own, which can be stopped: nltk sets no time limit."""
    # `python -m nltk.downloader` asks questions when it fails.
    script = "import nltk, sys; nltk.download(sys.argv[2:], sys.argv[1], quiet=True, raise_on_error=True)"
    arguments = [str(resource.destination.parent), *(Path(folder).name for folder in resource.folders)]
    return run([sys.executable, "-c", script, *arguments], OFFICIAL_TIMEOUT_SECONDS)


def install_from_conda(resource: Resource, client: str) -> str | None:
    """Copy the resource out of a throwaway conda environment. Returns what went wrong, if anything."""
    with TemporaryDirectory(prefix=".tta-edit-", dir=resource.destination) as scratch:
        prefix = Path(scratch) / "conda"
        options = ["--yes", "--quiet", "--no-deps", "--override-channels", "--channel", "conda-forge"]
        fault = run([client, "create", *options, "--prefix", str(prefix), resource.conda_package])
        return fault or copy_out(resource, prefix)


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
    importlib.invalidate_caches()
    return None


def run(command: Sequence[str], timeout: float | None = None) -> str | None:
    """Run a downloader. If it fails, returns its last line whole, since nltk's ends with the cure."""
    try:
        done = subprocess.run(command, input="", capture_output=True, errors="replace", timeout=timeout)
    except subprocess.TimeoutExpired:
        return f"not done after {timeout} seconds"
    said = done.stderr.strip() or done.stdout.strip() or f"exit status {done.returncode}"
    return said.splitlines()[-1].strip() if done.returncode else None
