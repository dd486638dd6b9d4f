"""Taking an opening phrase that frames the whole clause, such as "according to the census", to the end."""

from collections.abc import Iterator

from tta_edit.edits.edit import Edit
from tta_edit.english.analysis import Passage, Token, Tokens
from tta_edit.english.ties import FINITE, are_tied, is_negative, subject_of, whole
from tta_edit.kinds.reorder.layout import bucket, rearranged, seam, without_commas

#: After a comma at the end, these still speak of the whole clause.
_FRAMES = ("according", "unlike", "despite", "due", "because", "instead", "compared", "thanks")
#: These do so after a short clause, and need no comma.
_SHORT_FRAMES = ("for", "after", "without", "upon")
#: With these the phrase is a connective, as in "for example".
_IDIOMS = frozenset("example instance all reason matter comparison part record starter thing".split())
_LONGEST_OPENER, _LONGEST_REST = 12, 20


def opener_moves(passage: Passage, body: Tokens) -> Iterator[Edit]:
    doc, verb = body.doc, body.root
    subject = whole(subject_of(verb))
    opener = without_commas(doc[body.start : subject.start])
    if not 1 < len(opener) <= _LONGEST_OPENER or is_negative(opener) or not _is_phrase(opener, verb):
        return
    rest, first = doc[subject.start : body.end], opener[0].lower_
    # In "For the price, it is good", the subject is seldom the phrase's own noun.
    others = rest[1:] if subject.text == "it" else rest
    if _can_close(first, rest, verb) and not are_tied(opener, others):
        features = [
            "frame to end",
            seam("set off", opener[0]),
            f"length={bucket(len(opener))}",
            f"passes={bucket(len(rest))}",
            f"end beside={rest[-1].pos_}",
            seam("frame subject", subject[0]),
        ]
        parts = [rest, ",", opener] if first in _FRAMES else [rest, opener]
        yield from rearranged(passage, "phrase", opener, parts, features)


def _is_phrase(opener: Tokens, verb: Token) -> bool:
    """Whether the words are one whole prepositional phrase of the verb's, and no idiom."""
    head = opener.root
    if head.dep_ != "prep" or head.head != verb or len(without_commas(whole(head))) != len(opener):
        return False
    if any(word.text in ";:–—" or (word.text == "," and not word.nbor().like_num) for word in opener):
        return False
    noun = next((child for child in head.rights if child.dep_ in ("pobj", "pcomp", "prep", "amod")), None)
    idiom = noun is None or (noun.lemma_ in _IDIOMS and noun.right_edge == noun)
    return not idiom and opener[-1].pos_ != "PRON"


def _can_close(first: str, rest: Tokens, verb: Token) -> bool:
    tail = rest.doc[verb.i + 1 : rest.end]
    if verb.conjuncts or is_negative(rest) or not len(tail) or len(rest) > _LONGEST_REST:
        return False
    if any(word.tag_ in FINITE or (word.is_punct and word.text != "-") for word in tail):
        return False
    short = len(tail) <= 6 and not any(word.pos_ == "VERB" or word.lower_ == first for word in tail)
    return first in _FRAMES or (first in _SHORT_FRAMES and short)
