"""The phrases of a sentence that a question could ask for, each with false answers of its type."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from tta_edit.edits.edit import Change, Span
from tta_edit.english import lexicon
from tta_edit.english.analysis import Token, Tokens, span_of
from tta_edit.english.lexicon import SOURCES, is_uncountable, rivals
from tta_edit.english.standins import MOST, Option, StandIns, is_unit

#: Words in these roles are parts of another word's phrase.
_INNER_ROLES = frozenset("compound amod nummod nmod quantmod det punct case prep advmod".split())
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
_SORTS = {"ADJ": "adjective", "VERB": "verb"}
_JOINS_A_RANGE = ("to", "and", "until", "through", "-", "–")
_UPPER_BOUNDS = frozenset("less fewer under below before within most up by".split())
_LOWER_BOUNDS = frozenset("more over least after since above exceed exceeds exceeded beyond".split())


@dataclass(frozen=True)
class Slot:
    #: The word that the phrase hangs on.
    head: Token
    #: The head with the words before it, and the rest of its name or date.
    phrase: Tokens
    #: "whole" where all that tells the phrase from others changes, and "part" where one modifier does.
    width: str
    foils: tuple[Option, ...]

    @property
    def sort(self) -> str:
        return self.foils[0].sort

    @cached_property
    def makes_sense(self) -> bool:
        """Whether the phrase still means something once a common word of it changes."""
        foil = self.foils[0]
        if foil.source and self.width == "part":
            # "Mattress pad" and "national anthem" are terms, but a "plastic lid" could be a glass one.
            old = foil.changes[0].old.lower()
            term = f"{old} {self.head.lemma_}" in lexicon.fixed_terms() or self.head.pos_ == "PROPN"
            is_material = lexicon.noun_field(old) in ("substance", "food")
            return not term and (foil.sort != "modifier" or is_material)
        # An abstract noun takes its sense from its modifiers, as in "local lines".
        loses_modifiers = foil.sort == "noun" and " " in foil.changes[-1].old and _has_compound(self.head)
        return not (loses_modifiers and self.is_abstract)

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

    @property
    def governor(self) -> Token:
        """The word that the phrase depends on, past any preposition."""
        return self.top.head.head if self.top.dep_ == "pobj" else self.top.head


def slots_of(head: Token, stand_ins: StandIns) -> Iterator[Slot]:
    """The slots in the phrase that hangs on this word."""
    if head.pos_ == "VERB" and head.ent_type_ not in ("MONEY", "QUANTITY"):
        listed = rivals(head.lemma_, head.pos_, "listed")
        if listed and _is_free_standing(head) and (foils := _common(head, head, stand_ins)):
            yield Slot(head, head.doc[head.i : head.i + 1], "whole", tuple(foils))
        return
    phrase = _phrase(head)
    if phrase is None:
        return

    def slot(width: str, foils: list[Option]) -> list[Slot]:
        found = Slot(head, phrase, width, tuple(foils))
        return [found] if foils and found.makes_sense else []

    if head.pos_ == "ADJ" and not head.like_num and (head.is_lower or head.is_sent_start):
        yield from slot("whole", _common(head, head, stand_ins))
        return
    wholes, parts = slot("whole", _whole(head, phrase, stand_ins)), []
    if not _is_measure(head):
        parts += slot("part", _numbers(phrase, stand_ins))
        parts += slot("part", _leading_name(head, phrase, stand_ins))
        described = [word for word in head.lefts if word.dep_ in _MODIFIERS and _is_plain_modifier(word)]
        parts += [part for word in described[-2:] for part in slot("part", _common(word, word, stand_ins))]
    yield from wholes
    yield from (part for part in parts if all(part.span != whole.span for whole in wholes))


def _is_free_standing(word: Token) -> bool:
    """Whether a verb has its plain sense, and nothing after it that no other would take."""
    before, after = word.doc[max(0, word.i - 1) : word.i].text, word.doc[word.i + 1 : word.i + 2].text
    is_term = {f"{word.lemma_} {after}", f"{before} {word.text}"} & lexicon.fixed_terms()
    if is_term or not word.is_lower or before == "-" or after == "-" and not word.whitespace_:
        return False
    return all(c.dep_ not in ("prt", "xcomp", "ccomp", "acomp", "oprd", "dative") for c in word.rights)


def _leading_name(head: Token, phrase: Tokens, stand_ins: StandIns) -> list[Option]:
    """The "Lindau" of "the Lindau mill", or the "Greek" of "the Greek mathematician Hero"."""
    own = _own_words(head, phrase)
    several = head.pos_ == "NOUN" or any(word.is_lower and not word.is_stop for word in own)
    return _names(own, stand_ins) if several else []


def _phrase(head: Token) -> Tokens | None:
    """The phrase that the word heads, if it is a noun, a figure or an adjective with a phrase of its own."""
    # The tagger takes some units and sums for foreign words or verbs.
    is_nominal = head.ent_type_ in ("MONEY", "QUANTITY") or head.pos_ in ("NOUN", "PROPN", "NUM", "ADJ")
    # A name or a figure that hangs on no noun is a slot wherever the parser put it.
    is_name = head.ent_type_ and head.dep_ not in ("compound", "amod")
    is_loose = is_name and (head.head < head or head.head.pos_ == "VERB")
    if not is_nominal or head.dep_ in _INNER_ROLES and not is_loose:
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
    labelled = head.ent_type_ in ("DATE", "TIME", "QUANTITY", "MONEY", "PERCENT", "CARDINAL")
    return labelled or head.like_num or head.text[0].isdigit() or is_unit(head)


def _own_words(head: Token, phrase: Tokens) -> Tokens:
    """The phrase without its possessor, which is a slot of its own."""
    owners = [word.right_edge.i + 1 for word in head.lefts if word.dep_ == "poss"]
    return head.doc[max([phrase.start, *owners]) : phrase.end]


def _whole(head: Token, phrase: Tokens, stand_ins: StandIns) -> list[Option]:
    own = _own_words(head, phrase)
    if not own or "World War" in own.text:
        return []
    if _is_measure(head) and (numbers := _numbers(own, stand_ins)):
        return numbers
    # "Over a month" is true wherever "over a year" is.
    timed = _is_measure(head) or head.pos_ == "NOUN" and lexicon.noun_field(head.lemma_) == "time"
    if is_unit(head) or timed and not _words_before(own).isdisjoint(_LOWER_BOUNDS | _UPPER_BOUNDS):
        return []
    if head.text[0].isupper() and (head.pos_ == "PROPN" or not head.is_sent_start):
        return _names(own, stand_ins, head) or _numbers(own, stand_ins)
    if head.pos_ not in ("NOUN", "PROPN") or head.lemma_ in _LIGHT and not _has_compound(head):
        return []
    first = head
    for word in reversed(list(head.lefts)):
        if word.dep_ != "punct" and (word.dep_ not in _MODIFIERS or word.lower_ in _COUNTING):
            break
        if word.left_edge.is_punct and not word.is_punct:
            return []
        if word.like_num or any(part.tag_ in ("JJS", "JJR", "RBS", "RBR") for part in word.subtree):
            break
        first = first if word.is_punct else word.left_edge
    is_fixed = _is_idiom(head) or _is_no_person(head) or first.i < own.start
    return [] if is_fixed else _common(first, head, stand_ins)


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
    """Whether no other noun could stand here, as in "took part", "at home" and "in charge of"."""
    if head.lemma_ in _BOUND and any(word.dep_ in ("prep", "acl") for word in head.rights):
        return True
    if head.n_lefts or head.tag_ != "NN":
        return False
    return f"{head.head.lemma_} {head.lower_}" in lexicon.fixed_terms() and head.head.lower_ != "of"


def _is_plain_modifier(word: Token) -> bool:
    is_common = word.tag_ in ("JJ", "NN") and (word.is_lower or word.is_sent_start)
    is_apart = bool(word.whitespace_) and word.doc[word.i - 1].text != "-"
    return is_common and is_apart and not (word.like_num or word.lower_ in _COUNTING)


def _common(first: Token, last: Token, stand_ins: StandIns) -> list[Option]:
    """Other words in place of `last` and of the modifiers from `first` on, all from the best source."""
    pos = last.pos_ if last.pos_ in _SORTS else "NOUN"
    modifier = last.dep_ in _MODIFIERS
    if not last.is_alpha or len(last) < 3 or is_unit(last):
        return []
    if pos == "ADJ" and (last.lower_ in _COUNTING or last.dep_ == "pobj" or _judges_people(last)):
        return []
    tag = {"NNP": "NN", "NNPS": "NNS"}.get(last.tag_, last.tag_)
    bare = tag == "NN" and not modifier and not _has_determiner(last)
    counted = not modifier and (tag == "NNS" or last.left_edge.lower_ in ("a", "an", "each", "every", "one"))
    sort = _SORTS.get(pos) or ("modifier" if modifier else "noun")
    for source in SOURCES[:1] if pos == "VERB" else SOURCES:
        others = list(rivals(last.lemma_.lower(), pos, source, bare))
        # A word's own row in the table has its best rival first.
        if source != "table":
            stand_ins.rng.shuffle(others)
        unused = [word for word in others if not stand_ins.is_used(word)]
        # A text on "convergent" boundaries has "divergent" ones too, which will do if they are elsewhere.
        if others and not unused:
            said = {token.lemma_.lower() for token in last.sent}
            unused = [word for word in others if word not in said]
        fitting = (word for word in unused if not (counted and is_uncountable(word)))
        forms = list(islice(filter(None, (lexicon.inflect(word, tag) for word in fitting)), MOST))
        if forms:
            old = last.doc[first.i : last.i + 1].text
            return [Option(sort, (Change(span_of(first, last), old, new),), source) for new in forms]
    return []


def _judges_people(adjective: Token) -> bool:
    """The opposite of what somebody is may be no compliment, unless the word only names a class."""
    top = adjective.head if adjective.dep_ == "conj" else adjective
    described = [top.head] if top.dep_ == "amod" else [word for word in top.head.lefts if "subj" in word.dep_]
    return not lexicon.is_classifier(adjective.lower_) and any(
        word.lower_ in ("he", "she", "who", "people")
        or word.ent_type_ in ("PERSON", "NORP")
        or (lexicon.noun_field(word.lemma_) == "person" and word.pos_ == "NOUN" and not _is_no_person(word))
        for word in described
    )


def _has_determiner(noun: Token) -> bool:
    if any(word.dep_ in ("det", "poss", "nummod") for word in noun.lefts):
        return True
    return noun.dep_ == "conj" and noun.head.tag_ == "NN" and _has_determiner(noun.head)


def _names(phrase: Tokens, stand_ins: StandIns, head: Token | None = None) -> list[Option]:
    """False names for the phrase, of which the second has another shape."""
    if not any(word.text[0].isupper() for word in phrase):
        return []
    # "The Treaty of Rome" is still a treaty.
    is_title = head is not None and lexicon.lemmas(head.lower_) and any(w.lower_ == "of" for w in phrase)
    found: list[Option] = []
    for reshaped in (False, True, False, False):
        options = list(stand_ins.names(phrase, reshaped))
        if not options:
            break
        # "The French chemist Lavoisier" is asked for by his name.
        own = [option for option in options if head is not None and option.changes[0].span[0] <= head.idx]
        found.append(options[-1] if is_title else own[-1] if own else options[0])
    return list(dict.fromkeys(found))


def _numbers(phrase: Tokens, stand_ins: StandIns) -> list[Option]:
    """False figures. They lie beyond any bound, since "more than 200" is true if "more than 300" is."""
    if not any(word.like_num or word.ent_type_ or word.text[0].isdigit() for word in phrase):
        return []
    bounds = _words_before(phrase)
    # Each end of "from 18 to 34" moves away from the other.
    before = phrase.doc[max(0, phrase.start - 3) : phrase.start]
    after = phrase.doc[phrase.end : phrase.end + 3]
    for beside, bound in ((before, "above"), (after, "below")):
        if any(word.lower_ in _JOINS_A_RANGE for word in beside) and any(word.like_num for word in beside):
            bounds.add(bound)
    return stand_ins.numbers(phrase, 1 if bounds & _LOWER_BOUNDS else -1 if bounds & _UPPER_BOUNDS else 0)


def _words_before(phrase: Tokens) -> set[str]:
    return {word.lower_ for word in phrase.doc[max(0, phrase.start - 2) : phrase.end - 1]}
