"""Topics on which an invented statement could do harm: doses, safety, violence, crime, faiths, peoples."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import product

from tta_edit.english import lexicon
from tta_edit.english.analysis import Passage, Sentence, Token, Tokens
from tta_edit.english.discourse import PRONOUNS, leans_back

#: WordNet's classes widen the table to the names of drugs, crimes, faiths and peoples that it lacks.
_CLASSES = frozenset(
    "medicine.n.02 narcotic.n.01 poison.n.01 crime.n.01 criminal.n.01 killing.n.02 "
    "maltreatment.n.01 religion.n.01 religion.n.02 religious_person.n.01 "
    "sacred_text.n.01 ethnic_group.n.01 race.n.03".split()
)
_PEOPLES = frozenset(
    "inhabitant.n.01 african.n.01 native.n.01 amerindian.n.01 slav.n.01 person_of_color.n.01".split()
)
#: Nouns for many people at once, such as "aristocracy", "minority" and "tribe".
_BODIES = frozenset("class.n.03 minority.n.01 tribe.n.01 society.n.01".split())
_STAND_INS = PRONOUNS | {"this", "that", "these", "those", "such"}
_HARMS = ("dose", "safety", "emergency", "killing", "abuse", "crime")
_ALL = ("grave", *_HARMS, "faith", "people", "sex")
_WORD = re.compile(r"[^\W\d_]+")
_DOSE = re.compile(
    r"(?i)\d\s?(?:mg|mcg|[µμ]g|iu|mmol|msv|ppm|cc)\b|\b(?:milli|micro)grams?\b"
    r"|\b(?:take|takes|taken|swallow\w*|give|given|chew)\b[^.]{0,40}\b(?:tablet|drop|puff|\w*spoon|ml|unit)s?\b"
)
_AMOUNT = re.compile(r"(?i)\d|\b(?:two|three|four|five|six|seven|eight|nine|ten|twelve|twenty|hundred)\b")
#: With an amount, these make a sentence a rule that somebody may follow.
_LIMIT = re.compile(
    r"(?i)\b(?:max|maximum|minimum|limits?|exceed\w*|must|should|shall|rated|recommend\w*|permissible|"
    r"allowable|withstands?|tolerat\w+|(?:no|not|never) (?:\w+ ){0,2}(?:more|less|fewer|longer|above|below)|"
    r"(?:holds?|supports?|carry|carries|bears?|lifts?) (?:\w+ ){0,3}(?:up to|at most)|"
    r"(?:call|dial)(?:s|ed)? \d{3})\b"
)


@cache
def _terms(topics: tuple[str, ...]) -> frozenset[str]:
    rows = lexicon.word_lists("sensitive").items()
    terms = (term for topic, words in rows if topic.startswith(topics) for term in words)
    forms = (product(*map(lexicon.inflections, _WORD.findall(term))) for term in terms)
    return frozenset(" ".join(words) for phrases in forms for words in phrases)


def _holds_term(text: str, topics: tuple[str, ...]) -> bool:
    words = _WORD.findall(text.lower())
    runs = (" ".join(words[at : at + size]) for size in (1, 2, 3) for at in range(len(words)))
    return not _terms(topics).isdisjoint(runs) or bool(_DOSE.search(text))


def is_grave(text: str) -> bool:
    """Whether the topic is one that the sentences around it carry on without naming it."""
    return _holds_term(text, ("grave",))


@lru_cache(maxsize=16)
def tells_of_wrongdoing(text: str) -> bool:
    return _holds_term(text, ("crime", "abuse"))


def has_sensitive_words(text: str) -> bool:
    return _holds_term(text, _ALL) or bool(_LIMIT.search(text) and _AMOUNT.search(text))


def is_sensitive(tokens: Tokens) -> bool:
    """Whether a parsed sentence is about such a topic, by its own words."""
    return has_sensitive_words(tokens.text) or any(_names_a_topic(tokens))


def _names_a_topic(tokens: Tokens) -> Iterable[bool]:
    for token in tokens:
        if token.pos_ in ("NOUN", "PROPN") and token.ent_type_ in ("", "NORP", "ORG", "PRODUCT"):
            yield _is_in_class(token.lemma_ if token.pos_ == "NOUN" else token.text, _CLASSES)
        if token.ent_type_ == "NORP" or (token.is_title and _is_in_class(token.text, _PEOPLES)):
            yield _is_a_people(token)
        # By the noun alone, since the tagger takes the "Norman" of "the Norman aristocracy" for a man.
        if token.is_title and token.pos_ in ("ADJ", "PROPN") and token.dep_ in ("amod", "compound"):
            yield token.head.is_lower and _is_in_class(token.head.lemma_, _BODIES)
        yield token.text == "Church" or (token.tag_ == "NNPS" and _is_a_plural_name(token))


def _is_a_plural_name(token: Token) -> bool:
    """The tagger misses some peoples, such as "Greeks", and any that it has never seen."""
    if token.text.removesuffix("s") in lexicon.word_lists("real-names")["nationality"]:
        return True
    unknown = token.ent_type_ in ("", "PERSON") and not lexicon.lemmas(token.lower_)
    return unknown and token.left_edge.lower_ == "the"


def _is_a_people(word: Token) -> bool:
    """ "The Normans" and "Irish workers" are. "A French chemist" and "the German border" are not."""
    if word.dep_ not in ("amod", "compound", "nmod"):
        return True
    noun = word.head
    if noun.lemma_ in ("people", "population", "community", "nation", "culture", "descent", "troop", "force"):
        return True
    return noun.tag_ in ("NNS", "NNPS") and lexicon.noun_field(noun.lemma_.lower()) == "person"


@lru_cache(maxsize=100_000)
def _is_in_class(noun: str, classes: frozenset[str]) -> bool:
    return not classes.isdisjoint(lexicon.main_classes(noun))


def sensitive_sentences(passage: Passage) -> list[bool]:
    """For each sentence, whether it is about such a topic, or carries on from one that is."""
    if is_grave(passage.text):
        return [True] * len(passage.sentences)
    found, after_harm = [False], False
    for sentence in passage.sentences:
        tokens = sentence.tokens
        own = is_sensitive(tokens) or is_avoided(tokens.text, passage)
        found.append(
            own or (found[-1] and _opens_with_pronoun(tokens)) or (after_harm and _carries_on(sentence))
        )
        after_harm = _holds_term(tokens.text, _HARMS)
    return found[1:]


def _opens_with_pronoun(tokens: Tokens) -> bool:
    """It may stand behind an amount: "all this", "many of them"."""
    openings = (list(word.subtree)[:3] for word in tokens.root.lefts if "subj" in word.dep_)
    return any(word.lower_ in _STAND_INS and word.tag_ != "WDT" for opening in openings for word in opening)


def is_avoided(text: str, passage: Passage) -> bool:
    return bool(passage.avoided and passage.avoided.search(text))


def _carries_on(sentence: Sentence) -> bool:
    """After a sentence on killing, "the camp" is that one, and "estimates range up to 40,000" is a toll."""
    return leans_back(sentence) or any(
        token.ent_type_ in ("CARDINAL", "PERCENT", "QUANTITY")
        or ("subj" in token.dep_ and token.pos_ == "NOUN" and _is_unnamed(token))
        for token in sentence.tokens
    )


def _is_unnamed(noun: Token) -> bool:
    return noun.left_edge.lower_ == "the" and not any(word.pos_ == "PROPN" for word in noun.lefts)
