"""The texts of a profile: each question with the edits of one skill alone."""

import random
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING

from tta_edit.edits.edit import Edit
from tta_edit.evaluation.cases import Case, Skill, Trial, by_paragraph
from tta_edit.evaluation.retrieval import Corpus, passage_trials
from tta_edit.guard import Guarded, bears_on
from tta_edit.kinds.registry import find_kind, kind_of
from tta_edit.labels.examples import Paragraph
from tta_edit.progress import Track, untracked
from tta_edit.runtime.forks import worker_count

if TYPE_CHECKING:
    from tta_edit.mutator import Mutator

_SKILLS = {"swap": "rewording", "insert": "rewording", "reorder": "order", "defer": "reference"}


def skill_of(edit: Edit) -> str:
    skill = kind_of(edit).skill(edit)
    return _SKILLS.get(skill, skill)


def skills_of(mutator: "Mutator") -> list[str]:
    """In the order of the table: those that keep the meaning, then each form."""
    kinds = sorted(map(find_kind, mutator.kinds), key=lambda kind: (kind.invents, kind.name == "reorder"))
    names = [kind.name for kind in kinds if not (kind.invents and kind.forms)]
    names += [form for kind in kinds for form in kind.forms]
    return list(dict.fromkeys(_SKILLS.get(name, name) for name in names))


def add_skill_trials(
    cases: Sequence[Case],
    mutator: "Mutator",
    most: int,
    seed: int = 0,
    track: Track = untracked,
    workers: int | None = 1,
    others: Sequence[Paragraph] = (),
) -> list[Case]:
    """For a random `most` of the answerable questions, or of the others if there is none.

    A question gets a skill's text only if one of its edits bears on that question. `noise` draws on the
    passages of the cases, and on those of `others`.
    """
    fit = [case for case in cases if case.question.golds] or list(cases)
    chosen = by_paragraph(random.Random(seed).sample(fit, min(most, len(fit))))
    order = {skill: number for number, skill in enumerate(skills_of(mutator))}
    paragraphs = (Paragraph(own[0].context, tuple(case.question for case in own)) for own in chosen)
    corpus = Corpus([*(one.context for one in others), *(case.context for case in cases)] if most else ())
    done, count = {}, worker_count(workers, len(chosen))
    with closing(mutator.guarded_apart_many(paragraphs, skill_of, seed, count)) as edited:
        for own, versions in zip(track(chosen, "Editing for the profile"), edited, strict=True):
            for number, case in enumerate(own):
                trials = _trials(case, {skill: version[number] for skill, version in versions.items()}, order)
                of_passages = passage_trials(case, corpus, seed, len(order) + 1)
                done[case.place] = replace(case, trials=(*case.trials, *trials, *of_passages))
    return [done.get(case.place, case) for case in cases]


def _trials(case: Case, texts: dict[str, Guarded], order: dict[str, int]) -> Iterator[Trial]:
    for skill, (mutation, *_) in texts.items():
        if bearing := [e for e in mutation.edits if bears_on(e, case.question, case.context)]:
            yield Trial(mutation, 0, Skill(order.get(skill, len(order)), skill), bearing[0])
