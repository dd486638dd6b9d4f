"""What the head that judges a statement knows about how it was made. A rename calls for a new fit."""

from collections.abc import Iterator, Sequence

from tta_edit.english import lexicon
from tta_edit.english.standins import Option
from tta_edit.kinds.distractor.addsent.answers import Found, answering_words, type_of, wanted
from tta_edit.kinds.distractor.addsent.questions import Asked


def traits(asked: Asked, topic: Sequence[Option], found: Found, foil: Option) -> tuple[str, ...]:
    return *_of_question(asked), *_of_topic(asked, topic), *_of_answer(asked, topic, found, foil)


def _of_question(asked: Asked) -> Iterator[str]:
    doc = asked.phrase.doc
    misspelt = any(t.is_lower and t.is_alpha and not (t.is_stop or lexicon.lemmas(t.lower_)) for t in doc)
    yield f"asks={_shape(asked)}"
    yield f"noun={asked.sought}"
    yield f"fronted={asked.fronted} lead={bool(len(asked.lead))}"
    yield f"length={min(len(doc) // 4, 5)}"
    yield f"phrase={min(len(asked.phrase), 5)}"
    yield f"verb={doc[:].root.lemma_}"
    yield f"verbs={min(sum(word.pos_ == 'VERB' for word in doc), 3)}"
    yield f"misspelt={misspelt}"
    yield from dict.fromkeys(f"has={word.dep_}" for word in doc)


def _of_topic(asked: Asked, topic: Sequence[Option]) -> Iterator[str]:
    first = topic[0]
    old = asked.phrase.doc.char_span(*first.changes[-1].span, alignment_mode="expand")
    yield from dict.fromkeys(f"topic={option.sort}" for option in topic)
    yield f"topic is common={bool(first.source)}"
    yield f"topic source={first.source} {first.sort if first.source else ''}"
    yield f"topic role={old[-1].dep_} {bool(first.source)}"
    if old[-1].is_lower:
        yield f"topic field={lexicon.noun_field(old[-1].lemma_)} {bool(first.source)}"
        yield f"topic loses words={len(old) > 1}"


def _of_answer(asked: Asked, topic: Sequence[Option], found: Found, foil: Option) -> Iterator[str]:
    slot, standing = found.slot, found.traits[0]
    words = answering_words(slot, asked)
    yield from (f"{standing} {trait}" for trait in found.traits)
    yield f"asks={_shape(asked)} {standing}"
    yield f"asks={_shape(asked)} {type_of(words)}"
    yield f"asks={_shape(asked)} {type_of(words)} {asked.phrase.doc[:].root.lemma_ == 'be'}"
    yield f"common words={bool(foil.source) + bool(topic[0].source)}"
    yield f"wants={wanted(asked)[0]} {foil.sort}"
    yield f"foil is common={bool(foil.source)} {standing}"
    yield f"foil source={foil.source} {slot.width}"
    yield "foil is guess=False"  # The head was fitted with this trait, so its scores rest on it.
    yield f"stock={'stock' in found.traits} {asked.noun and lexicon.noun_field(asked.noun)}"
    yield f"foil is abstract={slot.is_abstract}"
    yield f"answer={slot.head.tag_} {slot.top.dep_}"
    maker, root = f"{'stock' in found.traits} {slot.head.pos_} {bool(foil.source)}", asked.phrase.root
    yield f"made={maker} {_shape(asked)}"
    yield f"made={maker} {root.dep_} {root.head.lemma_}"
    yield f"made={maker} {asked.sought and lexicon.noun_field(asked.sought)} {bool(asked.noun)}"
    yield f"made={maker} {bool(asked.noun)} be={asked.phrase.doc[:].root.lemma_ == 'be'}"
    yield f"answer length={min(len(words), 5)}"


def _shape(asked: Asked) -> str:
    return f"{asked.word} {asked.noun if asked.word == 'how' else bool(asked.noun)}"
