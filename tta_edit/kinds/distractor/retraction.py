"""Distractors that put a false answer in the true one's place, and then take it back.

They work because readers trust position over sense. They copy no clause, so they suit nearly any slot.
"""

import re
from collections.abc import Iterator

from tta_edit.edits.edit import Edit
from tta_edit.english import lexicon
from tta_edit.english.analysis import Tokens
from tta_edit.english.render import words_of
from tta_edit.english.slots import Slot
from tta_edit.kinds.distractor.form import Mistake
from tta_edit.kinds.distractor.places import (
    after_sentence,
    governed_phrase,
    in_line,
    is_in_the_open,
    is_whole,
)
from tta_edit.kinds.distractor.source import Source, Target
from tta_edit.kinds.offers import Filling, Lifts, Offers, Place, wordings

_PARTICLES = ("out", "off", "up", "down", "away", "back")
_LONGEST_COPY = 9
_LONGEST_CORRECTION = 12


class Retraction(Mistake):
    """Writes "The mill opened [in 1836, it was first thought, but in fact] in 1851"."""

    name = "retraction"
    version = "7"
    hinted_by = Mistake.hinted_by | {"also", "some"}

    def candidates(self, source: Source) -> Iterator[Offers]:
        for target in source.retractable:
            seen = set()
            for spot, copied, suited in _spots(target, source):
                if copied is not None and len(copied) <= _LONGEST_COPY and copied.start not in seen:
                    seen.add(copied.start)
                    yield in_line(self.name, source, target, copied, suited, spot)

    def cost(self, edit: Edit, source: str) -> dict[str, int]:
        """A reader can learn its few wordings, so it has a limit of its own."""
        price = super().cost(edit, source)
        return {**price, "retractions": price["growth"]}


def _spots(target: Target, source: Source) -> Iterator[tuple[str, Tokens | None, tuple[str, ...]]]:
    """Each spot's name, the words that a retraction there would copy and go in front of, and its wordings."""
    slot, head = target.slot, target.slot.head
    slips = any_wording = wordings(Retraction.name, "slip", source.register)
    if target.is_asserted:
        # Nobody needs telling what they did themselves.
        others = target.clause is not None and target.clause.noun.lower_ not in ("i", "we")
        facts = (source.register, *["others"] * others, *target.facts)
        any_wording += wordings(Retraction.name, "claim", *facts)

    yield "governed", _after_verb(target, source), any_wording
    if _ends_statement(slot, source):
        yield "last", slot.phrase, any_wording if head.dep_ == "pobj" else slips
    yield "slip", _slip(slot, source), slips


def _slip(slot: Slot, source: Source) -> Tokens | None:
    """An object, a figure or a modifier that a slip can precede: "with [three, or rather] two hooks"."""
    words: Tokens | None = None
    if slot.head.dep_ in ("pobj", "dobj", "attr") and slot.width != "part" and is_whole(slot, source):
        words = slot.phrase
    elif slot.width == "part" or slot.sort == "number":
        has_room = re.match(r" [a-z]|[,.;](?!\S)", source.passage.text[slot.span[1] : slot.span[1] + 2])
        words = slot.head.doc.char_span(*slot.span) if has_room else None
    if words is None or words.start <= source.sentence.tokens.start:
        return None
    before = words[0].nbor(-1)
    # An article would have to suit both words, and a range or a comparison would take in both.
    tied = before.lower_ in ("a", "an", "than", "between", "per", "like") or before.like_num
    ranged = slot.sort in ("date", "number") and before.lower_ in ("from", "to", "and", "or")
    return words if before.whitespace_ and not (tied or ranged) and is_in_the_open(words, source) else None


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


class Correction(Mistake):
    """Writes "Savery patented a pump in 1712. (Correction: 1698, not 1712.)"."""

    name = "correction"
    version = "3"
    hinted_by = Retraction.hinted_by

    def candidates(self, source: Source) -> Iterator[Lifts]:
        places = tuple(_places(source))
        for target in source.retractable if places else ():
            for words in _extents(target.slot, source):
                facts, opens = _facts(target, words), words.start_char == source.sentence.start
                # A phrase that keeps its opening capital gives one to its false twin.
                copies = target.in_place(words, capital="inner" not in facts)
                fillings = tuple(one for one in copies if _suits_article(one, words))
                changed = source.passage.text[slice(*target.slot.span)]
                features = (
                    f"extent={min(len(words), 8)} {'plain' in facts}",
                    f"kept words={min(5, len(words) - len(changed.split()))}",
                    f"extent opens={words[0].pos_} {opens}",
                    f"tail={min(6, (source.sentence.tokens.end - words.end + 3) // 5)}",
                )
                shared = target.site(self.name, words, features, [f"in place of {target.slot.head.i}"])
                yield Lifts(shared, fillings, wordings(self.name, source.register, *facts), places, opens)


def _extents(slot: Slot, source: Source) -> Iterator[Tokens]:
    """The changed words and ever longer phrases around them, since an answer must move as a whole."""
    doc, sentence, text = slot.head.doc, source.sentence.tokens, source.passage.text
    changed = doc.char_span(*slot.span, alignment_mode="expand")
    edges = [(changed.start, changed.end), (slot.phrase.start, slot.phrase.end)]
    for word in (slot.head, *slot.head.ancestors):
        # What follows a verb can answer a question without the verb's subject.
        is_verb = word.pos_ in ("VERB", "AUX")
        if is_verb and word.i > slot.head.i:
            break
        start = word.i if is_verb else word.left_edge.i
        edges += [(start, slot.phrase.end)] * (word.dep_ == "prep") + [(start, word.right_edge.i + 1)]
    trimmed = (
        _without_marks(doc[max(start, sentence.start) : min(end, sentence.end)]) for start, end in edges
    )
    for words in {(words.start, words.end): words for words in trimmed if words}.values():
        start, end = words.start_char, words.end_char
        holds = start <= slot.span[0] and slot.span[1] <= end and len(words) <= _LONGEST_CORRECTION
        apart = not text[start - 1 : start].strip(" \n(") and not text[end : end + 1].strip(" \n.,;:!?)'’")
        whole = words.text.count("(") == words.text.count(")") and not any(t.is_space for t in words)
        if holds and apart and whole and not _cuts_name(words) and source.passage.is_free(start, end):
            yield words


def _cuts_name(words: Tokens) -> bool:
    """Whether the words end inside a name, as "World Trade" does in "World Trade Center"."""
    after = words.doc[words.end : words.end + 1]
    return any(word.ent_iob_ == "I" and word.is_title and words[-1].text[0].isupper() for word in after)


def _without_marks(words: Tokens) -> Tokens:
    solid = [word.i for word in words if word.text not in ",;:.!?—–-" and not word.is_space]
    return words.doc[solid[0] : solid[-1] + 1] if solid else words[:0]


def _suits_article(filling: Filling, words: Tokens) -> bool:
    before = words.doc[max(0, words.start - 1) : words.start].text.lower()
    return before not in ("a", "an") or before == lexicon.article(filling.fields["false"])


def _facts(target: Target, words: Tokens) -> tuple[str, ...]:
    plain = not any(word.pos_ in ("VERB", "AUX", "CCONJ", "SCONJ") or word.text in ",;:(" for word in words)
    inner = words_of(words[:1])[0].text == words[0].text
    figure = "figure" in target.facts and len(words) == 1 and words[0].like_num
    return "slot", *["plain"] * plain, *["inner"] * inner, *["figure"] * figure


def _places(source: Source) -> Iterator[Place]:
    """After its own sentence or the next. What is in brackets parts no pronoun from its noun."""
    index, sentences = source.index, source.passage.sentences
    yield from after_sentence(source, index, "(1)", "({})")
    if source.gaps[index + 1]:
        yield from after_sentence(source, index, "1", "{}")
    for following in sentences[index + 1 : index + 2]:
        if "\n" not in source.passage.text[source.sentence.start : following.end]:
            yield from after_sentence(source, index + 1, "(2)", "({})")
