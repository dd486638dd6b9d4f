"""What a run's log says: how the adversary that it kept scored, and what each chart means."""

from pathlib import Path
from typing import NamedTuple

from tta_edit.errors import InputError
from tta_edit.report.curves import ADVERSARIES, DEV, Chart, read_charts, read_series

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
