"""The longer ways in which a passage has described a thing."""

from collections.abc import Iterator

from tta_edit.english import lexicon
from tta_edit.english.analysis import Token, Tokens
from tta_edit.english.assertion import is_asserted
from tta_edit.english.discourse import POINTERS, PRONOUNS
from tta_edit.english.noun_phrases import (
    is_plural,
    is_thing,
    phrase_of,
)
from tta_edit.kinds.insert.alias_names import MOST_MENTIONS, Alias

#: Adjectives that tell which one is meant, and pass no judgement.
_PLAIN = frozenset(
    "red blue green black white yellow wooden stainless ceramic electric digital plastic round square "
    "magnetic portable manual automatic rechargeable removable cordless upright".split()
)
_PRAISE = frozenset("little great wonderful nice amazing awesome cute handy lovely beautiful".split())
#: These hold only at the first mention.
_PASSING = frozenset(
    "certain various different particular single second third fourth fifth sixth comprehensive "
    "original only own entire whole possible potential existing remaining "
    "likely similar separate numerous multiple previous next following new good great important major main "
    "significant total specific current recent old early late ordinary typical common".split()
)


def shortened(same: list[Token], informal: bool) -> Iterator[Alias]:
    """ "The rod" becomes "the shower rod", and "the siege" "the siege of Acre", if there is no other."""
    nouns = [word for word in same if word.pos_ in ("NOUN", "PROPN") and word.dep_ != "compound"]
    if len(nouns) < 2 or not is_thing(first := nouns[0]) or not _is_real(first):
        return
    # "The water" is seldom the same water.
    if lexicon.noun_field(first.lemma_.lower()) == "substance":
        return
    if first.left_edge.lower_ in ("every", "each", "any", "no", "another", "other"):
        return
    doc, modifiers, owner = first.doc, _modifiers(first, informal), _owner(first)
    for later in nouns[1 : MOST_MENTIONS + 1]:
        if modifiers and doc[later.i - len(modifiers) : later.i].text.lower() == modifiers.text.lower():
            continue
        opener = later.left_edge
        praised = informal and opener.i == later.i - 2 and later.nbor(-1).lower_ in _PRAISE
        if opener.lower_ not in ("the", "this", "these", "my", "our") or not (
            opener.i == later.i - 1 or praised
        ):
            # From here on there may be two.
            return
        if doc[later.i + 1 : later.i + 2].text in ("of", "-", "that", "(") or not is_thing(later):
            return
        if any(child.dep_ in ("prep", "relcl", "acl", "appos") for child in later.rights):
            return
        # A reviewer's "this pitcher" is the one reviewed, whichever came before.
        if (
            informal
            and opener.lower_ in ("this", "these")
            and first.left_edge.lower_ not in ("this", "these")
            and first.sent.start
        ):
            return
        # "The Philippines" is a whole name, of which "the Southern Philippines" is a part.
        if later.is_title and (later.ent_type_ in ("GPE", "LOC") or is_plural(later)):
            return
        if modifiers and (later.text == first.text or (later.is_lower and modifiers[-1].pos_ == "ADJ")):
            yield Alias("modifier", later, later.idx, modifiers, "{} ")
        elif owner and not modifiers and opener.lower_ == "the" and not later.conjuncts:
            yield Alias("owner", later, later.idx + len(later), owner, " {}")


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
    # "A 5th wheel trailer" is no "wheel trailer".
    torn = torn or (start > 0 and doc[start - 1].lower_[-2:] == "th" and doc[start - 1].like_num)
    praises = any(word.lower_ in _PRAISE for word in words) and informal
    return None if torn or capital or praises or noun.conjuncts else words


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
        return word.tag_ != "NNS" and word.lower_ not in (
            "quality",
            "favorite",
            "replacement",
            "size",
            "piece",
        )
    if (
        word.dep_ != "amod"
        or word.tag_ not in ("JJ", "VBN", "VBG")
        or word.lower_ in POINTERS | _PASSING
        or word.is_stop
    ):
        return False
    technical = word.lower_.endswith(("al", "ic")) and lexicon.is_classifier(word.lower_)
    return not informal or word.is_title or word.lower_ in _PLAIN or technical


def _is_real(noun: Token) -> bool:
    """Whether "a steel pan" is one that there is, and not one wished for or compared with."""
    if noun.left_edge.lower_ not in ("a", "an", "my", "our"):
        return noun.head.lower_ not in ("like", "than", "as", "unlike")
    verb = next((above for above in noun.ancestors if above.pos_ in ("VERB", "AUX")), None)
    compared = noun.head.lower_ in ("like", "than", "as", "for", "unlike", "without", "to", "of")
    earlier = any(word.lower_ in ("old", "previous", "last", "other") for word in noun.lefts)
    sought = verb is None or verb.lemma_ in ("need", "replace", "look", "use") or not is_asserted(verb)
    return not (compared or earlier or sought)
