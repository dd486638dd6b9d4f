"""What a writer asserts, and what lies under a denial, a condition, a quantifier or a report."""

import re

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


_DOUBTS = NEGATIONS | {"if", "unless", "whether"}
_MODALS = frozenset("may might could would should".split())
#: What these govern is somebody's view or wish.
_ATTITUDES = frozenset(
    "believe think suppose assume presume imagine dream suspect doubt deny claim allege argue assert insist "
    "contend say report rumor rumour suggest propose speculate theorize hypothesize guess estimate predict "
    "forecast expect hope wish fear want intend plan aim try attempt promise threaten pretend seem appear "
    "mistake misidentify confuse regard consider deem view perceive portray depict convince persuade "
    "attribute credit accuse refuse fail".split()
)
#: Even the plain object of one of these is not so.
_ILLUSIONS = frozenset("imagine dream pretend seem mistake misidentify confuse deny accuse suspect".split())
_GRANTS = frozenset("although though because since whereas so".split())
_SPEECH = frozenset("tell write add note state explain warn assure inform".split())
_FACTIVES = frozenset(
    "show find discover know realize realise notice reveal prove confirm mean demonstrate establish learn "
    "observe love like glad happy pleased make let allow help keep".split()
)
_HEDGE = re.compile(
    r"(?i)\b(?:according to|allegedly|supposedly|reportedly|purportedly|apparently|ostensibly|perhaps|"
    r"possibly|probably|mistakenly|wrongly|falsely|erroneously|legends?|myths?|mythology|folklore|rumou?rs?|"
    r"beliefs?|opinion|(?:his|her|their|['’]s) (?:view|mind|eyes|dreams?|account|version)|"
    r"in the (?:novel|story|tale|film|play|dream))\b"
)


def is_asserted(verb: Token, *, with_modal: bool = False) -> bool:
    """Whether the writer vouches for the verb's clause, unlike "Columbus believed that he landed in India".

    `with_modal` asks about the verb together with its own "may" or "would".
    """
    if _HEDGE.search(verb.sent.text) or verb.lemma_ in _ILLUSIONS:
        return False
    below = None
    for clause in (verb, *verb.ancestors):
        if clause.pos_ in ("VERB", "AUX", "ADJ") or clause == verb:
            if _is_reported(clause) or _is_doubted(clause, below, with_modal and clause == verb):
                return False
            if _stands_alone(clause) and not any(_is_doubted_whole(above) for above in clause.ancestors):
                return True
        below = clause
    return True


def is_denied_or_supposed(verb: Token) -> bool:
    """Whether a "not" or an "if" hangs on the verb or on one above it."""
    return any(child.left_edge.lower_ in _DOUBTS for up in (verb, *verb.ancestors) for child in up.children)


def _is_reported(clause: Token) -> bool:
    """A that-clause is somebody's words or thought, unless what it hangs on vouches for it."""
    marked = any(child.dep_ == "mark" and child.lower_ == "that" for child in clause.lefts)
    if clause.dep_ not in ("ccomp", "csubj", "csubjpass") and not (marked and clause.dep_ != "relcl"):
        return False
    is_vouched = clause.head.lemma_ in _FACTIVES and clause.head < clause or _is_own_view(clause.head)
    return not (is_vouched or _is_run_on(clause))


def _is_own_view(verb: Token) -> bool:
    """In "I think that it is loud", the writer says so."""
    opines = verb.lower_ in ("think", "feel", "say", "admit")
    return opines and any(child.dep_ == "nsubj" and child.lower_ == "i" for child in verb.lefts)


def _is_doubted(clause: Token, below: Token | None, with_modal: bool) -> bool:
    """`below` is the dependent through which the clause was reached."""
    governed = below is not None and below.i > clause.i and below.dep_ != "conj"
    if governed and clause.lemma_ in _ATTITUDES and not _is_own_view(clause):
        return True
    for child in clause.children:
        if child.dep_ in ("conj", "preconj") or (child.dep_ == "ccomp" and _is_run_on(child)):
            continue
        first = child.left_edge
        if first.lower_ in _DOUBTS and first.doc[first.i + 1 : first.i + 2].text not in ("only", "doubt"):
            return True
        if child.dep_ == "aux" and child.lower_ in _MODALS and not with_modal:
            return True
        if child.dep_ in ("parataxis", "advcl") and child.lemma_ in _ATTITUDES and child.tag_ != "VBG":
            return True
    return False


def _stands_alone(clause: Token) -> bool:
    """What a "which", a "because" or a "but" brings in is stated, even where the main clause is denied."""
    if clause.dep_ == "ccomp":
        return _is_run_on(clause)
    if clause.dep_ == "conj":
        has_subject = any("subj" in child.dep_ for child in clause.lefts)
        return has_subject or any(child.lower_ == "but" for child in clause.head.rights)
    opener = clause.left_edge
    if clause.dep_ in ("relcl", "acl"):
        known = clause.head.pos_ == "PROPN" or clause.head.left_edge.lower_ == "the"
        return opener.tag_ != "TO" and (known or opener.i > 0 and opener.nbor(-1).text == ",")
    happened = clause.tag_ == "VBD" and opener.lower_ in ("when", "after", "while", "until", "as")
    return clause.dep_ == "advcl" and (happened or opener.lower_ in _GRANTS)


def _is_doubted_whole(clause: Token) -> bool:
    """A report or a condition covers all that is in it."""
    supposed = any(child.left_edge.lower_ in ("if", "unless", "whether") for child in clause.children)
    reports = clause.lemma_ in _ATTITUDES and any(c.dep_ in ("ccomp", "xcomp") for c in clause.rights)
    return supposed or reports or _is_reported(clause)


def _is_run_on(clause: Token) -> bool:
    """The parser hangs the first of two clauses that stand side by side on the second."""
    if clause.i > clause.head.i:
        return False
    speaks = clause.head.lemma_ in _ATTITUDES or clause.head.lemma_ in _SPEECH
    complete = any(child.dep_ in ("dobj", "attr", "acomp") for child in clause.head.rights)
    return ";" in clause.doc[clause.i : clause.head.i].text or (complete and not speaks)
