"""Common words that could stand in another's place and would mean something else.

They come from the bundled tables, which hold no word that demeans or accuses, or from the passage itself.
"""

from collections import defaultdict
from functools import cache, lru_cache

from tta_edit.english import lexicon
from tta_edit.english.analysis import Token, Tokens

SOURCES = ("listed", "table", "passage", "reversed", "sister", "field")
#: The sorts of noun that a passage may lend. A person, group or act in another's place can be an accusation.
_FIELDS = frozenset("artifact substance food plant object phenomenon process shape".split())
_HARMFUL = frozenset(
    "weapon.n.01 weaponry.n.01 drug.n.01 poison.n.01 explosive.n.01 waste.n.01 "
    "instrument_of_punishment.n.01 correctional_institution.n.01 place_of_worship.n.01".split()
)


@cache
def _listed(pos: str) -> dict[str, list[str]]:
    """A word's own row, or else the others of the first set that holds it."""
    found: dict[str, list[str]] = {}
    for title, words in lexicon.word_lists("rivals").items():
        part, name = title.split(" ", 1)
        if part == pos.lower() and name.startswith("set "):
            found |= {
                word: [other for other in words if other != word] for word in words if word not in found
            }
        elif part == pos.lower():
            found[name] = words
    return found


@cache
def _reversed(pos: str) -> dict[str, list[str]]:
    found = defaultdict(list)
    for lemma, others in lexicon.contrast_table(pos).items():
        for other in others.split():
            found[other].append(lemma)
    return dict(found)


@lru_cache(maxsize=100_000)
def rivals(lemma: str, pos: str, source: str, mass: bool = False) -> tuple[str, ...]:
    """The rivals of a word in one of `SOURCES`, which run from the best to the worst.

    The source "passage" is `peers`, and has no words here.
    `mass` is for a singular noun with no article, where a count noun cannot stand.
    """
    vetted = source in ("listed", "table")
    words = [word for word in _words_in(source, lemma, pos, mass) if vetted or _differs(word, lemma, pos)]
    if source == "reversed" and pos == "NOUN":
        words = [word for word in words if lexicon.noun_field(word) == lexicon.noun_field(lemma)]
    if mass and source != "field":
        words = [word for word in words if _is_mass(word)]
    return tuple(words)


def _words_in(source: str, lemma: str, pos: str, mass: bool) -> list[str]:
    if pos in ("VERB", "ADV"):
        return _listed(pos).get(lemma) or (_opposite_manners(lemma) if pos == "ADV" else [])
    if source == "table":
        return lexicon.contrasts(lemma, pos)
    if source in ("listed", "reversed"):
        return (_listed if source == "listed" else _reversed)(pos).get(lemma, [])
    lists = lexicon.word_lists("rivals")
    if pos != "NOUN":
        return lists["any classifier"] if source == "field" and lexicon.is_classifier(lemma) else []
    if source == "sister":
        return lexicon.sister_terms(lemma)
    return lists.get(f"any {lexicon.noun_field(lemma) or _guessed_field(lemma)}{' mass' * mass}", [])


def _opposite_manners(adverb: str) -> list[str]:
    """Opposite adverbs, found by way of their adjectives: "loosely" for "tightly"."""
    adjectives = [word for sense in lexicon.wordnet().lemmas(adverb, "r")[:1] for word in sense.pertainyms()]
    made = (f"{other}ly" for word in adjectives for other in lexicon.contrasts(word, "ADJ"))
    return [word for word in made if lexicon.wordnet().lemmas(word, "r")]


def _guessed_field(noun: str) -> str:
    if noun.endswith(("ist", "pher", "ian")):
        return "person"
    return "act" if noun.endswith(("ion", "ing")) else "artifact"


def is_uncountable(noun: str) -> bool:
    return noun in lexicon.word_lists("rivals")["uncountable nouns"]


def _is_mass(noun: str) -> bool:
    """The inflector lists a noun that can be uncountable as one of its own plurals."""
    either = noun in lexicon.plurals(noun) or not lexicon.plurals(noun)
    counted = lexicon.noun_field(noun) in ("person", "location", "group", "time", "artifact", "communication")
    return is_uncountable(noun) or (either and not counted)


def _differs(word: str, lemma: str, pos: str) -> bool:
    """Neither is a synonym of the other, or a sort of it."""
    if word == lemma or lexicon.senses(word) & lexicon.senses(lemma):
        return False
    return pos != "NOUN" or not (_is_sort_of(word, lemma) or _is_sort_of(lemma, word))


def _is_sort_of(word: str, other: str) -> bool:
    return not lexicon.senses(other).isdisjoint(lexicon.main_classes(word))


def peers(noun: Token) -> list[str]:
    """The nouns of this one's sort in other sentences, nearest first."""
    others = _by_sort(noun.doc).get(_sort(noun), [])
    # What the sentence itself names may be just as true of it.
    said = {token.lemma_.lower() for token in noun.sent} if others else set()
    unsaid = (other for other in others if other.lemma_ not in said)
    near = sorted(unsaid, key=lambda other: abs(other.i - noun.i))[:8]
    return list(dict.fromkeys(one.text for one in near if _differs(one.lemma_, noun.lemma_.lower(), "NOUN")))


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
