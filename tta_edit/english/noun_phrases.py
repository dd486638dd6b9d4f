"""Noun phrases: their extent, what sort of thing they name, and where a clause may follow one."""

from tta_edit.english import lexicon
from tta_edit.english.analysis import Passage, Token, Tokens
from tta_edit.english.ties import is_pronoun

SUBJECTS = ("nsubj", "nsubjpass")
_ARGUMENTS = (*SUBJECTS, "dobj", "pobj", "attr")
_KIN = frozenset("mother father sister brother daughter grandmother grandfather emperor author".split())
_DEFINITE = frozenset("the this these my our".split())
_NOT_THINGS = frozenset("DATE TIME CARDINAL ORDINAL PERCENT MONEY QUANTITY NORP LANGUAGE".split())
#: These mean something else at each mention, or make an idiom.
_VAGUE = frozenset(
    "time way year day week month century period end rest fact case point part one ones lot number side top "
    "bottom front back middle kind type sort result reason use problem issue other same first last latter "
    "former majority term word name amount size level rate area place moment past future beginning start "
    "course whole order process form example idea question difference world people morning night bit".split()
)


def phrase_of(head: Token) -> Tokens:
    return head.doc[head.left_edge.i : head.right_edge.i + 1]


def core_of(head: Token) -> Tokens:
    """The phrase without what follows its noun."""
    return head.doc[head.left_edge.i : head.i + 1]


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


def is_first_person(passage: Passage) -> bool:
    return any(
        word.lower_ in ("i", "my", "me", "you", "your") and passage.is_free(word.idx, word.idx + 1)
        for word in filter(is_pronoun, passage.doc)
    )


def relative_pronoun(head: Token) -> str | None:
    """ "who" or "which", or None where the passage leaves it in doubt."""
    if not is_name(head):
        field = "person" if head.lower_ in ("troops", "men") else lexicon.noun_field(head.lemma_.lower())
        if field != "person":
            return "which" if field else None
        # A "cooker" or a "processor" is a person first of all to WordNet.
        if head.lemma_.endswith(("er", "or")) and head.lemma_ not in _KIN and _may_be_a_tool(head.lemma_):
            return None
        return "who"
    labels = {token.ent_type_ for token in head.doc if token.text == head.text} - {""}
    field = lexicon.noun_field(head.lower_)
    if head.left_edge.lower_ in _DEFINITE:
        if (
            field == "person"
            and head.left_edge.i == head.i - 1
            and any(token.text == "I" for token in head.doc)
        ):
            return None
        if field == "person":
            return "who" if lexicon.lemmas(head.lower_) and "ORG" not in labels else None
        common = lexicon.lemmas(head.lower_) or head.is_upper or head.left_edge.i < head.i - 1
        return "which" if common else None
    people = ["person.n.01" in classes for classes in lexicon.name_classes(head.text)]
    # The tagger takes many a brand for a person, and many a surname for a firm.
    gendered = any(token.lower_ in ("he", "she", "his", "her", "him") for token in head.doc)
    if "PERSON" in labels:
        return "who" if (gendered or _has_full_name(head)) and (any(people) or not people) else None
    common = not people and field not in ("", "person") and (head.n_lefts or not gendered)
    known = head.is_upper or common or (people and not any(people))
    neuter = not gendered and not (people and all(people)) and "its" in (token.lower_ for token in head.doc)
    return "which" if labels and (known or neuter) else None


def may_be_person_or_thing(head: Token) -> bool:
    """Whether `relative_pronoun` could well be wrong, as for "the Queen" and "the DVD player"."""
    if not is_name(head):
        agent = head.lemma_.endswith("er") and relative_pronoun(head) == "who"
        return agent and any(child.is_upper for child in head.lefts)
    if relative_pronoun(head) != "which":
        return False
    person = any(
        sense.lexname() == "noun.person" for sense in lexicon.wordnet().synsets(head.lower_, "n")[:2]
    )
    titled = head.left_edge.lower_ == "the" and head.left_edge.i == head.i - 1
    return head.ent_type_ == "PERSON" or (person and titled) or not (head.ent_type_ or head.n_lefts)


def _has_full_name(head: Token) -> bool:
    """Whether the passage gives a first name and a surname that is no common word, as no review does."""
    if not head.is_title or lexicon.lemmas(head.lower_) or any(token.text == "I" for token in head.doc):
        return False
    names = (ent for ent in head.doc.ents if ent.label_ == "PERSON" and ent[-1].text == head.text)
    return any(len(name) > 1 and name[0].is_title and name.root.left_edge.pos_ != "DET" for name in names)


def _may_be_a_tool(noun: str) -> bool:
    senses = lexicon.wordnet().synsets(noun, "n")
    return len(senses) == 0 or any(sense.lexname() == "noun.artifact" for sense in senses)
