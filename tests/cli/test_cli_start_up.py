"""`tta-edit edit` loads only what editing needs."""

import gc
import subprocess
import sys

import pytest

from tta_edit.cli.edit import kept_for_good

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


def test_garbage_is_collected_again_even_if_loading_fails():
    with pytest.raises(OSError), kept_for_good():
        assert not gc.isenabled()
        raise OSError
    gc.unfreeze()
    assert gc.isenabled()
