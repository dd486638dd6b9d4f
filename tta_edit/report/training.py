"""What a run's log says: whether training helped, and what each chart means."""

from pathlib import Path
from typing import NamedTuple

from tta_edit.errors import InputError
from tta_edit.report.curves import ADVERSARIES, DEV, Chart, Point, read_charts, read_series

#: By a chart's part, and its title up to any comma.
MEANINGS = {
    (
        DEV,
        "drop",
    ): "The F1 that it takes from your readers on questions that it was not trained on. Higher is better.",
    (DEV, "over start"): "The F1 that it takes beyond what it took before training. Training helped where "
    "the low end of the 95% interval is above 0.",
    (
        DEV,
        "over shipped",
    ): "The F1 that it takes beyond the shipped adversary. It is clearly better where the "
    "low end of the 95% interval is above 0.",
    (
        DEV,
        "over uniform",
    ): "The F1 that it takes beyond random choice among the same edits. Higher is better.",
    (ADVERSARIES, "loss"): "Ally loss − λ × enemy loss + μ × judge penalty, on each step's own paragraphs. "
    "Lower is better, but it is noisy, and μ rises at first.",
    (ADVERSARIES, "ally loss"): "What a paragraph's edits add to the loss of the reader that the team should "
    "spare. Near 0 is good.",
    (ADVERSARIES, "enemy loss"): "What they add to the loss of the reader that the team should fool. "
    "Higher is better.",
    (ADVERSARIES, "keep loss"): "In the warm start alone: how far a team is from keeping its input.",
    (ADVERSARIES, "edit rate"): "In the warm start alone: the mean chance that a candidate is taken.",
    (ADVERSARIES, "edits"): "Edits of each kind in a paragraph. A kind that falls to 0 has been given up.",
    (ADVERSARIES, "entropy"): "How undecided a team is about each candidate, from 0 to 0.69. Near 0, its "
    "variants are all alike.",
    (ADVERSARIES, "guard rejections"): "Edits in a paragraph that the label guard would take out. "
    "Lower is better.",
    (ADVERSARIES, "judge penalty"): "The edits in a paragraph that the judge expects to be broken. "
    "Lower is better.",
    ("Judge", "loss"): "The judge's error in telling real text from mutated. It falls as the judge learns.",
    ("Judge", "accuracy"): "The share of texts that it tells rightly. 0.5 is chance; at 1 every mutation "
    "is spotted.",
    ("Readers", "loss"): "Each co-trained reader's loss on the step's questions. Lower is a sturdier reader, "
    "or a weaker adversary.",
    (
        "Throughput",
        "paragraphs per second",
    ): "The speed of training. It rises once readers' losses are cached.",
}


class Training(NamedTuple):
    name: str
    steps: int
    #: The answer to "did training help?", and what it rests on.
    verdict: str
    grounds: str
    charts: dict[str, list[Chart]]


def run_log_path(run: Path) -> Path:
    from tta_edit.training.log import LOG_FILE

    path = run if run.is_file() else run / LOG_FILE
    if not path.is_file():
        raise InputError(f"{run}: there is no {LOG_FILE} there: give a training run's --output-dir")
    return path


def read_training(path: Path) -> Training:
    series = read_series(path)
    steps = int(max(step for points in series.values() for step, _ in points))
    return Training(path.resolve().parent.name, steps, *verdict(series), read_charts(path))


def meaning(part: str, chart: Chart) -> str:
    return MEANINGS.get((part, chart.title.partition(",")[0]), "")


def verdict(series: dict[str, list[Point]]) -> tuple[str, str]:
    """As the run itself ends: by the kept checkpoint's paired lead over the adversary that it began with.

    An earlier release logged only the lead over the shipped adversary.
    """
    part = "dev" if "dev/drop" in series else "held_out"
    if f"{part}/drop" not in series:
        return "This log cannot tell whether training helped.", (
            "It has no score on held-out questions: the run held none out, or has not scored them yet. The "
            "losses below are on training paragraphs, which differ at each step. Train with --dev, or "
            "compare `tta-edit evaluate` on held-out data with --adversary shipped and with this run."
        )
    drops = series[f"{part}/drop"]
    step, drop = max(drops, key=lambda point: point[::-1]) if part == "dev" else drops[-1]
    scores = {key: dict(points).get(step) for key, points in series.items()}
    base = "shipped" if scores.get(f"{part}/over_start") is None else "start"
    rival = "the shipped adversary" if base == "shipped" else "the adversary that it began with"
    lead, low, high, uniform = (
        scores.get(f"{part}/over_{name}") for name in (base, f"{base}_low", f"{base}_high", "uniform")
    )
    kept = "The best checkpoint" if part == "dev" else "The adversary"
    grounds = f"{kept}, at step {step:,}, takes {drop:z.1f} F1 from your readers on unseen questions."
    if lead is not None and uniform is not None:
        interval = "" if low is None or high is None else f" (95% interval {low:+z.1f} to {high:+z.1f})"
        grounds += f" That is {lead:+z.1f} against {rival}{interval},"
        grounds += f" and {uniform:+z.1f} against random choice."
    grounds = grounds.replace("-", "−")
    if low is None or high is None:
        return "This log cannot tell whether training helped.", (
            f"{grounds} The log has no interval, so any difference may be noise."
        )
    if low > 0:
        caveat = " It was chosen on the same questions, which flatters it a little." if part == "dev" else ""
        return "Training helped.", grounds + caveat
    if high < 0:
        return f"Training did harm, so use {rival}.", grounds
    return "Training made no difference beyond noise.", grounds
