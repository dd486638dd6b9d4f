"""Signs that what a form says of a sound clause is senseless, or at odds with its source."""

from tta_edit.english.analysis import Token
from tta_edit.english.clauses import Clause
from tta_edit.kinds.distractor.flaws.draft import Draft

_SINGLES_OUT = frozenset("first only last main current same mine ours".split())
_QUANTIFIERS = frozenset("some all almost every many several most definitely barely few just".split())


def is_a_guess(draft: Draft, clause: Clause) -> bool:
    return draft.target.slot.is_guess


def is_an_aside(draft: Draft, clause: Clause) -> bool:
    """The slot only explains or vouches for another phrase, or comes from a list deep in the clause."""
    slot = draft.target.slot
    head, governor = slot.head, slot.top.head
    if head.dep_ == "conj" and head.head not in clause.tokens and governor != clause.verb:
        return draft.swaps[0].is_common or governor.lower_ == "of"
    explains = head.dep_ in ("appos", "dep", "nmod") and slot.sort != "person"
    return explains or governor.head.lower_ == "according"


def moves_one_year(draft: Draft, clause: Clause) -> bool:
    """The clause's other year may then fall on the wrong side of it."""
    years = [token for token in clause.tokens if token.shape_ == "dddd"]
    return 0 < sum(any(year in swap.old for swap in draft.swaps) for year in years) < len(years)


def keeps_the_old_name(draft: Draft, clause: Clause) -> bool:
    return any(swap.is_name and swap.word.text in draft.edit.text for swap in draft.swaps)


def shares_what_is_unique(draft: Draft, clause: Clause) -> bool:
    """Two cannot both be "the seat", "the second" or "larger than any other"."""
    if any(child.dep_ == "attr" and child.left_edge.lower_ == "the" for child in clause.verb.rights):
        return True
    return any(map(_singles_out, clause.tokens))


def _singles_out(token: Token) -> bool:
    if token.lower_ == "any":
        return token.i > 0 and token.nbor(-1).lower_ == "than"
    return token.lower_ in _SINGLES_OUT or token.tag_ in ("JJS", "RBS") or token.ent_type_ == "ORDINAL"


def rests_on_a_common_word(draft: Draft, clause: Clause) -> bool:
    """A new common word makes a new topic only as the noun of the subject or the object."""
    if draft.relative:
        return False
    *foils, other = draft.swaps
    central = other.word.head == clause.verb and other.word.dep_ in ("dobj", "nsubj", "nsubjpass")
    described = any(swap.is_common and swap.word.dep_ == "amod" for swap in foils)
    return described or other.is_common and not central


def keeps_its_subject(draft: Draft, clause: Clause) -> bool:
    """ "The Dutch captain Colve" is the same man, whatever country he is given."""
    if draft.relative:
        return False
    if draft.traits["subject-changed"] == "False":
        # Another date alone tells of the same event, and gets it wrong.
        return draft.swaps[-1].word.ent_type_ == "DATE"
    noun = clause.noun
    name = next((word for word in noun.rights if word.dep_ == "appos" and word in clause.tokens), noun)
    return bool(noun.conjuncts) or name.pos_ == "PROPN" and all(name not in swap.old for swap in draft.swaps)


def has_no_relatives(draft: Draft, clause: Clause) -> bool:
    """Things in general have no forerunner, nor has a word that the tagger only took for a name."""
    if not draft.relative:
        return False
    word, personal = draft.relative.word, draft.source.personal
    if word.pos_ == "PROPN" and (personal or not word.ent_type_):
        return True
    long = any(token.pos_ in ("ADP", "VERB", "CCONJ") and not token.ent_type_ for token in draft.relative.old)
    return long or not personal and word.tag_ == "NNS"


def has_an_empty_subject(draft: Draft, clause: Clause) -> bool:
    """The "it" of "it took a week to dry" and the "this" of "this is a cold room" are no product."""
    verb = clause.verb
    if clause.noun.lower_ not in ("it", "this"):
        return False
    later = (child.dep_ for top in (verb, *verb.rights) for child in top.rights)
    return verb.lemma_ == "take" or not {"xcomp", "ccomp", "attr"}.isdisjoint(later)


def denies_a_quantity(draft: Draft, clause: Clause) -> bool:
    """A "not" before "all" or "definitely" denies that word, and not the false answer."""
    return any(token.lower_ in _QUANTIFIERS for token in clause.tokens)


def denies_the_main_claim(draft: Draft, clause: Clause) -> bool:
    """With the false answer far down in the clause, the "not" seems to deny what is true."""
    above = [token for token in draft.target.slot.head.ancestors if token in clause.tokens]
    return draft.target.verb != clause.verb or sum(token.dep_ == "prep" for token in above) > 1


IN_ANY_COPY = (is_a_guess, is_an_aside, moves_one_year, keeps_the_old_name)
BY_FORM = {
    "entity": (rests_on_a_common_word, keeps_its_subject, shares_what_is_unique, has_no_relatives),
    "kin": (shares_what_is_unique, has_no_relatives, has_an_empty_subject),
    "negation": (denies_a_quantity, denies_the_main_claim),
}
