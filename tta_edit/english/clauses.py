"""Cutting a sentence down to the cores of its clauses."""

from collections.abc import Iterator
from dataclasses import dataclass

from tta_edit.english.analysis import Passage, Sentence, Token, Tokens
from tta_edit.english.discourse import POINTERS, PRONOUNS
from tta_edit.english.lexicon import lemmas

_FINITE = ("VBD", "VBZ", "VBP", "MD")
_OBJECTS = ("dobj", "dative", "attr", "acomp", "oprd")
_BOUND_PREPOSITIONS = ("as", "into", "to", "from", "with", "of")
_LOOSE_PREPOSITIONS = (
    "including",
    "despite",
    "like",
    "unlike",
    "according",
    "due",
    "because",
    "such",
    "along",
)
#: These lose what they point to in a copy. "This" and "these" do too, but are written as "the".
_STRAY_WORDS = (POINTERS - {"this", "these", "other", "another"}) | {"that", "either", "our", "my", "your"}
_LONGEST_PHRASE = 12


@dataclass(frozen=True)
class Part:
    """A run of source tokens with one role: "subject", "verb", "object" or "adjunct"."""

    role: str
    tokens: Tokens


@dataclass(frozen=True)
class Clause:
    """`subject` + `copula` + `predicate` is a sentence, with or without one of `extras` at its end."""

    verb: Token
    subject: Part
    predicate: tuple[Part, ...]
    extras: tuple[Part, ...]
    plural: bool
    #: "was" or "were", where the source has only a participle.
    copula: str = ""


def clauses(passage: Passage, index: int) -> Iterator[Clause]:
    sentence = passage.sentences[index]
    for verb in sentence.tokens:
        if verb.pos_ not in ("VERB", "AUX") or verb.dep_ not in (
            "ROOT",
            "conj",
            "relcl",
            "ccomp",
            "advcl",
            "acl",
        ):
            continue
        noun = _subject_of(verb, passage.sentences[:index])
        if noun is None:
            continue
        subject = _phrase(noun, whole_list=True)
        if subject and subject.start < verb.i < subject.end:
            subject = subject[: verb.left_edge.i - subject.start]
        group = _verb_group(verb)
        predicate, extras = _complements(verb)
        if (
            not subject
            or not group
            or predicate is None
            or any(t.lower_ in ("one", "both") for t in subject)
            or subject[0].pos_ in ("ADV", "ADP", "SCONJ")
        ):
            continue
        if any(child.lower_ in ("it", "them", "him") for child in verb.rights) or subject[-1].is_punct:
            continue
        extras += _buried_settings(verb, [Part("subject", subject), *predicate, *extras])
        extras = [part for part in extras if passage.is_free(part.tokens.start_char, part.tokens.end_char)]
        if not (predicate or extras):
            continue
        if any(token.lower_ in PRONOUNS for token in subject) and len(subject) > 1:
            continue
        # "Jacksonville and St. Augustine became resorts" has no singular.
        if noun.dep_ == "conj" or (verb.dep_ == "acl" and noun.pos_ == "PROPN"):
            continue
        if all(part.role == "verb" for part in predicate) and not extras:
            continue
        if not predicate:
            predicate, extras = extras[:1], extras[1:]
        plural = noun.tag_ in ("NNS", "NNPS") or any(token.dep_ == "cc" for token in noun.rights)
        copula = ("were" if plural else "was") if verb.dep_ == "acl" else ""
        if not copula and not _agrees(group[0].tokens[0], plural):
            continue
        clause = Clause(verb, Part("subject", subject), (*group, *predicate), tuple(extras), plural, copula)
        parts = (clause.subject, *clause.predicate)
        if all(passage.is_free(part.tokens.start_char, part.tokens.end_char) for part in parts):
            yield clause


def _agrees(finite: Token, plural: bool) -> bool:
    if finite.tag_ == "VBZ" or finite.lower_ == "was":
        return not plural
    return plural or not (finite.tag_ == "VBP" or finite.lower_ == "were")


def _subject_of(verb: Token, before: list[Sentence]) -> Token | None:
    """The noun that the verb is about, followed through relative words, "and" and simple pronouns."""
    subject = next((child for child in verb.lefts if child.dep_ in ("nsubj", "nsubjpass")), None)
    if verb.dep_ == "acl":
        passive = verb.tag_ == "VBN" and not verb.n_lefts and verb.lemma_ not in ("name", "call", "relate")
        subject = verb.head if passive else None
    elif verb.dep_ == "relcl":
        subject = verb.head if subject is not None and subject.tag_ in ("WDT", "WP") else None
    elif any(child.left_edge.tag_[0] == "W" and child.left_edge.lower_ != "when" for child in verb.lefts):
        return None
    elif subject is None and verb.dep_ == "conj" and verb.head.pos_ in ("VERB", "AUX"):
        return _subject_of(verb.head, before)
    elif subject is not None and subject.lower_ in ("it", "they") and before and not _is_impersonal(verb):
        subject = _subject_of(before[-1].tokens.root, before[:-1]) if len(before) < 20 else None
    if subject is not None and subject.lower_ in ("some", "most", "many", "several", "all"):
        subject = next((noun for of in subject.rights if of.lower_ == "of" for noun in of.rights), None)
    if subject is None or not (subject.pos_ in ("NOUN", "PROPN") or subject.lower_ in ("he", "she")):
        return None
    vague = subject.tag_ == "NN" and subject.lemma_ in (
        "one",
        "example",
        "part",
        "case",
        "fact",
        "result",
        "way",
    )
    return None if vague or subject.ent_type_ in ("DATE", "TIME") else subject


def _is_impersonal(verb: Token) -> bool:
    """ "It is easy to see" and "it took years to build" are about nothing that came before."""
    return any(child.dep_ in ("acomp", "xcomp", "ccomp") for child in verb.rights)


def _verb_group(verb: Token) -> list[Part]:
    """The finite verb with its auxiliaries; empty if it has none."""
    words = [child for child in verb.lefts if child.dep_ in ("aux", "auxpass", "neg")]
    if verb.dep_ == "conj" and verb.tag_ in ("VBN", "VB") and not words and verb.head.tag_ == verb.tag_:
        words = [child for child in verb.head.lefts if child.dep_ in ("aux", "auxpass")]
    words += [child for child in verb.lefts if child.lower_ == "first" and words and child.i == verb.i - 1]
    words += [verb, *(child for child in verb.rights if child.dep_ == "neg" and child.i == verb.i + 1)]
    finite = words[0].tag_ in _FINITE or verb.dep_ == "acl"
    if not finite or not lemmas(verb.lower_) or not all(word.is_alpha and word.is_lower for word in words):
        return []
    if verb.i and verb.nbor(-1).text == "-" or not verb.whitespace_:
        return []
    return [Part("verb", word.doc[word.i : word.i + 1]) for word in words]


def _complements(verb: Token) -> tuple[list[Part] | None, list[Part]]:
    """What must follow the verb (None if that cannot be cut cleanly), and what may."""
    doc = verb.doc
    needed: list[Part] = []
    extras: list[Part] = []
    for child in verb.rights:
        set_off = doc[child.left_edge.i - 1].is_punct
        bare = not any(part.role != "verb" for part in needed)
        if child.dep_ == "prt" or (child.dep_ == "advmod" and child.i == verb.i + 1 and not child.n_rights):
            if child.lower_ not in POINTERS:
                needed.append(Part("verb", doc[child.i : child.i + 1]))
        elif child.dep_ == "prep" and child.i == verb.i + 1 and not child.n_rights and verb.tag_ == "VBN":
            needed.append(Part("verb", doc[child.i : child.i + 1]))
        elif child.left_edge.tag_ == "TO" and not set_off and (bare or child.dep_ == "xcomp"):
            inner, more = _complements(child)
            if not (inner or more) or inner is None or child.i - child.left_edge.i > 2:
                return None, []
            needed += [Part("verb", doc[child.left_edge.i : child.i + 1]), *(inner or more[:1])]
            return needed, extras + (more if inner else more[1:])
        elif child.dep_ in ("ccomp", "xcomp") or (not set_off and _completes_verb(child, bare)):
            return None, []
        elif child.dep_ in (*_OBJECTS, "agent", "prep", "npadvmod"):
            phrase = _phrase(child)
            bound = child.dep_ in (*_OBJECTS, "agent") or (
                not set_off and (bare or child.lower_ in _BOUND_PREPOSITIONS and len(needed) < 2)
            )
            if bound and (not phrase or set_off):
                return None, []
            if bound:
                needed.append(Part("object" if child.dep_ in _OBJECTS else "adjunct", phrase))
            elif phrase and not set_off and child.lower_ not in _LOOSE_PREPOSITIONS:
                extras.append(Part("adjunct", phrase))
        elif child.dep_ in ("cc", "conj"):
            # In "built and sold engines" the object hangs on the other verb.
            break
    for child in verb.lefts:
        phrase = child.dep_ == "prep" and child.lower_ not in _LOOSE_PREPOSITIONS and _phrase(child)
        if (
            phrase
            and all(token.text != "," or token.ent_type_ == "DATE" for token in phrase)
            and any(token.ent_type_ in ("DATE", "GPE", "LOC", "EVENT") for token in phrase)
        ):
            extras.append(Part("adjunct", phrase))
    return needed, extras


def _completes_verb(child: Token, bare: bool) -> bool:
    """Whether cutting this would leave "ordered the major" without "to march", or "pushed" without "out"."""
    loose = child.dep_ in ("advcl", "advmod")
    return (bare and loose) or child.left_edge.tag_ == "TO" or child.lower_ in ("out", "off", "away", "back")


def _buried_settings(verb: Token, taken: list[Part]) -> list[Part]:
    """Dates that the parser hung on some noun of the clause, and that cutting the noun's phrase lost."""
    found = []
    for token in verb.subtree:
        if token.dep_ != "prep" or token.lower_ not in ("in", "on", "since", "until", "after", "before"):
            continue
        owner = next((above for above in token.ancestors if above.pos_ in ("VERB", "AUX")), None)
        dated = any(child.ent_type_ == "DATE" for child in token.rights)
        if (
            dated
            and owner == verb
            and not any(part.tokens.start <= token.i < part.tokens.end for part in taken)
        ):
            found += [Part("adjunct", phrase)] if (phrase := _phrase(token)) else []
    return found


def _phrase(head: Token, whole_list: bool = False) -> Tokens | None:
    """The head's phrase up to its first aside or clause, if that stands on its own."""
    last = _last_needed(head, whole_list, head.left_edge.i)
    if last is None:
        return None
    tokens = head.doc[head.left_edge.i : last + 1]
    if len(tokens) > _LONGEST_PHRASE + 3 or tokens[-1].pos_ in ("ADP", "CCONJ", "DET", "SCONJ", "PUNCT"):
        return None
    if tokens[0].pos_ in ("PUNCT", "CCONJ") or tokens[-1].dep_ in ("compound", "nmod", "poss", "amod"):
        return None
    if tokens[-1].tag_ == "JJ" and tokens[-1].like_num:
        return None
    glued = not tokens[-1].whitespace_ and last + 1 < len(head.doc) and head.doc[last + 1].text in "-–/'s’s"
    return None if glued or any(_is_stray(token, tokens) for token in tokens) else tokens


def _is_stray(token: Token, phrase: Tokens) -> bool:
    if token.pos_ == "PRON" and token.dep_ != "poss":
        return not (len(phrase) == 1 and token.lower_ in ("he", "she"))
    return (
        (token.is_punct and token.text not in ("-", "–", ",", "%"))
        or (token.lower_ in _STRAY_WORDS and (token.is_lower or token.is_sent_start))
        or token.tag_ in _FINITE
        or token.tag_[0] == "W"
    )


def _last_needed(head: Token, whole_list: bool, first: int) -> int | None:
    """The index of the last token to keep of the head's phrase, or None if no cut leaves it whole."""
    doc, last = head.doc, head.i
    for child in head.rights:
        if child.is_space or child.is_punct and child.text != "%":
            continue
        set_off = doc[child.left_edge.i - 1].is_punct and child.left_edge.i - 1 > last
        if child.dep_ in ("cc", "conj", "preconj"):
            final = max((head, *head.conjuncts), key=lambda token: token.i)
            end = _last_needed(final, whole_list, first) if final.i > head.i else None
            listed = end is not None and any(token.dep_ == "cc" for token in doc[head.i : final.i])
            if listed and end is not None and end - first < _LONGEST_PHRASE:
                return end
            return None if whole_list else last
        if child.dep_ in ("pcomp", "xcomp", "ccomp", "acl", "relcl") and not set_off:
            words = doc[last + 1 : child.right_edge.i + 1]
            if words and words.end - first <= _LONGEST_PHRASE and not any(_is_stray(w, words) for w in words):
                return words.end - 1
            # "The fact that" and "efforts to" mean nothing without their clause.
            needed = child.dep_ != "relcl" and (child.dep_ != "acl" or child.left_edge.i < child.i)
            return None if needed else last
        in_date = child.dep_ in ("nummod", "appos") and child.ent_type_ == "DATE" and child.ent_iob_ == "I"
        if not in_date and (set_off or child.dep_ == "advcl" or child.left_edge.i > last + 1):
            return last
        if child.lower_ in _LOOSE_PREPOSITIONS or child.left_edge.lower_ == "such":
            return last
        end = _last_needed(child, whole_list and child.dep_ != "prep", first)
        optional = child.dep_ == "prep" and child.lower_ != "of" and head.pos_ in ("NOUN", "PROPN")
        if end is None or end - first >= _LONGEST_PHRASE:
            return last if optional else None
        last = end
    return last
