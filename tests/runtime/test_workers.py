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
from tta_edit.runtime.forks import WorkerDied, batched, check_workers, map_batches, worker_count
from tta_edit.runtime.threads import Tasks

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="workers have been run only on Linux")


def spread(each, items, workers=2):
    return map_batches(lambda batch: list(map(each, batch)), batched(items, 4, growth=2), workers)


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
    assert processes[0] == os.getpid() and len(set(processes[1:]) - {os.getpid()}) in (2, 3)
    assert not multiprocessing.active_children()


def test_little_is_read_ahead_of_a_stuck_worker_and_closing_ends_all():
    source = count()
    with closing(spread(lambda number: time.sleep(0.3 * (number == 1)), source)) as results:
        assert len(list(islice(results, 2))) == 2
        assert len(multiprocessing.active_children()) == 2
    assert next(source) <= 1 + 4 * 4
    assert not multiprocessing.active_children()


@pytest.mark.parametrize("workers", [1, 2])
def test_an_error_comes_as_it_is_after_the_earlier_batches(workers):
    def refuse_nine(number):
        if number == 9:
            raise KeyError(number)
        return number

    assert until_fault(spread(refuse_nine, range(30), workers), KeyError, "9") == list(range(7))
    assert not multiprocessing.active_children()


def test_a_dead_worker_is_reported_and_the_others_are_ended():
    def die_at_three(number):
        return os.kill(os.getpid(), signal.SIGKILL) if number == 3 else time.sleep(30 * bool(number))

    assert until_fault(spread(die_at_three, range(30)), WorkerDied, "fewer workers") == [None]
    assert not multiprocessing.active_children()


def test_workers_end_when_their_parent_is_killed():
    forking = multiprocessing.get_context("fork")
    ours, theirs = forking.Pipe()

    def start_then_die():
        results = spread(lambda _: os.getpid(), count())
        list(islice(results, 20))
        theirs.send([child.pid for child in multiprocessing.active_children()])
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
    assert check_workers(2) == 2
    with monkeypatch.context() as patch, pytest.raises(InputError, match="itself a worker"):
        patch.setattr(multiprocessing.current_process(), "daemon", True)
        check_workers(2)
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
