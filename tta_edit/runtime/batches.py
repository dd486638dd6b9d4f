"""Doing lazy work a batch at a time, so that a fault still comes at its own place."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import suppress
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
#: A result for each item of a batch. It must not depend on the other items.
Work = Callable[[list[Item]], list[Result]]


def batches(items: Iterable[Item], most: int, growth: int | None = None) -> Iterator[list[Item]]:
    """With `growth`, the first has one item, and each is that many times the last, up to `most`.

    If `items` raises, those before the fault still come.
    """
    size, batch = 1 if growth else most, []
    try:
        for item in items:
            batch.append(item)
            if len(batch) == size:
                yield batch
                size, batch = min(size * (growth or 1), most), []
    except Exception:
        if batch:
            yield batch
        raise
    if batch:
        yield batch


def in_batches(work: Work[Item, Result], waiting: Iterable[list[Item]]) -> Generator[Result, None, None]:
    for batch in waiting:
        results = None
        if len(batch) > 1:
            with suppress(Exception):  # It comes again below, after the results that precede it.
                results = work(batch)
        yield from one_by_one(work, batch) if results is None else results


def one_by_one(work: Work[Item, Result], batch: list[Item]) -> Iterator[Result]:
    for item in batch:
        yield from work([item])
