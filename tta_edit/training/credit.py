"""What each trial does to a reader's loss.

A model's loss is its negative log-likelihood. That of a function or an endpoint is 1 − F1, and each of its
requests is paid for once.
"""

import logging
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from tta_edit.edits.mutation import Mutation
from tta_edit.evaluation.marking import mark_answerable, with_false_answers
from tta_edit.kinds.code_version import function_digest
from tta_edit.models.cache import ReaderCache
from tta_edit.models.endpoint import EndpointReader, side_by_side
from tta_edit.models.opening import FunctionReader
from tta_edit.models.protocol import Answerer, Item, Reading
from tta_edit.runtime.processes import Processes
from tta_edit.training.trials import Trial

logger = logging.getLogger(__name__)
T = TypeVar("T")

#: A question, its excerpt and its gold answers: all that the scores of a reply are stored under.
Request = tuple[str, str, tuple[str, ...]]


def loss_changes(reader: Answerer, trials: Sequence[Trial], cache: ReaderCache, clip: float) -> np.ndarray:
    """What each trial's edit adds to a reader's loss, within ±clip. NaN where a request failed."""
    if isinstance(reader, MeteredReader):
        return clip * reader.drops(trials)  # A lost answer weighs as much as the largest change in a loss.
    items = list(dict.fromkeys(item for trial in trials for item in trial.items))
    losses = dict(zip(items, cache.losses(reader, items), strict=True))
    changes = np.array([losses[trial.items[1]] - losses[trial.items[0]] for trial in trials])
    # Strong probes add far more loss than the clip, so it is a soft one that keeps them in order.
    return clip * np.tanh(changes / (clip or 1))


class MeteredReader:
    """A reader that has no likelihood. The cache gets each reply's scores as it arrives, but not its text."""

    def __init__(self, reader: Answerer, scope: str, processes: Processes, cache: ReaderCache) -> None:
        """`scope` sets apart what is cached of a reader that has no cache key of its own."""
        self._reader, self._processes, self._cache = reader, processes, cache
        self.name, self.can_abstain = reader.name, reader.can_abstain
        own = function_digest(reader.answer) if isinstance(reader, FunctionReader) else reader.fingerprint
        self.fingerprint = processes.gather(own)[0]  # A function may name its process's own device.
        self.cache_key = reader.cache_key or f"{scope} {self.fingerprint}"
        self._failed: dict[Request, str] = {}

    def read(self, items: Sequence[Item]) -> list[Reading]:
        return self._reader.read(items)

    def in_requests(self, wanted: Sequence[T], ask: Callable[[Sequence[T]], None]) -> None:
        """Call `ask` for each request's part. After a failure or Ctrl-C, only those under way finish."""
        if isinstance(self._reader, FunctionReader):
            for one in wanted:
                ask([one])
        elif isinstance(self._reader, EndpointReader):
            side_by_side(lambda one: ask([one]), wanted, self._reader.settings.concurrency)
        elif wanted:  # The user's own `Answerer` reads in batches.
            ask(wanted)

    def unpaid(self, trials: Sequence[Trial]) -> list[Request]:
        """The distinct requests that these trials still need."""
        requests = dict.fromkeys(request for trial in trials for request in _requests(trial))
        return [request for request in requests if request not in self._failed and not self._scores(request)]

    def drops(self, trials: Sequence[Trial]) -> np.ndarray:
        """What each trial's edit adds to 1 − F1, or NaN if a request failed. Every process must call it."""
        trial_of = {request: trial for trial in trials for request in _requests(trial)}

        def ask(requests: Sequence[Request]) -> None:
            asked = [(request[1], trial_of[request].question) for request in requests]
            for request, mark in zip(requests, mark_answerable(self._reader, asked), strict=True):
                if isinstance(mark, str):
                    self._failed[request] = mark
                    continue
                trial = trial_of[request]
                if request != _requests(trial)[0]:
                    mark = with_false_answers(mark, trial.question, Mutation(trial.context, (trial.edit,)))
                losses = {row: Reading("", loss=1 - getattr(mark, x)) for row, x in _rows(request).items()}
                self._cache.keep(self.cache_key, losses, with_answers=False)

        failures, unpaid = len(self._failed), self.unpaid(trials)
        # Of the processes that need one request in the same step, the first makes it.
        taken = set().union(*self._processes.gather(unpaid)[: self._processes.index])
        self.in_requests([request for request in unpaid if request not in taken], ask)
        self._processes.wait()
        self.in_requests(self.unpaid(trials), ask)  # Another machine may have a cache of its own.
        if new := list(self._failed.values())[failures:]:
            logger.warning("%s: %d failed, so their trials are left out: %s", self.name, len(new), new[0])
        return np.array([_drop(*map(self._scores, _requests(trial))) for trial in trials])

    def _scores(self, request: Request) -> dict[str, float]:
        """Its cached scores by metric, which are stored together or not at all."""
        rows = _rows(request)
        found = self._cache.find(self.cache_key, list(rows), with_answers=False)
        return {rows[row]: 1 - (reading.loss or 0) for row, reading in found.items()}


def _requests(trial: Trial) -> list[Request]:
    return [(item.question, item.context, tuple(trial.question.golds)) for item in trial.items]


def _rows(request: Request) -> dict[Item, str]:
    """The cache's key for each metric. It goes by an item's texts, so the gold answers are put in those."""
    question, excerpt, golds = request
    return {Item(ascii((metric, question, golds)), excerpt): metric for metric in ("f1", "contains")}


def _drop(clean: dict[str, float], edited: dict[str, float]) -> float:
    """F1 punishes a right sentence for its other words, so that goes by `contains`, as in `evaluate`."""
    if not (clean and edited):
        return np.nan
    metric = "contains" if clean["contains"] > clean["f1"] else "f1"
    return clean[metric] - edited[metric]
