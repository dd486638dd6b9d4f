import json
import os
import resource
import signal
import socket
import tracemalloc
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from accelerate import PartialState
from torch.multiprocessing import ProcessExitedException, start_processes

import tta_edit
from tta_edit.augmenting.copy_maker import MutatedCopies
from tta_edit.augmenting.job import Job
from tta_edit.augmenting.journal import Outcomes, locked
from tta_edit.cli import app
from tta_edit.data.load import load_paragraphs
from tta_edit.errors import InputError

SAMPLE = load_paragraphs(Path(tta_edit.__file__).parent / "assets/sample.json")[:5]
EARLIER = b"earlier output\n"


def write_rows(path, paragraphs, times=1, note=""):
    """The rows of each paragraph lie far apart."""
    with path.open("w") as file:
        for copy in range(times):
            for index in range(2):
                for paragraph in paragraphs:
                    question = paragraph.questions[index]
                    row = {
                        "id": f"{question.id}.{copy}",
                        "context": paragraph.context,
                        "question": question.text,
                    }
                    answers = [{"text": x.text, "answer_start": x.start} for x in question.answers]
                    print(json.dumps(row | {"answers": answers, "note": note}), file=file)
    return path


class Counting:
    """The real mutator, until `fault` strikes at the fourth paragraph."""

    def __init__(self, mutator, fault=None):
        self.mutator, self.fault, self.calls, self.fingerprint = mutator, fault, 0, mutator.fingerprint

    def guarded_many(self, *arguments):
        for versions in self.mutator.guarded_many(*arguments):
            self.calls += 1
            if self.fault and self.calls == 4:
                raise self.fault
            yield versions


@pytest.fixture
def job(mutator, tmp_path):
    (tmp_path / "out.jsonl").write_bytes(EARLIER)
    source = write_rows(tmp_path / "in.jsonl", SAMPLE, note="x" * 5000)
    return Job(
        source, tmp_path / "out.jsonl", lambda: MutatedCopies(mutator), seed=0, overwrite=True, save_every=2
    )


def written(job):
    return [path.read_bytes() for path in job.paths[:2]]


def unbroken(job, seed=0):
    other = replace(job, output=job.output.parent / "unbroken/out.jsonl", seed=seed)
    other.run()
    return written(other)


def interrupt(job, mutator):
    with pytest.raises(KeyboardInterrupt):
        replace(job, load_maker=lambda: MutatedCopies(Counting(mutator, KeyboardInterrupt))).run()
    assert job.output.read_bytes() == EARLIER


def test_an_interrupted_run_resumes_with_the_seed_that_it_drew(job, mutator):
    job = replace(job, seed=None)
    interrupt(job, mutator)
    with pytest.raises(InputError, match="pass --resume"):
        replace(job, overwrite=False).run()
    counting = Counting(mutator)
    summary = replace(job, resume=True, load_maker=lambda: MutatedCopies(counting)).run()
    assert counting.calls == len(SAMPLE) - 3
    assert sorted(job.output.parent.iterdir()) == [job.source, *job.paths[:2]]
    assert written(job) == unbroken(job, summary.seed)


def test_resuming_replaces_nothing_without_overwrite(job, mutator):
    interrupt(job, mutator)
    with pytest.raises(InputError, match="already exists: pass --overwrite"):
        replace(job, overwrite=False, resume=True).run()
    assert job.output.read_bytes() == EARLIER and job.journal.exists()


@pytest.mark.parametrize("index", range(3), ids=["data", "log", "set aside"])
def test_a_file_that_appears_during_the_run_stays_and_so_does_the_work(job, mutator, index):
    job.output.unlink()
    path, counting = job.paths[index], Counting(mutator)

    def appear(steps, _job):
        path.write_bytes(EARLIER)
        return steps

    with pytest.raises(InputError, match=f"{path.name} appeared during the run.*--resume"):
        replace(job, overwrite=False, track=appear).run()
    assert path.read_bytes() == EARLIER
    assert set(path.parent.iterdir()) == {job.source, path, job.journal}
    path.unlink()
    replace(job, overwrite=False, resume=True, load_maker=lambda: MutatedCopies(counting)).run()
    assert counting.calls == 0


def test_a_private_input_gives_private_files_at_every_stage(job, monkeypatch):
    with job.source.open("a") as file:
        file.write('{"context": "A row to set aside."}\n')
    job.source.chmod(0o600)
    job.output.unlink()
    modes = {}

    def look(*_):
        modes.update({path.name: path.stat().st_mode & 0o777 for path in job.output.parent.iterdir()})

    monkeypatch.setattr(os, "fsync", look)
    job.run()
    look()
    assert {path.name for path in (*job.paths, job.journal)} < set(modes)
    assert sum(name.endswith(".tmp") for name in modes) == 3
    assert set(modes.values()) == {0o600}


def test_other_settings_do_not_resume_and_lose_nothing(job, mutator):
    interrupt(job, mutator)
    with pytest.raises(InputError, match="differs in its variants and seed"):
        replace(job, resume=True, seed=1, load_maker=lambda: MutatedCopies(mutator, 2)).run()
    assert job.journal.exists()
    replace(job, seed=1).run()
    assert written(job) == unbroken(job, 1)


def test_a_damaged_journal_and_a_second_run(job):
    job.journal.write_bytes(b"not a database" * 100)
    with pytest.raises(InputError, match="damaged.*--overwrite"):
        replace(job, resume=True).run()
    job.run()
    with closing(locked(job.journal)), pytest.raises(InputError, match="another run"):
        job.run()
    assert job.journal.exists()


@pytest.mark.parametrize("room", [10_000, 70_000], ids=["in the journal", "in the output"])
def test_a_full_disk_leaves_the_output_whole(job, mutator, room):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)

    def load_then_fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
        return MutatedCopies(mutator)

    try:
        with pytest.raises(InputError, match="cannot write.*--resume"):
            replace(job, load_maker=load_then_fill_the_disk).run()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert job.output.read_bytes() == EARLIER
    assert not list(job.output.parent.glob(".*"))
    replace(job, resume=True).run()
    assert written(job) == unbroken(job)


def run_in_forks(job, prepare, count, flags):
    """Each process calls `prepare(rank)`, then runs the command. A fork need not load the models again."""

    def run(rank):
        torch.set_num_threads(1)
        prepare(rank)
        app(["augment", str(job.source), "-o", str(job.output), "--seed", "0", "--overwrite", *flags])

    start_processes(run, nprocs=count, start_method="fork")


@pytest.mark.parametrize(("moment", "left"), [("writing", 0), ("editing", len(SAMPLE) - 2)])
def test_a_killed_run_resumes_without_editing_again_what_it_saved(job, mutator, moment, left):
    def die(_):
        os.kill(os.getpid(), signal.SIGKILL)

    def die_at_the_fourth(paragraph, _outcomes):
        if paragraph.context == SAMPLE[3].context:
            die(None)

    def run(_rank):
        torch.set_num_threads(1)
        if moment == "writing":
            os.fsync = die
        else:
            add = Outcomes.add
            Outcomes.add = lambda self, *given: die_at_the_fourth(*given) or add(self, *given)
        job.run()

    with pytest.raises(ProcessExitedException, match="SIGKILL"):
        start_processes(run, start_method="fork")
    assert job.output.read_bytes() == EARLIER
    counting = Counting(mutator)
    replace(job, resume=True, load_maker=lambda: MutatedCopies(counting)).run()
    assert counting.calls == left
    assert sorted(job.output.parent.iterdir()) == [job.source, *job.paths[:2]]
    assert written(job) == unbroken(job)


@pytest.mark.parametrize(("flags", "total"), [([], 2), (["--workers", "2"], 4)])
def test_two_processes_write_what_one_would(job, capfd, flags, total):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]

    def as_accelerate_launches(rank):
        PartialState._reset_state()
        place = {"RANK": rank, "LOCAL_RANK": rank, "WORLD_SIZE": 2, "MASTER_PORT": port}
        os.environ.update({name: str(value) for name, value in place.items()})
        os.environ.update(MASTER_ADDR="127.0.0.1", GLOO_SOCKET_IFNAME="lo", ACCELERATE_USE_CPU="true")

    run_in_forks(job, as_accelerate_launches, 2, flags)
    printed = capfd.readouterr().out
    assert printed.count("Wrote") == printed.count(f"Edited in {total} processes") == 1
    assert written(job) == unbroken(job)


def test_json_lines_streams_in_flat_memory(job):
    def peak(times):
        write_rows(job.source, SAMPLE[:1], times, note="x" * 20_000)
        tracemalloc.start()
        try:
            job.run()
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    job.run()  # The model's own caches fill once.
    small, large = peak(10), peak(200)
    assert large - small < job.source.stat().st_size / 10
