"""Worker processes and helper threads, on work that needs no model."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from contextlib import closing
from itertools import count, islice

import psutil
import pytest
import torch

from tta_edit.errors import InputError
from tta_edit.runtime.batches import batches
from tta_edit.runtime.forks import WorkerDied, check_workers, in_workers, worker_count
from tta_edit.runtime.threads import Tasks

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="workers have been run only on Linux")


def spread(each, items, workers=2):
    return in_workers(lambda batch: list(map(each, batch)), batches(items, 4, growth=2), workers)


def until_fault(results, fault, match=None):
    found = []
    with pytest.raises(fault, match=match):
        found.extend(results)
    return found


def test_results_keep_their_order_though_large_or_late():
    def slow_at_first(text):
        time.sleep(0.2 * text.startswith("1 "))
        return text, os.getpid()

    texts = [f"{number} " * 200_000 for number in range(30)]
    found, processes = zip(*spread(slow_at_first, texts, 3), strict=True)
    assert list(found) == texts
    assert processes[0] == os.getpid() and len(set(processes[1:]) - {os.getpid()}) == 3
    assert not multiprocessing.active_children()


def test_little_is_read_ahead_of_a_stuck_worker_and_closing_ends_all():
    source = count()
    with closing(spread(lambda number: time.sleep(0.3 * (number == 1)), source)) as results:
        assert len(list(islice(results, 2))) == 2
        assert len(multiprocessing.active_children()) == 2
    assert next(source) <= 1 + 4 * 4
    assert not multiprocessing.active_children()


@pytest.mark.parametrize("workers", [1, 2])
def test_a_fault_comes_as_it_is_at_its_own_place(workers):
    class Unpicklable(Exception):
        pass

    def refuse_nine(number):
        if number == 9:
            raise Unpicklable
        return number

    assert until_fault(spread(refuse_nine, range(30), workers), Unpicklable) == list(range(9))
    assert until_fault(spread(int, map(refuse_nine, range(30)), workers), Unpicklable) == list(range(9))
    assert not multiprocessing.active_children()


def test_what_a_worker_cannot_send_is_done_here_with_a_warning(caplog):
    assert [made() for made in spread(lambda number: lambda: number, range(3))] == [0, 1, 2]
    assert "what a worker could not" in caplog.text


def test_a_dead_worker_is_reported_and_the_others_are_ended():
    def die_at_three(number):
        return os.kill(os.getpid(), signal.SIGKILL) if number == 3 else time.sleep(30 * bool(number))

    assert until_fault(spread(die_at_three, range(30)), WorkerDied, "signal 9.*fewer workers") == [None]
    assert not multiprocessing.active_children()


def test_workers_end_when_their_parent_is_killed():
    forking = multiprocessing.get_context("fork")
    ours, theirs = forking.Pipe()

    def start_then_die():
        results = spread(lambda _: os.getpid(), count())
        theirs.send(set(islice(results, 1, 20)))
        theirs.recv()
        os.kill(os.getpid(), signal.SIGKILL)

    parent = forking.Process(target=start_then_die)
    parent.start()
    workers = list(map(psutil.Process, ours.recv()))
    ours.send("die")
    parent.join()
    _, left = psutil.wait_procs(workers, 5)
    assert len(workers) == 2 and all(one.status() == psutil.STATUS_ZOMBIE for one in left)


def test_the_default_follows_the_size_and_the_affinity():
    cores = os.sched_getaffinity(0)
    assert worker_count(None, 99) == 1 and worker_count(3, 5) == 3
    os.sched_setaffinity(0, [min(cores)])
    try:
        assert worker_count(None, 10_000) == 1
    finally:
        os.sched_setaffinity(0, cores)


def test_workers_that_cannot_be_had_are_refused_with_the_cure(monkeypatch):
    for bad in (0, -1, 1.5, "2"):
        with pytest.raises(InputError, match="1 or more"):
            check_workers(bad)
    assert (
        "use 1 worker"
        in list(spread(lambda n: n and str(pytest.raises(InputError, check_workers, 2).value), [0, 1]))[1]
    )
    monkeypatch.delattr(os, "fork")
    with pytest.raises(InputError, match="cannot fork"):
        check_workers(2)


def test_tasks_run_side_by_side_on_one_thread_each_and_leave_the_count_alone(torch_threads):
    torch_threads(3)
    together = threading.Barrier(3, timeout=20)

    def meet():
        together.wait()
        return torch.get_num_threads()

    with closing(Tasks(8)) as tasks:
        assert [result() for result in [tasks.start(meet) for _ in range(3)]] == [1, 1, 1]
        with pytest.raises(ZeroDivisionError):
            tasks.start(divmod, 1, 0)()
    seen = [torch.get_num_threads()]
    later = threading.Thread(target=lambda: seen.append(torch.get_num_threads()))
    later.start()
    later.join()
    assert seen == [3, 3]
