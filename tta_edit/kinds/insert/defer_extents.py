"""The stretches of a sentence that one noun might stand in for, and the cues by which that noun is chosen."""

from collections.abc import Iterator
from typing import NamedTuple

from tta_edit.edits.edit import Span
from tta_edit.english import lexicon
from tta_edit.english.analysis import Token, Tokens, span_of

_ROLES = frozenset("nsubj nsubjpass dobj dative attr oprd pobj".split())
_LONGEST = 40


class Extent(NamedTuple):
    #: "noun" for a noun phrase, and "count" for the number before a noun.
    shape: str
    tokens: Tokens


class Cues(NamedTuple):
    """What the tagger reads of a phrase."""

    #: The phrase, its head, the word that governs it, and the characters just before and after it.
    spans: tuple[Span, ...]
    traits: tuple[str, ...]


def extents(sentence: Tokens) -> Iterator[Extent]:
    for head in sentence:
        if head.dep_ in _ROLES and head.pos_ in ("NOUN", "PROPN", "NUM") and not _is_defined(head):
            yield from (Extent("noun", tokens) for tokens in _noun_phrases(head))
        elif _counts(head):
            yield Extent("count", _subtree(head))


def is_cut_cleanly(tokens: Tokens) -> bool:
    """Whether it is parted from its neighbours, and leaves no half of a pair of marks behind."""
    text, doc = tokens.text, tokens.doc
    after = doc[tokens.end].text if tokens.end < len(doc) else ""
    opens = tokens[0].is_sent_start or bool(doc[tokens.start - 1].whitespace_)
    closes = bool(tokens[-1].whitespace_) or not after.strip(",.;:!")
    paired = text.count("(") == text.count(")") and not any(mark in text for mark in '[];:"“”')
    # In "Savery, an engineer, died", the second comma belongs to the first.
    stranded = after == "," and ", " in text and "subj" in tokens.root.dep_
    whole = tokens[-1].pos_ not in ("CCONJ", "DET", "SCONJ") and tokens[0].pos_ != "CCONJ"
    # In "of which half is private", the "which" belongs to the clause around the phrase.
    relative = ("which" in text or "whose" in text) and not any(w.pos_ in ("VERB", "AUX") for w in tokens)
    is_torn = stranded or relative or after == "("
    return opens and closes and whole and paired and not is_torn and len(tokens) <= _LONGEST


def cues_of(tokens: Tokens) -> Cues:
    head, doc, start, end = tokens.root, tokens.doc, tokens.start_char, tokens.end_char
    above = head.head
    governor = above.head if above.pos_ == "ADP" else above
    before, after = doc[max(tokens.start - 1, 0)], doc[min(tokens.end, len(doc) - 1)]
    first, lemma = tokens[0], head.lemma_.lower()
    opener = first.lower_ if first.is_stop else first.tag_
    traits = (
        f"role={head.dep_} {governor.pos_}",
        f"role and opener={head.dep_} {opener}",
        f"head={lemma}",
        f"tag={head.tag_} {head.shape_}",
        f"entity={head.ent_type_}",
        f"field={lexicon.noun_field(lemma)} {head.pos_}",
        f"opener={opener} {head.tag_}",
        f"governor={governor.lemma_.lower()} {above.lower_ if above != governor else head.dep_}",
        f"before={before.lower_ if before.is_stop else before.tag_} {governor.pos_}",
        f"idiom={before.lower_} {lemma}",
        f"after={after.lower_ if after.is_stop or after.is_punct else after.tag_}",
        f"next={after.dep_} {after.head.i < tokens.start} {head.right_edge.i >= tokens.end}",
        f"in name={first.ent_iob_ == 'I'} {after.ent_iob_ == 'I'}",
        f"length={len(tokens).bit_length()} {',' in tokens.text}",
        f"ends={tokens[-1].tag_}",
        *sorted({f"holds={word.dep_}" for word in head.children if tokens.start <= word.i < tokens.end}),
    )
    return Cues(((start, end), span_of(head), span_of(governor), span_of(before), span_of(after)), traits)


def _subtree(head: Token, end: int | None = None) -> Tokens:
    """The word with all that hangs on it, up to `end`, less any marks at the edges."""
    doc, first = head.doc, head.left_edge.i
    last = head.right_edge.i if end is None else end - 1
    while first < head.i and (doc[first].is_punct or doc[first].is_space):
        first += 1
    while last > head.i and (doc[last].is_punct or doc[last].is_space) and doc[last].text not in ("%", ")"):
        last -= 1
    unclosed = doc[last + 1 : last + 2].text == ")" and "(" in doc[first : last + 1].text
    return doc[first : last + 1 + unclosed]


def _noun_phrases(head: Token) -> Iterator[Tokens]:
    """The whole phrase, then the same without what a comma adds to it, or an amount without its "of"."""
    yield _subtree(head)
    for child in head.rights:
        edge = child.left_edge
        comma = edge.text == "," or edge.nbor(-1).text == ","
        added = comma and child.dep_ in ("relcl", "acl", "appos", "prep") and child.ent_iob_ != "I"
        # "Lindau, Bavaria" is one name.
        added = added and not (child.dep_ == "appos" and child.left_edge.pos_ in ("PROPN", "NUM"))
        measured = child.lower_ == "of" and head.ent_type_ in ("PERCENT", "QUANTITY", "MONEY", "CARDINAL")
        if added or measured and head.lower_ != "one":
            yield _subtree(head, edge.i)
            return


def _is_defined(noun: Token) -> bool:
    """In "the tallest building is the Barnett Center", the subject says what the name is, and must stay."""
    is_named = any(word.dep_ == "attr" and word.pos_ in ("PROPN", "NUM") for word in noun.head.rights)
    return noun.dep_ == "nsubj" and noun.pos_ == "NOUN" and is_named


def _counts(number: Token) -> bool:
    noun = number.head
    leads = number.dep_ == "nummod" and number.left_edge == noun.left_edge and number.i < noun.i
    return leads and noun.tag_ == "NNS" and noun.dep_ in (*_ROLES, "conj") and number.like_num
