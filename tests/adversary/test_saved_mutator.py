"""What a saved or uploaded `Mutator` keeps."""

import json
import pickle
from dataclasses import replace
from pathlib import Path
from unittest.mock import create_autospec

import huggingface_hub
import pytest

from tta_edit import Budget, InputError, Mutator
from tta_edit.adversary import storage
from tta_edit.cli.options import MutatorOptions

TEXT = "The Lindau mill opened in 1851. Farmers bought large amounts of flour there, and quickly sold it."
TIGHT = Budget(swap=0.1, growth=0.2, reorders=0, retractions=0)


@pytest.fixture(scope="module")
def plain(mutator, tmp_path_factory):
    """A folder in today's format. Saving an older one adds heads, and so changes its fingerprint."""
    mutator.save_pretrained(folder := tmp_path_factory.mktemp("plain"))
    return folder


@pytest.mark.parametrize("load", [Mutator.from_pretrained, Mutator.uniform])
def test_it_reloads_with_its_budget_and_its_way_of_choosing(load, plain, tmp_path):
    saved = load(plain, budget=TIGHT)
    saved.save_pretrained(tmp_path)
    for loaded in (Mutator.from_pretrained(tmp_path), MutatorOptions(adversary=str(tmp_path)).build()):
        assert (loaded.budget, loaded.at_random) == (TIGHT, saved.at_random)
        assert loaded.fingerprint == saved.fingerprint
        assert loaded.variants(TEXT, 3, seed=0) == saved.variants(TEXT, 3, seed=0)


def test_settings_override_only_what_they_name(plain, tmp_path):
    Mutator.uniform(plain, budget=TIGHT).save_pretrained(tmp_path)
    assert MutatorOptions(adversary=str(tmp_path), swap=0.5).build().budget == replace(TIGHT, swap=0.5)
    assert Mutator(tmp_path, budget=Budget(), at_random=False).fingerprint == Mutator(plain).fingerprint


def test_the_folder_is_of_version_4_with_no_words_of_the_user_and_a_checked_budget(tmp_path):
    Mutator(keep_words=["Tolvik"]).save_pretrained(tmp_path)
    path = tmp_path / "adversary.json"
    fields = json.loads(path.read_text())
    assert fields["format_version"] == 4
    assert "Tolvik" not in path.read_text()
    path.write_text(json.dumps(fields | {"budget": {"swap": 7}}))
    with pytest.raises(InputError, match="bad 'budget'"):
        Mutator(tmp_path)


def test_a_budget_that_could_not_be_loaded_is_not_saved(tmp_path):
    with pytest.raises(InputError, match="cannot save reorders = inf"):
        Mutator(budget=Budget(reorders=float("inf"))).save_pretrained(tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("asked", "is_private", "uploads"),
    [(True, False, False), (True, None, False), (True, True, True), (None, False, True)],
)
def test_nothing_meant_to_be_private_goes_to_a_public_repository(
    mutator, monkeypatch, asked, is_private, uploads
):
    api, sent = create_autospec(huggingface_hub.HfApi), []
    hub = api.return_value
    hub.create_repo.return_value = huggingface_hub.RepoUrl("https://huggingface.co/me/mine")
    hub.model_info.return_value = huggingface_hub.ModelInfo(id="me/mine", private=is_private)
    hub.upload_folder.side_effect = lambda repo_id, folder_path: sent.extend(Path(folder_path).iterdir())
    monkeypatch.setattr(huggingface_hub, "HfApi", api)
    if uploads:
        assert mutator.push_to_hub("mine", private=asked).endswith("me/mine")
    else:
        with pytest.raises(InputError, match="me/mine is public"):
            mutator.push_to_hub("mine", private=asked)
    assert sorted(path.name for path in sent) == ["adversary.json", "adversary.safetensors"] * uploads


def test_a_token_and_a_revision_reach_the_hub_and_the_token_is_not_kept(mutator, tmp_path, monkeypatch):
    mutator.save_pretrained(tmp_path)
    download = create_autospec(huggingface_hub.snapshot_download, return_value=str(tmp_path))
    monkeypatch.setattr(storage, "snapshot_download", download)
    loaded = Mutator.from_pretrained("me/mine", token="hush-hush", revision="v2")
    assert download.call_args.kwargs.items() >= {"token": "hush-hush", "revision": "v2"}.items()
    assert b"hush-hush" not in pickle.dumps(loaded) + repr(loaded).encode()
    with pytest.raises(InputError, match="only an adversary on the hub"):
        Mutator.from_pretrained(tmp_path, revision="v2")
