"""Exchanging two items of a list whose order means nothing."""

import re
from collections.abc import Iterator
from itertools import combinations

from tta_edit.edits.edit import Edit
from tta_edit.english import lexicon
from tta_edit.english.analysis import Passage, Token
from tta_edit.english.coordination import Item, ends_cleanly, items_of, opens_cleanly
from tta_edit.english.ties import FINITE, family, points_back
from tta_edit.kinds.reorder.layout import bucket, rearranged, seam

_ORDERED = re.compile(
    r"(?i)\b(?:respective\w*|order(?:ed)? (?:of|by)|in (?:\w+ )?order\b(?! to)|followed by|successive\w*|"
    r"succession|sequen\w+|chronolog\w+|alphabet\w+|rank\w*|stages|steps|phases|in turn|stands? for|"
    r"(?:en)?titled|by (?:weight|size|area|volume|population)|(?:north|south|east|west)wards?|"
    r"the (?:one|other) as|from \w+est to|top (?:\d+|two|three|four|five|ten))\b"
)
#: Names after these are often ranked, or lie along a way.
_ORDERS_NAMES = re.compile(
    r"(?i)\b(?:top|behind|ahead of|after|through|via|route|largest|biggest|populous)\b"
)
_COUNTED_BACK = re.compile(
    r"(?i)\b(?:former|latter|respectively|the (?:first|second|third|last) (?:is|was|of|one|two))\b"
)
#: Each of these has its set place in a pair or a series.
_SET_IN_PLACE = frozenset(
    "north south east west northern southern eastern western men women man woman male female boy "
    "girl husband wife mother father mom dad lady gentleman brother sister king queen black white "
    "life death birth day night left right up down back forth pro con cause effect supply demand "
    "trial error law order bed breakfast lunch dinner bread butter salt pepper fish chip mac "
    "cheese rock roll research development art craft war peace rise fall good bad evil old new "
    "young hot cold large small big little high low short long upper lower early late nice more "
    "less many few first last primary secondary beginning end start finish quiet resurrection "
    "design manufacture whole soap water england wales family friend again over now then here "
    "there flora fauna hustle bustle wear tear safe sound bell whistle term condition check "
    "balance name part parcel time space sweet sour loud clear plain simple tried true sick tired "
    "alive well heart soul flesh blood body head hand foot food drink goods service import export "
    "input output past present future ancient medieval modern spring summer autumn winter morning "
    "evening front top bottom inside outside positive negative".split()
)
_VAGUE = frozenset(
    "no not consequently especially particularly finally ultimately sometimes more else etc etc. "
    "even much many most all various several some own similar related".split()
)
_NAMES = ("GPE", "LOC", "PERSON", "NORP", "LANGUAGE", "ORG")
_LONGEST_ITEM, _MOST_ITEMS, _MOST_MOVES = 7, 8, 2


def list_moves(passage: Passage, index: int) -> Iterator[Edit]:
    sentence, doc = passage.sentences[index], passage.doc
    text = sentence.tokens.text
    nearby = doc[sentence.tokens.start : passage.sentences[index : index + 2][-1].tokens.end]
    if not sentence.editable or _ORDERED.search(text) or _COUNTED_BACK.search(nearby.text):
        return
    for first in sentence.tokens:
        if first.dep_ == "conj" or first.pos_ not in ("NOUN", "PROPN", "ADJ", "ADV") or not first.conjuncts:
            continue
        items = items_of(first)
        if not items or _is_fixed(passage, items) or (first.pos_ == "PROPN" and _ORDERS_NAMES.search(text)):
            continue
        loose = [place for place in range(min(len(items), _MOST_ITEMS)) if _is_loose(items, place)]
        pairs = [(a, b) for a, b in combinations(loose, 2) if _can_trade(items, a, b)]
        for a, b in passage.rng("list", first.i).sample(pairs, min(len(pairs), _MOST_MOVES)):
            one, other = items[a].words, items[b].words
            if passage.is_free(one.start_char, other.end_char) and not _misleads(items, a, b):
                parts = [other, doc[one.end : other.start], one]
                yield from rearranged(passage, "list", other, parts, _features(items, a, b))


def _is_fixed(passage: Passage, items: list[Item]) -> bool:
    """Whether the list is a set phrase, a series or part of a name."""
    doc, start = passage.doc, items[0].words.start
    if sum(any(word.lemma_.lower() in _SET_IN_PLACE for word in item.words) for item in items) > 1:
        return True
    if len(items) == 2:
        one, other = items
        pair = doc[one.head.i : other.words.end].text
        is_term = lexicon.wordnet().lemmas(pair.replace(" ", "_")) or passage.text.count(pair) > 1
        repeats = one.head.lemma_ == other.head.lemma_ and len(one.words) == 1
        # In "grains of paradise or hops", the first item may be the whole "X of Y".
        under_of = one.head.pos_ == "NOUN" and one.head.head.lower_ == "of"
        if under_of and not _are_akin(one.head, other.head):
            return True
        if is_term or repeats or one.head.lower_ in ("nice", "good"):
            return True
        # "X or Y" may give another name for X.
        if " or " in pair and one.head.pos_ != "ADJ" and len(one.words) != len(other.words):
            return True
    if any(item.words[0].ent_iob_ == "I" and item.words[0].nbor(-1).lower_ != "the" for item in items):
        return True
    if not all(item.head.text[0].isupper() for item in items):
        return False
    # As in "the Ministry of Health and Welfare".
    titled = start > 1 and doc[start - 1].lower_ in ("of", "for", "on") and doc[start - 2].is_title
    return titled or (len(items) == 2 and any(item.head.ent_type_ not in _NAMES for item in items))


def _is_loose(items: list[Item], place: int) -> bool:
    words = items[place].words
    if len(words) > _LONGEST_ITEM or any(w.pos_ == "CCONJ" or w.tag_ in FINITE for w in words):
        return False
    if any(
        not (w.is_alpha or w.text in ("-", "'s")) or w.like_num or w.ent_type_ in ("DATE", "TIME")
        for w in words
    ):
        return False
    if any(points_back(word) or word.lower_ in _VAGUE for word in words) or words[-1].pos_ in ("ADP", "PRON"):
        return False
    # A pronoun stays after whatever it may mean.
    if any(family(word) for item in items[1:] for word in item.words):
        return False
    return (place > 0 or opens_cleanly(items)) and (place < len(items) - 1 or ends_cleanly(items))


def _misleads(items: list[Item], a: int, b: int) -> bool:
    traded = (items[a], items[b])
    return any(_is_doing(item.head) or (a == 0 and _has_open_adjective(item)) for item in traded)


def _is_doing(noun: Token) -> bool:
    """Doings come in turn, as in "washing and drying", and the parser mistakes them for things."""
    is_gerund = noun.pos_ == "NOUN" and noun.lower_.endswith("ing")
    return is_gerund and lexicon.noun_field(noun.lemma_) in ("act", "process", "")


def _has_open_adjective(item: Item) -> bool:
    """At the head of a list, it may be read with every item."""
    return not item.has_article and any(w.dep_ == "amod" and w.i < item.head.i for w in item.words)


def _can_trade(items: list[Item], a: int, b: int) -> bool:
    first, second = items[a], items[b]
    one, other, is_long = first.head, second.head, len(items) > 2
    # Only a comma keeps "the rise of X" from taking in the next item.
    fenced = all(one.doc[items[place].words.end].text == "," for place in (a, b) if place < len(items) - 1)
    if first.has_tail != second.has_tail and one.pos_ != "ADJ" and not (fenced and b < len(items) - 1):
        return False
    if a == 0 and first.has_article != second.has_article:
        return False
    if one.pos_ != other.pos_ or (one.text[0].isupper() != other.text[0].isupper() and not one.is_sent_start):
        return False
    return is_long or (
        one.ent_type_ == other.ent_type_
        if one.pos_ == "PROPN"
        else one.tag_ == other.tag_ or _are_akin(one, other)
    )


def _are_akin(one: Token, other: Token) -> bool:
    return one.pos_ == "NOUN" and lexicon.noun_field(one.lemma_) == lexicon.noun_field(other.lemma_) != ""


def _features(items: list[Item], a: int, b: int) -> list[str]:
    first, one, other = items[0].head, items[a], items[b]
    doc = first.doc
    return [
        f"of {first.pos_} {first.dep_}",
        f"items={min(len(items), 5)}",
        f"first={a == 0} last={b == len(items) - 1}",
        f"lengths={min(len(one.words), 3)} {min(len(other.words), 3)}",
        f"tails={one.has_tail} {other.has_tail}",
        f"tags={one.head.tag_} {other.head.tag_}",
        f"entities={one.head.ent_type_} {other.head.ent_type_}",
        f"akin={_are_akin(one.head, other.head)}",
        f"acts={lexicon.noun_field(one.head.lemma_) in ('act', 'event')}",
        f"under={first.head.head.pos_ if first.dep_ == 'pobj' else ''}",
        f"or={doc[items[-1].words.start - 1].lower_ == 'or'}",
        f"sentence={bucket(len(first.sent), 12, 25, 40)}",
        seam("before", doc[max(one.words.start - 1, 0)]),
        seam("after", doc[min(other.words.end, len(doc) - 1)]),
    ]
