"""Moving a sentence."""

from collections.abc import Iterator

from tta_edit.edits.edit import Edit
from tta_edit.english.analysis import Passage, Sentence
from tta_edit.english.discourse import leans_back, needs_neighbour
from tta_edit.kinds.base import Kind

_FURTHEST_MOVE = 2
_STATES = ("be", "have", "include")
_CONTINUATIONS = ("whereas", "more", "less", "taken", "together", "overall", "as")
#: Words that count from, or compare with, whatever came last.
_LINKS = frozenset(
    "since example instance following previous earlier next similar result nearby ultimately even".split()
)


class Reorder(Kind):
    name = "reorder"
    version = "1"
    keeps_meaning = True

    def candidates(self, passage: Passage) -> Iterator[Edit]:
        return _reorders(passage)


def _reorders(passage: Passage) -> Iterator[Edit]:
    sentences = passage.sentences
    if not all(sentence.editable for sentence in sentences):
        return
    topic = _nouns(sentences[0]) if sentences else set()
    anchored = [_names_its_subject(sentence, topic) for sentence in sentences]
    movable = [
        s.statement and named and _stands_alone(s) for s, named in zip(sentences, anchored, strict=True)
    ]
    # The first sentence introduces the rest, so it stays.
    for first in range(1, len(sentences) - 1):
        for last in range(first + 1, min(first + _FURTHEST_MOVE + 1, len(sentences))):
            stretch = sentences[first : last + 1]
            if not all(movable[first : last + 1]) or not _on_one_line(stretch, passage.text):
                break
            known = {token.lemma_.lower() for sentence in sentences[:first] for token in sentence.tokens}
            if last + 1 < len(sentences) and (
                not anchored[last + 1] or _follows_on(sentences[last + 1], stretch[-1], known)
            ):
                continue
            head, tail = stretch[0], stretch[-1]
            if all(_can_precede(tail, passed, known) for passed in stretch[:-1]):
                yield _move(tail, head.start, len(stretch) - 1)
            if len(stretch) > 2 and all(_can_precede(passed, head, known) for passed in stretch[1:]):
                yield _move(head, tail.end, 1 - len(stretch))


def _nouns(sentence: Sentence) -> set[str]:
    return {token.lemma_.lower() for token in sentence.tokens if token.pos_ in ("NOUN", "PROPN")}


def _names_its_subject(sentence: Sentence, topic: set[str]) -> bool:
    """ "Ferries cross the lake" is a general fact. "Leading exponents were ..." does not say of what."""
    root = sentence.tokens.root
    subjects = (word for word in root.children if "subj" in word.dep_ or word.dep_ == "expl")
    words = [word for subject in subjects for word in subject.subtree]
    acts = root.tag_ in ("VBP", "VBZ") and root.lemma_ not in (*_STATES, "range", "vary")
    general = acts and len(words) == 1 and words[0].pos_ == "NOUN"
    return general or any(word.pos_ == "PROPN" or (len(words) > 1 and word.lemma_ in topic) for word in words)


def _stands_alone(sentence: Sentence) -> bool:
    """Stricter than for an addition, since a move leaves nothing of the old neighbourhood."""
    tokens = sentence.tokens
    # As an object, "it" cannot mean its own sentence's subject.
    loose = any((token.lower_ == "it" and "obj" in token.dep_) or token.lower_ in _LINKS for token in tokens)
    comments = tokens[0].pos_ == "ADV" or tokens[0].lower_ in _CONTINUATIONS
    return not (loose or comments or leans_back(sentence))


def _follows_on(sentence: Sentence, before: Sentence, known: set[str]) -> bool:
    taken_up = (_taken_as_known(sentence) - known) | sentence.definite_nouns
    linked = any(token.lower_ in _LINKS for token in sentence.tokens)
    return linked or needs_neighbour(sentence) or not _nouns(before).isdisjoint(taken_up)


def _move(sentence: Sentence, to: int, places: int) -> Edit:
    return Edit("reorder", sentence.start, sentence.end, sentence.tokens.text, to, features=(f"up={places}",))


def _on_one_line(stretch: list[Sentence], text: str) -> bool:
    joints = (text[before.end : after.start] for before, after in zip(stretch, stretch[1:], strict=False))
    return all(joint == " " for joint in joints) and "\n" not in text[stretch[0].start : stretch[-1].end]


def _can_precede(later: Sentence, earlier: Sentence, known: set[str]) -> bool:
    """Whether `later` can come first: it uses nothing that `earlier` introduces, and tells no next event."""
    if any(token.lower_ in ("you", "your") for token in (*later.tokens, *earlier.tokens)):
        return False
    if (_tells_event(later) and not _is_dated(later)) or (_tells_event(earlier) and not _is_dated(earlier)):
        return False
    if _is_dated(later) and _is_dated(earlier) and (_tells_event(later) or _tells_event(earlier)):
        return False
    if _has_unknown_definite_subject(earlier, known) or _has_unknown_definite_subject(later, known):
        return False
    introduced = {token.lemma_.lower() for token in earlier.tokens} - known
    return introduced.isdisjoint(_taken_as_known(later))


def _taken_as_known(sentence: Sentence) -> set[str]:
    """Names, subjects, and nouns after "the". Any other noun may as well be a first mention."""
    return {
        token.lemma_.lower()
        for token in sentence.tokens
        if token.pos_ == "PROPN"
        or (token.pos_ == "NOUN" and ("subj" in token.dep_ or token.left_edge.lower_ == "the"))
    }


def _has_unknown_definite_subject(sentence: Sentence, known: set[str]) -> bool:
    """ "The open season" needs the topic of the sentence before it."""
    return any(
        "subj" in word.dep_
        and word.pos_ == "NOUN"
        and word.left_edge.lower_ == "the"
        and word.lemma_ not in known
        for word in sentence.tokens.root.lefts
    )


def _tells_event(sentence: Sentence) -> bool:
    root = sentence.tokens.root
    past = any(token.tag_ == "VBD" or token.lower_ == "would" for token in (root, *root.lefts))
    return past and root.lemma_ not in _STATES


def _is_dated(sentence: Sentence) -> bool:
    return any(token.shape_ in ("dddd", "ddddx") for token in sentence.tokens)
