"""Where a question's probes are aimed: at its answer, in each passage that has it.

An answer that is no span stands for the names, numbers and dates that it shares with the text.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from tta_edit.edits.joined import TITLE_END, is_joined, passage_at
from tta_edit.english import lexicon
from tta_edit.english.terms import terms_of
from tta_edit.labels.examples import Answer, Question
from tta_edit.labels.grounds import NUMBER_WORD, evidence

#: Why a question got no probe. `evaluate` counts these.
UNTOUCHED = "its answer is in a table, a step or other text that is never edited"

_WORD = re.compile(r"\d+(?:[.,:]\d+)*\w*|\w+")
#: What may stand between two words of one name or date. A comma does so only before a year.
_LINK = re.compile(r"[ -]\w+|, \d{4}")


def is_retrieved(question: Question, context: str) -> bool:
    """Whether no offset says which occurrence of its answer is meant."""
    return question.is_free_form or is_joined(context)


@lru_cache(maxsize=256)
def targets(question: Question, context: str) -> tuple[Question, ...]:
    """Copy the question for each occurrence of its answer. Those nearest the question's words come first."""
    found = shared_facts(question, context) if question.is_free_form else question.answers
    if not (found and is_retrieved(question, context)):
        return (question,)
    in_bodies = [x for x in found if TITLE_END not in context[x.start : passage_at(context, x.start)[1]]]
    asked = terms_of(question.text)
    own = (replace(question, answers=(one,), keep=()) for one in in_bodies or found)
    return tuple(
        sorted(own, key=lambda one: -asked.share_in(terms_of(context[slice(*evidence(one, context))])))
    )


@lru_cache(maxsize=256)
def with_facts(question: Question, context: str) -> Question:
    """A free-form question, with the facts that it shares with the text as its answers."""
    return replace(question, answers=shared_facts(question, context))


def shared_facts(question: Question, context: str) -> tuple[Answer, ...]:
    """Where the text has a name, a number or a date of a gold answer that the question lacks.

    One of the two must hold all of the other: "Savery" is "Thomas Savery", but "Thomas Edison" is not.
    """
    asked = set(terms_of(question.text).words)
    golds = [{_plain(word) for word in run} for gold in question.golds for run in _facts(gold)]
    found = []
    for run in _facts(context):
        words = {_plain(word) for word in run}
        fresh = {word for gold in golds if gold <= words or words <= gold for word in gold} - asked
        if own := [word for word in run if _plain(word) in fresh]:
            found.append(Answer(context[own[0].start() : own[-1].end()], own[0].start()))
    return tuple(found)


def _facts(text: str) -> Iterator[list[re.Match[str]]]:
    """The runs of capitalised words and numbers."""
    run: list[re.Match[str]] = []
    for word in filter(_is_specific, _WORD.finditer(text)):
        if run and not _LINK.fullmatch(text, run[-1].end(), word.end()):
            yield run
            run = []
        run.append(word)
    yield from [run] if run else []


def _is_specific(word: re.Match[str]) -> bool:
    if word[0][0].isdigit() or NUMBER_WORD.fullmatch(word[0]):
        return True
    if not word[0][0].isupper():
        return False
    before = word.string[max(0, word.start() - 3) : word.start()]
    if re.search(r"[\w,;] [\"“(]?\Z|\w-\Z", before):
        return word[0] == "May" or bool(terms_of(word[0]))
    # Any word has a capital at the start of a sentence, so there it must be no common word.
    return bool(terms_of(word[0])) and not lexicon.lemmas(word[0].lower())


def _plain(word: re.Match[str]) -> str:
    return "".join(terms_of(word[0]).words) or word[0].lower()
