"""Exchanging two items of a list whose order means nothing."""

import re
from collections.abc import Iterator
from itertools import combinations, pairwise

from tta_edit.edits.edit import Edit
from tta_edit.english import lexicon
from tta_edit.english.analysis import Passage, Token, Tokens
from tta_edit.english.ties import family, points_back
from tta_edit.kinds.reorder.layout import bucket, rearranged, seam

_ORDERED = re.compile(
    r"(?i)\b(?:respective\w*|order(?:ed)? (?:of|by)|in (?:\w+ )?order\b(?! to)|followed|successive\w*|succession|"
    r"sequen\w+|chronolog\w+|alphabet\w+|rank\w*|stages|steps|phases|top|in turn|behind|ahead of|stands? for|"
    r"through|via|route|largest|biggest|\w+ and \w+ \([A-Z]+\))\b"
)
_COUNTED_BACK = re.compile(
    r"(?i)\b(?:former|latter|respectively|the (?:first|second|third|last) (?:is|was|of|one|two))\b"
)
#: Each of these has its set place in a pair or a series.
_SET_IN_PLACE = frozenset(
    "north south east west northern southern eastern western men women man woman male female boy girl husband "
    "wife mother father mom dad lady gentleman brother sister king queen black white life death birth day night "
    "left right up down back forth pro con cause effect supply demand trial error law order bed breakfast lunch "
    "dinner bread butter salt pepper fish chip mac cheese rock roll research development art craft war peace "
    "rise fall good bad evil old new young hot cold large small big little high low short long upper lower "
    "early late nice more less many few first last primary secondary beginning end start finish quiet "
    "family friend again over now then here there flora fauna hustle bustle wear tear safe sound bell whistle term condition check balance name part parcel "
    "time space sweet sour loud clear plain simple tried true sick tired alive well heart soul flesh blood body "
    "head hand foot food drink goods service import export input output past present future ancient medieval "
    "modern spring summer autumn winter morning evening front top bottom inside outside positive negative".split()
)
_VAGUE = frozenset(
    "more else etc etc. even much many most all various several some own similar related".split()
)
_TAKES_INFINITIVE = frozenset(
    "quick easy simple fast fun safe hard difficult convenient comfortable ready able".split()
)
_NAMES = ("GPE", "LOC", "PERSON", "NORP", "LANGUAGE", "ORG")
_BEFORE_HEAD = ("det", "amod", "compound", "poss", "advmod", "nmod", "case", "punct", "npadvmod")
_LONGEST_ITEM, _MOST_MOVES = 6, 2


def list_moves(passage: Passage, index: int) -> Iterator[Edit]:
    sentence, doc = passage.sentences[index], passage.doc
    nearby = doc[sentence.tokens.start : passage.sentences[index : index + 2][-1].tokens.end]
    if not sentence.editable or _ORDERED.search(sentence.tokens.text) or _COUNTED_BACK.search(nearby.text):
        return
    for first in sentence.tokens:
        if first.dep_ == "conj" or first.pos_ not in ("NOUN", "PROPN", "ADJ", "ADV") or not first.conjuncts:
            continue
        heads = sorted((first, *first.conjuncts), key=lambda head: head.i)
        items = _items(heads)
        if not items or not _is_plain_list(passage, heads, items):
            continue
        loose = list(range(len(items)))[
            not _opens_cleanly(heads, items) : len(items) - (not _ends_cleanly(heads, items))
        ]
        pairs = [(a, b) for a, b in combinations(loose[:8], 2) if _are_alike(heads[a], heads[b])]
        for a, b in passage.rng("list", first.i).sample(pairs, min(len(pairs), _MOST_MOVES)):
            parts = [items[b], doc[items[a].end : items[b].start], items[a]]
            yield from rearranged(passage, "list", items[b], parts, _features(heads, items, a, b))


def _items(heads: list[Token]) -> list[Tokens]:
    """Each head with the words before it. An article that serves them all stays outside."""
    doc = heads[0].doc
    items = [doc[head.left_edge.i : _end_of(head)] for head in heads]
    if items[0][0].dep_ == "preconj" and len(items[0]) > 1:
        items[0] = items[0][1:]
    shared = items[0][0].tag_ in ("DT", "PRP$") and not any(map(_has_article, items[1:]))
    if shared and len(items[0]) > 1 and heads[0].pos_ == "NOUN" and items[0][0].lower_ not in ("a", "an"):
        items[0] = items[0][1:]
    return items if all(0 < len(item) <= _LONGEST_ITEM for item in items) else []


def _end_of(head: Token) -> int:
    """After the head, or after a short complement that can only be its own, as in "easy to clean"."""
    after = next(iter(head.rights), None)
    if after is not None and after.right_edge.i <= head.i + 3 and not any(w.conjuncts for w in after.subtree):
        infinitive = (
            head.pos_ == "ADJ" and after.dep_ == "xcomp" and after.i == head.i + 2 and not after.n_rights
        )
        parallel = after.lower_ == "of" and all(
            other.i + 1 < len(head.doc) and other.nbor().lower_ == "of" for other in head.conjuncts
        )
        if infinitive or parallel:
            return after.right_edge.i + 1
    return head.i + 1


def _has_article(item: Tokens) -> bool:
    return item[0].tag_ in ("DT", "PRP$")


def _is_plain_list(passage: Passage, heads: list[Token], items: list[Tokens]) -> bool:
    doc = passage.doc
    joints = [doc[before.end : after.start].text for before, after in pairwise(items)]
    if joints[-1] not in ("and", ", and", "or", ", or") or set(joints[:-1]) - {","}:
        return False
    # Two items with a comma between them are more often two clauses, and "X, or Y" gives another name.
    if len(items) == 2 and (
        joints[0][0] == ","
        or (joints[0] == "or" and heads[0].pos_ != "ADJ" and len(items[0]) != len(items[1]))
    ):
        return False
    words = [word for item in items for word in item]
    if any(w.like_num or not (w.is_alpha or w.text == "-") or w.ent_type_ in ("DATE", "TIME") for w in words):
        return False
    if any(points_back(w) or family(w) or w.lower_ in _VAGUE or w.lower_ in ("no", "not") for w in words):
        return False
    if any(
        w.dep_ not in _BEFORE_HEAD
        for head, item in zip(heads, items, strict=True)
        for w in item
        if w.i < head.i
    ):
        return False
    if sum(any(w.lemma_.lower() in _SET_IN_PLACE for w in item) for item in items) > 1:
        return False
    listed = doc[items[0].start : items[-1].end]
    if len(items) == 2:
        pair = f"{heads[0].text} {joints[0]} {items[1].text}"
        fixed = lexicon.wordnet().lemmas(pair.replace(" ", "_")) or passage.text.count(pair) > 1
        if (
            fixed
            or heads[0].lower_ in ("nice", "good")
            or heads[0].lemma_ == heads[1].lemma_
            and len(items[0]) == 1
        ):
            return False
    return passage.is_free(listed.start_char, listed.end_char) and not _is_in_name(items)


def _is_in_name(items: list[Tokens]) -> bool:
    """As in "the Ministry of Health and Welfare"."""
    doc, start = items[0].doc, items[0].start
    if any(item[0].ent_iob_ == "I" and item[0].nbor(-1).lower_ != "the" for item in items):
        return True
    if not all(item[-1].text[0].isupper() for item in items):
        return False
    titled = start > 1 and doc[start - 1].lower_ in ("of", "for", "on") and doc[start - 2].is_title
    return titled or (len(items) == 2 and any(item[-1].ent_type_ not in _NAMES for item in items))


def _opens_cleanly(heads: list[Token], items: list[Tokens]) -> bool:
    """Whether the first item starts where it seems to, and has no modifier that the others may share."""
    head, item = heads[0], items[0]
    before = item.doc[item.start - 1] if item.start > head.sent.start else None
    if before is not None and (
        before.lower_ in ("a", "an", "-", ",", "not") or before.pos_ in ("NOUN", "PROPN", "ADJ", "ADV", "NUM")
    ):
        return False
    if head.dep_ in ("appos", "ROOT", "npadvmod", "dep", "compound", "nmod"):
        return False
    if head.pos_ == "PROPN":
        whole_name = item[0].ent_iob_ == "B" or (
            len(item) > 1 and _has_article(item) and item[1].ent_iob_ == "B"
        )
        family_name = head.ent_type_ == "PERSON" and len(item) != len(items[1])
        shares_article = _has_article(item) and not any(map(_has_article, items[1:]))
        return whole_name and not family_name and not shares_article
    if _has_article(item):
        # "the size of the room and the view" can be bracketed in two ways.
        under_noun = (
            head.dep_ == "pobj" and head.head.head.pos_ in ("NOUN", "PROPN") and head.head.lower_ != "as"
        )
        return all(map(_has_article, items)) and not under_noun
    if any(map(_has_article, items)) or (head.left_edge.i < item.start and head.tag_ != heads[1].tag_):
        return False
    return (
        len(item) == 1
        or all(len(other) > 1 for other in items)
        or (len(items) > 2 and item[0].dep_ == "compound")
    )


def _ends_cleanly(heads: list[Token], items: list[Tokens]) -> bool:
    """Whether nothing after the list, and no noun of the last item, may belong to one item alone or to all."""
    last, doc, end = heads[-1], heads[-1].doc, items[-1].end
    if end > last.i + 1 and items[-2][-1] == heads[-2] and heads[-2].lower_ in _TAKES_INFINITIVE:
        return False
    # In "road and rail links", the last noun serves both.
    if len(items[-1]) > 1 and len(items[-2]) == 1 and last.pos_ == "NOUN" and heads[-2].tag_ != "NNS":
        return False
    if (
        last.pos_ == "PROPN"
        and len(items[-1]) > 1
        and (
            last.tag_ == "NNPS"
            or not last.ent_type_
            or len(items) == 2
            and len(items[0]) == 1
            and last.ent_type_ != "GPE"
        )
    ):
        return False
    if any(child.dep_ != "punct" and child.i >= end for child in last.rights):
        return False
    if end == len(doc):
        return True
    after = doc[end]
    if after.text == ",":
        following = doc[min(end + 1, len(doc) - 1)]
        return following.tag_ not in (
            "WDT",
            "WP",
            "WP$",
            "WRB",
            "VBN",
            "NNP",
            "JJ",
        ) and following.lower_ not in ("a", "an", "such", "including")
    if heads[0].dep_ == "amod":
        return after == heads[0].head
    if after.pos_ in ("VERB", "AUX"):
        return (
            heads[0].dep_ in ("nsubj", "nsubjpass")
            or after.tag_ in ("VBD", "VBP", "MD")
            and last.pos_ == "PROPN"
        )
    if after.lower_ in ("but", "because", "although", "while", "if", "when", "so") or (
        after.pos_ == "ADV" and heads[0].dep_ in ("nsubj", "nsubjpass")
    ):
        return True
    return (
        not after.text.strip(".!")
        or after.text in (";", ")", "?")
        or after.is_space
        or (after.pos_ == "ADP" and after.head.pos_ == "VERB" and after.lower_ != "of" and last.pos_ != "ADJ")
    )


def _are_alike(one: Token, other: Token) -> bool:
    if one.pos_ != other.pos_ or one.text[0].isupper() != other.text[0].isupper() and not one.is_sent_start:
        return False
    if one.pos_ == "PROPN":
        return len(one.conjuncts) > 1 or one.ent_type_ == other.ent_type_
    return one.tag_ == other.tag_ or len(one.conjuncts) > 1


def _features(heads: list[Token], items: list[Tokens], a: int, b: int) -> list[str]:
    doc, first = heads[0].doc, heads[0]
    return [
        f"of {first.pos_} {first.dep_}",
        f"items={min(len(items), 5)}",
        f"first={a == 0} last={b == len(items) - 1}",
        f"lengths={min(len(items[a]), 3)} {min(len(items[b]), 3)}",
        f"tags={heads[a].tag_} {heads[b].tag_}",
        f"entities={heads[a].ent_type_} {heads[b].ent_type_}",
        f"under={first.head.head.pos_ if first.dep_ == 'pobj' else ''}",
        f"or={doc[items[-1].start - 1].lower_ == 'or'}",
        f"sentence={bucket(len(first.sent), 12, 25, 40)}",
        seam("before", doc[max(items[a].start - 1, 0)]),
        seam("after", doc[min(items[b].end, len(doc) - 1)]),
    ]
