"""An evaluation's result, and how it is reached."""

import io
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from rich.console import Console

from tta_edit.errors import InputError
from tta_edit.evaluation import printing
from tta_edit.evaluation.cases import Case, Place
from tta_edit.evaluation.marking import Mark
from tta_edit.evaluation.profile import SkillScore, fair_metric, profile_of
from tta_edit.evaluation.rows import Row, answer_rows
from tta_edit.evaluation.scoring import MarkSheet, Scores, estimate_scores, mark_cases, mark_sheet, subtract
from tta_edit.evaluation.user_metric import UserMetric
from tta_edit.evaluation.verdict import main_subset, verdict_of
from tta_edit.labels.targets import UNTOUCHED
from tta_edit.models.protocol import Answerer
from tta_edit.progress import Track, untracked

if TYPE_CHECKING:
    import pandas

FORMAT_VERSION = 1


class LeftOut(NamedTuple):
    """Questions that a reader failed on. No reader is scored on them, so that all stay paired."""

    reader: str
    reason: str
    ids: list[str]


class Rival(NamedTuple):
    """A later adversary. By reader: its scores, and the first adversary's minus those."""

    name: str
    scores: list[Scores]
    differences: list[Scores]


@dataclass(frozen=True, repr=False)
class Evaluation:
    """The scores and verdict that `evaluate` returns.

    It prints as the command does. Its lists go by reader. Mutated text is the first adversary's, except in
    `rivals`.

    Args:
        cases: The questions that were scored, each with its texts.
        readers: The readers.
        marks: Their marks, by reader and case, as `mark_cases` gives them.
        adversaries: The adversaries' names.
        left_out: The questions that a reader failed on, with the reasons. No reader is scored on them.
        worst_case: Whether to add each question's lowest score over its attacked copies.
        seed: Fixes the intervals.

    Attributes:
        verdict: A line for each reader and each comparison, or None without an adversary.
        scores: For each reader, an `Estimate` by questions, text and metric, such as
            `scores[0]["overall"]["clean"]["f1"]`.
        differences: The first reader's scores minus each later one's.
        drops: For each reader, the points that its verdict says it loses.
        untested: How many questions met no probe because their answer is in a table, a step or the like.
        profiles: For each reader, its results by skill.
        rivals: The later adversaries' scores.
    """

    cases: Sequence[Case]
    readers: Sequence[Answerer]
    marks: Sequence[list[list[Mark]]]
    adversaries: Sequence[str] = ()
    left_out: Sequence[LeftOut] = ()
    worst_case: bool = False
    seed: int = 0

    @property
    def names(self) -> list[str]:
        return numbered([reader.name for reader in self.readers])

    @cached_property
    def scores(self) -> list[Scores]:
        return [estimate_scores(sheet, self.seed) for sheet in self._sheets(0)]

    @cached_property
    def differences(self) -> list[Scores]:
        """The first reader's scores minus each later reader's."""
        first, *others = self._sheets(0)
        return [estimate_scores(subtract(first, sheet), self.seed) for sheet in others]

    @cached_property
    def rivals(self) -> list[Rival]:
        first = self._sheets(0)
        return [
            Rival(
                name,
                [estimate_scores(sheet, self.seed) for sheet in self._sheets(number)],
                [estimate_scores(gap, self.seed) for gap in map(subtract, first, self._sheets(number))],
            )
            for number, name in enumerate(self.adversaries[1:], 1)
        ]

    @cached_property
    def metrics(self) -> list[str]:
        """What each reader's verdict goes by: "f1", "contains" for a wordy one, or the user's "custom"."""
        return [fair_metric(self.cases, own) for own in self.marks]

    @cached_property
    def profiles(self) -> list[dict[str, SkillScore]]:
        pairs = zip(self.marks, self.metrics, strict=True)
        return [profile_of(self.cases, own, metric, self.seed) for own, metric in pairs]

    @property
    def verdict(self) -> str | None:
        """A line for each reader and each comparison, or None if there was no adversary."""
        return "\n".join(verdict_of(self)) if self.adversaries else None

    @property
    def changed(self) -> int | None:
        """How many questions met a changed context, or None if there was no adversary."""
        if not self.adversaries:
            return None
        return sum(set(case.mutated) != {case.context} for case in self.cases)

    @cached_property
    def probed(self) -> int | None:
        """How many of the verdict's questions met a probe, or None if there was no adversary."""
        if not self.adversaries:
            return None
        return sum(case.met_probe for case in self._judged)

    @property
    def untested(self) -> int | None:
        """How many of them met none because their answer is in a table, a step or the like."""
        if not self.adversaries:
            return None
        return sum(case.trials[0].no_probe == UNTOUCHED and not case.met_probe for case in self._judged)

    @property
    def drops(self) -> list[float]:
        """The points that each reader loses, as its verdict gives them. There must be an adversary."""
        pairs = zip(self.scores, self.metrics, strict=True)
        return [scores[main_subset(scores)]["drop"][metric].mean for scores, metric in pairs]

    @property
    def _judged(self) -> list[Case]:
        answerable = main_subset(self.scores[0]) == "answerable"
        return [case for case in self.cases if bool(case.question.golds) == answerable]

    @property
    def cut_short(self) -> list[int]:
        """How many of each reader's replies ran into the limit on their length, and were scored so."""
        return [
            len(
                {
                    (case.place, text)
                    for case, own in zip(self.cases, by_case, strict=True)
                    for (text, _), one in zip(case.asked, own, strict=True)
                    if one.is_cut
                }
            )
            for by_case in self.marks
        ]

    def _sheets(self, adversary: int) -> list[MarkSheet]:
        return [mark_sheet(self.cases, own, self.worst_case, adversary) for own in self.marks]

    def to_dict(self) -> dict[str, Any]:
        """Convert the scores to plain data.

        Returns:
            What `tta-edit evaluate --json` prints.
        """
        names = self.names
        own = zip(names, self.readers, self.scores, self.metrics, self.profiles, self.cut_short, strict=True)
        result = {
            "version": FORMAT_VERSION,
            "seed": self.seed,
            "questions": len(self.cases),
            "changed": self.changed,
            "probed": self.probed,
            "untested": self.untested,
            "verdict": self.verdict,
            "left_out": self.left_out,
            "adversaries": self.adversaries,
            "readers": [
                {"name": name, "can_abstain": reader.can_abstain, "scores": scores}
                | {"metric": metric, "profile": profile, "cut_short": cut}
                for name, reader, scores, metric, profile, cut in own
            ],
            "differences": [
                {"first": names[0], "second": name, "scores": scores}
                for name, scores in zip(names[1:], self.differences, strict=True)
            ],
            "rivals": [
                {"adversary": rival.name, "reader": name, "scores": scores, "difference": difference}
                for rival in self.rivals
                for name, scores, difference in zip(names, rival.scores, rival.differences, strict=True)
            ],
        }
        return as_json(result)

    def rows(self) -> Iterator[Row]:
        """A row for each reader, question and text. Scores are in points out of 100."""
        for name, by_case in zip(self.names, self.marks, strict=True):
            yield from answer_rows(name, self.cases, by_case, self.adversaries)

    def to_pandas(self) -> "pandas.DataFrame":
        """List every answer in a data frame.

        Returns:
            A row for each reader, question and text. Scores are in points out of 100.
        """
        import pandas

        return pandas.DataFrame(self.rows())

    def __repr__(self) -> str:
        text = io.StringIO()
        self.show(Console(file=text, width=100, force_jupyter=False, force_terminal=False))
        return text.getvalue().rstrip()

    def show(self, console: Console) -> None:
        printing.show(self, console)


def score_readers(
    readers: Sequence[Answerer],
    cases: Sequence[Case],
    worst_case: bool = False,
    seed: int = 0,
    track: Track = untracked,
    adversaries: Sequence[str] = (),
    metric: UserMetric | None = None,
) -> Evaluation:
    """`adversaries` names those that made the cases' trials."""
    marks: list[dict[Place, list[Mark]]] = []
    left_out: list[LeftOut] = []
    for reader, name in zip(readers, numbered([reader.name for reader in readers]), strict=True):
        ids = defaultdict(list)
        marks.append({})
        for case, own in zip(cases, mark_cases(reader, cases, track, metric), strict=True):
            if isinstance(own, str):
                ids[own].append(case.question.id)
            else:
                marks[-1][case.place] = own
        left_out += [LeftOut(name, reason, own) for reason, own in ids.items()]
        if not (cases := [case for case in cases if case.place in marks[-1]]):
            _, reason, (first, *_) = left_out[-1]
            raise InputError(f"{name} can answer no question, such as {first!r}: {reason}")
    kept = [[own[case.place] for case in cases] for own in marks]
    return Evaluation(cases, readers, kept, adversaries, left_out, worst_case, seed)


def numbered(names: Sequence[str]) -> list[str]:
    """Names that repeat, as "<lambda>" may, are told apart by their place."""
    counts = Counter(names)
    return [f"{name} ({number})" if counts[name] > 1 else name for number, name in enumerate(names, 1)]


def as_json(node: Any) -> Any:
    if isinstance(node, float):
        return None if math.isnan(node) else round(node, 4)
    if hasattr(node, "_asdict"):
        return as_json(node._asdict())
    if isinstance(node, dict):
        return {name: as_json(child) for name, child in node.items()}
    return list(map(as_json, node)) if isinstance(node, list | tuple) else node
