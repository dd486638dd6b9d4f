"""Whether an answer is right. F1 cannot say: it gives "Tang dynasty" half marks against "Ming dynasty",
and fewer to a right answer in a full sentence."""

import re
from collections.abc import Sequence
from enum import IntEnum

from tta_edit.edits.edit import Edit
from tta_edit.english.terms import SENTENCE_END, terms_of
from tta_edit.evaluation.containment import holds
from tta_edit.evaluation.marking import Mark
from tta_edit.labels.examples import Question

NUMBER = re.compile(
    r"\d.*|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|(twen|thir|for|fif)ty"
    r"|(six|seven|eigh|nine)ty|hundred|thousand|[mb]illion"
)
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
    if given.exact:
        return Grade.RIGHT
    sentences = SENTENCE_END.split(source)
    texts = [answer.text for answer in question.answers] or question.golds
    evidence = " ".join(x for x in sentences if any(text in x for text in texts))
    asked, known = content(question.text), content(" ".join([evidence, *question.golds]))
    own = content(given.text) - asked
    if (own - known) & content(" ".join(edit.text for edit in edits if edit.kind in INVENTING)):
        return Grade.WRONG
    quotes = len((own - known) & content(source)) > MOST_QUOTED
    denies = denials(given.text) - denials(" ".join([question.text, *question.golds]))
    sorts = numbers_and_names(source, given.text)

    def against(gold: str) -> Grade:
        extra = own - content(gold)
        has_rival = any(sort & content(gold) and sort & extra for sort in sorts)
        if holds(given.text, [gold]):
            # To "X or Y?", a sentence names both whichever it chooses.
            is_choice = holds(question.text, [gold]) and content(given.text) != content(gold)
            return Grade.PARTLY if has_rival or quotes or denies or is_choice else Grade.RIGHT
        return Grade.PARTLY if own & content(gold) and extra <= known and not has_rival else Grade.WRONG

    return max(map(against, question.golds), default=Grade.WRONG)


def content(text: str) -> set[str]:
    return set(terms_of(text).words)


def denials(text: str) -> set[str]:
    return set(DENIAL.findall(text.lower()))


def numbers_and_names(source: str, answer: str) -> tuple[set[str], set[str]]:
    """A name is a word that only ever has a capital, unless it is new and opens the answer."""
    words = re.findall(r"\w+", source) + re.findall(r"\w+", answer)[1:]
    capitals, small = (content(" ".join(x for x in words if x[0].isupper() is so)) for so in (True, False))
    return set(filter(NUMBER.fullmatch, content(f"{source} {answer}"))), capitals - small
