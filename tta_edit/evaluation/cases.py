"""Choosing the questions to score, and mutating their contexts."""

import random
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal, NamedTuple

from tta_edit.data.ids import digest, find_originals
from tta_edit.edits.edit import Edit
from tta_edit.edits.mutation import Mutation
from tta_edit.guard import Guarded, bears_on
from tta_edit.kinds.registry import is_aimed
from tta_edit.labels.examples import Paragraph, Question
from tta_edit.progress import Track, untracked
from tta_edit.runtime.forks import worker_count

if TYPE_CHECKING:
    from tta_edit.mutator import Mutator

Subset = Literal["answerable", "unanswerable"]
#: The number of a paragraph, and of a question in it.
Place = tuple[int, int]
#: How many questions a profile covers, unless the user says.
PROFILE_QUESTIONS = 500


class Skill(NamedTuple):
    #: Its place in the table.
    rank: int
    name: str


class Trial(NamedTuple):
    """An edited text for one question: an adversary's mutation, or its edits of one skill alone."""

    mutation: Mutation
    adversary: int = 0
    skill: Skill | None = None
    #: With a skill, an edit that bears on the question.
    bearing: Edit | None = None
    #: Why an adversary's mutation has no probe for the question.
    no_probe: str | None = None
    #: For a skill that moves whole passages: what it did, and the question if its label has changed.
    note: str = ""
    question: Question | None = None

    def is_variant_of(self, adversary: int) -> bool:
        return self.skill is None and self.adversary == adversary


@dataclass(frozen=True)
class Case:
    """A question to score. `original` is the question of which it is an attacked copy, or its own place."""

    question: Question
    context: str
    place: Place
    original: Place
    trials: tuple[Trial, ...] = ()

    @property
    def mutated(self) -> tuple[str, ...]:
        """The first adversary's texts."""
        return tuple(trial.mutation.text for trial in self.trials if trial.is_variant_of(0))

    @property
    def met_probe(self) -> bool:
        """Whether the first adversary made a probe, or another invention, that bears on the question."""
        edits = (edit for trial in self.trials if trial.is_variant_of(0) for edit in trial.mutation.edits)
        probes = (edit for edit in edits if is_aimed(edit))
        return any(bears_on(edit, self.question, self.context) for edit in probes)

    @property
    def asked(self) -> list[tuple[str, Question]]:
        """The clean text, then each trial's. An id is made from its text, so no prediction fits another."""

        def question_on(text: str, question: Question) -> Question:
            if text == self.context:
                return question
            return replace(question, id=f"{question.id}-tta{int.from_bytes(digest(text)[:4])}")

        tried = ((trial.mutation.text, trial.question or self.question) for trial in self.trials)
        return [(text, question_on(text, one)) for text, one in ((self.context, self.question), *tried)]


def choose_cases(
    paragraphs: Sequence[Paragraph],
    only: Subset | None = None,
    max_questions: int | None = None,
    seed: int = 0,
    whole_families: bool = False,
) -> list[Case]:
    """With `whole_families`, `max_questions` counts originals, and each brings all of its copies."""
    questions = {
        (number, position): question
        for number, paragraph in enumerate(paragraphs)
        for position, question in enumerate(paragraph.questions)
        if only is None or bool(question.golds) == (only == "answerable")
    }
    originals = original_places(questions)
    units = originals if whole_families else {place: place for place in questions}
    chosen = set(units.values())
    if max_questions is not None and max_questions < len(chosen):
        chosen = set(random.Random(seed).sample(sorted(chosen), max_questions))
    return [
        Case(question, paragraphs[place[0]].context, place, originals[place])
        for place, question in questions.items()
        if units[place] in chosen
    ]


def original_places(questions: Mapping[Place, Question]) -> dict[Place, Place]:
    """Copies from `augment --no-originals` have no original: they share a place that holds no question."""
    originals = find_originals(questions.values())
    places = {question.id: place for place, question in questions.items()}
    return {
        place: places.setdefault(originals[q.id], (place[0], -1 - place[1])) if q.id in originals else place
        for place, q in questions.items()
    }


def mutations_by_question(
    mutator: "Mutator", paragraph: Paragraph, variants: int = 1, seed: int = 0
) -> list[list[Mutation]]:
    """For each question, the texts that `augment` would write for it, or its own if there are none."""
    versions = mutator.guarded(paragraph, variants=variants, seed=seed)
    return [[one.mutation for one in own] for own in _by_question(paragraph, versions)]


def _by_question(paragraph: Paragraph, versions: list[list[Guarded]]) -> list[list[Guarded]]:
    return [
        [version[number] for version in versions] or [Guarded(Mutation(paragraph.context), ())]
        for number in range(len(paragraph.questions))
    ]


def mutate_cases(
    cases: Sequence[Case],
    paragraphs: Sequence[Paragraph],
    mutator: "Mutator",
    variants: int = 1,
    seed: int = 0,
    track: Track = untracked,
    adversary: int = 0,
    workers: int | None = 1,
) -> list[Case]:
    """The cases with a trial for each variant. `adversary` is the mutator's number among those compared."""
    done, groups = [], by_paragraph(cases)
    # The whole paragraph goes in, so that a subset of its questions meets the same edits as all would.
    whole = [paragraphs[own[0].place[0]] for own in groups]
    with closing(mutator.guarded_many(whole, variants, seed, worker_count(workers, len(whole)))) as edited:
        for own, paragraph, versions in zip(track(groups, "Editing"), whole, edited, strict=True):
            texts = _by_question(paragraph, versions)
            for case in own:
                trials = (Trial(x.mutation, adversary, no_probe=x.no_probe) for x in texts[case.place[1]])
                done.append(replace(case, trials=(*case.trials, *trials)))
    return done


def by_paragraph(cases: Iterable[Case]) -> list[list[Case]]:
    groups = defaultdict(list)
    for case in cases:
        groups[case.place[0]].append(case)
    return list(groups.values())
