"""Whether an answer is right. F1 cannot say: it gives "Tang dynasty" half marks against "Ming dynasty",
and fewer to a right answer in a full sentence."""

import re
from collections.abc import Sequence
from dataclasses import replace
from enum import IntEnum

from tta_edit.edits.edit import Edit
from tta_edit.edits.mutation import Mutation
from tta_edit.english.terms import SENTENCE_END, terms_of
from tta_edit.evaluation.given_answer import NUMBER, given_answer, gives_gold, holds, is_one_of, tokens_of
from tta_edit.evaluation.marking import Mark
from tta_edit.labels.examples import Question

DENIAL = re.compile(r"(?i)\b(?:not|never|no|neither|nor|cannot|before|after|except)\b|n['’]t\b")
#: By name, since a logged edit keeps no note of its false answer, and its kind may not be loaded.
INVENTING = ("distractor", "addsent", "addany")
#: An answer with more words than this from other sentences is quoting the paragraph, not answering.
MOST_QUOTED = 3


class Grade(IntEnum):
    WRONG = 0
    #: Part of a gold answer, or one with words that may change it.
    PARTLY = 1
    RIGHT = 2


def grade(given: Mark, question: Question, source: str, edits: Sequence[Edit] = ()) -> Grade:
    """`given` was read from `source` with these edits. Only texts are compared, so it needs no span."""
    if is_one_of(given.text, question.golds or [""]):
        return Grade.RIGHT
    answer = given_answer(given.text, question, Mutation(source, tuple(edits)).text)
    sentences = SENTENCE_END.split(source)
    texts = [answer.text for answer in question.answers] or question.golds
    evidence = " ".join(x for x in sentences if any(text in x for text in texts))
    asked, known = content(question.text), content("\n".join([evidence, *question.golds]))
    own = content(answer) - asked
    if (own - known) & content(" ".join(map(invented, edits))):
        return Grade.WRONG
    quotes = len((own - known) & content(source)) > MOST_QUOTED
    denies = denials(answer) - denials(" ".join([question.text, *question.golds]))
    sorts = numbers_and_names(source, answer)

    def against(gold: str) -> Grade:
        extra = own - content(gold)
        has_rival = any(sort & content(gold) and sort & extra for sort in sorts)
        if gives_gold(answer, replace(question, accepted=(gold,)), source):
            # To "X or Y?", a sentence names both whichever it chooses.
            is_choice = holds(question.text, [gold]) and content(answer) != content(gold)
            return Grade.PARTLY if has_rival or quotes or denies or is_choice else Grade.RIGHT
        is_part = own & content(gold) and extra <= known and not has_rival
        return Grade.PARTLY if is_part else Grade.WRONG

    return max(map(against, question.golds), default=Grade.WRONG)


def invented(edit: Edit) -> str:
    """Of a correction, only the words in the phrase's place. Its other words give the true answer."""
    runs = edit.runs if edit.kind in INVENTING else ()
    return " ".join(run.text for run in runs if run.text and run.start == edit.start)


def content(text: str) -> set[str]:
    return {token for token in tokens_of(text) if token == "a" or terms_of(token)}


def denials(text: str) -> set[str]:
    return set(DENIAL.findall(text.lower()))


def numbers_and_names(source: str, answer: str) -> tuple[set[str], set[str]]:
    """A name is a word that only ever has a capital, unless it is new and opens the answer."""
    words = re.findall(r"\w+", source) + re.findall(r"\w+", answer)[1:]
    capitals, small = (content("\n".join(x for x in words if x[0].isupper() is so)) for so in (True, False))
    return set(filter(NUMBER.fullmatch, content(source) | content(answer))), capitals - small
