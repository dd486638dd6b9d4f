"""An evaluation in a sentence or two for each reader."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

from tta_edit.data.survey import counted
from tta_edit.evaluation.intervals import Estimate
from tta_edit.evaluation.profile import SkillScore
from tta_edit.evaluation.scoring import Scores

if TYPE_CHECKING:
    from tta_edit.evaluation.result import Evaluation

#: On fewer questions, a bootstrap's interval is too narrow to claim anything by.
FEWEST = 10
#: Unless this share of the questions met a probe, the lack of a drop shows nothing.
PROBED_SHARE = 0.5
UNITS = {"f1": "F1", "contains": 'points of "contains"', "custom": "points of your metric"}


def main_subset(scores: Scores) -> str:
    return "answerable" if "answerable" in scores else "unanswerable"


def as_text(estimate: Estimate, metric: str | None = None) -> str:
    interval = "" if math.isnan(estimate.low) else f" ({estimate.low:z.1f}, {estimate.high:z.1f})"
    return f"{estimate.mean:z.1f}{f' {UNITS[metric]}' if metric else ''}{interval}"


def sign_of(estimate: Estimate) -> int:
    """0 unless it is beyond noise."""
    return 0 if estimate.n < FEWEST else (estimate.low > 0) - (estimate.high < 0)


def negated(estimate: Estimate) -> Estimate:
    return Estimate(-estimate.mean, -estimate.high, -estimate.low, estimate.n)


def verdict_of(result: "Evaluation") -> Iterator[str]:
    names, metrics, subset = result.names, result.metrics, main_subset(result.scores[0])
    adversary = result.adversaries[0] if result.rivals else "the edits"
    for name, scores, metric, profile in zip(names, result.scores, metrics, result.profiles, strict=True):
        yield f"{name} {_total(scores, metric, adversary, result.probed or 0)}{_weakest(profile, metric)}"
    if result.untested:
        yield (
            f"Not tested: {counted(result.untested, 'question')} whose answer is in a table, a step or other "
            "text that is never edited."
        )
    for name, metric, gaps in zip(names[1:], metrics[1:], result.differences, strict=True):
        shared = metric if metric == metrics[0] else "contains"
        yield _compared(names[0], name, gaps[subset]["drop"][shared], "{} loses {} more than {}", shared)
    for rival in result.rivals:
        for name, metric, gaps in zip(names, metrics, rival.differences, strict=True):
            gap = gaps[subset]["drop"][metric]
            yield f"From {name}, " + _compared(adversary, rival.name, gap, "{} takes {} more than {}", metric)


def _total(scores: Scores, metric: str, adversary: str, probed: int) -> str:
    subset = main_subset(scores)
    clean, mutated, drop = (scores[subset][text][metric] for text in ("clean", "mutated", "drop"))
    course = f"from {clean.mean:.1f} to {mutated.mean:.1f} on {counted(drop.n, f'{subset} question')}"
    course += f", of which {probed:,} met a probe"
    if sign_of(drop) > 0:
        return f"loses {as_text(drop, metric)} to {adversary}, {course}."
    if drop.n < FEWEST or math.isnan(drop.low):
        return f"goes, in {UNITS[metric]}, {course}: too little data for a verdict."
    if probed < max(FEWEST, PROBED_SHARE * drop.n):
        return f"goes, in {UNITS[metric]}, {course}: too few for a verdict."
    if sign_of(drop) < 0:
        return f"gains {as_text(negated(drop), metric)} from {adversary}, {course}."
    return f"shows no clear drop under {adversary}: {as_text(drop, metric)}, {course}."


def _weakest(profile: dict[str, SkillScore], metric: str) -> str:
    drops = {skill: own.drop[metric].mean for skill, own in profile.items() if sign_of(own.drop[metric]) > 0}
    worst = [f"{skill} ({drops[skill]:.1f})" for skill in sorted(drops, key=lambda skill: -drops[skill])]
    return f" It fails most on {' and '.join(worst[:2])}." if worst else ""


def _compared(first: str, second: str, gap: Estimate, sentence: str, metric: str) -> str:
    if gap.mean < 0:
        first, second, gap = second, first, negated(gap)
    doubt = "" if sign_of(gap) else ", which may be noise"
    return sentence.format(first, as_text(gap, metric), second) + f"{doubt}."
