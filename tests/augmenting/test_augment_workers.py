"""`augment --workers` and `evaluate --workers`."""

import json
import multiprocessing
import os
import signal
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tta_edit.adversary import scoring
from tta_edit.cli import app
from tta_edit.runtime import forks

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="workers have been run only on Linux")

ROWS = [
    {
        "id": str(year),
        "context": f"The Lindau mill opened in {year}. Farmers bought large amounts of flour there.",
        "question": "When did the Lindau mill open?",
        "answer": str(year),
    }
    for year in range(1851, 1881)
]
AUGMENT = ["augment", "in.jsonl", "-o", "out.jsonl", "--seed", "0"]
EXPORT = ["evaluate", "in.jsonl", "--adversary", "shipped", "--export", "out.jsonl", "--max-questions", "8"]


def run(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def take_outputs():
    found = {path.name: path.read_bytes() for path in Path().glob("out.*")}
    for name in found:
        Path(name).unlink()
    return found


@pytest.fixture(scope="module", autouse=True)
def unbroken(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("workers"))
        Path("in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in ROWS))
        assert "processes" not in run(*AUGMENT).output
        yield take_outputs()


def strike_late(monkeypatch, strike):
    """In the worker that meets the last paragraph."""
    propose = scoring.proposal_for

    def striking(passage, *rest):
        if passage.text == ROWS[-1]["context"]:
            strike()
        return propose(passage, *rest)

    monkeypatch.setattr(scoring, "proposal_for", striking)


def test_a_big_file_gets_a_worker_for_each_core_and_the_same_bytes(unbroken, monkeypatch):
    monkeypatch.setattr(forks, "PARAGRAPHS_A_WORKER", 5)
    monkeypatch.setattr("joblib.cpu_count", lambda: 3)
    assert "Edited in 3 processes" in run(*AUGMENT).output
    assert take_outputs() == unbroken


def test_rows_in_memory_get_workers_only_when_asked(mutator, monkeypatch):
    monkeypatch.setattr(forks, "PARAGRAPHS_A_WORKER", 1)
    alone, shared = mutator.augment(ROWS[:6], 0), mutator.augment(ROWS[:6], 0, workers=2)
    assert (alone.summary.processes, shared.summary.processes) == (1, 2)
    assert (alone, alone.log) == (shared, shared.log)


def test_a_dead_worker_gives_one_line_and_a_run_that_resumes(unbroken, monkeypatch):
    with monkeypatch.context() as patch:
        strike_late(patch, lambda: os.kill(os.getpid(), signal.SIGKILL))
        result = run(*AUGMENT, "--workers", "2")
    assert result.exit_code == 1 and not multiprocessing.active_children()
    (line,) = result.stderr.splitlines()
    assert "worker" in line and "--resume" in line
    assert [path.name for path in Path().glob("out.*")] == ["out.jsonl.unfinished"]
    assert run(*AUGMENT, "--workers", "3", "--resume").exit_code == 0
    assert take_outputs() == unbroken


def test_ctrl_c_gives_one_line_and_leaves_no_process(unbroken, monkeypatch, capfd):
    def as_in_a_terminal():
        os.setpgid(0, 0)
        del os.environ["TOKENIZERS_PARALLELISM"]
        signal.signal(signal.SIGINT, signal.default_int_handler)
        strike_late(monkeypatch, lambda: os.killpg(0, signal.SIGINT))
        app([*AUGMENT, "--workers", "2"])

    monkeypatch.setenv("TOKENIZERS_PARALLELISM", "false")  # For this test's own fork.
    command = multiprocessing.get_context("fork").Process(target=as_in_a_terminal)
    command.start()
    command.join(120)
    command.kill()
    assert command.exitcode == 130
    assert capfd.readouterr().err == "Interrupted: add --resume to the same command to continue.\n"
    with pytest.raises(ProcessLookupError):
        os.killpg(command.pid, 0)
    assert run(*AUGMENT, "--resume").exit_code == 0
    assert take_outputs() == unbroken


def test_evaluate_asks_the_same_with_workers(monkeypatch, capfd):
    forked, fork = [], os.fork
    monkeypatch.setattr(os, "fork", lambda: forked.append(1) or fork())
    run(*EXPORT)
    alone = take_outputs()
    assert alone and not forked
    run(*EXPORT, "--workers", "2")
    assert take_outputs() == alone and len(forked) == 4
    assert "tokenizers" not in capfd.readouterr().err
