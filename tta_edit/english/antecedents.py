"""Whether a subject is sure to mean the sentence before it, or the subject of the clause before it."""

from tta_edit.english.analysis import Token, Tokens
from tta_edit.english.discourse import family
from tta_edit.english.noun_phrases import is_definite, is_name, is_plural
from tta_edit.english.ties import are_tied, is_person, may_mean, subject_of, whole

#: After these, "This" means what was just said, as "which" can.
_EFFECTS = frozenset(
    "mean make allow lead cause result help give enable prevent create force prompt ensure reduce keep bring "
    "happen occur require provide put raise trigger spark mark encourage affect limit change produce "
    "leave save eliminate increase suggest indicate imply explain reflect permit let contribute".split()
)
#: A reviewer's "this" is the thing reviewed, except before these.
_CONSEQUENCES = frozenset("mean allow lead result cause prevent ensure".split())
_DUMMY_VERBS = frozenset("seem appear take turn happen rain snow depend matter help follow look feel".split())


def means_sentence(subject: Token, before: Tokens, informal: bool) -> bool:
    """Whether the subject is a "this" or a "that" which stands for all of the sentence `before`."""
    verb = subject.head
    if subject.lower_ not in ("this", "that") or subject.dep_ != "nsubj" or not before[-2].text[-1].isalnum():
        return False
    # After "also", "this" may take in one more sentence.
    doubtful = any(token.dep_ in ("neg", "ccomp") or token.lower_ == "also" for token in before)
    if doubtful or sum(token.dep_.startswith("nsubj") for token in before) > 2:
        return False
    if informal and subject.lower_ == "this":
        return verb.lemma_ in _CONSEQUENCES
    judged = any(c.dep_ == "acomp" or c.left_edge.lower_ in ("because", "why", "due") for c in verb.rights)
    return verb.lemma_ in _EFFECTS or (verb.lemma_ == "be" and judged)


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


def can_trade_subjects(earlier: Tokens, later: Tokens) -> bool:
    """Whether the later clause's subject is a pronoun for the earlier one's, and nothing else ties them."""
    noun, pronoun = subject_of(earlier.root), subject_of(later.root)
    if noun is None or pronoun is None or (word := pronoun.lower_) not in ("he", "she", "it", "they"):
        return False
    name, rest = whole(noun), [token for token in later if token != pronoun]
    agrees = is_plural(noun) if word == "they" else (word != "it") == is_person(noun)
    meant = [t for t in earlier if may_mean(word, t) and t.dep_ != "attr" and (t == noun or t not in name)]
    is_dummy = any(one.dep_ in ("xcomp", "ccomp", "advcl") and one in later for one in pronoun.head.rights)
    tied = any(map(family, [*earlier, *rest])) or are_tied(earlier, rest)
    return agrees and meant == [noun] and len(name) <= 6 and not (is_dummy or tied or "," in name.text)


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
