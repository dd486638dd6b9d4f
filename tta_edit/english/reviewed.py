"""The thing that a review is about, and the bare "this" and "these" that mean it."""

from collections.abc import Iterator

from tta_edit.english import lexicon
from tta_edit.english.analysis import Passage, Token, Tokens
from tta_edit.english.noun_phrases import is_plural, is_thing

#: What people do with a thing, and not with an event or a remark.
_HANDLING = frozenset("buy purchase order receive recommend return own use wash get try send choose".split())
_DOING = frozenset("work arrive fit hold clean come cook cut last look".split())
_WORTH = frozenset("value buy bargain deal gift addition quality size choice must".split())
_GENERAL = frozenset("product item unit thing model".split())
_NOT_GOODS = frozenset(
    "review purchase price company brand size color feature style gift deal buy way line piece set "
    "one design addition".split()
)


def reviewed(passage: Passage) -> list[Token]:
    """The nouns in "this kettle" and "this is a fine kettle", if they agree on what the thing is."""
    nouns = [word for word in passage.doc if word.pos_ == "NOUN" and _is_shown(word)]
    nouns = [word for word in nouns if word.lemma_.lower() not in _NOT_GOODS and word.is_lower]
    named = [word for word in nouns if word.lemma_ not in _GENERAL]
    named = [word for word in named if _is_goods(word.lemma_)]
    if len({word.lemma_ for word in named}) > 1:
        named = []
    return named or [word for word in nouns if word.lemma_ in _GENERAL]


def _is_goods(noun: str) -> bool:
    return any(sense.lexname() == "noun.artifact" for sense in lexicon.wordnet().synsets(noun, "n")[:3])


def _is_shown(noun: Token) -> bool:
    if noun.dep_ == "attr" and noun.head.dep_ == "ROOT":
        denied = any(child.dep_ == "neg" for child in noun.head.children)
        return (
            noun.sent.start == 0
            and noun.doc[0].lower_ in ("this", "these")
            and noun.doc[0].head == noun.head
            and not denied
        )
    return noun.left_edge.lower_ in ("this", "these") and noun.left_edge.head == noun and is_thing(noun)


def means_the_thing(word: Token) -> bool:
    """Whether it is a bare "this" or "these" that cannot mean what was just said."""
    if word.lower_ not in ("this", "these") or word.dep_ not in ("dobj", "nsubj", "nsubjpass", "pobj"):
        return False
    following = word.doc[word.i + 1 : word.i + 2]
    if (
        not following
        or following[0].pos_ in ("NOUN", "PROPN", "NUM", "ADJ")
        or following.text in ("one", "ones")
    ):
        return False
    verb = word.head
    if word.dep_ == "dobj":
        return (
            verb.lemma_.lower() in _HANDLING
            or (verb.lemma_.lower() in ("love", "like", "have") and not word.sent.start)
            or word.lower_ == "these"
        )
    if word.dep_ == "pobj":
        return word.lower_ == "these" and word.head.lower_ in ("of", "with", "about")
    if any(child.dep_ == "ccomp" or child.lemma_ in _GENERAL for child in verb.rights):
        return False
    if any(child.dep_ == "attr" for child in verb.rights):
        return any(child.lemma_ in _WORTH for child in verb.rights)
    opens = not word.sent.start and verb.dep_ == "ROOT"
    return word.lower_ == "these" or verb.lemma_ in _DOING or opens


def things_shown(passage: Passage) -> Iterator[tuple[Token, Tokens]]:
    """Each such word, with a name that the review has for the thing."""
    nouns = reviewed(passage)
    for word in filter(means_the_thing, passage.doc if nouns else ()):
        noun = next((noun for noun in nouns if is_plural(noun) == (word.lower_ == "these")), None)
        if noun is not None:
            start = noun.i
            while start and word.doc[start - 1].dep_ == "compound" and word.doc[start - 1].is_lower:
                start -= 1
            yield word, word.doc[start : noun.i + 1]
