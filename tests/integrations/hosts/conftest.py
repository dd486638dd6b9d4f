import importlib
import os
from unittest.mock import patch

import pytest


@pytest.fixture(scope="session")
def our_textattack(tmp_path_factory):
    """Our module, imported with the mark that tells TextAttack not to download NLTK's data."""
    cache = tmp_path_factory.mktemp("textattack")
    (cache / "post_install_check_3").touch()
    # TextAttack also points HF_HOME at its cache, which other tests' processes must not inherit.
    with patch.dict(os.environ, TA_CACHE_DIR=str(cache)):
        return importlib.import_module("tta_edit.integrations.textattack")
