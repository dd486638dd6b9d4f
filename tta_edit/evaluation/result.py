"""An evaluation's result, as JSON, as text or as a data frame."""

import io
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Table

from tta_edit.evaluation.cases import Case
from tta_edit.evaluation.intervals import Estimate
from tta_edit.evaluation.marking import Mark
from tta_edit.evaluation.scoring import Scores, estimate_scores, mark_cases, mark_sheet, subtract
from tta_edit.models.protocol import Answerer
from tta_edit.progress import Track, untracked

if TYPE_CHECKING:
    import pandas

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Evaluation:
    """`differences` are the first reader's scores minus each later reader's."""

    cases: Sequence[Case]
    readers: Sequence[Answerer]
    #: By reader and case, as `mark_cases` gives them.
    marks: Sequence[list[list[Mark]]]
    scores: Sequence[Scores]
    differences: Sequence[Scores]
    seed: int

    @property
    def changed(self) -> int | None:
        """How many questions met a changed context, or None if there was no adversary."""
        if not self.cases[0].mutated:
            return None
        return sum(set(case.mutated) != {case.context} for case in self.cases)

    def to_dict(self) -> dict[str, Any]:
        first, *others = self.readers
        return {
            "version": FORMAT_VERSION,
            "seed": self.seed,
            "questions": len(self.cases),
            "changed": self.changed,
            "readers": [
                {"name": reader.name, "can_abstain": reader.can_abstain, "scores": as_json(scores)}
                for reader, scores in zip(self.readers, self.scores, strict=True)
            ],
            "differences": [
                {"first": first.name, "second": other.name, "scores": as_json(scores)}
                for other, scores in zip(others, self.differences, strict=True)
            ],
        }

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each reader, question and text. Scores are in points out of 100."""
        import pandas

        return pandas.DataFrame(
            {
                "reader": reader.name,
                "id": case.question.id,
                "text": "mutated" if number else "clean",
                "question": case.question.text,
                "context": context,
                "golds": list(case.question.golds),
                "answer": one.text,
                "exact": 100 * one.exact,
                "f1": 100 * one.f1,
            }
            for reader, by_case in zip(self.readers, self.marks, strict=True)
            for case, own in zip(self.cases, by_case, strict=True)
            for number, (context, one) in enumerate(zip((case.context, *case.mutated), own, strict=True))
        )

    def __repr__(self) -> str:
        text = io.StringIO()
        self.show(Console(file=text, width=100, force_jupyter=False, force_terminal=False))
        return text.getvalue().rstrip()

    def show(self, console: Console) -> None:
        first, *others = self.readers
        titles = [
            reader.name + ("" if reader.can_abstain else " (never abstains)") for reader in self.readers
        ]
        titles += [f"{first.name} minus {other.name}" for other in others]
        for title, scores in zip(titles, [*self.scores, *self.differences], strict=True):
            console.out(title, style="bold", highlight=False)
            console.print(as_table(scores))
        if self.changed is not None:
            console.out(
                f"{self.changed} of {len(self.cases)} questions had their context changed.", highlight=False
            )
        console.out("In brackets: 95% intervals, bootstrapped over paragraphs.", highlight=False)


def score_readers(
    readers: Sequence[Answerer],
    cases: Sequence[Case],
    worst_case: bool = False,
    seed: int = 0,
    track: Track = untracked,
) -> Evaluation:
    marks = [mark_cases(reader, cases, track) for reader in readers]
    sheets = [mark_sheet(cases, own, worst_case) for own in marks]
    scores = [estimate_scores(sheet, seed) for sheet in sheets]
    differences = [estimate_scores(subtract(sheets[0], sheet), seed) for sheet in sheets[1:]]
    return Evaluation(cases, readers, marks, scores, differences, seed)


def as_json(node: Estimate | dict[str, Any]) -> dict[str, Any]:
    if isinstance(node, Estimate):
        return {
            name: None if math.isnan(value) else round(value, 4) for name, value in node._asdict().items()
        }
    return {name: as_json(child) for name, child in node.items()}


def as_table(scores: Scores) -> Table:
    table = Table("questions", "text", box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for heading in ("n", "exact match", "F1"):
        table.add_column(heading, justify="right", overflow="fold")
    for subset, texts in scores.items():
        for text, row in texts.items():
            label = subset.replace("_", " ") if text == "clean" else ""
            table.add_row(label, text, str(row["f1"].n), as_text(row["exact"]), as_text(row["f1"]))
    return table


def as_text(estimate: Estimate) -> str:
    interval = "" if math.isnan(estimate.low) else f" ({estimate.low:.1f}, {estimate.high:.1f})"
    return f"{estimate.mean:.2f}{interval}"
