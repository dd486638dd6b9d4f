"""The order of the sources, with local stand-ins for the downloaders: no test here fetches anything."""

import sys
from dataclasses import replace

import nltk
import pytest
from typer.testing import CliRunner

from tta_edit import InputError, download
from tta_edit.cli import app

UNREACHABLE = ["-c", "raise SystemExit('no route')"]
OFFICIAL = """
import os, sys, zipfile
os.umask(0o022)
os.makedirs(sys.argv[1])
with zipfile.ZipFile(sys.argv[1] + "/wordnet.zip", "w") as archive:
    archive.writestr("wordnet/data.noun", "nouns")
"""
CONDA = """
import pathlib, sys
assert sys.argv[sys.argv.index("--channel") + 1] == "conda-forge" and sys.argv[-1] == "nltk_data"
prefix = pathlib.Path(sys.argv[sys.argv.index("--prefix") + 1])
(prefix / "lib/nltk_data/corpora/wordnet").mkdir(parents=True)
(prefix / "cached").write_text("nouns")
(prefix / "cached").chmod(0o664)
(prefix / "lib/nltk_data/corpora/wordnet/data.noun").hardlink_to(prefix / "cached")
"""


@pytest.fixture
def wordnet(tmp_path, monkeypatch):
    """WordNet on a machine that lacks it, has no conda, and cannot reach NLTK."""
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("NLTK_DATA", str(tmp_path / "nltk_data"))
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path / "nltk_data")])
    return replace(download.wordnet(), official=UNREACHABLE)


def put_conda(folder, script):
    (folder / "mamba").write_text(f"#!{sys.executable}\n{script}")
    (folder / "mamba").chmod(0o755)


def test_nothing_is_fetched_where_all_is_present(monkeypatch):
    monkeypatch.setattr(download, "run", lambda *_: pytest.fail("it ran a downloader"))
    result = CliRunner().invoke(app, ["download"])
    assert (result.exit_code, result.stdout.count("is ready")) == (0, 3)


def test_the_official_downloader_comes_first(wordnet, tmp_path):
    put_conda(tmp_path, CONDA)
    download.install(replace(wordnet, official=["-c", OFFICIAL, str(wordnet.destination)]))
    assert [path.name for path in wordnet.destination.iterdir()] == ["wordnet.zip"]


def test_conda_forge_stands_in_and_leaves_only_the_data(wordnet, tmp_path):
    put_conda(tmp_path, CONDA)
    download.install(wordnet)
    assert download.has_wordnet()
    assert [path.name for path in wordnet.destination.iterdir()] == ["wordnet"]
    assert (wordnet.destination / "wordnet" / "data.noun").read_text() == "nouns"


def test_without_conda_the_error_names_the_cause_and_the_cure(wordnet):
    with pytest.raises(InputError, match=r"WordNet \(no route\).*micromamba"):
        download.install(wordnet)


def test_a_failed_conda_leaves_nothing_behind(wordnet, tmp_path):
    put_conda(tmp_path, CONDA + "raise SystemExit('disk full')")
    with pytest.raises(InputError, match=r"no route.*disk full"):
        download.install(wordnet)
    assert not list(wordnet.destination.iterdir())
