"""What each arm of robustness.py trains on: the same questions, each clean or as one copy."""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from recipes.studies.rows import write_rows
from tta_edit import InputError, Mutation, Mutator
from tta_edit.adversary.storage import find_folder, weights_digest
from tta_edit.api.arguments import grouped
from tta_edit.data.load import load_paragraphs
from tta_edit.data.records import moved
from tta_edit.hardening.settings import Mix
from tta_edit.labels.examples import Paragraph, Question

#: For the arms that train on `augment`'s copies, the settings of their `Mutator`.
MUTATORS: dict[str, dict[str, Any]] = {
    "addsent": {"kinds": ["distractor"], "forms": ["addsent"]},
    "augment": {},
    "uniform": {"at_random": True},
}
#: The train part has 5%, too few to show whether a reader still abstains.
UNANSWERABLE_SHARE = 1 / 8
QUESTIONS_A_PARAGRAPH = 4


def base_questions(data: Path, count: int) -> list[Paragraph]:
    """From the train part's shortest paragraphs, which cost two thirds as much as the others to train on."""
    rng = random.Random(0)
    paragraphs = [
        replace(p, questions=_unanswerable_first(p, rng)[:QUESTIONS_A_PARAGRAPH])
        for p in sorted(load_paragraphs(data / "squad2-train-part.json"), key=lambda p: len(p.context))
    ]
    unanswerable = round(UNANSWERABLE_SHARE * count)
    first = _filled([p for p in paragraphs if not p.questions[0].answers], unanswerable, _is_unanswerable)
    rest = [p for p in paragraphs if p.questions[0].answers]
    chosen = _filled([*first, *rest], count, lambda _: True)
    return rng.sample(chosen, len(chosen))


def _is_unanswerable(question: Question) -> bool:
    return not question.answers


def _unanswerable_first(paragraph: Paragraph, rng: random.Random) -> tuple[Question, ...]:
    return tuple(sorted(paragraph.questions, key=lambda q: (bool(q.answers), rng.random())))


def _filled(
    paragraphs: Sequence[Paragraph], room: int, counts: Callable[[Question], bool]
) -> list[Paragraph]:
    """The first paragraphs that fit, until they hold `room` of the questions that count."""
    chosen = []
    for paragraph in paragraphs:
        if (own := sum(map(counts, paragraph.questions))) <= room:
            chosen.append(paragraph)
            room -= own
    return chosen


def mix_of(arm: str) -> Mix | None:
    """The settings of an arm such as "harden:anchor_weight=2,leave_out=none". None for the other arms."""
    if arm in ("untuned", "control", *MUTATORS):
        return None
    name, _, settings = arm.partition(":")
    if name != "harden":
        raise InputError(
            f"there is no arm {arm}: choose from untuned, control, {', '.join(MUTATORS)}, harden"
        )
    pairs = (setting.partition("=") for setting in settings.split(",") if setting)
    return grouped({key: value if key == "leave_out" else float(value) for key, _, value in pairs}, Mix)[0]


def file_name(name: str, adversary: str | None) -> str:
    """For an arm's or a test's files. It has no dot, since what follows one would be taken for a suffix."""
    name = name.replace(":", "-").replace(".", "p")
    return f"{name}-{weights_digest(find_folder(adversary))[:8]}" if adversary else name


def training_set(
    arm: str, base: Sequence[Paragraph], seed: int, path: Path, adversary: str | None, workers: int
) -> list[Paragraph]:
    """Made once, since editing is slow."""
    if not path.exists():
        if arm == "control":
            copies = [Mutation(p.context) for p in base for _ in p.questions]
        else:
            edited = Mutator(adversary, **MUTATORS[arm]).guarded_many(base, 1, seed, workers)
            copies = [guarded.mutation for (version,) in edited for guarded in version]
        paragraphs = _copied(copies, base, seed)
        write_rows(paragraphs, draft := path.with_suffix(".part"))
        draft.rename(path)
    # Loading gathers the rows of one context, and every arm is to meet the questions in one order.
    rows = {q.id: Paragraph(p.context, (q,)) for p in load_paragraphs(path) for q in p.questions}
    return [rows[q.id] for p in base for q in p.questions]


def _copied(copies: Sequence[Mutation], base: Sequence[Paragraph], seed: int) -> list[Paragraph]:
    """Three quarters get a copy, or fewer if too few questions can have one."""
    offers = list(zip((question for p in base for question in p.questions), copies, strict=True))
    reached = [question.id for question, mutation in offers if mutation.edits]
    random.Random(seed).shuffle(reached)
    chosen = set(reached[: round(Mix.distractor_share * len(offers))])
    return [
        Paragraph(mutation.text, (moved(question, mutation),))
        if question.id in chosen
        else Paragraph(mutation.source, (question,))
        for question, mutation in offers
    ]
