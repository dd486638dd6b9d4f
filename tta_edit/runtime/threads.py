"""Using several cores without letting their number into a result.

A matrix product that is split among threads may sum in another order. So each task runs on one thread alone,
and as many tasks run side by side as torch may use threads.
"""

import os
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import cache, partial
from queue import SimpleQueue
from threading import Barrier, Thread
from typing import Any, TypeVar

import torch

from tta_edit.runtime.loading import MODEL_LOCK

Result = TypeVar("Result")
_Queue = SimpleQueue[tuple[Future[Any], Callable[[], Any]]]


class Tasks:
    """Runs tasks on helper threads. They begin in the order given, so one may wait for an earlier one."""

    def __init__(self, most_threads: int) -> None:
        with MODEL_LOCK:
            allowed = torch.get_num_threads()
            self._queue = _helpers(os.getpid(), min(allowed, most_threads)) if allowed > 1 else None
        self._futures: list[Future[Any]] = []

    def start(self, task: Callable[..., Result], *arguments: Any) -> Callable[[], Result]:
        """Start a task, and return a function that waits for its result. Call that once.

        If torch may use only one thread, that call does the work itself.
        """
        if self._queue is None:
            return partial(task, *arguments)
        future: Future[Result] = Future()
        self._futures.append(future)
        self._queue.put((future, partial(task, *arguments)))
        return future.result

    def close(self) -> None:
        """Cancel the tasks that have not begun, and wait for the others."""
        wait([future for future in self._futures if not future.cancel()])


@cache
def _helpers(process: int, count: int) -> _Queue:
    """Threads for the life of that process. An executor would refuse work once the main thread has ended."""
    allowed, queue, ready = torch.get_num_threads(), _Queue(), Barrier(count + 1)
    for _ in range(count):
        Thread(target=_serve, args=(queue, ready), name="tta-edit", daemon=True).start()
    ready.wait()
    torch.set_num_threads(allowed)  # The last count that any thread set is the one that new threads get.
    return queue


def _serve(queue: _Queue, ready: Barrier) -> None:
    torch.get_num_threads()  # A thread's first use of torch would undo a count that was set before it.
    torch.set_num_threads(1)
    ready.wait()
    while True:
        _run(*queue.get())


def _run(future: Future[Any], task: Callable[[], Any]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(task())
        except BaseException as fault:
            future.set_exception(fault)
