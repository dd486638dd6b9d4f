"""Noun phrases: what sort of thing they name, and which relative pronoun can follow one."""

from tta_edit.english import lexicon
from tta_edit.english.analysis import Token
from tta_edit.english.ties import FINITE, whole

_ARGUMENTS = ("nsubj", "nsubjpass", "dobj", "pobj", "attr")
_DEFINITE = frozenset("the this these my our".split())
_NOT_THINGS = frozenset("DATE TIME CARDINAL ORDINAL PERCENT MONEY QUANTITY NORP LANGUAGE".split())
#: These mean something else at each mention, or make an idiom.
_VAGUE = frozenset(
    "time way year day week month century period end rest fact case point part one ones lot number side top "
    "bottom front back middle kind type sort result reason use problem issue other same first last latter "
    "former majority term word name amount size level rate area place moment past future beginning start "
    "course whole order process form example idea question difference world people morning night bit".split()
)


def is_thing(head: Token) -> bool:
    """Whether the word heads a phrase that names someone or something."""
    return (
        head.pos_ in ("NOUN", "PROPN")
        and head.dep_ in _ARGUMENTS
        and head.is_alpha
        and head.ent_type_ not in _NOT_THINGS
        and head.lemma_.lower() not in _VAGUE
    )


def is_name(head: Token) -> bool:
    return head.pos_ == "PROPN" and head.text[0].isupper()


def is_definite(head: Token) -> bool:
    """Whether the phrase picks out one known thing, as "most mills" and "a mill" do not."""
    first = head.left_edge
    return first.lower_ in _DEFINITE or (is_name(head) and first.pos_ == "PROPN")


def is_plural(head: Token) -> bool:
    return head.tag_ in ("NNS", "NNPS")


def relative_pronoun(subject: Token) -> str:
    """The "who" or "which" of a clause that describes the subject. Empty if none fits, or in doubt."""
    if not _takes_clause(subject):
        return ""
    fields = [sense.lexname for sense in lexicon.wordnet().synsets(subject.lemma_, "n")]
    if not is_name(subject):
        if fields[:1] != ["noun.person"] and subject.lower_ not in ("troops", "men"):
            return "which" if fields else ""
        # To WordNet, a "processor" and a "DVD player" are people first of all.
        return "" if "noun.artifact" in fields or any(word.is_upper for word in subject.lefts) else "who"
    # The tagger takes many a brand for a person, and many a surname for a firm.
    is_person = any(token.text == subject.text and token.ent_type_ == "PERSON" for token in subject.doc)
    if subject.left_edge.lower_ in _DEFINITE:
        is_common = subject.is_upper or subject.left_edge.i < subject.i - 1 or lexicon.lemmas(subject.lower_)
        return "which" if is_common and not is_person and "noun.person" not in fields[:2] else ""
    namesakes = ["person.n.01" in classes for classes in lexicon.name_classes(subject.text)]
    gendered = any(token.lower_ in ("he", "she", "his", "her", "him") for token in subject.doc)
    if is_person:
        return "who" if gendered and (any(namesakes) or not namesakes) else ""
    if subject.ent_type_ == "GPE" and not gendered and not all(namesakes):
        return "which"
    ends_in_noun = subject.n_lefts and fields and fields[0] != "noun.person"
    is_known = subject.is_upper or namesakes or ends_in_noun
    return "which" if subject.ent_type_ and is_known and not any(namesakes) else ""


def _takes_clause(noun: Token) -> bool:
    """Whether a relative clause after the noun's phrase would describe it, and not narrow it down."""
    phrase = whole(noun)
    if not is_thing(noun) or len(phrase) > 14 or noun.conjuncts:
        return False
    if any(word.tag_ in (*FINITE, "JJS", "_SP") or (word.is_punct and word.text != "-") for word in phrase):
        return False
    owned = any(child.dep_ == "poss" for child in noun.lefts)
    generic = phrase[0] == noun and noun.pos_ == "NOUN"
    return (is_definite(noun) or owned or generic) and (phrase[-1] == noun or noun.nbor().dep_ == "prep")
