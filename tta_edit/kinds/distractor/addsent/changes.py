"""Making a question be about something else."""

import random
from collections.abc import Iterator
from dataclasses import replace
from itertools import dropwhile, product, takewhile

from tta_edit.edits.edit import Change
from tta_edit.english import lexicon
from tta_edit.english.analysis import Token, span_of
from tta_edit.english.slots import Slot, slots_of
from tta_edit.english.standins import Option, StandIns
from tta_edit.english.terms import terms_of
from tta_edit.kinds.distractor.addsent.questions import Asked

_ASIDES = frozenset("besides along aside apart other according unlike except instead addition".split())
#: Another word in place of one of these leaves the question what it was, or makes nonsense of it.
_VAGUE = frozenset(
    "name type kind sort form term word example part way thing use number amount reason result other many "
    "much more most same such main common important major notable certain specific typical general".split()
)
#: What questions about a review call its writer and its subject, and others who could stand there.
_WRITER = frozenset("reviewer author writer user customer buyer purchaser owner person he she".split())
_WRITERS = frozenset(("they", "i", "we"))
_PRODUCT = frozenset("product item unit device machine it this".split())
_PEOPLE = ("my neighbor", "my cousin", "my coworker", "my old roommate", "my landlord")
_PRODUCTS = ("a rival model", "a competing model", "another brand's model", "a competitor's version")


def other_topics(asked: Asked, stand_ins: StandIns, personal: bool) -> list[list[Option]]:
    """Ways to change the question, best first: all its names, or else one other phrase besides.

    A name that stayed would tie the false answer to what the text is about, and might contradict it.
    """
    doc, core, rng = asked.phrase.doc, _core(asked), stand_ins.rng
    starts = {token.idx for token in core}
    names = [_made_up(name, stand_ins) for name in stand_ins.names(doc[:]) if _differs(name)]
    names = [name for name in names if not _is_title(name, names, doc.text)]
    if any(name.changes[0].span[0] in starts for name in names):
        return [names]
    slots = [slot for head in core for slot in slots_of(head, stand_ins) if _tells_apart(slot)]
    slots.sort(key=lambda slot: (bool(slot.foils[0].source), slot.is_abstract, rng.random()))
    foils = [slot.foils[0] for slot in slots]
    if personal:  # A review seldom names its product, so a made-up name might be taken for it.
        options = [*_strangers(core, stand_ins), *foils]
    else:
        # These draws have a stream of their own, so that they move none of the others.
        apart = StandIns(stand_ins.vocabulary, random.Random(hash(rng.getstate()[1])))
        options = [*foils[:1], *_renamed(core, apart), *foils[1:]]
    # In "which palace in France" or "how many French ships", the name says which fact is wanted.
    phrase = takewhile(_is_no_aside, asked.phrase)
    within = dropwhile(lambda token: token.pos_ != "ADP" and token.lower_ != "many", phrase)
    is_placed = not {token.idx for token in within}.isdisjoint(name.changes[0].span[0] for name in names)
    useful = (option for option in options if option.changes[0].span[0] in starts and _differs(option))
    return [names] * is_placed + [[option, *names] for option in useful]


def _is_title(name: Option, names: list[Option], text: str) -> bool:
    """Whether it is the "Duchy" of "the Duchy of Normandy", which can stay when the rest changes."""
    old, end = name.changes[0].old, name.changes[0].span[1]
    has_owner = any(text[end : one.changes[0].span[0]] in (" of ", " of the ") for one in names)
    return has_owner and bool(lexicon.lemmas(old.lower()))


def _renamed(core: list[Token], stand_ins: StandIns) -> Iterator[Option]:
    """A made-up name in the subject: "the Halden engine" for "the steam engine", or "Halden" for "the mill".

    Elsewhere it would leave the fact what it was: "a Halden license" may be the "operating license".
    """
    for noun in (w for w in core if w.pos_ == "NOUN" and "subj" in w.dep_ and w.head.dep_ == "ROOT"):
        own = [word for word in noun.lefts if word.dep_ == "compound" or lexicon.is_classifier(word.lower_)]
        if not (own or noun.tag_ == "NN" and noun.left_edge.lower_ == "the" and not noun.n_rights):
            continue
        old = noun.doc[own[0].left_edge.i : noun.i] if own else noun.doc[noun.left_edge.i : noun.i + 1]
        if not terms_of(old.text).has_any(_VAGUE) and (
            new := stand_ins.draw(lexicon.word_lists("names")["brand"])
        ):
            yield Option("kind" if own else "thing", (Change(span_of(old[0], old[-1]), old.text, new),))


def _made_up(name: Option, stand_ins: StandIns) -> Option:
    """A question gives too little context to tell that "the Yuan" is no coin, so a name stays a name."""
    new = name.sort == "noun" and stand_ins.draw(lexicon.word_lists("names")["brand"])
    return Option("brand", (replace(name.changes[0], new=new),)) if new else name


def _strangers(core: list[Token], stand_ins: StandIns) -> Iterator[Option]:
    """Somebody else for "the reviewer", or something else for "the product"."""
    for word in core:
        if word.dep_ not in ("nsubj", "nsubjpass", "dobj", "pobj", "poss") or word.tag_ == "PRP$":
            continue
        others = _PRODUCTS if word.lower_ in _PRODUCT else _PEOPLE
        if word.lower_ in _PRODUCT | _WRITER | _WRITERS and (new := stand_ins.draw(others)):
            old = word.doc[word.left_edge.i : word.i + 1]
            change = Change(span_of(old[0], word), old.text, new + "s" * (word.lower_ in _WRITERS))
            yield Option(f"stranger for {word.lower_}", (change,))


def _tells_apart(slot: Slot) -> bool:
    """A count or a bound does not: "the six types" are still the types, and "before 1880" is before 1900."""
    if slot.sort in ("date", "number"):
        return slot.sort == "date" and slot.head.head.lower_ in ("in", "on", "of")
    olds = (terms_of(change.old.split()[-1]) for change in slot.foils[0].changes)
    return not any(old.has_any(_VAGUE | _WRITER | _PRODUCT) for old in olds)


def _differs(option: Option) -> bool:
    """A question words things loosely: what is said of "the districts" answers one on "the regions"."""
    for old, new in ((terms_of(change.old), terms_of(change.new)) for change in option.changes):
        pairs = product(old.without(new).forms, new.without(old).forms) if option.sort == "noun" else ()
        if old.means_same(new) or any(_may_be(one, other) or _may_be(other, one) for one, other in pairs):
            return False
    return True


def _may_be(noun: str, other: str) -> bool:
    """Whether the noun is a sort of the other, in any of the other's senses."""
    return any(sense.name in lexicon.main_classes(noun) for sense in lexicon.wordnet().synsets(other, "n"))


def _core(asked: Asked) -> list[Token]:
    """The words that say which fact is wanted, unlike "besides Lisbon," or "which two towns"."""
    lead = () if asked.fronted else asked.lead
    return [*takewhile(_is_no_aside, lead), *takewhile(_is_no_aside, asked.rest)]


def _is_no_aside(token: Token) -> bool:
    return token.lower_ not in _ASIDES or token.lower_ == "other" and token.nbor().lower_ != "than"
