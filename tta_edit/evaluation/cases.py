"""Choosing the questions to score, and mutating their contexts."""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

from tta_edit.data.ids import COPY_SUFFIX
from tta_edit.labels.examples import Paragraph, Question

if TYPE_CHECKING:
    from tta_edit.mutator import Mutator

Subset = Literal["answerable", "unanswerable"]
#: Wraps the steps of a long job, which it is given with the job's name, to show progress.
Track = Callable[[Sequence[Any], str], Iterable[Any]]
#: The number of a paragraph, and of a question in it.
Place = tuple[int, int]


def untracked(steps: Sequence[Any], _job: str) -> Iterable[Any]:
    return steps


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
    originals = find_originals({place: question.id for place, question in questions.items()})
    units = originals if whole_families else {place: place for place in questions}
    chosen = set(units.values())
    if max_questions is not None and max_questions < len(chosen):
        chosen = set(random.Random(seed).sample(sorted(chosen), max_questions))
    return [
        Case(question, paragraphs[place[0]].context, place, originals[place])
        for place, question in questions.items()
        if units[place] in chosen
    ]


def find_originals(ids: Mapping[Place, str]) -> dict[Place, Place]:
    """A copy's id is its original's id, a hyphen and a suffix.

    Copies from `augment --no-originals` have none in the file: they share a place that holds no question.
    """
    places = {name: place for place, name in ids.items()}
    absent: dict[str, Place] = {}
    originals = {}
    for place, name in ids.items():
        stems = (name[: hyphen.start()] for hyphen in re.finditer("-", name))
        original = next((places[stem] for stem in stems if stem in places), None)
        if original is None and COPY_SUFFIX.search(name):
            original = absent.setdefault(COPY_SUFFIX.sub("", name), (place[0], -1 - place[1]))
        originals[place] = original or place
    return originals


def mutate_cases(
    cases: Sequence[Case],
    paragraphs: Sequence[Paragraph],
    mutator: "Mutator",
    variants: int = 1,
    seed: int = 0,
    track: Track = untracked,
) -> list[Case]:
    """Give each case the contexts that `augment` would write for it, or its own if there are none."""
    by_paragraph = defaultdict(list)
    for case in cases:
        by_paragraph[case.place[0]].append(case)
    done = []
    for number in track(list(by_paragraph), "Editing"):
        # The whole paragraph goes in, so that a subset of its questions meets the same edits as all would.
        versions = mutator.guarded(paragraphs[number], variants=variants, seed=seed)
        for case in by_paragraph[number]:
            contexts = tuple(version[case.place[1]].mutation.text for version in versions)
            done.append(replace(case, mutated=contexts or (case.context,)))
    return done
