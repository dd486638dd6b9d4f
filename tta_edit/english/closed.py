"""The sentences about which nothing is invented, as far as their words alone can tell."""

from tta_edit.english.analysis import Passage
from tta_edit.english.discourse import leans_back
from tta_edit.english.sensitive import is_avoided, is_grave


def closed_sentences(passage: Passage) -> list[int]:
    """The numbers of all in a grave passage; else of those with an avoided word, and those that carry on."""
    if is_grave(passage.text):
        return list(range(len(passage.sentences)))
    closed: list[int] = []
    for index, sentence in enumerate(passage.sentences):
        if is_avoided(sentence.tokens.text, passage) or (closed[-1:] == [index - 1] and leans_back(sentence)):
            closed.append(index)
    return closed
