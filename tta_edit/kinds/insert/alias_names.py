"""The longer ways in which a passage has named a person or a year."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from tta_edit.english import lexicon
from tta_edit.english.analysis import Passage, Token, Tokens
from tta_edit.english.noun_phrases import (
    is_name,
)

MOST_MENTIONS = 3
_JUST_SAID = 6
_OF_A_TOWN = frozenset("citizen resident people town city".split())
_TITLES = frozenset("King Queen Emperor Empress President General Pope Admiral Senator Governor".split())


class Alias(NamedTuple):
    shape: str
    #: The later mention's noun.
    mention: Token
    at: int
    origin: Tokens
    template: str


def _stands_alone(name: Token) -> bool:
    """Whether the word is a whole name, with no title, article or second part."""
    beside = name.doc[max(0, name.i - 1) : name.i + 2]
    joined = any(t != name and (t.pos_ in ("PROPN", "NUM") or t.text == "-") for t in beside)
    return is_name(name) and not name.n_lefts and not joined and name.dep_ not in ("compound", "nmod", "amod")


def full_names(same: list[Token]) -> Iterator[Alias]:
    """ "Savery" becomes "Thomas Savery"."""
    first = same[0]
    name = next((ent for ent in first.sent.ents if ent.end == first.i + 1), None)
    if name is None or name.root != first or not any(word.ent_type_ == "PERSON" for word in same):
        return
    before = first.doc[max(0, name.start - 1) : name.start]
    if len(name) == 1 and before.text in _TITLES and before[0].n_lefts == 0:
        name = first.doc[name.start - 1 : name.end]
    elif not 1 < len(name) < 5 or (
        before.text.istitle() and not lexicon.lemmas(before.text.lower()) and not before[0].is_stop
    ):
        return
    given = name[:-1]
    # Any second full name, or a plural, shows a family.
    if not all(word.text[0].isupper() and word.pos_ == "PROPN" for word in name) or any(
        not _stands_alone(later) and first.doc[later.i - len(given) : later.i].text != given.text
        for later in same[1:]
    ):
        return
    if first.left_edge.pos_ == "DET" and first.left_edge.i == name.start - 1:
        return
    if any(map(_is_place, same[1:])):
        return
    for later in [later for later in same[1:] if _stands_alone(later)][:MOST_MENTIONS]:
        if later.i - first.i > _JUST_SAID:
            yield Alias("full name", later, later.idx, given, "{} ")


def _is_place(name: Token) -> bool:
    """A town may bear its founder's surname."""
    dwellers = name.head.lower_ == "of" and name.head.head.lemma_ in _OF_A_TOWN
    return dwellers or (name.ent_type_ == "GPE" and name.head.lower_ in ("in", "near"))


def years(passage: Passage) -> Iterator[Alias]:
    """ "That year" becomes "that year (1851)", where the sentence before gives just one."""
    for before, sentence in pairwise(passage.sentences):
        years = [word for word in before.tokens if re.search(r"\d{4}|^(?:year|decade|centur)", word.text)]
        if (
            len(years) != 1
            or not re.fullmatch(r"1\d{3}|20\d\d", years[0].text)
            or years[0].ent_type_ != "DATE"
        ):
            continue
        for word in sentence.tokens[1:-1]:
            if word.shape_.startswith("dddd"):
                break
            if (
                word.text == "year"
                and word.nbor(-1).lower_ in ("that", "same")
                and word.nbor().is_alpha | (word.nbor().text in ",.")
            ):
                origin = word.doc[years[0].i : years[0].i + 1]
                yield Alias("year", word, word.idx + len(word), origin, " ({})")
