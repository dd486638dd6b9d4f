"""Aliases: what a thing was called earlier, at a later and shorter mention of it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from tta_edit.edits.edit import Edit
from tta_edit.english import lexicon
from tta_edit.english.analysis import Passage, Token, Tokens
from tta_edit.english.assertion import is_asserted
from tta_edit.english.discourse import POINTERS, PRONOUNS
from tta_edit.english.noun_phrases import (
    SUBJECTS,
    closing_comma,
    core_of,
    is_first_person,
    is_name,
    is_thing,
    phrase_of,
)
from tta_edit.english.reviewed import things_shown
from tta_edit.kinds.insert.traits import in_order, sentence_numbers, size

_MOST_MENTIONS = 3
#: Adjectives that tell which one is meant, and pass no judgement.
_PLAIN = frozenset(
    "red blue green black white yellow wooden stainless ceramic electric digital plastic round square "
    "magnetic portable manual automatic rechargeable removable cordless upright".split()
)
_TITLES = frozenset("King Queen Emperor Empress President General Pope Admiral Senator Governor".split())
_PRAISE = frozenset("little great wonderful nice amazing awesome cute handy lovely beautiful".split())
#: These hold only at the first mention.
_PASSING = frozenset(
    "certain various different particular single second third only own entire whole possible potential "
    "likely similar separate numerous multiple previous next following new good great important major main "
    "significant total specific current recent old early late ordinary typical common".split()
)


class _Alias(NamedTuple):
    shape: str
    #: The later mention's noun.
    mention: Token
    at: int
    origin: Tokens
    template: str


def aliases(passage: Passage) -> Iterator[Edit]:
    numbers, informal = sentence_numbers(passage), is_first_person(passage)
    mentions: dict[str, list[Token]] = defaultdict(list)
    for token in passage.doc:
        if token.is_alpha and not token.is_stop:
            mentions[token.lower_].append(token)
    found = [*_bare_demonstratives(passage)] if informal else [*_years(passage)]
    for same in (same for same in mentions.values() if len(same) > 1):
        found += [*_full_names(same), *_shortened(same, informal), *_spelled_out(same)]
        found += _descriptions(same, passage)
    for shape, mention, at, origin, template in found:
        here, there = numbers[mention.i], numbers[origin.start]
        sentence, span = passage.sentences[here], (origin.start_char, origin.end_char)
        free = passage.is_free(at - 1, at + 1) and passage.is_free(*span)
        gap = abs(here - there)
        if gap < (2 if shape == "description" else 1) or not free or not sentence.editable:
            continue
        said_here = any(word.lower_ == origin[-1].lower_ and word != mention for word in sentence.tokens)
        if said_here or any(word.is_space for word in origin):
            continue
        features = (
            f"alias={shape}",
            f"informal={informal}",
            f"dep={mention.dep_}",
            f"label={mention.ent_type_}",
            f"opens={mention.left_edge.lower_ if mention.left_edge.is_stop else ''}",
            f"origin dep={origin.root.dep_} {origin.root.head.dep_}",
            f"capitals={origin[-1].is_title} {mention.is_title}",
            f"last word={origin[-1].tag_}",
            size("added", len(origin)),
            size("gap", gap),
        )
        groups = (f"about {mention.lower_}", *in_order(there, here))
        if template.startswith((",", " (")):
            groups += sentence.aside_groups(at)
        text = template.format(origin.text)
        yield Edit("insert", at, at, text, form="alias", origin=span, features=features, groups=groups)


def _stands_alone(name: Token) -> bool:
    """Whether the word is a whole name, with no title, article or second part."""
    beside = name.doc[max(0, name.i - 1) : name.i + 2]
    joined = any(t != name and (t.pos_ in ("PROPN", "NUM") or t.text == "-") for t in beside)
    return is_name(name) and not name.n_lefts and not joined and name.dep_ not in ("compound", "nmod", "amod")


def _full_names(same: list[Token]) -> Iterator[_Alias]:
    """ "Savery" becomes "Thomas Savery"."""
    first = same[0]
    name = next((ent for ent in first.sent.ents if ent.end == first.i + 1), None)
    if name is None or name.root != first or not any(word.ent_type_ == "PERSON" for word in same):
        return
    before = first.doc[max(0, name.start - 1) : name.start]
    if len(name) == 1 and before.text in _TITLES and before[0].n_lefts == 0:
        name = first.doc[name.start - 1 : name.end]
    elif not 1 < len(name) < 5 or (before.text.istitle() and not lexicon.lemmas(before.text.lower()) and not before[0].is_stop):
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
    for later in [later for later in same[1:] if _stands_alone(later)][:_MOST_MENTIONS]:
        yield _Alias("full name", later, later.idx, given, "{} ")


def _shortened(same: list[Token], informal: bool) -> Iterator[_Alias]:
    """ "The rod" becomes "the shower rod", and "the siege" "the siege of Acre", if there is no other."""
    nouns = [word for word in same if word.pos_ in ("NOUN", "PROPN") and word.dep_ != "compound"]
    if len(nouns) < 2 or not is_thing(first := nouns[0]) or not _is_real(first):
        return
    if first.left_edge.lower_ in ("every", "each", "any", "no", "another", "other"):
        return
    doc, modifiers, owner = first.doc, _modifiers(first, informal), _owner(first)
    for later in nouns[1 : _MOST_MENTIONS + 1]:
        if modifiers and doc[later.i - len(modifiers) : later.i].text.lower() == modifiers.text.lower():
            continue
        opener = later.left_edge
        praised = informal and opener.i == later.i - 2 and later.nbor(-1).lower_ in _PRAISE
        if opener.lower_ not in ("the", "this", "these", "my", "our") or not (opener.i == later.i - 1 or praised):
            # From here on there may be two.
            return
        if doc[later.i + 1 : later.i + 2].text in ("of", "-", "that", "(") or not is_thing(later):
            return
        if any(child.dep_ in ("prep", "relcl", "acl", "appos") for child in later.rights):
            return
        if modifiers and (later.text == first.text or modifiers[-1].is_title):
            yield _Alias("modifier", later, later.idx, modifiers, "{} ")
        elif owner and not modifiers and opener.lower_ == "the" and not later.conjuncts:
            yield _Alias("owner", later, later.idx + len(later), owner, " {}")


def _modifiers(noun: Token, informal: bool) -> Tokens | None:
    doc, start = noun.doc, noun.i
    while start > noun.left_edge.i and _classifies(doc[start - 1], informal):
        start -= 1
    words = doc[start : noun.i]
    if not 0 < len(words) < 5 or words[0].text == "-" or (start and not doc[start - 1].whitespace_):
        return None
    torn = any(not start <= child.i <= noun.i for word in words for child in word.children)
    torn = torn or any(not start <= word.head.i <= noun.i for word in words)
    # A capital that only opens the sentence cannot be copied.
    capital = words[0].is_sent_start and lexicon.lemmas(words[0].lower_)
    return None if torn or capital or noun.conjuncts else words


def _owner(noun: Token) -> Tokens | None:
    following = noun.doc[noun.i + 1 : noun.i + 2]
    if following.text != "of" or following[0].head != noun or noun.left_edge.lower_ != "the":
        return None
    words = phrase_of(following[0])
    plain = all(word.is_alpha and word.lower_ not in POINTERS | PRONOUNS | {"a", "an"} for word in words)
    return words if plain and 1 < len(words) < 7 and all(word.pos_ != "VERB" for word in words) else None


def _classifies(word: Token, informal: bool) -> bool:
    if word.text == "-":
        return not word.whitespace_
    if word.nbor().text == "-":
        return word.is_alpha
    if word.dep_ == "compound" and word.pos_ in ("NOUN", "PROPN"):
        return word.tag_ != "NNS" and word.lower_ not in ("quality", "favorite", "replacement", "size", "piece")
    if word.dep_ != "amod" or word.tag_ not in ("JJ", "VBN", "VBG") or word.lower_ in POINTERS | _PASSING or word.is_stop:
        return False
    technical = word.lower_.endswith(("al", "ic")) and lexicon.is_classifier(word.lower_)
    return not informal or word.is_title or word.lower_ in _PLAIN or technical


def _is_real(noun: Token) -> bool:
    """Whether "a steel pan" is one that there is, and not one wished for or compared with."""
    if noun.left_edge.lower_ not in ("a", "an", "my", "our"):
        return True
    verb = next((above for above in noun.ancestors if above.pos_ in ("VERB", "AUX")), None)
    compared = noun.head.lower_ in ("like", "than", "as", "for", "unlike", "without", "to", "of")
    earlier = any(word.lower_ in ("old", "previous", "last", "other") for word in noun.lefts)
    sought = verb is None or verb.lemma_ in ("need", "replace", "look", "use") or not is_asserted(verb)
    return not (compared or earlier or sought)


def _descriptions(same: list[Token], passage: Passage) -> Iterator[_Alias]:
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
    for later in same[1 : _MOST_MENTIONS + 1]:
        closing = closing_comma(later, passage) if is_thing(later) else None
        if closing is not None and core_of(first).text.lower().endswith(core_of(later).text.lower()):
            if later.dep_ in SUBJECTS or _stands_alone(later):
                yield _Alias("description", later, later.idx + len(later), words, ", {}" + closing)


def _bare_demonstratives(passage: Passage) -> Iterator[_Alias]:
    """In a review of "this kettle", "I bought this" becomes "I bought this kettle"."""
    for word, name in things_shown(passage):
        yield _Alias("demonstrative", word, word.idx + len(word), name, " {}")


def _years(passage: Passage) -> Iterator[_Alias]:
    """ "That year" becomes "that year (1851)", where the sentence before gives just one."""
    for before, sentence in pairwise(passage.sentences):
        years = [word for word in before.tokens if re.search(r"\d{4}|^(?:year|decade|centur)", word.text)]
        if len(years) != 1 or not re.fullmatch(r"1\d{3}|20\d\d", years[0].text) or not years[0].ent_type_ == "DATE":
            continue
        for word in sentence.tokens[1:-1]:
            if word.shape_.startswith("dddd"):
                break
            if word.text == "year" and word.nbor(-1).lower_ in ("that", "same") and word.nbor().is_alpha | (word.nbor().text in ",."):
                origin = word.doc[years[0].i : years[0].i + 1]
                yield _Alias("year", word, word.idx + len(word), origin, " ({})")


def _spelled_out(same: list[Token]) -> Iterator[_Alias]:
    """ "The DMZ" becomes "the DMZ (Demilitarized Zone)"."""
    first, doc = same[0], same[0].doc
    if not first.is_upper or not re.fullmatch(r"\(\w{2,7}\)", doc[max(0, first.i - 1) : first.i + 2].text):
        return
    runs = (doc[start : first.i - 1] for start in range(first.i - 3, max(-1, first.i - 12), -1))
    for words in runs:
        initials = "".join(word.text[0] for word in words if word.is_alpha and not word.is_stop)
        if initials.upper() == first.text and words[0].is_alpha and not words[0].is_stop:
            for later in same[1 : _MOST_MENTIONS + 1]:
                beside = doc[later.i + 1 : later.i + 2].text
                if is_thing(later) and beside not in ("(", ")", "-", "'s", "’s"):
                    yield _Alias("abbreviation", later, later.idx + len(later), words, " ({})")
            return
