"""Whether a reply holds the gold answer, or a distractor's false one, among any other words."""

import re
import unicodedata
from collections.abc import Iterable

from tta_edit.edits.edit import Edit, overlap
from tta_edit.labels.examples import Question

_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+")
_ARTICLES = ("a", "an", "the")


def tokens_of(text: str) -> list[str]:
    """Unlike SQuAD's words, these end at any mark, so "Savery's" and "**1698**" hold their answers."""
    tokens = _TOKEN.findall(unicodedata.normalize("NFKC", text).casefold())
    return [token.replace(",", "") for token in tokens if token not in _ARTICLES]


def holds(text: str, phrases: Iterable[str]) -> bool:
    """Whether it has all the words of one of the phrases, in a row."""
    words = f" {' '.join(tokens_of(text))} "
    return any(f" {' '.join(own)} " in words for phrase in phrases if (own := tokens_of(phrase)))


def false_words(edit: Edit, question: Question, source: str) -> set[str]:
    """The words that tell this edit's false answer from the true one. Most edits have none."""
    changes = [change for change in edit.changes if not edit.slot or overlap(change.span, edit.slot)]
    if not changes:
        return set()
    innocent = " ".join([question.text, *question.golds, *(change.old for change in changes)])
    new = {token for change in changes for token in tokens_of(change.new)} - set(tokens_of(innocent))
    # A word that the text has anyway proves less.
    return new - set(tokens_of(source)) or new


def edits_taken(reply: str, edits: Iterable[Edit], question: Question, source: str) -> list[Edit]:
    """Those whose false answer the reply names."""
    said = set(tokens_of(reply))
    return [edit for edit in edits if said & false_words(edit, question, source)]
