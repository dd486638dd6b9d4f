"""Pronouns, negations and other words that tie one stretch of text to another."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from tta_edit.english import lexicon
from tta_edit.english.analysis import Token, Tokens
from tta_edit.english.discourse import family, is_pointer
from tta_edit.english.verbatim import verbatim_mask

NEGATIONS = frozenset(
    "not n't n’t nt never no none nothing nobody neither nor cannot hardly barely scarcely rarely "
    "seldom".split()
)
FIRST_PERSON = frozenset("i my me we our".split())
_TIMES = ("DATE", "TIME")
_NEED_NO_INTRODUCTION = ("GPE", "NORP", "LANGUAGE", "DATE")
SUBJECTS = ("nsubj", "nsubjpass", "expl")
FINITE = ("VBD", "VBZ", "VBP", "MD")


def subject_of(verb: Token) -> Token:
    """The verb's own subject, or None."""
    return next((child for child in verb.lefts if child.dep_ in SUBJECTS), None)


def whole(head: Token) -> Tokens:
    return head.doc[head.left_edge.i : head.right_edge.i + 1]


def is_negative(words: Iterable[Token]) -> bool:
    return any(word.lower_ in NEGATIONS or word.lower_ in ("without", "few", "only") for word in words)


def auxiliaries(verb: Token) -> list[Token]:
    return [child for child in verb.lefts if child.dep_ in ("aux", "auxpass")]


def finite_part(verb: Token) -> Token:
    """The word that would carry the verb's tense: "has" in "has been built"."""
    return (*auxiliaries(verb), verb)[0]


def tense_of(verb: Token) -> str | None:
    return next((word.tag_ for word in (*auxiliaries(verb), verb) if word.tag_ in FINITE), None)


def is_person(noun: Token) -> bool:
    if noun.pos_ == "PRON":
        return noun.lower_ in ("he", "she", "i", "we")
    if noun.pos_ == "PROPN":
        return noun.ent_type_ == "PERSON"
    return lexicon.noun_field(noun.lemma_.lower()) == "person"


def may_mean(pronoun: str, noun: Token) -> bool:
    """Whether the pronoun could refer to the noun. It errs towards yes, since the tagger often errs."""
    if noun.pos_ not in ("NOUN", "PROPN") or noun.dep_ == "compound" or noun.ent_type_ in _TIMES:
        return False
    plural = noun.tag_.endswith("S")
    if pronoun == "they":
        group = noun.ent_type_ == "ORG" or lexicon.noun_field(noun.lemma_.lower()) == "group"
        return plural or group or bool(noun.conjuncts)
    if pronoun == "it":
        return not plural
    return not plural and (noun.pos_ == "PROPN" or is_person(noun))


def points_back(word: Token) -> bool:
    """Whether a word other than a personal pronoun needs something said earlier."""
    following = word.nbor().lower_ if word.i + 1 < len(word.doc) else ""
    if word.lower_ == "former":
        is_definite = word.head.left_edge.lower_ == "the" and word.head.pos_ != "PROPN"
        return is_definite or word.left_edge.lower_ == "the"
    if word.lower_ in ("one", "ones", "both", "each", "either", "neither", "some", "many", "most", "all"):
        return word.dep_ in (*SUBJECTS, "dobj", "pobj", "attr") and not word.n_rights
    if word.lower_ == "well":
        return word.i > 0 and word.nbor(-1).lower_ == "as" and following != "as"
    if word.lower_ == "so":
        return word.head.pos_ not in ("ADJ", "ADV")
    if word.lower_ == "too":
        return word.head != word.doc[min(word.i + 1, len(word.doc) - 1)]
    return is_pointer(word) and f"{word.lower_} {following}" not in ("such as", "those who", "those with")


def taken_as_known(words: Iterable[Token]) -> set[str]:
    """Names, subjects, and nouns after "the". Any other noun may as well be a first mention."""
    return {
        word.lemma_.lower()
        for word in words
        if (word.pos_ == "PROPN" and word.ent_type_ not in _NEED_NO_INTRODUCTION)
        or (word.pos_ == "NOUN" and (word.dep_ in SUBJECTS or word.left_edge.lower_ == "the"))
    }


def _is_pronoun(word: Token) -> bool:
    """The tagger takes the numeral of "Bohemund I" for one."""
    return word.pos_ == "PRON" and not (word.text == "I" and word.i and word.nbor(-1).pos_ == "PROPN")


@lru_cache(maxsize=4)
def is_personal(doc: Tokens) -> bool:
    """Whether the writer says "I" outside quotations, as in a review. Textbooks say "we" too."""
    pronouns = (word for word in doc if word.lower_ in ("i", "my", "me") and _is_pronoun(word))
    starts = [word.idx for word in pronouns if word.dep_ not in ("nummod", "appos", "compound")]
    quoted = verbatim_mask(doc.text) if starts else bytearray()
    return not all(quoted[start] for start in starts)


def _is_at_hand(word: Token) -> bool:
    """For a personal text: "this" before a thing that can be held."""
    points = word.lower_ in ("this", "these") and word.dep_ == "det"
    return points and lexicon.noun_field(word.head.lemma_) == "artifact"


def are_tied(earlier: Sequence[Token], later: Sequence[Token]) -> bool:
    """Whether two parts of one sentence would be misread in the other order."""
    before, after = ({name for word in part if (name := family(word))} for part in (earlier, later))
    for pronoun in after:
        stop = next((word.i for word in earlier if family(word) == pronoun), later[0].i)
        if any(may_mean(pronoun, noun) for noun in earlier if noun.i < stop):
            return True
    # A pronoun that looked to an earlier sentence would find a nearer noun.
    if any(may_mean(name, noun) for name in before - after for noun in later if noun.dep_ in SUBJECTS):
        return True
    compares = any(word.tag_ in ("JJR", "RBR") for word in later) and all(w.lower_ != "than" for w in later)
    if compares or any(_is_clipped(word) for word in later):
        return True
    if any(points_back(word) and not (_is_at_hand(word) and is_personal(word.doc)) for word in later):
        return True
    return bool({word.lemma_.lower() for word in earlier if _is_first_mention(word)} & taken_as_known(later))


def _is_first_mention(noun: Token) -> bool:
    if noun.pos_ == "PROPN":
        return noun.n_lefts + noun.n_rights > 0
    return noun.pos_ == "NOUN" and (noun.left_edge.lower_ != "the" or len(whole(noun)) > 2)


def _is_clipped(verb: Token) -> bool:
    """Whether it leaves out what the clause before it said, as in "... and Ada did"."""
    helper = verb.lemma_ in ("be", "do", "have") or verb.tag_ in ("MD", "TO")
    completed = any(child.dep_ not in ("punct", "neg", "advmod", "cc", "conj") for child in verb.rights)
    return helper and not completed and (verb.head.i < verb.i or verb.dep_ not in ("aux", "auxpass"))
