"""Turning a question and an answer into a statement, by rules over the parse."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from tta_edit.edits.edit import Change
from tta_edit.english import lexicon
from tta_edit.english.analysis import Tokens
from tta_edit.english.render import render, words_of
from tta_edit.kinds.distractor.addsent.answers import takes_any_name, type_of
from tta_edit.kinds.distractor.addsent.inversion import Pieces, stranded, uninvert
from tta_edit.kinds.distractor.addsent.questions import NO_RULE, Asked, NoStatement

#: A statement needs "do" only for a "not", so the question's order was not undone.
_STILL_ASKS = re.compile(r"\b(?:does|did)\b(?! not\b)")
_PLACING = frozenset("in on at near under inside".split())
#: Away from their own sentence, these would point at nothing.
_POINTING = frozenset("this these his her its their".split())


class Statement(NamedTuple):
    text: str
    #: The way in which it was put together, as names of traits.
    traits: tuple[str, ...]


def state(
    asked: Asked,
    changes: Sequence[Change],
    answer: Tokens,
    foil: Sequence[Change] = (),
    is_stock: bool = False,
) -> Statement:
    """The question, with `changes` made, as a sentence that gives `answer`, with the changes of `foil`."""
    reply = _written(answer, foil)
    nouns = _written(asked.phrase[1 + (asked.word == "how") :], changes)
    # A made-up name says nothing of what it names, so it keeps the question's noun.
    modifies = is_stock and nouns and takes_any_name(asked)
    filler = f"the {reply} {nouns}" if modifies else _filler(asked, answer, reply, nouns)
    if is_stock and asked.word == "why":
        filler = f"because of {reply}"
    elif asked.fronted or asked.word in ("when", "where") and not len(asked.preposition):
        filler = _with_preposition(asked, answer, filler)
    pieces = uninvert(asked, filler) if asked.fronted else [asked.preposition, filler, asked.rest]
    is_subject = asked.fronted and isinstance(pieces[0], str) and pieces[0] == filler
    if is_subject and not (modifies or _agrees(asked, answer)):
        raise NoStatement("its verb does not agree with the answer")
    pieces = [piece for piece in (asked.lead, *pieces) if len(piece)]
    text = " ".join(piece if isinstance(piece, str) else _written(piece, changes) for piece in pieces)
    text = re.sub(r" (?=[,;:)]|['’]s\b|n['’]t\b)", "", " ".join(text.split())).strip(" ,.")
    text = re.sub(r"(?i)\b(?:the|an?) (?=(?:the|an?) )", "", text)
    text = re.sub(rf"\ban? (?={re.escape(reply)})", f"{lexicon.article(reply)} ", text)
    if _STILL_ASKS.search(text):
        raise NoStatement(NO_RULE)
    if text.count('"') % 2 or text.count("(") != text.count(")"):
        raise NoStatement("its quotes or brackets do not close")
    return Statement(f"{text[0].upper()}{text[1:]}.", _seams(pieces, reply))


def _agrees(asked: Asked, subject: Tokens) -> bool:
    verb = next((word for word in asked.rest if word.pos_ != "ADV"), asked.rest[0])
    plural = subject.root.tag_ in ("NNS", "NNPS")
    if type_of(subject) in ("count", "percentage", "money") or asked.word in ("how", "whose"):
        return True
    if verb.tag_ == "VBZ" or verb.lower_ == "was":
        return not plural
    return plural or not (verb.tag_ == "VBP" or verb.lower_ == "were")


def _written(tokens: Tokens, changes: Sequence[Change]) -> str:
    pointing = {t.idx for t in tokens if t.lower_ in _POINTING and t.dep_ in ("det", "poss")}
    return render([w._replace(text="the") if w.start in pointing else w for w in words_of(tokens)], changes)


def _seams(pieces: Pieces, reply: str) -> tuple[str, ...]:
    """The parts of speech that meet where the pieces were joined, which is where grammar breaks."""

    def edge(piece: Tokens | str, side: int) -> str:
        if isinstance(piece, str):
            return "answer" if reply in piece else "verb"
        return piece[side].tag_

    ends, starts = (edge(piece, -1) for piece in pieces), (edge(piece, 0) for piece in pieces)
    joins = zip(["start", *ends], [*starts, "end"], strict=True)
    order = " ".join(edge(piece, 0) if isinstance(piece, str) else "words" for piece in pieces)
    return (f"order={order}", *(f"seam={left} {right}" for left, right in joins))


def _filler(asked: Asked, answer: Tokens, text: str, nouns: str) -> str:
    """What takes the question phrase's place. It keeps the phrase's words where they read well."""
    if asked.word == "whose":
        return f"{text}'s {nouns}"
    if asked.noun == "much" and nouns and asked.phrase[2].pos_ in ("NOUN", "PROPN"):
        return text if type_of(answer) == "money" else f"{text} of the {nouns}"
    if asked.noun in ("percent", "percentage"):
        return f"{text} {nouns.partition(asked.noun)[2]}".strip()
    return f"{text} {nouns}".strip() if asked.word == "how" else text


def _with_preposition(asked: Asked, answer: Tokens, filler: str) -> str:
    """Make "in 1874" of the answer to "when", unless the question has a preposition of its own."""
    if asked.word == "why" or asked.word == "how" and not asked.noun and type_of(answer) != "adjective":
        raise NoStatement(NO_RULE)
    if stranded(asked.rest) is not None or answer[0].pos_ == "ADP":
        return filler
    if len(asked.preposition):
        return f"{asked.preposition.text.lower()} {filler}"
    if type_of(answer) == "time":
        day = any(word.shape_ in ("d", "dd") for word in answer) and any(word.is_title for word in answer)
        return f"{'on' if day else 'in'} {filler}"
    if asked.word == "where":
        own = answer.root.head.lower_
        return f"{own if own in _PLACING else 'in'} {filler}"
    return filler
