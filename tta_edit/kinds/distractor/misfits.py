"""Signs that a false answer does not fit where the true one stood. The judge knows them by name."""

from tta_edit.edits.edit import Change
from tta_edit.english import lexicon
from tta_edit.english.clauses import Clause
from tta_edit.english.render import render
from tta_edit.english.slots import CONCRETE, Slot
from tta_edit.english.standins import Option

#: Nouns with several common senses, whose rivals suit only one.
_MANY_SENSES = frozenset(
    "system device product model unit machine player fan site house party line record market facility "
    "structure area route engine body head hand finger mouth edge tip top bottom side center iron glass "
    "rock chip card table spring seal cell school field power stream station team game source dish "
    "feature plant board key band bar court network channel cap bus mail library program club home "
    "population culture law right day boat pan piece material base ground paper press store "
    "water ice egg mill room".split()
)
_TAKE_NO_ADJECTIVE = frozenset("work do run fit go clean perform cook hold keep come".split())
_PRAISE = frozenset(
    "great nice good perfect wonderful excellent handy fair solid amazing lovely fine new modern "
    "previous".split()
)
_DEGREES = frozenset("more most less least as brand".split())
_FRACTIONS = frozenset("third thirds quarter quarters fifth fifths".split())


class Swap:
    """One change of a false answer: the old words, the last of them, and the words on either side."""

    def __init__(self, change: Change, slot: Slot) -> None:
        doc = slot.head.doc
        self.old, self.new = doc.char_span(*change.span, alignment_mode="expand"), change.new
        self.word = word = self.old[-1]
        self.before = doc[max(0, self.old.start - 1) : self.old.start].text.lower()
        self.after = doc[self.old.end : self.old.end + 1].text.lower()
        #: Whether it puts one ordinary noun or adjective for another.
        self.is_common = self.new.islower() and word.pos_ in ("NOUN", "ADJ") and not word.like_num
        self.is_noun = self.is_common and word.pos_ == "NOUN"
        self.is_name = self.new[0].isupper() and word.text[0].isupper()


def misfits(foil: Option, slot: Slot) -> list[str]:
    """The names of the signs that any of the false answer's changes shows."""
    signs = [_signs(Swap(change, slot)) for change in foil.changes]
    return [name for name in signs[0] if any(shown[name] for shown in signs)]


def _signs(swap: Swap) -> dict[str, bool]:
    word = swap.word
    is_abstract = swap.is_noun and lexicon.noun_field(word.lemma_.lower()) not in CONCRETE
    return {
        "is_no_name": _is_no_name(swap),
        "heads_a_title": _heads_a_title(swap),
        # A name with no final "s" takes the place of "Thales'".
        "strands_an_apostrophe": swap.after in ("'", "’") and not swap.new.endswith("s"),
        "breaks_a_figure": _breaks_a_figure(swap),
        "breaks_a_term": _breaks_a_term(swap),
        "is_bound_adjective": _is_bound_adjective(swap),
        "has_many_senses": swap.is_noun and word.lemma_.lower() in _MANY_SENSES,
        "is_tied_abstraction": is_abstract and _is_tied(swap),
        "is_abstract": is_abstract,
        # With "drab" for "nice" or "old" for "new", a copy contradicts its source.
        "is_a_verdict": swap.is_common and word.dep_ == "amod" and word.lower_ in _PRAISE,
        # Neither word of "water boiler" is free to change.
        "is_in_a_compound": swap.is_noun and any(old.dep_ in ("compound", "nmod") for old in swap.old),
    }


def spoils_copy(foil: Option, slot: Slot, clause: Clause) -> bool:
    """Whether the clause would make no sense with this false answer, away from the true one."""
    swaps = [Swap(change, slot) for change in foil.changes]
    copy = " ".join(render(words, foil.changes) for words in (clause.subject, clause.rest))
    keeps_old_name = any(swap.is_name and swap.word.text in copy for swap in swaps)
    # A year that stays may fall on the wrong side of one that moves.
    moved = {any(year in swap.old for swap in swaps) for year in clause.tokens if year.shape_ == "dddd"}
    return keeps_old_name or len(moved) > 1 or _is_aside(slot, clause, swaps[0]) or bool(misfits(foil, slot))


def spoils_assertion(foil: Option, slot: Slot) -> bool:
    """Whether it needs something to mark it as false, as "a block of tea" or "over the days" would."""
    nouns = (swap for change in foil.changes if (swap := Swap(change, slot)).is_noun)
    return any(swap.after == "of" or lexicon.noun_field(swap.word.lemma_) == "time" for swap in nouns)


def _is_aside(slot: Slot, clause: Clause, swap: Swap) -> bool:
    """The slot only explains or vouches for another phrase, or comes from a list deep in the clause."""
    head, governor = slot.head, slot.top.head
    if head.dep_ == "conj" and head.head not in clause.tokens and governor != clause.verb:
        return swap.is_common or governor.lower_ == "of"
    explains = head.dep_ in ("appos", "dep", "nmod") and slot.sort != "person"
    return explains or governor.head.lower_ == "according"


def _is_no_name(swap: Swap) -> bool:
    """A shouted word, a letter, or a common word that only opens its sentence."""
    word = swap.word
    if not swap.is_name or len(swap.old) > 1:
        return False
    if len(word) == 1 or word.text in ("II", "III", "IV", "Internet"):
        return True
    shouted = word.is_upper and (len(word) > 2 or not word.ent_type_)
    return bool((shouted or word.is_sent_start and not word.ent_type_) and lexicon.lemmas(word.lower_))


def _heads_a_title(swap: Swap) -> bool:
    """The "Board" of "Board of Directors" says what sort of thing it is."""
    placed = swap.after in ("of", "for") or swap.before in ("'s", "'", "an", "this")
    if not (placed and swap.is_name and len(swap.old) == 1):
        return False
    return bool(lexicon.lemmas(swap.word.lower_)) and not lexicon.lemmas(swap.new.lower())


def _breaks_a_term(swap: Swap) -> bool:
    """The old word is half of a fixed term, such as "brand new" or "stainless steel"."""
    pairs = {f"{swap.word.lower_} {after}" for after in (swap.after, swap.after.removesuffix("s"))}
    if swap.before not in ("a", "the"):
        pairs.add(f"{swap.before} {swap.old[0].lower_}")
    return swap.is_common and not lexicon.fixed_terms().isdisjoint(pairs)


def _is_bound_adjective(swap: Swap) -> bool:
    """Few other adjectives fit in "works great", "razor sharp", "most powerful" or "new to baking"."""
    word = swap.word
    if not swap.is_common or word.pos_ != "ADJ":
        return False
    if swap.before in _DEGREES or any(child.dep_ == "npadvmod" for child in word.lefts):
        return True
    is_manner = word.dep_ in ("dobj", "attr", "oprd") or word.head.lemma_ in _TAKE_NO_ADJECTIVE
    is_bound = swap.after == "to" or any(child.dep_ in ("xcomp", "ccomp") for child in word.rights)
    return word.dep_ != "amod" and (is_manner or is_bound and word.lower_ not in ("easy", "difficult"))


def _breaks_a_figure(swap: Swap) -> bool:
    """It would give "eleven quarters", "the third and only" or "at tenth glance"."""
    if swap.word.lower_ in ("first", "second"):
        return swap.before in ("at", "in") or swap.after in ("and", "in")
    return swap.word.like_num and swap.after in _FRACTIONS


def _is_tied(swap: Swap) -> bool:
    """The noun takes its sense from its modifiers, or from what it is said of."""
    word = swap.word
    return len(swap.old) > 1 or word.dep_ == "attr" or any(c.dep_ in ("prep", "acl") for c in word.rights)
