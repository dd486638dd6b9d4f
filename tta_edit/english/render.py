"""Writing words of a sentence out again, with changes."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tta_edit.edits.edit import Change
from tta_edit.english import lexicon
from tta_edit.english.analysis import Token

_PEOPLES = ("NORP", "LANGUAGE")
_NAMES = ("PERSON", "GPE", "ORG", "LOC")


class Word(NamedTuple):
    """A token as it reads in the middle of a sentence, with the space that goes before it."""

    start: int
    text: str
    space: str = " "


def words_of(tokens: Iterable[Token]) -> tuple[Word, ...]:
    words, glued_at = [], -1
    for token in tokens:
        if not token.is_space:
            glued = token.idx == glued_at or token.tag_ in ("POS", ",")
            first = token.nbor(-1) if token.i and token.nbor(-1).is_space else token
            text = uncapitalised(token) if token.is_sent_start or first.is_sent_start else token.text
            words.append(Word(token.idx, text, "" if glued else " "))
            glued_at = token.idx + len(token)
    return tuple(words)


def render(words: Sequence[Word], changes: Sequence[Change] = ()) -> str:
    """The words as running text, with the changes made and "a" or "an" mended."""
    starting = {change.span[0]: change for change in changes}
    pieces: list[str] = []
    skip_to = 0
    for start, text, space in words:
        if start in starting:
            text, skip_to = starting[start].new, starting[start].span[1]
        elif start < skip_to:
            continue
        else:
            skip_to = 0
        if space and pieces and pieces[-1] in ("a", "an"):
            pieces[-1] = lexicon.article(text)
        pieces += (space, text)
    return "".join(pieces[1:])


def uncapitalised(word: Token) -> str:
    """How a sentence's first word is written further on."""
    # The entity recogniser takes many a plural that opens a sentence for a firm.
    is_entity = word.ent_type_ in _PEOPLES or (word.ent_type_ in _NAMES and word.tag_ != "NNS")
    is_word = word.like_num or word.pos_ in ("ADP", "SCONJ", "ADV") or lexicon.lemmas(word.lower_)
    is_common = word.is_stop or (is_word and not is_entity and word.pos_ != "PROPN")
    return word.lower_ if word.is_title and is_common and word.text != "I" else word.text
