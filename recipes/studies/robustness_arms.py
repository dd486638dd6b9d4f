"""What each arm of robustness.py trains on: the same questions, each clean or as one copy."""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from recipes.studies.rows import write_rows
from recipes.studies.study import mutate
from tta_edit import Budget, Edit, Mutation, Mutator
from tta_edit.attacks.addsent import AddSent
from tta_edit.data.load import load_paragraphs
from tta_edit.data.records import moved
from tta_edit.hardening.editors import Editors
from tta_edit.hardening.mixing import mixed
from tta_edit.hardening.settings import Mix
from tta_edit.kinds.distractor.registry import BUILT_IN_FORMS
from tta_edit.labels.examples import Paragraph, Question

#: Gives each of a paragraph's questions a copy, or None.
Copier = Callable[[Paragraph, int], Sequence[Mutation | None]]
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


def augments(mutator: Mutator) -> Copier:
    return lambda paragraph, seed: [mutation for _, mutation in mutate(mutator, [paragraph], seed)]


def attacks(attack: Callable[[str, Question, int], Mutation | None]) -> Copier:
    return lambda paragraph, seed: [attack(paragraph.context, q, seed) for q in paragraph.questions]


def wordnet_swaps() -> Copier:
    """nlpaug's SynonymAug on the text before and after the answer, at our budget's share of words."""
    from recipes.studies.label_stability import MatchedSynonyms

    augmenter = MatchedSynonyms().augmenter
    augmenter.aug_p, augmenter.aug_max = Budget.swap, None

    def edit(context: str, question: Question, seed: int) -> Mutation:
        random.seed(f"{seed} {question.id}")
        spans = [answer.span for answer in question.answers] or [(0, 0)]
        sides = ((0, min(spans)[0]), (max(end for _, end in spans), len(context)))
        edits = (
            Edit("swap", start, end, f" {augmenter.augment(context[start:end])[0]} ")
            for start, end in sides
            if len(context[start:end].split()) > 2
        )
        return Mutation(context, tuple(edits))

    return attacks(edit)


COPIERS: dict[str, Callable[[], Copier]] = {
    "control": lambda: attacks(lambda *_: None),
    "wordnet": wordnet_swaps,
    "uniform": lambda: augments(Mutator.uniform()),
    "augment": lambda: augments(Mutator()),
    "addsent": lambda: attacks(AddSent("random", "varied")),
}
#: Arms with `harden`'s copies.
MIXES = {
    "harden": Mix(),
    **{f"without-{form}": Mix(leave_out=form) for form in BUILT_IN_FORMS if form != Mix.leave_out},
}


def training_set(arm: str, base: Sequence[Paragraph], seed: int, folder: Path) -> list[Paragraph]:
    """Made once, since editing is slow."""
    path = folder / f"{arm}-{seed}.jsonl"
    if not path.exists():
        if arm in MIXES:
            editors = Editors(Mutator(), MIXES[arm], seed)
            paragraphs = mixed(base, editors, path.with_suffix(".sqlite")).paragraphs
        else:
            paragraphs = _copied(COPIERS[arm](), base, seed)
        write_rows(paragraphs, draft := path.with_suffix(".part"))
        draft.rename(path)
    # Loading gathers the rows of one context, and every arm is to meet the questions in one order.
    rows = {q.id: Paragraph(p.context, (q,)) for p in load_paragraphs(path) for q in p.questions}
    return [rows[q.id] for p in base for q in p.questions]


def _copied(copier: Copier, base: Sequence[Paragraph], seed: int) -> list[Paragraph]:
    """Three quarters get a copy, or fewer if too few questions can have one."""
    offers = [(p.context, *pair) for p in base for pair in zip(p.questions, copier(p, seed), strict=True)]
    reached = [question.id for _, question, mutation in offers if mutation and mutation.edits]
    random.Random(seed).shuffle(reached)
    chosen = set(reached[: round(Mix.distractor_share * len(offers))])
    return [
        Paragraph(mutation.text, (moved(question, mutation),))
        if mutation and question.id in chosen
        else Paragraph(context, (question,))
        for context, question, mutation in offers
    ]
