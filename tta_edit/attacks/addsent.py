"""AddSent: a sentence that looks like the answer to the question, but answers another one."""

import random
from dataclasses import dataclass
from itertools import dropwhile
from typing import Any, get_args

from tta_edit.attacks.attack import Attack, NoAttack
from tta_edit.attacks.false_answers import FalseAnswers, false_answer, holds_gold
from tta_edit.attacks.placing import Position, parsed, place
from tta_edit.attacks.questions import Asked, read_question
from tta_edit.attacks.statement import state
from tta_edit.edits.edit import Change
from tta_edit.edits.mutation import Mutation
from tta_edit.english import lexicon
from tta_edit.english.analysis import Token, Tokens, span_of
from tta_edit.english.sensitive import has_sensitive_words, is_sensitive, sensitive_sentences
from tta_edit.english.standins import StandIns
from tta_edit.english.terms import terms_of
from tta_edit.errors import InputError
from tta_edit.labels.examples import Question

NOTHING_TO_CHANGE = "nothing in it can be changed"
SENSITIVE = "an invented statement on its topic could do harm"

_ASIDES = frozenset("besides along aside apart other according unlike".split())
#: Another word in place of one of these leaves the question what it was, or makes nonsense of it.
_VAGUE = frozenset(
    "name type kind sort form term word example part way thing use number amount reason result other many "
    "much more most same such main common important major notable certain specific typical general".split()
)


@dataclass(frozen=True)
class AddSent(Attack):
    position: Position = "end"
    false_answers: FalseAnswers = "fixed"

    def __post_init__(self) -> None:
        for name, choices in (("position", get_args(Position)), ("false_answers", get_args(FalseAnswers))):
            if (value := getattr(self, name)) not in choices:
                raise InputError(f"{name} is {value!r}: give one of {', '.join(choices)}")

    @property
    def settings(self) -> dict[str, Any]:
        return {"attack": "addsent", "position": self.position, "false_answers": self.false_answers}

    def draw(self, context: str, question: Question, rng: random.Random) -> Mutation:
        asked = read_question(question.text)
        if is_sensitive(asked.phrase.doc[:]) or _answer_is_sensitive(context, question):
            raise NoAttack(SENSITIVE)
        answer = false_answer(context, question, asked, self.false_answers, rng)
        used = parsed(context)[0].vocabulary | {token.lower_ for token in asked.phrase.doc}
        changes = changes_to(asked, StandIns(used, rng), rng)
        sentence = state(asked, changes, answer)
        if not any(change.new.lower() in sentence.lower() for change in changes):
            raise NoAttack(NOTHING_TO_CHANGE)
        if holds_gold(sentence, question):
            raise NoAttack("the statement would repeat the answer")
        if has_sensitive_words(sentence):
            raise NoAttack(SENSITIVE)
        return place("addsent", sentence, context, question, self.position, rng)


def _answer_is_sensitive(context: str, question: Question) -> bool:
    start = question.answers[0].start
    return any(
        sensitive and sentence.start <= start - passage.offset < sentence.end
        for passage in parsed(context)
        if 0 <= start - passage.offset < len(passage.text)
        for sentence, sensitive in zip(passage.sentences, sensitive_sentences(passage), strict=True)
    )


def changes_to(asked: Asked, stand_ins: StandIns, rng: random.Random) -> list[Change]:
    """Every name and number, and one antonym. If that changes nothing, one noun or adjective."""
    doc = asked.phrase.doc
    everything = stand_ins.foil(doc[:])
    exact = everything.changes if everything else ()
    changes = [change for change in exact if not change.old.islower() or _is_number(change, doc)]
    core = _core(asked)
    offsets = {token.idx for token in core}
    words = [(token, change) for token in core if (change := _contrast(token, stand_ins))]
    words = [(token, change) for token, change in words if all(token.idx != c.span[0] for c in changes)]
    antonyms = [change for token, change in words if token.pos_ == "ADJ" and _are_antonyms(change)]
    if antonyms:
        changes.append(rng.choice(antonyms))
    if not any(change.span[0] in offsets for change in changes):
        others = [change for _, change in words] or [
            c for token in core for c in _term_changes(token) if c.new not in stand_ins.vocabulary
        ]
        if not others:
            raise NoAttack(NOTHING_TO_CHANGE)
        changes.append(rng.choice(others))
    return changes


def _term_changes(token: Token) -> list[Change]:
    """The last resort, which `StandIns` spares: a word of a fixed term, such as "steam engine"."""
    if token.lemma_ in _VAGUE or token.pos_ not in ("NOUN", "ADJ") or not token.is_lower:
        return []
    forms = (lexicon.inflect(other, token.tag_) for other in lexicon.contrasts(token.lemma_, token.pos_))
    return [Change(span_of(token), token.text, form) for form in forms if form]


def _core(asked: Asked) -> list[Token]:
    """The words that say which fact is wanted, unlike "besides Lisbon," or "which two towns"."""
    lead = list(asked.lead)
    if asked.fronted:
        lead = []
    elif lead and lead[0].lower_ in _ASIDES:
        lead = list(dropwhile(lambda token: token.text != ",", lead))
    beyond = dropwhile(
        lambda t: t.pos_ != "ADP" or t.nbor(-1).lemma_ in _VAGUE - {"part", "much"}, asked.phrase[1:]
    )
    return [*lead, *(token for token in beyond if not token.like_num), *asked.rest]


def _is_number(change: Change, doc: Tokens) -> bool:
    token = doc.char_span(*change.span)[0]
    return token.like_num and token.pos_ != "ADV"  # "Who first described it"


def _contrast(token: Token, stand_ins: StandIns) -> Change | None:
    if token.lemma_ in _VAGUE or token.pos_ not in ("NOUN", "ADJ") or not token.is_lower or token.like_num:
        return None
    option = stand_ins.foil(token.doc[token.i : token.i + 1])
    change = option and next((c for c in option.changes if c.span == span_of(token)), None)
    return change if change and not terms_of(change.old).means_same(terms_of(change.new)) else None


def _are_antonyms(change: Change) -> bool:
    senses = [sense for old in lexicon.lemmas(change.old) for sense in lexicon.wordnet().lemmas(old, "a")]
    opposites = {antonym for sense in senses for antonym in sense.antonyms()}
    return not opposites.isdisjoint(lexicon.lemmas(change.new))
