"""Telling a model, a function and an endpoint apart by name."""

import sys

import pytest

from tta_edit import InputError
from tta_edit.models.address import is_url
from tta_edit.models.opening import names_function, open_reader
from tta_edit.models.protocol import Item
from tta_edit.models.reader import load_qa_model


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    return tmp_path


@pytest.mark.parametrize(
    ("name", "function", "url"),
    [
        ("rag.pipeline:Bot.answer", True, False),
        (r"C:\work\rag.py:answer", True, False),
        (r"C:\models\reader", False, False),
        ("C:/models/reader", False, False),
        ("C://models/reader", False, False),
        ("deepset/tinyroberta-squad2", False, False),
        ("localhost:8000", False, False),
        ("http://localhost:8000/v1#llama3:latest", False, True),
    ],
)
def test_a_name_says_what_it_is(name, function, url):
    assert (names_function(name), is_url(name)) == (function, url)


def test_a_folder_wins_over_a_function(folder):
    (folder / "run:best").mkdir()
    assert not names_function("run:best")


def test_a_function_comes_from_the_current_folder_or_a_file(folder):
    (folder / "elsewhere").mkdir()
    (folder / "near_reader.py").write_text("def answer(question, context): return question")
    (folder / "elsewhere/far_reader.py").write_text("def answer(question, context): return context")
    readers = map(open_reader, ["near_reader:answer", "elsewhere/far_reader.py:answer"])
    assert [reader.read([Item("q", "c")])[0].text for reader in readers] == ["q", "c"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("absent_reader:answer", "run from its folder"),
        ("needy_reader:answer", "No module named 'absent_package'.*install that"),
        ("json:answer", "has no function answer"),
        ("json.py:loads", "rename the file"),
        ("localhost:8000/v1", "begin it with http"),
    ],
)
def test_a_name_that_leads_nowhere_says_why(name, cause, folder):
    (folder / "needy_reader.py").write_text("import absent_package")
    with pytest.raises(InputError, match=cause):
        open_reader(name)


def test_only_a_model_has_a_loss_to_train_on():
    with pytest.raises(InputError, match="no loss"):
        load_qa_model("json:loads", new_head=True)
