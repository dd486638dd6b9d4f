"""Whether a phrase takes its sense from a "not", an "if" or an "every" elsewhere in its sentence."""

from tta_edit.english.analysis import Token, Tokens
from tta_edit.english.ties import NEGATIONS, subject_of

_CONDITIONS = frozenset("if unless whether whenever wherever whatever whoever".split())
_QUANTIFIERS = frozenset("each every any either everyone everybody anyone anybody anything".split())
#: These quantify only as part of a subject: "all mills have a wheel".
_SHARES = frozenset("all most few both".split())
#: These deny their own complement, and leave the rest of the clause alone.
_DENIALS = frozenset("without instead rather except unable fail lack refuse deny".split())


def scopes(sentence: Tokens) -> list[tuple[Token, Token]]:
    """Each negation, condition and quantifier, with the word at the top of what it governs."""
    found = []
    for word in sentence:
        if word.lower_ == "not" and word.doc[word.i + 1 : word.i + 2].text == "only":
            continue
        if word.lemma_.lower() in _DENIALS:
            found.append((word, word.head if word.lower_ in ("instead", "rather") else word))
        elif word.lower_ in _CONDITIONS:
            clause = _clause(word)
            found.append((word, _clause(clause.head) if clause.dep_ == "advcl" else clause))
        elif word.lower_ in NEGATIONS or word.lower_ in _QUANTIFIERS or _is_share(word):
            found.append((word, _clause(word)))
    return found


def is_in_scope(phrase: Tokens, found: list[tuple[Token, Token]]) -> bool:
    """A scope that lies wholly inside the phrase goes wherever the phrase goes, and so does not count."""
    head, above = phrase.root, []
    for word in head.ancestors:
        above.append(word)
        if _stands_apart(word):
            break
    # In "Savery did not sell it", the "not" leaves the name alone. In "a dog did not bark", it may not.
    definite = head.pos_ == "PROPN" or phrase[0].lower_ == "the"
    return any(
        top in above and not (definite and word.lower_ in NEGATIONS and phrase.end <= word.i)
        for word, top in found
    )


def _stands_apart(verb: Token) -> bool:
    """Whether its clause is joined to another, and is no part of what that one denies."""
    if verb.dep_ != "conj" or any(word.lower_ in _CONDITIONS for word in verb.sent):
        return False
    return subject_of(verb) is not None or any(word.lower_ == "but" for word in verb.head.rights)


def _is_share(word: Token) -> bool:
    return word.lower_ in _SHARES and any("subj" in each.dep_ for each in (word, word.head))


def _clause(word: Token) -> Token:
    verbs = (up for up in (word, *word.ancestors) if up.pos_ in ("VERB", "AUX") and "aux" not in up.dep_)
    return next((verb for verb in verbs if verb.dep_ != "amod"), word.sent.root)
