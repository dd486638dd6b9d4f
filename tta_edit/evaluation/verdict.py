"""An evaluation in a sentence or two for each reader."""

import math
from collections.abc import Iterator

from tta_edit.data.survey import counted
from tta_edit.evaluation.intervals import Estimate
from tta_edit.evaluation.profile import SkillScore
from tta_edit.evaluation.scoring import Scoreboard, Scores

#: On fewer questions, a bootstrap's interval is too narrow to claim anything by.
FEWEST = 10
#: Unless this share of the questions met a probe, the lack of a drop shows nothing.
PROBED_SHARE = 0.5
UNITS = {"f1": "F1", "contains": 'points of "contains"', "custom": "points of your metric"}


def as_text(estimate: Estimate, metric: str | None = None) -> str:
    interval = "" if math.isnan(estimate.low) else f" ({estimate.low:z.1f}, {estimate.high:z.1f})"
    return f"{estimate.mean:z.1f}{f' {UNITS[metric]}' if metric else ''}{interval}"


def sign_of(estimate: Estimate) -> int:
    """The estimate's sign, or 0 if it may be noise."""
    return 0 if estimate.n < FEWEST else (estimate.low > 0) - (estimate.high < 0)


def negated(estimate: Estimate) -> Estimate:
    return Estimate(-estimate.mean, -estimate.high, -estimate.low, estimate.n)


def verdict_of(result: Scoreboard) -> Iterator[str]:
    """Give a line for each reader and each comparison. Without an adversary there is none."""
    if not result.adversaries:
        return
    names, metrics, subset = result.names, result.metrics, result.subset
    adversary = result.adversaries[0] if result.rivals else "the edits"
    for name, scores, metric, profile in zip(names, result.scores, metrics, result.profiles, strict=True):
        total = _total(scores, subset, metric, adversary, result.probed or 0)
        yield f"{name} {total}{_weakest(profile, metric)}"
    if result.untested:
        count = counted(result.untested, "question")
        yield f"Not tested: {count} whose answer is in a table, a step or other text that is never edited."
    for name, metric, gaps in zip(names[1:], metrics[1:], result.differences, strict=True):
        shared = metric if metric == metrics[0] else "contains"
        yield _compared(names[0], name, gaps[subset]["drop"][shared], "{} loses {} more than {}", shared)
    for rival in result.rivals:
        for name, metric, gaps in zip(names, metrics, rival.differences, strict=True):
            gap = gaps[subset]["drop"][metric]
            yield f"From {name}, " + _compared(adversary, rival.name, gap, "{} takes {} more than {}", metric)


def _total(scores: Scores, subset: str, metric: str, adversary: str, probed: int) -> str:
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
