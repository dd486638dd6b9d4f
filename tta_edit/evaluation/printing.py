"""An evaluation as text: the verdict, the profile with its examples, and then the totals."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence

from tta_edit.data.survey import MOST_NAMED, counted
from tta_edit.evaluation.scoring import Scoreboard, Scores
from tta_edit.evaluation.verdict import as_text, verdict_of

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
