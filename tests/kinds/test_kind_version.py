"""A custom kind's version follows its code, and nothing else."""

import importlib
import os
import subprocess
import sys

import pytest

from tta_edit import InputError
from tta_edit.kinds.code_version import code_version

KIND = """
import dataclasses, enum, functools, io, logging, re, sqlite3, threading
import numpy, torch
import kind_helpers
from tta_edit import Edit

PATTERN, TABLE, STOP = re.compile("pattern"), {"key": ["value"]}, {"stop", "halt", "end", "cease"}
WEIGHTS, TENSOR = numpy.array([1.25]), torch.tensor([2.75])
LOCK, LOG, UNUSED = threading.Lock(), logging.getLogger("kind"), "unused"
ROWS, OUT = sqlite3.connect(":memory:"), io.StringIO()

class Mood(enum.Enum):
    CALM = "calm"

@dataclasses.dataclass
class Style:
    word: str
    @property
    def mark(self): return "property"
    @classmethod
    def plain(cls): return "classmethod"
    def apply(self): return "method"

STYLE = Style("attribute")

@functools.cache
def cached(n): return cached(n - 1) if n else "cached"

def make(closed):
    def propose(passage, default="default", *, keyword="keyword", bound=None):
        from kind_late import late
        print(ROWS, passage in {"one", "two", "three", "member"}, file=OUT)
        with LOCK:  # remark
            LOG.debug("%s", [closed, PATTERN, TABLE, STOP, WEIGHTS, TENSOR, Mood.CALM, STYLE.apply()])
        return [Edit("kind", 0, 0, word + "body") for word in (cached(1), kind_helpers.helper(), late())]
    return propose

propose = functools.partial(make("closure"), bound="partial")
"""
FILES = {
    "kind": KIND,
    "kind_helpers": "def helper(): return 'helped'\ndef idle(): return 'spare'",
    "kind_late": "def late(): return 'lazily'",
}


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Imports the kind from its files, with one word of them changed."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def load(old="", new=""):
        for name, source in FILES.items():
            (tmp_path / f"{name}.py").write_text(source.replace(old, new))
            sys.modules.pop(name, None)
        importlib.invalidate_caches()
        return importlib.import_module("kind").propose

    yield load
    for name in FILES:
        sys.modules.pop(name, None)


@pytest.mark.parametrize(
    "word",
    "body default keyword closure partial pattern value halt calm cached attribute method property "
    "classmethod helped lazily member".split(),
)
def test_it_changes_with_anything_that_the_kind_uses(load, word):
    quote = "'" if word in ("helped", "lazily") else '"'
    assert code_version(load()) != code_version(load(f"{quote}{word}{quote}", '"other"'))


@pytest.mark.parametrize(("old", "new"), [("1.25", "1.5"), ("2.75", "2.5"), ("n - 1", "n + 1")])
def test_it_changes_with_numbers_and_operators(load, old, new):
    assert code_version(load()) != code_version(load(old, new))


@pytest.mark.parametrize(("old", "new"), [("# remark", "\n\n"), ('"unused"', "1"), ("'spare'", "1")])
def test_it_ignores_comments_and_what_the_kind_does_not_use(load, old, new):
    assert code_version(load()) == code_version(load(old, new))


def test_data_that_is_too_deep_to_hash_is_an_error_and_not_ignored():
    nested = []
    for _ in range(2000):
        nested = [nested, nested]
    with pytest.raises(InputError, match="version"):
        code_version(lambda passage: nested)


def test_it_holds_across_use_and_processes(load, tmp_path):
    propose = load()
    unused = code_version(propose)
    assert len(propose(None)) == 3
    script = "import kind, tta_edit.kinds.code_version as v; print(v.code_version(kind.propose))"
    settings = {**os.environ, "PYTHONHASHSEED": "7"}
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=settings, text=True)
    assert output.strip() == code_version(propose) == unused
