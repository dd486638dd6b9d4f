"""Whether the writer asserts a clause, or only denies, supposes or reports it."""

import re

from tta_edit.english.analysis import Token

_DOUBTS = frozenset("if unless whether never not n't no neither nor".split())
_MODALS = frozenset("may might could would should".split())
#: What these govern is somebody's view or wish.
_ATTITUDES = frozenset(
    "believe think suppose assume presume imagine dream suspect doubt deny claim allege argue assert insist "
    "contend say report rumor rumour suggest propose speculate theorize hypothesize guess estimate predict "
    "forecast expect hope wish fear want intend plan aim try attempt promise threaten pretend seem appear "
    "mistake misidentify confuse regard consider deem view perceive portray depict convince persuade "
    "attribute credit accuse refuse fail".split()
)
_HEDGE = re.compile(
    r"(?i)\b(?:according to|allegedly|supposedly|reportedly|purportedly|apparently|ostensibly|perhaps|"
    r"possibly|probably|mistakenly|wrongly|falsely|erroneously|legends?|myths?|mythology|folklore|rumou?rs?|"
    r"beliefs?|opinion|(?:his|her|their|['’]s) (?:view|mind|eyes|dreams?|account|version)|"
    r"in the (?:novel|story|tale|film|play|dream))\b"
)


def is_asserted(verb: Token) -> bool:
    """ "Columbus believed that he had landed in India" does not say where he landed."""
    if _HEDGE.search(verb.sent.text):
        return False
    for clause in (verb, *(above for above in verb.ancestors if above.pos_ in ("VERB", "AUX", "ADJ"))):
        # A that-clause is somebody's words or thought, whatever verb, noun or adjective it hangs on.
        reported = clause.dep_ in ("ccomp", "csubj", "csubjpass") and not _is_run_on(clause)
        if reported or clause.lemma_ in _ATTITUDES:
            return False
        for child in clause.children:
            if child.left_edge.lower_ in _DOUBTS or (child.dep_ == "aux" and child.lower_ in _MODALS):
                return False
            if child.dep_ == "mark" and child.lower_ == "that":
                return False
            if child.dep_ in ("parataxis", "advcl") and child.lemma_ in _ATTITUDES:
                return False
    return True


def _is_run_on(clause: Token) -> bool:
    """The parser hangs the first of two clauses with a semicolon between them on the second."""
    return clause.i < clause.head.i and ";" in clause.doc[clause.i : clause.head.i].text
