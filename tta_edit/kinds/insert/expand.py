"""Expansions: an apposition or a participle becomes the relative clause that it is short for."""

from collections.abc import Iterator

from tta_edit.edits.edit import Edit
from tta_edit.english.analysis import Passage, Sentence, Token
from tta_edit.english.noun_phrases import (
    SUBJECTS,
    is_name,
    is_plural,
    is_thing,
    phrase_of,
    relative_pronoun,
    spelled_out,
)
from tta_edit.english.predicates import tense_of
from tta_edit.kinds.insert.expand_reduced import be, gaps
from tta_edit.kinds.insert.traits import seam, size

#: These tell a state, which holds whenever the sentence does.
_STATES = frozenset(
    "located situated known called based used associated composed made found designed intended required "
    "needed related connected attached owned operated run held spoken covered surrounded derived "
    "included provided offered sold listed shown described defined dedicated devoted linked governed "
    "produced caused stored contained served characterized considered referred".split()
)
_NAMING = frozenset("called named titled entitled termed dubbed".split())
_SAME_IN_PLURAL = frozenset("aircraft spacecraft craft fish sheep deer species series offspring".split())
_NOT_PASSIVE = frozenset(
    "accustomed born compared given followed combined coupled accompanied left gone been".split()
)


def expansions(passage: Passage) -> Iterator[Edit]:
    yield from _clauses(passage)
    yield from _reduced(passage)
    yield from _abbreviations(passage)


def _reduced(passage: Passage) -> Iterator[Edit]:
    for sentence in passage.sentences:
        for word in sentence.tokens if sentence.editable else ():
            for shape, noun, following, text in gaps(word):
                before, at = following.nbor(-1), following.idx
                nearby = word.doc[max(0, following.i - 5) : following.i]
                crowded = any(token.lower_ in ("that", "which", "who") for token in nearby)
                if shape == "adjective" and _is_nested(noun):
                    continue
                if shape == "contact" and noun.dep_ in ("ROOT", "dobj") and not sentence.statement:
                    continue
                if crowded or before.whitespace_ != " " or not passage.is_free(before.idx, at + 1):
                    continue
                features = (
                    f"expand={shape}",
                    f"wording={text}",
                    f"dep={noun.dep_}",
                    f"nested={_is_nested(noun)}",
                    f"statement={sentence.statement}",
                    f"verb={word.tag_} {word.n_rights > 0}",
                    size("phrase", len(phrase_of(word))),
                    *seam(before, following),
                )
                groups = ("expand", *sentence.aside_groups(at))
                yield Edit("insert", at, at, text, form="expand", features=features, groups=groups)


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
            if word.dep_ not in ("appos", "acl") or not _is_noun(noun := word.head) or noun.conjuncts:
                continue
            phrase = phrase_of(word)
            comma = noun.nbor().text == ","
            if phrase.start != noun.i + 1 + comma or not passage.is_free(noun.idx, phrase[0].idx + 1):
                continue
            # What a name is said to be tells whether it is a person's.
            pronoun = relative_pronoun(noun) or (relative_pronoun(word) if word.dep_ == "appos" else None)
            crowded = any(
                token.tag_ in ("WDT", "WP") for token in word.doc[max(0, noun.i - 8) : phrase.end + 2]
            )
            tense = _of_apposition(word, comma) if word.dep_ == "appos" else _of_participle(word, comma)
            if pronoun is None or tense is None or crowded or not phrase[0].nbor(-1).whitespace_:
                continue
            if not _has_main_clause(sentence) or _misleads(word, pronoun, tense):
                continue
            verb = be(tense, is_plural(noun))
            text, at = f"{pronoun if comma or pronoun == 'who' else 'that'} {verb} ", phrase[0].idx
            features = (
                f"expand={word.dep_} {comma}",
                f"wording={text}",
                f"dep={noun.dep_}",
                f"label={noun.ent_type_}",
                f"host verb={sentence.tokens.root.tag_}",
                f"state={word.lower_ in _STATES}",
                f"nested={_is_nested(noun)}",
                f"opens={phrase[0].tag_} {word.n_rights and next(word.rights).dep_}",
                size("phrase", len(phrase)),
                *seam(noun, phrase[min(1, len(phrase) - 1)]),
            )
            groups = ("expand", *sentence.aside_groups(at))
            yield Edit("insert", at, at, text, form="expand", features=features, groups=groups)


def _has_main_clause(sentence: Sentence) -> bool:
    """Without one, the parser has taken the main verb for a participle."""
    root = sentence.tokens.root
    return root.pos_ in ("VERB", "AUX") and any(
        child.dep_ in (*SUBJECTS, "expl", "csubj") for child in root.children
    )


def _misleads(word: Token, pronoun: str, tense: str) -> bool:
    """Whether "is" or "was" would give a wrong number or time."""
    noun = word.head
    if noun.lower_ in _SAME_IN_PLURAL:
        return True
    if tense == "present":
        return word.dep_ == "acl" and any(
            token.like_num and token.head.lower_ in ("in", "between") for token in word.subtree
        )
    # "Was" would say that a road is one no longer, or that a yearly game or a record has ended.
    lasting = any(child.tag_ == "JJS" or child.lower_ == "annual" for child in noun.lefts)
    return pronoun == "which" if word.dep_ == "appos" else lasting


def _is_noun(head: Token) -> bool:
    """Unlike a mention, the head of a reduced clause may be as vague as "a term" or "an area"."""
    return is_thing(head) or (
        head.pos_ == "NOUN" and head.dep_ in (*SUBJECTS, "attr", "dobj") and not head.ent_type_
    )


def _is_nested(noun: Token) -> bool:
    return noun.dep_ == "pobj" and noun.head.head.pos_ in ("NOUN", "PROPN") and noun.tag_ != "NNS"


def _of_apposition(word: Token, comma: bool) -> str | None:
    phrase, noun = phrase_of(word), word.head
    closed = word.doc[phrase.end : phrase.end + 1].text in (",", ".") or phrase[-1].text == ","
    if (
        not (comma and closed and is_name(noun))
        or word.tag_ not in ("NN", "NNS")
        or is_plural(noun) != is_plural(word)
        or word.conjuncts
    ):
        return None
    if {relative_pronoun(word), relative_pronoun(noun)} == {"who", "which"}:
        return None
    # Whoever a thing is named after may be long dead.
    if noun.head.lower_ in ("after", "for") and noun.head.head.lemma_ == "name":
        return None
    office = (
        noun.ent_type_ == "PERSON" and relative_pronoun(word) == "who" and word.n_rights and not word.n_lefts
    )
    if not (office or phrase[0].lower_ in ("a", "an", "the", "his", "her", "their", "its")):
        return None
    # After "of", the phrase may be about an earlier noun; before another "the", it may be a list's item.
    listed = ", the " in word.doc[word.i : phrase.end + 2].text
    if noun.head.lower_ == "of" or (noun.dep_ == "pobj" and listed):
        return None
    return tense_of(word)


def _of_participle(word: Token, comma: bool) -> str | None:
    following, noun = word.doc[word.i + 1 : word.i + 2], word.head
    if word.tag_ != "VBN" or word.conjuncts or word.lower_ in _NOT_PASSIVE:
        return None
    if any(child.dep_ != "advmod" or child.tag_ != "RB" for child in word.lefts):
        return None
    goes_on = following and (
        following[0].dep_ in ("prep", "agent") or word.lower_ in _NAMING or following.text == "to"
    )
    if not goes_on or (is_name(noun) and not comma):
        return None
    # Outside the subject, the participle may be about any noun before it.
    if noun.dep_ not in SUBJECTS and (
        noun.head.lower_ == "with" or (comma and (_is_nested(noun) or word.lower_ not in _STATES))
    ):
        return None
    if not comma and (_is_nested(noun) or _is_loose(word)):
        return None
    if word.lower_ in ("involved", "faced", "dated") or (
        word.lower_ == "made" and word.nbor().lower_ == "as"
    ):
        return None
    if not comma and any(child.dep_ == "poss" for child in noun.lefts):
        return None
    if noun.head.lemma_ in ("have", "get", "see", "keep", "leave", "find", "want") and noun.dep_ == "dobj":
        return None
    if noun.doc[: noun.left_edge.i][-1:].text.lower() == "having":
        return None
    tense, dated = tense_of(word), any(token.shape_ == "dddd" for token in word.subtree)
    if dated:
        return "past"
    return tense if tense == "past" or word.lower_ in _STATES | _NAMING else None


def _is_loose(participle: Token) -> bool:
    """Whether it may tell how a thing is done, belong to an earlier noun, or only give a name."""
    noun = participle.head
    if participle.lower_ == "based":
        return noun.dep_ in ("dobj", "pobj")
    if participle.lower_ == "caused":
        return noun.dep_ == "pobj" and noun.head.head.pos_ == "NOUN"
    # "The other fort that is known as Karl" makes two of that name.
    return participle.lower_ == "known" and any(child.lower_ == "other" for child in noun.lefts)
