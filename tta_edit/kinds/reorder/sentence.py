"""Swapping two neighbouring sentences. The rules drop the plain cases, and the judge sees the rest."""

import re
from collections.abc import Iterator

from tta_edit.edits.edit import Edit, Run
from tta_edit.english.analysis import Passage, Sentence
from tta_edit.english.discourse import PRONOUNS, backward_words, family, opens_with_link
from tta_edit.english.ties import is_personal, subject_of, taken_as_known, tense_of
from tta_edit.kinds.reorder.layout import bucket, move, seam

#: A line break, or a second sentence that the parser took for part of the first.
_BREAK = re.compile(r"[^\S ]|\.\.|[a-z][.!?] ?[A-Z]|[a-z][.:]\d")
#: These need something said earlier, though not in the sentence just before.
_LOOSE = frozenset("also other others another later further additional former those some many most".split())
#: From someone who writes of a thing in hand, these mean it wherever they stand.
_IN_HAND = frozenset("it its they them these".split())


def sentence_moves(passage: Passage) -> Iterator[Edit]:
    sentences, text, personal = passage.sentences, passage.text, is_personal(passage.doc)
    known: set[str] = set()
    # The first sentence introduces the rest, so it stays.
    for number in range(1, len(sentences) - 1):
        before, first, second, *after = sentences[number - 1 : number + 3]
        known |= _nouns(before)
        if not (_describes(first, text) and _describes(second, text)):
            continue
        if text[first.end : second.start].strip(" ") or not before.editable:
            continue
        if taken_as_known(second.tokens) & (_nouns(first) - known):
            continue
        # Two sentences that both start "He ..." speak of one man in either order.
        opener = first.tokens[0]
        free = {opener.lower_} if family(opener) and opener.text == second.tokens[0].text else set()
        free |= _IN_HAND if personal else set()
        if _leans(second, free) or _leans(first, free | _LOOSE):
            continue
        if any(_leans(one, free | _LOOSE | _late_words(one)) for one in after):
            continue
        features = (*_features(before, first, second, after[0] if after else None), f"personal={personal}")
        runs = [Run(second.start, second.end), Run(first.end, second.start), Run(first.start, first.end)]
        groups = first.order_group, second.order_group
        yield move("sentence", second.tokens, first.start, runs, features, *groups)


def _describes(sentence: Sentence, text: str) -> bool:
    """Whether it says how something is. A story, a setting and a writer's train of thought have an order."""
    tokens = sentence.tokens
    subject = subject_of(tokens.root)
    if not sentence.statement or subject is None or _BREAK.search(text, sentence.start, sentence.end):
        return False
    opens = subject.left_edge == tokens[0] and subject.lower_ not in ("i", "we", "you")
    return opens and tense_of(tokens.root) not in ("VBD", None)


def _leans(sentence: Sentence, free: set[str]) -> bool:
    """Whether a word outside `free` points back. Past the verb, a pronoun mostly stays in its sentence."""
    pointing = backward_words(sentence) - free - (_late_words(sentence) & (PRONOUNS | _LOOSE))
    return bool(pointing) or (opens_with_link(sentence) and sentence.tokens[0].lower_ not in _LOOSE)


def _late_words(sentence: Sentence) -> set[str]:
    """The words that occur only after the main verb and the word that follows it."""
    tokens = sentence.tokens
    return {word.lower_ for word in tokens} - {word.lower_ for word in tokens if word.i <= tokens.root.i + 1}


def _nouns(sentence: Sentence) -> set[str]:
    return {word.lemma_.lower() for word in sentence.tokens if word.pos_ in ("NOUN", "PROPN")}


def _features(before: Sentence, first: Sentence, second: Sentence, after: Sentence | None) -> Iterator[str]:
    def shared(one: Sentence, other: Sentence) -> int:
        return min(2, len(_nouns(one) & _nouns(other)))

    # The nouns that each seam had in common, and has now.
    yield f"before loses={shared(first, before) - shared(second, before)}"
    yield f"after loses={after and shared(second, after) - shared(first, after)}"
    yield f"pair shares={shared(first, second)}"
    yield f"parallel={first.tokens[0].text == second.tokens[0].text}"
    yield f"compares={any(word.tag_ in ('JJR', 'RBR') for word in second.tokens)}"
    for name, one in (("first", first), ("second", second), *([("after", after)] if after else [])):
        yield f"{name} length={bucket(len(one.tokens), (12, 25))}"
        yield seam(f"{name} opens", one.tokens[0])
        yield from (f"{name} points={word}" for word in sorted(backward_words(one)))
