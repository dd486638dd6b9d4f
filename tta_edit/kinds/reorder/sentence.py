"""Swapping two neighbouring sentences. The rules drop the plain cases, and the gate judges the rest."""

import re
from collections.abc import Iterator

from tta_edit.edits.edit import Edit, Run
from tta_edit.english.analysis import Passage, Sentence
from tta_edit.english.discourse import backward_words, needs_neighbour
from tta_edit.english.ties import FAMILIES, family, is_personal, subject_of, taken_as_known, tense_of
from tta_edit.kinds.reorder.layout import bucket, seam

#: A line break, or a second sentence that the parser took for part of the first.
_BREAK = re.compile(r"[^\S ]|\.\.|[a-z][.!?] ?[A-Z]")


def sentence_moves(passage: Passage) -> Iterator[Edit]:
    sentences, text, personal = passage.sentences, passage.text, is_personal(passage.doc)
    # The first sentence introduces the rest, so it stays.
    known: set[str] = set()
    for number in range(1, len(sentences) - 1):
        before, first, second, *after = sentences[number - 1 : number + 3]
        known |= _nouns(before)
        if not (before.editable and _is_loose(first, text) and _is_loose(second, text)):
            continue
        if text[first.end : second.start].strip(" ") or not _are_independent(first, second, known):
            continue
        if any(needs_neighbour(one) and _pronoun(one) != (_pronoun(second) or "") for one in after):
            continue
        features = _features(before, first, second, after[0] if after else None)
        gap = Run(first.end, second.start)
        yield Edit(
            "reorder",
            second.start,
            second.end,
            second.tokens.text,
            first.start,
            form="sentence",
            features=tuple(f"sentence {feature}" for feature in (*features, f"personal={personal}")),
            groups=(f"order {number}", f"order {number + 1}"),
            layout=(Run(second.start, second.end), gap, Run(first.start, first.end)),
        )


def _is_loose(sentence: Sentence, text: str) -> bool:
    """Whether it is a statement that opens with its subject: it has no connective and sets no scene."""
    subject = subject_of(sentence.tokens.root)
    opens = subject is not None and subject.left_edge == sentence.tokens[0]
    return opens and sentence.statement and not _BREAK.search(text, sentence.start, sentence.end)


def _are_independent(first: Sentence, second: Sentence, known: set[str]) -> bool:
    """Whether neither points back, the second takes up nothing new of the first, and they tell no story."""
    # Two sentences that both start "It ..." speak of one thing in either order.
    shared = _pronoun(first) if _pronoun(first) == _pronoun(second) else None
    pointing = backward_words(first) | backward_words(second)
    return (
        all(shared and FAMILIES.get(word) == shared for word in pointing)
        and taken_as_known(second.tokens).isdisjoint(_nouns(first) - known)
        and any(tense_of(one.tokens.root) != "VBD" for one in (first, second))
    )


def _pronoun(sentence: Sentence) -> str | None:
    return family(sentence.tokens[0])


def _nouns(sentence: Sentence | None) -> set[str]:
    words = sentence.tokens if sentence else ()
    return {word.lemma_.lower() for word in words if word.pos_ in ("NOUN", "PROPN")}


def _features(before: Sentence, first: Sentence, second: Sentence, after: Sentence | None) -> list[str]:
    def shared(one: Sentence, other: Sentence | None) -> int:
        return min(2, len(_nouns(one) & _nouns(other)))

    tenses = [tense_of(one.tokens.root) for one in (first, second)]
    return [
        # The nouns that each seam had in common, and has now.
        f"before shares={shared(before, first)} then {shared(before, second)}",
        f"after shares={shared(second, after)} then {shared(first, after)}",
        f"pair shares={shared(first, second)}",
        f"last={after is None}",
        f"first tense={tenses[0]}",
        f"second tense={tenses[1]}",
        f"lengths={[bucket(len(one.tokens), 12, 25) for one in (first, second)]}",
        seam("first opens", first.tokens[0]),
        seam("second opens", second.tokens[0]),
    ]
