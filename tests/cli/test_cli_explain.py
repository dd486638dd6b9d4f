import csv
import io
import json

import pytest
from rich.console import Console
from rich.text import Text
from typer.testing import CliRunner

from tta_edit import Mutator
from tta_edit.cli import app
from tta_edit.cli.edit import candidate_table, shortened, show_explanation

MILL = "The large mill in Bregenz opened in 1851. Anna Roth bought the mill in 1874. It employed 300 workers."
COLUMNS = "kind form start end old new soundness blind aimed harm bearing chosen".split()


def explain(*arguments, stdin=None):
    result = CliRunner().invoke(app, ["edit", "--explain", "--seed", "0", *arguments], input=stdin)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "settings", [{}, {"strength": "hard"}, {"forms": ["correction", "hearsay"], "at_random": True}], ids=str
)
def test_the_chosen_rows_come_first_and_are_the_edits_of_that_seed(settings, seed):
    mutator = Mutator(keep_bias=-30, **settings)
    table, mutation = mutator.explain(MILL, seed), mutator.edit(MILL, seed)
    count = len(mutation.edits)
    assert list(table.chosen) == [True] * count + [False] * (len(table) - count) and count < len(table)
    assert sorted(table[:count][["kind", "start", "end", "new"]].itertuples(index=False)) == sorted(
        (edit.kind, *edit.reach, edit.rewritten(MILL)) for edit in mutation.edits
    )
    assert any(edit.is_probe for edit in mutation.edits)
    assert table.attrs["mutation"] == mutation.to_dict()


@pytest.mark.parametrize("text", ["", "1851"])
def test_a_text_with_nothing_to_edit_has_the_columns_and_no_rows(mutator, text):
    table = mutator.explain(text)
    assert (list(table.columns), len(table), table.attrs["mutation"]["text"]) == (COLUMNS, 0, text)
    assert explain(text) == f"{text}\n\n" + "\t".join(COLUMNS) + "\n\n"


def test_a_pipe_gets_the_edited_text_and_whole_rows(mutator):
    text, table = explain(MILL).split("\n\n", 1)
    assert text == mutator.edit(MILL, seed=0).text
    rows = list(csv.DictReader(io.StringIO(table), delimiter="\t"))
    assert [row["new"] for row in rows] == list(mutator.explain(MILL, seed=0).new) != []


def test_json_adds_the_candidates_to_each_paragraphs_object(mutator):
    lines = explain("--json", "--lines", stdin=f"{MILL}\n1851\n").splitlines()
    first, second = (json.loads(line, parse_constant=pytest.fail) for line in lines)
    candidates = first.pop("candidates")
    assert first == mutator.edit(MILL, seed=0).to_dict()
    assert list(candidates[0]) == COLUMNS and sum(row["chosen"] for row in candidates) == len(first["edits"])
    assert (second["text"], second["candidates"]) == ("1851", [])


def test_a_terminal_gets_the_text_and_then_a_table(capsys, monkeypatch):
    mutator = Mutator(keep_bias=-30, kinds=["insert"])
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    for text in (MILL, "1851"):
        show_explanation(text, mutator.explain(text, seed=0), as_json=False)
    text, *lines = Text.from_ansi(capsys.readouterr().out).plain.splitlines()
    assert "1851" in text and text != MILL
    assert sum(line.split()[:2] == ["*", "insert"] for line in lines) == len(mutator.edit(MILL, 0).edits)
    assert "nothing" in " ".join(lines[-2:])


def test_the_table_reads_no_markup_and_keeps_both_ends_of_a_long_text(mutator):
    screen = io.StringIO()
    Console(file=screen, width=80).print(candidate_table(mutator.explain(MILL, 0)[:1].assign(new="[/red]")))
    assert "[/red]" in screen.getvalue()
    assert shortened(MILL) == "The large mill in Bregenz opened ... in 1874. It employed 300 workers."
