"""Word knowledge: WordNet, inflection, and the bundled tables, whose false answers demean nobody."""

import os
import re
import threading
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, NamedTuple

from tta_edit.english.wordnet import INSTANCE_OF, WordNet
from tta_edit.errors import InputError

#: The better source comes first.
SOURCES = ("listed", "table")


@cache
def _listed(pos: str) -> dict[str, list[str]]:
    """A word's own row, or else the others of the first set that holds it."""
    found: dict[str, list[str]] = {}
    for title, words in word_lists("rivals").items():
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
    words = contrasts(lemma, pos) if source == "table" else _listed(pos).get(lemma, [])
    return tuple(word for word in words if not mass or _is_mass(word))


def is_uncountable(noun: str) -> bool:
    return noun in word_lists("rivals")["uncountable nouns"]


def _is_mass(noun: str) -> bool:
    """The inflector lists a noun that can be uncountable as one of its own plurals."""
    either = noun in plurals(noun) or not plurals(noun)
    counted = noun_field(noun) in ("person", "location", "group", "time", "artifact", "communication")
    return is_uncountable(noun) or (either and not counted)


#: Held while WordNet or the parser loads, and while the kinds propose.
LOCK = threading.RLock()

_TAKES_AN = re.compile(
    r"(?i:hour|honest|hono|heir|(?!eu|ewe|uni(?![mnd])|unidir|unanim|u[bkrstv][aeiou]|ukr|on[ec]e?\b)[aeiou])"
    r"|8|1[18](?:\d\d)?(?!\d)"
)


if hasattr(os, "register_at_fork"):
    # A fork waits for the lock: the thread that holds it would not be there to release it.
    os.register_at_fork(before=LOCK.acquire, after_in_parent=LOCK.release, after_in_child=LOCK.release)


@cache
def wordnet() -> WordNet:
    with LOCK:
        try:
            return WordNet()
        except LookupError:
            raise InputError("WordNet is not installed: run `tta-edit download`") from None


@cache
def _inflector() -> Any:
    # Importing it imports spaCy, and with that torch.
    import lemminflect

    return lemminflect


@cache
def _rows(name: str) -> dict[str, str]:
    lines = (files("tta_edit") / "assets" / "lexicon" / f"{name}.txt").read_text("utf-8").splitlines()
    return dict(line.split(": ", 1) for line in lines if not line.startswith("#"))


class Synonym(NamedTuple):
    lemma: str
    frames: frozenset[str]
    #: Whether it fits nearly every use of the word, and not just its commonest sense.
    is_general: bool


@cache
def synonyms(pos: str) -> dict[str, list[Synonym]]:
    rows = _rows(f"synonyms-{pos.lower()}")
    return {lemma: [_synonym(*entry.split("/")) for entry in row.split()] for lemma, row in rows.items()}


def _synonym(word: str, *frames: str) -> Synonym:
    """In the table, a "?" marks a synonym of the commonest sense alone."""
    return Synonym(word.lstrip("?"), frozenset(frames), word[0] != "?")


def contrast_table(pos: str) -> dict[str, str]:
    return _rows(f"contrasts-{pos.lower()}")


def contrasts(lemma: str, pos: str) -> list[str]:
    """Words of the same sort as `lemma` that denote something else."""
    return contrast_table(pos).get(lemma, "").split()


@lru_cache(maxsize=100_000)
def noun_field(lemma: str) -> str:
    """WordNet's field for the noun's main sense, such as "artifact" or "person"."""
    return next((sense.lexname.removeprefix("noun.") for sense in wordnet().synsets(lemma, "n")), "")


@lru_cache(maxsize=100_000)
def main_classes(noun: str) -> frozenset[str]:
    """Every class that the noun's main sense is in. A name counts only as it is spelled."""
    found = wordnet().synsets(noun, "n")[:1]
    named = [sense for sense in found if noun.islower() or noun.rstrip("s") in sense.words]
    return named[0].classes() if named else frozenset()


@lru_cache(maxsize=100_000)
def is_classifier(adjective: str) -> bool:
    """Whether it names a class of thing, as "geologic" does, and so makes a term of its noun."""
    return any(lemma.pertainyms() for lemma in wordnet().lemmas(adjective, "a")[:1])


@cache
def word_lists(table: str) -> dict[str, list[str]]:
    return {title: row.split(", ") for title, row in _rows(table).items()}


@cache
def fixed_terms() -> frozenset[str]:
    """WordNet's terms and idioms of several words, such as "prime number" and "set out"."""
    return frozenset(name.replace("_", " ") for name in wordnet().all_lemma_names() if "_" in name)


@lru_cache(maxsize=100_000)
def lemmas(word: str) -> frozenset[str]:
    """Every lemma that a lower-case word may be a form of; none if it is not an English word."""
    return frozenset(lemma for forms in _inflector().getAllLemmas(word).values() for lemma in forms)


@lru_cache(maxsize=100_000)
def inflect(lemma: str, tag: str) -> str | None:
    """The form of `lemma` for a Penn tag, or None if there is no one word for it."""
    if tag in ("NN", "JJ", "RB", "VB", "VBP"):
        return lemma
    forms = _inflector().getInflection(lemma, tag, inflect_oov=False)
    return forms[0] if forms else None


@lru_cache(maxsize=100_000)
def plurals(noun: str) -> tuple[str, ...]:
    return tuple(_inflector().getInflection(noun, "NNS", inflect_oov=False))


@lru_cache(maxsize=100_000)
def is_graded(word: str) -> bool:
    """Whether it is a comparative or a superlative."""
    return word.endswith(("er", "est")) and any(
        inflect(lemma, tag) == word for lemma in lemmas(word) - {word} for tag in ("JJR", "JJS", "RBR", "RBS")
    )


@lru_cache(maxsize=100_000)
def inflections(lemma: str) -> set[str]:
    """A word that the dictionary lacks is taken for a noun."""
    found = {form for forms in _inflector().getAllInflections(lemma).values() for form in forms}
    return {lemma} | (found or {f"{lemma}s"})


def word_forms(word: str) -> set[str]:
    """`word` and the other inflections of its lemmas."""
    return {word}.union(*map(inflections, lemmas(word.lower()) or [word]))


@lru_cache(maxsize=16)
def words_pattern(words: tuple[str, ...]) -> re.Pattern[str] | None:
    """Matches the words and phrases in any letter case and any inflection."""
    phrases = [
        r"\s+".join(f"(?:{'|'.join(map(re.escape, sorted(word_forms(word))))})" for word in phrase.split())
        for phrase in words
        if phrase.strip()
    ]
    phrases.sort(key=lambda phrase: -phrase.count(r"\s+"))
    return re.compile(rf"(?<!\w)(?:{'|'.join(phrases)})(?!\w)", re.IGNORECASE) if phrases else None


@lru_cache(maxsize=100_000)
def senses(term: str) -> frozenset[str]:
    """The names of a term's commonest WordNet senses. Terms that share one may mean the same."""
    key = term.replace(" ", "_")
    return frozenset(sense.name for pos in "nvar" for sense in wordnet().synsets(key, pos)[:2])


@lru_cache(maxsize=100_000)
def name_classes(name: str) -> tuple[frozenset[str], ...]:
    """For each thing that WordNet knows by this name, every class that it is in."""
    key = name.replace(" ", "_")
    things = [synset for synset in wordnet().synsets(key, "n") if key in synset.words]
    classes = (thing.classes() for thing in things if thing.related(INSTANCE_OF))
    # "OK", "IN" and "OR" are seldom the states.
    return tuple(found for found in classes if not (name.isupper() and "american_state.n.01" in found))


def article(word: str) -> str:
    """ "a" or "an", by the sound of the word that follows."""
    if word[:2].isalpha() and word.isupper() and not lemmas(word.lower()):
        return "an" if word[0] in "AEFHILMNORSX" else "a"
    return "an" if _TAKES_AN.match(word) else "a"


def copy_case(model: str, word: str) -> str:
    if len(model) > 1 and model.isupper():
        return word.upper()
    return word[0].upper() + word[1:] if model[0].isupper() else word
