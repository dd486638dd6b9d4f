"""Expansions: an apposition or a participle becomes the relative clause that it is short for."""

from collections.abc import Iterator

from tta_edit.edits.edit import Edit
from tta_edit.english.analysis import Passage, Token
from tta_edit.english.noun_phrases import (
    SUBJECTS,
    is_name,
    is_plural,
    is_thing,
    phrase_of,
    relative_pronoun,
    spelled_out,
)
from tta_edit.kinds.insert.traits import seam, size

#: These tell a state, which holds whenever the sentence does.
_STATES = frozenset("located situated known called based used associated composed made found".split())
_NOT_PASSIVE = frozenset(
    "accustomed born compared given followed combined coupled accompanied left gone been".split()
)


def expansions(passage: Passage) -> Iterator[Edit]:
    yield from _clauses(passage)
    yield from _abbreviations(passage)


def _abbreviations(passage: Passage) -> Iterator[Edit]:
    """ "Greenwich Mean Time (GMT)" becomes "Greenwich Mean Time (abbreviated as GMT)"."""
    for sentence in passage.sentences:
        for word in sentence.tokens if sentence.statement else ():
            if spelled_out(word) and passage.is_free(word.idx - 1, word.idx + 1):
                text = passage.rng("abbreviation", word.i).choice(
                    ("abbreviated as ", "abbreviated ", "also known as ")
                )
                features = ("expand=abbreviation", f"wording={text}", *seam(word.nbor(-2), word))
                groups = ("expand", *sentence.aside_groups(word.idx))
                yield Edit(
                    "insert", word.idx, word.idx, text, form="expand", features=features, groups=groups
                )


def _clauses(passage: Passage) -> Iterator[Edit]:
    for sentence in passage.sentences:
        for word in sentence.tokens if sentence.statement else ():
            if word.dep_ not in ("appos", "acl") or not is_thing(noun := word.head) or noun.conjuncts:
                continue
            phrase = phrase_of(word)
            comma = noun.nbor().text == ","
            if phrase.start != noun.i + 1 + comma or not passage.is_free(noun.idx, phrase[0].idx + 1):
                continue
            pronoun = relative_pronoun(noun)
            crowded = any(
                token.tag_ in ("WDT", "WP") for token in word.doc[max(0, noun.i - 8) : phrase.end + 2]
            )
            tense = _of_apposition(word, comma) if word.dep_ == "appos" else _of_participle(word, comma)
            if pronoun is None or tense is None or crowded or not phrase[0].nbor(-1).whitespace_:
                continue
            verb = {"present": ("is", "are"), "past": ("was", "were")}[tense][is_plural(noun)]
            text, at = f"{pronoun if comma or pronoun == 'who' else 'that'} {verb} ", phrase[0].idx
            features = (
                f"expand={word.dep_} {comma}",
                f"wording={text}",
                f"dep={noun.dep_}",
                f"label={noun.ent_type_}",
                f"host verb={sentence.tokens.root.tag_}",
                f"state={word.lower_ in _STATES}",
                size("phrase", len(phrase)),
                *seam(noun, phrase[min(1, len(phrase) - 1)]),
            )
            groups = ("expand", *sentence.aside_groups(at))
            yield Edit("insert", at, at, text, form="expand", features=features, groups=groups)


def _is_nested(noun: Token) -> bool:
    return noun.dep_ == "pobj" and noun.head.head.pos_ in ("NOUN", "PROPN") and noun.tag_ != "NNS"


def _tense(word: Token) -> str | None:
    """Of the nearest clause above the word that has one."""
    for verb in word.ancestors:
        for part in (*(child for child in verb.lefts if child.dep_ in ("aux", "auxpass")), verb):
            if part.tag_ in ("VBD", "VBZ", "VBP"):
                return "past" if part.tag_ == "VBD" else "present"
    return None


def _of_apposition(word: Token, comma: bool) -> str | None:
    phrase, noun = phrase_of(word), word.head
    closed = word.doc[phrase.end : phrase.end + 1].text in (",", ".") or phrase[-1].text == ","
    if not (comma and closed and is_name(noun)) or word.tag_ != "NN" or is_plural(noun) or word.conjuncts:
        return None
    if relative_pronoun(word) not in (relative_pronoun(noun), None):
        return None
    if phrase[0].lower_ not in ("a", "an", "the", "his", "her", "their", "its") or (
        noun.head.lower_ == "of" and noun.ent_type_ != "PERSON"
    ):
        return None
    return _tense(word)


def _of_participle(word: Token, comma: bool) -> str | None:
    following, noun = word.doc[word.i + 1 : word.i + 2], word.head
    if word.tag_ != "VBN" or word.n_lefts or word.conjuncts or word.lower_ in _NOT_PASSIVE:
        return None
    if not following or following[0].dep_ not in ("prep", "agent") or (is_name(noun) and not comma):
        return None
    # Outside the subject, the participle may be about any noun before it.
    if noun.dep_ not in SUBJECTS and (
        noun.head.lower_ == "with" or _is_nested(noun) or (comma and word.lower_ not in _STATES)
    ):
        return None
    if not comma and any(child.dep_ == "poss" for child in noun.lefts):
        return None
    if noun.head.lemma_ in ("have", "get", "see", "keep", "leave", "find", "want") and noun.dep_ == "dobj":
        return None
    tense, dated = _tense(word), any(token.shape_ == "dddd" for token in word.subtree)
    if dated:
        return "past"
    return tense if tense == "past" or word.lower_ in _STATES - {"made", "found"} else None
