import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from tta_edit import Budget, Edit, Mutation
from tta_edit.cli import app
from tta_edit.cli.edit import STYLES, diff
from tta_edit.english.analysis import MAX_CHARACTERS

MILL = "The large mill in Bregenz opened in 1851. Anna Roth bought the mill in 1874. It employed 300 workers."
CAFE = "The café in Graz opened in 1902. Karl Weiss sold the café in 1950 for a large sum."


def edit(*arguments, stdin=None):
    return CliRunner().invoke(app, ["edit", "--seed", "0", *map(str, arguments)], input=stdin)


def test_an_argument_and_standard_input_give_the_librarys_text(mutator):
    expected = mutator.edit(MILL, seed=0).text + "\n"
    assert edit(MILL).stdout == edit(stdin=MILL + "\n").stdout == expected != MILL + "\n"


def test_a_windows_file_keeps_its_lines(mutator, tmp_path):
    file = tmp_path / "my paragraphs"
    file.write_bytes(f"{MILL}\r\n\r\n{CAFE}".encode("utf-8-sig"))
    expected = "\r\n\r\n".join(mutator.edit(text, seed=0).text for text in (MILL, CAFE))
    assert edit(file).stdout_bytes == expected.encode()


def test_json_has_an_object_a_paragraph_and_flags_reach_the_mutator():
    result = edit(
        "--json", "--lines", "--kinds", "distractor,reorder", "--reorders", "0", stdin=f"{MILL}\n{CAFE}\n"
    )
    rows = [json.loads(line) for line in result.stdout.splitlines()]
    assert [row["seed"] for row in rows] == [0, 0]
    assert {change["kind"] for row in rows for change in row["edits"]} == {"distractor"}


def test_the_diff_marks_each_edit_and_reads_no_markup():
    edits = (Edit("swap", 8, 11, "large"), Edit("reorder", 18, 26, "It shut.", to=0))
    shown = diff(Mutation("[red] A big mill. It shut.", edits))
    assert shown.plain == "It shut. [red] A biglarge mill."
    marks = {shown.plain[span.start : span.end]: span.style for span in shown.spans}
    assert marks == {"It shut.": STYLES["moved"], "big": STYLES["removed"], "large": STYLES["added"]}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        (CAFE.encode("cp1252"), "save it as UTF-8"),
        (b"Short.\n" + b"x" * (MAX_CHARACTERS + 1), "line 2"),
    ],
    ids=["missing", "cp1252", "too long"],
)
def test_a_bad_file_is_one_line(tmp_path, content, cause):
    file = tmp_path / "notes.txt"
    if content:
        file.write_bytes(content)
    result = edit(file)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert cause in result.stderr and "notes.txt" in result.stderr


def test_help_comes_from_the_settings_docstrings_and_has_the_budgets_defaults():
    shown = " ".join(CliRunner().invoke(app, ["evaluate", "--help"]).stdout.split())
    flags = dict(flag.split(" ", 1) for flag in shown.split(" --")[1:] if " " in flag)
    for name, default in vars(Budget()).items():
        assert flags[name].endswith(f" {default}]")
    assert flags["prompt"].startswith("TEXT|FILE ") and "{context}" in flags["prompt"]
    assert "Repeat" in shown.split(" --adversary FOLDER")[1].split(" --")[0]


def test_help_loads_no_torch():
    command = [sys.executable, "-X", "importtime", "-m", "tta_edit.cli", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    modules = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "typer" in modules and not modules & {"torch", "spacy", "transformers"}


def test_the_module_exits_with_the_commands_status(tmp_path):
    command = [sys.executable, "-m", "tta_edit.cli", "edit", str(tmp_path / "absent.txt")]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
