"""Adversaries and encoders on a mock hub. The hub's client reads its address once, so it has a process."""

import json
import os
import shutil
import subprocess
import sys
from itertools import count
from types import SimpleNamespace

import mock_hub
import pytest
from tiny import tiny_encoder

from tta_edit.adversary.config import AdversaryConfig
from tta_edit.adversary.network import Adversary
from tta_edit.adversary.storage import save_adversary

CLIENT = """
import sys
from huggingface_hub import HfApi, RepoUrl, snapshot_download
from tta_edit import InputError, Mutator
from tta_edit.adversary.policy import shared_policy
# The mock takes no uploads: a test changes its folders instead.
HfApi.create_repo, HfApi.upload_folder = lambda _, name, **__: RepoUrl(name), lambda *_, **__: None
for line in sys.stdin:
    shared_policy.cache_clear()
    try:
        print(eval(line), flush=True)
    except InputError as error:
        print(error, flush=True)
"""
TOKEN = f"token={mock_hub.TOKEN!r}"
NUMBERS = count()


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    home = tmp_path_factory.mktemp("hub")
    encoder = tiny_encoder(home / "encoder")
    save_adversary(Adversary(AdversaryConfig(encoder=str(encoder))), home / "adversary")
    with mock_hub.serving({}) as mock:
        settings = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
        settings |= {"HF_ENDPOINT": mock.url, "HF_HOME": str(home / "client")}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
        with subprocess.Popen([sys.executable, "-c", CLIENT], env=settings, **pipes) as client:

            def run(expression):
                print(expression, file=client.stdin)
                return client.stdout.readline().strip()

            mock.run, mock.home = run, home
            yield mock


@pytest.fixture
def private(hub, tmp_path):
    """A private adversary on a private encoder, neither of them cached."""
    number = next(NUMBERS)
    name, encoder = f"me/adversary{number}", f"me/encoder{number}"
    folder = shutil.copytree(hub.home / "adversary", tmp_path / "adversary")
    change(folder, encoder=encoder)
    hub.folders |= {name: folder, encoder: hub.home / "encoder"}
    return SimpleNamespace(name=name, encoder=encoder, folder=folder)


def change(folder, **fields):
    path = folder / "adversary.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))


def test_a_token_reaches_both_and_then_the_cache_serves_with_no_request(hub, private):
    assert hub.run(f"Mutator({private.name!r}, {TOKEN}).temperature") == "2.0"
    hub.seen.clear()
    assert hub.run(f"Mutator({private.name!r}).temperature") == "2.0"
    assert hub.run(f"Mutator({private.name!r}, {TOKEN}).temperature") == "2.0"
    assert hub.seen == []


def test_an_encoder_that_was_downloaded_whole_is_not_asked_for_an_adapter(hub, private):
    hub.run(f"snapshot_download({private.encoder!r}, {TOKEN})")
    hub.seen.clear()
    assert hub.run(f"Mutator({str(private.folder)!r}).temperature") == "2.0"
    assert hub.seen == []


def test_a_download_that_was_cut_short_is_finished(hub, private):
    for name in (private.name, private.encoder):
        hub.run(f"snapshot_download({name!r}, allow_patterns='*.json', {TOKEN})")
    assert hub.run(f"Mutator({private.name!r}, {TOKEN}).temperature") == "2.0"


def test_a_newer_revision_is_used_once_it_is_downloaded(hub, private):
    load = f"Mutator({private.name!r}, {TOKEN}).temperature"
    hub.run(load)
    change(private.folder, temperature=0.5)
    assert hub.run(load) == "2.0"
    hub.run(f"snapshot_download({private.name!r}, {TOKEN})")
    assert hub.run(load) == "0.5"


def test_an_upload_replaces_the_cached_copy(hub, private):
    load = f"Mutator({private.name!r}, {TOKEN})"
    hub.run(load)
    change(private.folder, temperature=0.5)
    hub.run(f"{load}.push_to_hub({private.name!r}, {TOKEN})")
    assert hub.run(f"{load}.temperature") == "0.5"


def test_a_401_names_the_model_and_says_to_log_in(hub, private):
    for source, refused in ((private.name, private.name), (str(private.folder), private.encoder)):
        said = hub.run(f"Mutator({source!r})")
        assert f"'{refused}'" in said and "401" in said and "hf auth login" in said


def test_a_gated_model_says_to_ask_for_access(hub, private):
    change(private.folder, encoder="me/gated")
    for source in ("me/gated", str(private.folder)):
        assert "ask for access" in hub.run(f"Mutator({source!r})")
