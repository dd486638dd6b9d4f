"""The longer ways in which a passage has named a person, a body or a year."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from tta_edit.english import lexicon
from tta_edit.english.analysis import Passage, Token, Tokens
from tta_edit.english.discourse import POINTERS, PRONOUNS
from tta_edit.english.noun_phrases import (
    SUBJECTS,
    closing_comma,
    core_of,
    is_name,
    is_thing,
    phrase_of,
    spelled_out,
)

MOST_MENTIONS = 3
_TITLES = frozenset("King Queen Emperor Empress President General Pope Admiral Senator Governor".split())
#: These need an owner: "his friend", "the party's leader".
_RELATIONS = frozenset(
    "friend son daughter brother sister wife husband father mother cousin member leader head successor "
    "colleague partner rival ally founder chief".split()
)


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
    for later in [later for later in same[1:] if _stands_alone(later)][:MOST_MENTIONS]:
        yield Alias("full name", later, later.idx, given, "{} ")


def roles(same: list[Token]) -> Iterator[Alias]:
    """After "the painter Ann Holm", "Holm" becomes "the painter Holm"."""
    first, doc = same[0], same[0].doc
    name = next((ent for ent in first.sent.ents if ent.end == first.i + 1 and ent.label_ == "PERSON"), None)
    if name is None or name.start == first.sent.start:
        return
    role = doc[name.start - 1]
    if role.tag_ != "NN" or not role.is_lower or lexicon.noun_field(role.lower_) != "person":
        return
    if role.lower_ in _RELATIONS or any(
        word.tag_ in ("PRP$", "POS") for word in doc[max(0, role.i - 3) : role.i]
    ):
        return
    if not all(_stands_alone(later) for later in same[1:]):
        return
    for later in same[1 : MOST_MENTIONS + 1]:
        article = "The" if later.is_sent_start else "the"
        yield Alias("role", later, later.idx, doc[role.i : role.i + 1], article + " {} ")


def descriptions(same: list[Token], passage: Passage) -> Iterator[Alias]:
    """ "Hopper" becomes "Hopper, an American scientist,"."""
    first, doc = same[0], same[0].doc
    described = next((child for child in first.rights if child.dep_ == "appos"), None)
    if not is_name(first) or described is None or described.pos_ != "NOUN" or first.conjuncts:
        return
    words = phrase_of(described)
    words = words[:-1] if words[-1].text == "," else words
    if words.start != first.i + 2 or first.nbor().text != "," or words[0].lower_ not in ("a", "an", "the"):
        return
    leans = any(word.lower_ in POINTERS | PRONOUNS or word.text in ",;:()" for word in words)
    if leans or len(words) > 10 or doc[words.end : words.end + 1].text not in (",", "."):
        return
    for later in same[1 : MOST_MENTIONS + 1]:
        closing = closing_comma(later, passage) if is_thing(later) else None
        agrees = core_of(first).text.lower().endswith(core_of(later).text.lower())
        if closing is not None and agrees and (later.dep_ in SUBJECTS or _stands_alone(later)):
            yield Alias("description", later, later.idx + len(later), words, ", {}" + closing)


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


def abbreviations(same: list[Token]) -> Iterator[Alias]:
    """ "The DMZ" becomes "the DMZ (Demilitarized Zone)"."""
    words = spelled_out(same[0])
    for later in same[1 : MOST_MENTIONS + 1] if words else ():
        beside = later.doc[later.i + 1 : later.i + 2].text
        if is_thing(later) and beside not in ("(", ")", "-", "'s", "’s"):
            yield Alias("abbreviation", later, later.idx + len(later), words, " ({})")
