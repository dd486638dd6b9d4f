"""Signs that a stand-in does not fit where its source word stood."""

from tta_edit.english import lexicon
from tta_edit.english.slots import CONCRETE
from tta_edit.kinds.distractor.flaws.draft import Swap

#: Nouns with several common senses, whose rivals suit only one.
_MANY_SENSES = frozenset(
    "system device product model unit machine player fan site house party line record market facility "
    "structure area route engine body head hand finger mouth edge tip top bottom side center iron glass "
    "rock chip card table spring seal cell school field power stream station team game source dish "
    "feature plant board key band bar court network channel cap bus mail library program club home "
    "population culture law right day boat pan piece material base ground paper press store "
    "water ice egg mill room".split()
)
_MEASURES = frozenset("cup pot block slice piece glass bowl loaf bottle pound ounce gallon".split())
_TAKE_NO_ADJECTIVE = frozenset("work do run fit go clean perform cook hold keep come".split())
_VERDICTS = frozenset(
    "great nice good perfect wonderful excellent handy fair solid amazing lovely fine "
    "new modern previous".split()
)
_DEGREES = frozenset("more most less least as brand".split())
_FRACTIONS = frozenset("third thirds quarter quarters fifth fifths".split())


def _neighbours(swap: Swap) -> tuple[str, str]:
    doc = swap.word.doc
    before, after = doc[max(0, swap.old.start - 1) : swap.old.start], doc[swap.old.end : swap.old.end + 1]
    return before.text.lower(), after.text.lower()


def is_no_name(swap: Swap) -> bool:
    """A shouted word, a letter, or a common word that only opens its sentence."""
    word = swap.word
    if not swap.is_name or len(swap.old) > 1:
        return False
    if len(word) == 1 or word.text in ("II", "III", "IV", "Internet"):
        return True
    shouted = word.is_upper and (len(word) > 2 or not word.ent_type_)
    return bool((shouted or word.is_sent_start and not word.ent_type_) and lexicon.lemmas(word.lower_))


def heads_a_title(swap: Swap) -> bool:
    """The "Board" of "Board of Directors" says what sort of thing it is."""
    word, (before, after) = swap.word, _neighbours(swap)
    placed = after in ("of", "for") or before in ("'s", "'", "an", "this")
    if not (placed and swap.is_name and len(swap.old) == 1):
        return False
    return bool(lexicon.lemmas(word.lower_)) and not lexicon.lemmas(swap.new.lower())


def breaks_a_term(swap: Swap) -> bool:
    """ "Brand new", "hands down", "stainless steel"."""
    if not swap.is_common:
        return False
    (before, after), terms = _neighbours(swap), lexicon.fixed_terms()
    if before == "own" and swap.word.head.lower_ == "in":
        return True
    if before not in ("a", "the") and f"{before} {swap.old[0].lower_}" in terms:
        return True
    return f"{swap.word.lower_} {after}" in terms or f"{swap.word.lower_} {after.removesuffix('s')}" in terms


def is_bound_adjective(swap: Swap) -> bool:
    """ "Works great", "razor sharp", "most powerful" and "new to baking" allow few other adjectives."""
    word, (before, after) = swap.word, _neighbours(swap)
    if not swap.is_common or word.pos_ != "ADJ":
        return False
    if before in _DEGREES or any(child.dep_ == "npadvmod" for child in word.lefts):
        return True
    if word.dep_ == "amod":
        return False
    if word.dep_ in ("dobj", "attr", "oprd") or word.head.lemma_ in _TAKE_NO_ADJECTIVE:
        return True
    bound = after == "to" or any(child.dep_ in ("xcomp", "ccomp") for child in word.rights)
    return bound and word.lower_ not in ("easy", "difficult")


def breaks_a_figure(swap: Swap) -> bool:
    """ "Eleven quarters", "the third and only", or "at tenth glance"."""
    word, (before, after) = swap.word, _neighbours(swap)
    if word.lower_ in ("first", "second"):
        return before in ("at", "in") or after in ("and", "in")
    return word.like_num and after in _FRACTIONS


def strands_an_apostrophe(swap: Swap) -> bool:
    """A name with no final "s" in the place of "Thales'"."""
    after = swap.word.doc[swap.old.end : swap.old.end + 1]
    return after.text in ("'", "’") and not swap.new.endswith("s")


def has_many_senses(swap: Swap) -> bool:
    return swap.is_noun and swap.word.lemma_.lower() in _MANY_SENSES


def is_abstract(swap: Swap) -> bool:
    return swap.is_noun and lexicon.noun_field(swap.word.lemma_.lower()) not in CONCRETE


def is_tied_abstraction(swap: Swap) -> bool:
    """An abstract noun takes its sense from its modifiers, or from what it is said of."""
    word = swap.word
    tied = len(swap.old) > 1 or word.dep_ == "attr" or any(c.dep_ in ("prep", "acl") for c in word.rights)
    return tied and is_abstract(swap)


def is_a_verdict(swap: Swap) -> bool:
    """With "drab" for "nice" or "old" for "new", a copy quarrels with its source."""
    return swap.is_common and swap.word.dep_ == "amod" and swap.word.lower_ in _VERDICTS


def is_counted_out(swap: Swap) -> bool:
    """Either noun of "a block of cheese" limits the other."""
    holder = swap.word.head
    measured = holder.lower_ == "of" and holder.head.lemma_ in _MEASURES
    return swap.is_noun and (measured or _neighbours(swap)[1] == "of")


def is_in_a_compound(swap: Swap) -> bool:
    """Neither word of "water boiler" is free to change."""
    return swap.is_noun and any(word.dep_ in ("compound", "nmod") for word in swap.old)


def is_a_period(swap: Swap) -> bool:
    """ "Over the years" and "in his final year" have no twins with "day"."""
    word = swap.word
    counted = any(child.dep_ == "nummod" for child in word.lefts)
    return swap.is_noun and not counted and lexicon.noun_field(word.lemma_) == "time"


#: Faults wherever the stand-in is used, and not just mentioned.
MISFITS = (
    is_no_name,
    heads_a_title,
    strands_an_apostrophe,
    breaks_a_figure,
    breaks_a_term,
    is_bound_adjective,
    has_many_senses,
    is_tied_abstraction,
)
#: Faults in a copy, where the true word is not at hand to show what is meant.
MISFITS_IN_A_COPY = (is_abstract, is_a_verdict, is_in_a_compound)
#: Faults in a copy that nothing marks as false.
MISFITS_IN_A_CLAIM = (is_counted_out, is_a_period)
