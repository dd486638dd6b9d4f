"""The capital of a word that stops being the first of its sentence."""

import re

from tta_edit.english import lexicon
from tta_edit.english.analysis import Token

_CLOSED_CLASSES = ("DET", "PRON", "ADP", "SCONJ", "CCONJ", "AUX", "PART", "NUM", "ADV")
_NAMES = ("PERSON", "NORP", "GPE", "LOC", "LANGUAGE", "ORG", "FAC")


def inside_sentence(word: Token, text: str) -> str | None:
    """How a sentence's first word is written further on, or None if it may or may not be a name."""
    if word.text == "I" or not word.text[:1].isupper() or word.text[1:] != word.text[1:].lower():
        return word.text
    if word.pos_ in _CLOSED_CLASSES:
        return None if word.ent_type_ == "WORK_OF_ART" else word.lower_
    if re.search(rf"(?<=[a-z,] ){re.escape(word.text)}\b", text):
        return word.text
    known = bool(lexicon.lemmas(word.lower_))
    small = re.search(rf"\b{re.escape(word.lower_)}\b", text)
    before_capital = word.i + 1 < len(word.doc) and word.nbor().is_title
    if word.pos_ == "PROPN" or word.ent_type_ in ("NORP", "LANGUAGE"):
        return word.text if not small and (not known or word.ent_type_ in _NAMES or before_capital) else None
    if word.ent_type_ in _NAMES or (before_capital and not word.is_stop) or not (known or small):
        return None
    return word.lower_
