"""Sentences as people really type them: looser than `Sentence.statement`, since nothing here is moved."""

import re

from tta_edit.english.analysis import Passage, Sentence

_CLOSED = re.compile(r"""[.!?…]["”'’)]*(?:\s*\[[^\[\]]{1,20}\])*\s*$""")
_ASKS = re.compile(r"""\?[?!"”'’)]*$""")
_NEW_CLAUSE = re.compile(r"(?:but|so|and (?:I|it|we|they))\b")
_SUPPOSES = re.compile(r"(?i)\b(?:if|unless|whether)\b[^.!?]*$")
_LOOKED_BACK = 60


def follows_stop(sentence: Sentence, passage: Passage) -> bool:
    """Whether it opens the passage, or comes after a full stop and any citations."""
    before = passage.text[max(0, sentence.start - _LOOKED_BACK) : sentence.start]
    return not before.strip() or bool(_CLOSED.search(before))


def has_stop(sentence: Sentence) -> bool:
    return bool(_CLOSED.search(sentence.tokens.text[-_LOOKED_BACK:]))


def is_prose(sentence: Sentence, passage: Passage) -> bool:
    """Whether it tells something, whatever its capitals and its last mark. Headings and questions do not."""
    if sentence.statement:
        return True
    tokens, text = sentence.tokens, sentence.tokens.text
    if not sentence.editable or _ASKS.search(text) or text.count("(") != text.count(")"):
        return False
    # A question that lacks its mark still has its helper before its subject.
    if len(tokens) < 3 or tokens[0].pos_ == "AUX" and "subj" in tokens[1].dep_:
        return False
    # Where the parser cut a sentence in two, an "if" or a "not" may be in the other half.
    after = passage.text[sentence.end : sentence.end + 12].strip()
    before = passage.text[max(0, sentence.start - 200) : sentence.start]
    opens = follows_stop(sentence, passage) or not text[0].islower()
    opens = opens or bool(_NEW_CLAUSE.match(text)) and not _SUPPOSES.search(before)
    closes = has_stop(sentence) or not after[:1].islower() or bool(_NEW_CLAUSE.match(after))
    tells = any(token.tag_ in ("VBD", "VBZ", "VBP", "MD") and not token.is_title for token in tokens)
    # The tagger reads "Nimbus stores data" as three nouns, so a full stop is trusted over it.
    worded = sum(token.is_lower for token in tokens) > 1
    return opens and closes and (tells or has_stop(sentence) and worded)
