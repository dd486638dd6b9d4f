"""The short facts that a passage asserts of the things that it names."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from tta_edit.english.analysis import Passage, Token, Tokens
from tta_edit.english.assertion import is_asserted
from tta_edit.english.discourse import POINTERS, PRONOUNS
from tta_edit.english.noun_phrases import (
    SUBJECTS,
    is_definite,
    is_name,
    is_plural,
    is_thing,
    phrase_of,
    relative_pronoun,
)
from tta_edit.english.predicates import predication
from tta_edit.english.reviewed import means_the_thing, reviewed
from tta_edit.kinds.insert.links import link_to_subject

_MOST_TOKENS = 22
_OF_THE_MOMENT = frozenset("now still initially originally previously currently first yet already".split())
_LINKING = frozenset("there both either only so one ones even turn being".split())
_LEANING = (POINTERS - {"other"}) | PRONOUNS | _OF_THE_MOMENT | _LINKING
#: What a writer did with a thing, where it is still worth saying later.
_GETTING = frozenset("buy purchase order receive get use keep own choose install".split())
_MAKING = frozenset(
    "build establish found create introduce publish release launch write sign open develop design acquire "
    "capture invade conquer defeat marry appoint propose adopt produce record form issue pass join win "
    "discover invent announce complete construct purchase annex attack visit commission approve".split()
)
#: What happened after or despite something happened all the same.
_SETTINGS = ("after", "following", "despite", "although", "because", "due", "upon")
_TRAILING = frozenset(
    "which where who including making although while with such as especially particularly".split()
)


class Fact(NamedTuple):
    shape: str
    about: Token
    words: Tokens
    #: The clause after its relative pronoun.
    text: str


def facts(passage: Passage) -> Iterator[Fact]:
    referents, goods = _referents(passage), reviewed(passage)
    for sentence in passage.sentences:
        for word in sentence.tokens if sentence.editable and "?" not in sentence.tokens.text else ():
            if word.dep_ in SUBJECTS and word.head.dep_ in ("ROOT", "conj"):
                yield from _of_subject(word, referents.get(word.i, word))
            elif word.dep_ == "relcl":
                yield from _of_relative(word)
            elif word.dep_ == "acl" and word.tag_ == "VBN":
                yield from _of_participle(word)
            elif word.dep_ == "dobj" and word.head.dep_ == "ROOT":
                yield from _of_object(word, goods)


def _referents(passage: Passage) -> dict[int, Token]:
    """For a subject that is a pronoun, by its index: the subject of the sentence before, if it means that."""
    found, earlier = {}, None
    for sentence in passage.sentences:
        clause = predication(sentence, passage)
        if (
            earlier
            and clause
            and clause.subject.lower_ in ("he", "she", "it")
            and (link := link_to_subject(earlier, clause.subject, informal=not is_name(earlier.subject)))
        ):
            found[clause.subject.i] = link.noun
            clause = replace(clause, subject=link.noun)
        earlier = clause
    return found


def _of_subject(subject: Token, about: Token) -> Iterator[Fact]:
    verb, doc = subject.head, subject.doc
    first = next((child for child in verb.lefts if child.dep_ in ("aux", "auxpass")), verb)
    # "A fort was built" brings in a fort, where "a fort needs water" is about any.
    known = is_definite(about) or (about.left_edge.lower_ in ("a", "an") and first.tag_ == "VBD")
    if not is_thing(about) or not known or about.conjuncts or first.i < subject.i:
        return
    if any(
        (child.dep_ == "prep" and child.lower_ == "of")
        or (child.dep_ in ("relcl", "acl") and not is_name(about))
        for child in about.rights
    ):
        return
    start = first.i - (first.nbor(-1).dep_ == "advmod" and first.nbor(-1).lower_ not in ("also", "then"))
    said = _predicate(verb, start) if first.tag_ in ("VBD", "VBZ", "VBP", "MD") else None
    if said is None or not _stands_anywhere(said, about):
        return
    front = [child for child in verb.lefts if child.i < subject.i and not child.is_punct]
    limits = [phrase_of(child) for child in front if child.dep_ in ("prep", "advcl", "npadvmod")]
    shape = "subject" if subject == about else "pronoun"
    if not limits or (first.tag_ == "VBD" and all(limit[0].lower_ in _SETTINGS for limit in limits)):
        yield Fact(shape, about, said, said.text)
    elif first.tag_ == "VBD" and len(limits) == 1 and "DATE" not in (word.ent_type_ for word in said):
        when = limits[0]
        # At the end, the date would seem to be that of a later verb.
        if any(word.pos_ == "VERB" and word != verb for word in said):
            return
        if (
            when[0].text in ("In", "On")
            and when[-1].shape_ == "dddd"
            and when[1].ent_type_ == "DATE"
            and len(when) < 5
        ):
            yield Fact(
                "dated", about, said, f"{said.text} {when[0].lower_} {doc[when.start + 1 : when.end].text}"
            )


def _of_relative(verb: Token) -> Iterator[Fact]:
    """The clause of "Savery, who built pumps,"."""
    about, first = verb.head, verb.left_edge
    if first.lower_ not in ("who", "which") or first.dep_ not in SUBJECTS or first.i != about.i + 2:
        return
    # "Which" may as well mean the whole clause, or a noun further up.
    sure = first.lower_ == "who" or about.dep_ in SUBJECTS or verb.tag_ == "VBN"
    if (
        sure
        and first.lower_ == relative_pronoun(about)
        and first.nbor(-1).text == ","
        and is_thing(about)
        and about.head.lower_ != "of"
    ):
        said = _predicate(verb, first.i + 1)
        if said is not None and _stands_anywhere(said, about):
            yield Fact("relative", about, said, said.text)


def _of_participle(verb: Token) -> Iterator[Fact]:
    """ "The mill, founded in 1851," is one "which was founded in 1851"."""
    about = verb.head
    if about.dep_ not in SUBJECTS or not is_thing(about) or verb.n_lefts or not 0 < verb.i - about.i < 3:
        return
    said = _predicate(verb, verb.i)
    if said is not None and any(word.shape_ == "dddd" for word in said) and _stands_anywhere(said, about):
        yield Fact("participle", about, said, f"{'were' if is_plural(about) else 'was'} {said.text}")


def _of_object(thing: Token, goods: list[Token]) -> Iterator[Fact]:
    """ "I bought this kettle for my son" says that it is one "which I bought for my son"."""
    verb, doc = thing.head, thing.doc
    subject = next((child for child in verb.lefts if child.dep_ == "nsubj"), None)
    if subject is None or thing.left_edge.i != verb.i + 1 or any(c.dep_ != "punct" for c in thing.rights):
        return
    own, lead = subject.lower_ in ("i", "we"), doc[subject.left_edge.i : verb.i + 1]
    if not (
        verb.lemma_ in _GETTING if own else verb.lemma_ in _MAKING and is_name(subject) and len(lead) < 7
    ):
        return
    same = (noun for noun in goods if is_plural(noun) == (thing.lower_ == "these"))
    about = next(same, None) if means_the_thing(thing) else thing
    said = _predicate(verb, verb.i)
    if about is None or said is None or not is_thing(about) or any(word.is_punct for word in lead):
        return
    if own and relative_pronoun(about) != "which":
        return
    if not (is_definite(about) or about != thing or (not own and about.left_edge.lower_ in ("a", "an"))):
        return
    rest, first = doc[thing.i + 1 : max(said.end, thing.i + 1)], lead[0]
    opening = "I" if first.lower_ == "i" else first.text if first.pos_ == "PROPN" else first.lower_
    text = opening + lead.text[len(first) :]
    if not rest and not own:
        yield Fact("object", about, lead, text)
    elif (
        len(rest) > 1
        and rest[0].lower_ not in ("of", "that", "with", "and")
        and _stands_anywhere(rest, about)
    ):
        yield Fact("object", about, rest if own else lead, f"{text} {rest.text}")


def _predicate(verb: Token, start: int) -> Tokens | None:
    """From `start` to a second verb or a trailing clause, neither of which limits what is said."""
    doc, end = verb.doc, verb.right_edge.i + 1
    for token in doc[verb.i + 1 : min(end, len(doc) - 1)]:
        following = token.nbor()
        joins = token.dep_ == "cc" and token.head == verb and token.lower_ == "and"
        trails = token.text == "," and (
            following.lower_ in _TRAILING
            or following.tag_ == "VBG"
            or (following.lower_ in ("a", "an", "the") and following.head.dep_ == "appos")
            or (following.dep_ == "cc" and following.head == verb and following.lower_ == "and")
        )
        reason = token.lower_ in ("because", "although", "while", "after") and token.dep_ == "mark"
        if joins or trails or (reason and token.head.head == verb) or token.text in (";", "("):
            end = token.i
            break
    if doc[end - 1].text in (".", ",", "!"):
        end -= 1
    if doc[end : end + 1].text == "(" and doc[end - 1].pos_ not in ("NOUN", "PROPN"):
        return None
    # A long predicate can do without its last phrases of time and place.
    extras = [child for child in verb.rights if child.i < end][1:]
    while (
        end - start > _MOST_TOKENS and extras and extras[-1].lower_ in ("in", "on", "at", "during", "after")
    ):
        end = extras.pop().left_edge.i
    judged = end == verb.i + 2 and doc[end - 1].dep_ == "acomp"
    whole = (end > verb.i + 2 or judged) and doc[end - 1].pos_ not in ("ADP", "DET", "PART", "CCONJ", "AUX")
    return doc[start:end] if whole and is_asserted(verb) else None


def _stands_anywhere(words: Tokens, about: Token) -> bool:
    own = {"their"} if is_plural(about) else {"his", "her"} if about.ent_type_ == "PERSON" else {"its"}
    own |= {"first"} if "the first" in words.text else set()
    return len(words) <= _MOST_TOKENS and not any(
        word.lower_ in _LEANING - own
        or word.lower_ == about.lower_
        or word.is_space
        or (
            word.is_punct
            and word.text != "%"
            and (word.text != "-" or word.whitespace_)
            and word.ent_type_ != "DATE"
        )
        or word.dep_ in SUBJECTS
        or (word.lower_ == "that" and word.dep_ != "mark")
        for word in words
    )
