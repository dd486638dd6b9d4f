"""What the package offers at its top, and the import paths that released docs have shown."""

import subprocess
import sys
from importlib.resources import files
from pkgutil import resolve_name

import pytest
from typer.testing import CliRunner

import tta_edit
from tta_edit.cli import app

#: Programs rely on these, so none may move.
DOCUMENTED = {
    "tta_edit": "Budget Edit InputError Mutation Mutator register_kind",
    "tta_edit.attacks.addany": "AddAny",
    "tta_edit.attacks.addsent": "AddSent",
    "tta_edit.attacks.placing": "move_distractors",
    "tta_edit.cli": "main",
    "tta_edit.data.augment": "augment_rows",
    "tta_edit.data.edit_log": "mutation_of read_log",
    "tta_edit.data.load": "load_paragraphs",
    "tta_edit.data.options": "ReadOptions",
    "tta_edit.data.records": "moved",
    "tta_edit.evaluation.intervals": "bootstrap",
    "tta_edit.evaluation.metrics": "exact f1",
    "tta_edit.integrations.augly": "TagTeamEdit",
    "tta_edit.integrations.checklist": "TagTeamPerturbation",
    "tta_edit.integrations.datasets": "AugmentBatch",
    "tta_edit.integrations.nlpaug": "TagTeamAug",
    "tta_edit.integrations.spacy": "make_augmenter",
    "tta_edit.integrations.textattack": "TagTeamTransformation TagTeamWordSwap",
    "tta_edit.integrations.tokens": "TaggedEditor",
    "tta_edit.integrations.torch": "FreshEdits",
    "tta_edit.models.reader": "Item Reader",
    "tta_edit.training.command": "main",
}


@pytest.mark.parametrize("module", DOCUMENTED)
def test_a_documented_path_still_imports(module):
    try:
        assert all(callable(resolve_name(f"{module}:{name}")) for name in DOCUMENTED[module].split())
    except ModuleNotFoundError as error:
        # The module is there, and names its missing toolkit. `make test-hosts` imports it with that.
        if "in the tta-edit checkout" not in str(error):
            raise
        pytest.skip(str(error))


@pytest.mark.parametrize("script", [["-m", "tta_edit.training"], ["-m", "recipes.train"]])
def test_the_training_scripts_take_the_commands_flags(script, pytestconfig):
    shown = subprocess.check_output([sys.executable, *script, "--help"], cwd=pytestconfig.rootpath, text=True)
    assert all(flag in shown for flag in ("--lambda", "--config", "--reader-lora-rank", "--no-co-train"))


def test_dir_lists_the_public_names():
    assert {"evaluate", "train", "finetune", "harden", "Mutator", "__version__"} <= set(dir(tta_edit))
    assert all(hasattr(tta_edit, name) for name in dir(tta_edit))
    assert CliRunner().invoke(app, ["--version"]).output == f"tta-edit {tta_edit.__version__}\n"


def test_wordnets_notice_lies_beside_its_tables():
    notice = (files("tta_edit") / "assets/lexicon/WORDNET-LICENSE").read_text()
    assert "WordNet 3.0 Copyright 2006 by Princeton University" in notice
