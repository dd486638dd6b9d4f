"""Signs that a clause was misparsed or badly cut, so that no copy of it would read well."""

import re
from itertools import pairwise

from tta_edit.english.analysis import Token
from tta_edit.english.clauses import FINITE, SUBJECTS, Clause

_COMPLEMENTS = ("pobj", "pcomp", "dobj", "attr", "acomp", "oprd", "xcomp", "ccomp")
#: Participles that serve as prepositions.
_NO_VERBS = frozenset("given considering compared including according regarding following depending".split())
_TAKE_A_CLAUSE = frozenset(
    "say state write report think believe know show suggest find argue claim note announce mean feel hope "
    "be make let help see hear allow ensure indicate conclude agree realize notice decide declare".split()
)
#: These ask "which?", and a clause after their noun tells.
_SINGLES_OUT = frozenset("first last only thing way one reason time those".split())
_TAKE_A_WHOLE_LIST = frozenset("between among into either both neither".split())
_OPEN_ENDS = frozenset("mostly soon rather than almost even as up such about mainly especially".split())
_GARBLED = re.compile(
    r"--|[\[\]=*]|\w[!:(&][a-zA-Z]{2}|[a-z][.!][A-Z]|\b[a-z]{2,}[A-Z]"  # Marks and missing spaces.
    r"|\b(\w+) \1\b|\s\.|\b(?:e\.g|No)\."  # A doubled word, or a stop that the parser took for an end.
)


def _kept(clause: Clause) -> frozenset[int]:
    return frozenset(token.i for token in (clause.verb, *clause.tokens))


def _has_own_subject(verb: Token) -> bool:
    return any(child.dep_ in SUBJECTS for child in verb.lefts)


def is_no_clause(clause: Clause) -> bool:
    """Its verb is a participle that may belong to another noun, or is no verb at all."""
    verb = clause.verb
    if verb.dep_ not in ("ROOT", "conj", "advcl", "relcl", "ccomp", "acl") or verb.lower_ in _NO_VERBS:
        return True
    helped = any(child.dep_ in ("aux", "auxpass") for child in verb.lefts)
    if helped or verb.tag_ in FINITE:
        return False
    return verb.tag_ == "VBG" and verb.dep_ != "conj" or _has_own_subject(verb) and verb.tag_ == "VBN"


def is_patchwork(clause: Clause) -> bool:
    rest = clause.tokens[len(clause.subject) :]
    return sum(after.i != before.i + 1 for before, after in pairwise(rest)) > 1


def lost_a_complement(clause: Clause) -> bool:
    """ "Criticized her for wearing", or "became the first side"."""
    kept = _kept(clause)
    for token in (clause.verb, *clause.tokens):
        for child in token.rights:
            if child.i in kept:
                continue
            if child.dep_ in _COMPLEMENTS and not any(word.i in kept for word in child.subtree):
                return True
            singled = any(word.lower_ in _SINGLES_OUT for word in (token, *token.lefts))
            if singled and child.dep_ in ("relcl", "acl"):
                return True
        # "For wearing and using fur" hangs its object on the second verb.
        shares = token.pos_ == "VERB" and token != clause.verb and any(c.dep_ == "conj" for c in token.rights)
        if shares and not any(child.i in kept for child in token.rights):
            return True
    return False


def lost_a_link(clause: Clause) -> bool:
    """A phrase has lost its preposition, a verb its subject, or a word its other half."""
    kept = _kept(clause)
    for token in clause.tokens[len(clause.subject) :]:
        before, after = token.doc[max(0, token.i - 1)], token.doc[token.i + 1 : token.i + 2]
        if before.i not in kept and before.tag_ == "IN" and before.dep_ != "mark":
            return True
        if after.text == "-" and not token.whitespace_ and token.i + 1 not in kept:
            return True
        if any(child.dep_ == "nsubj" and child.i not in kept for child in token.lefts):
            return True
    return False


def has_broken_list(clause: Clause) -> bool:
    """ "A, B" with no "and", or one item where the words around it need them all."""
    kept = _kept(clause)
    for token in clause.tokens:
        if token.pos_ == "VERB" or not (items := token.conjuncts):
            continue
        first, held = min(token, *items), [item for item in items if item.i in kept]
        if held and not any(c.dep_ == "cc" and c.i in kept for item in (token, *held) for c in item.rights):
            return True
        whole = first.head.lower_ in _TAKE_A_WHOLE_LIST or first.left_edge.lower_ in _TAKE_A_WHOLE_LIST
        if len(held) < len(items) and (whole or first.dep_ == "attr" and clause.plural):
            return True
    return False


def is_transplanted(clause: Clause) -> bool:
    """An aside or a far item of a list stands where another phrase stood."""
    kept = _kept(clause)
    for token in clause.tokens:
        if token.head.i in kept or token == clause.noun:
            continue
        if token.dep_ == "appos" or token.dep_ == "conj" and token.pos_ != token.head.pos_ != "PROPN":
            return True
        if token.dep_ == "conj" and any(child.dep_ == "prep" for child in token.head.rights):
            return True
    return False


def runs_on(clause: Clause) -> bool:
    """It holds a second sentence that its writer did not mark off."""
    for token in clause.tokens:
        if token.dep_ in ("ccomp", "conj", "advcl", "dep", "parataxis") and token.pos_ in ("VERB", "AUX"):
            finite = token.tag_ in FINITE or any(child.tag_ in FINITE for child in token.lefts)
            marked = token.left_edge.dep_ == "mark" or token.left_edge.tag_[0] == "W"
            reported = token.dep_ == "ccomp" and token.head.lemma_ in _TAKE_A_CLAUSE
            if finite and not (marked or reported):
                return True
    return False


def is_garbled(clause: Clause) -> bool:
    words = (*clause.subject, *clause.rest)
    return bool(_GARBLED.search("".join(word.space + word.text for word in words)))


def ends_open(clause: Clause) -> bool:
    last = clause.tokens[-1]
    stranded = last.tag_ == "IN" or last.lower_ in _OPEN_ENDS and last.dep_ != "prt"
    return stranded or last.dep_ in ("amod", "compound", "nmod", "poss", "nummod") and last.head > last


def has_odd_subject(clause: Clause) -> bool:
    noun, subject = clause.noun, clause.tokens[: len(clause.subject)]
    if subject[0].pos_ in ("ADV", "ADP", "SCONJ") or subject[0].tag_[0] == "W":
        return True
    # The parser joins the date of "On 4 May Brandt wrote" to the subject.
    dated = subject[0].ent_type_ == "DATE" and subject[0].i > 0 and subject[0].nbor(-1).pos_ == "ADP"
    numeral = noun.text == "I" and len(subject) > 1 and not noun.conjuncts
    return dated or numeral or noun.ent_type_ in ("DATE", "TIME") or any(t.text == "," for t in subject)


def disagrees(clause: Clause) -> bool:
    """The subject's number is not the verb's, so it is probably not the subject."""
    noun, finite = clause.noun, clause.verbs[0]
    if noun.lower_ == "i":
        return finite in ("is", "are", "has") or finite.endswith("s") and finite != "was"
    if noun.pos_ == "PRON" or noun.conjuncts:
        return finite == "been"
    singular = finite in ("is", "was", "has") or clause.verb.tag_ == "VBZ"
    plural = finite in ("are", "were", "have") or clause.verb.tag_ == "VBP"
    return singular and noun.tag_ == "NNS" or plural and noun.tag_ in ("NN", "NNP")


def borrows_its_object(clause: Clause) -> bool:
    """ "The way it stacks" is not "it stacks the way"."""
    verb = clause.verb
    return verb.dep_ == "relcl" and verb.head != clause.noun and verb.head in clause.tokens


def has_odd_verb(clause: Clause) -> bool:
    """ "Did begin", "used to play" and "was to add" take no other tense; "has" needs an object."""
    verb = clause.verb
    follows = verb.doc[verb.i + 1 : verb.i + 2].text
    if clause.verbs[0] in ("do", "does", "did") and len(clause.verbs) > 1:
        return True
    if clause.verbs[:2] in (("is", "been"), ("has", "being")):
        return True
    if verb.lemma_ in ("have", "do") and all(child.dep_ not in _COMPLEMENTS for child in verb.rights):
        return True
    return follows == "to" and (verb.lower_ == "used" and len(clause.verbs) == 1 or verb.lemma_ == "be")


SIGNS = (
    is_no_clause,
    has_odd_verb,
    has_odd_subject,
    disagrees,
    ends_open,
    borrows_its_object,
    is_patchwork,
    runs_on,
    is_garbled,
    lost_a_complement,
    lost_a_link,
    has_broken_list,
    is_transplanted,
)
