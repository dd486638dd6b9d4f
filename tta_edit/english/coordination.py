"""Cutting a list into its items, and telling whether its two ends are beyond doubt."""

from itertools import pairwise
from typing import NamedTuple

from tta_edit.english import lexicon
from tta_edit.english.analysis import Token, Tokens

_DEGREES = ("very", "so", "really", "quite", "extremely", "more", "super")
_LAST_JOINTS = ("and", ", and", "or", ", or")
_BEFORE_HEAD = ("det", "amod", "compound", "poss", "advmod", "nmod", "case", "punct", "npadvmod", "nummod")
_TAKES_INFINITIVE = frozenset(
    "quick easy simple fast fun safe hard difficult convenient comfortable ready able willing".split()
)
_NEXT_CLAUSE = ("but", "because", "although", "while", "if", "when", "so", ";", ")", "?")


class Item(NamedTuple):
    head: Token
    words: Tokens

    @property
    def has_tail(self) -> bool:
        return self.words.end > self.head.i + 1

    @property
    def has_article(self) -> bool:
        return self.words[0].tag_ in ("DT", "PRP$")


def items_of(first: Token) -> list[Item]:
    """The items of the list that this word heads, or none if it is not a plain "A, B and C"."""
    doc, heads = first.doc, sorted((first, *first.conjuncts), key=lambda head: head.i)
    items = []
    for head, following in pairwise(heads):
        end = following.left_edge.i
        while end > head.i + 1 and doc[end - 1].lower_ in (",", "and", "or"):
            end -= 1
        items.append(Item(head, doc[head.left_edge.i : end]))
    items.append(Item(heads[-1], doc[heads[-1].left_edge.i : _end_of_last(heads[-1], items[-1])]))
    if not all(item.words.start <= item.head.i < item.words.end for item in items):
        return []
    items[0] = _without_shared_opening(items)
    joints = [doc[before.words.end : after.words.start].text for before, after in pairwise(items)]
    # Two items with a comma between them are more often two clauses.
    plain = (
        joints[-1] in _LAST_JOINTS
        and set(joints[:-1]) <= {","}
        and not (len(items) == 2 and "," in joints[0])
    )
    modifiers = (word for item in items for word in item.words if word.i < item.head.i)
    return items if plain and all(word.dep_ in _BEFORE_HEAD for word in modifiers) else []


def _end_of_last(head: Token, before: Item) -> int:
    """After the head, or after a complement that can only be its own, as in "light and easy to clean"."""
    after = next(iter(head.rights), None)
    if after is None or after.left_edge.i != head.i + 1:
        return head.i + 1
    short = head.pos_ == "ADJ" and after.dep_ == "xcomp" and after.i == head.i + 2 and not after.n_rights
    infinitive = short and (before.has_tail or before.head.lower_ not in _TAKES_INFINITIVE)
    parallel = after.dep_ == "prep" and before.has_tail and before.head.nbor().lower_ == after.lower_
    return after.right_edge.i + 1 if infinitive or parallel else head.i + 1


def _without_shared_opening(items: list[Item]) -> Item:
    """ "Both", "very" or an article that serves every item belongs to none."""
    (head, words), others = items[0], items[1:]
    if words[0].dep_ == "preconj" and words[0] != head:
        words = words[1:]
    article = (
        words[0].tag_ in ("DT", "PRP$")
        and head.pos_ == "NOUN"
        and (words[0].lower_ not in ("a", "an") or len(words) == 2)
    )
    degree = words[0].lower_ in _DEGREES and all(
        len(item.words) == 1 and item.head.tag_ == "JJ" for item in others
    )
    shared = degree or (article and not any(item.has_article for item in others))
    return Item(head, words[1:] if shared and words[0] != head else words)


def opens_cleanly(items: list[Item]) -> bool:
    """Whether the first item starts where it seems to, and has no modifier that the others may share."""
    (head, words), others = items[0], items[1:]
    if words.start > head.sent.start:
        before = words[0].nbor(-1)
        modifies = before.pos_ in ("NOUN", "PROPN", "ADJ", "ADV", "NUM") and before.i < head.left_edge.i
        if before.lower_ in ("a", "an") and {lexicon.article(item.words[0].text) for item in items} != {
            before.lower_
        }:
            return False
        if before.lower_ in ("-", ",", "not", "n't") or (modifies and head.dep_ != "advmod"):
            return False
    if head.dep_ in ("appos", "ROOT", "npadvmod", "dep", "compound", "nmod", "advcl"):
        return False
    articles = [item.has_article for item in items]
    if head.pos_ == "PROPN":
        whole_name = "B" in (word.ent_iob_ for word in words[: 1 + articles[0]])
        family_name = head.ent_type_ == "PERSON" and len(words) != len(others[0].words)
        return whole_name and not family_name and not (articles[0] and not any(articles[1:]))
    # "the size of the room and the view" can be bracketed in two ways.
    under_noun = head.dep_ == "pobj" and head.head.head.pos_ in ("NOUN", "PROPN") and head.head.lower_ != "as"
    if articles[0]:
        return all(articles) and not (under_noun and len(items) == 2)
    if any(articles) or (head.left_edge.i < words.start and head.tag_ != others[0].head.tag_):
        return False
    is_term = bool(lexicon.wordnet().lemmas(words.text.lower().replace(" ", "_")))
    matched = all(item.words[0] != item.head and item.words[0].dep_ == words[0].dep_ for item in others)
    return words[0] == head or matched or is_term


def ends_cleanly(items: list[Item]) -> bool:
    """Whether it is clear that the last item shares neither its noun nor what follows it."""
    first, before, (last, words) = items[0].head, items[-2], items[-1]
    doc = last.doc
    if words[0] != last and len(before.words) == 1:
        # In "road and rail links", the last noun serves both.
        if last.pos_ == "NOUN" and before.head.tag_ != "NNS" and not items[-1].has_article:
            return False
        if last.pos_ == "PROPN" and last.ent_type_ != "GPE":
            return False
    if (
        last.pos_ == "PROPN"
        and len(words) > 1
        and (last.tag_ == "NNPS" or not last.ent_type_)
        and not items[-1].has_article
    ):
        return False
    if (
        len(words) > len(before.words)
        and before.head.tag_ == "NN"
        and last.nbor(-1).dep_ == "compound"
        and not items[-1].has_article
    ):
        return False
    if words.end == len(doc):
        return True
    after = doc[words.end]
    if after.text == ",":
        following = doc[min(words.end + 1, len(doc) - 1)]
        describes = following.tag_ in ("WDT", "WP", "WP$", "WRB", "VBN", "NNP", "JJ")
        owned = any(child.dep_ != "punct" and child.i > after.i for child in last.rights)
        return not (describes or owned or following.lower_ in ("a", "an", "such", "including"))
    if first.dep_ == "amod":
        return after == first.head or after.head == first.head and after.pos_ == "NOUN"
    if after.is_space or not after.text.strip(".!") or after.lower_ in _NEXT_CLAUSE:
        return True
    if after.pos_ == "ADP":
        of_verb = after.head.pos_ == "VERB" and after.lower_ != "of" and last.pos_ != "ADJ"
        return of_verb or _share_what_follows(items)
    is_subject = first.dep_ in ("nsubj", "nsubjpass")
    if any(child.dep_ != "punct" and child.i >= words.end for child in last.rights):
        return False
    finite = after.tag_ in ("VBD", "VBP", "VBZ", "MD")
    return (is_subject and after.pos_ in ("VERB", "AUX", "ADV")) or (
        finite and after.dep_ in ("ROOT", "aux", "auxpass")
    )


def _share_what_follows(items: list[Item]) -> bool:
    """Single nouns of one sort do, as in "the kings and nobles of the period"."""
    sorts = {(item.head.tag_, lexicon.noun_field(item.head.lemma_)) for item in items}
    bare = all(len(item.words) == 1 and item.head.pos_ == "NOUN" for item in items)
    return bare and len(sorts) == 1 and (len(items) == 2 or items[0].head.left_edge.lower_ == "the")
