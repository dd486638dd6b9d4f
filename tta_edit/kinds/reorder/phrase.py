"""Taking a time or a place to the front of its sentence, or from the front to the end."""

import re
from collections.abc import Iterator

from tta_edit.edits.edit import Edit
from tta_edit.english import lexicon
from tta_edit.english.analysis import Passage, Token, Tokens
from tta_edit.english.ties import are_tied, family, is_negative, subject_of, tense_of, whole
from tta_edit.kinds.reorder.layout import bucket, is_joined, rearranged, seam, without_commas

_WHEN = frozenset(
    "in on at during after before since by until between from throughout following around over within "
    "for".split()
)
_ALWAYS_WHEN = ("during", "after", "before", "following")
_WHERE = frozenset("in at throughout across near outside".split())
_PERIODS = frozenset(
    "minute hour century decade year month week weekend day morning afternoon evening night "
    "midnight noon dawn summer winter spring autumn period era today yesterday tomorrow tonight "
    "monday tuesday wednesday thursday friday saturday sunday january february march april may "
    "june july august september october november december".split()
)
_PLACES = frozenset(
    "country region city town village state province north south east west world kitchen garden home park "
    "office school library station hospital street harbour harbor museum market".split()
)
_ADVERBS = ("currently", "nowadays", "recently", "initially", "originally", "traditionally")
_YEAR = re.compile(r"(?:1\d|20)\d\ds?|AD|BC|BCE|CE")
#: These are not complete without their time or place.
_NEEDS_SETTING = frozenset(
    "be bear date last occur happen schedule spend set fall range vary span run extend continue "
    "exist focus rely depend base result peak live locate situate lie stand remain stay put place "
    "arrive settle land find invest specialize centre center concentrate bury hold keep leave "
    "include involve name model look".split()
)
#: Their scope depends on which comes first.
_SCOPES = frozenset("than every each any even just ever almost".split())
_HAPPENINGS = frozenset(("act", "event", "process", "state", "time"))
_LONGEST_PHRASE, _LONGEST_CLAUSE = 12, 32


def phrase_moves(passage: Passage, body: Tokens) -> Iterator[Edit]:
    verb = body.root
    for head in (*verb.children, *_buried_dates(verb)):
        phrase = without_commas(whole(head))
        sort = _sort(head, phrase)
        if head.head != verb and (sort != "date" or _could_own(head.head) or head.head.like_num):
            continue
        if sort and len(phrase) <= _LONGEST_PHRASE and not any(w.pos_ in ("VERB", "AUX") for w in phrase[1:]):
            if phrase.start == body.start:
                yield from _to_end(passage, body, phrase, sort)
            elif head.i > verb.i and phrase.end <= body.end:
                yield from _to_front(passage, body, phrase, sort)


def _buried_dates(verb: Token) -> Iterator[Token]:
    """The parser often hangs the date of an event on the noun before it."""
    if tense_of(verb) == "VBD" and verb.lemma_ not in ("be", "have"):
        for child in verb.rights:
            if child.dep_ in ("dobj", "prep", "agent", "oprd"):
                below = (word for word in child.subtree if word.lower_ in ("in", "on") and word != child)
                yield from (word for word in below if word.head.pos_ in ("NOUN", "PROPN"))


def _is_period(noun: Token) -> bool:
    return noun.lemma_.lower() in _PERIODS or bool(_YEAR.fullmatch(noun.text))


def _sort(head: Token, phrase: Tokens) -> str | None:
    if head.dep_ == "npadvmod":
        fixed = len(phrase) == 1 or phrase[0].lower_ in ("last", "next", "this", "that", "every", "each")
        return "date" if fixed and _is_period(head) else None
    if head.lower_ in _ADVERBS and len(phrase) == 1 and head.i < head.head.i:
        return "adverb"
    if head.lower_ == "as":
        return "date" if phrase.text.lower().startswith("as of ") and _is_period(phrase[-1]) else None
    if head.lower_ == "ago" and head.dep_ == "advmod":
        return "date"
    noun = next((child for child in head.rights if child.dep_ == "pobj"), None)
    if head.dep_ != "prep" or noun is None or noun.pos_ == "PRON" or phrase[0] != head:
        return None
    if head.lower_ in _WHEN:
        edge = noun.lower_ in ("end", "beginning", "start", "middle", "turn") and any(map(_is_period, phrase))
        if head.lower_ == "for" and not (noun.tag_ == "NNS" and noun.is_alpha):
            return None
        if (
            head.lower_ in ("in", "at")
            and any(_YEAR.fullmatch(word.text) for word in noun.lefts)
            and not _is_period(noun)
        ):
            return "event" if phrase.start < head.head.i else None
        if _is_period(noun) or edge:
            return "date" if head.lower_ != "from" or "to" in phrase.text.split() else None
        if head.lower_ in _ALWAYS_WHEN and noun.ent_type_ != "PERSON" and noun.pos_ in ("NOUN", "PROPN"):
            return "event"
    is_place = noun.ent_type_ in ("GPE", "LOC", "FAC") or noun.lemma_ in _PLACES
    return "place" if head.lower_ in _WHERE and is_place else None


def _could_own(noun: Token) -> bool:
    """Whether a time just after this word could be read as the word's own, as in "the war in 1914"."""
    field = lexicon.noun_field(noun.lemma_.lower()) if noun.pos_ in ("NOUN", "PROPN") else ""
    return noun.ent_type_ == "EVENT" or (noun.ent_type_ in ("", "ORG") and field in _HAPPENINGS)


def _landings(body: Tokens, verb: Token, sort: str) -> Iterator[int]:
    """Where the main clause may be said to stop, from the furthest place back."""
    yield body.end
    for child in reversed(list(verb.rights)):
        edge, before = child.left_edge, child.left_edge.nbor(-1)
        trails = child.dep_ == "advcl" and (edge.dep_ in ("mark", "aux") or edge.tag_ in ("VBG", "WRB"))
        trails = trails and edge.lower_ != "that"
        reports = before == verb and (child.dep_, edge.lower_) == ("ccomp", "that")
        # A date can stand before a long complement, as in "sold the mill in 1870 to a firm that ...".
        long = child.dep_ in ("prep", "agent", "dative") and edge.pos_ == "ADP" and len(whole(child)) > 4
        complement = (
            long
            and sort == "date"
            and body[0].lower_ in ("in", "on")
            and edge.lower_ not in ("of", "for", "on")
            and before.pos_ != "ADV"
        )
        aside = before.text == "," and (child.lower_ == "with" or child.dep_ == "cc")
        if aside or (verb.lemma_ not in ("be", "have") and (trails or reports or complement)):
            yield edge.i


def _to_end(passage: Passage, body: Tokens, phrase: Tokens, sort: str) -> Iterator[Edit]:
    doc, verb = body.doc, body.root
    # At the front it also dates or places a second verb.
    if is_joined(verb) or is_negative(phrase):
        return
    for end in _landings(body, verb, sort):
        rest = without_commas(doc[phrase.end : end])
        if len(rest) and rest[0] == subject_of(verb).left_edge and _can_follow(rest, verb, sort):
            if not _tied(phrase, rest, phrase, sort):
                features = [
                    *_features("end", sort, phrase, rest),
                    seam("lands before", doc[min(end, len(doc) - 1)]),
                ]
                yield from rearranged(passage, "phrase", phrase, [rest, phrase], features)
            return


def _can_follow(rest: Tokens, verb: Token, sort: str) -> bool:
    """Whether a time or place just after these words would belong to `verb` and to nothing else."""
    tail, last = rest.doc[verb.i + 1 : rest.end], rest[-1]
    if len(rest) > _LONGEST_CLAUSE or is_negative(rest) or (last.is_punct and last.text not in ")%"):
        return False
    if _has_own_clause(tail) or any(word.lower_ in _SCOPES for word in rest):
        return False
    if (last == verb and sort == "event") or (sort == "adverb" and len(tail) > 6):
        return False
    if sort == "place":
        nested = any(word.lower_ in ("in", "at", "of") for word in tail)
        return not nested and last.ent_type_ not in ("GPE", "LOC", "FAC") and last != verb
    # In "a rally after the death of Brandt", the event is further back than the last word.
    if any(word.dep_ == "pobj" and word.right_edge.i >= last.i and _could_own(word) for word in tail):
        return False
    return not any(map(_is_period, tail)) and not (_could_own(last) and last.dep_ != "dobj")


def _has_own_clause(words: Tokens) -> bool:
    return any(
        (word.pos_ in ("VERB", "AUX") and word.dep_ != "amod") or word.text in (",", ";", ":", "–", "—", "--")
        for word in words
    )


def _to_front(passage: Passage, body: Tokens, phrase: Tokens, sort: str) -> Iterator[Edit]:
    doc, verb = body.doc, body.root
    rest, after = doc[body.start : phrase.start], doc[phrase.end : body.end]
    if subject_of(verb).left_edge != body[0] or len(rest) > _LONGEST_CLAUSE or rest[-1].is_punct:
        return
    between, last = doc[verb.i + 1 : phrase.start], rest[-1]
    if _has_own_clause(between) or any(
        word.lower_ in ("in", "at", "years") and word.dep_ != "pobj" for word in phrase[1:]
    ):
        return
    if is_negative(rest) or is_negative(phrase) or _tied(rest, phrase, phrase, sort):
        return
    if any(word.lower_ in (*_SCOPES, "also", "last", "most", "again") for word in rest):
        return
    # From the front, it would also date or place a second verb.
    if is_joined(verb) or any(word.pos_ in ("VERB", "AUX") and word.dep_ != "amod" for word in after):
        return
    if len(after) and not _closes_up(after, verb):
        return
    # These may be the verb's own goal, as in "postponed until May" or "booked for two nights".
    if phrase[0].lower_ in ("until", "for") and not any(aux.lemma_ == "have" for aux in verb.lefts):
        return
    # How long something took reads oddly at the front.
    if phrase[0].lower_ in ("for", "in") and phrase[-1].lemma_ in ("minute", "hour", "day", "week", "month"):
        return
    complements = [
        c
        for c in verb.rights
        if c.dep_ in ("dobj", "attr", "acomp", "oprd", "agent", "prep", "advcl", "ccomp")
    ]
    others = [child for child in complements if not phrase.start <= child.i < phrase.end]
    has_object = any(child.dep_ in ("dobj", "attr", "acomp") and child.lower_ != "place" for child in others)
    if verb.lemma_ in _NEEDS_SETTING and not (has_object and sort != "place" and verb.lemma_ != "spend"):
        return
    if sort == "place":
        if not has_object or last.pos_ != "NOUN" or verb.lemma_ == "have" or len(between) > 4:
            return
    elif (
        not (others or (len(rest) <= 6 and verb.tag_ == "VBD"))
        or (others and others[0].dep_ == "advcl" and last == verb)
        or last.lower_ == "place"
        or any(map(_is_period, rest))
        or (_could_own(last) and last.dep_ != "dobj")
        or (last.pos_ == "ADV" and last.head != verb)
    ):
        return
    features = [*_features("front", sort, phrase, rest), seam("next", doc[min(phrase.end, len(doc) - 1)])]
    yield from rearranged(passage, "phrase", phrase, [phrase, ",", rest], features)


def _closes_up(after: Tokens, verb: Token) -> bool:
    """Whether what follows the phrase belongs to the verb, and so reads on without it."""
    word = after[0]
    follows = word.lower_ in ("by", "as", "with", "for", "under", "in", "at", "from", "after")
    return follows and word.head == verb and not any(map(_is_period, after))


def _tied(earlier: Tokens, later: Tokens, phrase: Tokens, sort: str) -> bool:
    """A bare date names nothing that a pronoun could mean, and points to nothing in its own sentence."""
    names = any(family(word) or (word.pos_ == "PROPN" and not _is_period(word)) for word in phrase)
    return (sort not in ("date", "adverb") or names) and are_tied(earlier, later)


def _features(way: str, sort: str, phrase: Tokens, rest: Tokens) -> list[str]:
    verb, last = rest.root, rest[-1]
    return [
        f"{sort} to {way}",
        seam(f"{way} opener", phrase[0]),
        f"length={bucket(len(phrase))}",
        f"passes={bucket(len(rest))}",
        f"{way} beside={last.pos_} {last.dep_}",
        f"{way} could own={_could_own(last)}",
        f"depth={min(3, sum(above.dep_ == 'prep' for above in last.ancestors))}",
        f"verb={'be' if verb.lemma_ == 'be' else verb.tag_}",
        f"subject={subject_of(verb).pos_}",
    ]
