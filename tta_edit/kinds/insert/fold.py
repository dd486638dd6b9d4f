"""Folds: of two neighbouring sentences about one thing, one becomes a clause of the other."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from tta_edit.edits.edit import Edit, Run
from tta_edit.english.analysis import Passage, Sentence, Token
from tta_edit.english.discourse import POINTERS, PRONOUNS
from tta_edit.english.noun_phrases import is_first_person, phrase_of
from tta_edit.english.predicates import Predication, object_pronoun, predication
from tta_edit.kinds.insert.links import Link, link_to_last, link_to_subject
from tta_edit.kinds.insert.traits import in_order, size

_MOST_TOKENS = 70
_MOST_INSIDE = 30
_STILL_FIT = frozenset("later then other also subsequently eventually".split())


class _Fold(NamedTuple):
    shape: str
    link: Link
    moved: Sentence
    to: int
    layout: tuple[Run, ...]


def folds(passage: Passage) -> Iterator[Edit]:
    informal = is_first_person(passage)
    for number, (first, second) in enumerate(pairwise(passage.sentences)):
        later = predication(second, passage)
        joint = passage.text[first.end : second.start]
        if later is None or not later.opens_sentence or not later.is_one_clause or joint not in (" ", "  "):
            continue
        if not first.statement or len(first.tokens) + len(second.tokens) > _MOST_TOKENS:
            continue
        if first.tokens[-1].text != "." or not passage.is_free(first.end - 2, second.start):
            continue
        if any(word.is_space or word.lower_ == "which" for word in first.tokens):
            continue
        earlier = predication(first, passage)
        found = [
            *_at_end(first, later, informal),
            *(_at_subject(earlier, later, informal) if earlier else ()),
        ]
        for shape, link, moved, to, layout in found:
            features = (
                f"fold={shape}",
                f"link={link.how}",
                f"pronoun={link.pronoun}",
                f"informal={informal}",
                f"has who={any(word.lower_ == 'who' for word in first.tokens)}",
                f"dep={link.noun.dep_}",
                f"label={link.noun.ent_type_}",
                f"first verb={first.tokens.root.tag_} {first.tokens.root.lemma_ == 'be'}",
                f"second verb={later.verb.tag_} {later.verb.lemma_ == 'be'}",
                size("first", len(first.tokens)),
                size("second", len(second.tokens)),
                size("commas", passage.text.count(",", first.start, second.end)),
                size("clauses", len(later.other_clauses)),
                size("nouns", sum(word.pos_ in ("NOUN", "PROPN") for word in first.tokens)),
            )
            groups = (
                *in_order(number, number + 1),
                *first.aside_groups(first.start),
                *first.aside_groups(first.end),
                *second.aside_groups(second.start),
            )
            yield Edit(
                "insert",
                moved.start,
                moved.end,
                moved.tokens.text,
                to,
                form="fold",
                features=features,
                groups=tuple(dict.fromkeys(groups)),
                layout=layout,
            )


def _after(word: Token) -> int:
    return word.idx + len(word)


def _at_end(first: Sentence, later: Predication, informal: bool) -> Iterator[_Fold]:
    """ "I love this kettle. It boils fast." becomes "I love this kettle, which boils fast."."""
    second, stop = later.sentence, first.end - 1
    thing = object_pronoun(later, ("it", "them"))
    link = link_to_last(first.tokens[:-1], thing or later.subject, informal)
    if link is None or any(word.lower_ in ("however", "though", "which", "who") for word in later.said):
        return
    if thing is None:
        rest = _after(phrase_of(later.subject)[-1])
        if second.tokens.doc[later.said.start - 1].whitespace_:
            yield _Fold(
                "end", link, second, stop, (Run(stop, rest, f", {link.pronoun}"), Run(rest, second.end))
            )
    elif link.pronoun == "which" and not any(w.lower_ == thing.lower_ and w != thing for w in later.said):
        rest, who = _after(later.subject), "I" if later.subject.text == "I" else "we"
        opening = Run(stop, rest, f", which {who}")
        layout = (opening, Run(rest, _after(later.verb)), Run(_after(thing), second.end))
        yield _Fold("object", link, second, stop, layout)


def _at_subject(earlier: Predication, later: Predication, informal: bool) -> Iterator[_Fold]:
    """ "The mill was built in 1851. It closed." becomes "The mill, which was built in 1851, closed."."""
    first, second, said = earlier.sentence, later.sentence, earlier.said
    link = link_to_subject(earlier, later.subject, informal)
    if any(word.lower_ == "who" for word in said):
        return
    if link is None or not earlier.opens_sentence or not earlier.is_one_clause or len(said) > _MOST_INSIDE:
        return
    # A connective in a relative clause no longer ties the sentence to the one before.
    if any(word.lower_ in ("however", "also", "too", "therefore", "thus") for word in said):
        return
    if said.text.count(",") > 1 or any(w.lower_ in POINTERS - _STILL_FIT for w in later.said[:3]):
        return
    name, rest = _after(said[0].nbor(-1)), _after(later.said[0].nbor(-1))
    if not said[0].nbor(-1).whitespace_ or not later.said[0].nbor(-1).whitespace_:
        return
    subject, closing = Run(first.start, name), Run(first.end - 1, rest, ",")
    layout = (subject, Run(name, name, f", {link.pronoun}"), Run(name, first.end - 1), closing)
    yield _Fold("subject", link, first, rest, layout)
    if said[0].lower_ in ("is", "are") and said[0] == earlier.verb and said[1].lower_ in ("a", "an", "the"):
        layout = (subject, Run(name, _after(said[0]), ","), Run(_after(said[0]), first.end - 1), closing)
        yield _Fold("apposition", link, first, rest, layout)
    if _can_come_first(later):
        inside = Run(rest, second.end - 1)
        opening, closing = Run(first.end, rest, f", {link.pronoun}"), Run(second.end - 1, second.end, ",")
        yield _Fold("moved up", link, second, name, (opening, inside, closing, Run(name, first.end)))


def _can_come_first(later: Predication) -> bool:
    """Whether it tells a lasting state, in words that need nothing from the sentence before."""
    said = later.said
    lasting = said[0].tag_ in ("VBZ", "VBP") and not later.other_clauses
    leans = any(word.lower_ in POINTERS | PRONOUNS | {"the", "even", "both", "that", ","} for word in said)
    return lasting and not leans and len(said) <= 12
