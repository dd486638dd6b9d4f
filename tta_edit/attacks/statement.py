"""Turning a question and an answer into a statement, by rules over the parse."""

import re
from collections.abc import Sequence

from tta_edit.attacks.attack import NoAttack
from tta_edit.attacks.false_answers import FalseAnswer
from tta_edit.attacks.inversion import uninvert
from tta_edit.attacks.questions import ADVERBS, Asked
from tta_edit.edits.edit import Change
from tta_edit.english import lexicon
from tta_edit.english.analysis import Token, Tokens
from tta_edit.english.render import render, words_of

_TIMES = frozenset("year century decade month day date period era".split())
_SORTS = frozenset("type kind sort form".split())
_MEASURES = frozenset("long tall high wide deep old".split())


def state(asked: Asked, changes: Sequence[Change], answer: FalseAnswer) -> str:
    """The question, with `changes` made, as a sentence that gives `answer`."""

    def words(tokens: Tokens) -> str:
        words = [w._replace(text="the") if w.text in ("this", "these") else w for w in words_of(tokens)]
        return render(words, changes)

    filler = _filler(asked, answer, words(asked.phrase[1 + (asked.word == "how") :]))
    pieces: list[Tokens | str] = [asked.preposition, filler, asked.rest]
    if asked.fronted:
        pieces = uninvert(asked, _with_preposition(asked, answer, filler))
    text = " ".join(piece if isinstance(piece, str) else words(piece) for piece in (asked.lead, *pieces))
    text = re.sub(r" (?=[,;:)]|['’]s\b|n['’]t\b)", "", " ".join(text.split())).strip(" ,.")
    text = re.sub(r"\b(?:the|an?) the\b", "the", text)
    text = re.sub(rf"\ban? (?={re.escape(answer.text)})", f"{lexicon.article(answer.text)} ", text)
    if text.count('"') % 2 or text.count("(") != text.count(")"):
        raise NoAttack("its quotes or brackets do not close")
    return f"{text[0].upper()}{text[1:]}."


def _filler(asked: Asked, answer: FalseAnswer, nouns: str) -> str:
    """What takes the question phrase's place. It keeps the phrase's words, which draw the reader to it."""
    noun, text = asked.noun, answer.text
    if asked.word == "whose":
        return f"{text}'s {nouns}"
    if asked.word == "how" and noun == "much" and nouns and asked.phrase[2].pos_ in ("NOUN", "PROPN"):
        return f"{text} of the {nouns}"
    if asked.word == "how" and noun in _MEASURES and answer.sort != "duration":
        return f"{text} {noun} {nouns}"
    if not nouns or asked.word in (*ADVERBS, "who", "whom"):
        return f"{text} {nouns}".strip()
    if asked.phrase[1].pos_ == "ADP" or nouns == "else":
        return text if nouns == "else" or nouns.startswith("of ") else f"{text} {nouns}"
    if noun in ("percent", "percentage"):
        return f"{text} {nouns.partition(noun)[2]}"
    if noun in _TIMES and answer.sort in ("year", "date", "century"):
        return f"the year {text}" if (nouns, answer.sort) == ("year", "year") else text
    if answer.sort == "adjective":
        return f"the {text} {nouns}"
    singular = all(token.tag_ not in ("NNS", "NNPS") for token in asked.phrase if token.lemma_ == noun)
    if noun in _SORTS and not answer.is_name:
        return f"the {nouns} known as {text}"
    if answer.is_name and singular and answer.sort != "place" and _is_plain(asked.phrase[1:]):
        return f"the {nouns} {text}"
    return f"the {nouns} {'of' if _is_plain(asked.phrase[1:]) else 'called'} {text}"


def _is_plain(nouns: Sequence[Token]) -> bool:
    return not any(token.pos_ in ("ADP", "VERB") for token in nouns)


def _with_preposition(asked: Asked, answer: FalseAnswer, filler: str) -> str:
    """ "When" becomes "in 1874", unless the question has a preposition of its own."""
    if len(asked.preposition):
        return f"{asked.preposition.text.lower()} {filler}"
    stranded = len(asked.rest) and asked.rest[-1].tag_ in ("IN", "TO")
    if asked.word == "why":
        return f"because of {filler}"
    if asked.word == "how" and not asked.noun:
        return f"by means of {filler}"
    if stranded:
        return filler
    if asked.word in ("when", "where") or (
        asked.noun in _TIMES and answer.sort in ("year", "date", "century")
    ):
        return f"{'on' if answer.sort == 'date' else 'in'} {filler}"
    return filler
