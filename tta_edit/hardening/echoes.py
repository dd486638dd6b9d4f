"""Sentences that echo a question, besides AddSent's. With those alone, an echo would be a cue twice over:
that the sentence is false, and that the question has an answer."""

import random
import re
from dataclasses import replace

from tta_edit.attacks.addsent import passage_of
from tta_edit.attacks.attack import NoAttack
from tta_edit.attacks.placing import place
from tta_edit.data.records import moved
from tta_edit.edits.mutation import Mutation
from tta_edit.kinds.distractor.addsent.questions import NoStatement, read_question
from tta_edit.kinds.distractor.addsent.statement import state
from tta_edit.labels.examples import Answer, Question


def restatement(context: str, question: Question, rng: random.Random) -> Mutation | None:
    """Adds the question as a sentence that gives its true answer."""
    if not question.answers:
        return None
    answer = question.answers[0]
    try:
        passage, own = passage_of(context, question)
        words = passage.doc.char_span(*own.answers[0].span, alignment_mode="expand")
        sentence = state(read_question(question.text), [], words).text if words else ""
    except (NoAttack, NoStatement):
        return None
    if len(_mentions(answer, sentence)) != 1:
        return None
    return place("restatement", sentence, context, question, "random", rng)


def answered_by(question: Question, mutation: Mutation) -> Question:
    """The question on a restatement's text. Its first answer, which is trained on, is the added one."""
    (edit,), question = mutation.edits, moved(question, mutation)
    (found,) = _mentions(question.answers[0], edit.text)
    return replace(question, answers=(Answer(found[0], edit.start + found.start()), *question.answers))


def _mentions(answer: Answer, sentence: str) -> list[re.Match[str]]:
    return list(re.finditer(rf"(?<!\w){re.escape(answer.text)}(?!\w)", sentence, re.IGNORECASE))
