"""Where a reader fails: its drop under each skill's edits alone."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from tta_edit.edits.edit import Edit
from tta_edit.edits.joined import PASSAGE_END, TITLE_END
from tta_edit.edits.mutation import Mutation
from tta_edit.evaluation.cases import Case, Trial
from tta_edit.evaluation.given_answer import edits_taken
from tta_edit.evaluation.intervals import Estimate, bootstrap
from tta_edit.evaluation.marking import Mark
from tta_edit.kinds.registry import GUARD

#: A failure takes at least this much from an answer's score.
FAILED_FROM = 0.5
#: The most characters that an excerpt shows on each side of its edit.
_AROUND = 40


class Example(NamedTuple):
    id: str
    question: str
    #: The edit in [[brackets]], among its neighbouring words; or what was done with the passages.
    excerpt: str
    golds: list[str]
    #: The reply on the clean text, and on the edited one.
    before: str
    after: str


class SkillScore(NamedTuple):
    """Over the `n` questions that the skill reached. All are in points out of 100."""

    n: int
    #: By metric.
    drop: dict[str, Estimate]
    #: None for a skill that offers no false answer.
    took_false: float | None
    #: How often it answered on the clean text and gave no answer on the edited one.
    gave_up: float
    example: Example | None


class MarkedTrial(NamedTuple):
    """A reader's marks for one question: on the clean text, and in one trial."""

    case: Case
    trial: Trial
    before: Mark
    after: Mark

    def drop(self, metric: str) -> float:
        return getattr(self.before, metric) - getattr(self.after, metric)


def profile_of(
    marked: Sequence[MarkedTrial], metrics: Sequence[str], main_metric: str, seed: int
) -> dict[str, SkillScore]:
    """Score one reader on each skill. Its failing examples go by `main_metric`."""
    by_skill = defaultdict(list)
    for one in marked:
        if one.trial.rank is not None:
            by_skill[one.trial.rank, one.trial.label].append(one)
    profile = {}
    for (_, skill), own in sorted(by_skill.items()):
        groups, each = [one.case.original[0] for one in own], 100 / len(own)
        offers = any(edit.changes for one in own for edit in one.trial.mutation.edits)
        profile[skill] = SkillScore(
            n=len(own),
            drop={name: bootstrap((100 * one.drop(name) for one in own), groups, seed) for name in metrics},
            took_false=each * sum(one.after.took_false for one in own) if offers else None,
            gave_up=each * sum(bool(one.before.text) and not one.after.text for one in own),
            example=_example(own, main_metric),
        )
    return profile


def _example(marked: Sequence[MarkedTrial], metric: str) -> Example | None:
    """Choose the plainest failure: one that took a false answer, lost most, and has a short context."""
    if not (failures := [one for one in marked if one.drop(metric) >= FAILED_FROM]):
        return None
    failures.sort(key=lambda one: (not one.after.took_false, -one.drop(metric), len(one.case.context)))
    case, trial, before, after = failures[0]
    question, mutation = trial.question or case.question, trial.mutation
    taken = edits_taken(after.text, mutation.edits, question, case.context)
    bearing = (edit for edit in mutation.edits if GUARD.bears_on(edit, question, case.context))
    excerpt = trial.note or excerpt_of(mutation, taken[0] if taken else next(bearing))
    return Example(question.id, question.text, excerpt, question.golds, before.reply, after.reply)


def excerpt_of(mutation: Mutation, edit: Edit) -> str:
    """Show an edit in [[brackets]], among its neighbouring words."""
    text, (start, end) = mutation.text, mutation.locate(edit)
    if edit.is_probe and edit.layout:  # From the stand-in to the words that name the phrase, or the reverse.
        own = [piece for piece in mutation.pieces if piece.edit == edit]
        start, end = min(start, own[0].offset), max(end, own[-1].offset + len(own[-1].text))
    words = text[start:end].strip()
    start = text.index(words, start)
    before = text[:start].rpartition(PASSAGE_END)[2].rpartition(TITLE_END)[2]
    after = text[start + len(words) :].partition(PASSAGE_END)[0]
    if edit.to is None and not edit.is_addition:
        words = f"{mutation.source[edit.start : edit.end]} -> {words}"
    elif edit.is_probe and edit.layout and len(words) > 5 * _AROUND:
        words = f"{words[: 2 * _AROUND].rpartition(' ')[0]} ... {words[-2 * _AROUND :].partition(' ')[2]}"
    if len(before) > _AROUND:
        before = "... " + before[-_AROUND:].partition(" ")[2]
    if len(after) > _AROUND:
        after = after[:_AROUND].rpartition(" ")[0] + " ..."
    return f"{before}[[{words}]]{after}"
