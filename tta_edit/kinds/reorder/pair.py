"""Exchanging two joined clauses that describe lasting things, of which neither follows from the other."""

from collections.abc import Iterator

from tta_edit.edits.edit import Edit
from tta_edit.english.analysis import Passage, Token, Tokens
from tta_edit.english.ties import FINITE, are_tied, family, is_negative, subject_of, tense_of
from tta_edit.kinds.reorder.layout import bucket, rearranged, seam, without_commas

_STATES = frozenset(
    "be have include contain offer feature cover border lie own house provide consist serve look taste smell "
    "seem weigh measure cost love like employ support host".split()
)
_STANDING = frozenset("locate situate know equip furnish surround own".split())
_OUTCOMES = frozenset(
    "make cause lead result allow mean give get become go turn require need let help".split()
)
_VERDICTS = frozenset("love happy perfect pleased satisfied recommend".split())
_SEQUELS = frozenset(
    "also stay now still even often sometimes soon since yet thereby able worth ready only never".split()
)
_LONGEST = 22


def pair_moves(passage: Passage, body: Tokens) -> Iterator[Edit]:
    doc, verb = body.doc, body.root
    joints = [child for child in verb.rights if child.dep_ == "cc"]
    if len(verb.conjuncts) != 1 or [joint.text for joint in joints] != ["and"]:
        return
    other, joint, subject = verb.conjuncts[0], joints[0], subject_of(verb)
    own = subject_of(other)
    if joint.i > other.i or _is_past(verb) != _is_past(other):
        return
    # In the present, "works well" is as lasting as "is sturdy".
    habits = [tense_of(one) in ("VBZ", "VBP") and one.lemma_ not in _OUTCOMES for one in (verb, other)]
    states = [_is_state(verb), _is_state(other)]
    manners = [
        any(c.dep_ in ("advmod", "acomp") and c.nbor(-1) == one for c in one.rights) for one in (verb, other)
    ]
    perfect = any(aux.lemma_ == "have" for one in (verb, other) for aux in one.lefts)
    if perfect or not (all(states) or (all(habits) and (any(states) or all(manners)))):
        return
    start = subject.left_edge.i if own else subject.right_edge.i + 1
    first, second = without_commas(doc[start : joint.i]), doc[joint.i + 1 : body.end]
    if subject.left_edge != body[0] or not all(
        _is_simple(*part) for part in ((first, verb), (second, other))
    ):
        return
    if own:
        # "The soup was cold and I was cross" tells a cause.
        reacts = own.pos_ == "PRON" and own.lower_ != subject.lower_ and own.dep_ != "expl"
        # "I have big hands and ..." sets the scene, and a next "They" means the last subject.
        sets_scene = subject.lower_ in ("i", "we") and own.pos_ != "PRON"
        taken_up = own.pos_ != "PRON" and any(map(family, doc[body.sent.end : body.sent.end + 1]))
        if sets_scene or taken_up:
            return
        if reacts or own.left_edge != second[0] or own.pos_ in ("NUM", "ADJ", "DET"):
            return
    elif first[0].tag_ not in FINITE or second[0].tag_ not in FINITE or not first[0].is_alpha:
        return
    # What a thing is comes before what it has.
    defines = not own and any(child.dep_ == "attr" for child in verb.rights)
    # A verdict comes after its grounds, and a negation must not take in the other verb.
    verdict = any(word.lower_ in _VERDICTS for word in second) or (is_negative(second) and not own)
    if (
        defines
        or verdict
        or "also" in first.text
        or are_tied(first, second)
        or any(word.lower_ in _SEQUELS for word in second)
    ):
        return
    features = [
        f"subjects={subject.pos_} {own.pos_ if own else 'shared'}",
        f"verbs={_name(verb)} {_name(other)}",
        f"states={states}",
        f"past={_is_past(verb)}",
        f"first={bucket(len(first))}",
        f"second={bucket(len(second))}",
        f"negative={is_negative(first)} {is_negative(second)}",
        f"comma={first.end < joint.i}",
        seam("opens", second[0]),
        f"ends={second[-1].dep_}",
    ]
    yield from rearranged(passage, "pair", second, [second, doc[first.end : second.start], first], features)


def _name(verb: Token) -> str:
    return verb.lemma_ if verb.lemma_ in ("be", "have") else "other"


def _is_past(verb: Token) -> bool:
    return tense_of(verb) == "VBD"


def _is_state(verb: Token) -> bool:
    if tense_of(verb) in (None, "MD"):
        return False
    return verb.lemma_ in (_STATES if verb.tag_ in FINITE else _STANDING)


def _is_simple(clause: Tokens, verb: Token) -> bool:
    return (
        1 < len(clause) <= _LONGEST
        and verb in clause[:-1]
        and not any(word.text in (",", ";", ":", "–", "—", "--") for word in clause)
        and sum(word.tag_ in FINITE for word in clause) == 1
    )
