"""Taking a sentence adverb or a connective between the front and the second place."""

from collections.abc import Iterator

from tta_edit.edits.edit import Edit
from tta_edit.english.analysis import Passage, Token, Tokens
from tta_edit.english.ties import FINITE, is_negative, subject_of, whole
from tta_edit.kinds.reorder.layout import bucket, is_joined, rearranged, seam, verb_feature, without_commas

#: These stand between commas in the second place.
_ASIDES = (
    *"however moreover furthermore meanwhile unfortunately fortunately sadly luckily thankfully".split(),
    *("for example", "for instance", "in fact", "of course", "in contrast", "by contrast", "as a result"),
    *("on the other hand", "in general", "in particular", "in my opinion", "in practice", "in turn"),
)
_LINKS = frozenset("therefore thus consequently nevertheless nonetheless subsequently additionally".split())
#: A negation or a second verb would come under these, or leave them.
_TIMES = frozenset(
    "sometimes usually occasionally normally typically generally traditionally historically currently "
    "recently initially originally eventually previously ultimately apparently".split()
)
_QUANTIFIERS = frozenset("some many most all each every any several both".split())


def adverb_moves(passage: Passage, body: Tokens) -> Iterator[Edit]:
    verb = body.root
    subject = whole(subject_of(verb))
    has_clause = any(word.tag_ in FINITE for word in subject)
    if is_negative(subject) or subject.end > verb.i or len(subject) > 10 or has_clause:
        return
    # A body starts after its connective.
    start = body.sent.start
    if body.start - start > 2 or body.doc[start].lower_ in ("and", "but", "so", "yet"):
        start = body.start
    front = without_commas(body.doc[start : subject.start])
    if len(front):
        yield from _inwards(passage, body, front, subject)
    elif subject[0].is_sent_start and not is_joined(verb):
        yield from _to_front(passage, body, subject)


def _has_scope(body: Tokens, subject: Tokens) -> bool:
    verb = body.root
    shares = any(not subject_of(other) for other in verb.conjuncts)
    return shares or is_negative(body.doc[subject.start : verb.i + 3]) or subject[0].lower_ in _QUANTIFIERS


def _inwards(passage: Passage, body: Tokens, adverb: Tokens, subject: Tokens) -> Iterator[Edit]:
    doc, verb, word = body.doc, body.root, adverb.text.lower()
    finite = doc[subject.end]
    if finite.tag_ not in FINITE or verb not in (finite, finite.head) or finite.i + 2 >= body.end:
        return
    helps = finite != verb or verb.lemma_ == "be"
    end = subject.end + helps
    if word in _ASIDES:
        if _is_plain_subject(subject):
            end = subject.end
        elif not helps:
            return  # "It, however, closed" stresses the pronoun.
        elif doc[end].dep_ == "neg":
            end += 1
        parts: list[Tokens | str] = [doc[subject.start : end], ",", adverb, ","]
    elif word in _LINKS or (word in _TIMES and not _has_scope(body, subject)):
        has_adverb = doc[end].dep_ == "neg" or (doc[end].pos_ == "ADV" and doc[end].head == verb)
        if has_adverb or (helps and finite.lemma_ == "do"):
            return
        parts = [doc[subject.start : end], adverb]
    else:
        return
    if doc[end - 1].whitespace_ and not doc[end].is_punct:
        yield from rearranged(passage, "adverb", adverb, parts, _features("in", adverb, subject, doc[end]))


def _is_plain_subject(subject: Tokens) -> bool:
    """Whether an aside can follow it: it is a short noun phrase, with no clause or aside of its own."""
    interrupted = any(one.dep_ in ("acl", "relcl") or (one.is_punct and one.text != "-") for one in subject)
    return subject.root.pos_ in ("NOUN", "PROPN") and len(subject) <= 8 and not interrupted


def _to_front(passage: Passage, body: Tokens, subject: Tokens) -> Iterator[Edit]:
    doc, verb = body.doc, body.root
    # Only "be" comes before its sentence adverb.
    for head in verb.children if verb.lemma_ == "be" else verb.lefts:
        adverb = without_commas(whole(head))
        if not len(adverb) or not subject.end <= adverb.start <= verb.i + 2 or adverb.end + 1 >= body.end:
            continue
        word, following = adverb.text.lower(), doc[adverb.end]
        rest = without_commas(doc[subject.start : adverb.start])
        fenced = rest.end < adverb.start
        if "," in rest.text or fenced != (following.text == ",") or following.pos_ == "CCONJ":
            continue
        # In "is generally accepted", the adverb says how widely.
        grades = word in ("generally", "historically", "traditionally") and rest.end > subject.end
        is_time = word in _TIMES and not grades and not _has_scope(body, subject)
        if not (is_time or word in _LINKS or (word in _ASIDES and fenced)):
            continue
        features = _features("front", adverb, subject, following)
        if fenced:
            # The word after the second comma is taken in, so that the comma goes.
            parts = [adverb, ",", rest, doc[adverb.end + 1 : adverb.end + 2]]
            yield from rearranged(passage, "adverb", rest, parts, features)
        else:
            yield from rearranged(passage, "adverb", adverb, [adverb, ",", rest], features)


def _features(way: str, adverb: Tokens, subject: Tokens, beside: Token) -> list[str]:
    verb = subject.root.head
    return [
        f"way={way}",
        f"{way} {adverb.text.lower()}",
        f"subject={subject.root.pos_} {bucket(len(subject))}",
        verb_feature(verb),
        f"joined={bool(verb.conjuncts)}",
        f"negative={is_negative(verb.children)}",
        seam(f"{way} beside", beside),
    ]
