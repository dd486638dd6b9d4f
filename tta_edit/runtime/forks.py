"""Sharing batches of work among a pool of worker processes.

They are forked, so they start at once, share the models' memory, and know whatever the user has registered.
"""

import gc
import multiprocessing
import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from itertools import islice
from threading import Thread
from typing import Any, TypeVar

from tta_edit.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

#: By default a worker gets at least this many paragraphs.
PARAGRAPHS_A_WORKER = 50
#: Beyond this many, workers would hold memory and wait for the main process.
MOST_BY_DEFAULT = 32

#: Set in a worker alone, which inherits the function, so that it need not be pickled.
_work: Callable[[list[Any]], list[Any]]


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
    """None asks for one on each core that this process may use, if there are enough paragraphs."""
    if workers is not None:
        return check_workers(workers)
    # Apple's libraries may not survive a fork, and a daemon can start no process.
    if sys.platform != "linux" or multiprocessing.current_process().daemon:
        return 1
    from joblib import cpu_count  # It heeds the affinity and a container's quota.

    return max(1, min(cpu_count(), paragraphs // PARAGRAPHS_A_WORKER, MOST_BY_DEFAULT))


def batched(items: Iterable[Item], most: int, growth: int | None = None) -> Iterator[list[Item]]:
    """Lists of `most` items. With `growth`, the size starts at 1 and grows by that factor up to `most`."""
    items, size = iter(items), 1 if growth else most
    while batch := list(islice(items, size)):
        yield batch
        size = min(size * (growth or 1), most)


def map_batches(
    work: Callable[[list[Item]], list[Result]], batches: Iterator[list[Item]], workers: int
) -> Generator[Result, None, None]:
    """Apply `work` to each batch, and yield the results in order.

    At most two batches a worker are read ahead. Closing the generator ends the workers, once they have
    finished the batches that they were sent.
    """
    # The first batch is always done here. It loads whatever the work needs, so that the workers share it.
    for batch in batches if workers == 1 else islice(batches, 1):
        yield from work(batch)
    if workers == 1:
        return
    from accelerate.utils import patch_environment

    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _start_worker, (work,))
    try:
        # The first `submit` forks. Without this setting, an older tokenizers prints a warning in each worker.
        with patch_environment(tokenizers_parallelism="false"):
            pending = deque(pool.submit(_do_work, batch) for batch in islice(batches, 2 * workers))
        while pending:
            yield from pending.popleft().result()
            pending.extend(pool.submit(_do_work, batch) for batch in islice(batches, 1))
    except BrokenProcessPool as error:
        raise WorkerDied("a worker process died, perhaps for want of memory: use fewer workers") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(work: Callable[[list[Any]], list[Any]]) -> None:
    # Ctrl-C reaches the whole process group, and only the main process should act on it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    import torch

    global _work
    _work = work
    gc.freeze()  # Collecting the parent's objects would copy their pages, and could remove its files.
    # A notebook's or a progress bar's streams need threads, and none survives a fork. Nor do OpenMP's.
    sys.stdout = sys.stderr = open(2, "w", buffering=1, errors="replace", closefd=False)  # noqa: SIM115
    torch.set_num_threads(1)
    Thread(target=_exit_after, args=[multiprocessing.parent_process()], daemon=True).start()


def _exit_after(parent: multiprocessing.Process) -> None:
    """If the parent is killed, the pool's workers would otherwise wait for ever."""
    parent.join()
    os._exit(1)


def _do_work(batch: list[Any]) -> list[Any]:
    return _work(batch)
