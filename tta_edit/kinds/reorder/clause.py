"""Taking a subordinate clause to the other side of its main clause."""

from collections.abc import Iterator

from tta_edit.edits.edit import Edit
from tta_edit.english.analysis import Passage, Token, Tokens
from tta_edit.english.discourse import family
from tta_edit.english.ties import FINITE, are_tied, is_negative, is_personal, subject_of, tense_of, whole
from tta_edit.kinds.reorder.layout import bucket, rearranged, seam, without_commas

_CONCESSIONS = ("even though", "even if", "although", "though", "despite")
_PREPOSITIONS = ("despite", "because of", "due to")
_TIMES = ("whenever", "when", "once")
_LINKS = (*_CONCESSIONS, *_PREPOSITIONS, *_TIMES, "because", "if", "unless", "since")
#: A "not" in the main clause could reach these at the end, and not at the front.
_UNDER_NEGATION = ("because", "because of", "due to", "once")
#: A verb's dependents that are clauses of their own.
_JOINED = ("conj", "cc", "ccomp", "advcl", "parataxis")
_TAKEN_UP = ("this ", "these ", "such ", "the latter", "the former")
_FOCUS = frozenset("just even especially mainly largely partly mostly simply shortly soon right long".split())
#: What follows these may be their content, as in "I wonder if" and "I love when".
_ASKS = frozenset("know wonder ask see tell".split())
_TAKES_CLAUSE = _ASKS | frozenset("check remember love like hate mind care be seem feel".split())
_LONGEST = 32


def clause_moves(passage: Passage, body: Tokens) -> Iterator[Edit]:
    doc, verb = body.doc, body.root
    for head in (child for child in verb.children if child.dep_ in ("advcl", "prep")):
        clause = without_commas(doc[head.left_edge.i : min(whole(head).end, body.end)])
        link, fronted = _link(head, clause), clause.start == body.start
        if link is None or not (fronted or clause.end == body.end):
            continue
        main = without_commas(doc[clause.end : body.end] if fronted else doc[body.start : clause.start])
        if not _is_one_clause(main, verb, link):
            continue
        comma = clause.end < main.start or main.end < clause.start
        inner = sum(word.pos_ == "VERB" for word in main if word.i > verb.i)
        if not (_can_close if fronted else _can_open)(link, main, comma, inner):
            continue
        earlier, later = (clause, main) if fronted else (main, clause)
        if are_tied(earlier, later):
            continue
        features = [
            f"{link} to {'end' if fronted else 'front'}",
            f"fronted={fronted} comma={comma}",
            f"length={bucket(len(clause))}",
            f"passes={bucket(len(main))}",
            f"fronted={fronted} inner verbs={min(inner, 2)}",
            f"pronouns={any(map(family, clause))} {any(map(family, main))}",
            f"negative={is_negative(main)}",
            f"tenses={tense_of(head)} {tense_of(verb)}",
            f"commas={min(2, clause.text.count(',') + main.text.count(','))}",
            seam("main ends", main[-1]),
            "subjects traded=False",  # The shipped heads were fitted with these three.
            "loosely tied=False",
            "inner clause=False",
        ]
        apart = not fronted or link in (*_CONCESSIONS, "since") or "," in main.text
        joint = [","] if apart or (inner and link == "because") else []
        yield from rearranged(passage, "clause", clause, [later, *joint, earlier], features)


def _link(head: Token, clause: Tokens) -> str | None:
    """The conjunction or preposition that opens the clause, if the clause can move as a whole."""
    words = clause[:3].text.lower()
    link = next((link for link in _LINKS if words.startswith(f"{link} ")), None)
    if link is None or not 2 < len(clause) <= _LONGEST or any(word.text in ";:()–—" for word in clause):
        return None
    # The parser hangs whatever follows a clause on it.
    runs_on = any(word.text == "," and word.head.pos_ in ("VERB", "AUX") for word in clause)
    if runs_on or any(child.dep_ in _JOINED for child in head.children):
        return None
    if link in _PREPOSITIONS:
        # In "despite earning a million, the forecasts were cut", the forecasts earned nothing.
        return None if clause[1].tag_ == "VBG" and subject_of(head.head).dep_ != "nsubj" else link
    return link if subject_of(head) and tense_of(head) else None


def _is_one_clause(main: Tokens, verb: Token, link: str) -> bool:
    """With a second, or with a negation, the moved clause would come to govern more or less than it did."""
    if not 1 < len(main) <= _LONGEST or main[0] != subject_of(verb).left_edge or main[-1].is_punct:
        return False
    joined = any(child.dep_ in _JOINED and child in main for child in verb.children)
    finite = any(word.tag_ in FINITE and word.i > verb.i for word in main)
    broken = any(mark in main.text for mark in (*";:–—", "- "))
    asked = link in ("if", "when") and any(word.lemma_ in _ASKS for word in main)
    return not (joined or finite or broken or asked or (link in _UNDER_NEGATION and is_negative(main)))


def _can_close(link: str, main: Tokens, comma: bool, inner: int) -> bool:
    """Whether an opening clause can go to the end, past `inner` further verbs."""
    following = main.doc[main.sent.end : main.sent.end + 2].text.lower()
    # The next sentence may point to what was said last. A reviewer's "this" is the thing in hand.
    if following.startswith(_TAKEN_UP) and not is_personal(main.doc):
        return False
    # At the end, a time or a cause is read with the nearest verb.
    if (link in _TIMES and inner > 1) or (link in ("because of", "due to") and inner):
        return False
    return comma or subject_of(main.root).pos_ == "PRON"


def _can_open(link: str, main: Tokens, comma: bool, inner: int) -> bool:
    """Whether a last clause can set the scene for all of the main one, and builds on no one part of it."""
    verb, last = main.root, main[-1]
    # At the end, "although" adds an afterthought.
    if inner or link in ("though", "although") or last.lower_ in _FOCUS:
        return False
    if any(word.lower_ in (",", "only", "still", "also") or word.pos_ == "CCONJ" for word in main):
        return False
    described = any(child.dep_ in ("acomp", "dobj", "attr") for child in verb.rights)
    if (verb.lemma_ in _TAKES_CLAUSE and not described) or (last == verb and verb.tag_ == "VBN"):
        return False
    # "It would be nice if" cannot lose its clause.
    if link in ("if", "when") and main[0].lower_ in ("it", "that", "this"):
        return False
    if link == "when":
        # "... in June when the winds turn" explains the date.
        return not comma and not any(word.ent_type_ in ("DATE", "TIME") for word in main)
    # In "they expected losses if war came", the condition is part of what was expected.
    return link != "if" or tense_of(verb) != "VBD"
