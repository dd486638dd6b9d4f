"""A run's progress bar, its JSON Lines log and Accelerate's trackers."""

import json
from pathlib import Path
from statistics import fmean
from typing import Any

from accelerate import PartialState
from accelerate.tracking import LOGGER_TYPE_TO_CLASS, filter_trackers
from tqdm.auto import tqdm

from tta_edit.atomic import write_whole
from tta_edit.errors import InputError
from tta_edit.runtime.processes import Processes

LOG_FILE, FORMAT_VERSION = "log.jsonl", 1
PROJECT = "tta-edit"


class RunLog:
    """Every process notes values, and the first one writes them. Nothing is written until `start`."""

    def __init__(self, processes: Processes, run: Path, log_with: tuple[str, ...]) -> None:
        self._processes, self._run, self._path = processes, run, run / LOG_FILE
        self._kinds = self._tracker_classes(log_with) if log_with and processes.is_first else []
        self._trackers: list[Any] = []
        self._notes: list[tuple[str, float]] = []

    def start(self, done: int, settings: dict[str, Any]) -> None:
        for kind in self._kinds:
            tracker = kind(PROJECT, str(self._run)) if kind.requires_logging_directory else kind(PROJECT)
            tracker.start()
            tracker.store_init_configuration({name: str(value) for name, value in settings.items()})
            self._trackers.append(tracker)
        is_first = self._processes.is_first
        self._bar = tqdm(total=settings["max_steps"], initial=done, unit="step", disable=not is_first)
        if is_first:
            # One line a step: those after the checkpoint are about to be written again.
            lines = self._path.read_bytes().splitlines(keepends=True) if self._path.exists() else []
            write_whole(self._path, b"".join(lines[:done]))

    def note(self, prefix: str, **values: float) -> None:
        self._notes += [(f"{prefix}/{name}", float(value)) for name, value in values.items()]

    def end_step(self, step: int) -> None:
        """Write the mean of each value noted in this step, over all processes."""
        notes = [note for own in self._processes.gather(self._notes) for note in own]
        means = {name: round(fmean(x for own, x in notes if own == name), 5) for name in sorted(dict(notes))}
        self._notes = []
        for tracker in self._trackers:
            tracker.log(means, step=step)
        if self._processes.is_first:
            with self._path.open("a", encoding="utf-8") as file:
                file.write(json.dumps({"format_version": FORMAT_VERSION, "step": step, **means}) + "\n")
        shown = [name for name in ("A/loss", "B/loss", "judge/accuracy") if name in means]
        self._bar.set_postfix({name: f"{means[name]:.2f}" for name in shown}, refresh=False)
        self._bar.update()

    def series(self, name: str) -> dict[int, float]:
        """A value at each step of the whole run that has it."""
        lines = map(json.loads, self._path.read_bytes().splitlines())
        return {line["step"]: line[name] for line in lines if name in line}

    def say(self, message: str) -> None:
        if self._processes.is_first:
            tqdm.write(message)

    def close(self) -> None:
        self._bar.close()
        for tracker in self._trackers:
            tracker.finish()

    def _tracker_classes(self, names: tuple[str, ...]) -> list[Any]:
        """Found without an `Accelerator`, for the reason that `Processes` gives."""
        # Trackers need this state, and would start it on a device of its choice.
        PartialState(cpu=self._processes.device.type == "cpu")
        try:
            installed = list(map(str, filter_trackers(list(names), self._run)))
        except ValueError as error:
            raise InputError(f"--log-with: {error}") from error
        if missing := [name for name in names if name not in (*installed, "all")]:
            raise InputError(f"a tracker is not installed: pip install {' '.join(missing)}")
        return [LOGGER_TYPE_TO_CLASS[name] for name in installed]
