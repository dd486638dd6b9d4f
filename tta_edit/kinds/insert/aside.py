"""Asides: a parenthesis that claims nothing."""

from collections.abc import Iterator

from tta_edit.edits.edit import Edit
from tta_edit.english.analysis import Passage, Sentence, Token
from tta_edit.english.noun_phrases import SUBJECTS, is_first_person, phrase_of
from tta_edit.english.sensitive import is_grave
from tta_edit.english.ties import tense_of
from tta_edit.kinds.insert.traits import seam, size

#: The wordings for a text in the first person, and for any other.
_INFORMAL = ("I might add", "I should add")
_FORMAL = ("it should be noted", "it is worth noting")
#: A sentence with one of these is already tied to its neighbours, or comments on itself.
_COMMENTS = frozenset(
    "however therefore thus hence moreover furthermore nevertheless nonetheless indeed though anyway "
    "overall note noted mention mentioned add added record incidentally instead finally example "
    "instance fact course actually honestly btw thanks thank wondering".split()
)


def asides(passage: Passage) -> Iterator[Edit]:
    informal, alone = is_first_person(passage), len(passage.sentences) == 1
    for number, sentence in enumerate(passage.sentences):
        # An aside is an afterthought about how things are: it opens no text, and interrupts no story.
        remarks = number and tense_of(sentence.tokens.root) != "VBD"
        if not (remarks or alone) or not _takes_aside(sentence, passage, alone):
            continue
        wordings = _INFORMAL if informal and not is_grave(passage.text) else _FORMAL
        for place, word in _places(sentence):
            at = word.idx + len(word)
            if not passage.is_free(at - 1, at + 1) or (place == "e" and wordings == _FORMAL):
                continue
            for words in wordings:
                text = f", {words}" if place == "e" else f", {words},"
                features = (
                    f"wording={words}",
                    f"place={place}",
                    f"informal={informal}",
                    f"verb={sentence.tokens.root.tag_}",
                    size("sentence", len(sentence.tokens)),
                    size("commas", sentence.tokens.text.count(",")),
                    *seam(word, word.doc[min(word.i + 1, len(word.doc) - 1)]),
                )
                groups = ("aside", *sentence.aside_groups(at))
                yield Edit("insert", at, at, text, form="aside", features=features, groups=groups)


def _takes_aside(sentence: Sentence, passage: Passage, alone: bool) -> bool:
    tokens = sentence.tokens
    # A text of one sentence often ends without a full stop.
    unstopped = alone and sentence.editable and "?" not in tokens.text and len(tokens) > 4
    return (
        (sentence.statement or unstopped)
        and tokens.root.pos_ in ("VERB", "AUX")
        and tokens[0].pos_ not in ("CCONJ", "INTJ")
        and tokens[0].lower_ not in ("so", "yet")
        and not any(token.lower_ in _COMMENTS or token.is_space for token in tokens)
        and "by the way" not in tokens.text.lower()
        and passage.is_free(sentence.start, sentence.start + 1)
    )


def _places(sentence: Sentence) -> Iterator[tuple[str, Token]]:
    """Each place, with the word that the aside follows."""
    tokens, root = sentence.tokens, sentence.tokens.root
    subject = next((child for child in root.lefts if child.dep_ in (*SUBJECTS, "expl")), None)
    verb = next((child for child in root.lefts if child.dep_ in ("aux", "auxpass")), root)
    if subject is None or verb.i < subject.i or verb.tag_ not in ("VBD", "VBZ", "VBP", "MD"):
        return
    phrase = phrase_of(subject)
    opens = phrase.start == tokens.start
    after_comma = not opens and phrase.doc[: phrase.start][-1:].text == "," and tokens.text.count(",") == 1
    plain = (
        (opens or after_comma)
        and len(phrase) <= 5
        and not any(token.is_punct and token.text != "-" for token in phrase)
    )
    denied = subject.left_edge.lower_ in ("no", "few", "none", "nobody", "nothing", "neither", "not")
    adjacent = phrase.end == verb.i or (phrase.end == verb.i - 1 and verb.nbor(-1).dep_ == "advmod")
    if plain and not denied and adjacent and phrase[-1].whitespace_ and subject.pos_ in ("NOUN", "PROPN"):
        yield "s", phrase[-1]
    last = tokens[-2] if tokens[-1].text in (".", "!") else tokens[-1]
    # After reported words or a condition, the aside would seem to be part of them.
    open_ended = any(token.dep_ == "ccomp" and token.i > root.i or token.lower_ == "if" for token in tokens)
    if not open_ended and len(tokens) <= 22 and tokens.text.count(",") < 3 and last.text[-1].isalnum():
        yield "e", last
