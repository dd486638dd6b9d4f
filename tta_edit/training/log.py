"""A run's progress bar, its JSON Lines log and Accelerate's trackers."""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from accelerate.tracking import GeneralTracker
from tqdm.auto import tqdm

from tta_edit.atomic import write_whole
from tta_edit.runtime.processes import Processes

LOG_FILE = "log.jsonl"
FORMAT_VERSION = 1


class RunLog:
    def __init__(
        self, processes: Processes, run: Path, done: int, total: int, trackers: Sequence[GeneralTracker]
    ) -> None:
        self._processes, self._path, self._trackers = processes, run / LOG_FILE, trackers
        self._values: defaultdict[str, list[float]] = defaultdict(list)
        self._bar = tqdm(total=total, initial=done, unit="step", disable=not processes.is_first)
        if processes.is_first:
            # One line a step: those after the checkpoint are about to be written again.
            lines = self._path.read_bytes().splitlines(keepends=True) if self._path.exists() else []
            write_whole(self._path, b"".join(lines[:done]))

    def note(self, prefix: str, **values: float) -> None:
        for name, value in values.items():
            self._values[f"{prefix}/{name}"].append(float(value))

    def end_step(self, step: int) -> None:
        """Write the mean of each value noted in this step, over all processes."""
        merged: defaultdict[str, list[float]] = defaultdict(list)
        for part in self._processes.gather(dict(self._values)):
            for name, values in part.items():
                merged[name] += values
        means = {name: round(sum(values) / len(values), 5) for name, values in sorted(merged.items())}
        self._values.clear()
        for tracker in self._trackers:
            tracker.log(means, step=step)
        if self._processes.is_first:
            with self._path.open("a", encoding="utf-8") as file:
                file.write(json.dumps({"format_version": FORMAT_VERSION, "step": step, **means}) + "\n")
        shown = {
            name: f"{means[name]:.2f}" for name in ("A/loss", "B/loss", "judge/accuracy") if name in means
        }
        self._bar.set_postfix(shown, refresh=False)
        self._bar.update()

    def series(self, name: str) -> dict[int, float]:
        """A value at each step of the whole run that has it."""
        lines = map(json.loads, self._path.read_bytes().splitlines())
        return {line["step"]: line[name] for line in lines if name in line}

    def say(self, message: str) -> None:
        self._bar.write(message)

    def close(self) -> None:
        self._bar.close()
        for tracker in self._trackers:
            tracker.finish()
