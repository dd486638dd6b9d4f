"""A reader's profile: each question with one skill's edits alone, and the drop on those texts."""

import math
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from tta_edit.edits.edit import Edit
from tta_edit.edits.joined import PASSAGE_END, TITLE_END, is_joined, passage_at, passage_spans
from tta_edit.edits.mutation import Mutation
from tta_edit.english.terms import terms_of
from tta_edit.evaluation.cases import Case, Settings, Trial, by_paragraph
from tta_edit.evaluation.given_answer import edits_taken, holds
from tta_edit.evaluation.intervals import Estimate, bootstrap
from tta_edit.evaluation.marking import Mark
from tta_edit.kinds.registry import GUARD, find_kind, kind_of
from tta_edit.labels.examples import Paragraph, Question
from tta_edit.labels.grounds import evidence, is_about_text
from tta_edit.labels.targets import shared_facts, targets
from tta_edit.progress import Track
from tta_edit.runtime.forks import worker_count

if TYPE_CHECKING:
    from tta_edit.mutator import Mutator

_SKILLS = {"swap": "rewording", "insert": "rewording", "reorder": "order", "defer": "reference"}
#: How many passages `noise` adds.
ADDED = 3


def skill_of(edit: Edit) -> str:
    skill = kind_of(edit).skill(edit)
    return _SKILLS.get(skill, skill)


def rank_of(skill: str) -> int:
    """Order the profile: the skills that keep the meaning, each form, whole passages, and the user's own."""
    known = [*_SKILLS.values(), *find_kind("distractor").forms, "passage order", "noise", "no evidence"]
    return known.index(skill) if skill in known else len(known)


def add_skill_trials(
    cases: list[Case], paragraphs: list[Paragraph], mutator: "Mutator", settings: Settings, track: Track
) -> list[Case]:
    """Add each skill's trial to a sample of the answerable cases, or of the others if there is none.

    A question gets a skill's text only if one of its edits bears on that question.
    """
    most, seed = settings.profile_questions, settings.seed
    fit = [case for case in cases if case.question.golds] or cases
    groups = by_paragraph(random.Random(seed).sample(fit, min(most, len(fit))))
    chosen = (Paragraph(own[0].context, tuple(case.question for case in own)) for own in groups)
    corpus = Corpus(paragraph.context for paragraph in paragraphs if most)
    done, count = {}, worker_count(settings.workers, len(groups))
    with closing(mutator.guarded_apart_many(chosen, skill_of, seed, count)) as edited:
        for own, versions in zip(track(groups, "Editing for the profile"), edited, strict=True):
            for number, case in enumerate(own):
                trials = list(case.trials)
                for skill, version in versions.items():
                    mutation = version[number].mutation
                    if any(GUARD.bears_on(edit, case.question, case.context) for edit in mutation.edits):
                        trials.append(Trial(mutation, skill, rank=rank_of(skill)))
                trials += passage_trials(case, corpus, seed)
                done[case.place] = replace(case, trials=tuple(trials))
    return [done.get(case.place, case) for case in cases]


class Corpus:
    """The passages of all the rows, indexed by their words."""

    def __init__(self, contexts: Iterable[str]) -> None:
        self._passages = list(dict.fromkeys(x for one in contexts if is_joined(one) for x in _passages(one)))
        self._having = defaultdict(list)
        for number, text in enumerate(self._passages):
            for word in set(terms_of(text).words):
                self._having[word].append(number)

    def similar_to(self, text: str) -> Iterator[str]:
        """List the passages that share a word with the text, best first. A rare word counts for more."""
        scores = defaultdict[int, float](float)
        for word in dict.fromkeys(terms_of(text).words):
            for number in (found := self._having.get(word, [])):
                scores[number] += math.log(1 + len(self._passages) / len(found))
        return (self._passages[number] for number in sorted(scores, key=lambda number: -scores[number]))


def passage_trials(case: Case, corpus: Corpus, seed: int) -> Iterator[Trial]:
    """Reorder, add and take out passages. An answer such as "yes" is in none, so it gets only the first."""
    question, context, own = case.question, case.context, _passages(case.context)
    if len(own) < 2 or not question.golds or is_about_text(question, context):
        return
    rng, best = random.Random(f"{seed} {question.id}"), targets(question, context)[0]

    def trial(skill: str, passages: list[str], note: str, asked: Question | None = None) -> Trial:
        edit = Edit(skill, 0, len(context), "".join(text + PASSAGE_END for text in passages))
        return Trial(Mutation(context, (edit,)), skill, rank=rank_of(skill), note=note, question=asked)

    start = best.answers[0].start if best.answers else evidence(best, context)[0]
    old = passage_spans(context).index(passage_at(context, start))
    if places := [number for number, text in enumerate(own) if text != own[old]]:
        moved, new = [*own], rng.choice(places)
        moved.insert(new, moved.pop(old))
        yield trial("passage order", moved, f"Passage {old + 1} of {len(own)} was moved to place {new + 1}.")
    if not best.answers:
        return
    similar = (text for text in corpus.similar_to(question.text) if text not in own)
    if added := list(islice((text for text in similar if not _has_answer(text, question)), ADDED)):
        noisy = [*own]
        for text in added:
            noisy.insert(rng.randint(0, len(noisy)), text)
        yield trial("noise", noisy, f"Similar passages were added: {len(added)} to its {len(own)}.")
    if rest := [text for text in own if not _has_answer(text, question)]:
        note = f"The passages with the answer were taken out: {len(own) - len(rest)} of {len(own)}."
        yield trial("no evidence", rest, note, replace(question, answers=(), keep=(), accepted=()))


def _passages(context: str) -> list[str]:
    return [context[start:end] for start, end in passage_spans(context)]


def _has_answer(text: str, question: Question) -> bool:
    """Whether the text has the answer, in any case or in part: "Savery" for "Thomas Savery"."""
    is_quoted = any(answer.text in text for answer in question.answers)
    return is_quoted or holds(text, question.golds) or bool(shared_facts(question, text))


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
