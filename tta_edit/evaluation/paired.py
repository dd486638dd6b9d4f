"""Two readers side by side on several tests: figures alone, with none of the texts."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, Self

from tta_edit.evaluation.cases import Case
from tta_edit.evaluation.intervals import Estimate
from tta_edit.evaluation.printing import INTERVALS, Line, as_text, table
from tta_edit.evaluation.result import as_json, score_readers
from tta_edit.models.protocol import Answerer
from tta_edit.progress import Track, untracked

HALVES = ("answerable", "unanswerable")
DIFFERENCE = "difference"
#: By test, half and metric, in points.
Figures = dict[str, dict[str, dict[str, Estimate]]]


class Comparison(dict[str, Figures]):
    """The first reader's figures, the second's, and the second's minus the first's."""

    def to_dict(self) -> dict[str, Any]:
        return as_json(self)

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Self:
        def restored(node: dict[str, Any]) -> Any:
            if "mean" in node:
                return Estimate._make(math.nan if node[x] is None else node[x] for x in Estimate._fields)
            return {name: restored(child) for name, child in node.items()}

        return cls(restored(fields))

    def table(self, titles: Mapping[str, str]) -> str:
        """Lay out the F1 of each test, under the title given for it."""
        lines: list[Line] = [["F1", "n", *self]]
        tests = self[DIFFERENCE]
        halves = [half for half in HALVES if any(half in own for own in tests.values())]
        for half in halves:
            if len(halves) > 1:
                lines.append(f"{half} questions")
            for test in (test for test in tests if half in tests[test]):
                row = [figures[test][half]["f1"] for figures in self.values()]
                lines.append([titles.get(test, test), str(row[0].n), *map(as_text, row)])
        return f"{table(lines)}\n\n{INTERVALS} The differences are paired."

    def __repr__(self) -> str:
        return self.table({})


def compare(
    readers: Mapping[str, Answerer], tests: Mapping[str, Sequence[Case]], seed: int, track: Track = untracked
) -> Comparison:
    """Score two named readers on each test. A case is scored on its own context, with no further edits."""
    first, second = readers
    columns = Comparison({first: {}, second: {}, DIFFERENCE: {}})
    for test in track(tests, "Scoring"):
        result = score_readers([readers[second], readers[first]], tests[test], seed=seed)
        found = (*result.scores, *result.differences)
        for name, scores in zip((second, first, DIFFERENCE), found, strict=True):
            columns[name][test] = {
                half: {metric: scores[half]["clean"][metric] for metric in ("exact", "f1")}
                for half in HALVES
                if half in scores
            }
    return columns
