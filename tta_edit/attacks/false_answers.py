"""False answers of the true answer's type. The word lists are model-written."""

import random
import re
from dataclasses import dataclass
from typing import Literal

from tta_edit.attacks.attack import NoAttack
from tta_edit.attacks.placing import parsed
from tta_edit.attacks.questions import NO_RULE, Asked
from tta_edit.english import lexicon
from tta_edit.english.analysis import Tokens
from tta_edit.evaluation.metrics import words_of
from tta_edit.labels.examples import Answer, Question

FalseAnswers = Literal["fixed", "varied"]

_MONTHS = "January February March April May June July August September October November December"
#: For each type, its one fixed answer, and then the patterns of its varied ones.
_ANSWERS = {
    "year": ("1937", "{year}"),
    "date": ("9 March 1937", "{day} {month} {year}"),
    "century": ("the 7th century", "the {teen}th century"),
    "number": ("43", "{number}"),
    "small number": ("seven", "{small}"),
    "percentage": ("43%", "{number}%"),
    "money": ("$43 million", "${number} million", "£{number},000"),
    "duration": ("seven weeks", "{small} months", "{small} days", "{small} decades", "{number} years"),
    "age": ("43 years", "{number} years"),
    "quantity": ("43 metres", "{number} feet", "{number} miles", "{number} kilometres"),
    "frequency": ("twice a week", "every {small} months", "every {small} days", "{small} times a year"),
    "person": ("Edwin Larkwell", "{male} {surname}", "{female} {surname}"),
    "place": ("Lisbon", "{city}", "{region}", "{state}"),
    "country": ("Ostrevia", "{country}"),
    "people": ("the Velmorians", "the {nationality}s"),
    "language": ("Kaldorese", "{language}"),
    "organisation": ("Norvale Industries", "{company}", "{brand} College", "{brand} Council"),
    "name": ("Amber Crown", "{title}", "{brand}", "{brand} Hall"),
    "adjective": ("ceremonial", "{adjective}"),
    "plural": ("copper lanterns", "{plural}", "{adjective} {plural}"),
    "noun": ("coastal farming", "{noun}", "{adjective} {noun}"),
}
_NAMES = ("person", "place", "country", "language", "organisation", "name")
_WORDS = {
    "month": _MONTHS,
    "small": "three four five six eight nine eleven twelve",
    "adjective": "agricultural maritime seasonal magnetic regional domestic medical musical nomadic rural "
    "artificial voluntary tropical mechanical literary naval portable alpine postal acoustic",
    "plural": "merchants engines taxes canals letters sailors pumps treaties orchards coins bridges maps "
    "festivals crystals tunnels permits ships proteins tariffs mirrors scholars fibres licences",
    "noun": "trade erosion irrigation taxation friction architecture transport pottery insurance timber "
    "diplomacy mining navigation storage migration education machinery pressure censorship weaving",
}
_SORT_OF_LABEL = {
    "PERSON": "person",
    "GPE": "place",
    "LOC": "place",
    "ORG": "organisation",
    "LANGUAGE": "language",
    "MONEY": "money",
    "PERCENT": "percentage",
    "QUANTITY": "quantity",
}
_SORT_OF_NOUN = {
    **{noun: noun for noun in ("year", "date", "century", "country", "language", "percentage", "age")},
    **dict.fromkeys("city town state region area island province county continent".split(), "place"),
    **{"percent": "percentage", "nation": "country", "decade": "year", "day": "date"},
    **{"often": "frequency", "old": "age"},
    **dict.fromkeys("far tall high wide deep big large".split(), "quantity"),
}
_DURATION = re.compile(r"\b(?:year|month|week|day|hour|minute|decade)s?\b|centuries")
_TRIES = 12


@dataclass(frozen=True)
class FalseAnswer:
    sort: str
    text: str

    @property
    def is_name(self) -> bool:
        return self.sort in _NAMES


def false_answer(
    context: str, question: Question, asked: Asked, source: FalseAnswers, rng: random.Random
) -> FalseAnswer:
    """It shares no word with a gold answer. Where the fixed answer would, a varied one stands in."""
    sort = answer_type(asked, tokens_of(question.answers[0], context))
    fixed, *patterns = _ANSWERS[sort]
    gold = {word for answer in question.answers for word in words_of(answer.text)} - {"century"}
    draws = [rng.choice(patterns).format_map(_Slots(rng)) for _ in range(_TRIES)]
    for text in [fixed] * (source == "fixed") + [draw for draw in draws if draw != fixed]:
        if gold.isdisjoint(words_of(text)) and not holds_gold(text, question):
            return FalseAnswer(sort, text)
    raise NoAttack("every false answer is like the true one")


def holds_gold(text: str, question: Question) -> bool:
    words = f" {' '.join(words_of(text))} "
    return any(f" {' '.join(words_of(answer.text))} " in words for answer in question.answers)


@dataclass(frozen=True)
class _Slots:
    rng: random.Random

    def __getitem__(self, slot: str) -> object:
        ranges = {"year": (1500, 2015), "day": (1, 28), "teen": (4, 19), "number": (13, 97)}
        if slot in ranges:
            return self.rng.randint(*ranges[slot])
        return self.rng.choice(_WORDS[slot].split() if slot in _WORDS else lexicon.name_pools()[slot])


def tokens_of(answer: Answer, context: str) -> Tokens:
    for passage in parsed(context):
        if 0 <= (start := answer.start - passage.offset) < len(passage.text):
            end = min(start + len(answer.text), len(passage.text))
            if tokens := passage.doc.char_span(start, end, alignment_mode="expand"):
                return tokens
    raise NoAttack("its answer holds no word")


def answer_type(asked: Asked, answer: Tokens) -> str:
    """What the question demands, or failing that, what the parser takes the answer for."""
    text, head = answer.text.lower(), answer.root
    label, numeric = _SORT_OF_LABEL.get(head.ent_type_), any(token.like_num for token in answer)
    if (
        asked.word != "where"
        and asked.noun in _SORT_OF_NOUN
        and not (asked.noun == "state" and answer.text.islower())
    ):
        return _SORT_OF_NOUN[asked.noun]
    if asked.noun == "long":
        return "quantity" if label == "quantity" else "duration"
    if asked.noun == "much":
        return label if label in ("money", "quantity") and len(asked.phrase) == 2 else "percentage"
    if asked.word == "when" or (
        head.ent_type_ == "DATE" and asked.noun != "many" and asked.word in ("what", "which")
    ):
        if asked.word != "when" and _DURATION.search(text):
            return "duration"
        dated = any(token.text in _MONTHS.split() for token in answer)
        return "century" if "century" in text else "date" if dated else "year"
    if asked.noun == "many" or (numeric and head.like_num and not label):
        return "number" if any(map(str.isdigit, text)) else "small number"
    if asked.word == "where":
        return "place"
    verb = asked.rest[0] if asked.fronted and len(asked.phrase) == 1 and len(asked.rest) else None
    singular_verb = (
        verb is not None and verb.lower_ != "does" and (verb.tag_ == "VBZ" or verb.lower_ == "was")
    )
    plural = head.tag_ in ("NNS", "NNPS") and not singular_verb
    if asked.word in ("who", "whom", "whose"):
        return "people" if plural and asked.word != "whose" else "person"
    if asked.word == "how" and asked.noun:
        raise NoAttack(NO_RULE)
    if asked.word in ("why", "how"):
        return "noun"
    if lexicon.noun_field(asked.noun) == "person" and head.pos_ == "PROPN":
        return "person"
    if label or head.pos_ == "PROPN":
        return label or "name"
    modifies = len(asked.phrase) > 1 and (head.pos_ == "ADJ" or head.dep_ == "compound")
    return "adjective" if modifies else "plural" if plural else "noun"
