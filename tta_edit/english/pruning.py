"""Cutting a phrase down to what it needs, and to the way to one chosen word."""

from tta_edit.english.analysis import Token
from tta_edit.english.discourse import POINTERS

_LOOSE = frozenset("including despite like unlike according due because such along except".split())
_ASIDES = frozenset("parataxis intj dep meta preconj".split())
_CLAUSES = frozenset("relcl acl advcl".split())
#: Adverbs that tie a clause to its neighbours, or would fight with a "not".
_TIES = POINTERS | frozenset(
    "still already even just only ever once now yet so actually really indeed either anymore though".split()
)
_NEEDS_ALL = frozenset("between among amongst both combine mix compare link connect separate".split())
_SHORT_CLAUSE = 8


class UncuttableError(Exception):
    """No cut leaves a phrase that stands on its own."""


def is_set_off(token: Token) -> bool:
    """Whether a comma, a bracket or a dash comes before the token's phrase."""
    first = token.left_edge
    if first.is_punct:
        return first.text in ",(:;—–--["
    before = first.doc[first.i - 1]
    return first.i > 0 and before.is_punct and (before.text in ",(:;—--[" or bool(before.whitespace_))


def is_tie(token: Token) -> bool:
    return token.dep_ == "advmod" and (token.lower_ in _TIES or token.text == "well" == token.right_edge.text)


def pruned(token: Token, path: frozenset[int], tight: bool = False) -> list[Token]:
    """The token's phrase without its asides. `path` holds the chosen word and all that it hangs on."""
    kept = [token]
    for child in token.children:
        dep = child.dep_
        if child.i in path:
            if dep == "conj" and not _needs_whole_list(token):
                return _in_place_of(token, child, path, tight)
            if dep == "appos" and is_set_off(child) and child.ent_iob_ != "I":
                if (token.like_num or token.ent_type_ == "DATE") != (child.ent_type_ == "DATE"):
                    raise UncuttableError
                return pruned(child, path, tight)
            kept += pruned(child, path, tight)
        elif dep in ("amod", "compound", "nmod", "nummod") and child.i < token.i:
            kept += [word for word in child.subtree if not word.is_space]
        elif dep in ("cc", "conj") and child.ent_iob_ != "I":
            if _needs_whole_list(token) or (token.i not in path and not tight and _is_short_list(token)):
                kept += pruned(child, path, tight)
        elif dep != "punct" and not child.is_space and not _is_spare(child, tight):
            kept += pruned(child, path, tight)
    return kept


def _first_item(token: Token) -> Token:
    while token.dep_ == "conj":
        token = token.head
    return token


def _needs_whole_list(token: Token) -> bool:
    first = _first_item(token)
    return first.dep_ in ("nsubj", "nsubjpass") or first.head.lemma_ in _NEEDS_ALL


def _is_short_list(token: Token) -> bool:
    first = _first_item(token)
    items = first.conjuncts
    closed = any(child.dep_ == "cc" for item in (first, *items) for child in item.rights)
    return closed and len(items) < 3 and all(item.pos_ == first.pos_ != "VERB" for item in items)


def _in_place_of(first: Token, item: Token, path: frozenset[int], tight: bool) -> list[Token]:
    """One item of a list, with the "the" or "to" that it shared with the first."""
    if first.tag_ != item.tag_ and (first.tag_[0] == "V" or item.tag_[0] == "V"):
        raise UncuttableError
    kept = pruned(item, path, tight)
    own = any(word.dep_ in ("det", "poss", "aux", "nummod") for word in kept if word.i < item.i)
    shares = item.tag_ in ("NN", "VB") and item.tag_ == first.tag_ and not own
    return kept + [word for word in first.lefts if shares and word.dep_ in ("det", "aux")]


def _is_spare(child: Token, tight: bool) -> bool:
    dep = child.dep_
    if child.ent_iob_ == "I" and child.head.ent_type_ and dep not in _CLAUSES:
        return False
    if dep in _ASIDES:
        return True
    if child.i < child.head.i:
        return is_tie(child) and child.head.pos_ in ("VERB", "AUX") or child.left_edge.text == "("
    if is_set_off(child) or is_tie(child):
        return True
    if dep in _CLAUSES:
        long = child.right_edge.i - child.left_edge.i >= _SHORT_CLAUSE
        # "Those who", "the fact that" and "efforts to" mean nothing without their clause.
        needed = child.head.pos_ in ("PRON", "DET", "NUM") or (dep == "acl" and child.n_lefts > 0)
        return not needed and (long or tight or dep == "advcl" and child.left_edge.tag_ != "TO")
    if dep == "prep" and child.n_rights:
        on_noun = child.head.pos_ in ("NOUN", "PROPN") and child.lower_ not in ("of", "between")
        return child.lower_ in _LOOSE and on_noun or child.left_edge.lower_ == "such" or (tight and on_noun)
    return False


def with_punctuation(tokens: list[Token]) -> list[Token]:
    """The tokens in order, with the hyphens and commas that stood between two of them."""
    kept = {token.i for token in tokens}
    marks = [one.nbor() for one in tokens if one.i + 2 in kept and one.nbor().is_punct]
    return sorted({*tokens, *marks}, key=lambda token: token.i)
