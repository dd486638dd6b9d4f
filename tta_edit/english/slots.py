"""The phrases of a sentence that a question could ask for, each with false answers of its type."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from tta_edit.edits.edit import Change, Span
from tta_edit.english import lexicon
from tta_edit.english.analysis import Token, Tokens, span_of
from tta_edit.english.foils import SOURCES, is_uncountable, rivals
from tta_edit.english.standins import Option, StandIns

_ROLES = frozenset("nsubj nsubjpass dobj dative attr oprd pobj appos conj npadvmod poss acomp dep".split())
_STRAY_ROLES = frozenset("prep nummod nmod advmod".split())
_MODIFIERS = frozenset("amod compound nmod".split())
#: Nouns that only carry other words, or are half of an idiom.
_LIGHT = frozenset(
    "one lot bit kind sort type number part way fact example instance case result addition order turn "
    "place thing time course term spite behalf means regard respect rest couple variety range series "
    "amount majority total form basis end other none deal plenty matter sense point lack half percent "
    "front top favor favour accordance contrast world sight purpose care mind lead side job go comparison "
    "general particular response conjunction reason ton".split()
)
#: What follows these is chosen by them, and would suit no other noun: "an effect on", "the ability to".
_BOUND = frozenset(
    "effect impact influence access ability attempt chance need tendency emphasis reliance dependence "
    "interest role attention advantage trouble opportunity difference relationship".split()
)
#: Adjectives that count, rank or point, and so stay when their noun changes.
_COUNTING = frozenset(
    "many several few other same own only first last more most less such various numerous much certain "
    "next different enough whole entire little former latter able sure due likely right glad".split()
)
CONCRETE = frozenset("artifact person group animal plant food substance location object time".split())
_UPPER_BOUNDS = frozenset("less fewer under below before within most up by".split())
_LOWER_BOUNDS = frozenset("more over least after since above exceed exceeds exceeded beyond".split())


@dataclass(frozen=True)
class Slot:
    #: The word that the phrase hangs on.
    head: Token
    #: The head with the words before it, and the rest of its name or date.
    phrase: Tokens
    #: "whole" where all that tells the phrase from others changes, "wide" where its of-phrase does
    #: too, and "part" where one modifier does.
    width: str
    foils: tuple[Option, ...]

    @property
    def sort(self) -> str:
        return self.foils[0].sort

    @cached_property
    def is_guess(self) -> bool:
        """Whether the false answer is only of the right broad sort, and so may make little sense."""
        foil = self.foils[0]
        if foil.source and self.width == "part":
            # "Mattress pad" and "national anthem" are terms, but a "plastic lid" could be a glass one.
            old = foil.changes[0].old.lower()
            term = f"{old} {self.head.lemma_}" in lexicon.fixed_terms() or self.head.pos_ == "PROPN"
            return (
                term
                or foil.source == "field"
                or foil.sort == "modifier"
                and lexicon.noun_field(old) not in ("substance", "food")
            )
        if foil.sort != "noun" or foil.source in ("", "term"):
            return foil.source == "field"
        # An abstract noun takes its sense from its modifiers, as in "local lines".
        loses_sense = self.is_abstract and " " in foil.changes[-1].old and _has_compound(self.head)
        return loses_sense or foil.source not in ("listed", "table")

    @cached_property
    def is_abstract(self) -> bool:
        common = self.sort in ("noun", "modifier") and bool(self.foils[0].source)
        changed = self.head.doc.char_span(*self.foils[0].changes[-1].span, alignment_mode="expand")[-1]
        return common and lexicon.noun_field(changed.lemma_.lower()) not in CONCRETE

    @cached_property
    def span(self) -> Span:
        spans = [change.span for foil in self.foils for change in foil.changes]
        return min(spans)[0], max(spans)[1]

    @cached_property
    def top(self) -> Token:
        """The head, or the first item of the list that it is in."""
        top = self.head
        while top.dep_ == "conj" and top.head.pos_ not in ("VERB", "AUX"):
            top = top.head
        return top


def slots_of(head: Token, stand_ins: StandIns) -> Iterator[Slot]:
    """The slots, of every width, in the phrase that hangs on this word."""
    phrase = _phrase(head)
    if phrase is None:
        return

    def slot(width: str, draw: Callable[..., Option | None], *words: Token | Tokens) -> list[Slot]:
        first = draw(*words, stand_ins)
        # A common word may be misread, so the gate gets more of those to choose from.
        more = (draw(*words, stand_ins) or first for _ in range(2 if first.source else 1)) if first else ()
        foils = (first, *more) if first else ()
        return [Slot(head, phrase, width, tuple(dict.fromkeys(foils)))] if foils else []

    if head.pos_ == "ADJ" and not head.like_num and head.is_lower:
        yield from slot("whole", _common, head, head)
        return
    wholes, parts = slot("whole", _whole, head, phrase), []
    if not _is_measure(head):
        parts += slot("part", _numbers, phrase) + slot("part", _leading_name, head, phrase)
        described = [word for word in head.lefts if word.dep_ in _MODIFIERS and _is_plain_modifier(word)]
        parts += [part for word in described[-2:] for part in slot("part", _common, word, word)]
    yield from (
        whole for whole in wholes if not (whole.is_guess and any(not part.is_guess for part in parts))
    )
    yield from (part for part in parts if all(part.span != whole.span for whole in wholes))
    if head.pos_ == "PROPN" and wholes and any(word.lower_ == "of" for word in phrase):
        yield from slot("wide", _all_names, phrase)
    owner = next((noun for of in head.rights if of.lower_ == "of" for noun in of.rights), None)
    if (
        wholes
        and owner is not None
        and owner.i >= phrase.end
        and not owner.n_rights
        and (inner := _phrase(owner)) is not None
    ):
        outer, other = wholes[0].foils[0], _whole(owner, inner, stand_ins)
        # Two new common words seldom make sense together.
        if other and not (outer.source and other.source) and "field" not in (outer.source, other.source):
            both = Option(outer.sort, outer.changes + other.changes, outer.source or other.source)
            yield Slot(head, head.doc[phrase.start : inner.end], "wide", (both,))


def _all_names(phrase: Tokens, stand_ins: StandIns) -> Option | None:
    """Both halves of "the Ohio Company of Virginia"."""
    options = list(stand_ins.names(phrase))
    if len(options) != 2 or options[0].changes[0].old.lower() == phrase.root.lower_:
        return None
    return Option(options[0].sort, options[0].changes + options[1].changes)


def _leading_name(head: Token, phrase: Tokens, stand_ins: StandIns) -> Option | None:
    """The "Lindau" of "the Lindau mill", or the "Greek" of "the Greek mathematician Hero"."""
    own = _own_words(head, phrase)
    several = head.pos_ == "NOUN" or any(word.is_lower and not word.is_stop for word in own)
    return _names(own, stand_ins) if several else None


def _phrase(head: Token) -> Tokens | None:
    # The tagger takes some units and sums for foreign words or verbs.
    counted = head.ent_type_ in ("MONEY", "QUANTITY")
    # A name or a figure that hangs on no noun is a slot wherever the parser put it.
    loose = head.ent_type_ and head.dep_ in _STRAY_ROLES and (head.head < head or head.head.pos_ == "VERB")
    if not (head.dep_ in _ROLES or loose) or not (counted or head.pos_ in ("NOUN", "PROPN", "NUM", "ADJ")):
        return None
    doc, end = head.doc, head.i + 1
    while end < len(doc) and doc[end].ent_iob_ == "I" and doc[end].tag_ != "POS":
        if doc[end].dep_ == "cc" and not head.ent_type_.startswith(("ORG", "WORK", "DATE", "CARD")):
            break
        end += 1
    start = head.left_edge.i
    # Only the first word of a name or date that has several heads makes a slot.
    owner = head.head.head if head.dep_ == "pobj" else head.head
    inside = owner.i < start and all(word.ent_iob_ == "I" for word in doc[owner.i + 1 : head.i + 1])
    if inside and owner.pos_ in ("NOUN", "PROPN", "NUM") and (head.dep_ != "conj" or head.ent_type_ == "ORG"):
        return None
    while doc[end - 1].is_punct and doc[end - 1].text != "%" and end - 1 > head.i:
        end -= 1
    while start < head.i and (doc[start].is_punct or doc[start].is_space or doc[start].dep_ == "preconj"):
        start += 1
    glued = doc[end : end + 1].text in ("-", "/") and not doc[end - 1].whitespace_
    glued = glued or start > 0 and doc[start - 1].text_with_ws in ("-", "/")
    return None if glued or end - start > 12 else doc[start:end]


def _is_measure(head: Token) -> bool:
    return head.ent_type_ in ("DATE", "TIME", "QUANTITY", "MONEY", "PERCENT", "CARDINAL") or head.like_num


def _own_words(head: Token, phrase: Tokens) -> Tokens:
    """The phrase without its possessor, which is a slot of its own."""
    owners = [word.right_edge.i + 1 for word in head.lefts if word.dep_ == "poss"]
    return head.doc[max([phrase.start, *owners]) : phrase.end]


def _whole(head: Token, phrase: Tokens, stand_ins: StandIns) -> Option | None:
    own = _own_words(head, phrase)
    if not own or "World War" in own.text:
        return None
    if _is_measure(head) and (numbers := _numbers(own, stand_ins)):
        return numbers
    # "Over a month" is true wherever "over a year" is.
    timed = _is_measure(head) or head.pos_ == "NOUN" and lexicon.noun_field(head.lemma_) == "time"
    if timed and not _words_before(own).isdisjoint(_LOWER_BOUNDS | _UPPER_BOUNDS):
        return None
    if head.text[0].isupper() and (head.pos_ == "PROPN" or not head.is_sent_start):
        return _names(own, stand_ins, head) or _numbers(own, stand_ins)
    if head.pos_ not in ("NOUN", "PROPN") or head.lemma_ in _LIGHT and not _has_compound(head):
        return None
    first = head
    for word in reversed(list(head.lefts)):
        if word.dep_ != "punct" and (word.dep_ not in _MODIFIERS or word.lower_ in _COUNTING):
            break
        if word.left_edge.is_punct and not word.is_punct:
            return None
        if word.like_num or any(part.tag_ in ("JJS", "JJR", "RBS", "RBR") for part in word.subtree):
            break
        first = first if word.is_punct else word.left_edge
    noun = (
        None
        if _is_idiom(head) or _is_no_person(head) or first.i < own.start
        else _common(first, head, stand_ins)
    )
    if head.head.head.lemma_ in ("type", "kind", "sort") and head.head.head.left_edge.lower_ == "this":
        return None
    return noun


def _has_compound(head: Token) -> bool:
    return any(word.dep_ == "compound" for word in head.lefts)


def _is_no_person(head: Token) -> bool:
    """WordNet's first "maker" is a person, but a "waffle maker" is not."""
    if lexicon.noun_field(head.lemma_) != "person" or not head.lemma_.endswith(("er", "or")):
        return False
    worked_on = [word.lemma_.lower() for word in head.lefts if word.dep_ == "compound"]
    things = any(lexicon.noun_field(word) in ("food", "substance") for word in worked_on)
    return things or head.left_edge.lower_ == "this"


def _is_idiom(head: Token) -> bool:
    """ "Took part", "at home" and "in charge of" allow no other noun."""
    if head.lemma_ in _BOUND and any(word.dep_ in ("prep", "acl") for word in head.rights):
        return True
    if head.n_lefts or head.tag_ != "NN":
        return False
    return f"{head.head.lemma_} {head.lower_}" in lexicon.fixed_terms() and head.head.lower_ != "of"


def _is_plain_modifier(word: Token) -> bool:
    plain = (
        word.tag_ in ("JJ", "NN") and (word.is_lower or word.is_sent_start) and word.lower_ not in _COUNTING
    )
    return plain and bool(word.whitespace_) and not word.like_num and word.doc[word.i - 1].text != "-"


def _common(first: Token, last: Token, stand_ins: StandIns) -> Option | None:
    """Another noun or adjective in place of `last` and of the modifiers from `first` on."""
    pos = "ADJ" if last.pos_ == "ADJ" else "NOUN"
    modifier = last.dep_ in _MODIFIERS
    if pos == "ADJ" and (last.lower_ in _COUNTING or last.dep_ == "pobj") or not last.is_alpha:
        return None
    tag = {"NNP": "NN", "NNPS": "NNS"}.get(last.tag_, last.tag_)
    bare = tag == "NN" and not modifier and not _has_determiner(last)
    counted = not modifier and (tag == "NNS" or last.left_edge.lower_ in ("a", "an", "each", "every", "one"))
    sort = "adjective" if pos == "ADJ" else "modifier" if modifier else "noun"
    sources = SOURCES if not modifier else (*SOURCES[:2], "field") if pos == "ADJ" else SOURCES[:2]
    if pos == "NOUN" and not counted and _is_called(last):
        sources = (*SOURCES[:2], "term")
    for source in sources:
        others = [
            word for word in rivals(last.lemma_.lower(), pos, source, bare) if not stand_ins.is_used(word)
        ]
        forms = [
            form
            for word in others
            if (form := lexicon.inflect(word, tag)) and not (counted and is_uncountable(word))
        ]
        if forms and (new := stand_ins.draw(forms)):
            old = last.doc[first.i : last.i + 1].text
            return Option(sort, (Change(span_of(first, last), old, new),), source)
    return None


def _is_called(noun: Token) -> bool:
    verb = noun.head.head if noun.head.lower_ == "as" else noun.head
    return verb.lower_ in ("called", "known", "termed") and verb.i < noun.i


def _has_determiner(noun: Token) -> bool:
    if any(word.dep_ in ("det", "poss", "nummod") for word in noun.lefts):
        return True
    return noun.dep_ == "conj" and noun.head.tag_ == "NN" and _has_determiner(noun.head)


def _names(phrase: Tokens, stand_ins: StandIns, head: Token | None = None) -> Option | None:
    if not any(word.text[0].isupper() for word in phrase):
        return None
    options = list(stand_ins.names(phrase))
    if not options:
        return None
    if options[-1].sort == "person" and head is not None and head.left_edge.lower_ in ("a", "an"):
        return None
    # "The French chemist Lavoisier" is asked for by his name.
    main = [o for o in options if head is not None and o.changes[0].span[0] <= head.idx][-1:] or options[:1]
    # "The Treaty of Rome" is still a treaty.
    titled = head is not None and lexicon.lemmas(head.lower_) and any(word.lower_ == "of" for word in phrase)
    return options[-1] if titled else main[0]


def _numbers(phrase: Tokens, stand_ins: StandIns) -> Option | None:
    """Beyond a bound, since "more than 200" is true wherever "more than 300" is."""
    if not any(word.like_num or word.ent_type_ or word.text[0].isdigit() for word in phrase):
        return None
    bounds = _words_before(phrase)
    # The end of "from 18 to 34" stays above its start.
    if "to" in bounds and any(word.like_num for word in phrase.doc[max(0, phrase.start - 3) : phrase.start]):
        bounds.add("above")
    return stand_ins.plausible_numbers(
        phrase, not bounds.isdisjoint(_LOWER_BOUNDS), bounds.isdisjoint(_UPPER_BOUNDS)
    )


def _words_before(phrase: Tokens) -> set[str]:
    return {word.lower_ for word in phrase.doc[max(0, phrase.start - 2) : phrase.end - 1]}
