"""The slot's clause, made to be about something else by one more change.

"Crandall patented a pump in 1674" is safe for a question that names Savery.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from tta_edit.edits.edit import Change, Edit, overlap
from tta_edit.english import lexicon
from tta_edit.english.analysis import span_of
from tta_edit.english.clauses import Clause
from tta_edit.english.standins import Option, StandIns
from tta_edit.kinds.distractor.form import Form
from tta_edit.kinds.distractor.people import could_slur, is_agent
from tta_edit.kinds.distractor.places import statement
from tta_edit.kinds.distractor.source import Source, Target, site
from tta_edit.kinds.offers import ABOUT_SOMEBODY, Offers, Place
from tta_edit.labels.examples import Question
from tta_edit.labels.objections import copies_answer

_KIN_OF_PEOPLE = ("cousin", "rival", "assistant", "mentor")
_KIN_OF_THINGS = ("forerunner", "predecessor", "rival", "counterpart")
#: Only one subject can do these to a given thing, so the thing has to change too.
_ONCE_ONLY = frozenset(
    "found invent discover write build create establish design win kill compose introduce develop coin "
    "direct own lead head rule succeed replace marry become be produce construct publish name form "
    "dominate control command cede capture conquer defeat acquire patent prove destroy complete launch "
    "open annex sell".split()
)
_STATES = frozenset("have die begin start end originate retire remain graduate grow".split())
_UNIQUE = frozenset("first only last sole main most capital".split())
_RELATIVE = "form=relative"
_PLACES = ("state", "city", "region")


class Entity(Form):
    name = "entity"
    version = "5"
    is_default = False

    def objection(self, edit: Edit, question: Question, context: str) -> str | None:
        """A relative clause keeps its subject, so a question that names that may be about the relative."""
        if _RELATIVE in edit.features and not copies_answer(edit, question):
            edit = replace(edit, changes=edit.changes[:-1])
        return super().objection(edit, question, context)

    def candidates(self, source: Source) -> Iterator[Offers]:
        stand_ins = StandIns(source.passage.vocabulary, source.rng(self.name))
        for target, clause in source.copyable:
            if could_slur(target):
                continue
            fillings = []
            for (in_subject, other), foil in product(
                _other_changes(source, target, clause, stand_ins), target.slot.foils[:2]
            ):
                if other.changes[0].new == foil.changes[0].new:
                    continue
                subject, rest = target.written((*foil.changes, *other.changes))
                features = (
                    f"sorts={foil.sort}+{other.sort}",
                    f"subject-changed={in_subject or target.in_subject}",
                    f"{'subject' if in_subject else 'object'}={other.sort}",
                    f"changes={min(len(foil.changes) + len(other.changes), 6)}",
                    f"share={min(5, 5 * len(clause.tokens) // len(source.sentence.tokens))}",
                )
                words = " ".join((subject, *clause.verbs, rest))
                fillings.append(target.filling(foil, other.changes, features, clause=words))
            links = (", while", ", whereas", ", and")
            yield statement(self.name, source, target, fillings, ("{clause}",), links=links, new_subject=True)
            yield from _relative(source, target, clause)


def _relative(source: Source, target: Target, clause: Clause) -> Iterator[Offers]:
    """ "The mill[, whose forerunner opened in 1836,] opened in 1851"."""
    noun, sentence = clause.noun, source.sentence
    follows = noun.doc[noun.right_edge.i + 1 : noun.right_edge.i + 2]
    named = noun.pos_ == "PROPN" and noun.ent_type_ in ("PERSON", "ORG", "FAC", "PRODUCT", "LAW", "EVENT")
    # In a review, "the lid" is a part of the product, and has no rival of its own.
    definite = clause.subject[0].text in (("this", "these") if source.personal else ("the", "this", "these"))
    made = definite and noun.pos_ != "PRON" and lexicon.noun_field(noun.lemma_) in ("artifact", "group")
    if clause.verb != sentence.tokens.root or target.stance != "asserted" or not (named or made):
        return
    # A "she" in the next sentence could mean the cousin; an "it" stays with the main subject.
    if noun.ent_type_ == "PERSON" and not source.gaps[source.index + 1]:
        return
    if target.in_subject or target.slot.is_abstract or noun.n_rights or takes_unique_part(target, clause):
        return
    # In "the family, whose rival sold its shares,", the shares could still be the family's.
    if any(token.tag_ == "PRP$" for token in clause.tokens):
        return
    if not (noun.whitespace_ and follows and follows[0].pos_ in ("VERB", "AUX")):
        return
    span, fillings = span_of(noun.left_edge, noun), []
    for kin, foil in product(
        _KIN_OF_PEOPLE if noun.ent_type_ == "PERSON" else _KIN_OF_THINGS, target.slot.foils[:2]
    ):
        other = Change(span, source.passage.text[slice(*span)], kin + "s" * clause.plural)
        words = " ".join((other.new, *clause.verbs, target.written(foil.changes)[1]))
        fillings.append(target.filling(foil, [other], [f"sorts=kin+{foil.sort}"], clause=words))
    features = (_RELATIVE, ABOUT_SOMEBODY, *target.clause_features)
    groups = (f"entity of {clause.verb.i}", f"kin of {clause.verb.i}", *sentence.aside_groups(span[1]))
    shared = site(Entity.name, target, target.slot.phrase, features, groups)
    yield Offers(shared, tuple(fillings), (", whose {clause},",), (Place("in", span[1]),))


def _other_changes(
    source: Source, target: Target, clause: Clause, stand_ins: StandIns
) -> Iterator[tuple[bool, Option]]:
    """Each second change that leaves the text uncontradicted, and whether it is in the subject."""
    noun = clause.noun
    if noun.lower_ in ("he", "she") and not takes_unique_part(target, clause):
        name = stand_ins.person("male" if noun.lower_ == "he" else "female")
        yield True, Option("pronoun", (Change(span_of(noun), noun.text, name),))
    subject = {word.start for word in clause.subject}
    starts = subject | {word.start for word in clause.rest}
    for other in source.mentioned:
        slot = other.slot
        option = slot.foils[-1]
        if slot.head == target.slot.head or overlap(slot.span, target.slot.span) or slot.width == "wide":
            continue
        # With nothing to take it back, a statement about a new abstraction is too often nonsense.
        if slot.is_guess or (slot.is_abstract and target.slot.foils[0].source):
            continue
        if option.source and target.slot.is_abstract:
            continue
        if option.source and target.slot.foils[0].source and "adjective" in (slot.sort, target.slot.sort):
            continue
        if any(c.span[0] not in starts for c in option.changes):
            continue
        # One word or one name: a question that has only half of a changed phrase rules out nothing.
        if option.source and (len(option.changes) > 1 or " " in option.changes[0].old):
            continue
        changed = (target, other)
        if any(_makes_new_subject(each, clause, subject) for each in changed):
            if not takes_unique_part(target, clause, other):
                yield slot.span[0] in subject, option
        elif any(_makes_new_object(each, clause) for each in changed) or _makes_new_occasion(
            *changed, clause
        ):
            yield False, option


def _makes_new_subject(target: Target, clause: Clause, subject: set[int]) -> bool:
    # "40 people died" is still about the event that "60 people died" tells of.
    if target.slot.span[0] not in subject or target.slot.sort == "number":
        return False
    # A place that acts is mostly a person's name, misread.
    acts = clause.verb.lemma_ not in ("be", "have", "lie") and not clause.is_passive
    return not (acts and target.slot.sort in _PLACES and target.slot.head == clause.noun)


def _makes_new_object(target: Target, clause: Clause) -> bool:
    head = target.slot.head
    acted_on = head.dep_ == "dobj" and head.head == clause.verb and clause.verb.lemma_ != "have"
    return acted_on and target.slot.sort not in ("number", "date")


def _makes_new_occasion(target: Target, other: Target, clause: Clause) -> bool:
    """Who went to Lyon in 1851 can also have gone to Turin in 1836."""
    sorts = [each.slot.sort for each in (target, other)]
    if sorts.count("date") != 1 or "number" in sorts or clause.verb.lemma_ in _ONCE_ONLY | _STATES:
        return False
    beside = all(each.slot.head.dep_ == "pobj" and each.verb == clause.verb for each in (target, other))
    acts = clause.past and not clause.is_passive and is_agent(clause.noun)
    return beside and acts and _UNIQUE.isdisjoint(target.lemmas)


def takes_unique_part(target: Target, clause: Clause, other: Target | None = None) -> bool:
    """Whether a new subject would take a part that only one can have, and that the text gives the old one."""
    changed = [each.slot.head for each in (target, other) if each and each.slot.sort != "number"]
    for token in clause.tokens[len(clause.subject) :]:
        unique = token.tag_ in ("JJS", "RBS") or token.lower_ in _UNIQUE
        owned = token.dep_ in ("dobj", "attr") and clause.verb.lemma_ in _ONCE_ONLY
        definite = owned and (token.pos_ in ("PROPN", "PRON") or token.left_edge.lower_ == "the")
        holder = token if definite else token.head
        if (unique or definite) and not any(holder == head or holder.is_ancestor(head) for head in changed):
            return True
    return False
