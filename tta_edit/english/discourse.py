"""How a sentence sits among its neighbours: where it starts and stops, and whether it leans on them."""

import re

from tta_edit.english.analysis import Passage, Sentence, Token, Tokens

_CLOSED = re.compile(r"""[.!?…]["”'’)]*(?:\s*\[[^\[\]]{1,20}\])*\s*$""")
_ASKS = re.compile(r"""\?[?!"”'’)]*$""")
_NEW_CLAUSE = re.compile(r"(?:but|so|and (?:I|it|we|they))\b")
_SUPPOSES = re.compile(r"(?i)\b(?:if|unless|whether)\b[^.!?]*$")
_LOOKED_BACK = 60

_FORMS = {"he": "he him his", "she": "she her hers", "it": "it its", "they": "they them their theirs"}
_FAMILIES = {word: subject for subject, forms in _FORMS.items() for word in forms.split()}
PRONOUNS = frozenset(_FAMILIES)
DEMONSTRATIVES = frozenset("this that these those such latter former there here".split())
#: Words that point back wherever they stand.
POINTERS = frozenset(
    "this these those such latter former same another other others also too again then thus therefore hence "
    "however instead likewise similarly moreover furthermore nevertheless nonetheless consequently "
    "subsequently later afterwards afterward thereafter meanwhile otherwise additionally accordingly "
    "conversely finally eventually here further additional remaining rest anyway respectively".split()
)
_OPENERS = frozenset(
    "and but or so yet nor still indeed next now soon first second third lastly both each either neither "
    "even rather specifically alternatively example instance addition contrast result fact turn response "
    "particular comparison words end return effect case examples one some most many".split()
)
#: The words that need the very sentence before, at the start of their own and anywhere in it.
_TIGHT_OPENERS = (_OPENERS | POINTERS) - {"most", "many", "some", "one"}
_TIGHT = PRONOUNS | DEMONSTRATIVES
_CONNECTIVES = (POINTERS - DEMONSTRATIVES) | frozenset("and but or so yet rather both each neither".split())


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


def family(word: Token) -> str | None:
    """The subject form of a pronoun of the third person, such as "he" for "his"; else None."""
    return _FAMILIES.get(word.lower_)


def is_pointer(word: Token) -> bool:
    """Whether it is one of `POINTERS`, or a "that" or a "there" which is used as they are."""
    if word.lower_ == "that":
        return word.tag_ == "DT" and word.dep_ != "mark"
    return word.dep_ != "expl" if word.lower_ == "there" else word.lower_ in POINTERS


def _points_back(token: Token, sentence: Tokens) -> bool:
    word = token.lower_
    if word in PRONOUNS:
        # A pronoun after its own sentence's subject is taken to mean that subject, if they agree.
        subject = next((child for child in sentence.root.children if "subj" in child.dep_), None)
        if subject is None or subject.i >= token.i or subject.pos_ not in ("NOUN", "PROPN"):
            return True
        if token.dep_ == "poss" and token.head.dep_ == "pobj" and token.head.head.lower_ in ("against", "of"):
            return True
        if _FAMILIES[word] in ("he", "she"):
            return subject.pos_ != "PROPN" or word in ("him", "her") and token.dep_ != "poss"
        return (_FAMILIES[word] == "they") != subject.tag_.endswith("S") or word == "them"
    return is_pointer(token) and not (word == "such" and token.head.lower_ == "as")


def backward_words(sentence: Sentence) -> frozenset[str]:
    """The sentence's words that point to something before it."""
    return frozenset(token.lower_ for token in sentence.tokens if _points_back(token, sentence.tokens))


def _has_bare_definite_subject(sentence: Tokens) -> bool:
    """ "The city grew" means whichever city came last."""
    for subject in sentence.root.lefts:
        if "subj" in subject.dep_ and subject.left_edge.lower_ == "the":
            words = list(subject.subtree)[1:]
            return not any(word.is_title or word.like_num for word in words) and subject.n_rights == 0
    return False


def opens_with_link(sentence: Sentence) -> bool:
    """Whether it opens with a word such as "but", "for example" or "some"."""
    tokens = sentence.tokens
    return any(token.lower_ in _OPENERS for token in tokens[: 4 if tokens[0].pos_ == "ADP" else 1])


def leans_back(sentence: Sentence) -> bool:
    """Whether a pronoun, a definite subject or a connective needs the sentence before."""
    is_tied = opens_with_link(sentence) or _has_bare_definite_subject(sentence.tokens)
    return is_tied or bool(backward_words(sentence))


def _needs_neighbour(sentence: Sentence) -> bool:
    """Whether the sentence would be misread with a new one just before it.

    Looser than `leans_back`: "also" or "other" still reads right one sentence further on.
    """
    tokens = sentence.tokens
    opens_tied = any(token.lower_ in _TIGHT_OPENERS for token in tokens[:3])
    points = any(token.lower_ in _TIGHT and _points_back(token, tokens) for token in tokens)
    return not sentence.statement or opens_tied or points or _has_bare_definite_subject(tokens)


def open_pronouns(sentence: Sentence, personal: bool) -> set[str] | None:
    """Its pronouns that look to an earlier sentence. None if no sentence at all may go just before it."""
    opening, words = sentence.tokens[:3], backward_words(sentence)
    answers = any(word.lower_ in ("example", "instance", "result", "contrast") for word in opening)
    # In a review, "this" is the thing in hand.
    pointing = words & DEMONSTRATIVES - ({"this", "these"} if personal else set())
    if answers or pointing or opening[0].lower_ in _CONNECTIVES:
        return None
    return {_FAMILIES[word] for word in words & PRONOUNS}


def open_gaps(passage: Passage) -> list[bool]:
    """For the gap before each sentence, and the one after the last: whether new text may go there."""
    sentences = passage.sentences
    after_statement = [True, *(sentence.statement for sentence in sentences)]
    before_free = [*(not _needs_neighbour(sentence) for sentence in sentences), True]
    return [after and before for after, before in zip(after_statement, before_free, strict=True)]
