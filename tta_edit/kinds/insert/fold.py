"""Folds: of two neighbouring sentences or clauses, one becomes a relative clause of the other."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise

from tta_edit.edits.edit import Edit, Run, Span
from tta_edit.english.analysis import Passage, Sentence, Token, Tokens
from tta_edit.english.antecedents import link_to_subject
from tta_edit.english.discourse import POINTERS
from tta_edit.english.noun_phrases import relative_pronoun
from tta_edit.english.ties import FINITE, SUBJECTS, finite_part, subject_of, whole

_Layout = tuple[Run, ...]
_Names = tuple[str, ...]

_MOST_TOKENS, _MOST_INSIDE = 70, 30
#: A mark or a word with which a second main clause may begin.
_BREAK = re.compile(r"[;:—–!?]|--|- |\.\.| \. |, so ")
_SUBORDINATE = ("ccomp", "advcl", "relcl", "csubj", "acl", "pcomp")
_FRONTED = POINTERS | {",", "in", "addition"}
#: These may still open the main clause, once the statement before it has become a relative one.
_STILL_FIT = frozenset("later then other also subsequently eventually".split())


def size(name: str, count: int) -> str:
    """An insert's feature for a count."""
    return f"{name}={bisect_left((0, 1, 2, 4, 7, 11, 16, 24, 36), count)}"


def sentence_folds(passage: Passage, informal: bool) -> Iterator[Edit]:
    """ "The mill was built in 1851. It closed." becomes "The mill, which was built in 1851, closed." """
    predicates = [_predicate(sentence, passage) for sentence in passage.sentences]
    for (first, earlier), (second, later) in pairwise(zip(passage.sentences, predicates, strict=True)):
        if earlier is None or later is None or not _can_join(first, second, passage):
            continue
        if not _can_go_inside(earlier) or _has(earlier, "also"):
            continue
        noun, subject = subject_of(first.tokens.root), subject_of(second.tokens.root)
        pronoun = relative_pronoun(noun)
        link = link_to_subject(subject, noun, pronoun, earlier, informal) if pronoun else ""
        if not link or any(word.lower_ in POINTERS - _STILL_FIT for word in later[:3]):
            continue
        features = (
            "fold=subject",
            f"link={link}",
            f"pronoun={pronoun}",
            f"informal={informal}",
            f"has who={_has(first.tokens, 'who')}",
            f"dep={noun.dep_}",
            f"label={noun.ent_type_}",
            f"first verb={first.tokens.root.tag_} {first.tokens.root.lemma_ == 'be'}",
            f"second verb={subject.head.tag_} {subject.head.lemma_ == 'be'}",
            size("first", len(first.tokens)),
            size("second", len(second.tokens)),
            size("commas", passage.text.count(",", first.start, second.end)),
            size("clauses", len(_other_verbs(later, subject.head))),
            size("nouns", sum(word.pos_ in ("NOUN", "PROPN") for word in first.tokens)),
        )
        asides = first.aside_groups(first.start) + first.aside_groups(first.end)
        groups = (first.order_group, second.order_group, *asides, *second.aside_groups(second.start))
        rest = whole(subject).end_char
        layout = _relative_clause(noun, pronoun, (first.end - 1, rest))
        yield _fold(passage.text, (first.start, first.end), rest, layout, features, groups)


def clause_folds(passage: Passage, informal: bool) -> Iterator[Edit]:
    """ "The mill is old and has a wheel" becomes "The mill, which is old, has a wheel"."""
    for sentence in passage.sentences:
        tokens, root = sentence.tokens, sentence.tokens.root
        joined = [child for child in root.rights if child.dep_ in ("cc", "conj")]
        if not sentence.statement or [child.dep_ for child in joined] != ["cc", "conj"]:
            continue
        (conjunction, verb), noun = joined, subject_of(root)
        if noun is None or not _shares_subject(conjunction, verb):
            continue
        # A fronted time or place would no longer reach into the relative clause.
        phrase = whole(noun)
        if any(word.lower_ not in _FRONTED for word in passage.doc[tokens.start : phrase.start]):
            continue
        has_comma = conjunction.nbor(-1).text == ","
        said = passage.doc[phrase.end : conjunction.i - has_comma]
        # In "A, B, and C", the first two would be left with no "and".
        if not _is_background(said, root) or (has_comma and "," in said.text):
            continue
        start, cut, rest = phrase.start_char, said.end_char, conjunction.idx + len(conjunction)
        free = passage.is_free(start, phrase.end_char + 1) and passage.is_free(cut, rest + 1)
        if not free or not (pronoun := relative_pronoun(noun)):
            continue
        features = (
            "fold=first clause",
            "link=shared",
            f"pronoun={pronoun}",
            f"informal={informal}",
            f"bare={said[-1].i == root.i + 1}",
            f"label={noun.ent_type_}",
            f"first verb={root.tag_} {root.lemma_ == 'be'}",
            f"second verb={finite_part(verb).tag_} {verb.lemma_ == 'be'}",
            f"before={said[-1].tag_} {has_comma}",
            size("first", len(said)),
            size("second", tokens.end - finite_part(verb).i),
            size("commas", tokens.text.count(",")),
        )
        groups = (sentence.order_group, *sentence.aside_groups(start), *sentence.aside_groups(cut))
        layout = _relative_clause(noun, pronoun, (cut, rest))
        yield _fold(passage.text, (start, cut), rest, layout, features, groups)


def _fold(text: str, moved: Span, to: int, layout: _Layout, features: _Names, groups: _Names) -> Edit:
    text, groups = text[slice(*moved)], tuple(dict.fromkeys(groups))
    return Edit("insert", *moved, text, to, form="fold", features=features, groups=groups, layout=layout)


def _relative_clause(noun: Token, pronoun: str, dropped: Span) -> _Layout:
    """The layout that puts the pronoun after the noun's phrase, and a comma in place of `dropped`."""
    start, end = whole(noun).start_char, whole(noun).end_char
    return Run(start, end), Run(end, end, f", {pronoun}"), Run(end, dropped[0]), Run(*dropped, ",")


def _has(tokens: Tokens, words: str) -> bool:
    return not {token.lower_ for token in tokens}.isdisjoint(words.split())


def _can_join(first: Sentence, second: Sentence, passage: Passage) -> bool:
    return (
        passage.text[first.end - 1 : second.start] in (". ", ".  ")
        and len(first.tokens) + len(second.tokens) <= _MOST_TOKENS
        and passage.is_free(first.end - 2, second.start)
        and not any(word.is_space or word.lower_ == "which" for word in first.tokens)
    )


def _predicate(sentence: Sentence, passage: Passage) -> Tokens | None:
    """What lies between the subject and the full stop, if the sentence is one clause that opens with that."""
    tokens, subject = sentence.tokens, subject_of(sentence.tokens.root)
    if not sentence.statement or subject is None or subject.left_edge != tokens[0] or tokens[-1].text != ".":
        return None
    said = passage.doc[whole(subject).end : tokens.end - 1]
    edges = (sentence.start, said.start_char + 1), (said.end_char, sentence.end)
    return said if all(passage.is_free(*one) for one in edges) and _is_predicate(said, tokens.root) else None


def _is_predicate(said: Tokens, verb: Token) -> bool:
    """Whether the words open with the finite verb, and have no second main clause joined on."""
    finite = finite_part(verb)
    if len(said) < 2 or finite.tag_ not in FINITE or finite != said[1 if said[0].pos_ == "ADV" else 0]:
        return False
    if not said[0].nbor(-1).whitespace_ or _BREAK.search(said.text) or any(word.is_space for word in said):
        return False
    return all(other.dep_ in _SUBORDINATE and not _is_spliced(other) for other in _other_verbs(said, verb))


def _other_verbs(said: Tokens, verb: Token) -> list[Token]:
    """The verbs that have a subject of their own."""
    return [token.head for token in said if token.dep_ in SUBJECTS and token.head != verb]


def _is_spliced(verb: Token) -> bool:
    first = verb.left_edge
    return first.lower_ == "so" or (verb.dep_ == "ccomp" and first.nbor(-1).text == ",")


def _can_go_inside(said: Tokens) -> bool:
    """Whether a predicate is short and plain enough to stand between a subject and its verb."""
    # In a relative clause, a connective no longer ties the statement to its neighbour.
    text, plain = said.text, not _has(said, "too however therefore thus which who")
    return plain and len(said) <= _MOST_INSIDE and text.count(",") < 2 and text.count("(") == text.count(")")


def _shares_subject(conjunction: Token, verb: Token) -> bool:
    """Whether "and" brings in a second finite verb, which takes only its subject from the first."""
    doc, first, second = verb.doc, finite_part(verb.head), finite_part(verb)
    if conjunction.text != "and" or subject_of(verb) or second.tag_ not in FINITE or not verb.n_rights:
        return False
    if doc[conjunction.i + 1 : second.i].text not in ("", "also", "later", "then", "now", "still", "soon"):
        return False
    # In "was built and opened in May", the second verb needs the first one's "was".
    borrows = first != verb.head and second == verb and verb.pos_ != "AUX" and verb.tag_ != "VBZ"
    # In "the meanings and uses", "uses" may be taken for a verb.
    is_noun = (verb.tag_, verb.pos_, verb.nbor(-2).tag_) == ("VBZ", "VERB", "NNS")
    return not (borrows or is_noun or {first.tag_, second.tag_} == {"VBZ", "VBP"})


def _is_background(said: Tokens, verb: Token) -> bool:
    """Whether the first of two predicates can become a relative clause."""
    if not _is_predicate(said, verb) or said[-1].i <= verb.i or _has(said, "both either only but"):
        return False
    # A short step of a story is no background to the next step.
    is_step = verb.tag_ == "VBD" and verb.pos_ == "VERB" and len(said) <= 3
    # The second verb may belong with a verb further in: "said that it grew and paid well".
    nested = _other_verbs(said, verb) or any(child.dep_ == "ccomp" for child in verb.children)
    joined = any(word.dep_ == "cc" and word.head.pos_ in ("VERB", "AUX") for word in said)
    return _can_go_inside(said) and not (is_step or nested or joined)
