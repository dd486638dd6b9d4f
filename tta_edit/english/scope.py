"""Whether a phrase takes its sense from a "not", an "if" or an "every" elsewhere in its sentence."""

from tta_edit.english.analysis import Token, Tokens
from tta_edit.english.ties import subject_of

_NEGATIONS = frozenset(
    "not n't n’t nt never no none nothing nobody neither nor cannot hardly barely scarcely rarely seldom".split()
)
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
        if word.lemma_.lower() in _DENIALS:
            found.append((word, word.head if word.lower_ in ("instead", "rather") else word))
        elif word.lower_ in _CONDITIONS:
            clause = _clause(word)
            found.append((word, _clause(clause.head) if clause.dep_ == "advcl" else clause))
        elif word.lower_ in _NEGATIONS or word.lower_ in _QUANTIFIERS or _is_share(word):
            found.append((word, _clause(word)))
    return found


def is_in_scope(phrase: Tokens, found: list[tuple[Token, Token]]) -> bool:
    """A scope that lies wholly inside the phrase goes wherever the phrase goes, and so does not count."""
    above = []
    for word in phrase.root.ancestors:
        above.append(word)
        if word.dep_ == "conj" and subject_of(word) is not None:
            break
    return any(top in above for _, top in found)


def _is_share(word: Token) -> bool:
    return word.lower_ in _SHARES and any("subj" in each.dep_ for each in (word, word.head))


def _clause(word: Token) -> Token:
    verbs = (up for up in (word, *word.ancestors) if up.pos_ in ("VERB", "AUX") and "aux" not in up.dep_)
    return next((verb for verb in verbs if verb.dep_ != "amod"), word.sent.root)
