"""The training sets and the test sets of robustness.py."""

import random
from collections.abc import Callable, Sequence
from pathlib import Path

from recipes.studies.rows import write_rows
from recipes.studies.study import Asked
from tta_edit import Budget, Edit, Mutation, Mutator
from tta_edit.attacks.addany import AddAny
from tta_edit.attacks.addsent import AddSent
from tta_edit.attacks.placing import move_distractors
from tta_edit.augmenting.copy_maker import MutatedCopies
from tta_edit.augmenting.job import Job
from tta_edit.data.load import load_paragraphs
from tta_edit.data.records import moved
from tta_edit.evaluation.cases import choose_cases
from tta_edit.evaluation.skills import skill_of
from tta_edit.hardening.editors import Editors
from tta_edit.hardening.mixing import mixed
from tta_edit.hardening.settings import Mix
from tta_edit.kinds.distractor.registry import BUILT_IN_FORMS
from tta_edit.labels.examples import Paragraph, Question
from tta_edit.models.reader import Reader

Perturbation = Callable[[str, Question, int], Mutation | None]
#: The same for every arm but the clean one, and what `augment --variants 3` gives.
CLEAN_SHARE = 0.25
#: The train part has 5%, and dev half.
UNANSWERABLE_SHARE = 0.2


def base_questions(data: Path, count: int) -> list[Paragraph]:
    """One question from each of `count` paragraphs, unanswerable ones up to their share."""
    rng = random.Random(0)
    paragraphs = load_paragraphs(data / "squad2-train-part.json")
    picks = [
        Paragraph(p.context, (min(rng.sample(p.questions, len(p.questions)), key=lambda q: bool(q.answers)),))
        for p in rng.sample(paragraphs, len(paragraphs))
    ]
    unanswerable = [p for p in picks if not p.questions[0].answers][: round(UNANSWERABLE_SHARE * count)]
    return [*unanswerable, *(p for p in picks if p.questions[0].answers)][:count]


def guarded(mutator: Mutator) -> Perturbation:
    def edit(context: str, question: Question, seed: int) -> Mutation | None:
        variants = mutator.guarded(Paragraph(context, (question,)), seed=seed)
        return variants[0][0].mutation if variants else None

    return edit


def wordnet_swaps() -> Perturbation:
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

    return edit


PERTURBATIONS: dict[str, Callable[[], Perturbation]] = {
    "clean": lambda: lambda *_: None,
    "wordnet": wordnet_swaps,
    "addsent": lambda: AddSent(),
    **dict.fromkeys(("augment", "team-unweighted"), lambda: guarded(Mutator())),
    "augment-uniform": lambda: guarded(Mutator.uniform()),
    "addsent-varied": lambda: AddSent("random", "varied"),
}
#: Arms with `harden`'s copies.
MIXES = {"harden": Mix(), **{f"without-{form}": Mix(leave_out=form) for form in BUILT_IN_FORMS}}
MIXES["every-form"] = Mix(leave_out="none")
del MIXES[f"without-{Mix.leave_out}"]  # It is `harden` over again.
#: Arms that go as a user would: `augment --variants 3` on the whole train part, then `finetune --decoys 0.6`.
MUTATORS = {"team": Mutator.from_pretrained, "uniform": Mutator.uniform}


def augmented(arm: str, data: Path, folder: Path) -> Path:
    path = folder / f"{arm}.json"
    if not path.exists():
        maker = MutatedCopies(MUTATORS[arm](), variants=3)
        Job(data / "squad2-train-part.json", path, lambda: maker, seed=0, resume=True).run()
    return path


def training_set(arm: str, base: Sequence[Paragraph], seed: int, folder: Path) -> list[Paragraph]:
    """Made once, since editing is slow."""
    path = folder / f"{arm}-{seed}.jsonl"
    if not path.exists():
        if arm in MIXES:
            editors = Editors(Mutator(), MIXES[arm], seed)
            paragraphs = mixed(base, editors, path.with_suffix(".sqlite")).paragraphs
        else:
            paragraphs = _perturbed(arm, base, seed)
        write_rows(paragraphs, draft := path.with_suffix(".part"))
        draft.rename(path)
    return load_paragraphs(path)


def _perturbed(arm: str, base: Sequence[Paragraph], seed: int) -> list[Paragraph]:
    edit, rng, paragraphs = PERTURBATIONS[arm](), random.Random(seed), []
    for paragraph in base:
        (question,) = paragraph.questions
        mutation = edit(paragraph.context, question, seed) if rng.random() >= CLEAN_SHARE else None
        paragraphs.append(Paragraph(mutation.text, (moved(question, mutation),)) if mutation else paragraph)
    return paragraphs


def _rows(
    paragraphs: Sequence[Paragraph], count: int | None, **wanted: bool
) -> tuple[list[Asked], list[str]]:
    """A seeded sample, and each row's paragraph before any attack. `wanted` is `answerable` or `attacked`."""
    cases = choose_cases(paragraphs)
    traits = (
        {"answerable": bool(case.question.answers), "attacked": case.original != case.place} for case in cases
    )
    kept = [case for case, has in zip(cases, traits, strict=True) if wanted.items() <= has.items()]
    # By id, so that a file and its moved twin give the same rows.
    kept = sorted(kept, key=lambda case: random.Random(case.question.id).random())[:count]
    asked = [Asked(case.question, Mutation(case.context)) for case in kept]
    return asked, [paragraphs[case.original[0]].context for case in kept]


def _attacked(rows: tuple[list[Asked], list[str]], attack: Perturbation) -> tuple[list[Asked], list[str]]:
    tried = [(question, attack(clean.source, question, 0)) for question, clean in rows[0]]
    asked = [Asked(question, mutation) for question, mutation in tried if mutation]
    return asked, [mutation.source for _, mutation in asked]


def tuning_tests(data: Path, size: int) -> dict[str, tuple[list[Asked], list[str]]]:
    clean = _rows(load_paragraphs(data / "squad2-dev-tune.json"), size, answerable=True)
    return {
        "clean": clean,
        "our AddSent": _attacked(clean, AddSent()),
        "our AddSent, moved": _attacked(clean, AddSent("random", "varied")),
        **_forms(clean),
    }


def _forms(rows: tuple[list[Asked], list[str]]) -> dict[str, tuple[list[Asked], list[str]]]:
    """`augment`'s default output, and then each form alone, on the rows that it reaches."""
    distractors = Mutator(kinds=["distractor"])
    tests = {"our edits": _attacked(rows, guarded(Mutator())), **{form: ([], []) for form in BUILT_IN_FORMS}}
    for question, clean in rows[0]:
        versions = distractors.guarded_apart(Paragraph(clean.source, (question,)), skill_of, seed=0)
        for form, ((mutation, _),) in versions.items():
            if mutation.edits:
                tests[form][0].append(Asked(question, mutation))
                tests[form][1].append(clean.source)
    return {name: test for name, test in tests.items() if test[0]}


def hardening_tests(data: Path, size: int) -> dict[str, tuple[list[Asked], list[str]]]:
    """All of AddOneSent's rows, and `size` rows of the others."""
    test, one = (load_paragraphs(data / f"{name}.json") for name in ("squad2-dev-test", "addonesent"))
    answerable = _rows(test, size, answerable=True)
    return {
        "AddOneSent": _rows(one, None, attacked=True),
        "AddOneSent, moved": _rows(move_distractors(one), None, attacked=True),
        "AddOneSent, clean rows": _rows(one, None, attacked=False),
        **_forms(answerable),
        "dev-test answerable": answerable,
        "dev-test unanswerable": _rows(test, size, answerable=False),
    }


def final_tests(data: Path, size: int, reader: str) -> dict[str, tuple[list[Asked], list[str]]]:
    test, one, many = (
        load_paragraphs(data / f"{n}.json") for n in ("squad2-dev-test", "addonesent", "addsent")
    )
    return {
        "AddOneSent": _rows(one, size, attacked=True),
        "AddOneSent, moved": _rows(move_distractors(one), size, attacked=True),
        "AddOneSent, clean rows": _rows(one, size, attacked=False),
        "AddSent": _rows(many, size // 2, attacked=True),
        "AddAny": _attacked(_rows(test, 50, answerable=True), AddAny(Reader(reader), queries=100)),
        "dev-test answerable": _rows(test, size // 2, answerable=True),
        "dev-test unanswerable": _rows(test, size // 2, answerable=False),
    }
