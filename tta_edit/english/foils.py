"""Common words that could stand in another's place and would mean something else.

Each comes from the bundled tables, which hold no word that demeans or accuses. WordNet only picks among them.
"""

from collections import defaultdict
from functools import cache, lru_cache

from tta_edit.english import lexicon

SOURCES = ("listed", "table", "passage", "reversed", "sister", "field")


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

    The source "passage" is `peers`, and has no words here. "term" serves whatever something "is called".
    `mass` is for a singular noun with no article, where a count noun cannot stand.
    """
    vetted = source in ("listed", "table")
    words = [word for word in _words_in(source, lemma, pos, mass) if vetted or differs(word, lemma, pos)]
    if source == "reversed" and pos == "NOUN":
        words = [word for word in words if lexicon.noun_field(word) == lexicon.noun_field(lemma)]
    if mass and source not in ("field", "term"):
        words = [word for word in words if _is_mass(word)]
    return tuple(words)


def _words_in(source: str, lemma: str, pos: str, mass: bool) -> list[str]:
    if pos in ("VERB", "ADV"):
        return _listed(pos).get(lemma) or (_opposite_manners(lemma) if pos == "ADV" else [])
    if source == "table":
        return lexicon.contrasts(lemma, pos)
    if source in ("listed", "reversed"):
        return (_listed if source == "listed" else _reversed)(pos).get(lemma, [])
    if source == "term":
        return lexicon.word_lists("rivals")["any term"]
    if pos != "NOUN":
        return lexicon.word_lists("rivals")["any classifier"] * (
            source == "field" and lexicon.is_classifier(lemma)
        )
    if source == "sister":
        return lexicon.sister_terms(lemma)
    return lexicon.word_lists("rivals").get(
        f"any {lexicon.noun_field(lemma) or _guessed_field(lemma)}{' mass' * mass}", []
    )


def _opposite_manners(adverb: str) -> list[str]:
    """ "Loosely" for "tightly", by way of their adjectives."""
    adjectives = [word for sense in lexicon.wordnet().lemmas(adverb, "r")[:1] for word in sense.pertainyms()]
    made = (f"{other}ly" for word in adjectives for other in lexicon.contrasts(word, "ADJ"))
    return [word for word in made if lexicon.wordnet().lemmas(word, "r")]


def _guessed_field(noun: str) -> str:
    return (
        "person"
        if noun.endswith(("ist", "pher", "ian"))
        else "act"
        if noun.endswith(("ion", "ing"))
        else "artifact"
    )


def is_uncountable(noun: str) -> bool:
    return noun in lexicon.word_lists("rivals")["uncountable nouns"]


def _is_mass(noun: str) -> bool:
    """The inflector lists a noun that can be uncountable as one of its own plurals."""
    either = noun in lexicon.plurals(noun) or not lexicon.plurals(noun)
    counted = lexicon.noun_field(noun) in ("person", "location", "group", "time", "artifact", "communication")
    return is_uncountable(noun) or (either and not counted)


def differs(word: str, lemma: str, pos: str) -> bool:
    """Neither is a synonym of the other, or a sort of it."""
    if word == lemma or lexicon.senses(word) & lexicon.senses(lemma):
        return False
    return pos != "NOUN" or not (_is_sort_of(word, lemma) or _is_sort_of(lemma, word))


def _is_sort_of(word: str, other: str) -> bool:
    return not lexicon.senses(other).isdisjoint(lexicon.main_classes(word))
