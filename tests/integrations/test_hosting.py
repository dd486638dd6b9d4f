import importlib
import random
import sys
import tomllib
from pathlib import Path

import pytest

from tta_edit import InputError, Mutator
from tta_edit.integrations.hosting import Seeds, label_keeping_mutator, load_mutator, needs_extra


@pytest.mark.parametrize("host", ["nlpaug", "augly", "textattack"])
def test_a_missing_extra_gives_its_install_command(host, monkeypatch):
    monkeypatch.setitem(sys.modules, host, None)
    with pytest.raises(ImportError, match=rf"run `pip install '\.\[{host}\]'"):
        importlib.import_module(f"tta_edit.integrations.{host}")
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    assert host in project["optional-dependencies"]


def test_a_toolkit_beside_the_wrong_versions_gives_the_same_command():
    with pytest.raises(ImportError, match=r"Dropped.*'\.\[textattack\]'"), needs_extra("textattack"):
        from transformers import Dropped  # noqa: F401


def test_an_adversary_goes_by_the_names_that_it_has_everywhere_else(mutator):
    named = {"shipped": mutator, "uniform": Mutator.uniform()}
    assert all(load_mutator(name, {}).fingerprint == own.fingerprint for name, own in named.items())


def test_distractors_are_off_until_asked_for(mutator):
    assert label_keeping_mutator(None).kinds == ("insert", "reorder", "swap")
    assert label_keeping_mutator(mutator).kinds == ("insert", "reorder", "swap")
    assert label_keeping_mutator(mutator, ["distractor"]).kinds == ("distractor",)
    assert len(mutator.kinds) == 4


def test_settings_that_would_do_nothing_are_refused(mutator):
    with pytest.raises(InputError, match="pass kinds="):
        label_keeping_mutator(Mutator.from_pretrained(kinds=["distractor"]))
    with pytest.raises(InputError, match="give team when making it"):
        label_keeping_mutator(mutator, team="A")


def test_seeds_follow_their_own_seed_or_else_the_global_one():
    def draws(seed, global_seed):
        random.seed(global_seed)
        seeds = Seeds(seed)
        return [seeds.draw() for _ in range(3)]

    assert draws(0, 1) == draws(0, 2) != draws(1, 1)
    assert draws(None, 1) == draws(None, 1) != draws(None, 2)
    assert len(set(draws(0, 0))) == 3


def test_a_toolkit_is_mild_unless_a_strength_is_named(mutator):
    assert {label_keeping_mutator(one).strength for one in (None, mutator)} == {"mild"}
    assert label_keeping_mutator(Mutator(strength="normal")).strength == "normal"
    assert {label_keeping_mutator(one, strength="hard").strength for one in (None, mutator)} == {"hard"}
    assert load_mutator(mutator, {"strength": "hard"}).strength == "hard"
    assert mutator.strength == load_mutator(None, {}).strength == "normal"


def test_a_form_that_is_named_to_a_toolkit_is_on():
    assert label_keeping_mutator(None, forms=["hearsay"]).repertoire().forms == {"hearsay"}
    assert label_keeping_mutator(None, strength="hard").repertoire().forms == {"defer"}
    assert label_keeping_mutator(Mutator(forms=["hearsay"])).repertoire().forms == set()
