"""A function or an endpoint as a team's reader: its loss is 1 − F1, and each request is paid for once."""

import logging
import secrets
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import numpy as np

from tta_edit.atomic import write_whole
from tta_edit.edits.mutation import Mutation
from tta_edit.evaluation.marking import mark_answerable, with_false_answers
from tta_edit.models.cache import ReaderCache
from tta_edit.models.endpoint import EndpointReader, side_by_side
from tta_edit.models.function import FunctionReader
from tta_edit.models.protocol import Answerer, Item, Reading
from tta_edit.runtime.processes import Processes
from tta_edit.training.config import TrainConfig
from tta_edit.training.function_digest import function_digest
from tta_edit.training.probes import Trial

logger = logging.getLogger(__name__)
T = TypeVar("T")

RUN_ID_FILE = "run-id.txt"
_METRICS = ("f1", "contains")
#: A question, its excerpt and its gold answers: all that the scores of a reply are stored under.
Request = tuple[str, str, tuple[str, ...]]


class MeteredReader:
    """A reader that has no likelihood. The cache gets each reply's scores as it arrives, but not its text."""

    def __init__(self, reader: Answerer, scope: str, processes: Processes) -> None:
        """`scope` sets apart what is cached of a reader that has no cache key of its own."""
        self._reader, self._processes = reader, processes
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

    def unpaid(self, trials: Sequence[Trial], cache: ReaderCache) -> list[Request]:
        """The distinct requests that these trials still need."""
        requests = list(dict.fromkeys(request for trial in trials for request in _requests(trial)))
        known = self._scores(requests, cache)
        return [request for request in requests if request not in known and request not in self._failed]

    def drops(self, trials: Sequence[Trial], cache: ReaderCache) -> np.ndarray:
        """What each trial's edit adds to 1 − F1, or NaN if a request failed. Every process must call it."""
        failures, unpaid = len(self._failed), self.unpaid(trials, cache)
        # Of the processes that need one request in the same step, the first makes it.
        taken = set().union(*self._processes.gather(unpaid)[: self._processes.index])
        self._pay([request for request in unpaid if request not in taken], trials, cache)
        self._processes.wait()
        if taken:  # Another machine may have a cache of its own.
            self._pay(self.unpaid(trials, cache), trials, cache)
        if reasons := list(self._failed.values())[failures:]:
            logger.warning(
                "%s: %d failed, so their trials are left out: %s", self.name, len(reasons), reasons[0]
            )
        scores = self._scores([request for trial in trials for request in _requests(trial)], cache)
        pairs = ([scores.get(request) for request in _requests(trial)] for trial in trials)
        return np.array([_drop(clean, edited) if clean and edited else np.nan for clean, edited in pairs])

    def _pay(self, unpaid: Sequence[Request], trials: Sequence[Trial], cache: ReaderCache) -> None:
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
                losses = {_row(request, x): Reading("", loss=1 - getattr(mark, x)) for x in _METRICS}
                cache.keep(self.cache_key, losses, with_answers=False)

        self.in_requests(unpaid, ask)

    def _scores(self, requests: Sequence[Request], cache: ReaderCache) -> dict[Request, dict[str, float]]:
        """The scores of those that are cached, by metric."""
        rows = {_row(request, metric): (request, metric) for request in requests for metric in _METRICS}
        scores: dict[Request, dict[str, float]] = {}
        for row, reading in cache.find(self.cache_key, list(rows), with_answers=False).items():
            request, metric = rows[row]
            scores.setdefault(request, {})[metric] = 1 - (reading.loss or 0)
        return {request: own for request, own in scores.items() if len(own) == len(_METRICS)}


def metered(
    readers: Sequence[Answerer], config: TrainConfig, run: Path, resume: bool, processes: Processes
) -> tuple[list[Answerer], TrainConfig]:
    """The readers as a run uses them, and its config with no URL left in it, since one may hold a token."""
    if all(getattr(reader, "has_loss", True) for reader in readers):
        return list(readers), config
    # Nobody can tell all that a function's answers depend on, so they serve this run alone.
    path = run / RUN_ID_FILE
    if processes.is_first and not (resume and path.exists()):
        write_whole(path, secrets.token_hex(16).encode())
    run_id = processes.gather(path.read_text("ascii") if processes.is_first else "")[0]
    ready = [
        one if getattr(one, "has_loss", True) else MeteredReader(one, f"{run_id} {place}", processes)
        for place, one in enumerate(readers)
    ]
    return ready, replace(config, reader=tuple(one.name for one in ready[-len(config.reader) :]))


def _requests(trial: Trial) -> list[Request]:
    return [(item.question, item.context, tuple(trial.question.golds)) for item in trial.items]


def _row(request: Request, metric: str) -> Item:
    """The cache goes by an item's texts, and a score depends on the gold answers too."""
    question, excerpt, golds = request
    return Item(ascii((metric, question, golds)), excerpt)


def _drop(clean: dict[str, float], edited: dict[str, float]) -> float:
    """F1 punishes a right sentence for its other words, so that goes by `contains`, as in `evaluate`."""
    metric = "contains" if clean["contains"] > clean["f1"] else "f1"
    return clean[metric] - edited[metric]
