"""The order of the sources, with local stand-ins for the downloaders: no test here fetches anything."""

import importlib.metadata
import socket
import sys
import zipfile
from dataclasses import replace

import nltk
import pytest
import spacy
from spacy.cli.download import get_model_filename
from typer.testing import CliRunner

from tta_edit import InputError, download
from tta_edit.cli import app

OFFICIAL = """
import os, sys, zipfile
os.umask(0o022)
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
NO_NAMES = """
import socket
def getaddrinfo(*_, **__):
    raise socket.gaierror
socket.getaddrinfo = getaddrinfo
"""


def script(*arguments):
    return lambda _: download.run([sys.executable, "-c", *arguments])


@pytest.fixture
def wordnet(tmp_path, monkeypatch):
    """WordNet on a machine that lacks it, has no conda, and cannot reach NLTK."""
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("NLTK_DATA", str(tmp_path / "nltk_data"))
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path / "nltk_data")])
    return replace(download.wordnet(), official=script("raise SystemExit('no route')"))


@pytest.fixture
def pipeline(tmp_path, monkeypatch):
    """spaCy's pipeline in an environment that lacks it, with no installer on the path."""
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(download, "SPACY_MODEL", "xx_made_up")
    monkeypatch.setattr(download, "SPACY_WHEEL", (tmp_path / "model.whl").as_uri())
    monkeypatch.setattr(download, "packages_home", lambda: tmp_path / "site")
    with zipfile.ZipFile(tmp_path / "model.whl", "w") as wheel:
        wheel.writestr("xx_made_up/__init__.py", "")
        wheel.writestr("xx_made_up-3.8.0.dist-info/METADATA", "Name: xx_made_up\nVersion: 3.8.0\n")
    return download.spacy_model()


def put_conda(folder, script):
    (folder / "mamba").write_text(f"#!{sys.executable}\n{script}")
    (folder / "mamba").chmod(0o755)


def test_nothing_is_fetched_where_all_is_present(monkeypatch):
    monkeypatch.setattr(download, "run", lambda *_: pytest.fail("it ran a downloader"))
    result = CliRunner().invoke(app, ["download"])
    assert (result.exit_code, result.stdout.count("is ready")) == (0, 3)


def test_the_official_downloader_comes_first(wordnet, tmp_path):
    put_conda(tmp_path, CONDA)
    download.install(replace(wordnet, official=script(OFFICIAL, str(wordnet.destination))))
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


def test_the_pipeline_needs_no_installer(pipeline, monkeypatch):
    monkeypatch.setattr(download, "run", lambda *_: pytest.fail("it ran an installer"))
    download.install(pipeline)
    assert len(list(pipeline.destination.iterdir())) == 2
    monkeypatch.syspath_prepend(pipeline.destination)
    assert importlib.metadata.version("xx_made_up") == "3.8.0"


def test_a_firewalls_page_in_place_of_the_wheel_leaves_nothing_behind(pipeline, tmp_path):
    (tmp_path / "model.whl").write_text("<html>Blocked</html>")
    with pytest.raises(InputError, match=r"not a zip file.*check the network"):
        download.install(pipeline)
    assert not list(pipeline.destination.iterdir())


def test_the_wheel_is_the_one_that_spacy_would_fetch():
    name = get_model_filename(download.SPACY_MODEL, f"{spacy.util.get_minor_version(spacy.__version__)}.0")
    assert f"{spacy.about.__download_url__}/{name}" == download.SPACY_WHEEL


def test_a_read_only_environment_gives_way_to_the_users_own_folder(monkeypatch):
    monkeypatch.setattr(download.site, "ENABLE_USER_SITE", True)
    own = download.site.getusersitepackages()
    assert str(download.packages_home()) != own
    monkeypatch.setattr(download.os, "access", lambda *_: False)
    assert str(download.packages_home()) == own


def test_nltks_refusal_of_a_proxy_keeps_its_cure(wordnet, tmp_path, monkeypatch):
    pytest.importorskip("nltk.pathsec", reason="this nltk accepts a proxy")
    # As behind a real proxy, no name resolves.
    (tmp_path / "sitecustomize.py").write_text(NO_NAMES)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        monkeypatch.setenv("https_proxy", f"http://127.0.0.1:{proxy.getsockname()[1]}")
        with pytest.raises(InputError, match=r"^cannot download WordNet.*NLTK_ALLOW_PROXIED_URLOPEN=1"):
            download.install(download.wordnet())
