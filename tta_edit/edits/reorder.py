"""Moving a sentence."""

from collections.abc import Iterator

from tta_edit.edits.analysis import Passage, Sentence
from tta_edit.edits.discourse import leans_back, needs_neighbour
from tta_edit.edits.edit import Edit

_FURTHEST_MOVE = 2
_CONTINUATIONS = ("whereas", "more", "less", "taken", "together", "overall")


def propose_reorders(passage: Passage) -> Iterator[Edit]:
    sentences = passage.sentences
    if not all(sentence.editable for sentence in sentences):
        return
    movable = [sentence.statement and _stands_alone(sentence) for sentence in sentences]
    # The first sentence introduces the rest, so it stays.
    for first in range(1, len(sentences) - 1):
        for last in range(first + 1, min(first + _FURTHEST_MOVE + 1, len(sentences))):
            stretch = sentences[first : last + 1]
            if not all(movable[first : last + 1]) or not _on_one_line(stretch, passage.text):
                break
            if last + 1 < len(sentences) and _follows_on(sentences[last + 1], stretch):
                continue
            known = {token.lemma_.lower() for sentence in sentences[:first] for token in sentence.tokens}
            head, tail = stretch[0], stretch[-1]
            if all(_can_precede(tail, passed, known) for passed in stretch[:-1]):
                yield _move(tail, head.start, len(stretch) - 1)
            if len(stretch) > 2 and all(_can_precede(passed, head, known) for passed in stretch[1:]):
                yield _move(head, tail.end, 1 - len(stretch))


def _stands_alone(sentence: Sentence) -> bool:
    """Stricter than for an addition, since a move leaves nothing of the old neighbourhood."""
    tokens = sentence.tokens
    # As an object, "it" cannot mean its own sentence's subject; and "has since" counts from the last event.
    loose = any(
        (token.lower_ == "it" and "obj" in token.dep_) or (token.lower_ == "since" and not token.n_rights)
        for token in tokens
    )
    return not (loose or tokens[0].lower_ in _CONTINUATIONS or leans_back(sentence))


def _follows_on(sentence: Sentence, stretch: list[Sentence]) -> bool:
    nouns = {token.lemma_ for token in stretch[-1].tokens}
    return needs_neighbour(sentence) or not nouns.isdisjoint(sentence.definite_nouns)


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
    return not any(
        token.pos_ in ("NOUN", "PROPN") and token.lemma_.lower() in introduced for token in later.tokens
    )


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
    return past and root.lemma_ not in ("be", "have", "include")


def _is_dated(sentence: Sentence) -> bool:
    return any(token.shape_ in ("dddd", "ddddx") for token in sentence.tokens)
