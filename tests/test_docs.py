"""The docs' links lead somewhere, the API reference matches the code, and the examples run."""

import inspect
import re
import shlex
import subprocess
from dataclasses import is_dataclass
from pathlib import Path
from pkgutil import resolve_name
from urllib.parse import unquote

import pytest
from typer.testing import CliRunner

import tta_edit
from tta_edit.cli import app
from tta_edit.kinds import registry as kinds
from tta_edit.kinds.distractor import kind as forms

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
    """Each row's dotted name, with its text. A heading gives the name's start."""
    entries, module = {}, None
    for line in prose_of(ROOT / "docs/api.md").splitlines():
        if heading := re.match(r"#+ `([\w.]+)`", line):
            module = heading[1]
        elif line.startswith("- `"):
            name, text = re.fullmatch(r"- `([\w.]+)`: (.*)", line).groups()
            entries[f"{module}.{name}"] = text
    return entries


#: tests/integrations/hosts/test_docstrings.py checks the rest, where their toolkits are installed.
WITHOUT_TOOLKITS = [name for name in reference() if not re.search(r"\.(augly|nlpaug|textattack)\.", name)]


def section(found, title):
    """The indented lines under a title of its own docstring. A base class's does not count."""
    match = re.search(rf"^{title}:\n((?: .*\n?)+)", inspect.cleandoc(found.__doc__ or ""), re.MULTILINE)
    return match[1] if match else ""


def parameters_of(found):
    if inspect.isclass(found) and not any(map(inspect.isfunction, (found.__init__, found.__new__))):
        return set()  # It is made as the built-in type that it extends is.
    return set(inspect.signature(found).parameters) - {"self"}


@pytest.mark.parametrize("name", WITHOUT_TOOLKITS)
def test_a_listed_names_row_is_its_docstrings_first_sentence(name):
    assert reference()[name] == resolve_name(name).__doc__.partition("\n")[0]


@pytest.mark.parametrize("name", WITHOUT_TOOLKITS)
def test_a_listed_names_docstring_gives_each_argument_and_the_result(name):
    found = resolve_name(name)
    owners = found.__mro__ if is_dataclass(found) else [found]  # Inherited fields are the base's to explain.
    explained = "\n".join(section(owner, "Args") for owner in owners)
    assert set(re.findall(r"^    \**(\w+)(?: \(\S+\))?: \S", explained, re.MULTILINE)) == parameters_of(found)
    if inspect.isfunction(found):
        assert bool(section(found, "Returns")) == (found.__annotations__["return"] is not None)


def test_the_reference_lists_all_that_the_package_exports():
    unlisted = [name for name in tta_edit.__all__ if f"tta_edit.{name}" not in reference()]
    assert unlisted == ["__version__"]  # It has no docstring.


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
