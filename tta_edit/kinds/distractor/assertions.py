"""Distractors that assert a copy of the slot's clause, after one more change makes it about something else.

`entity` changes the subject or the object: "Crandall patented a pump in 1674". `kin` speaks of somebody
related to the subject: "A cousin of Savery patented a pump in 1674". Both are safe for a question
that names Savery.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import product

from tta_edit.edits.edit import Change, Edit, overlap
from tta_edit.english import lexicon
from tta_edit.english.clauses import Clause
from tta_edit.english.render import render
from tta_edit.english.slots import Slot
from tta_edit.english.standins import Option
from tta_edit.english.terms import terms_of
from tta_edit.english.ties import FIRST_PERSON
from tta_edit.kinds.distractor.form import Form
from tta_edit.kinds.distractor.misfits import spoils_assertion
from tta_edit.kinds.distractor.places import statement
from tta_edit.kinds.distractor.source import Source, Target
from tta_edit.kinds.offers import Offers
from tta_edit.labels import objections
from tta_edit.labels.examples import Question
from tta_edit.labels.grounds import compares_all

_LINKS = (", while", ", whereas", ", and")
#: Only one subject can do these to a given thing.
_ONCE_ONLY = frozenset(
    "found invent discover write build create establish design win kill compose introduce develop coin "
    "direct own lead head rule succeed replace marry become be produce construct publish name form "
    "dominate control command cede capture conquer defeat acquire patent prove destroy complete launch "
    "open annex sell".split()
)
_UNIQUE = frozenset("first only last sole main most capital current same mine ours".split())
#: None is another of the subject's own sort, as "another engineer" is: that could answer the question too.
_KIN = {
    "person": ("cousin", "rival", "assistant", "mentor", "colleague", "friend", "neighbour", "pupil"),
    "writer": ("neighbor", "friend", "cousin", "sister", "brother", "coworker", "aunt", "roommate"),
}
_SORT_OF_PRONOUN = {"I": "writer", "he": "person", "she": "person"}
_IN_A_LONG_SUBJECT = ("ADP", "VERB", "CCONJ", "NUM", "PART")
_POSSESSIVES = {"he": "his", "she": "her", "I": "my"}
_ASKS_FOR_KIN = frozenset(
    "relative family related relation kin sibling rival competitor predecessor successor forerunner partner "
    "precursor friend colleague associate neighbour neighbor old previous former someone anyone "
    "people".split()
)
_NAMES_THE_WRITER = re.compile(
    r"(?i)\b(?:I|th(?:e|is) (?:(?:review|writ|own|buy|custom|us|purchas|consum|post)er|author|person))\b"
)


class Entity(Form):
    name = "entity"
    version = "7"
    is_default = False

    def candidates(self, source: Source) -> Iterator[Offers]:
        for target, clause, foils in _assertable(source):
            fillings = []
            for (other, change), foil in product(_second_changes(source, target, clause), foils):
                features = (
                    f"sorts={foil.sort}+{change.sort}",
                    f"subject-changed={other.in_subject or target.in_subject}",
                    f"{'subject' if other.in_subject else 'object'}={change.sort}",
                    f"changes={min(len(foil.changes) + len(change.changes), 6)}",
                    f"share={min(5, 5 * len(clause.tokens) // len(source.sentence.tokens))}",
                )
                both = (*foil.changes, *change.changes)
                words = " ".join((render(clause.subject, both), *clause.verbs, render(clause.rest, both)))
                if change.changes[0].new != foil.changes[0].new:
                    fillings.append(target.filling(foil, change.changes, features, clause=words))
            yield statement(self.name, source, target, fillings, ("{clause}",), _LINKS, new_subject=True)

    def objection(self, edit: Edit, question: Question, context: str) -> str | None:
        """Where the text names no rival or forerunner, the invented subject could be taken for one."""
        is_sought = not question.answers and terms_of(question.text).has_any(_ASKS_FOR_KIN)
        return objections.GIVES_ANSWER if is_sought else super().objection(edit, question, context)


class Kin(Form):
    name = "kin"
    version = "6"
    is_default = False

    def candidates(self, source: Source) -> Iterator[Offers]:
        for target, clause, foils in _assertable(source):
            sort = _sort_of_subject(clause, source.personal)
            if not sort or target.in_subject or _has_one_doer(clause, [target.slot]):
                continue
            subject, last = render(clause.subject), clause.subject[-1]
            span, fillings = (clause.subject[0].start, last.start + len(last.text)), []
            for kin, foil in product(sorted(set(_KIN[sort]) - source.passage.vocabulary), foils):
                new = _kin_of(subject, kin)
                changes = [Change(span, source.passage.text[slice(*span)], new)]
                words = " ".join((new, *clause.agreeing(False), render(clause.rest, foil.changes)))
                fillings.append(target.filling(foil, changes, [f"kin of={sort}", f"kin={kin}"], clause=words))
            yield statement(self.name, source, target, fillings, ("{clause}",), _LINKS, new_subject=True)

    def objection(self, edit: Edit, question: Question, context: str) -> str | None:
        """It is safe where the question names the old subject, or is about something else altogether."""
        if objections.repeats_answer(edit.text, question):
            return objections.REPEATS_ANSWER
        asked, (*foils, subject) = terms_of(question.text), edit.changes
        new = [terms_of(subject.new).without(terms_of(subject.old)), *(terms_of(foil.new) for foil in foils)]
        if compares_all(question, context) or asked.has_any(_ASKS_FOR_KIN) or asked.names_any(new):
            return objections.new_answer(question)
        # Unless Savery's own clause answers it, a question may mean "a pupil of Savery".
        if not objections.copies_answer(edit, question):
            return objections.against_statement(edit, question, context)
        is_answer = any(overlap(subject.span, answer.span) for answer in question.answers)
        is_safe = not is_answer and _names_subject(question, subject, context)
        return None if is_safe else objections.SECOND_ANSWER


def _assertable(source: Source) -> Iterator[tuple[Target, Clause, list[Option]]]:
    """The clauses that could be true of another subject too, each with up to two false answers."""
    for target, clause in source.copyable:
        # Two cannot both be "the seat", "the second" or "the largest".
        ranks = any(word.tag_ in ("JJS", "RBS") or word.ent_type_ == "ORDINAL" for word in clause.tokens)
        names = any(word.dep_ == "attr" and word.left_edge.lower_ == "the" for word in clause.verb.rights)
        is_unique = ranks or names or any(word.lower_ in _UNIQUE for word in clause.tokens)
        if target.stance != "reported" and not is_unique:
            yield target, clause, [f for f in target.copy_foils[:2] if not spoils_assertion(f, target.slot)]


def _has_one_doer(clause: Clause, changed: Sequence[Slot]) -> bool:
    """Whether a new subject would contradict the text: only one person "founded the firm"."""
    heads = {slot.head for slot in changed if slot.sort != "number"}
    things = (word for word in clause.tokens if word.dep_ in ("dobj", "attr"))
    known = (word for word in things if word.pos_ in ("PROPN", "PRON") or word.left_edge.lower_ == "the")
    return clause.verb.lemma_ in _ONCE_ONLY and any(heads.isdisjoint(word.subtree) for word in known)


def _second_changes(source: Source, target: Target, clause: Clause) -> Iterator[tuple[Target, Option]]:
    """Other slots of the clause, with a stand-in, such that the copy has a new subject or a new object."""
    for other in source.mentioned:
        slot = other.slot
        if slot.head == target.slot.head or overlap(slot.span, target.slot.span) or not other.copy_foils:
            continue
        change = other.copy_foils[-1]
        is_object = slot.head.dep_ == "dobj" and slot.head.head == clause.verb and slot.width == "whole"
        is_inside = all(any(token.idx == one.span[0] for token in clause.tokens) for one in change.changes)
        if not is_inside or other.foil_is_slur or spoils_assertion(change, slot):
            continue
        # A common word makes a new topic only as the one noun of the subject or the object.
        is_noun = slot.sort == "noun" and " " not in change.changes[0].old
        if change.source and not (is_noun and (is_object or slot.head == clause.noun)):
            continue
        if _replaces_subject(slot, clause) or _replaces_subject(target.slot, clause):
            is_new = not _has_one_doer(clause, [slot, target.slot])
        else:
            is_new = is_object and clause.verb.lemma_ != "have" and slot.sort not in ("number", "date")
        # A false modifier or verb is too often nonsense where nothing takes it back.
        if is_new and target.slot.sort not in ("adjective", "modifier", "verb"):
            yield other, change


def _replaces_subject(slot: Slot, clause: Clause) -> bool:
    # "40 people died" tells of the same event as "60 people died", and "the Dutch captain Colve" is the same
    # man, whatever country he is given.
    noun = clause.noun
    is_same = slot.sort in ("number", "date") or slot.width == "part" and noun.pos_ == "PROPN"
    # A place that acts is mostly a person's name that the tagger misread.
    acts = clause.verb.lemma_ not in ("be", "have", "lie") and not clause.is_passive
    is_misread = acts and slot.sort in ("state", "city", "region")
    goes_on = any(word.dep_ in ("appos", "conj") or noun.pos_ == "PROPN" for word in noun.rights)
    return slot.head == noun and not (is_same or is_misread or goes_on)


def _sort_of_subject(clause: Clause, personal: bool) -> str | None:
    """Which of `_KIN` suits the subject, if it is one particular person."""
    noun, first = clause.noun, clause.subject[0].text
    subject, rest = clause.tokens[: len(clause.subject)], clause.tokens[len(clause.subject) :]
    # "My cousin hurt myself" would mix two people.
    if clause.plural or any(word.lower_ in FIRST_PERSON or "self" in word.lower_ for word in rest):
        return None
    if noun.pos_ == "PRON":
        return _SORT_OF_PRONOUN.get(render(clause.subject))
    if personal or first in ("a", "an") or any(word.pos_ in _IN_A_LONG_SUBJECT for word in subject):
        return None
    return "person" if noun.pos_ == "PROPN" and noun.ent_type_ == "PERSON" else None


def _kin_of(subject: str, kin: str) -> str:
    if subject in _POSSESSIVES:
        return f"{_POSSESSIVES[subject]} {kin}"
    return f"{lexicon.article(kin)} {kin} of {subject}"


def _names_subject(question: Question, subject: Change, context: str) -> bool:
    old = subject.old.lower()
    if old == "i":
        return bool(_NAMES_THE_WRITER.search(question.text))
    asked, names = terms_of(question.text), terms_of(" ".join(re.findall(r"\b[A-Z]\w+", subject.old)))
    if names and old not in ("he", "she"):
        return asked.shares_word(names)
    # "Which mill" and "a mill" could be any, the old one's forerunner too.
    generic = re.findall(r"(?i)\b(?:an?|what|which|many) ((?:\w+ ?){1,2})", question.text)
    return asked.without(terms_of(" ".join(generic))).shares_word(objections.replaced_terms(subject, context))
