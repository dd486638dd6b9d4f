"""Choosing the questions to score, and mutating their contexts."""

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal, NamedTuple, get_args

from tta_edit.data.ids import digest, find_originals
from tta_edit.edits.mutation import Mutation
from tta_edit.errors import InputError
from tta_edit.flags import RangeChecked, setting
from tta_edit.kinds.registry import GUARD, is_aimed
from tta_edit.labels.examples import Paragraph, Question
from tta_edit.progress import Track, untracked
from tta_edit.runtime.forks import worker_count

if TYPE_CHECKING:
    from tta_edit.mutator import Mutator

Subset = Literal["answerable", "unanswerable"]
#: The number of a paragraph, and of a question in it.
Place = tuple[int, int]
CLEAN, MUTATED = "clean", "mutated"


@dataclass(frozen=True)
class QuestionSettings(RangeChecked):
    """Which questions an evaluation asks, and on how many texts. Each is a flag of `tta-edit evaluate`."""

    only: Subset | None = setting(None, "Score these questions alone.")
    max_questions: int | None = setting(None, "Score a random N.", 1, name="N")
    profile_questions: int = setting(500, "Try each skill alone on a random N of them.", 0, name="N")
    worst_case: bool = setting(False, "Add each question's lowest score over its attacked copies.")
    variants: int = setting(1, "Mutations of each paragraph.", 1, name="N")
    seed: int = setting(0, "Fixes the subset, the edits and the intervals.", name="N")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.only not in (None, *get_args(Subset)):
            raise InputError(f"only is {self.only!r}: give {' or '.join(get_args(Subset))}")


@dataclass(frozen=True)
class Settings(QuestionSettings):
    """`evaluate`'s keywords for questions and edits. For these five, the command has shared flags."""

    strength: str | None = None
    blind: bool = False
    forms: Sequence[str] | None = None
    device: str | None = None
    workers: int | None = 1


class Trial(NamedTuple):
    """One of the texts on which a question is asked."""

    mutation: Mutation
    #: "clean", "mutated" for an adversary's whole mutation, or the one skill that its edits test.
    label: str = MUTATED
    #: The adversary's number among those compared.
    adversary: int = 0
    #: A skill's row in the profile.
    rank: int | None = None
    #: Why an adversary's mutation has no probe for the question.
    no_probe: str | None = None
    #: For a skill that moves whole passages: what it did, and the question if its answer has changed.
    note: str = ""
    question: Question | None = None


@dataclass(frozen=True)
class Case:
    """A question to score. `original` is the question of which it is an attacked copy, or its own place."""

    question: Question
    context: str
    place: Place
    original: Place
    #: Its edited texts.
    trials: tuple[Trial, ...] = ()

    @property
    def subset(self) -> Subset:
        return "answerable" if self.question.golds else "unanswerable"

    @property
    def variants(self) -> list[Mutation]:
        """The first adversary's mutations."""
        return [trial.mutation for trial in self.trials if trial.label == MUTATED and trial.adversary == 0]

    @property
    def mutated(self) -> list[str]:
        """The first adversary's texts."""
        return [mutation.text for mutation in self.variants]

    @property
    def met_probe(self) -> bool:
        """Whether the first adversary made a probe, or another invention, that bears on the question."""
        probes = (edit for mutation in self.variants for edit in mutation.edits if is_aimed(edit))
        return any(GUARD.bears_on(edit, self.question, self.context) for edit in probes)

    @property
    def clean_and_trials(self) -> list[Trial]:
        return [Trial(Mutation(self.context), CLEAN), *self.trials]

    @property
    def asked(self) -> list[tuple[str, Question]]:
        """What a reader is given: the clean text with its question, and then each trial's."""
        return [(trial.mutation.text, self.question_in(trial)) for trial in self.clean_and_trials]

    def question_in(self, trial: Trial) -> Question:
        """On an edited text, its id has that text's digest, so that no prediction fits another text."""
        question, text = trial.question or self.question, trial.mutation.text
        if text == self.context:
            return question
        return replace(question, id=f"{question.id}-tta{int.from_bytes(digest(text)[:4])}")


def choose_cases(
    paragraphs: Sequence[Paragraph],
    only: Subset | None = None,
    max_questions: int | None = None,
    seed: int = 0,
    whole_families: bool = False,
) -> list[Case]:
    """Choose the questions. With `whole_families`, `max_questions` counts originals, with their copies."""
    questions = {
        (number, position): question
        for number, paragraph in enumerate(paragraphs)
        for position, question in enumerate(paragraph.questions)
        if only is None or bool(question.golds) == (only == "answerable")
    }
    originals = find_originals(questions.values())
    places = {question.id: place for place, question in questions.items()}
    cases = []
    for place, question in questions.items():
        # Copies from `augment --no-originals` have no original: they share a place that holds no question.
        original, unused = originals.get(question.id), (place[0], -1 - place[1])
        family = place if original is None else places.setdefault(original, unused)
        cases.append(Case(question, paragraphs[place[0]].context, place, family))
    chosen = {case.original if whole_families else case.place for case in cases}
    if max_questions is not None and max_questions < len(chosen):
        chosen = set(random.Random(seed).sample(sorted(chosen), max_questions))
    return [case for case in cases if (case.original if whole_families else case.place) in chosen]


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
    """Give each case a trial for each text that `augment` would write, or its own text if there is none."""
    done, groups = [], by_paragraph(cases)
    # The whole paragraph goes in, so that a subset of its questions meets the same edits as all would.
    whole = [paragraphs[own[0].place[0]] for own in groups]
    with closing(mutator.guarded_many(whole, variants, seed, worker_count(workers, len(whole)))) as edited:
        for own, versions in zip(track(groups, "Editing"), edited, strict=True):
            for case in own:
                texts = (version[case.place[1]] for version in versions)
                trials = [Trial(text.mutation, MUTATED, adversary, no_probe=text.no_probe) for text in texts]
                trials = trials or [Trial(Mutation(case.context), MUTATED, adversary)]
                done.append(replace(case, trials=(*case.trials, *trials)))
    return done


def by_paragraph(cases: Iterable[Case]) -> list[list[Case]]:
    groups = defaultdict(list)
    for case in cases:
        groups[case.place[0]].append(case)
    return list(groups.values())
