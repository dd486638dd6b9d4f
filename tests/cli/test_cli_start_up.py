"""`tta-edit edit` loads only what editing needs."""

import gc
import subprocess
import sys

from typer.testing import CliRunner

from tta_edit.cli import app

TEXT = "The Lindau mill opened in 1851. Farmers bought large amounts of flour there, and quickly sold it."
SCRIPT = """
import sys
from tta_edit.cli import app
app(["edit", sys.argv[1], "--seed", "0"], standalone_mode=False)
from nltk.corpus import wordnet
print(type(wordnet).__name__, *sys.modules)
"""
#: Not accelerate, pandas or scipy: transformers and nltk import those that are installed.
UNNEEDED = {"datasets", "openai", "openpyxl", "peft", "tta_edit.models.reader", "tta_edit.training.loop"}


def test_editing_imports_nothing_for_training_or_tables(mutator):
    edited, loaded = subprocess.check_output([sys.executable, "-c", SCRIPT, TEXT], text=True).splitlines()
    nltk_reader, *modules = loaded.split()
    assert edited == mutator.edit(TEXT, seed=0).text != TEXT
    assert not UNNEEDED.intersection(modules)
    assert nltk_reader == "LazyCorpusLoader", "NLTK has parsed all of WordNet's index"


def test_garbage_is_collected_again_even_if_loading_fails(tmp_path):
    result = CliRunner().invoke(app, ["edit", TEXT, "--adversary", str(tmp_path)])
    gc.unfreeze()
    assert result.exit_code == 1 and gc.isenabled()
