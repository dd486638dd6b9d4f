"""False answers that a passage supplies itself. They are on its topic, whatever their sense there."""

from collections import defaultdict
from functools import lru_cache

from tta_edit.english import lexicon
from tta_edit.english.analysis import Token, Tokens
from tta_edit.english.foils import differs

#: People, groups, acts and states are left out: one of those in another's place can be an accusation.
_FIELDS = frozenset("artifact substance food plant object phenomenon process shape".split())
_HARMFUL = frozenset(
    "weapon.n.01 weaponry.n.01 drug.n.01 poison.n.01 explosive.n.01 waste.n.01 "
    "instrument_of_punishment.n.01 correctional_institution.n.01 place_of_worship.n.01".split()
)


def peers(noun: Token) -> list[str]:
    """The nouns of this one's sort in other sentences, nearest first."""
    others = _by_sort(noun.doc).get(_sort(noun), [])
    # What the sentence itself names may be just as true of it.
    said = {token.lemma_.lower() for token in noun.sent} if others else set()
    near = sorted(
        (other for other in others if other.lemma_ not in said), key=lambda other: abs(other.i - noun.i)
    )
    return list(
        dict.fromkeys(other.text for other in near[:8] if differs(other.lemma_, noun.lemma_.lower(), "NOUN"))
    )


@lru_cache(maxsize=4)
def _by_sort(doc: Tokens) -> dict[tuple[str, str, bool], list[Token]]:
    found = defaultdict(list)
    for noun in doc:
        if noun.pos_ == "NOUN" and noun.dep_ != "compound" and noun.is_lower and noun.is_alpha:
            sort = _sort(noun)
            if sort[0] in _FIELDS and _HARMFUL.isdisjoint(lexicon.main_classes(noun.lemma_)):
                found[sort].append(noun)
    return dict(found)


def _sort(noun: Token) -> tuple[str, str, bool]:
    """Its field, its number, and whether it goes without an article."""
    bare = noun.tag_ == "NN" and not any(child.dep_ in ("det", "poss", "nummod") for child in noun.lefts)
    return lexicon.noun_field(noun.lemma_.lower()), noun.tag_, bare
