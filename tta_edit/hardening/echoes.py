"""Sentences that echo a question, besides AddSent's. With those alone, an echo would be a cue twice over:
that the sentence is false, and that the question has an answer."""

import random
import re
from dataclasses import replace

from tta_edit.attacks.attack import NoAttack
from tta_edit.attacks.false_answers import FalseAnswer, answer_type, tokens_of
from tta_edit.attacks.placing import parsed, place
from tta_edit.attacks.questions import read_question
from tta_edit.attacks.statement import state
from tta_edit.data.records import moved
from tta_edit.edits.mutation import Mutation
from tta_edit.english.terms import terms_of
from tta_edit.labels.examples import Answer, Question


def restatement(context: str, question: Question, rng: random.Random) -> Mutation | None:
    """Adds the question as a sentence that gives its true answer."""
    if not question.answers:
        return None
    answer = question.answers[0]
    try:
        asked = read_question(question.text)
        sentence = state(asked, [], FalseAnswer(answer_type(asked, tokens_of(answer, context)), answer.text))
    except NoAttack:
        return None
    if len(_mentions(answer, sentence)) != 1:
        return None
    return place("restatement", sentence, context, question, "random", rng)


def answered_by(question: Question, mutation: Mutation) -> Question:
    """The question on a restatement's text. Its first answer, which is trained on, is the added one."""
    (edit,), question = mutation.edits, moved(question, mutation)
    (found,) = _mentions(question.answers[0], edit.text)
    return replace(question, answers=(Answer(found[0], edit.start + found.start()), *question.answers))


def with_lure(context: str, question: Question) -> Question | None:
    """An unanswerable question as AddSent needs it: answered by what a reader might wrongly take.

    The lure gives the false answer its type, and tells whether the question is on a sensitive sentence.
    """
    asked = terms_of(question.text)
    sentences = [(passage, sentence) for passage in parsed(context) for sentence in passage.sentences]
    if not sentences:
        return None
    passage, nearest = max(sentences, key=lambda pair: asked.share_in(terms_of(pair[1].tokens.text)))
    for phrase in nearest.tokens.noun_chunks:
        if phrase.root.pos_ != "PRON" and not asked.shares_word(terms_of(phrase.text)):
            return replace(question, answers=(Answer(phrase.text, passage.offset + phrase.start_char),))
    return None


def _mentions(answer: Answer, sentence: str) -> list[re.Match[str]]:
    return list(re.finditer(rf"(?<!\w){re.escape(answer.text)}(?!\w)", sentence, re.IGNORECASE))
