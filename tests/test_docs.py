"""The docs' links lead somewhere, the API reference matches the code, and the examples run."""

import ast
import inspect
import re
import shlex
import subprocess
from pathlib import Path
from pkgutil import resolve_name
from urllib.parse import unquote

import pytest
from typer.testing import CliRunner

import tta_edit
from tta_edit.cli import app
from tta_edit.kinds import registry as kinds
from tta_edit.kinds.distractor import registry as forms

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
#: The commands that train, need a trained adversary, or load a full-sized reader.
SLOW = re.compile(r"my-run|--reader ")


def prose_of(page):
    return FENCE.sub("", page.read_text("utf-8"))


def anchors_of(page):
    """As GitHub makes them, but for the number that it adds to a repeated heading."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    path, _, anchor = unquote(link).partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors_of(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_relative_link_resolves(page):
    links = re.findall(r"\]\((?!\w+:)([^)\s]+)", re.sub(r"`[^`\n]*`", "", prose_of(page)))
    assert [link for link in links if not leads_somewhere(page, link)] == []


def reference():
    """Each table row's dotted name, with its parameters if it shows any. A heading gives the name's start."""
    entries, module = {}, None
    for line in prose_of(ROOT / "docs/api.md").splitlines():
        if heading := re.match(r"#+ `([\w.]+)`", line):
            module = heading[1]
        elif row := re.match(r"\| `([\w.]+)(\(.*?\))?` \|", line):
            entries[f"{module}.{row[1]}"] = row[2]
        else:
            assert not line.startswith("| `"), line
    return entries


def shown_parameters(signature):
    """The names that go by position, those that go by keyword, and the defaults."""
    shown = ast.parse(f"def shown{signature}: pass").body[0].args
    positional, keywords = ([one.arg for one in own] for own in (shown.args, shown.kwonlyargs))
    defaults = dict(zip(reversed(positional), reversed(shown.defaults), strict=False))
    defaults |= dict(zip(keywords, shown.kw_defaults, strict=True))
    keywords += [shown.kwarg.arg] if shown.kwarg else []
    return positional, keywords, {name: ast.literal_eval(value) for name, value in defaults.items()}


@pytest.mark.parametrize(("name", "signature"), reference().items(), ids=reference())
def test_a_listed_name_imports_and_has_the_parameters_shown(name, signature):
    if name.startswith("tta_edit.integrations."):  # `make test-hosts` has the other toolkits.
        pytest.importorskip(name.rpartition(".")[0])
    found = resolve_name(name)
    if signature is None:
        return
    real = {key: one for key, one in inspect.signature(found).parameters.items() if key != "self"}
    positional, keywords, defaults = shown_parameters(signature)
    assert positional == [key for key, x in real.items() if x.kind != x.KEYWORD_ONLY][: len(positional)]
    assert set(keywords) <= set(real)
    for key in positional + keywords:
        assert defaults.get(key, inspect.Parameter.empty) in (real[key].default, ...), key


def test_the_reference_lists_all_that_the_package_exports():
    assert [name for name in tta_edit.__all__ if f"tta_edit.{name}" not in reference()] == []


@pytest.mark.parametrize("page", ["tutorial.md", "api.md", "retrieval.md"])
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(kinds, "_KINDS", dict(kinds._KINDS))
    monkeypatch.setattr(forms, "_FORMS", dict(forms._FORMS))
    blocks, names = FENCE.findall((ROOT / "docs" / page).read_text("utf-8")), {"__name__": "example"}
    assert any(language == "python" for language, _ in blocks)
    for language, code in blocks:
        if language == "python":
            exec(compile(code, page, "exec"), names)
        elif language == "sh":
            for line in code.splitlines():
                run(line)


def run(line):
    program, *arguments = shlex.split(line)
    if program != "tta-edit":
        subprocess.run(line, shell=True, check=True)
    elif not SLOW.search(line):
        result = CliRunner().invoke(app, arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output
