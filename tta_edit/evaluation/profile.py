"""Where a reader fails: for each skill, what that skill's edits alone take from it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from tta_edit.edits.edit import Edit
from tta_edit.edits.joined import PASSAGE_END, TITLE_END
from tta_edit.edits.mutation import Mutation
from tta_edit.evaluation.cases import Case, Skill, Trial
from tta_edit.evaluation.containment import edits_taken
from tta_edit.evaluation.intervals import Estimate, bootstrap
from tta_edit.evaluation.marking import Mark
from tta_edit.evaluation.scoring import metrics_of

#: A reader is wordy if its clean answers contain the gold one this much more often than F1 shows.
WORDY_FROM = 0.05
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


class Pair(NamedTuple):
    case: Case
    trial: Trial
    before: Mark
    after: Mark

    def drop(self, metric: str) -> float:
        return getattr(self.before, metric) - getattr(self.after, metric)


def fair_metric(cases: Sequence[Case], by_case: Sequence[list[Mark]]) -> str:
    """The user's own, or else F1, unless the reader is so wordy that F1 hides whether it is right."""
    if by_case[0][0].custom is not None:
        return "custom"
    clean = [own[0] for case, own in zip(cases, by_case, strict=True) if case.question.golds]
    hidden = sum(one.contains - one.f1 for one in clean if one.is_written)
    return "contains" if hidden > WORDY_FROM * len(clean) else "f1"


def profile_of(
    cases: Sequence[Case], by_case: Sequence[list[Mark]], metric: str, seed: int = 0
) -> dict[str, SkillScore]:
    pairs: dict[Skill, list[Pair]] = defaultdict(list)
    for case, (before, *others) in zip(cases, by_case, strict=True):
        for trial, after in zip(case.trials, others, strict=True):
            if trial.skill:
                pairs[trial.skill].append(Pair(case, trial, before, after))
    return {skill.name: _scored(pairs[skill], metric, seed) for skill in sorted(pairs)}


def _scored(pairs: Sequence[Pair], metric: str, seed: int) -> SkillScore:
    groups, each = [pair.case.original[0] for pair in pairs], 100 / len(pairs)
    offers = any(edit.changes for pair in pairs for edit in pair.trial.mutation.edits)
    failures = [pair for pair in pairs if pair.drop(metric) >= FAILED_FROM]
    plainest = min(
        failures,
        key=lambda pair: (not pair.after.took_false, -pair.drop(metric), len(pair.case.context)),
        default=None,
    )
    return SkillScore(
        len(pairs),
        {
            name: bootstrap((100 * pair.drop(name) for pair in pairs), groups, seed)
            for name in metrics_of(pairs[0].before)
        },
        each * sum(pair.after.took_false for pair in pairs) if offers else None,
        each * sum(bool(pair.before.text) and not pair.after.text for pair in pairs),
        _example(plainest) if plainest else None,
    )


def _example(pair: Pair) -> Example:
    question, mutation = pair.trial.question or pair.case.question, pair.trial.mutation
    taken = edits_taken(pair.after.text, mutation.edits, question, mutation.source)
    edit = taken[0] if taken else pair.trial.bearing or mutation.edits[0]
    return Example(
        question.id,
        question.text,
        pair.trial.note or excerpt_of(mutation, edit),
        question.golds,
        pair.before.reply,
        pair.after.reply,
    )


def excerpt_of(mutation: Mutation, edit: Edit) -> str:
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
