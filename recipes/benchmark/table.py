"""The results, as Markdown."""

import math
from statistics import fmean, stdev

from .contenders import CONTEXTUAL, ONE, ONE_WORKER, TEN, TWO_WORKERS, US
from .entrant import Entrant

# Student's t at 97.5%, from 1 degree of freedom up. A bootstrap is too narrow with so few rounds.
_T = (12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228, 2.201, 2.179, 2.160, 2.145)
_HEADER = (
    "| | paragraphs a second | its time ÷ ours | n: paragraphs, rounds | words changed | versions |\n"
    "| --- | --- | --- | --- | --- | --- |"
)


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def interval(values: list[float]) -> str:
    """The geometric mean, so that a ratio and its inverse tell one story, with its 95% interval."""
    logs = [math.log(value) for value in values]
    mean = fmean(logs)
    if len(logs) == 1:
        return _figure(values[0])
    half = _T[min(len(logs) - 2, len(_T) - 1)] * stdev(logs) / math.sqrt(len(logs))
    return "{} [{}, {}]".format(*(_figure(math.exp(mean + step)) for step in (0, -half, half)))


def _row(entrant: Entrant, is_us: bool) -> str:
    timings = [theirs for theirs, _ in entrant.rounds]
    words, cut_short = sum(t.words for t in timings), sum(t.cut_short for t in timings)
    ratio = interval([theirs.seconds / ours.seconds for theirs, ours in entrant.rounds])
    cells = (
        entrant.contender.label,
        "under " * bool(cut_short) + interval([t.paragraphs / t.seconds for t in timings]),
        "" if is_us or entrant.contender.cores else "over " * bool(cut_short) + ratio,
        f"{sum(t.paragraphs for t in timings)}, {len(timings)}"
        + f" ({cut_short} stopped unfinished)" * bool(cut_short),
        f"{sum(t.changed for t in timings) / words:.1%}" if words else "",
        entrant.facts["versions"],
    )
    return f"| {' | '.join(cells)} |"


def _time_over(first: Entrant, second: Entrant) -> str:
    pairs = zip(first.rounds, second.rounds, strict=True)
    return interval([a.seconds / b.seconds for (a, _), (b, _) in pairs])


def _findings(ran: dict[str, Entrant]) -> list[str]:
    lines = []
    if "floor" in ran:
        ratios = [ours.seconds / floor.seconds for floor, ours in ran["floor"].rounds]
        lines.append(f"Our time ÷ the floor's: {interval(ratios)}.")
    if CONTEXTUAL in ran:
        ratios = [theirs.seconds / ours.seconds for theirs, ours in ran[CONTEXTUAL].rounds]
        lines.append(f"Our speed ÷ that of nlpaug's contextual augmenter: {interval(ratios)}.")
    if ONE in ran and TEN in ran:
        lines.append(f"Ten variants' time ÷ one's: {_time_over(ran[TEN], ran[ONE])}.")
    if ONE_WORKER in ran and TWO_WORKERS in ran:
        gain = _time_over(ran[ONE_WORKER], ran[TWO_WORKERS])
        lines.append(f"The speed of two workers on two cores ÷ that of one on one: {gain}.")
    peak = max(t.peak_bytes for name in (US, ONE, TEN) if name in ran for t, _ in ran[name].rounds)
    lines.append(f"Our peak memory, loading included: {peak / 1e9:.2f} GB.")
    ours = ran[US].facts["parameters"]
    total = sum(ours.values())
    lines.append(
        f"Our trained parameters: {ours['A']:,} a team, and {total:,} with both teams and the judge."
    )
    if "t5" in ran:
        t5 = ran["t5"].facts["parameters"]["t5-small"]
        lines.append(
            f"t5-small has {t5:,}: {t5 / ours['A']:.0f} × a team's, and {t5 / total:.0f} × all of ours."
        )
    return lines


def report(entrants: dict[str, Entrant], conditions: str) -> str:
    rows = [_row(entrant, name == US) for name, entrant in entrants.items()]
    notes = [f"{e.contender.label}: {e.facts['note']}" for e in entrants.values() if e.facts.get("note")]
    method = (
        f"{conditions} Loading and warm-up are not timed. Figures are geometric means over rounds, with 95% "
        "t intervals. Each ratio in the table sets a contender against `edit_many` on the same paragraphs."
    )
    lists = ["\n".join(f"- {line}" for line in lines) for lines in (_findings(entrants), notes)]
    return "\n\n".join(["\n".join([_HEADER, *rows]), lists[0], method, lists[1]])
