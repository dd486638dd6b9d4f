"""Retractions: a distractor that puts a false answer in the true one's place, and then takes it back.

"The mill opened [in 1836, it was first thought, but in fact] in 1851." Readers trust position over sense.
"""

from collections.abc import Iterator
from typing import NamedTuple

from tta_edit.edits.edit import Edit
from tta_edit.english import lexicon
from tta_edit.english.analysis import Tokens
from tta_edit.english.render import render, words_of
from tta_edit.english.slots import Slot
from tta_edit.english.standins import Option
from tta_edit.english.terms import terms_of
from tta_edit.kinds.distractor.form import Denial
from tta_edit.kinds.distractor.hearsay import ASKS_ABOUT_CLAIMS, HINTS_AT_CLAIMS
from tta_edit.kinds.distractor.people import brings_discredit
from tta_edit.kinds.distractor.places import changed_words, governed_phrase, is_plain, is_whole
from tta_edit.kinds.distractor.source import Source, Target, distractor

_REFERENCE = (
    "{}, some wrongly say, but in fact ",
    "{}, it is falsely claimed, but actually ",
    "{}, one source mistakenly reports, but really ",
    "{}, as is wrongly believed, but actually ",
    "{} by one mistaken account, but actually ",
    "{}, it was first thought, but in fact ",
    "{}, or so it was once assumed, but actually ",
    "{}, it is sometimes said, but in reality ",
)
_OF_A_FIGURE = ("{} according to a misprint, but really ", "{} according to a faulty record, but in fact ")
_PERSONAL = (
    "{}, I first thought, but actually ",
    "{}, or so I thought, but in fact ",
    "{}, I was wrongly told, but really ",
)
_SLIPS = ("{}, or rather ", "{}, sorry, I mean ", "{}, no, make that ", "{}, or no, actually ")
_AFTER_SUBJECT = (
    ", though some wrongly say {},",
    ", though one faulty source has {},",
    ", and not {} as was first thought,",
)
#: These mend the wording alone, and so vouch for nothing and reach no further than one item of a list.
_CORRECTIONS = ("{}, or rather ", "{}, or more correctly ", "{}, or to correct that, ")
_ENDS_OF_SLIPS = tuple(wording.format("") for wording in (*_SLIPS, *_CORRECTIONS))
_BEFORE_SUBJECT = (
    "not {}, as some wrongly say, but ",
    "not {}, as was first thought, but ",
    "not {}, as one source has it, but ",
)
_IN_BRACKETS = (" (some wrongly say {})", " (one faulty source has {})", " (mistakenly given as {})")
_OWN_BRACKETS = (" (I first wrote {} by mistake)", " (I nearly said {})")
_PARTICLES = ("out", "off", "up", "down", "away", "back")
_LONGEST_FOIL = 9


class Spot(NamedTuple):
    """Where a retraction goes, and the words that it copies around its false answer."""

    name: str
    copied: Tokens
    at: int
    wordings: tuple[str, ...]
    link: str = ""


class Retraction(Denial):
    name = "retraction"
    version = "4"
    handicap = 21.0
    asked_by = ASKS_ABOUT_CLAIMS
    hinted_by = HINTS_AT_CLAIMS | {"also", "some"}

    def candidates(self, source: Source) -> Iterator[Edit]:
        rng = source.rng(self.name)
        for target in source.mentioned:
            slot = target.slot
            spot = None if slot.is_guess or brings_discredit(target) else _spot(target, source)
            if spot is None:
                continue
            wordings = rng.sample(spot.wordings, min(len(slot.foils), len(spot.wordings)))
            for foil, wording in zip(slot.foils, wordings, strict=False):
                if edit := _retraction(source, target, spot, foil, wording):
                    yield edit

    def fallback(self, source: Source, target: Target) -> Edit | None:
        """A slip that is put right at once, since a reader ignores a false answer in brackets."""
        spot = None if brings_discredit(target) else _spot(target, source)
        if spot is None or spot.at > spot.copied.start_char or spot.name == "subject":
            return None
        wording = source.rng(f"slip {target.slot.span}").choice(_corrections(source))
        return _retraction(source, target, spot, target.slot.foils[0], wording)

    def cost(self, edit: Edit, source: str) -> dict[str, int]:
        """A reader can learn its few wordings, so it has a limit of its own."""
        price = super().cost(edit, source)
        return {**price, "retractions": price["growth"]}


def only_mentions(edit: Edit) -> bool:
    """Whether it gives its false answer as a slip of the pen, and claims nothing with it."""
    return edit.form == Retraction.name and edit.text.endswith((")", *_ENDS_OF_SLIPS))


def _retraction(source: Source, target: Target, spot: Spot, foil: Option, wording: str) -> Edit | None:
    slot, words = target.slot, render(words_of(spot.copied), foil.changes)
    if len(words.split()) > _LONGEST_FOIL:
        return None
    after = slot.head.doc[slot.phrase.end : slot.phrase.end + 1]
    features = (
        f"wording={wording}",
        f"spot={spot.name}",
        f"governor={target.verb.lemma_}",
        f"depth={min(6, sum(1 for _ in slot.head.ancestors))}",
        f"tail={min(4, (slot.head.right_edge.i + 3 - slot.phrase.end) // 3)}",
        f"next={after[0].tag_ if after else ''}",
        f"shared={min(3, len(_content(words) & _content(spot.copied.text)))}",
        f"sentence length={min(6, len(source.sentence.tokens) // 10)}",
        f"in sentence={min(source.index, 4)}",
    )
    groups = (*source.sentence.aside_groups(spot.at), wording, f"in place of {slot.head.i}")
    text = wording.format(words) + spot.link
    if spot.at == source.sentence.start:
        text = text[0].upper() + text[1:]
    return distractor(Retraction.name, target, foil, spot.at, text, features=features, groups=groups)


def _content(text: str) -> frozenset[str]:
    return frozenset(terms_of(text).words)


def _spot(target: Target, source: Source) -> Spot | None:
    slot, phrase, asserted = target.slot, target.slot.phrase, target.stance == "asserted"
    if opening := _opening_date(slot, source):
        # An opening "In" keeps its capital, so it goes to the false date; the true one gets another.
        link = f"{opening[0].lower_} "
        return Spot("opening", phrase, phrase.start_char, _wordings(source, target), link)
    if (copied := _after_verb(target, source)) is not None:
        return Spot("governed", copied, copied.start_char, _wordings(source, target))
    if _ends_statement(slot, source):
        wordings = _wordings(source, target) if slot.head.dep_ == "pobj" else _corrections(source)
        return Spot("last", phrase, phrase.start_char, wordings)
    if slip := _slip(slot, source):
        return slip
    if not asserted or not is_whole(slot, source):
        return None
    if slot.head.dep_ in ("nsubj", "nsubjpass") and phrase[-1].nbor().pos_ in ("VERB", "AUX", "ADV"):
        if slot.head.conjuncts or slot.is_abstract:
            return None
        if source.personal:
            return Spot("after subject", phrase, phrase.end_char, _OWN_BRACKETS)
        if slot.head.pos_ == "PROPN" and _can_follow_not(phrase, source):
            return Spot("subject", phrase, phrase.start_char, _BEFORE_SUBJECT)
        # A pronoun in the next sentence could pick up a false answer that comes after the true one.
        wordings = _AFTER_SUBJECT if source.gaps[source.index + 1] else _IN_BRACKETS
        return Spot("after subject", phrase, phrase.end_char, wordings)
    if slot.top != slot.head or slot.head.conjuncts or not slot.foils[0].source:
        return Spot("brackets", phrase, phrase.end_char, _OWN_BRACKETS if source.personal else _IN_BRACKETS)
    return None


def _slip(slot: Slot, source: Source) -> Spot | None:
    """Before any object of a preposition, or a figure or a modifier: "with [three, or rather] two hooks"."""
    words: Tokens | None = None
    if slot.head.dep_ in ("pobj", "dobj", "attr") and slot.width != "part" and is_whole(slot, source):
        words = slot.phrase
    elif slot.width == "part" or slot.sort == "number":
        words = changed_words(slot, source)
    if words is None or words.start <= source.sentence.tokens.start:
        return None
    before = words[0].nbor(-1)
    # An article would have to suit both words, and a range or a comparison would take in both.
    tied = before.lower_ in ("a", "an", "than", "between", "per", "like") or before.like_num
    ranged = slot.sort in ("date", "number") and before.lower_ in ("from", "to", "and", "or")
    if tied or ranged or not before.whitespace_ or not source.passage.is_free(before.idx, words.end_char):
        return None
    return Spot("slip", words, words.start_char, _corrections(source))


def _corrections(source: Source) -> tuple[str, ...]:
    return _SLIPS[:3] if source.personal else _CORRECTIONS


def _wordings(source: Source, target: Target) -> tuple[str, ...]:
    if target.stance != "asserted":
        return _corrections(source)
    if not source.personal:
        return _REFERENCE + _OF_A_FIGURE * (target.slot.sort in ("date", "number"))
    # Nobody needs telling what they did themselves.
    own = target.clause is None or target.clause.noun.lower_ in ("i", "we")
    return _SLIPS if own else _PERSONAL + _SLIPS


def _opening_date(slot: Slot, source: Source) -> Tokens | None:
    """ "In 1851", before the subject of the main verb."""
    head, root = slot.head, source.sentence.tokens.root
    preposition = head.head
    if head.dep_ != "pobj" or slot.sort != "date" or preposition.lower_ not in ("in", "on", "by"):
        return None
    if preposition.head != root or preposition.n_lefts or slot.phrase.start != preposition.i + 1:
        return None
    whole = head.right_edge.i < slot.phrase.end <= root.i and is_plain(slot.phrase)
    return head.doc[preposition.i : slot.phrase.end] if whole else None


def _can_follow_not(phrase: Tokens, source: Source) -> bool:
    """Only a name keeps its capital when it no longer opens the sentence."""
    first = phrase[0]
    if first.idx == source.sentence.start:
        return first.pos_ == "PROPN" and bool(first.ent_type_) and not lexicon.lemmas(first.lower_)
    return first.i > 0 and first.nbor(-1).text_with_ws in (", ", "that ")


def _ends_statement(slot: Slot, source: Source) -> bool:
    """The last item of a list, or the object of any preposition, with a pause after it."""
    head, phrase = slot.head, slot.phrase
    if head.dep_ not in ("conj", "pobj") or phrase.start <= source.sentence.tokens.start:
        return False
    before, after = phrase[0].nbor(-1), head.doc[phrase.end : phrase.end + 1]
    opened = before == head.head if head.dep_ == "pobj" else before.lower_ in ("and", "or")
    if not (opened and before.whitespace_) or before.lower_ in ("than", "between", "per", "like"):
        return False
    listed = head.dep_ == "pobj" or slot.top.pos_ == head.pos_ and slot.top.head.lower_ != "between"
    ranged = before.lower_ == "to" and slot.sort in ("date", "number")
    return listed and not ranged and after.text in (".", "!", ";") and is_whole(slot, source)


def _after_verb(target: Target, source: Source) -> Tokens | None:
    """An object or a complement, or a preposition with its object, that comes after its verb."""
    slot, head = target.slot, target.slot.head
    owner = head.head.head if head.dep_ == "pobj" else head.head
    if head.i < target.verb.i or head.right_edge.tag_ == "POS" or owner.dep_ in ("amod", "prep"):
        return None
    # The false answer must not be left waiting for the rest: "drove the Celts ... out", "requiring X ... to".
    for last in {head.right_edge.i, *(up.right_edge.i for up in head.ancestors if up.i > target.verb.i)}:
        for word in head.doc[last + 1 : last + 2]:
            goes_on = word.pos_ in ("VERB", "AUX", "PART", "ADJ", "NOUN") or word.lower_ in _PARTICLES
            # "Is easy to use" and "went to Lyon to study" wait for nothing.
            if goes_on and not (word.tag_ == "TO" and (word.head.dep_ == "advcl" or head.dep_ == "acomp")):
                return None
            awaited = word.lower_ in ("as", "to", "into", "from") and word.pos_ == "ADP"
            if awaited and head.dep_ == "dobj" and word.head == owner:
                return None
    whole = governed_phrase(slot, source)
    of = next((child for child in head.rights if child.lower_ == "of" and child.i >= slot.phrase.end), None)
    if whole is None or of is None:
        return whole
    # "The north" means nothing without its "of France".
    longer = head.doc[whole.start : of.right_edge.i + 1]
    plain = not any(t.is_punct or t.is_space or t.pos_ in ("VERB", "AUX", "CCONJ") for t in longer)
    return longer if plain and source.passage.is_free(longer.start_char, longer.end_char) else None
