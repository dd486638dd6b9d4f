import shlex
import subprocess
from pathlib import Path

from typer.main import get_command

from tta_edit.cli import app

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


def test_make_run_trains_from_scratch_and_scores_itself(tmp_path):
    command = ["make", "--file", MAKEFILE, "--old-file", "setup", "--no-print-directory", "--dry-run", "run"]
    printed = subprocess.check_output(command, cwd=tmp_path, text=True)
    arguments = shlex.split(printed.partition("accelerate launch recipes/train.py")[2].partition("\n")[0])
    given = get_command(app).commands["train"].make_context("train", arguments).params
    assert (given["init_from"], given["dev_questions"]) == ("scratch", None)
