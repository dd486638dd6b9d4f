"""The slot's clause, said of somebody or something related to its subject.

"A cousin of Savery patented a pump in 1674." The new subject is never another of the old one's sort, as
"another engineer" would be: that could answer the question too.
"""

import re
from collections.abc import Iterator
from itertools import product

from tta_edit.edits.edit import Change, Edit, overlap
from tta_edit.english import lexicon
from tta_edit.english.analysis import span_of
from tta_edit.english.clauses import Clause
from tta_edit.english.terms import terms_of
from tta_edit.kinds.distractor.entity import takes_unique_part
from tta_edit.kinds.distractor.form import Form
from tta_edit.kinds.distractor.people import could_slur, is_person
from tta_edit.kinds.distractor.places import statement
from tta_edit.kinds.distractor.source import Source, Target
from tta_edit.kinds.offers import Offers
from tta_edit.labels import objections
from tta_edit.labels.examples import Question
from tta_edit.labels.grounds import compares_all

_KIN = {
    "person": ("cousin", "rival", "assistant", "mentor", "colleague", "friend", "neighbour", "pupil"),
    "writer": ("neighbor", "friend", "cousin", "sister", "brother", "coworker", "aunt", "roommate"),
    "body": ("rival", "predecessor", "partner", "offshoot", "forerunner", "affiliate"),
    "place": ("neighbour", "rival"),
    "thing": ("forerunner", "predecessor", "successor", "counterpart", "precursor"),
    "product": ("my old one", "a rival brand", "a cheaper model", "my neighbor's model", "an older model"),
}
_PLURAL_PRODUCTS = ("my old ones", "rival brands", "cheaper models", "older models")
_OF_PRODUCTS = frozenset(
    "be have come hold weigh measure make work take cost fit use keep last include run provide offer need "
    "require arrive look feel produce heat cut clean charge connect support sit stay break stop give get "
    "contain cover handle attach play add leave allow design build sell package ship".split()
)
_SETTLEMENTS = frozenset("city town village region country state district county province colony".split())
_SCHEMES = frozenset(
    "theory method project program programme plan policy scheme model process technique campaign act law "
    "rule system regulation treaty "
    "design experiment expedition reform service game event festival study survey approach test".split()
)
_ACQUIRES = frozenset("buy purchase order get receive use have own find give keep put return".split())
_POSSESSIVES = {"he": "his", "she": "her", "i": "my", "we": "our"}
_ASKS_FOR_KIN = frozenset(
    "relative family related relation kin sibling rival competitor predecessor successor forerunner partner "
    "friend colleague associate neighbour neighbor old previous former someone anyone people".split()
)
_NAMES_THE_WRITER = re.compile(
    r"(?i)\b(?:I|th(?:e|is) (?:(?:review|writ|own|buy|custom|us|purchas|consum|post)er|author|person))\b"
)
_NAMES_THE_PRODUCT = re.compile(r"(?i)\b(?:(?:this|these) \w+|the (?:product|item)s?)\b")


class Kin(Form):
    name = "kin"
    version = "4"
    is_default = False

    def candidates(self, source: Source) -> Iterator[Offers]:
        for target, clause in source.copyable:
            yield from _with_new_object(source, target, clause)
            sort = _sort_of_subject(clause, source.personal)
            if not sort or target.in_subject or target.slot.is_abstract and source.personal:
                continue
            if could_slur(target) or takes_unique_part(target, clause):
                continue
            if any(
                t.lower_ in ("i", "me", "my", "we", "our") and sort == "writer" for t in clause.tokens[1:]
            ):
                continue
            if any(token.lower_.endswith(("self", "selves")) for token in clause.tokens):
                continue
            pool = _KIN[sort][:3] if clause.noun.lower_ == "we" else _KIN[sort]
            plural = clause.plural and sort != "writer"
            span = clause.subject[0].start, clause.subject[-1].start + len(clause.subject[-1].text)
            unused = [kin for kin in pool if kin not in source.passage.vocabulary]
            fillings = []
            for kin, foil in product(
                _PLURAL_PRODUCTS if plural and sort == "product" else unused, target.slot.foils[:2]
            ):
                subject, rest = target.written(foil.changes)
                new = kin if sort == "product" else _kin_of(subject, kin + "s" * plural, plural)
                other = Change(span, source.passage.text[slice(*span)], new)
                words = " ".join((new, *clause.agreeing(plural), rest))
                fillings.append(target.filling(foil, [other], [f"kin of={sort}", f"kin={kin}"], clause=words))
            links = (", while", ", whereas", ", and")
            yield statement(self.name, source, target, fillings, ("{clause}",), links=links, new_subject=True)

    def objection(self, edit: Edit, question: Question, context: str) -> str | None:
        """Safe where the question is about the old subject by name, or about something else altogether."""
        if objections.repeats_answer(edit.text, question):
            return objections.REPEATS_ANSWER
        asked, (*foils, subject) = terms_of(question.text), edit.changes
        if compares_all(question, context) or asked.has_any(_ASKS_FOR_KIN):
            return objections.new_answer(question)
        new = [terms_of(subject.new).without(terms_of(subject.old)), *(terms_of(foil.new) for foil in foils)]
        if asked.names_any(new):
            return objections.new_answer(question)
        # Unless the mill's own clause answers it, a question may mean "a forerunner of the mill".
        if not objections.copies_answer(edit, question):
            return objections.against_statement(edit, question, context)
        is_answer = any(overlap(subject.span, answer.span) for answer in question.answers)
        return (
            objections.SECOND_ANSWER if is_answer or not _names_subject(question, subject, context) else None
        )


def _with_new_object(source: Source, target: Target, clause: Clause) -> Iterator[Offers]:
    """ "Savery patented a forerunner of the pump in 1674", or "I bought my old one for $30"."""
    thing, head = next((c for c in clause.verb.rights if c.dep_ == "dobj"), None), target.slot.head
    if thing is None or thing.n_rights or thing.conjuncts or thing == head or thing.is_ancestor(head):
        return
    tokens = thing.doc[thing.left_edge.i : thing.i + 1]
    if target.in_subject or could_slur(target) or any(token not in clause.tokens for token in tokens):
        return
    if any(token.tag_ in ("JJS", "RBS") or token.lower_ in ("first", "only", "same") for token in tokens):
        return
    first, field, plural = tokens[0].lower_, lexicon.noun_field(thing.lemma_.lower()), thing.tag_[-1] == "S"
    if source.personal:
        if first not in ("this", "these") or clause.verb.lemma_ not in _ACQUIRES:
            return
        relatives = list(_PLURAL_PRODUCTS if first == "these" else _KIN["product"])
    else:
        made = first == "the" and (
            field in ("artifact", "group", "communication") or thing.lemma_ in _SCHEMES
        )
        if not (made or thing.ent_type_ in ("ORG", "PRODUCT", "FAC", "LAW")) or first in ("a", "an"):
            return
        if clause.verb.lemma_ in ("have", "include"):
            return
        unused = (kin for kin in _KIN["thing"] if kin not in source.passage.vocabulary)
        relatives = [_kin_of(tokens.text, kin + "s" * plural, plural) for kin in unused]
    fillings = []
    for new, foil in product(relatives, target.slot.foils[:2]):
        other = Change(span_of(tokens[0], thing), tokens.text, new)
        subject, rest = target.written((*foil.changes, other))
        if new in rest:
            words = " ".join((subject, *clause.verbs, rest))
            fillings.append(target.filling(foil, [other], ["kin of=object"], clause=words))
    yield statement(Kin.name, source, target, fillings, ("{clause}",), links=(", and",), new_subject=True)


def _names_subject(question: Question, subject: Change, context: str) -> bool:
    word = subject.old.lower()
    if word in ("i", "we"):
        return bool(_NAMES_THE_WRITER.search(question.text))
    if word in ("it", "they", "this", "these"):
        return bool(_NAMES_THE_PRODUCT.search(question.text))
    if word.startswith(("this ", "these ")) and _NAMES_THE_PRODUCT.search(question.text):
        return True
    asked, named = terms_of(question.text), objections.replaced_terms(subject, context)
    names = terms_of(" ".join(re.findall(r"\b[A-Z]\w+", subject.old)))
    if names and word not in ("he", "she"):
        return asked.shares_word(names)
    # "Which mill" and "a mill" could be any, the old one's forerunner too.
    generic = re.findall(r"(?i)\b(?:an?|what|which|many) ((?:\w+ ?){1,2})", question.text)
    return asked.without(terms_of(" ".join(generic))).shares_word(named)


def _sort_of_subject(clause: Clause, personal: bool) -> str | None:
    noun, first = clause.noun, clause.subject[0].text
    dummy = any(
        c.dep_ in ("xcomp", "ccomp", "attr") or c.n_rights and c.dep_ == "acomp" for c in clause.verb.rights
    )
    dummy = dummy and noun.lower_ == "it"
    product = "product" if personal and clause.verb.lemma_ in _OF_PRODUCTS and not dummy else None
    if noun.pos_ == "PRON":
        if noun.lower_ in ("i", "we"):
            return "writer"
        if noun.lower_ in ("he", "she"):
            return "person"
        return product if noun.lower_ in ("it", "they", "this", "these") else None
    # A plural name that is no firm's may be a people's.
    if noun.ent_type_ == "NORP" or (noun.is_title and noun.tag_ == "NNPS" and noun.ent_type_ != "ORG"):
        return None
    if len(clause.subject) > 7 or any(token.dep_ in ("cc", "nummod") for token in noun.children):
        return None
    if noun.pos_ == "PROPN" and first not in ("a", "an"):
        by_label = {"PERSON": "person", "ORG": "body", "GPE": "place"}
        by_label |= dict.fromkeys(("PRODUCT", "FAC", "LAW", "EVENT", "WORK_OF_ART"), "thing")
        if noun.ent_type_ == "GPE" and clause.verb.lemma_ not in ("be", "have") and not clause.is_passive:
            return None
        return product if personal else by_label.get(noun.ent_type_, None if noun.ent_type_ else "thing")
    generic = clause.plural and not any(word.dep_ in ("det", "poss") or word.is_stop for word in noun.lefts)
    if first in ("my", "our") and noun.tag_ == "NN" and len(clause.subject) == 2 and is_person(noun):
        return "person"
    owned = any(word.dep_ == "poss" and word.pos_ == "PROPN" for word in noun.lefts)
    if first not in ("the", "this", "these") and not (generic or owned):
        return None
    field = lexicon.noun_field(noun.lemma_)
    if personal:
        whole = first in ("this", "these") or noun.lemma_ in ("product", "item", "unit")
        return product if whole and field not in ("person", "time", "act", "event") else None
    if is_person(noun):
        return None if generic else "person"
    named = any(word.pos_ == "PROPN" and word.dep_ != "poss" for word in noun.lefts)
    if field == "group":
        return "body"
    if generic and noun.lemma_ in _SCHEMES | _SETTLEMENTS:
        return None
    if noun.lemma_ in _SETTLEMENTS:
        return "place"
    return "thing" if named or field in ("artifact", "communication") or noun.lemma_ in _SCHEMES else None


def _kin_of(subject: str, kin: str, plural: bool) -> str:
    if subject.lower() in _POSSESSIVES:
        return f"{_POSSESSIVES[subject.lower()]} {kin}"
    return f"{kin} of {subject}" if plural else f"{lexicon.article(kin)} {kin} of {subject}"
