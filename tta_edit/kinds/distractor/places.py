"""Where a distractor goes: beside its source, joined to it, or in the slot's own place."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise

from tta_edit.english import discourse
from tta_edit.english.analysis import Sentence, Token, Tokens
from tta_edit.english.clauses import Clause
from tta_edit.english.render import render
from tta_edit.english.slots import Slot
from tta_edit.english.ties import is_person
from tta_edit.kinds.distractor.source import Source, Target
from tta_edit.kinds.offers import ABOUT_SOMEBODY, Filling, Offers, Place

_CONNECTIVES = discourse.POINTERS.union("and but or so yet rather both each".split()) - {"this", "these"}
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
_INDEFINITE = frozenset("no any such both either same only ( all each every other too".split())
_backward_words = lru_cache(maxsize=4)(discourse.backward_words)


def copies(target: Target, **fields: str) -> list[Filling]:
    """The target's clause with each false answer, whole and in parts, beside the form's own `fields`."""
    assert target.clause is not None
    verbs, fillings = " ".join(target.clause.verbs), []
    for foil in target.copy_foils:
        subject, rest = render(target.clause.subject, foil.changes), render(target.clause.rest, foil.changes)
        parts = {"subject": subject, "verbs": verbs, "rest": rest, "clause": f"{subject} {verbs} {rest}"}
        fillings.append(target.filling(foil, (), (), **parts, **fields))
    return fillings


def statement(
    form: str,
    source: Source,
    target: Target,
    fillings: Iterable[Filling],
    wordings: tuple[str, ...],
    links: Sequence[str],
    new_subject: bool = False,
) -> Offers:
    """Offer copies of the target's clause, as a sentence or joined to its source by one of `links`."""
    clause = target.clause
    assert clause is not None
    kept = sum(not token.is_stop and not token.is_punct for token in clause.tokens)
    cuts = sum(after.i != before.i + 1 for before, after in pairwise(clause.tokens))
    features = (
        f"clause={clause.verb.dep_}",
        f"verb={clause.verb.lemma_}",
        f"subject={clause.noun.tag_} {target.in_subject}",
        f"kept={min(kept, 8)}",
        f"cuts={min(cuts, 4)} nested={target.verb != clause.verb}",
        f"ends={clause.tokens[-1].tag_}",
        *[ABOUT_SOMEBODY] * target.names_somebody,
    )
    # Two copies of a clause in one form would mostly contradict each other.
    site = target.site(form, target.slot.phrase, features, [f"{form} of {clause.verb.i}"])
    places = _places(source, target, links, new_subject or target.in_subject)
    return Offers(site, tuple(fillings), wordings, tuple(places))


def in_line(
    form: str, source: Source, target: Target, copied: Tokens, wordings: tuple[str, ...], spot: str
) -> Offers:
    """Offer false versions of the `copied` words just before them."""
    slot, sentence = target.slot, source.sentence
    after = slot.head.doc[slot.phrase.end : slot.phrase.end + 1]
    features = (
        f"spot={form} {spot}",
        f"governor={target.verb.lemma_}",
        f"depth={min(6, sum(1 for _ in slot.head.ancestors))}",
        f"tail={min(4, (slot.head.right_edge.i + 3 - slot.phrase.end) // 3)}",
        f"next={after[0].tag_ if after else ''}",
        f"sentence length={min(6, len(sentence.tokens) // 10)}",
    )
    at = copied.start_char
    groups = (*sentence.aside_groups(at), f"in place of {slot.head.i}")
    site, fillings = target.site(form, slot.phrase, features, groups), tuple(target.in_place(copied))
    return Offers(site, fillings, wordings, (Place("in", at, capital=at == sentence.start),))


def after_sentence(source: Source, index: int, name: str, frame: str) -> list[Place]:
    """The place after a sentence, if it has one. A last sentence with no full stop gets one."""
    passage = source.passage
    sentence, is_last = passage.sentences[index], index == len(passage.sentences) - 1
    if not passage.is_free(sentence.end, sentence.end + 1):
        return []
    if discourse.has_stop(sentence) and not passage.text[sentence.end : sentence.end + 1].strip():
        return [Place(name, sentence.end, f" {frame}", capital=True)]
    unclosed = is_last and sentence.tokens.text[-1].isalnum()
    return [Place(name, sentence.end, f". {frame}", capital=True)] * unclosed


def _places(source: Source, target: Target, links: Sequence[str], new_subject: bool) -> list[Place]:
    """The places for a copy where it would part no pronoun or connective from what that refers to."""
    sentence, index, clause = source.sentence, source.index, target.clause
    assert clause is not None
    nouns = [target.slot.head] * (target.slot.width != "part") + [clause.noun] * new_subject
    following = source.passage.sentences[index + 1 : index + 2]

    def misleads(reader: Sentence, gap: int) -> bool:
        # After "the Bregenz mill", a sentence that says "the mill" would seem to mean that one.
        is_renamed = new_subject and clause.noun.lemma_ in reader.definite_nouns
        return is_renamed or not source.gaps[gap] and _is_captured(reader, nouns, source.personal)

    places = []
    is_linked = not source.gaps[index] and _opens_with_link(sentence)
    if not (is_linked or misleads(sentence, index) or _needs_source(clause, source)) and _can_precede(source):
        places.append(Place("-1", sentence.start, "{}. ", capital=True))
    at_end = not any(misleads(one, index + 1) for one in following)
    if at_end and (source.gaps[index + 1] or not any(map(_opens_with_link, following))):
        places += after_sentence(source, index, "1", "{}.")
    last = sentence.tokens[-1]
    has_plain_stop = last.text in (".", "!") and not last.nbor(-1).text.endswith((".", "!"))
    if not (has_plain_stop and source.passage.is_free(last.idx - 1, last.idx)):
        return places
    # These groups keep a sentence from being overloaded with asides.
    groups = (*sentence.aside_groups(last.idx), f"joined to {index}")
    if at_end and not any(token.lower_ in _JOINTS for token in sentence.tokens):
        places += [Place(f"after{link}", last.idx, f"{link} {{}}", groups=groups) for link in links]
    # No pronoun refers to what is in brackets.
    return places or [Place("aside", last.idx, " ({})", groups=groups)] * (last.nbor(-1).text != ")")


def _can_precede(source: Source) -> bool:
    """Whether a sentence put in front would part no question from its answer, nor a claim from its note."""
    sentence, passage = source.sentence, source.passage
    is_reply = passage.text[: sentence.start].rstrip().endswith("?")
    opens = sentence.tokens.text[0].isalnum() and passage.is_free(sentence.start, sentence.start + 1)
    return opens and discourse.follows_stop(sentence, passage) and not is_reply


def _needs_source(clause: Clause, source: Source) -> bool:
    """Whether the copy has a word that points to something which only its source brings in."""
    noun, root = clause.noun, source.sentence.tokens.root
    main = noun.head == root and noun.i < root.i
    for token in clause.tokens:
        points = token.lower_ in discourse.PRONOUNS or token.lower_ in discourse.POINTERS
        if points and not (main and (token == noun or token.dep_ == "poss" or source.personal)):
            return True
    return not main and clause.subject[0].text == "the" and noun.left_edge.lower_ in ("a", "an")


def _opens_with_link(sentence: Sentence) -> bool:
    """Whether it opens with a "however" or a "for example", which answers the sentence just before."""
    is_example = any(word.lower_ in ("example", "instance", "result") for word in sentence.tokens[:3])
    return is_example or sentence.tokens[0].lower_ in _CONNECTIVES


def _is_captured(sentence: Sentence, nouns: list[Token], personal: bool) -> bool:
    """Whether a word of the sentence that points back could mean one of the nouns that a copy brings in."""
    # In a review, "this" is the thing in hand.
    pointers = discourse.DEMONSTRATIVES - {"this", "these"} if personal else discourse.DEMONSTRATIVES
    pronouns = {pronoun for noun in nouns for pronoun in _pronouns_for(noun, personal)}
    return not _backward_words(sentence).isdisjoint(pointers | pronouns)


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
    head, phrase = slot.head, slot.phrase
    top = head.head if head.dep_ == "pobj" else head
    if head.dep_ not in ("dobj", "attr", "oprd", "pobj", "acomp") or top.head > top or not _is_plain(phrase):
        return None
    whole = head.doc[phrase.start - (top != head) : phrase.end]
    if whole.start <= source.sentence.tokens.start or not is_in_the_open(whole, source):
        return None
    before = whole[0].nbor(-1)
    is_tied = before.pos_ in ("CCONJ", "SCONJ", "DET") or before.pos_ == "ADV" and before.head != top.head
    if is_tied or not before.whitespace_ or before.is_punct or before.lower_ in _HALF_PREPOSITIONS:
        return None
    # A long aside inside the subject leaves the reader waiting for the verb.
    if any("subj" in above.dep_ for above in head.ancestors):
        return None
    if top == head:
        return whole if before == head.head or before.dep_ in ("prt", "advmod", "dative") else None
    return whole if _opens_phrase(top, whole) else None


def is_whole(slot: Slot, source: Source) -> bool:
    """Whether the phrase is complete, outside brackets, and has room after it."""
    head, phrase = slot.head, slot.phrase
    after = head.doc[phrase.end : phrase.end + 1]
    if not after or after.text in ("(", "'s", "’s", "'") or head.dep_ in ("poss", "nmod", "dep"):
        return False
    complete = head.right_edge.i < phrase.end or after.text in (",", "and", "or") and head.conjuncts
    spaced = phrase[-1].whitespace_ or after.text in (",", ".", ";", "!")
    return bool(complete and spaced) and _is_plain(phrase) and is_in_the_open(phrase, source)


def is_in_the_open(words: Tokens, source: Source) -> bool:
    """Whether the words are outside brackets, and neither in nor beside a quotation or code."""
    earlier = source.passage.text[source.sentence.start : words.start_char]
    is_free = source.passage.is_free(max(0, words.start_char - 1), words.end_char + 1)
    return is_free and earlier.count("(") <= earlier.count(")")


def _is_plain(phrase: Tokens) -> bool:
    """Whether a noun's phrase is short, whole, and definite enough to set against another."""
    is_odd = any(w.lower_ in _INDEFINITE or w.is_space or w.pos_ in ("SCONJ", "AUX") for w in phrase)
    is_cut = phrase[0].ent_iob_ == "I" or phrase[-1].pos_ in ("DET", "ADP", "CCONJ")
    return len(phrase) <= 8 and not (is_odd or is_cut)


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
