"""Writing words of a sentence out again, with changes."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tta_edit.edits.edit import Change
from tta_edit.english import lexicon
from tta_edit.english.analysis import Token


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
            words.append(Word(token.idx, _mid_sentence(token), "" if glued else " "))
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


def _mid_sentence(token: Token) -> str:
    """Without a capital that only began a sentence."""
    if not token.is_title or token.text == "I":
        return token.text
    if not (token.is_sent_start or token.i and token.nbor(-1).is_space and token.nbor(-1).is_sent_start):
        return token.text
    is_name = (
        token.pos_ == "PROPN" or token.ent_type_ in ("NORP", "LANGUAGE") or not lexicon.lemmas(token.lower_)
    )
    return token.lower_ if token.is_stop or token.like_num or not is_name else token.text
