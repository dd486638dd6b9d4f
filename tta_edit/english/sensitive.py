"""Words that rule out any invented statement: those of the gravest topics, and the user's own.

Other sensitive sentences are found by the classifier in `adversary/topics.py`.
"""

from tta_edit.english import lexicon
from tta_edit.english.analysis import Passage
from tta_edit.english.discourse import leans_back


def is_grave(text: str) -> bool:
    """Whether the text names a topic that the sentences around it carry on without naming it."""
    terms = lexicon.words_pattern(
        tuple(term for row in lexicon.word_lists("sensitive").values() for term in row)
    )
    return bool(terms and terms.search(text))


def is_avoided(text: str, passage: Passage) -> bool:
    return bool(passage.avoided and passage.avoided.search(text))


def closed_sentences(passage: Passage) -> list[int]:
    """The indices of the sentences about which nothing may be invented.

    In a grave passage that is all of them. Otherwise it is each one with an avoided word, and those that
    refer back to it.
    """
    if is_grave(passage.text):
        return list(range(len(passage.sentences)))
    closed: list[int] = []
    for index, sentence in enumerate(passage.sentences):
        if is_avoided(sentence.tokens.text, passage) or (closed[-1:] == [index - 1] and leans_back(sentence)):
            closed.append(index)
    return closed
