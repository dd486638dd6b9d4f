"""The report's Training tab: a run's log as charts, and how the adversary that it kept scored."""

import math
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tta_edit.data.formats.json_files import loads
from tta_edit.data.formats.streams import numbered_lines
from tta_edit.errors import InputError

MOST_POINTS = 100
DEV, ADVERSARIES = "On held-out questions", "Adversaries"
#: A step and a value.
Point = tuple[float, float]


class Chart(NamedTuple):
    title: str
    lines: dict[str, list[Point]]
    #: The ends of the two axes.
    steps: tuple[float, float]
    values: tuple[float, float]

    def place(self, point: Point) -> Point:
        """Where a point falls, from 0 to 1 on each axis."""
        (first, last), (low, high) = self.steps, self.values
        return (point[0] - first) / (last - first), (point[1] - low) / (high - low)


def read_charts(path: Path) -> dict[str, list[Chart]]:
    """Chart a log, by the part of the run. All charts span the same steps, so that they can be compared."""
    series = read_series(path)
    steps = [step for points in series.values() for step, _ in points]
    span = min(steps), max(max(steps), min(steps) + 1)
    grouped: dict[tuple[str, str], dict[str, list[Point]]] = defaultdict(dict)
    for key in sorted(series):
        part, title, line = chart_position(key)
        grouped[part, title][line] = thinned(series[key])
    charts = defaultdict(list)
    # The held-out scores come first, and in each part the losses.
    order = sorted(grouped, key=lambda key: (key[0] != DEV, key[0], key[1] != "loss", "loss" not in key[1]))
    for part, title in order:
        values = [value for points in grouped[part, title].values() for _, value in points]
        charts[part].append(Chart(title, grouped[part, title], span, rounded_out(min(values), max(values))))
    return dict(charts)


def read_series(path: Path) -> dict[str, list[Point]]:
    """Read each of the log's values, by its name, at every step that has it."""
    series = defaultdict(list)
    for number, line in numbered_lines(path, "utf-8"):
        if not line.endswith(("\n", "}")):
            break  # The run is writing this line now, or was killed while it did.
        values = loads(line, path, number)
        if not isinstance(values, dict) or not is_number(step := values.pop("step", None)):
            raise InputError(f"{path}, line {number}: it has no step: give a training run's --output-dir")
        for key, value in values.items():
            if key != "format_version" and is_number(value):
                series[key].append((step, value))
    if not series:
        raise InputError(f"{path}: no step is logged in it yet: let the run go on, or leave out --run")
    return series


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and abs(value) < 1e300


def chart_position(key: str) -> tuple[str, str, str]:
    """Give the section of the page, the chart and the line in which a logged value is drawn.

    `A/loss` shares a chart with `B/loss`, and `A/edits/swap` with team A's other kinds of edit.
    """
    owner, *names = key.replace("_", " ").split("/")
    if not names:
        return "Other", owner, owner
    if owner in ("dev", "held out"):
        title, _, end = names[0].rpartition(" ")
        return (DEV, title, f"{end} end") if end in ("low", "high") else (DEV, names[0], "checkpoint")
    is_team, family = owner in ("A", "B"), owner.rstrip("0123456789")
    part = ADVERSARIES if is_team else family.capitalize() + "s" * (family != owner)
    owner = f"team {owner}" if is_team else owner
    if len(names) > 1:
        return part, f"{' '.join(names[:-1])}, {owner}", names[-1]
    return part, names[0], owner


def thinned(points: list[Point]) -> list[Point]:
    """Shorten a long line by averaging neighbouring steps."""
    parts = np.array_split(np.array(points, float), min(len(points), MOST_POINTS))
    return [(float(step), float(value)) for step, value in (part.mean(axis=0) for part in parts)]


def rounded_out(low: float, high: float) -> tuple[float, float]:
    """Find round ends for an axis that holds both values."""
    if math.isclose(low, high, abs_tol=1e-9):
        low, high = low - (abs(low) or 1) / 2, high + (abs(high) or 1) / 2
    unit = 10 ** math.floor(math.log10((high - low) / 2))
    return math.floor(low / unit) * unit, math.ceil(high / unit) * unit


#: By a chart's part, and its title up to any comma.
MEANINGS = {
    DEV: {
        "drop": "The F1 that it takes from your readers on unseen questions. Higher is better.",
        "over start": "The F1 that it takes beyond its own before training. A low end above 0 shows a gain.",
        "over shipped": "The F1 that it takes beyond the shipped adversary. A low end above 0 shows a lead.",
        "over uniform": "The F1 that it takes beyond random choice among the same edits. Higher is better.",
    },
    ADVERSARIES: {
        "loss": "Ally loss − λ × enemy loss + μ × judge penalty. Lower is better, but it is noisy, and μ "
        "rises at first.",
        "ally loss": "What the edits add to the loss of the reader that a team should spare. Near 0 is good.",
        "enemy loss": "What they add to the loss of the reader that the team should fool. Higher is better.",
        "keep loss": "In the warm start alone: how far a team is from keeping its input.",
        "edit rate": "In the warm start alone: the mean chance that a candidate is taken.",
        "edits": "Edits of each kind in a paragraph. A kind that falls to 0 has been given up.",
        "entropy": "How undecided a team is about a candidate, up to 0.69. Near 0, its variants are alike.",
        "guard rejections": "Edits in a paragraph that the label guard would take out. Lower is better.",
        "judge penalty": "The edits in a paragraph that the judge expects to be broken. Lower is better.",
    },
    "Judge": {
        "loss": "The judge's error in telling real text from mutated. It falls as the judge learns.",
        "accuracy": "The share of texts that it tells rightly. 0.5 is chance; at 1 it spots every mutation.",
    },
    "Readers": {"loss": "Each co-trained reader's loss. Lower is a sturdier reader, or a weaker adversary."},
    "Throughput": {"paragraphs per second": "The speed of training. It rises once losses are cached."},
}


class Training(NamedTuple):
    name: str
    steps: int
    charts: dict[str, list[Chart]]
    #: Whether it was scored on `--dev` data, and so kept its best checkpoint rather than its last.
    has_dev: bool
    #: The kept adversary's `step`, and its held-out scores, such as "drop" and "over_start_low".
    kept: dict[str, float]


def run_log_path(run: Path) -> Path:
    from tta_edit.training.log import LOG_FILE

    path = run if run.is_file() else run / LOG_FILE
    if not path.is_file():
        raise InputError(f"{run}: there is no {LOG_FILE} there: give a training run's --output-dir")
    return path


def read_training(path: Path) -> Training:
    series = read_series(path)
    steps = int(max(step for points in series.values() for step, _ in points))
    has_dev, kept = "dev/drop" in series, {}
    part = "dev/" if has_dev else "held_out/"
    if drops := series.get(f"{part}drop"):
        step, _ = max(drops, key=lambda point: point[::-1]) if has_dev else drops[-1]
        scores = {key.removeprefix(part): dict(own) for key, own in series.items() if key.startswith(part)}
        kept = {"step": step} | {name: by_step[step] for name, by_step in scores.items() if step in by_step}
    return Training(path.resolve().parent.name, steps, read_charts(path), has_dev, kept)


def meaning(part: str, chart: Chart) -> str:
    return MEANINGS.get(part, {}).get(chart.title.partition(",")[0], "")
