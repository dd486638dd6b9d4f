"""Stand-ins of the same type for a phrase's names and numbers."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import groupby, islice

from tta_edit.edits.edit import Change
from tta_edit.english import lexicon
from tta_edit.english.analysis import Token, Tokens, span_of
from tta_edit.english.figures import SERIES_OF, other_figures

#: The most false answers that a slot lists.
MOST = 4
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
    pools = lexicon.word_lists("names") | lexicon.word_lists("real-names")
    order = ("city", "river", "region", "state", "country", "continent", "language", "nationality")
    return {name: pool for pool in order for name in pools[pool]}


class StandIns:
    """Draws replacements that the text does not already use."""

    def __init__(self, vocabulary: frozenset[str], rng: random.Random) -> None:
        self.vocabulary, self.rng = vocabulary, rng

    def is_used(self, lemma: str) -> bool:
        return lemma in self.vocabulary or lexicon.inflect(lemma, "NNS") in self.vocabulary

    def numbers(self, phrase: Tokens, sign: int = 0) -> list[Option]:
        """Other figures that the text lacks, near and far. A `sign` of 1 asks for larger, -1 for smaller."""
        single = [token for token in phrase if token.lower_ in ("one", "1") and token.dep_ == "nummod"]
        if single and single[0].head.tag_ == "NN" and single[0].head.i == single[0].i + 1 < phrase.end:
            one, noun = single[0], single[0].head
            inflected = "subj" not in noun.dep_ and lexicon.inflect(noun.lower_, "NNS")
            plural = noun.text if is_unit(noun) else inflected
            counts = ("two", "three", "four", "five") if one.is_alpha else "2345"
            span, old = span_of(one, noun), phrase.doc[one.i : noun.i + 1].text
            fresh = (count for count in counts if count not in self.vocabulary and plural and not one.n_lefts)
            return [Option("number", (Change(span, old, f"{count} {plural}"),)) for count in fresh]
        # There is no "eighth half".
        phrase = phrase[next((at for at, token in enumerate(phrase) if token.lower_ == "half"), 0) :]
        sort = "date" if any(token.ent_type_ == "DATE" for token in phrase) else "number"
        found = islice(other_figures(phrase, self.vocabulary, self.rng, sign), MOST)
        return [Option(sort, changes) for changes in found]

    def draw(self, pool: Sequence[str]) -> str | None:
        tries = self.rng.sample(pool, min(len(pool), 6))
        return next((name for name in tries if name.split()[-1].lower() not in self.vocabulary), None)

    def names(self, phrase: Tokens, reshaped: bool = False) -> Iterator[Option]:
        """One for each name in the phrase. `reshaped` puts a surname for a full name, a word for initials."""
        for run in _name_runs(phrase):
            sort, old, new = self._name(run, reshaped)
            if new and _is_whole_name(old):
                yield Option(sort, (Change(span_of(old[0], old[-1]), old.text, new),))

    def _name(self, run: Tokens, reshaped: bool) -> tuple[str, Tokens, str | None]:
        """The type of a name, the words of it that tell it from others, and a replacement if one fits."""
        pools, label = lexicon.word_lists("names"), run[-1].ent_type_
        after_the = run.start > 0 and run.doc[run.start - 1].lower_ == "the" and run[-1].dep_ != "compound"
        if after_the and label == "GPE" and _pool_of_class(run.text) == "country":
            return "country", run, self.draw(pools["the-country"])
        pool = _pool_of_name().get(run.text)
        if label == "ORG" and not after_the and (pool or _pool_of_class(run.text)) == "river":
            pool = "company"
        # The tagger takes "the Middleton Railway" for a person.
        thing = lexicon.lemmas(run[-1].lower_) and len(run) > (1 if run[-1].left_edge.lower_ == "the" else 2)
        if not pool and label == "PERSON" and run[-1].left_edge.lower_ in ("a", "an", "this", "my"):
            return "brand", run, self.draw(pools["brand"])
        if not pool and label == "PERSON" and not (thing and run[0].lower_ not in _TITLES):
            return "person", *self._person(run, reshaped, after_the or run[-1].dep_ == "compound")
        # WordNet has "GB" for Great Britain, wherever it stands.
        pool = pool or (None if run.text.isupper() and label != "GPE" else _pool_of_class(run.text))
        if after_the and pool in _TAKE_NO_ARTICLE:
            return pool, run, None
        if not pool and len(run) > 1:
            sort = f"named-{label}"
            if " " not in run.text:
                return sort, run, self.draw(pools["brand"])
            # "Lisbon Treaty" keeps "Treaty", and "Fort Duquesne" keeps "Fort".
            common = [bool(lexicon.lemmas(word.lower_)) and word.text not in _pool_of_name() for word in run]
            if common[-1]:
                default = "nationality" if run[-2].ent_type_ == "NORP" else "brand"
                return sort, run[:-1], self.draw(pools[_pool_of_name().get(run[:-1].text, default)])
            return sort, run[1:] if common[0] else run, self.draw(pools["brand"])
        if not pool and run.text.isupper():
            pool = "company" if reshaped and label == "ORG" else "acronym"
        if not pool and after_the and label != "NORP" and lexicon.lemmas(run.text.lower()):
            return "noun", run, self._other_noun(run[0])
        pool = pool or _POOL_OF_LABEL.get(label, "nationality" if run[0].pos_ == "ADJ" else "brand")
        if after_the and pool in _TAKE_NO_ARTICLE and run[-1].dep_ != "amod":
            return pool, run, None
        # "The French" is a plural too.
        people = after_the and pool in ("nationality", "language") and run[-1].dep_ not in ("amod", "nmod")
        plural = people or (run.text.endswith("s") and label == "NORP" and run[-1].dep_ != "amod")
        new = self.draw(pools["nationality" if plural else pool])
        plural = plural or (run[-1].tag_ in ("NNS", "NNPS") and pool in ("brand", "company", "acronym"))
        return pool, run, f"{new}s" if new and plural and not new.endswith("s") else new

    def _person(self, run: Tokens, reshaped: bool, surname_only: bool) -> tuple[Tokens, str | None]:
        """A person's name without its title, and another name."""
        pools = lexicon.word_lists("names")
        name = run[next((i for i, word in enumerate(run) if word.lower_ not in _TITLES), 0) :]
        name = run if name[0].is_punct else name  # "Saint-Pierre" has no title.
        if surname_only or (len(name) == 1) != reshaped:
            return name, self.draw(pools["surname"])
        gender = "female" if "she" in self.vocabulary or name[0].text in pools["female"] else "male"
        return name, " ".join(filter(None, (self.draw(pools[gender]), self.draw(pools["surname"]))))

    def _other_noun(self, word: Token) -> str | None:
        """A contrasting noun for one that serves as a name: "the Kingdom" for "the Empire"."""
        lemma = min(lexicon.lemmas(word.lower_), key=lambda lemma: (len(lemma), lemma))
        others = lexicon.contrasts(lemma, "NOUN")
        tag = "NNS" if word.tag_ == "NNPS" else "NN"
        forms = [lexicon.inflect(other, tag) for other in others if other not in self.vocabulary]
        return self.draw([form.title() for form in forms if form])


def is_unit(token: Token) -> bool:
    """Whether it is a symbol such as "GB" or "kWh" after an amount. The tagger takes those for names."""
    if len(token) > 4 or not token.i or not token.nbor(-1).text[-1].isdigit() or not token.text[0].isalpha():
        return False
    # "The 2004 NBA finals" counts nothing.
    dated = token.nbor(-1).shape_ == "dddd" and token.dep_ == "compound"
    is_word = token.is_title and token.dep_ == "compound" or lexicon.lemmas(token.lower_)
    return not dated and (len(token) <= 2 or not is_word)


@lru_cache(maxsize=1)  # A phrase is asked for its names once for each false answer.
def _name_runs(phrase: Tokens) -> list[Tokens]:
    runs = (list(group) for is_name, group in groupby(phrase, _is_name_word) if is_name)
    return [phrase.doc[run[0].i : run[-1].i + 1] for run in runs]


def _is_name_word(token: Token) -> bool:
    if token.text in ("-", "–", "de", "von", "van", "al", "&") and 0 < token.i < len(token.doc) - 1:
        return token.nbor(-1).text[0].isupper() and token.nbor().text[0].isupper()
    if not token.text[0].isupper() or token.text in SERIES_OF or token.ent_type_ in ("DATE", "TIME"):
        return False
    if is_unit(token) or token.i and token.nbor(-1).lower_ in ("°", "degrees"):
        return False
    # A word in capitals is shouted, unless it is short enough for an acronym and stands alone.
    if token.is_upper and (token.is_stop or lexicon.lemmas(token.lower_)) and token.ent_type_ != "GPE":
        around = token.doc[max(0, token.i - 1) : token.i + 2]
        if len(token) > 3 or sum(word.is_upper for word in around) > 1:
            return False
    if token.lower_ in ("ok", "okay", "bc", "ad", "bce", "ce", "i"):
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
