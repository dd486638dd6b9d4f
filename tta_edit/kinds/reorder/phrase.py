"""Taking a date to the front of its sentence, or from the front to the end."""

import re
from collections.abc import Iterator

from tta_edit.edits.edit import Edit
from tta_edit.english import lexicon
from tta_edit.english.analysis import Passage, Token, Tokens
from tta_edit.english.discourse import family
from tta_edit.english.ties import are_tied, is_negative, subject_of, tense_of, whole
from tta_edit.kinds.reorder.layout import bucket, is_joined, rearranged, seam, verb_feature, without_commas

_PREPOSITIONS = frozenset(
    "in on at during after before since by until between from throughout following around over within".split()
)
_PERIODS = frozenset(
    "minute hour century decade year month week weekend day morning afternoon evening night "
    "midnight noon dawn summer winter spring autumn period era today yesterday tomorrow tonight "
    "monday tuesday wednesday thursday friday saturday sunday january february march april may "
    "june july august september october november december".split()
)
_YEAR = re.compile(r"(?:1\d|20)\d\ds?|AD|BC|BCE|CE")
#: Without an object, these are not complete without their date.
_NEEDS_DATE = frozenset(
    "be bear date last occur happen schedule spend set fall range vary span run extend continue "
    "exist focus rely depend base result peak live locate situate lie stand remain stay put place "
    "arrive settle land find invest specialize centre center concentrate bury hold keep leave "
    "include involve name model look".split()
)
#: Their scope depends on which comes first.
_SCOPES = frozenset("than every each any even just ever almost".split())
_HAPPENINGS = frozenset(("act", "event", "process", "state", "time"))
_OBJECTS = ("dobj", "attr", "acomp")
_LONGEST_PHRASE, _LONGEST_CLAUSE = 12, 32


def phrase_moves(passage: Passage, body: Tokens) -> Iterator[Edit]:
    verb = body.root
    # At the front, a date holds for a second verb as well.
    if is_joined(verb):
        return
    for head in filter(_is_date, (*verb.children, *_buried_dates(verb))):
        phrase = without_commas(whole(head))
        if len(phrase) > _LONGEST_PHRASE or is_negative(phrase) or _has_verb(phrase[1:]):
            continue
        if phrase.start == body.start:
            yield from _to_end(passage, body, phrase)
        elif head.i > verb.i and phrase.end <= body.end:
            yield from _to_front(passage, body, phrase)


def _buried_dates(verb: Token) -> Iterator[Token]:
    """The parser often hangs the date of an event on the noun before it."""
    if tense_of(verb) != "VBD" or verb.lemma_ in ("be", "have"):
        return
    for child in (child for child in verb.rights if child.dep_ in ("dobj", "prep", "agent", "oprd")):
        for word in (word for word in child.subtree if word.lower_ in ("in", "on")):
            if word.head.pos_ in ("NOUN", "PROPN") and not _could_own(word.head):
                yield word


def _is_period(noun: Token) -> bool:
    return noun.lemma_.lower() in _PERIODS or bool(_YEAR.fullmatch(noun.text))


def _is_date(head: Token) -> bool:
    """Whether the word heads a phrase such as "last week", "in 1851" or "as of May"."""
    opener = head.left_edge
    if head.dep_ == "npadvmod":
        fixed = opener.lower_ in ("last", "next", "this", "that", "every", "each") or len(whole(head)) == 1
        return fixed and _is_period(head)
    if head.lower_ == "as":
        return whole(head)[:2].text.lower() == "as of" and _is_period(head.right_edge)
    if head.dep_ != "prep" or head.lower_ not in _PREPOSITIONS or opener != head:
        return head.lower_ == "ago"
    closed = head.lower_ != "from" or "to" in whole(head).text.split()
    return closed and any(child.dep_ == "pobj" and _is_period(child) for child in head.rights)


def _could_own(noun: Token) -> bool:
    """Whether a date just after this word could be read as the word's own, as in "the war in 1914"."""
    field = lexicon.noun_field(noun.lemma_.lower()) if noun.pos_ in ("NOUN", "PROPN") else ""
    return noun.ent_type_ == "EVENT" or (noun.ent_type_ in ("", "ORG") and field in _HAPPENINGS)


def _has_verb(words: Tokens) -> bool:
    return any(word.pos_ in ("VERB", "AUX") and word.dep_ != "amod" for word in words)


def _can_pass(rest: Tokens, verb: Token) -> bool:
    """Whether a date belongs to `verb` alone, both before these words and just after them."""
    tail, last = rest.doc[verb.i + 1 : rest.end], rest[-1]
    if len(rest) > _LONGEST_CLAUSE or rest[0] != subject_of(verb).left_edge:
        return False
    if is_negative(rest) or any(word.lower_ in _SCOPES for word in rest):
        return False
    has_mark = any(word.text in (",", ";", ":", "–", "—", "--") for word in tail)
    is_owned = _could_own(last) and last.dep_ != "dobj"
    return not (has_mark or _has_verb(tail) or is_owned or any(map(_is_period, tail)))


def _is_tied(earlier: Tokens, later: Tokens, phrase: Tokens) -> bool:
    """A bare date names nothing that a pronoun could mean, and points to nothing in its own sentence."""
    names = any(family(word) or (word.pos_ == "PROPN" and not _is_period(word)) for word in phrase)
    return names and are_tied(earlier, later)


def _to_end(passage: Passage, body: Tokens, phrase: Tokens) -> Iterator[Edit]:
    doc, verb = body.doc, body.root
    ends = (child.left_edge.i for child in reversed(list(verb.rights)) if _can_precede(phrase, child))
    for end in (body.end, *ends):
        rest = without_commas(doc[phrase.end : end])
        if not len(rest) or not _can_pass(rest, verb) or (rest[-1].is_punct and rest[-1].text not in ")%"):
            continue
        # In "a rally after the death of Brandt", the event is further back than the last word.
        objects = (word for word in doc[verb.i : rest.end] if word.dep_ == "pobj")
        if any(word.right_edge.i >= rest[-1].i and _could_own(word) for word in objects):
            continue
        if not _is_tied(phrase, rest, phrase):
            features = [*_features("end", phrase, rest), seam("lands before", doc[min(end, len(doc) - 1)])]
            yield from rearranged(passage, "phrase", phrase, [rest, phrase], features)
        return


def _can_precede(phrase: Tokens, child: Token) -> bool:
    """Whether the date can stand just before this dependent of the verb, and not at the very end."""
    verb, edge, before = child.head, child.left_edge, child.left_edge.nbor(-1)
    if before.text == "," and child.lower_ == "with":
        return True
    if verb.lemma_ in ("be", "have"):
        return False
    if edge.lower_ == "that":
        return before == verb and child.dep_ == "ccomp"
    if child.dep_ == "advcl":
        return edge.dep_ in ("mark", "aux") or edge.tag_ in ("VBG", "WRB")
    # As in "sold the mill in 1870 to a firm that ...".
    is_long = child.dep_ in ("prep", "agent", "dative") and edge.pos_ == "ADP" and len(whole(child)) > 4
    reads_on = edge.lower_ not in ("of", "for", "on") and before.pos_ != "ADV"
    return is_long and reads_on and phrase[0].lower_ in ("in", "on")


def _to_front(passage: Passage, body: Tokens, phrase: Tokens) -> Iterator[Edit]:
    doc, verb = body.doc, body.root
    rest, after = doc[body.start : phrase.start], doc[phrase.end : body.end]
    if not _can_pass(rest, verb) or rest[-1].is_punct or _is_tied(rest, phrase, phrase):
        return
    if any(word.lower_ in ("also", "last", "most", "again") or _is_period(word) for word in rest):
        return
    # "Until May" may be the verb's own goal, and "in two hours" says how long it took.
    is_duration = phrase[0].lower_ == "in" and phrase[-1].lemma_ in ("minute", "hour", "day", "week", "month")
    if is_duration or phrase[0].lower_ == "until" or any(w.lower_ in ("in", "at") for w in phrase[1:]):
        return
    if _reads_on(after, verb) and _is_complete(verb, phrase) and rest[-1].lower_ != "place":
        features = [*_features("front", phrase, rest), seam("next", doc[min(phrase.end, len(doc) - 1)])]
        yield from rearranged(passage, "phrase", phrase, [phrase, ",", rest], features)


def _reads_on(after: Tokens, verb: Token) -> bool:
    """Whether what follows the date, if anything, belongs to the verb and has no time of its own."""
    if not len(after):
        return True
    follows = after[0].lower_ in ("by", "as", "with", "for", "under", "in", "at", "from", "after")
    return follows and after[0].head == verb and not _has_verb(after) and not any(map(_is_period, after))


def _is_complete(verb: Token, phrase: Tokens) -> bool:
    """Whether the verb still has an object or another complement without the date."""
    roles = _OBJECTS if verb.lemma_ in _NEEDS_DATE else (*_OBJECTS, "oprd", "agent", "prep", "ccomp")
    return verb.lemma_ != "spend" and any(one.dep_ in roles and one not in phrase for one in verb.rights)


def _features(way: str, phrase: Tokens, rest: Tokens) -> list[str]:
    verb, last = rest.root, rest[-1]
    return [
        f"date to {way}",
        seam(f"{way} opener", phrase[0]),
        f"length={bucket(len(phrase))}",
        f"passes={bucket(len(rest))}",
        f"{way} beside={last.pos_} {last.dep_}",
        f"{way} could own={_could_own(last)}",
        f"depth={min(3, sum(above.dep_ == 'prep' for above in last.ancestors))}",
        verb_feature(verb),
        f"subject={subject_of(verb).pos_}",
    ]
