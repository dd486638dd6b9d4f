"""Whether a subject is sure to mean the subject of the sentence before it."""

from tta_edit.english.analysis import Token, Tokens
from tta_edit.english.discourse import family
from tta_edit.english.noun_phrases import is_definite, is_name, is_plural
from tta_edit.english.ties import may_mean

_DUMMY_VERBS = frozenset("seem appear take turn happen rain snow depend matter help follow look feel".split())


def link_to_subject(subject: Token, noun: Token, pronoun: str, said: Tokens, informal: bool) -> str:
    """How `subject` repeats `noun`: as a "name", a "noun", or a pronoun such as "it". Empty if in doubt.

    `noun` is the subject of the sentence before, `said` its predicate, and `pronoun` its "who" or "which".
    """
    word = subject.lower_
    if subject.pos_ != "PRON":
        return ("name" if is_name(noun) else "noun") if _repeats(subject, noun) else ""
    # In a review, "it" or "they" goes back to the thing reviewed past any other subject.
    if word == "it":
        agrees = pronoun == "which" and not _is_dummy(subject)
        agrees = agrees and (not informal or noun.left_edge.lower_ == "this")
    elif word == "they":
        agrees = not (informal and pronoun == "who")
    else:
        agrees = word in ("he", "she") and pronoun == "who"
    agrees = agrees and is_plural(noun) == (word == "they")
    return word if agrees and not any(_is_rival(token, word) for token in said) else ""


def _repeats(later: Token, noun: Token) -> bool:
    """ "Savery" repeats "Thomas Savery", and "the pump" repeats "the steam pump"."""
    old, new = ([t.lower_ for t in head.subtree if t <= head and t.dep_ != "det"] for head in (noun, later))
    twice = sum(token.lower_ == noun.lower_ for token in noun.sent) > 1
    return old[-len(new) :] == new and is_definite(later) and not later.n_rights and not twice


def _is_rival(token: Token, pronoun: str) -> bool:
    """Whether the pronoun could mean this word of the predicate."""
    if token.pos_ == "PRON":
        same = {"it": ("this", "that", "one"), "they": ("these", "those")}.get(pronoun, ())
        return token.lower_ in same or (family(token) == pronoun and token.dep_ != "poss")
    # What the subject is said to be is no second thing.
    if not may_mean(pronoun, token) or (token.dep_ == "attr" and token.head.dep_ == "ROOT"):
        return False
    if pronoun in ("he", "she"):
        return token.ent_type_ not in ("GPE", "LOC")
    # After a subject, "it" and "they" are not taken for a place, a time or a measure.
    return token.dep_ != "pobj" or token.left_edge.lower_ in ("a", "an")


def _is_dummy(it: Token) -> bool:
    """The "it" of "it is easy to see", "it takes an hour" and "it was in May that ..." means nothing."""
    openers = ("to", "that", "when", "if", "whether", "how", "until")
    has_clause = any(word.lower_ in openers for word in it.doc[it.i + 1 : it.sent.end])
    linking = it.head.lemma_ in ("be", "become", "remain", "make") or it.dep_ == "nsubjpass"
    return it.head.lemma_ in _DUMMY_VERBS or (linking and has_clause)
