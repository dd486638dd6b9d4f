"""Inserts: a clause about a name that claims nothing new."""

import re
from collections.abc import Iterator
from itertools import compress

from tta_edit.edits.edit import Edit, Span
from tta_edit.english import lexicon
from tta_edit.english.analysis import Passage, Sentence, Tokens
from tta_edit.english.discourse import POINTERS, PRONOUNS, leans_back, open_gaps
from tta_edit.kinds.base import Kind

_CLASSES = {
    "american_state.n.01": "an American state",
    "canadian_province.n.01": "a Canadian province",
    "european_country.n.01": "a European country",
    "asian_country.n.01": "an Asian country",
    "african_country.n.01": "an African country",
    "south_american_country.n.01": "a South American country",
    "city.n.01": "a city",
    "river.n.01": "a river",
    "continent.n.01": "a continent",
    "island.n.01": "an island",
}
_NAMES = ("PERSON", "ORG", "GPE", "LOC", "DATE")
_MOST_TOKENS = 16


class Insert(Kind):
    name = "insert"
    version = "1"
    keeps_meaning = True

    def candidates(self, passage: Passage) -> Iterator[Edit]:
        return _inserts(passage)


def _inserts(passage: Passage) -> Iterator[Edit]:
    statements = [sentence for sentence in passage.sentences if sentence.statement]
    facts = [fact for sentence in statements if (fact := _fact(sentence, passage))]
    # A pronoun in the next sentence could pick up the aside's nouns.
    for sentence in compress(passage.sentences, open_gaps(passage)[1:]):
        for name in sentence.tokens.ents:
            closing = _closing_comma(name, passage)
            if closing is None:
                continue
            asides: list[tuple[str, str, Span | None]] = [
                ("fact", f"{'who' if name.label_ == 'PERSON' else 'which'} {fact.text}", _span(fact))
                for subject, fact in facts
                if (subject.text, subject.label_) == (name.text, name.label_) and subject.sent != name.sent
            ]
            if known := _class_of(name):
                asides.append(("class", f"which {known}", None))
            for source, words, origin in asides:
                yield Edit(
                    "insert",
                    name.end_char,
                    name.end_char,
                    f", {words}{closing}",
                    origin=origin,
                    features=(f"source={source}", f"label={name.label_}", f"dep={name.root.dep_}"),
                    groups=(
                        f"aside on {name.label_ if name.label_ == 'DATE' else name.text}",
                        *sentence.aside_groups(name.end_char),
                    ),
                )


def _span(tokens: Tokens) -> Span:
    return tokens.start_char, tokens.end_char


def _closing_comma(name: Tokens, passage: Passage) -> str | None:
    """What closes an aside after this name, or None if the name does not end a phrase of its own."""
    head = name.root
    if name.label_ not in _NAMES or head.dep_ not in (
        "nsubj",
        "nsubjpass",
        "dobj",
        "pobj",
    ):
        return None
    if (head.left_edge.i, head.right_edge.i + 1) != (name.start, name.end) or name.end == len(name.doc):
        return None
    # After "the king of France", "which" would seem to be about the king.
    if head.head.lower_ == "of" or not passage.is_free(name.start_char, name.end_char + 1):
        return None
    following = name.doc[name.end]
    if following.text == "." and following.i == name.sent.end - 1:
        return ""
    return (
        ","
        if name[-1].whitespace_ and following.pos_ in ("VERB", "AUX", "ADP") and following.lower_ != "to"
        else None
    )


def _class_of(name: Tokens) -> str | None:
    """What anyone may know of a year, or of a place whose namesakes in WordNet are all of one class."""
    # As a subject, a place name is often a person, a team or a government.
    if name.root.head.lower_ not in ("in", "to", "from", "near", "at", "across", "throughout"):
        return None
    if name.label_ == "DATE" and name.root.head.lower_ == "in" and re.fullmatch(r"1[1-9]\d[1-9]", name.text):
        return f"was in the {int(name.text) // 100 + 1}th century"
    things = lexicon.name_classes(name.text) if name.label_ in ("GPE", "LOC") else ()
    return next(
        (f"is {words}" for key, words in _CLASSES.items() if things and all(key in t for t in things)), None
    )


def _fact(sentence: Sentence, passage: Passage) -> tuple[Tokens, Tokens] | None:
    """A name that opens the sentence as its subject, and all that the sentence says of it."""
    tokens = sentence.tokens
    name = next(iter(tokens.ents), None)
    if name is None or name.start != tokens.start or name.root.head != tokens.root or tokens[-1].text != ".":
        return None
    said = tokens.doc[name.end : tokens.end - 1]
    if not 2 < len(said) <= _MOST_TOKENS or said[0].tag_ not in ("VBD", "VBZ", "MD") or leans_back(sentence):
        return None
    if any(token.lower_ in POINTERS | PRONOUNS or token.is_space or token.text in ",;:" for token in said):
        return None
    return (name, said) if passage.is_free(*_span(said)) else None
