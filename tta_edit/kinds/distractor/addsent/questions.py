"""Finding what a question asks for."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from tta_edit.english import lexicon
from tta_edit.english.analysis import Token, Tokens, encodable, parser

NO_RULE = "no rule turns it into a statement"
BE = frozenset("is are was were 's".split())
DO = {"do": "VBP", "does": "VBZ", "did": "VBD"}
AUXILIARIES = BE | set(DO) | set("has have had can could will would may might must shall should".split())
ADVERBS = frozenset("when where why how".split())
_QUESTION_WORDS = ADVERBS | set("what which who whom whose".split())
_IN_A_PHRASE = frozenset("of - many much long often far".split())
_LONGEST_QUESTION = 400


class NoStatement(Exception):
    """Why a question cannot be turned into a statement."""


@dataclass(frozen=True)
class Asked:
    """A question in four parts: "By 1900, | in | which town | did the mill open"."""

    lead: Tokens
    preposition: Tokens
    phrase: Tokens
    rest: Tokens
    #: The phrase opens its clause. Otherwise it already stands where the answer would.
    fronted: bool

    @property
    def word(self) -> str:
        return self.phrase[0].lower_

    @property
    def noun(self) -> str:
        """What sort of thing is wanted: "town" in "which town", or "many" in "how many mills"."""
        words = self.phrase[1:]
        if self.word == "how":
            return words[0].lower_ if words else ""
        end = next((n for n, token in enumerate(words) if token.pos_ == "ADP"), len(words))
        return words[end - 1].lemma_.lower() if end else ""

    @property
    def sought(self) -> str:
        """The noun, or else "capital" in "what is the capital of Peru"."""
        if self.phrase.text.lower() != "what" or not self.fronted or self.rest[:1].text not in BE:
            return self.noun
        nouns = (word for word in self.rest[0].rights if word.pos_ == "NOUN" and word.n_lefts)
        definite = (word for word in nouns if word.left_edge.lower_ not in ("a", "an"))
        return next((word.lemma_.lower() for word in definite if self.rest[-1].tag_ != "IN"), "")


def parse_questions(texts: Iterable[str]) -> dict[str, Tokens]:
    """Each text that is one short question, parsed. A batch takes a third of the time of one at a time."""
    tidied = {}
    for given in texts:
        text = re.sub(r"[\s?]+$|(?<=[a-z]{2})\.\s*$", "", " ".join(given.split()))
        if text and len(text) <= _LONGEST_QUESTION and not re.search(r"\?|[a-z]{3}\. [A-Z]", text):
            tidied[given] = encodable(f"{text[0].upper()}{text[1:]}?")
    return {given: doc[:-1] for given, doc in zip(tidied, parser().pipe(tidied.values()), strict=True)}


def read_question(text: str, parses: Mapping[str, Tokens] | None = None) -> Asked:
    """`parses` is from `parse_questions`, if the question was parsed with others."""
    tokens = (parse_questions([text]) if parses is None else parses).get(text)
    if tokens is None:
        raise NoStatement(NO_RULE)
    words = [token for token in tokens if token.lower_ in _QUESTION_WORDS and _asks(token)]
    if not words:
        raise NoStatement("it has no question word")
    word = words[0] if _opening(words[0]) is not None else words[-1]
    start = _opening(word)
    fronted = start is not None
    if start is None:
        if tokens[0].lower_ in AUXILIARIES | _QUESTION_WORDS - {"when"}:
            raise NoStatement(NO_RULE)
        start = word.i - (word.nbor(-1).tag_ == "IN")
    end = _phrase_end(word, tokens, fronted)
    return Asked(tokens[:start], tokens[start : word.i], tokens[word.i : end], tokens[end:], fronted)


def _asks(word: Token) -> bool:
    """Whether it is the question's own word, and opens no relative or adverbial clause."""
    if word.nbor().text == "?" or word.lower_ in ("what", "how"):
        return True
    if word.lower_ in ADVERBS:
        return word.nbor().lower_ in AUXILIARIES
    return word.i < 2 or not any(above.dep_ == "relcl" for above in word.ancestors)


def _opening(word: Token) -> int | None:
    """Where the word's clause starts, if only prepositions come before the word in it."""
    start = word.i
    while start and word.doc[start - 1].tag_ in ("IN", "TO"):
        start -= 1
    return start if start == 0 or word.doc[start - 1].text == "," else None


def _phrase_end(word: Token, tokens: Tokens, fronted: bool) -> int:
    after = tokens[word.i + 1 :]
    if word.lower_ in ("who", "whom"):
        return word.i + 1
    if not fronted:
        others = (token for token in after if token.pos_ not in ("NOUN", "PROPN", "ADJ", "NUM"))
        return next((token.i for token in others if token.lower_ not in _IN_A_PHRASE), len(tokens))
    verbs = [token for token in after if _is_finite(token) and not _in_relative_clause(token, word)]
    if not verbs:
        raise NoStatement(NO_RULE)
    end = verbs[0].i
    while end > word.i + 1 + (word.lower_ == "how") and tokens[end - 1].pos_ == "ADV":
        end -= 1
    return end


def _is_finite(token: Token) -> bool:
    if token.lower_ in AUXILIARIES and token.tag_ != "POS" and token.is_lower:
        return True
    if token.dep_ == "amod" or "-" in (token.nbor(-1).text, token.nbor().text):
        return False
    root_verb = token.dep_ == "ROOT" and token.tag_ in ("VBN", "VB") and bool(lexicon.lemmas(token.lower_))
    return token.tag_ in ("VBD", "VBZ", "VBP") or root_verb


def _in_relative_clause(verb: Token, word: Token) -> bool:
    before = verb.doc[word.i + 1 : verb.i]
    openers = sum(token.lower_ in ("that", "who", "which") for token in before)
    return openers > sum(map(_is_finite, before))
