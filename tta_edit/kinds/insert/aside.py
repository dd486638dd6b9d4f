"""Asides: a parenthesis that claims nothing."""

from collections.abc import Iterator

from tta_edit.edits.edit import Edit
from tta_edit.english.analysis import Passage, Sentence, Token, Tokens
from tta_edit.english.sensitive import is_grave
from tta_edit.english.ties import FINITE, finite_part, subject_of, tense_of, whole
from tta_edit.kinds.insert.fold import size

#: The wordings for a text in the first person, and for any other.
_INFORMAL = ("I might add", "I should add")
_FORMAL = ("it should be noted", "it is worth noting")
#: A sentence with one of these is already tied to its neighbours, or comments on itself.
_COMMENTS = frozenset(
    "however therefore thus hence moreover furthermore nevertheless nonetheless indeed though anyway "
    "overall note noted mention mentioned add added record incidentally instead finally example "
    "instance fact course actually honestly btw thanks thank wondering".split()
)


def asides(passage: Passage, informal: bool) -> Iterator[Edit]:
    wordings = _INFORMAL if informal and not is_grave(passage.text) else _FORMAL
    for sentence in (one for one in passage.sentences if _takes_aside(one, passage)):
        tokens = sentence.tokens
        # The features call the places "s", after the subject, and "e", at the end.
        places = {"s": _after_subject(tokens), "e": _at_end(tokens) if wordings == _INFORMAL else None}
        for place, word in places.items():
            if word is None or not passage.is_free((at := word.idx + len(word)) - 1, at + 1):
                continue
            features = (
                f"place={place}",
                f"informal={informal}",
                f"verb={tokens.root.tag_}",
                size("sentence", len(tokens)),
                size("commas", tokens.text.count(",")),
                f"before={word.tag_}",
                f"after={word.doc[min(word.i + 1, len(word.doc) - 1)].tag_}",
            )
            groups = ("aside", *sentence.aside_groups(at))
            for words in wordings:
                text, own = f", {words}" if place == "e" else f", {words},", (f"wording={words}", *features)
                yield Edit("insert", at, at, text, form="aside", features=own, groups=groups)


def _takes_aside(sentence: Sentence, passage: Passage) -> bool:
    tokens = sentence.tokens
    if len(passage.sentences) == 1:
        # A text of one sentence often ends without a full stop.
        suits = sentence.statement or (sentence.editable and "?" not in tokens.text and len(tokens) > 4)
    else:
        # An aside is an afterthought about how things are: it opens no text, and interrupts no story.
        suits = sentence.statement and sentence.number > 0 and tense_of(tokens.root) != "VBD"
    return (
        suits
        and finite_part(tokens.root).tag_ in FINITE
        and subject_of(tokens.root) is not None
        and tokens[0].pos_ not in ("CCONJ", "INTJ")
        and tokens[0].lower_ not in ("so", "yet")
        and not any(token.lower_ in _COMMENTS or token.is_space for token in tokens)
        and "by the way" not in tokens.text.lower()
        and passage.is_free(sentence.start, sentence.start + 1)
    )


def _after_subject(tokens: Tokens) -> Token | None:
    """The last word of a short noun subject that the verb follows."""
    subject, verb = subject_of(tokens.root), finite_part(tokens.root)
    phrase = whole(subject)
    after_comma = phrase.doc[: phrase.start][-1:].text == "," and tokens.text.count(",") == 1
    opens = phrase.start == tokens.start or after_comma
    plain = len(phrase) <= 5 and not any(token.is_punct and token.text != "-" for token in phrase)
    denied = phrase[0].lower_ in ("no", "none", "few", "neither", "not")
    adjacent = phrase.end == verb.i or (phrase.end == verb.i - 1 and verb.nbor(-1).dep_ == "advmod")
    is_noun = subject.pos_ in ("NOUN", "PROPN") and phrase[-1].whitespace_
    return phrase[-1] if is_noun and opens and plain and adjacent and not denied else None


def _at_end(tokens: Tokens) -> Token | None:
    """The last word of a short sentence."""
    last, root = tokens[-2] if tokens[-1].text in (".", "!") else tokens[-1], tokens.root
    # After reported words or a condition, the aside would seem to be part of them.
    open_ended = any(token.dep_ == "ccomp" and token.i > root.i or token.lower_ == "if" for token in tokens)
    short = len(tokens) <= 22 and tokens.text.count(",") < 3
    return last if short and not open_ended and last.text[-1].isalnum() else None
