"""Scoring readers on cases, and the result that users get."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from tta_edit.edits.joined import readable
from tta_edit.evaluation.cases import CLEAN, Case, Place
from tta_edit.evaluation.marking import Mark, mark_groups, with_false_answers
from tta_edit.evaluation.printing import summary, verdict_of
from tta_edit.evaluation.profile import MarkedTrial
from tta_edit.evaluation.scoring import LeftOut, Scoreboard, numbered
from tta_edit.models.protocol import Answerer
from tta_edit.progress import Track, untracked

if TYPE_CHECKING:
    import pandas

FORMAT_VERSION = 1
#: The user's own metric: from a question, a reply and the gold answers to a score from 0 to 1.
CachedMetric = Callable[[str, str, tuple[str, ...]], float]


class Evaluation(Scoreboard):
    """The scores and verdict that `evaluate` returns.

    It prints as the command does. Its lists go by reader. Mutated text is the first adversary's, except in
    `rivals`.

    Attributes:
        verdict: A line for each reader and each comparison, or None without an adversary.
        scores: For each reader, an `Estimate` by questions, text and metric, such as
            `scores[0]["overall"]["clean"]["f1"]`.
        differences: The first reader's scores minus each later one's.
        metrics: What each reader's verdict goes by: "f1", "contains" for a wordy one, or the user's "custom".
        drops: For each reader, the points that its verdict says it loses.
        profiles: For each reader, its results by skill.
        rivals: The later adversaries' scores.
        cut_short: How many of each reader's replies ran into the limit on their length.
        changed: How many questions met a changed context. This and the next two need an adversary.
        probed: How many of the verdict's questions met a probe.
        untested: How many of them met none because their answer is in a table, a step or the like.
    """

    @property
    def verdict(self) -> str | None:
        return "\n".join(verdict_of(self)) or None

    @property
    def drops(self) -> list[float]:
        pairs = zip(self.scores, self.metrics, strict=True)
        return [scores[self.subset]["drop"][metric].mean for scores, metric in pairs]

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

    def rows(self) -> Iterator[dict[str, Any]]:
        """Give a row for each reader, question and text. Scores are in points out of 100."""
        for name, marked in zip(self.names, self.marks, strict=True):
            for case, trial, _, mark in marked:
                yield {
                    "reader": name,
                    "id": case.question.id,
                    "text": trial.label,
                    "adversary": None if trial.label == CLEAN else self.adversaries[trial.adversary],
                    "question": case.question.text,
                    "context": readable(trial.mutation.text),
                    "golds": (trial.question or case.question).golds,
                    "answer": mark.text,
                    "reply": mark.reply,
                    **{metric: 100 * getattr(mark, metric) for metric in self.scored_by},
                    "took_false": mark.took_false,
                }

    def to_pandas(self) -> "pandas.DataFrame":
        """List every answer in a data frame.

        Returns:
            A row for each reader, question and text. Scores are in points out of 100.
        """
        import pandas

        return pandas.DataFrame(self.rows())

    def __repr__(self) -> str:
        return summary(self)


def score_readers(
    readers: Sequence[Answerer],
    cases: Sequence[Case],
    worst_case: bool = False,
    seed: int = 0,
    track: Track = untracked,
    adversaries: Sequence[str] = (),
    metric: CachedMetric | None = None,
) -> Evaluation:
    """Ask each reader on every text of the cases. `adversaries` names those that made the trials."""
    marks: list[dict[Place, list[MarkedTrial]]] = []
    left_out: list[LeftOut] = []
    for reader, name in zip(readers, numbered([reader.name for reader in readers]), strict=True):
        answered, reasons = mark_groups(reader, {case.place: case.asked for case in cases}, track)
        for reason in dict.fromkeys(reasons.values()):
            ids = [case.question.id for case in cases if reasons.get(case.place) == reason]
            left_out.append(LeftOut(name, reason, ids))
        cases = [case for case in cases if case.place in answered]
        steps = track(cases, "Scoring") if metric else cases
        marks.append({case.place: list(_marked_trials(case, answered[case.place], metric)) for case in steps})
    kept = [[one for case in cases for one in marked[case.place]] for marked in marks]
    return Evaluation(cases, readers, kept, adversaries, left_out, worst_case, seed)


def _marked_trials(case: Case, marks: list[Mark], metric: CachedMetric | None) -> Iterator[MarkedTrial]:
    """Add to each mark the user's score, and whether the reader took a false answer."""
    for trial, mark in zip(case.clean_and_trials, marks, strict=True):
        if metric:
            # Where there is no gold answer, only declining is right, and the metric is not asked.
            golds = tuple((trial.question or case.question).golds)
            score = metric(case.question.text, mark.text, golds) if golds else mark.contains
            mark = mark._replace(custom=score)
        if trial.label == CLEAN:
            before = mark
        yield MarkedTrial(case, trial, before, with_false_answers(mark, case.question, trial.mutation))


def as_json(node: Any) -> Any:
    if isinstance(node, float):
        return None if math.isnan(node) else round(node, 4)
    if hasattr(node, "_asdict"):
        return as_json(node._asdict())
    if isinstance(node, dict):
        return {name: as_json(child) for name, child in node.items()}
    return list(map(as_json, node)) if isinstance(node, list | tuple) else node
