"""SQuAD's official exact match and F1, each from 0 to 1."""

import re
import string
import unicodedata
from collections import Counter
from collections.abc import Iterable

ARTICLES = re.compile(r"\b(a|an|the)\b")
PUNCTUATION = str.maketrans("", "", string.punctuation)


def exact(prediction: str, golds: Iterable[str]) -> float:
    """Compute SQuAD's exact match.

    Args:
        prediction: The reader's answer.
        golds: The right answers. With none, only "" is right.

    Returns:
        1 if it is one of them, apart from case, punctuation and articles, or else 0.
    """
    return float(words_of(prediction) in _gold_words(golds))


def f1(prediction: str, golds: Iterable[str]) -> float:
    """Compute SQuAD's F1.

    Args:
        prediction: The reader's answer.
        golds: The right answers. With none, only "" is right.

    Returns:
        Its word overlap with the nearest of them, from 0 to 1.
    """
    return max(_f1(words_of(prediction), gold) for gold in _gold_words(golds))


def words_of(answer: str) -> list[str]:
    """Normalize and split an answer as the official script does, but ignore how accents are stored."""
    return ARTICLES.sub(" ", unicodedata.normalize("NFC", answer).lower().translate(PUNCTUATION)).split()


def _gold_words(golds: Iterable[str]) -> list[list[str]]:
    return [words for gold in golds if (words := words_of(gold))] or [[]]


def _f1(predicted: list[str], gold: list[str]) -> float:
    if not predicted or not gold:
        return float(predicted == gold)
    shared = (Counter(predicted) & Counter(gold)).total()
    return 2 * shared / (len(predicted) + len(gold))
