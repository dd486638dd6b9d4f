"""Sharing batches among worker processes.

They are forked, so they start at once, share the models' memory, and know whatever the user has registered.
"""

import gc
import logging
import multiprocessing
import os
import signal
import sys
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from multiprocessing.connection import wait
from typing import Any, Generic

from tta_edit.errors import InputError
from tta_edit.runtime.batches import Item, Result, Work, in_batches, one_by_one

logger = logging.getLogger(__name__)

#: By default a worker gets at least this many paragraphs.
PARAGRAPHS_A_WORKER = 50
#: Beyond this many, workers would hold memory and wait for the main process.
MOST_BY_DEFAULT = 32


class WorkerDied(InputError):
    pass


def check_workers(workers: int) -> int:
    if not isinstance(workers, int) or workers < 1:
        raise InputError(f"workers is {workers!r}: give a count of 1 or more")
    if workers > 1 and not hasattr(os, "fork"):
        raise InputError("workers are forked, and this system cannot fork: use 1 worker, or run under WSL")
    if workers > 1 and multiprocessing.current_process().daemon:
        raise InputError("this process is itself a worker, and can start no others: use 1 worker")
    return workers


def worker_count(workers: int | None, paragraphs: int) -> int:
    """None asks for one on each core that this process may use, if there are paragraphs enough."""
    if workers is not None:
        return check_workers(workers)
    # Apple's libraries may not survive a fork, and a daemon can start no process.
    if sys.platform != "linux" or multiprocessing.current_process().daemon:
        return 1
    from joblib import cpu_count  # It heeds the affinity and a container's quota.

    return max(1, min(cpu_count(), paragraphs // PARAGRAPHS_A_WORKER, MOST_BY_DEFAULT))


def in_workers(
    work: Work[Item, Result], waiting: Iterator[list[Item]], count: int
) -> Generator[Result, None, None]:
    """What `in_batches` gives. At most two batches a worker are read ahead, and closing it ends them all."""
    # The first batch loads whatever the work needs, so that the workers share it.
    yield from in_batches(work, waiting if count == 1 else islice(waiting, 1))
    with closing(Crew(work, waiting, count)) as crew:
        while share := crew.next_done():
            if share.fault is None:
                yield from share.results
            else:
                # Here the fault is raised as it is, at its own place and with its own traceback.
                yield from one_by_one(work, share.batch)
                logger.warning("The main process did again what a worker could not (%s).", share.fault)


@dataclass
class Share:
    batch: list[Any]
    results: Any = None
    fault: str | None = None

    @property
    def is_done(self) -> bool:
        return self.results is not None or self.fault is not None


class Crew(Generic[Item, Result]):
    """A worker is sent a batch only when it is idle, so neither side ever waits on a full pipe."""

    def __init__(self, work: Work[Item, Result], waiting: Iterator[list[Item]], count: int) -> None:
        self.work, self.waiting, self.count = work, waiting, count
        #: By this process's end of each one's pipe.
        self.workers: dict[Any, Any] = {}
        self.busy: dict[Any, Share] = {}
        self.shares: deque[Share] = deque()
        self.input_fault: Exception | None = None

    def next_done(self) -> Share | None:
        self._collect(timeout=0)
        while self.shares and not self.shares[0].is_done:
            self._collect(timeout=None)
        if not self.shares and self.input_fault:
            raise self.input_fault
        return self.shares.popleft() if self.shares else None

    def close(self) -> None:
        for process in self.workers.values():
            process.kill()
        for pipe, process in self.workers.items():
            process.join()
            pipe.close()

    def _collect(self, timeout: float | None) -> None:
        """Takes what is finished, then gives each idle worker more."""
        ready: list[Any] = wait(list(self.busy), timeout)
        for pipe in ready:
            share = self.busy.pop(pipe)
            try:
                share.results, share.fault = pipe.recv()
            except (EOFError, OSError):
                raise _death_of(self.workers[pipe]) from None
        while len(self.busy) < self.count and len(self.shares) < 2 * self.count and (batch := self._read()):
            idle = next((pipe for pipe in self.workers if pipe not in self.busy), None) or self._fork()
            self.shares.append(Share(batch))
            self.busy[idle] = self.shares[-1]
            with suppress(OSError):  # If it has died, the next reading says so.
                idle.send(batch)

    def _read(self) -> list[Item] | None:
        try:
            return next(self.waiting, None)
        except Exception as fault:
            self.input_fault = fault
            return None

    def _fork(self) -> Any:
        forking = multiprocessing.get_context("fork")
        ours, theirs = forking.Pipe()
        process = forking.Process(target=_serve, args=(self.work, theirs, [ours, *self.workers]), daemon=True)
        # Ctrl-C reaches the whole group. A worker keeps it blocked from birth, and is ended by this process.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            with _serial_tokenizers():
                process.start()
            self.workers[ours] = process
        finally:
            theirs.close()
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        return ours


@contextmanager
def _serial_tokenizers() -> Iterator[None]:
    """A worker must be born with this setting, or an older tokenizers prints a warning in each."""
    name = "TOKENIZERS_PARALLELISM"
    earlier, os.environ[name] = os.environ.get(name), "false"
    try:
        yield
    finally:
        if earlier is None:
            del os.environ[name]
        else:
            os.environ[name] = earlier


def _death_of(process: Any) -> WorkerDied:
    process.kill()
    process.join()
    code = process.exitcode
    cause = f"was ended by signal {-code}" if code < 0 else f"exited with status {code}"
    return WorkerDied(f"a worker process {cause}, perhaps for want of memory: use fewer workers")


def _serve(work: Work[Any, Any], pipe: Any, parents_ends: list[Any]) -> None:
    import torch

    gc.freeze()  # Collecting the parent's objects would copy their pages, and could remove its files.
    for end in parents_ends:
        end.close()  # So that the pipe ends when the parent does, however it dies.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    # A notebook's or a progress bar's streams need threads, and none survives a fork. Nor do OpenMP's.
    sys.stdout = sys.stderr = open(2, "w", buffering=1, errors="replace", closefd=False)  # noqa: SIM115
    torch.set_num_threads(1)
    with suppress(EOFError, OSError):
        while True:
            batch = pipe.recv()
            try:
                pipe.send((work(batch), None))
            except Exception as fault:
                pipe.send((None, repr(fault)))
