"""Signs that a clause was misparsed or badly cut, so that no copy of it would read well."""

import re
from itertools import pairwise

from tta_edit.english.clauses import Clause
from tta_edit.english.ties import FINITE, SUBJECTS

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
_GARBLED = re.compile(
    r"--|[\[\]=*]|\w[!:(&][a-zA-Z]{2}|[a-z][.!][A-Z]|\b[a-z]{2,}[A-Z]"  # Marks and missing spaces.
    r"|\b(\w+) \1\b|\s\.|\b(?:e\.g|No)\."  # A doubled word, or a stop that the parser took for an end.
)


def is_badly_cut(clause: Clause) -> bool:
    kept = frozenset(token.i for token in (clause.verb, *clause.tokens))
    misparsed = (_is_no_clause, _has_odd_verb, _has_odd_subject, _disagrees, _runs_on, _is_garbled)
    cut = (_lost_a_complement, _lost_a_link, _has_broken_list, _is_patchwork)
    return any(sign(clause) for sign in misparsed) or any(sign(clause, kept) for sign in cut)


def _is_no_clause(clause: Clause) -> bool:
    """Its verb is a participle that may belong to another noun, or is no verb at all."""
    verb = clause.verb
    if verb.dep_ not in ("ROOT", "conj", "advcl", "relcl", "ccomp", "acl") or verb.lower_ in _NO_VERBS:
        return True
    roles = {child.dep_ for child in verb.lefts}
    if not roles.isdisjoint(("aux", "auxpass")):
        return False
    return verb.tag_ == "VBG" and verb.dep_ != "conj" or verb.tag_ == "VBN" and not roles.isdisjoint(SUBJECTS)


def _lost_a_complement(clause: Clause, kept: frozenset[int]) -> bool:
    """A word has lost what completes it, as in "criticized her for wearing" or "became the first side"."""
    for token in (clause.verb, *clause.tokens):
        singled = any(word.lower_ in _SINGLES_OUT for word in (token, *token.lefts))
        for child in (child for child in token.rights if child.i not in kept):
            is_lost = child.dep_ in _COMPLEMENTS and not any(word.i in kept for word in child.subtree)
            if is_lost or singled and child.dep_ in ("relcl", "acl"):
                return True
        # "For wearing and using fur" hangs its object on the second verb.
        shares = token.pos_ == "VERB" and token != clause.verb and any(c.dep_ == "conj" for c in token.rights)
        if shares and not any(child.i in kept for child in token.rights):
            return True
    return False


def _lost_a_link(clause: Clause, kept: frozenset[int]) -> bool:
    """A phrase has lost its preposition, or a preposition its object."""
    # "The way it stacks" is not "it stacks the way".
    if clause.verb.dep_ == "relcl" and clause.verb.head != clause.noun and clause.verb.head.i in kept:
        return True
    before = (word.doc[max(0, word.i - 1)] for word in clause.tokens[len(clause.subject) :])
    is_orphaned = any(word.i not in kept and word.tag_ == "IN" and word.dep_ != "mark" for word in before)
    return is_orphaned or clause.tokens[-1].tag_ == "IN"


def _has_broken_list(clause: Clause, kept: frozenset[int]) -> bool:
    """A list has lost its "and", or has one item left where the words around it need them all."""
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


def _is_patchwork(clause: Clause, kept: frozenset[int]) -> bool:
    """It is pieced together from several stretches, or an aside or a far item of a list has moved up."""
    for token in (token for token in clause.tokens if token.head.i not in kept and token != clause.noun):
        differs = token.pos_ != token.head.pos_ != "PROPN" or any(c.dep_ == "prep" for c in token.head.rights)
        if token.dep_ == "appos" or token.dep_ == "conj" and differs:
            return True
    rest = clause.tokens[len(clause.subject) :]
    return sum(after.i != before.i + 1 for before, after in pairwise(rest)) > 1


def _runs_on(clause: Clause) -> bool:
    """It holds a second sentence that its writer did not mark off."""
    for token in clause.tokens:
        if token.dep_ in ("ccomp", "conj", "advcl", "dep", "parataxis") and token.pos_ in ("VERB", "AUX"):
            finite = token.tag_ in FINITE or any(child.tag_ in FINITE for child in token.lefts)
            marked = token.left_edge.dep_ == "mark" or token.left_edge.tag_[0] == "W"
            reported = token.dep_ == "ccomp" and token.head.lemma_ in _TAKE_A_CLAUSE
            if finite and not (marked or reported):
                return True
    return False


def _is_garbled(clause: Clause) -> bool:
    words = (*clause.subject, *clause.rest)
    return bool(_GARBLED.search("".join(word.space + word.text for word in words)))


def _has_odd_subject(clause: Clause) -> bool:
    noun, subject = clause.noun, clause.tokens[: len(clause.subject)]
    if subject[0].pos_ in ("ADV", "ADP", "SCONJ") or subject[0].tag_[0] == "W":
        return True
    # The parser joins the date of "On 4 May Brandt wrote" to the subject.
    dated = subject[0].ent_type_ == "DATE" and subject[0].i > 0 and subject[0].nbor(-1).pos_ == "ADP"
    numeral = noun.text == "I" and len(subject) > 1 and not noun.conjuncts
    return dated or numeral or noun.ent_type_ in ("DATE", "TIME") or any(t.text == "," for t in subject)


def _disagrees(clause: Clause) -> bool:
    """The subject's number is not the verb's, so it is probably not the subject."""
    noun, finite = clause.noun, clause.verbs[0]
    if noun.pos_ == "PRON" or noun.conjuncts:
        return finite == "been"
    singular = finite in ("is", "was", "has") or clause.verb.tag_ == "VBZ"
    plural = finite in ("are", "were", "have") or clause.verb.tag_ == "VBP"
    return singular and noun.tag_ == "NNS" or plural and noun.tag_ in ("NN", "NNP")


def _has_odd_verb(clause: Clause) -> bool:
    """Its verb takes no other tense ("did begin", "used to play"), or is a "has" with no object."""
    verb = clause.verb
    follows = verb.doc[verb.i + 1 : verb.i + 2].text
    is_emphatic = clause.verbs[0] in ("do", "does", "did") and len(clause.verbs) > 1
    if is_emphatic or clause.verbs[:2] in (("is", "been"), ("has", "being")):
        return True
    if verb.lemma_ in ("have", "do") and all(child.dep_ not in _COMPLEMENTS for child in verb.rights):
        return True
    return follows == "to" and (verb.lower_ == "used" and len(clause.verbs) == 1 or verb.lemma_ == "be")
