"""An evaluation as text: the verdict, the profile with its examples, and then the totals."""

import math
import textwrap
from collections.abc import Iterable, Iterator, Sequence

from tta_edit.data.survey import MOST_NAMED, counted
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


#: A table's cells, or a heading within it.
Line = list[str] | str

HEADINGS = {"exact": "exact match", "f1": "F1", "contains": "contains", "custom": "your metric"}
INTERVALS = "In brackets: 95% intervals, bootstrapped over paragraphs."
WIDEST_PROSE = 100
LONGEST_QUOTE = 200


def summary(result: Scoreboard, width: int = WIDEST_PROSE) -> str:
    """Lay out all that `tta-edit evaluate` prints, for a terminal of this width."""
    writes = any(one.after.is_written for own in result.marks for one in own)
    metrics = ["f1", "custom"] if "custom" in result.metrics else ["f1", "contains"] if writes else ["f1"]
    blocks = [wrapped(warnings(result), width), wrapped(verdict_of(result), width)]
    if any(result.profiles):
        blocks.append(table(profile_lines(result, metrics), width))
        blocks += [wrapped(example_lines(result, skill), width) for skill in result.profiles[0]]
    blocks.append(table(total_lines(result, ["exact", *metrics]), width, spare=2))
    blocks.append(wrapped([" ".join(notes(result, "contains" in metrics))], width, indent=""))
    text = "\n\n".join(filter(None, blocks))
    # A reply or a name must not be able to steer the terminal.
    return "".join(letter for letter in text if letter.isprintable() or letter == "\n")


def wrapped(lines: Iterable[str], width: int, indent: str = "  ") -> str:
    """Wrap each line, and indent what runs over."""
    width = min(width, WIDEST_PROSE)
    wrapper = textwrap.TextWrapper(width, "", indent, break_long_words=False, break_on_hyphens=False)
    return "\n".join(map(wrapper.fill, lines))


def table(lines: Iterable[Line], width: int = WIDEST_PROSE, spare: int | None = None) -> str:
    """Align the cells under the first line. If they are too wide, the `spare` column loses its intervals."""
    lines = list(lines)
    rows = [line for line in lines if isinstance(line, list)]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    if spare and first + sum(widths) + 2 * len(widths) > width:
        for row in rows:
            row[spare] = row[spare].partition(" (")[0]
        return table(lines, width)

    def shown(line: Line) -> str:
        if isinstance(line, str):
            return "\n" + wrapped([line], width)
        return "  ".join([line[0].ljust(first), *map(str.rjust, line[1:], widths)])

    header, *body = map(shown, lines)
    return "\n".join([header, "-" * len(header), "\n".join(body).lstrip("\n")])


def warnings(result: Scoreboard) -> Iterator[str]:
    for reader, reason, ids in result.left_out:
        more = f" and {len(ids) - MOST_NAMED:,} more" if len(ids) > MOST_NAMED else ""
        yield f"Left out {counted(len(ids), 'question')}, for {reader}: {reason}."
        yield f"  {', '.join(ids[:MOST_NAMED])}{more}"
    for name, count in zip(result.names, result.cut_short, strict=True):
        if count:
            yield f"{name} hit the limit on length in {count:,} of its replies, which are scored as cut."


def profile_lines(result: Scoreboard, metrics: Sequence[str]) -> Iterator[Line]:
    yield ["skill", "n", *(f"{HEADINGS[metric]} drop" for metric in metrics), "took false", "gave up"]
    for name, profile in zip(result.names, result.profiles, strict=True):
        if len(result.readers) > 1:
            yield name
        for skill, own in profile.items():
            took = "-" if own.took_false is None else f"{own.took_false:.0f}%"
            drops = (as_text(own.drop[metric]) for metric in metrics)
            yield [skill, str(own.n), *drops, took, f"{own.gave_up:.0f}%"]


def example_lines(result: Scoreboard, skill: str) -> Iterator[str]:
    """Show a failure of the reader that lost most to this skill, if any failed."""
    failures = [
        (profile[skill].drop[metric].mean, name, example)
        for name, metric, profile in zip(result.names, result.metrics, result.profiles, strict=True)
        if (example := profile[skill].example)
    ]
    if failures:
        _, name, example = max(failures)
        said = f'said "{quoted(example.after)}"' if example.after else "gave no answer"
        truth = f'the answer is "{quoted(example.golds[0])}"' if example.golds else "there is no answer"
        yield f"{skill}: {quoted(example.question)}"
        yield f"  {textwrap.shorten(example.excerpt, 2 * LONGEST_QUOTE)}"
        yield f"  {name if len(result.readers) > 1 else 'It'} {said}; {truth}."


def quoted(text: str) -> str:
    return text if len(text) <= LONGEST_QUOTE else f"{text[:LONGEST_QUOTE]}..."


def total_lines(result: Scoreboard, metrics: Sequence[str]) -> Iterator[Line]:
    def rows(scores: Scores, texts: Sequence[str]) -> Iterator[Line]:
        has_both = "answerable" in scores and "unanswerable" in scores
        for subset, by_text in scores.items():
            for text in texts:
                if text in by_text and (has_both or subset != "overall"):
                    label, row = subset.replace("_", " ") if text == texts[0] else f"  {text}", by_text[text]
                    yield [label, str(row["f1"].n), *(as_text(row[metric]) for metric in metrics)]

    yield ["questions", "n", *(HEADINGS[metric] for metric in metrics)]
    for name, reader, scores in zip(result.names, result.readers, result.scores, strict=True):
        yield name if reader.can_abstain else f"{name} (never abstains)"
        yield from rows(scores, ["clean", "mutated", "drop"])
    for name, scores in zip(result.names[1:], result.differences, strict=True):
        yield f"{result.names[0]} minus {name}"
        yield from rows(scores, ["clean", "drop"])
    for rival in result.rivals:
        for name, scores in zip(result.names, rival.scores, strict=True):
            yield f"{name}: the drop under {rival.name}"
            yield from rows(scores, ["drop"])


def notes(result: Scoreboard, writes: bool) -> Iterator[str]:
    if result.rivals:
        yield f"Unless another is named, the adversary is {result.adversaries[0]}."
    if result.changed is not None:
        yield f"{result.changed} of {len(result.cases)} questions had their context changed."
    if any(result.profiles):
        yield "Each skill was tried alone, on the n questions that it reached."
    if writes:
        yield '"Contains" counts the replies that give the gold answer and no false one, quotations apart.'
    yield INTERVALS
