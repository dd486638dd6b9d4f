"""Aliases: a surname gets back the first names or the title that the text gave it earlier."""

from collections import defaultdict
from collections.abc import Iterator

from tta_edit.edits.edit import Edit
from tta_edit.english import lexicon
from tta_edit.english.analysis import Passage, Token, Tokens
from tta_edit.english.noun_phrases import is_name
from tta_edit.kinds.insert.fold import size

_MOST_MENTIONS = 3
#: A name that comes back within this many tokens was only just given in full.
_JUST_SAID = 6
_OF_A_TOWN = frozenset("citizen resident people town city".split())
_TITLES = frozenset("King Queen Emperor Empress President General Pope Admiral Senator Governor".split())


def aliases(passage: Passage, informal: bool) -> Iterator[Edit]:
    mentions: dict[str, list[Token]] = defaultdict(list)
    for token in passage.doc:
        if token.is_alpha and not token.is_stop:
            mentions[token.lower_].append(token)
    for same in (same for same in mentions.values() if len(same) > 1):
        for mention, words in _full_names(same):
            yield from _alias(passage, mention, words, informal)


def _alias(passage: Passage, mention: Token, words: Tokens, informal: bool) -> Iterator[Edit]:
    """The edit that repeats the earlier `words` before `mention`, unless its sentence has them."""
    here, there = passage.sentence_of(mention), passage.sentence_of(words[0])
    at, origin = mention.idx, (words.start_char, words.end_char)
    free = here.editable and passage.is_free(at - 1, at + 1) and passage.is_free(*origin)
    if not free or any(word.lower_ == words[-1].lower_ for word in here.tokens):
        return
    features = (
        "alias=full name",
        f"informal={informal}",
        f"dep={mention.dep_}",
        f"label={mention.ent_type_}",
        f"opens={mention.left_edge.lower_ if mention.left_edge.is_stop else ''}",
        f"origin dep={words.root.dep_} {words.root.head.dep_}",
        f"capitals={words[-1].is_title} {mention.is_title}",
        f"last word={words[-1].tag_}",
        size("added", len(words)),
        size("gap", here.number - there.number),
    )
    groups = (f"about {mention.lower_}", there.order_group, here.order_group)
    yield Edit("insert", at, at, f"{words} ", form="alias", origin=origin, features=features, groups=groups)


def _full_names(same: list[Token]) -> Iterator[tuple[Token, Tokens]]:
    """Each later "Savery", with the "Thomas" of the first."""
    first, *others = same
    given = _given_names(first) if any(word.ent_type_ == "PERSON" for word in same) else None
    if given is None or any(map(_is_place, others)):
        return
    bare = [word for word in others if word.doc[word.i - len(given) : word.i].text != given.text]
    # Any second full name, or a plural, shows a family.
    if all(map(_stands_alone, bare)):
        yield from ((word, given) for word in bare[:_MOST_MENTIONS] if word.i - first.i > _JUST_SAID)


def _given_names(surname: Token) -> Tokens | None:
    """The first names or the title that come before the word."""
    name = next((ent for ent in surname.sent.ents if ent.end == surname.i + 1), None)
    if name is None or name.root != surname:
        return None
    before = surname.doc[max(0, name.start - 1) : name.start]
    if len(name) == 1 and before.text in _TITLES and before[0].n_lefts == 0:
        name = surname.doc[before.start : name.end]
    elif before.text.istitle() and not before[0].is_stop and not lexicon.lemmas(before.text.lower()):
        return None  # The entity has missed a part of the name.
    has_article = surname.left_edge.pos_ == "DET" and surname.left_edge.i == name.start - 1
    return name[:-1] if 1 < len(name) < 5 and all(map(is_name, name)) and not has_article else None


def _stands_alone(name: Token) -> bool:
    """Whether the word is a whole name, with no title, article or second part."""
    beside = name.doc[max(0, name.i - 1) : name.i + 2]
    joined = any(t != name and (t.pos_ in ("PROPN", "NUM") or t.text == "-") for t in beside)
    return is_name(name) and not name.n_lefts and not joined and name.dep_ not in ("compound", "nmod", "amod")


def _is_place(name: Token) -> bool:
    """A town may bear its founder's surname."""
    dwellers = name.head.lower_ == "of" and name.head.head.lemma_ in _OF_A_TOWN
    return dwellers or (name.ent_type_ == "GPE" and name.head.lower_ in ("in", "near"))
