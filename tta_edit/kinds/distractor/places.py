"""Where a distractor goes: beside its source, joined to it, or in the slot's own place."""

import re
from collections.abc import Iterable, Sequence

from tta_edit.english import lexicon
from tta_edit.english.analysis import Sentence, Token, Tokens
from tta_edit.english.discourse import POINTERS, PRONOUNS
from tta_edit.english.prose import follows_stop, has_stop
from tta_edit.english.slots import Slot
from tta_edit.kinds.distractor.people import is_person, names_somebody
from tta_edit.kinds.distractor.source import Source, Target, site
from tta_edit.kinds.offers import ABOUT_SOMEBODY, Filling, Offers, Place

_DEMONSTRATIVES = frozenset("this that these those such latter former there here".split())
_CONNECTIVES = (POINTERS - {"this", "these"}) | frozenset("and but or so yet rather both each".split())
_JOINTS = frozenset("while whereas although though but ; :".split())
#: A preposition after one of these is the end of a longer one, as in "such as" and "due to".
_HALF_PREPOSITIONS = frozenset(
    "such due according out because instead prior well up close next along spite rather".split()
)
_AMOUNTS = frozenset("lot bit couple plenty number ton kind sort part half rest bunch deal".split())
_PREPOSITIONS = frozenset(
    "in on at by to from for with of into as during under against after until since near through over "
    "between before within across around about throughout onto inside behind via upon".split()
)


def statement(
    form: str,
    source: Source,
    target: Target,
    fillings: Iterable[Filling],
    wordings: tuple[str, ...],
    *,
    links: Sequence[str],
    new_subject: bool = False,
) -> Offers:
    """Copies of the target's clause, as a sentence or joined to its source by one of `links`."""
    assert target.clause is not None
    features = (*target.clause_features, *[ABOUT_SOMEBODY] * names_somebody(target))
    # Two copies of a clause in one form would mostly contradict each other.
    shared = site(form, target, target.slot.phrase, features, [f"{form} of {target.clause.verb.i}"])
    places = _places(source, target, links, new_subject or target.in_subject)
    return Offers(shared, tuple(fillings), wordings, tuple(places))


def after_sentence(source: Source, index: int, name: str, frame: str) -> list[Place]:
    """The place after a sentence, if it has one. A last sentence with no full stop gets one."""
    passage = source.passage
    sentence, is_last = passage.sentences[index], index == len(passage.sentences) - 1
    if not passage.is_free(sentence.end, sentence.end + 1):
        return []
    if has_stop(sentence) and not passage.text[sentence.end : sentence.end + 1].strip():
        return [Place(name, sentence.end, f" {frame}", capital=True)]
    unclosed = is_last and sentence.tokens.text[-1].isalnum()
    return [Place(name, sentence.end, f". {frame}", capital=True)] * unclosed


def _places(source: Source, target: Target, links: Sequence[str], new_subject: bool) -> list[Place]:
    assert target.clause is not None
    sentence, sentences, index = source.sentence, source.passage.sentences, source.index
    passage = source.passage
    first, last = sentence.tokens[0], sentence.tokens[-1]
    brought = [target.slot.head] * (target.slot.width != "part") + [target.clause.noun] * new_subject
    following = sentences[index + 1 : index + 2]
    before = source.gaps[index] or not (_opens_with_link(sentence) or _is_captured(sentence, brought, source))
    before = before and not _needs_source(target, source) and _can_precede(source)
    at_end = source.gaps[index + 1] or not any(_is_captured(s, brought, source) for s in following)
    # After "the Bregenz mill", a sentence that says "the mill" would seem to mean that one.
    if new_subject:
        noun = target.clause.noun.lemma_
        before = before and noun not in sentence.definite_nouns
        at_end = at_end and all(noun not in s.definite_nouns for s in following)
    after = at_end and (source.gaps[index + 1] or not any(map(_opens_with_link, following)))
    plain = last.text in (".", "!") and not last.nbor(-1).text.endswith((".", "!"))
    plain = plain and passage.is_free(last.idx - 1, last.idx)
    joinable = plain and bool(links) and not any(token.lower_ in _JOINTS for token in sentence.tokens)

    def joined(name: str, at: int, frame: str) -> Place:
        """Asides overload a sentence, so it takes few."""
        return Place(name, at, frame, groups=(*sentence.aside_groups(at), f"joined to {index}"))

    places = [Place("-1", sentence.start, "{}. ", capital=True)] * before
    places += after_sentence(source, index, "1", "{}.") * after
    if joinable and at_end:
        places += [joined(f"after{link}", last.idx, f"{link} {{}}") for link in links]
    # Only a name keeps its capital when it no longer opens the sentence.
    named = (
        first.text == "I" or first.pos_ == "PROPN" and first.ent_type_ and not lexicon.lemmas(first.lower_)
    )
    if joinable and before and named and new_subject:
        opener = "While" if ", while" in links else "Although"
        places.append(joined("before", sentence.start, f"{opener} {{}}, "))
    # What is in brackets is no antecedent.
    return places or [joined("aside", last.idx, " ({})")] * (plain and last.nbor(-1).text != ")")


def _can_precede(source: Source) -> bool:
    """Whether a sentence put in front would part no question from its answer, nor a claim from its note."""
    sentence, passage = source.sentence, source.passage
    if not (sentence.tokens.text[0].isalnum() and passage.is_free(sentence.start, sentence.start + 1)):
        return False
    asked = source.index > 0 and passage.sentences[source.index - 1].tokens.text.endswith("?")
    return follows_stop(sentence, passage) and not asked


def _needs_source(target: Target, source: Source) -> bool:
    """Whether the copy has a word that points to something which only its source brings in."""
    assert target.clause is not None
    noun, root = target.clause.noun, source.sentence.tokens.root
    main = noun.head == root and noun.i < root.i
    for token in target.clause.tokens:
        points = token.lower_ in PRONOUNS or token.lower_ in POINTERS
        if points and not (main and (token == noun or token.dep_ == "poss" or source.personal)):
            return True
    return not main and target.clause.subject[0].text == "the" and noun.left_edge.lower_ in ("a", "an")


def _opens_with_link(sentence: Sentence) -> bool:
    """ "However" and "for example" answer the sentence just before."""
    first = sentence.tokens[0].lower_
    return first in _CONNECTIVES or any(
        t.lower_ in ("example", "instance", "result") for t in sentence.tokens[:3]
    )


def _is_captured(sentence: Sentence, brought: list[Token], source: Source) -> bool:
    """Whether a word of the sentence that points back could mean one of the nouns that a copy brings in."""
    words = source.pointers(sentence)
    # In a review, "this" is the thing in hand.
    if not words.isdisjoint(_DEMONSTRATIVES - {"this", "these"} if source.personal else _DEMONSTRATIVES):
        return True
    return any(not words.isdisjoint(_pronouns_for(noun, source.personal)) for noun in brought)


def _pronouns_for(noun: Token, personal: bool) -> tuple[str, ...]:
    if noun.pos_ in ("NUM", "ADJ") or noun.ent_type_ in ("DATE", "TIME", "QUANTITY", "MONEY", "PERCENT"):
        return ()
    # A review's "it" stays with its topic, unless a new subject or object takes over.
    if personal and noun.dep_ == "pobj":
        return ()
    if noun.tag_ in ("NNS", "NNPS") or noun.lower_ in ("they", "we"):
        return "they", "them", "their"
    return ("he", "him", "his", "she", "her") if is_person(noun) else ("it", "its")


def governed_phrase(slot: Slot, source: Source) -> Tokens | None:
    """The slot with its preposition, where a rival and a "but" can go in front of it."""
    head, phrase, doc = slot.head, slot.phrase, slot.head.doc
    top = head.head if head.dep_ == "pobj" else head
    if head.dep_ not in ("dobj", "attr", "oprd", "pobj", "acomp") or not is_plain(phrase):
        return None
    whole = doc[phrase.start - (top != head) : phrase.end]
    start = source.sentence.tokens.start
    if (
        whole.start <= start
        or top.head.i > top.i
        or not source.passage.is_free(whole.start_char - 1, whole.end_char)
    ):
        return None
    before, earlier = whole[0].nbor(-1), doc[start : whole.start].text
    if not before.whitespace_ or before.is_punct or before.pos_ in ("CCONJ", "SCONJ", "DET"):
        return None
    if before.pos_ == "ADV" and before.head != top.head:
        return None
    if earlier.count("(") > earlier.count(")") or before.lower_ in _HALF_PREPOSITIONS:
        return None
    # A long aside inside the subject leaves the reader waiting for the verb.
    if any("subj" in above.dep_ for above in head.ancestors):
        return None
    if top == head:
        return whole if before == head.head or before.dep_ in ("prt", "advmod", "dative") else None
    return whole if _opens_phrase(top, whole) else None


def is_plain(phrase: Tokens) -> bool:
    """Whether a noun's phrase is short, whole, and definite enough to set against another."""
    odd = ("no", "any", "such", "both", "either", "same", "only", "(", "all", "each", "every", "other", "too")
    if any(
        t.lower_ in odd or t.is_space or t.pos_ in ("SCONJ", "AUX") and t.lower_ != "than" for t in phrase
    ):
        return False
    return (
        len(phrase) <= 8
        and phrase[0].pos_ != "CCONJ"
        and phrase[0].ent_iob_ != "I"
        and phrase[-1].pos_ not in ("DET", "ADP", "CCONJ")
    )


def _opens_phrase(preposition: Token, whole: Tokens) -> bool:
    if preposition != whole[0] or preposition.text not in _PREPOSITIONS or preposition.ent_iob_ == "I":
        return False
    # "From 1851 to 1870" and "one of the mills" cannot be split.
    if preposition.n_lefts or preposition.n_rights > 1 or preposition.nbor(-1).pos_ == "ADP":
        return False
    owner = preposition.head
    if preposition.text == "to" and any(word.lower_ == "from" for word in owner.rights):
        return False
    if preposition.text == "of" and owner.pos_ != "VERB":
        counts = owner.lemma_ in _AMOUNTS and owner.left_edge.lower_ != "the"
        return owner.pos_ == "NOUN" and not counts and not owner.ent_type_
    return owner.pos_ in ("VERB", "AUX", "NOUN", "ADJ")


def changed_words(slot: Slot, source: Source) -> Tokens | None:
    """Where nothing else fits: "two [(not three)] hooks", or "(1368[, not 1350])"."""
    (start, end), text = slot.span, source.passage.text
    earlier, after = text[source.sentence.start : start], text[end : end + 2]
    if earlier.count("(") > earlier.count(")"):
        fits = earlier.endswith("(") and after[:1] == ")"
    else:
        fits = not earlier[-1:].strip() and bool(re.match(r" [a-z]|[,.;](?!\S)", after))
    fits = fits and source.passage.is_free(*edge(end))
    return slot.head.doc.char_span(start, end) if fits else None


def edge(offset: int) -> tuple[int, int]:
    return offset - 1, offset + 1


def is_whole(slot: Slot, source: Source) -> bool:
    """Whether the phrase is complete, outside brackets, and has room after it."""
    head, phrase, text = slot.head, slot.phrase, source.passage.text
    earlier, after = text[source.sentence.start : phrase.start_char], head.doc[phrase.end : phrase.end + 1]
    if not after or after.text in ("(", "'s", "’s", "'") or earlier.count("(") > earlier.count(")"):
        return False
    complete = head.right_edge.i < phrase.end or after.text in (",", "and", "or") and bool(head.conjuncts)
    spaced = phrase[-1].whitespace_ or after.text in (",", ".", ";", "!")
    free = source.passage.is_free(max(0, phrase.start_char - 1), phrase.end_char + 1)
    return (
        bool(complete and spaced) and free and is_plain(phrase) and head.dep_ not in ("poss", "nmod", "dep")
    )
