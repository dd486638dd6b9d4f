"""AddSent as an attack: the distractor form's sentence, at a place of the user's choice."""

import random
from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

import torch

from tta_edit.adversary.judge import shipped_judge
from tta_edit.adversary.screening import closed_spans, harmless_statements, sound_statements
from tta_edit.attacks.attack import Attack, NoAttack
from tta_edit.attacks.placing import Position, parsed, place
from tta_edit.edits.mutation import Mutation
from tta_edit.english.analysis import Passage
from tta_edit.english.terms import terms_of
from tta_edit.errors import InputError
from tta_edit.kinds.distractor.addsent.form import statements
from tta_edit.kinds.distractor.addsent.questions import NoStatement
from tta_edit.labels.examples import Question

FalseAnswers = Literal["fixed", "varied"]

SENSITIVE = "an invented statement on its topic could do harm"
UNSOUND = "its statement might make no sense"


@dataclass(frozen=True)
class AddSent(Attack):
    """An attack that adds a sentence resembling the question.

    Call it as `attack(context, question, seed=None)`.

    Args:
        position: Where the sentence goes: at the "end", the "start", or a "random" gap between sentences.
        false_answers: "fixed" reuses the same few false answers, and "varied" draws them by the seed.
    """

    position: Position = "end"
    false_answers: FalseAnswers = "fixed"

    def __post_init__(self) -> None:
        for name, choices in (("position", get_args(Position)), ("false_answers", get_args(FalseAnswers))):
            if (value := getattr(self, name)) not in choices:
                raise InputError(f"{name} is {value!r}: give one of {', '.join(choices)}")

    @property
    def settings(self) -> dict[str, Any]:
        return {"attack": "addsent", "position": self.position, "false_answers": self.false_answers}

    def draw(self, context: str, question: Question, rng: random.Random) -> Mutation:
        """Draw one sentence, and put it in its place."""
        passage, own = passage_of(context, question)
        fixed = self.false_answers == "fixed"
        try:
            edits = statements(passage, own, rng, fixed)
        except NoStatement as reason:
            raise NoAttack(str(reason)) from None
        judge = shipped_judge(torch.device("cpu"))
        sound = sound_statements(edits)
        harmless = harmless_statements(judge, sound or edits, question, closed_spans(judge, passage))
        if not (harmless and sound):
            raise NoAttack(UNSOUND if harmless else SENSITIVE)
        return place("addsent", harmless[0].text, context, question, self.position, rng)


def passage_of(context: str, question: Question) -> tuple[Passage, Question]:
    """Find the passage that the question rests on, and move the question's offsets into it."""
    found = parsed(context)
    if question.answers:
        found = [one for one in found if one.offset <= question.answers[0].start][-1:]
    if not found:
        raise NoAttack("its answer holds no word")
    passage = max(found, key=lambda one: terms_of(question.text).share_in(terms_of(one.text)))
    answers = tuple(replace(answer, start=answer.start - passage.offset) for answer in question.answers)
    return passage, replace(question, answers=answers, keep=())
