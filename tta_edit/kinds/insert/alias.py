"""Aliases: a later, shorter mention of a person or a thing gets back the words of the first."""

from collections import defaultdict
from collections.abc import Iterator

from tta_edit.edits.edit import Edit
from tta_edit.english import lexicon
from tta_edit.english.analysis import Passage, Token, Tokens
from tta_edit.english.assertion import is_asserted
from tta_edit.english.discourse import POINTERS
from tta_edit.english.noun_phrases import is_name, is_plural, is_thing
from tta_edit.kinds.insert.fold import size

_MOST_MENTIONS = 3
#: A name that comes back within this many tokens was only just given in full.
_JUST_SAID = 6
_OF_A_TOWN = frozenset("citizen resident people town city".split())
_TITLES = frozenset("King Queen Emperor Empress President General Pope Admiral Senator Governor".split())
#: These modifiers hold only at the first mention.
_PASSING = frozenset(
    "certain various different particular single second third fourth fifth sixth comprehensive "
    "original only own entire whole possible potential existing remaining "
    "likely similar separate numerous multiple previous next following new good great important major main "
    "significant total specific current recent old early late ordinary typical common "
    "quality favorite replacement size piece".split()
)


def aliases(passage: Passage, informal: bool) -> Iterator[Edit]:
    mentions: dict[str, list[Token]] = defaultdict(list)
    for token in passage.doc:
        if token.is_alpha and not token.is_stop:
            mentions[token.lower_].append(token)
    for same in (same for same in mentions.values() if len(same) > 1):
        for shape, found in (("full name", _full_names(same)), ("modifier", _modified(same, informal))):
            for mention, words in found:
                yield from _alias(passage, shape, mention, words, informal)


def _alias(passage: Passage, shape: str, mention: Token, words: Tokens, informal: bool) -> Iterator[Edit]:
    """The edit that repeats the earlier `words` before `mention`, unless its sentence has them."""
    here, there = passage.sentence_of(mention), passage.sentence_of(words[0])
    at, origin = mention.idx, (words.start_char, words.end_char)
    free = here.editable and passage.is_free(at - 1, at + 1) and passage.is_free(*origin)
    if not free or any(word.lower_ == words[-1].lower_ for word in here.tokens):
        return
    features = (
        f"alias={shape}",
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


def _modified(same: list[Token], informal: bool) -> Iterator[tuple[Token, Tokens]]:
    """Each later "the rod", with the "shower" of the first, for as long as there is no other rod."""
    nouns = [word for word in same if word.pos_ in ("NOUN", "PROPN") and word.dep_ != "compound"]
    if len(nouns) < 2 or not (modifiers := _modifiers(first := nouns[0], informal)) or not _is_real(first):
        return
    # A reviewer's "this pitcher" is the one reviewed, whichever came before.
    is_another = informal and first.left_edge.lower_ not in ("this", "these") and first.sent.start > 0
    determiners = ("the", "my", "our") if is_another else ("the", "my", "our", "this", "these")
    for later in nouns[1 : _MOST_MENTIONS + 1]:
        if later.doc[later.i - len(modifiers) : later.i].text.lower() == modifiers.text.lower():
            continue
        if not _is_bare(later, determiners):
            return
        if later.text == first.text:
            yield later, modifiers


def _is_bare(noun: Token, determiners: tuple[str, ...]) -> bool:
    """Whether only its determiner says which one is meant."""
    narrowed = any(child.dep_ in ("prep", "relcl", "acl", "appos") for child in noun.rights)
    continues = noun.doc[noun.i + 1 : noun.i + 2].text in ("of", "-", "that", "(")
    # "The Philippines" is a whole name, of which "the Southern Philippines" is a part.
    is_whole = noun.is_title and (noun.ent_type_ in ("GPE", "LOC") or is_plural(noun))
    determined = noun.left_edge.lower_ in determiners and noun.left_edge.i == noun.i - 1
    return determined and is_thing(noun) and not (narrowed or continues or is_whole)


def _modifiers(noun: Token, informal: bool) -> Tokens | None:
    """The words just before the noun that tell its sort, if they can be copied on their own."""
    doc, start = noun.doc, noun.i
    while start > noun.left_edge.i and _classifies(doc[start - 1], informal):
        start -= 1
    words, before = doc[start : noun.i], doc[max(start - 1, 0)]
    if not 0 < len(words) < 5 or not before.whitespace_ or noun.conjuncts:
        return None
    torn = any(not start <= linked.i <= noun.i for word in words for linked in (word.head, *word.children))
    # "A 5th wheel trailer" is no "wheel trailer".
    numbered = before.like_num and before.lower_.endswith("th")
    # A capital that only opens the sentence cannot be copied.
    capital = words[0].is_sent_start and lexicon.lemmas(words[0].lower_)
    return None if torn or numbered or capital else words


def _classifies(word: Token, informal: bool) -> bool:
    """A reviewer's adjectives mostly praise or blame, so only their nouns count."""
    if word.lower_ in _PASSING:
        return False
    if word.dep_ == "compound":
        return word.tag_ in ("NN", "NNP", "NNPS")
    is_adjective = word.dep_ == "amod" and word.tag_ in ("JJ", "VBN", "VBG")
    return is_adjective and not (informal or word.is_stop or word.lower_ in POINTERS)


def _is_real(noun: Token) -> bool:
    """Whether "a steel pan" is one thing that exists, and not one wished for or compared with."""
    opener = noun.left_edge.lower_
    # "The water" is seldom the same water.
    if not is_thing(noun) or lexicon.noun_field(noun.lemma_.lower()) == "substance":
        return False
    if noun.head.lower_ in ("like", "than", "as", "unlike"):
        return False
    if opener not in ("a", "an", "my", "our"):
        return opener not in ("every", "each", "any", "no", "another", "other")
    verb = next((above for above in noun.ancestors if above.pos_ in ("VERB", "AUX")), None)
    earlier = any(word.lower_ in ("old", "previous", "last", "other") for word in noun.lefts)
    sought = verb is None or verb.lemma_ in ("need", "replace", "look", "use") or not is_asserted(verb)
    return not (earlier or sought or noun.head.lower_ in ("for", "without", "to", "of"))
