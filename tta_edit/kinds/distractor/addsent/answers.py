"""The phrase that answers a question, or seems to, and false answers in its place."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from tta_edit.edits.edit import Span, overlap
from tta_edit.english import lexicon
from tta_edit.english.analysis import Passage, Sentence, Tokens, parser, span_of
from tta_edit.english.figures import is_early_year
from tta_edit.english.slots import Slot, slots_of
from tta_edit.english.standins import StandIns
from tta_edit.english.terms import terms_of
from tta_edit.kinds.distractor.addsent.questions import Asked
from tta_edit.labels.examples import Question

#: A phrase with brackets or quotes was often cut in the wrong place.
_PLAIN = re.compile(r"[\w ,.'’%$£€&–-]+")
_UNITS = frozenset("second minute hour day night week month year decade century".split())
_TYPE_OF_LABEL = {
    **dict.fromkeys(("GPE", "LOC", "FAC"), "place"),
    **dict.fromkeys(("ORG", "NORP"), "group"),
    **{"PERSON": "person", "MONEY": "money", "PERCENT": "percentage", "QUANTITY": "quantity"},
}
_TYPE_OF_FIELD = {"person": "person", "group": "group", "location": "place"}
_ANY_TYPE = tuple("thing name group place person money percentage quantity count duration".split())
_COUNTS = "many number population rate score rank temperature".split()
#: The types that answer a question word, or the word after it. The likeliest comes first.
_WANTED = {
    **dict.fromkeys("when year date century decade month day".split(), ("time",)),
    **dict.fromkeys(("who", "whom", "whose"), ("person", "group", "name")),
    **dict.fromkeys("far tall high wide deep big large fast heavy".split(), ("quantity",)),
    **dict.fromkeys(("percent", "percentage"), ("percentage",)),
    **dict.fromkeys(("old", "age"), ("duration", "count")),
    **dict.fromkeys(_COUNTS, ("count",)),
    "where": ("place", "name", "group", "thing"),
    "why": ("cause",),
    "much": ("money", "percentage", "quantity"),
    "long": ("duration", "quantity"),
}
#: Where the text has no phrase of the type that is asked for, one of these lends its slot.
_STOCK = {
    **dict.fromkeys(("when", "year"), "1968"),
    "who": "Edwin Marsh",
    **dict.fromkeys(("where", "city", "town"), "Lisbon"),
    **dict.fromkeys(("country", "nation"), "Peru"),
    **dict.fromkeys(("percent", "percentage"), "48%"),
    **dict.fromkeys(("far", "tall", "high", "wide", "deep"), "48 feet"),
    **dict.fromkeys(("long", "old", "age"), "seven years"),
    "date": "18 March 1968",
    "century": "the 19th century",
    "decade": "the 1960s",
    "month": "March",
    **dict.fromkeys(_COUNTS, "48"),
    **dict.fromkeys(("price", "cost"), "$480"),
    "language": "Portuguese",
}
_ANY_NAME = "Norvale"
#: With a made-up name before it, one of these answers nearly any "what" or "why".
_ANY_THING = ("system", "project", "method", "plan", "model", "process", "program")
_NAMING = frozenset("name named called known term word".split())


class Found(NamedTuple):
    slot: Slot
    #: Where the text has the answer. A stock phrase's slot is not in the text.
    span: Span
    #: The sentence that the question rests on.
    sentence: Sentence
    #: How well the slot suits the question, as names of traits.
    traits: tuple[str, ...]


def type_of(phrase: Tokens) -> str:
    head = phrase.root
    figures = [word for word in phrase if word.like_num or word.text[0].isdigit()]
    years = any(word.shape_ in ("dddd", "ddddx") and word.text[0] in "12" for word in figures)
    years = years or any(map(is_early_year, figures))
    if head.ent_type_ in ("DATE", "TIME") or (years and head in figures):
        if head.lemma_ in _UNITS and not any(word.tag_ == "JJ" for word in figures):
            return "duration" if figures else "vague"
        return "time" if years or head.is_title or head.lemma_ == "century" else "count"
    if label := _TYPE_OF_LABEL.get(head.ent_type_):
        return "adjective" if head.pos_ == "ADJ" and phrase[0].lower_ != "the" else label
    if head in figures:
        return "count"
    if head.pos_ == "NOUN":
        return _TYPE_OF_FIELD.get(lexicon.noun_field(head.lemma_.lower()), "thing")
    return {"PROPN": "name", "ADJ": "adjective"}.get(head.pos_, "vague")


def wanted(asked: Asked) -> tuple[str, ...]:
    """The types of answer that fit. There are none where it takes a verb, which no slot is."""
    verbs = [word.lemma_ for word in asked.rest[1:] if word.pos_ == "VERB"]
    if any(w.lemma_ in ("else", "happen") for w in asked.phrase.doc) or "do" in verbs:
        return ()
    if asked.word == "how":
        return _WANTED.get(asked.noun, ())
    if found := _WANTED.get(asked.word) or _WANTED.get(asked.sought):
        return found
    field = lexicon.noun_field(asked.sought) if asked.sought else ""
    return (_TYPE_OF_FIELD[field], "name", "group") if field in _TYPE_OF_FIELD else _ANY_TYPE


def answering_words(slot: Slot, asked: Asked) -> Tokens:
    """The slot's phrase, or only its figure where that is what is asked for: "the 1895 recording"."""
    if slot.sort not in ("number", "date"):
        return slot.phrase
    figures = [word.i for word in slot.phrase if word.tag_ == "CD"]
    alone = asked.noun == "many" or (wanted(asked) == ("time",) and type_of(slot.phrase) != "time")
    return slot.head.doc[figures[0] : figures[-1] + 1] if alone and figures else slot.phrase


def answer_slots(passage: Passage, question: Question, asked: Asked, stand_ins: StandIns) -> list[Found]:
    """The slots of the real answer, or else of what a careless reader would give. The best comes first."""
    if question.answers:
        span = question.answers[0].span
        sentence = next((one for one in passage.sentences if span[0] < one.end), passage.sentences[-1])
        own = _real(sentence, span, asked, stand_ins)
    else:
        sentence, span, own = _seeming(passage, question, asked, stand_ins)
    standing = "real" if question.answers else "seeming"
    stock = [Found(slot, span, sentence, (standing, "stock")) for slot in _stock(asked, stand_ins)]
    return own[:1] + stock + own[1:]


def _seeming(
    passage: Passage, question: Question, asked: Asked, stand_ins: StandIns
) -> tuple[Sentence, Span, list[Found]]:
    """The sentence most like the question, its likeliest phrase that the question lacks, and the slots."""
    words = terms_of(question.text)
    sentence = max(passage.sentences, key=lambda one: words.share_in(terms_of(one.tokens.text)))
    found = [
        Found(slot, slot.span, sentence, ("seeming", *_likeness(slot, asked)))
        for slot in _fitting(sentence.tokens, asked, stand_ins)
        if not words.shares_word(terms_of(passage.text[slice(*slot.span)]))
    ]
    found.sort(key=lambda one: -len(one.traits))
    span = found[0].span if found else span_of(sentence.tokens.root)
    return sentence, span, [one for one in found if _is_likely(one, asked)]


def _stock(asked: Asked, stand_ins: StandIns) -> list[Slot]:
    word = "who" if wanted(asked)[0] == "person" else asked.word
    phrases = [_ANY_NAME if takes_any_name(asked) else _STOCK.get(asked.sought) or _STOCK.get(word)]
    if not phrases[0] and wanted(asked)[0] in ("thing", "group", "place", "cause"):
        phrases = [f"the {_ANY_NAME} {stand_ins.rng.choice(_ANY_THING)}", _ANY_NAME * (word != "why")]
    slots = (slots_of(_parsed(phrase).root, stand_ins) for phrase in phrases if phrase)
    return [slot for own in slots for slot in [one for one in own if not one.foils[0].source][:1]]


@cache
def _parsed(phrase: str) -> Tokens:
    return parser()(f"They mentioned {phrase}.")[2:-1]


def takes_any_name(asked: Asked) -> bool:
    """Whether any name will do: "the Halden theorem" for "which theorem", or "it is called Halden"."""
    if asked.sought in _STOCK or asked.word not in ("what", "which") or wanted(asked)[0] == "time":
        return False
    if wanted(asked)[0] == "person" and asked.phrase[-1].tag_ != "NNS":
        return False
    if asked.noun:
        own = takewhile(lambda word: word.pos_ != "ADP", asked.phrase[1:])
        return all(word.is_alpha and (word.pos_ == "NOUN" or not word.is_stop) for word in own)
    return any(word.lower_ in _NAMING for word in asked.phrase.doc)


def _is_likely(found: Found, asked: Asked) -> bool:
    """Almost any phrase is of a type that "what" takes, so it must have more in common with the question."""
    if wanted(asked)[0] != "thing":
        return "likeliest type" in found.traits or "same role" in found.traits
    is_name = found.slot.head.pos_ == "PROPN" and type_of(found.slot.phrase) in ("name", "group")
    return is_name or not {"same field", "same role"}.isdisjoint(found.traits)


def _real(sentence: Sentence, span: Span, asked: Asked, stand_ins: StandIns) -> list[Found]:
    answer = sentence.tokens.doc.char_span(*span, alignment_mode="expand")
    if not answer:
        return []
    # The answer may open with a preposition, or be only a modifier of its phrase's head.
    root = next(answer.root.rights, answer.root) if answer.root.pos_ == "ADP" else answer.root
    near = sentence.tokens.doc[max(sentence.tokens.start, answer.start - 2) : answer.end + 3]
    slots = sorted(_fitting(near, asked, stand_ins), key=lambda slot: slot.width == "part")
    slots = [slot for slot in slots if overlap(slot.span, span) and root in slot.phrase]
    return [Found(slot, slot.span, sentence, ("real", *_likeness(slot, asked))) for slot in slots]


def _fitting(tokens: Tokens, asked: Asked, stand_ins: StandIns) -> Iterator[Slot]:
    types = wanted(asked)
    for slot in (slot for head in tokens for slot in slots_of(head, stand_ins)):
        words = answering_words(slot, asked)
        is_count = asked.noun == "many" and words[-1].tag_ == "CD" and type_of(words) != "time"
        if (is_count or type_of(words) in types) and _PLAIN.fullmatch(words.text):
            yield slot


def _likeness(slot: Slot, asked: Asked) -> list[str]:
    """The ways in which the slot is what is asked for. More of them make a likelier answer."""
    is_governed = any(word.lemma_.lower() == slot.governor.lemma_.lower() for word in asked.phrase.doc)
    noun = slot.head.lemma_.lower()
    ways = {
        "likeliest type": type_of(slot.phrase) == wanted(asked)[0],
        "same field": asked.noun and lexicon.noun_field(asked.noun) == lexicon.noun_field(noun) != "",
        "same noun": noun == asked.noun,
        "same governor": is_governed,
        "same role": is_governed and slot.top.dep_ == asked.phrase.root.dep_,
        "whole": slot.width != "part",
    }
    return [way for way, holds in ways.items() if holds]
