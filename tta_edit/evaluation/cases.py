"""Choosing the questions to score, and mutating their contexts."""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from tta_edit.data.ids import find_originals
from tta_edit.edits.mutation import Mutation
from tta_edit.labels.examples import Paragraph, Question
from tta_edit.progress import Track, untracked

if TYPE_CHECKING:
    from tta_edit.mutator import Mutator

Subset = Literal["answerable", "unanswerable"]
#: The number of a paragraph, and of a question in it.
Place = tuple[int, int]


@dataclass(frozen=True)
class Case:
    """A question to score. `original` is the question of which it is an attacked copy, or its own place."""

    question: Question
    context: str
    place: Place
    original: Place
    mutated: tuple[str, ...] = ()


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
        if only is None or bool(question.answers) == (only == "answerable")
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
    return [
        [version[number].mutation for version in versions] or [Mutation(paragraph.context)]
        for number in range(len(paragraph.questions))
    ]


def mutate_cases(
    cases: Sequence[Case],
    paragraphs: Sequence[Paragraph],
    mutator: "Mutator",
    variants: int = 1,
    seed: int = 0,
    track: Track = untracked,
) -> list[Case]:
    by_paragraph = defaultdict(list)
    for case in cases:
        by_paragraph[case.place[0]].append(case)
    done = []
    for number in track(list(by_paragraph), "Editing"):
        # The whole paragraph goes in, so that a subset of its questions meets the same edits as all would.
        mutations = mutations_by_question(mutator, paragraphs[number], variants, seed)
        for case in by_paragraph[number]:
            done.append(replace(case, mutated=tuple(one.text for one in mutations[case.place[1]])))
    return done
