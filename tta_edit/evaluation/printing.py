"""An evaluation as text: the verdict, the profile with its examples, and then the totals."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from rich.console import Console

from tta_edit.data.survey import MOST_NAMED, counted
from tta_edit.evaluation.profile import Example
from tta_edit.evaluation.scoring import Scores
from tta_edit.evaluation.verdict import as_text, verdict_of

if TYPE_CHECKING:
    from tta_edit.evaluation.result import Evaluation

#: A table's cells, or a heading within it.
Line = list[str] | str

HEADINGS = {"exact": "exact match", "f1": "F1", "contains": "contains", "custom": "your metric"}
WIDEST_PROSE = 100
LONGEST_QUOTE = 200


def show(result: "Evaluation", console: Console) -> None:
    page = Page(console)
    for reader, reason, ids in result.left_out:
        more = f" and {len(ids) - MOST_NAMED:,} more" if len(ids) > MOST_NAMED else ""
        page.prose(f"Left out {counted(len(ids), 'question')}, for {reader}: {reason}.")
        page.prose(f"{', '.join(ids[:MOST_NAMED])}{more}", "  ", "  ")
    for name, count in zip(result.names, result.cut_short, strict=True):
        if count:
            page.prose(
                f"{name} hit the limit on length in {count:,} of its replies, which are scored as cut."
            )
    if result.adversaries:
        page.gap()
        for sentence in verdict_of(result):
            page.prose(sentence, hanging="  ")
    writes = any(one.is_written for by_case in result.marks for own in by_case for one in own)
    metrics = ["f1", "custom"] if "custom" in result.metrics else ["f1", "contains"] if writes else ["f1"]
    if any(result.profiles):
        page.table(list(profile_lines(result, metrics)))
        show_examples(result, page)
    page.table(list(total_lines(result, ["exact", *metrics])), spare=2)
    page.gap()
    page.prose(" ".join(notes(result, "contains" in metrics)))


class Page:
    def __init__(self, console: Console) -> None:
        self.console, self.is_blank = console, True

    def line(self, text: str, style: str | None = None) -> None:
        """A reply or a name must not be able to steer the terminal."""
        self.console.out("".join(filter(str.isprintable, text)).rstrip(), style=style, highlight=False)
        self.is_blank = not text

    def gap(self) -> None:
        if not self.is_blank:
            self.line("")

    def prose(self, text: str, opening: str = "", hanging: str = "", style: str | None = None) -> None:
        lines = textwrap.wrap(
            " ".join(text.split()),
            min(self.console.width, WIDEST_PROSE),
            initial_indent=opening,
            subsequent_indent=hanging,
            break_long_words=False,
            break_on_hyphens=False,
        )
        for line in lines:
            self.line(line, style)

    def table(self, lines: Sequence[Line], spare: int | None = None) -> None:
        """The first line names the columns. The `spare` one loses its intervals if the page is narrow."""
        rows = [line for line in lines if isinstance(line, list)]
        first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
        if first + sum(widths) + 2 * len(widths) > self.console.width and spare:
            self.table([x if isinstance(x, str) else without_interval(x, spare) for x in lines])
            return
        self.gap()
        for number, line in enumerate(lines):
            if isinstance(line, str):
                if number > 1:
                    self.gap()
                self.prose(line, style="bold")
                continue
            cells = [line[0].ljust(first), *map(str.rjust, line[1:], widths)]
            self.line("  ".join(cells))
            if number == 0:
                self.line("-" * len("  ".join(cells)), "dim")


def without_interval(cells: list[str], column: int) -> list[str]:
    return [*cells[:column], cells[column].partition(" (")[0], *cells[column + 1 :]]


def profile_lines(result: "Evaluation", metrics: Sequence[str]) -> Iterator[Line]:
    yield ["skill", "n", *(f"{HEADINGS[metric]} drop" for metric in metrics), "took false", "gave up"]
    for name, profile in zip(result.names, result.profiles, strict=True):
        if len(result.readers) > 1:
            yield name
        for skill, own in profile.items():
            took = "-" if own.took_false is None else f"{own.took_false:.0f}%"
            drops = (as_text(own.drop[metric]) for metric in metrics)
            yield [skill, str(own.n), *drops, took, f"{own.gave_up:.0f}%"]


def show_examples(result: "Evaluation", page: Page) -> None:
    """One for each skill, from the reader that lost most to it."""
    for skill in result.profiles[0]:
        failures = [
            (profile[skill].drop[metric].mean, name, example)
            for name, metric, profile in zip(result.names, result.metrics, result.profiles, strict=True)
            if (example := profile[skill].example)
        ]
        if failures:
            _, name, example = max(failures)
            page.gap()
            page.prose(quoted(example.question), f"{skill}: ", "  ", "bold")
            page.prose(textwrap.shorten(example.excerpt, 2 * LONGEST_QUOTE), "  ", "    ")
            page.prose(f"{name if len(result.readers) > 1 else 'It'} {outcome(example)}", "  ", "    ")


def outcome(example: Example) -> str:
    said = f'said "{quoted(example.after)}"' if example.after else "gave no answer"
    truth = f'the answer is "{quoted(example.golds[0])}"' if example.golds else "there is no answer"
    return f"{said}; {truth}."


def quoted(text: str) -> str:
    return text if len(text) <= LONGEST_QUOTE else f"{text[:LONGEST_QUOTE]}..."


def total_lines(result: "Evaluation", metrics: Sequence[str]) -> Iterator[Line]:
    def rows(scores: Scores, subset: str, texts: dict[str, str]) -> Iterator[Line]:
        for text, label in texts.items():
            row = scores[subset][text]
            yield [label, str(row["f1"].n), *(as_text(row[metric]) for metric in metrics)]

    def block(title: str, scores: Scores, subsets: Sequence[str], texts: Sequence[str]) -> Iterator[Line]:
        yield title
        for subset in subsets:
            labels = {text: f"  {text}" for text in texts} | {"clean": subset.replace("_", " ")}
            yield from rows(scores, subset, labels)

    names, subsets = result.names, distinct_subsets(result)
    texts = list(result.scores[0]["overall"])
    yield ["questions", "n", *(HEADINGS[metric] for metric in metrics)]
    for name, reader, scores in zip(names, result.readers, result.scores, strict=True):
        yield from block(name + " (never abstains)" * (not reader.can_abstain), scores, subsets, texts)
    for name, scores in zip(names[1:], result.differences, strict=True):
        # The mutated row is the other two over again.
        yield from block(f"{names[0]} minus {name}", scores, subsets, [x for x in texts if x != "mutated"])
    for rival in result.rivals:
        for name, scores in zip(names, rival.scores, strict=True):
            yield f"{name}: the drop under {rival.name}"
            for subset in subsets:
                yield from rows(scores, subset, {"drop": subset.replace("_", " ")})


def distinct_subsets(result: "Evaluation") -> list[str]:
    """Without "overall" where all questions are of one sort, nor a worst case that is the plain one."""
    subsets = list(result.scores[0])
    if not {"answerable", "unanswerable"} <= set(subsets):
        subsets.remove("overall")
    every = [*result.scores, *(scores for rival in result.rivals for scores in rival.scores)]
    # By their text, since an interval that is NaN equals nothing.
    if all(repr(scores.get("worst_case")) == repr(scores["overall"]) for scores in every):
        subsets.remove("worst_case")
    return subsets


def notes(result: "Evaluation", writes: bool) -> Iterator[str]:
    if result.rivals:
        yield f"Unless another is named, the adversary is {result.adversaries[0]}."
    if result.changed is not None:
        yield f"{result.changed} of {len(result.cases)} questions had their context changed."
    if any(result.profiles):
        yield "Each skill was tried alone, on the n questions that it reached."
    if result.worst_case and "worst_case" not in distinct_subsets(result):
        yield "The worst case is the same as the plain score."
    if writes:
        yield '"Contains" counts the replies that give the gold answer and no false one, quotations apart.'
    yield "In brackets: 95% intervals, bootstrapped over paragraphs."
