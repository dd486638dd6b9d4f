"""Corrections: a false answer takes the true one's place, and a later sentence puts it right.

"Savery patented a pump in 1712. (Correction: 1698, not 1712.)" It copies no clause, so it suits any slot.
"""

from collections.abc import Iterator

from tta_edit.english import lexicon
from tta_edit.english.analysis import Tokens
from tta_edit.english.render import words_of
from tta_edit.english.slots import Slot
from tta_edit.kinds.distractor.form import Mistake
from tta_edit.kinds.distractor.places import after_sentence
from tta_edit.kinds.distractor.retraction import Retraction
from tta_edit.kinds.distractor.source import Source, Target
from tta_edit.kinds.offers import Filling, Lifts, Place, wordings

_MOST_TOKENS = 12


class Correction(Mistake):
    name = "correction"
    version = "2"
    hinted_by = Retraction.hinted_by

    def candidates(self, source: Source) -> Iterator[Lifts]:
        places = tuple(_places(source))
        for target in source.targets if places else ():
            if target.foil_is_slur:
                continue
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
        holds = start <= slot.span[0] and slot.span[1] <= end and len(words) <= _MOST_TOKENS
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
