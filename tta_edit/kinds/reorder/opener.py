"""Setting off, further on, an opening phrase or clause that cannot simply go to the end."""

from collections.abc import Iterator

from tta_edit.edits.edit import Edit
from tta_edit.english import lexicon
from tta_edit.english.analysis import Passage, Token, Tokens
from tta_edit.english.ties import FINITE, are_tied, family, is_negative, is_person, subject_of, whole
from tta_edit.kinds.reorder.layout import bucket, is_plain_subject, rearranged, seam, without_commas

_PREPOSITIONS = frozenset(
    "in on at during after before since by until between from throughout following around over within for "
    "under with without despite according unlike like as upon prior due because through along instead".split()
)
_CONJUNCTIONS = frozenset("although though while when if once after because since unless to in".split())
#: After a comma at the end, these still speak of the whole clause.
_FRAMES = ("according", "unlike", "despite", "due", "because", "instead", "compared", "thanks")
#: These do so after a short clause, and need no comma.
_SHORT_FRAMES = ("for", "after", "without", "upon")
#: With these the phrase is a connective, as in "in addition".
_IDIOMS = frozenset(
    "addition fact example instance course result contrast hand turn general particular short word all "
    "opinion case event rate way summary conclusion sum end least last reason matter side note such "
    "comparison practice part record starter thing first".split()
)
#: After a noun these describe it, as in "the men, with their dogs, ...".
_DESCRIBES_NOUN = ("from ", "with ", "as ", "like ", "through ", "for ", "over ", "in addition", "in terms")
_LONGEST_OPENER, _LONGEST_REST = 12, 20


def opener_moves(passage: Passage, body: Tokens) -> Iterator[Edit]:
    doc, verb = body.doc, body.root
    subject = whole(subject_of(verb))
    opener = without_commas(doc[body.start : subject.start])
    if not 1 < len(opener) <= _LONGEST_OPENER or is_negative(opener) or is_negative(subject):
        return
    head = opener.root
    form = _form(head, opener)
    if form is None or head.head != verb or len(without_commas(whole(head))) != len(opener):
        return
    if any(word.text in ";:–—" or (word.text == "," and not word.nbor().like_num) for word in opener):
        return
    rest, first = doc[subject.start : body.end], opener[0].lower_
    features = [
        seam("set off", opener[0]),
        f"length={bucket(len(opener))}",
        f"set off comma={opener.end < subject.start}",
        f"set off ends={opener[-1].ent_type_ or opener[-1].pos_}",
        f"set off negative={is_negative(verb.children)}",
        f"set off joined={bool(verb.conjuncts)}",
    ]
    # In "For the price, it is good", the subject is seldom the phrase's own noun.
    others = rest[1:] if subject.text == "it" else rest
    if form == "phrase" and _can_close(first, rest, verb) and not are_tied(opener, others):
        parts = [rest, ",", opener] if first in _FRAMES else [rest, opener]
        features += [
            "frame to end",
            f"passes={bucket(len(rest))}",
            f"end beside={rest[-1].pos_}",
            seam("frame subject", subject[0]),
        ]
        yield from rearranged(passage, form, opener, parts, features)
    elif _can_interrupt(opener, subject, verb) and _reads_as_aside(form, opener, subject):
        features += [
            "after subject",
            f"after subject={subject.root.ent_type_ or subject.root.pos_} {bucket(len(subject))}",
            f"after subject nested={subject[-1] != subject.root}",
            f"after subject verb={'be' if verb.lemma_ == 'be' else verb.tag_}",
        ]
        yield from rearranged(passage, form, opener, [subject, ",", opener, ","], features)


def _form(head: Token, opener: Tokens) -> str | None:
    first = opener[0]
    if head.dep_ == "prep":
        nouns = [child for child in head.rights if child.dep_ in ("pobj", "pcomp", "prep", "amod")]
        if not nouns or (nouns[0].lemma_ in _IDIOMS and nouns[0].right_edge == nouns[0]):
            return None
        # "As for the lid" names a topic, which must come first.
        if first.lower_ == "as" and opener[1].lower_ in ("for", "to", "far", "with"):
            return None
        acts = first.lower_ in ("from", "like") and any(word.pos_ == "VERB" for word in opener)
        if acts or opener[-1].pos_ == "PRON":
            return None
        return "phrase" if first.lower_ in _PREPOSITIONS or first.lower_ in _FRAMES else None
    if (
        head.dep_ == "advcl"
        and first.lower_ != "like"
        and (first.lower_ in _CONJUNCTIONS or first.tag_ in ("VBG", "VBN"))
    ):
        return "clause"
    return None


def _can_close(first: str, rest: Tokens, verb: Token) -> bool:
    tail = rest.doc[verb.i + 1 : rest.end]
    if verb.conjuncts or is_negative(rest) or not len(tail) or len(rest) > _LONGEST_REST:
        return False
    if any(word.tag_ in FINITE or (word.is_punct and word.text != "-") for word in tail):
        return False
    short = len(tail) <= 6 and not any(word.pos_ == "VERB" or word.lower_ == first for word in tail)
    return first in _FRAMES or (first in _SHORT_FRAMES and short)


def _reads_as_aside(form: str, opener: Tokens, subject: Tokens) -> bool:
    """An aside suits a short subject that is already known, and is read as being about that subject."""
    noun = subject.root
    # With no comma, the parser may have cut the opener in the wrong place.
    if opener.end == subject.start or noun.conjuncts or opener.text.lower().startswith(_DESCRIBES_NOUN):
        return False
    is_name = noun.pos_ == "PROPN"
    if not is_name and (len(subject) > 4 or subject[0].lower_ not in ("the", "my", "our", "his", "her")):
        return False
    if form == "clause" and subject_of(opener.root):
        return False
    acts = is_person(noun) or lexicon.noun_field(noun.lemma_.lower()) == "group"
    return (is_name or acts) and (form == "phrase" or noun.dep_ == "nsubj")


def _can_interrupt(opener: Tokens, subject: Tokens, verb: Token) -> bool:
    following = subject.doc[min(subject.end, verb.i)]
    if not is_plain_subject(subject) or verb not in (following, following.head) or not following.is_alpha:
        return False
    # A second clause would no longer come under the opener.
    if any(subject_of(other) for other in verb.conjuncts):
        return False
    # "In Spain, the towns ..." would become "the towns, in Spain, ...", which says where they are.
    if opener[-1].ent_type_ in ("GPE", "LOC") and opener[0].lower_ in ("in", "at", "on"):
        return False
    dated = all(word.ent_type_ == "DATE" for word in opener[1:]) and not any(map(family, subject))
    return dated or not are_tied(opener, subject)
