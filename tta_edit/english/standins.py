"""Stand-ins of the same type for a phrase's names, numbers and common words."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby, pairwise
from math import inf

from tta_edit.edits.edit import Change
from tta_edit.english import lexicon
from tta_edit.english.analysis import Token, Tokens, span_of

_SERIES = [
    "two three four five six seven eight nine ten eleven twelve".split(),
    "fifteen twenty thirty forty fifty sixty seventy eighty ninety".split(),
    "first second third fourth fifth sixth seventh eighth ninth tenth".split(),
    "twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth".split(),
    "dozens hundreds thousands millions".split(),
    "January February March April May June July August September October November December".split(),
    "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split(),
]
_SERIES_OF = {word: series for series in _SERIES for word in series}
_MONTHS = _SERIES[5]
_TRIES = 8
_NUMBER = re.compile(r"(\d{1,3}(?:,\d{3})+|\d{1,12})(\.\d{1,6})?(s|st|nd|rd|th|m|bn)?")
_POOL_OF_CLASS = {
    "country.n.02": "country",
    "american_state.n.01": "state",
    "municipality.n.01": "city",
    "river.n.01": "river",
    "continent.n.01": "continent",
    "region.n.03": "region",
    "island.n.01": "region",
    "person.n.01": "surname",
}
_POOL_OF_LABEL = {
    "GPE": "city",
    "LOC": "region",
    "NORP": "nationality",
    "LANGUAGE": "language",
    "ORG": "company",
    "WORK_OF_ART": "title",
    "PERSON": "surname",
}
_TAKE_NO_ARTICLE = ("city", "region", "country", "state", "continent")
_TITLES = frozenset(
    "king queen prince princess emperor pope lord lady sir duke general colonel major captain president "
    "governor senator bishop saint st. dr. professor admiral mayor minister prime chancellor judge".split()
)


@dataclass(frozen=True)
class Option:
    """One way to make a phrase be about something else. `sort` is the type of what changes."""

    sort: str
    changes: tuple[Change, ...]
    #: Which word list a common word came from.
    source: str = ""


@cache
def _pool_of_name() -> dict[str, str]:
    pools = lexicon.name_pools() | lexicon.word_lists("real-names")
    order = ("city", "river", "region", "state", "country", "continent", "language", "nationality")
    return {name: pool for pool in order for name in pools[pool]}


class StandIns:
    """Draws replacements that the text does not already use."""

    def __init__(self, vocabulary: frozenset[str], rng: random.Random) -> None:
        self.vocabulary, self.rng = vocabulary, rng

    def foil(self, phrase: Tokens) -> Option | None:
        """A false answer that shares as little with the phrase as still reads well."""
        exact, words = [*self._numbers(phrase), *self.names(phrase)], list(self._words(phrase))
        heads = [option for option in words if option.changes[0].span == span_of(phrase.root)]
        options = exact or heads or words[-1:]
        changes = tuple(change for option in options for change in option.changes)
        return Option(options[0].sort, changes) if options else None

    def is_used(self, lemma: str) -> bool:
        return lemma in self.vocabulary or lexicon.inflect(lemma, "NNS") in self.vocabulary

    def plausible_numbers(self, phrase: Tokens, upward: bool, either: bool = False) -> Option | None:
        """Other numbers that the text lacks, that could be so, and that keep a range in order.

        They are smaller unless `upward`, or unless `either` and no smaller ones will do.
        """
        single = [token for token in phrase if token.lower_ in ("one", "1") and token.dep_ == "nummod"]
        if single and single[0].head.tag_ == "NN" and single[0].head.i == single[0].i + 1 < phrase.end:
            one, noun = single[0], single[0].head
            count = self.draw(_SERIES[0][:4] if one.is_alpha else "2345")
            plural = "subj" not in noun.dep_ and lexicon.inflect(noun.lower_, "NNS")
            change = Change(span_of(one, noun), phrase.doc[one.i : noun.i + 1].text, f"{count} {plural}")
            return Option("number", (change,)) if count and plural and not one.n_lefts else None
        # There is no "eighth half".
        phrase = phrase[next((at for at, token in enumerate(phrase) if token.lower_ == "half"), 0) :]
        for attempt in range(_TRIES):
            option = next(self._numbers(phrase, upward or (either and attempt > 2)), None)
            if option is None or self._is_plausible(option.changes, phrase, upward):
                return option
        return None

    def _is_plausible(self, changes: Sequence[Change], phrase: Tokens, upward: bool) -> bool:
        pairs = [(_value(change.old), _value(change.new)) for change in changes]
        days = any(token.text in _MONTHS for token in phrase)
        percent = phrase[-1].lower_ in ("%", "percent", "cent")
        for change, (old, new) in zip(changes, pairs, strict=True):
            year = len(change.old) == 4 and 1000 <= old <= 2030
            limit = 2030 if year else 28 if days and old <= 31 else 100 if percent and old <= 100 else inf
            limit = 20 if phrase[-1].lower_.startswith("centur") else limit
            # A day of the month may recur; a date as a whole is new.
            used = change.new in self.vocabulary and not (days and len(changes) > 1 and not year)
            if (
                used
                or change.old[0] == "0" != change.new[0]
                or new > limit
                or (upward and new < old and not days)
            ):
                return False
        if days:
            pairs = [pair for c, pair in zip(changes, pairs, strict=True) if len(c.old) < 3]
        return all((a < b) == (c < d) for (a, c), (b, d) in pairwise(pairs))

    def draw(self, pool: Sequence[str]) -> str | None:
        tries = self.rng.sample(pool, min(len(pool), 6))
        return next((name for name in tries if name.split()[-1].lower() not in self.vocabulary), None)

    def _numbers(self, phrase: Tokens, upward: bool = False) -> Iterator[Option]:
        # One shift for all of a phrase's numbers keeps a range in order.
        shift, factor = -self.rng.randint(3, 24), self.rng.choice((0.4, 0.55, 0.7, 0.8))
        if upward:
            shift, factor = -shift, 1 / factor
        changes: list[Change] = []
        new: str | None
        for token in phrase:
            match = _NUMBER.fullmatch(token.text)
            word = token.text if token.text in _SERIES_OF else token.lower_ if token.is_sent_start else ""
            if match and _ends_short_range(token):
                new = f"{(int(token.text) + shift) % 100:02}"
            elif match:
                new = _other_number(match, shift, factor)
            elif word in _SERIES_OF and not (token.i and token.nbor(-1).text == "-"):
                new = self.draw([other for other in _SERIES_OF[word] if all(other != c.new for c in changes)])
            else:
                continue
            if new and new != token.text:
                changes.append(Change(span_of(token), token.text, new))
        if changes:
            dated = any(token.ent_type_ == "DATE" for token in phrase)
            yield Option("date" if dated else "number", tuple(changes))

    def names(self, phrase: Tokens) -> Iterator[Option]:
        if phrase.text.lower() in ("he", "she"):
            name = self.person("male" if phrase.text.lower() == "he" else "female")
            yield Option("pronoun", (Change(span_of(phrase[0]), phrase.text, name),))
            return
        for is_name, group in groupby(phrase, _is_name_word):
            run = list(group)
            if is_name and (found := self._name(phrase.doc[run[0].i : run[-1].i + 1])):
                sort, old, new = found
                if new and _is_whole_name(old):
                    yield Option(sort, (Change(span_of(old[0], old[-1]), old.text, new),))

    def person(self, gender: str) -> str:
        pools = lexicon.name_pools()
        return f"{self.draw(pools[gender]) or ''} {self.draw(pools['surname']) or 'Halden'}".strip()

    def _name(self, run: Tokens) -> tuple[str, Tokens, str | None] | None:
        """The type of a name, the words of it that tell it from others, and their replacement."""
        pools, label = lexicon.name_pools(), run[-1].ent_type_
        after_the = run.start > 0 and run.doc[run.start - 1].lower_ == "the" and run[-1].dep_ != "compound"
        if after_the and label == "GPE" and _pool_of_class(run.text) == "country":
            return "country", run, self.draw(pools["the-country"])
        pool = _pool_of_name().get(run.text)
        if label == "ORG" and not after_the and (pool or _pool_of_class(run.text)) == "river":
            pool = "company"
        if not pool and label == "PERSON" and not (len(run) > 2 and lexicon.lemmas(run[-1].lower_)):
            name = run[next((i for i, word in enumerate(run) if word.lower_ not in _TITLES), 0) :]
            name = run if name[0].is_punct else name  # "Saint-Pierre" has no title.
            gender = "female" if "she" in self.vocabulary or name[0].text in pools["female"] else "male"
            single = len(name) == 1 or after_the or run[-1].dep_ == "compound"
            return "person", name, self.draw(pools["surname"]) if single else self.person(gender)
        pool = pool or _pool_of_class(run.text)
        if after_the and pool in _TAKE_NO_ARTICLE:
            return None
        if not pool and len(run) > 1 and " " not in run.text:
            return f"named-{label}", run, self.draw(pools["brand"])
        if not pool and len(run) > 1:
            # "Lisbon Treaty" keeps "Treaty", and "Fort Duquesne" keeps "Fort".
            common = [bool(lexicon.lemmas(word.lower_)) and word.text not in _pool_of_name() for word in run]
            if common[-1]:
                pool = _pool_of_name().get(run[:-1].text, "brand")
                return f"named-{label}", run[:-1], self.draw(pools[pool])
            return f"named-{label}", run[1:] if common[0] else run, self.draw(pools["brand"])
        if not pool and run.text.isupper():
            pool = "acronym"
        if not pool and after_the and label != "NORP" and lexicon.lemmas(run.text.lower()):
            tag = "NNS" if run[0].tag_ == "NNPS" else "NN"
            other = self._contrast(
                run[0], min(lexicon.lemmas(run.text.lower()), key=lambda lemma: (len(lemma), lemma)), tag
            )
            return "noun", run, other and other.title()
        pool = pool or _POOL_OF_LABEL.get(label, "nationality" if run[0].pos_ == "ADJ" else "brand")
        if after_the and pool in _TAKE_NO_ARTICLE and run[-1].dep_ != "amod":
            return None
        # "The French" is a plural too.
        people = after_the and pool in ("nationality", "language") and run[-1].dep_ not in ("amod", "nmod")
        plural = people or (run.text.endswith("s") and label == "NORP")
        new = self.draw(pools["nationality" if plural else pool])
        plural = plural or (run[-1].tag_ in ("NNS", "NNPS") and pool in ("brand", "company", "acronym"))
        return pool, run, f"{new}s" if new and plural and not new.endswith("s") else new

    def _words(self, phrase: Sequence[Token]) -> Iterator[Option]:
        for token in phrase:
            if token.pos_ not in ("NOUN", "ADJ") or _is_name_word(token) or token.ent_type_:
                continue
            before, after = token.doc[max(0, token.i - 1) : token.i], token.doc[token.i : token.i + 2]
            hyphenated = "-" in before.text_with_ws[-1:] + after.text[: len(token) + 1]
            if (
                not hyphenated
                and not _is_idiom(token)
                and (new := self._contrast(token, token.lemma_.lower(), token.tag_))
            ):
                sort = (
                    "adjective" if token.pos_ == "ADJ" else "modifier" if token.dep_ == "compound" else "noun"
                )
                yield Option(sort, (Change(span_of(token), token.text, new),))

    def _contrast(self, token: Token, lemma: str, tag: str) -> str | None:
        others = lexicon.contrasts(lemma, "ADJ" if token.pos_ == "ADJ" else "NOUN")
        if not others and token.pos_ == "NOUN":
            others = lexicon.sister_terms(lemma)
        forms = [lexicon.inflect(other, tag) for other in others if other not in self.vocabulary]
        return self.draw([form for form in forms if form])


def _value(number: str) -> float:
    """Enough to put two numbers of one sort in order."""
    if match := _NUMBER.fullmatch(number):
        return float(match[1].replace(",", "") + (match[2] or ""))
    series = _SERIES_OF.get(number) or _SERIES_OF.get(number.lower(), [])
    place = next((at for at, word in enumerate(series) if word.lower() == number.lower()), 0)
    return place + (12 if series in (_SERIES[1], _SERIES[3]) else 2)


def _ends_short_range(token: Token) -> bool:
    """The 74 of "1972-74", which shifts with its year."""
    return (
        token.shape_ == "dd"
        and token.i > 1
        and token.nbor(-1).text in "-–"
        and token.nbor(-2).shape_ == "dddd"
    )


def _is_idiom(token: Token) -> bool:
    """Whether the word is half of "declare war" or "civil war", where no other word would make sense."""
    if (
        token.tag_ == "NN"
        and token.dep_ in ("dobj", "pobj")
        and not token.n_lefts
        and token.head.lower_ != "of"
    ):
        return True
    pairs = [(child, token) for child in token.lefts if child.dep_ in ("amod", "compound")]
    return any(f"{first.lower_} {second.lemma_}" in lexicon.fixed_terms() for first, second in pairs)


def _is_name_word(token: Token) -> bool:
    if token.text in ("-", "–", "de", "von", "van", "al", "&") and 0 < token.i < len(token.doc) - 1:
        return token.nbor(-1).text[0].isupper() and token.nbor().text[0].isupper()
    if not token.text[0].isupper() or token.text in _SERIES_OF or token.ent_type_ in ("DATE", "TIME"):
        return False
    if len(token) == 1 and token.i and token.nbor(-1).text == "°":
        return False
    if token.lower_ in ("ok", "okay", "bc", "ad", "bce", "ce", "i") or (
        token.is_upper and token.dep_ in ("acomp", "intj", "advmod")
    ):
        return False
    if token.is_sent_start:
        return token.pos_ == "PROPN" or token.ent_type_ in ("NORP", "LANGUAGE")
    return token.pos_ in ("PROPN", "ADJ", "NOUN")


def _is_whole_name(words: Tokens) -> bool:
    """Whether the words are cut from their neighbours at spaces, unlike the "Merry-Go-" of a longer name."""
    before, after = words.doc[max(0, words.start - 1) : words.start], words.doc[words.end : words.end + 1]
    glued_before = before.text_with_ws.endswith(("-", "–", "/", "&"))
    glued_after = not words[-1].whitespace_ and after.text not in ("", *",.;:!?)\"”'’", "'s", "’s")
    return words[0].text[0].isalpha() and words[-1].text[0].isalnum() and not (glued_before or glued_after)


def _pool_of_class(name: str) -> str | None:
    classes = next(iter(lexicon.name_classes(name)), frozenset())
    return next((pool for kind, pool in _POOL_OF_CLASS.items() if kind in classes), None)


def _other_number(match: re.Match[str], shift: int, factor: float) -> str | None:
    whole, fraction, suffix = match[1], match[2] or "", match[3] or ""
    value = int(whole.replace(",", ""))
    if len(whole) == 4 and not fraction and 1000 <= value <= 2100:
        return f"{value + (shift // 10 * 10 if suffix == 's' else shift)}{suffix}"
    if suffix == "s" or (value < 2 and not fraction):
        return None
    zeros = min(len(str(value)) - len(str(value).rstrip("0")), max(0, len(str(value)) - 2))
    new = value + 3 if value < 5 else int(round(value * factor, -zeros))
    if suffix in ("st", "nd", "rd", "th"):
        suffix = "th" if 10 < new % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(new % 10, "th")
    return (f"{new:,}" if "," in whole else str(new)) + fraction + suffix
