"""Showing how far a long job has got."""

from collections.abc import Callable, Iterable
from typing import Any

#: Wraps the steps of a long job, which it is given with the job's name. The steps have a length.
Track = Callable[[Any, str], Iterable[Any]]


def untracked(steps: Any, _job: str) -> Iterable[Any]:
    return steps


def progress_bar(steps: Any, job: str) -> Iterable[Any]:
    """Show a bar while the steps last, if standard error is a terminal."""
    from tqdm import tqdm

    return tqdm(steps, job, leave=False, disable=None)  # None hides it anywhere but on a terminal.


def timed_bar(steps: Any, job: str) -> Iterable[Any]:
    """Show a bar with the time left, in a log file too, and leave it there. It suits a job of hours."""
    from tqdm.auto import tqdm

    return tqdm(steps, job, mininterval=1, disable=not steps)
