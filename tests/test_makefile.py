import shlex
import subprocess
from pathlib import Path

from typer.main import get_command

from recipes.examples import AIMED, NATURAL, show
from recipes.studies.rows import write_rows
from tta_edit.api.files import augment_file
from tta_edit.cli import app
from tta_edit.data.load import load_paragraphs
from tta_edit.training.starting import SAMPLE

MAKEFILE = Path(__file__).parents[1] / "Makefile"


def test_make_run_deletes_and_replaces_nothing(tmp_path):
    def make_run(*flags):
        """There is no environment here, so a real run stops where it would train."""
        command = ["make", "--file", MAKEFILE, "--old-file", "setup", "run", *flags]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout

    mine = [tmp_path / "runs" / name / "notes.txt" for name in ("sample", "sample-1")]
    for path in mine:
        path.parent.mkdir(parents=True)
        path.write_text("mine")
    words = make_run("--dry-run").split()
    assert {"rm", "--overwrite"}.isdisjoint(words)
    assert {Path(word).parts[1] for word in words if word.startswith("runs/s")} == {"sample-2"}
    assert "--output-dir runs/sample-2" in make_run()
    assert "--output-dir" not in make_run("RUN=runs/sample")
    assert [path.read_text() for path in mine] == ["mine", "mine"]


def test_make_run_ends_with_the_examples_and_a_profile(tmp_path):
    command = ["make", "--file", MAKEFILE, "--old-file", "setup", "--no-print-directory", "--dry-run", "run"]
    *_, examples, _, last = subprocess.check_output(command, cwd=tmp_path, text=True).splitlines()
    assert examples.endswith("recipes/examples.py runs/sample-1/augmented.json")
    _, name, *arguments = shlex.split(last)
    given = get_command(app).commands[name].make_context(name, arguments).params
    assert list(given["adversary"]) == ["runs/sample-1"] and given["profile_questions"]


def test_the_examples_are_a_natural_edit_and_a_distractor_with_its_question(mutator, tmp_path, capsys):
    paragraphs = load_paragraphs(SAMPLE)[:2]
    write_rows(paragraphs, tmp_path / "in.jsonl")
    augment_file(tmp_path / "in.jsonl", tmp_path / "out.jsonl", mutator, seed=0)
    show(tmp_path / "out.jsonl")
    natural, aimed = capsys.readouterr().out.partition(NATURAL)[2].split(AIMED)
    assert natural.count("[[") == aimed.count("[[") == 1
    assert any(question.text in aimed for paragraph in paragraphs for question in paragraph.questions)
