"""AddSent as an attack: the distractor form's sentence, at a place of the user's choice."""

import random
from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

from tta_edit.adversary.statements import LEAST_ODDS, statement_odds
from tta_edit.attacks.attack import Attack, NoAttack
from tta_edit.attacks.placing import Position, parsed, place
from tta_edit.edits.edit import Edit
from tta_edit.edits.mutation import Mutation
from tta_edit.english.analysis import Passage
from tta_edit.english.sensitive import has_sensitive_words, sensitive_sentences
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
        """It also takes an unanswerable question, as `harden` needs."""
        passage, own = passage_of(context, question)
        fixed = self.false_answers == "fixed"
        try:
            edits = statements(passage, own, rng, fixed)
        except NoStatement as reason:
            raise NoAttack(str(reason)) from None
        edits = [edit for edit in edits if not _could_harm(edit, passage, question)]
        if not edits:
            raise NoAttack(SENSITIVE)
        best = max(edits, key=statement_odds)
        if statement_odds(best) < LEAST_ODDS:
            raise NoAttack(UNSOUND)
        return place("addsent", best.text, context, question, self.position, rng)


def passage_of(context: str, question: Question) -> tuple[Passage, Question]:
    """The passage that the question rests on, and the question with offsets into that passage."""
    found = parsed(context)
    if question.answers:
        found = [one for one in found if one.offset <= question.answers[0].start][-1:]
    if not found:
        raise NoAttack("its answer holds no word")
    passage = max(found, key=lambda one: terms_of(question.text).share_in(terms_of(one.text)))
    answers = tuple(replace(answer, start=answer.start - passage.offset) for answer in question.answers)
    return passage, replace(question, answers=answers, keep=())


def _could_harm(edit: Edit, passage: Passage, question: Question) -> bool:
    spans = [(sentence.start, sentence.end) for sentence in passage.sentences]
    rests_on_harm = dict(zip(spans, sensitive_sentences(passage), strict=True))[edit.origin or spans[0]]
    return rests_on_harm or has_sensitive_words(f"{question.text} {edit.text}")
