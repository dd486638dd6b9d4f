"""Common words that could stand in another's place and would mean something else.

They come from the bundled tables, which hold no word that demeans or accuses.
"""

from functools import cache, lru_cache

from tta_edit.english import lexicon

#: The better source comes first.
SOURCES = ("listed", "table")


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


@lru_cache(maxsize=100_000)
def rivals(lemma: str, pos: str, source: str, mass: bool = False) -> tuple[str, ...]:
    """The rivals of a word in one of `SOURCES`.

    `mass` is for a singular noun with no article, where a count noun cannot stand.
    """
    words = lexicon.contrasts(lemma, pos) if source == "table" else _listed(pos).get(lemma, [])
    return tuple(word for word in words if not mass or _is_mass(word))


def is_uncountable(noun: str) -> bool:
    return noun in lexicon.word_lists("rivals")["uncountable nouns"]


def _is_mass(noun: str) -> bool:
    """The inflector lists a noun that can be uncountable as one of its own plurals."""
    either = noun in lexicon.plurals(noun) or not lexicon.plurals(noun)
    counted = lexicon.noun_field(noun) in ("person", "location", "group", "time", "artifact", "communication")
    return is_uncountable(noun) or (either and not counted)
