"""Synonym swaps."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache

from tta_edit.edits.edit import Edit
from tta_edit.english import lexicon
from tta_edit.english.analysis import Passage, Sentence, Token, span_of
from tta_edit.english.lexicon import Synonym
from tta_edit.english.terms import terms_of
from tta_edit.english.ties import is_personal
from tta_edit.kinds.base import Kind
from tta_edit.labels.examples import Question

PARTS_OF_SPEECH = ("NOUN", "VERB", "ADJ", "ADV")
_NAMING_WORDS = frozenset("call term name word dub phrase know".split())
#: These add a time or a place to any verb, so the verb's synonym need not list them.
_FREE_PREPOSITIONS = frozenset(
    "during after before since until throughout within near despite because between across while".split()
)
#: Nobody who writes a review or a post of their own doings chooses these.
_FORMAL_WORDS = frozenset(
    "employ numerous observe scarcely require obtain sufficient construct permit inform remark assist notion "
    "famed rapidly subsequently solely retain presently chiefly principally doubtless wholly thus deem "
    "consequently situated assert attempt costly contend state exceedingly".split()
)
#: And nobody chooses these for an article or a manual.
_CASUAL_WORDS = frozenset(
    "really terrific fantastic wonderful awesome lovely gorgeous comfy pricey handy speedy tough big bigger "
    "weird nice gripe maybe anyhow luckily get extra totally toss".split()
)
_TIMES_AND_PLACES = ("DATE", "TIME", "GPE", "LOC", "FAC")


class Swap(Kind):
    name = "swap"
    version = "4"
    keeps_meaning = True

    def candidates(self, passage: Passage) -> Iterator[Edit]:
        doc = passage.doc
        nouns = Counter(token.lemma_ for token in doc if token.pos_ == "NOUN")
        pairs = Counter((token.lower_, token.head.lemma_) for token in doc if token.dep_ == "amod")
        jarring = _FORMAL_WORDS if is_personal(doc) else _CASUAL_WORDS
        for sentence in (one for one in passage.sentences if one.editable):
            for token in (word for word in sentence.tokens if word.pos_ in PARTS_OF_SPEECH):
                listed = lexicon.synonyms(token.pos_).get(token.lemma_.lower(), ())
                options = [synonym for synonym in listed if synonym.lemma not in jarring]
                if options and _is_plain_word(token, sentence, passage) and not _is_term(token, nouns, pairs):
                    yield from _swaps(token, options, sentence, passage)

    def bears_on(self, edit: Edit, question: Question, context: str) -> bool:
        asked = terms_of(question.text).shares_word(terms_of(context[edit.start : edit.end]))
        return asked and super().bears_on(edit, question, context)


def _swaps(token: Token, options: list[Synonym], sentence: Sentence, passage: Passage) -> Iterator[Edit]:
    frames = frames_of(token)
    # A wrong tag shows as a form that the word's own lemma does not take.
    if lexicon.inflect(token.lemma_.lower(), token.tag_) != token.lower_:
        return
    for synonym in (one for one in options if frames <= one.frames):
        new, word = synonym.lemma, lexicon.inflect(synonym.lemma, token.tag_)
        if not word or (token.tag_ == "NNS" and word == new) or _is_taken(new, token, passage):
            continue
        (start, end), text = span_of(token), lexicon.copy_case(token.text, word)
        before = token.doc[max(0, token.i - (2 if token.i and token.nbor(-1).is_space else 1))]
        if before.lower_ in ("a", "an") and before.lower_ != lexicon.article(word):
            mended = lexicon.copy_case(token.text if token.is_upper else before.text, lexicon.article(word))
            start, text = before.idx, mended + passage.text[before.idx + len(before) : start] + text
        if passage.is_free(start, end):
            # More than one to a sentence, or one word twice, reads like a thesaurus.
            groups = (f"swap in {sentence.start}", f"swap to {new}")
            yield Edit("swap", start, end, text, features=_features(token, synonym, frames), groups=groups)


def _is_taken(new: str, token: Token, passage: Passage) -> bool:
    """Whether the text has the new word, or another that could become it: two things would share a name."""
    rivals = {new, *_words_for(token.pos_)[new]} - {token.lemma_.lower()}
    return any(not passage.vocabulary.isdisjoint(lexicon.inflections(rival)) for rival in rivals)


@cache
def _words_for(pos: str) -> dict[str, list[str]]:
    """For each synonym, the words that it can replace."""
    found = defaultdict(list)
    for word, synonyms in lexicon.synonyms(pos).items():
        for synonym in synonyms:
            found[synonym.lemma].append(word)
    return found


def _is_plain_word(token: Token, sentence: Sentence, passage: Passage) -> bool:
    """A whole word that is no part of a name, a date or an amount."""
    (start, end), tokens, text = span_of(token), sentence.tokens, passage.text
    if token.ent_type_ or not token.is_alpha or text[start - 1 : start].strip(" \t\r\n(—"):
        return False
    if text[end : end + 1].strip(" \t\r\n.,;:!?)—"):
        return False
    if token.is_lower or text[sentence.start : sentence.end].isupper():
        return True
    return token.i == tokens.start and token.is_title and len(tokens) > 1 and tokens[1].is_lower


def _is_term(token: Token, nouns: Counter[str], pairs: Counter[tuple[str, str]]) -> bool:
    """Whether the word belongs to an idiom or a technical term, where a synonym would not do."""
    if token.dep_ in ("compound", "nmod") or any(c.dep_ in ("compound", "prt") for c in token.children):
        return True
    # "So many" and "many took ship" take no other word.
    if token.lower_ == "many" and (token.dep_ != "amod" or token.n_lefts):
        return True
    phrase = token.head if token.dep_ == "amod" else token
    governor = phrase.head.head if phrase.head.lower_ == "as" else phrase.head
    if token.pos_ != "VERB" and phrase.dep_ in ("oprd", "appos", "pobj") and governor.lemma_ in _NAMING_WORDS:
        return True
    if token.dep_ == "amod":
        is_fixed = phrase.pos_ == "PROPN" or pairs[token.lower_, phrase.lemma_] > 1
        if is_fixed or any(child.dep_ == "compound" for child in phrase.lefts):
            return True
    if any(child.dep_ == "amod" and lexicon.is_classifier(child.lower_) for child in token.lefts):
        return True
    # A noun that comes back is the text's own term; a bare one after a preposition is an idiom.
    is_bare = token.tag_ == "NN" and token.head.i == token.i - 1 and not token.n_lefts
    if token.pos_ == "NOUN" and (nouns[token.lemma_] > 1 or is_bare):
        return True
    return not lexicon.fixed_terms().isdisjoint(_phrases_around(token))


def _phrases_around(token: Token) -> Iterator[str]:
    doc = token.doc
    for size in (2, 3, 4):
        for start in range(max(0, token.i - size + 1), min(token.i, len(doc) - size) + 1):
            words = [word.lower_ for word in doc[start : start + size]]
            # A verb's own preposition is checked as a frame instead.
            if (size, start, token.pos_, doc[start + 1].dep_) != (2, token.i, "VERB", "prep"):
                yield " ".join(words)
                yield " ".join([doc[start].lemma_.lower(), *words[1:]])
                yield " ".join([*words[:-1], doc[start + size - 1].lemma_.lower()])


def frames_of(token: Token) -> set[str]:
    """What the word governs. Its synonym must be able to govern the same."""
    frames = set()
    deps = {child.dep_ for child in token.children}
    is_participle = token.tag_ == "VBN" and "aux" not in deps
    transitive = is_participle or bool(deps & {"dobj", "nsubjpass", "auxpass", "agent"})
    for child in token.rights:
        infinitive = any(left.tag_ == "TO" for left in child.lefts)
        if child.dep_ == "prep" and (child.i == token.i + 1 or child.lower_ in ("as", "into")):
            setting = child.lower_ in ("in", "on", "at", "by") and any(
                noun.ent_type_ in _TIMES_AND_PLACES for noun in child.rights
            )
            if not setting and child.lower_ not in _FREE_PREPOSITIONS:
                frames.add("unto" if child.lower_ == "to" and token.pos_ == "VERB" else child.lower_)
        elif child.dep_ in ("xcomp", "ccomp", "acl") and infinitive:
            has_object = transitive or any(left.dep_ == "nsubj" for left in child.lefts)
            frames.add("oto" if token.pos_ == "VERB" and has_object else "to")
        elif child.dep_ == "xcomp":
            frames.add("ing")
        elif child.dep_ == "ccomp" or (child.dep_ == "acl" and child.left_edge.lower_ == "that"):
            frames.add("that")
        elif child.dep_ in ("dative", "oprd", "acomp", "attr"):
            frames.add(child.dep_)
    if token.pos_ == "NOUN":
        return frames - {"of"}
    if token.pos_ == "VERB":
        if token.dep_ == "amod":
            return {"amod"}
        if ("dobj" in deps and "oto" not in frames) or (transitive and not frames):
            frames.add("t")
        return frames or {"i"}
    return frames


def _features(token: Token, synonym: Synonym, frames: set[str]) -> tuple[str, ...]:
    lemma, doc = token.lemma_.lower(), token.doc
    before, after = doc[max(0, token.i - 1)], doc[min(len(doc) - 1, token.i + 1)]
    return (
        f"tag={token.tag_}",
        f"dep={token.dep_}",
        f"from={lemma}",
        f"pair={lemma}>{synonym.lemma}",
        f"to={synonym.lemma}",
        f"general={synonym.is_general} {token.pos_}",
        f"frames={token.pos_} {sorted(frames)}",
        f"use={lemma} {token.tag_} {token.dep_}",
        f"before={lemma} {before.lower_ if before.is_stop else before.tag_}",
        f"after={lemma} {after.lower_ if after.is_stop else after.tag_}",
    )
