"""What the forms need to know where a clause is about a person."""

from tta_edit.english import lexicon
from tta_edit.english.analysis import Token
from tta_edit.kinds.distractor.source import Target

_DISCREDITS = frozenset(
    "lie cheat betray deceive bribe plagiarize plagiarise affair mistress lover seduce drunk drink gamble "
    "scandal corrupt corruption disgrace bankrupt bankruptcy debt insult abandon desert divorce dismiss "
    "expel exile fire sue blame accuse insane mad madness incompetent coward traitor illegitimate attack "
    "invade destroy burn overthrow seize raid plunder sack threaten punish oppress conspire plot spy die "
    "dismissal death ill illness suffer birth pregnant marry marriage".split()
)


def is_person(noun: Token) -> bool:
    if noun.pos_ == "PRON":
        return noun.lower_ in ("he", "she", "i", "we")
    if noun.pos_ == "PROPN":
        return noun.ent_type_ == "PERSON"
    return lexicon.noun_field(noun.lemma_) == "person"


def is_agent(noun: Token) -> bool:
    """Whether it can have plans."""
    bodies = ("company", "government", "team", "council", "army", "committee", "board", "firm", "network")
    return is_person(noun) or noun.ent_type_ == "ORG" or noun.lemma_.lower() in bodies


def brings_discredit(target: Target) -> bool:
    """Whether a false answer would itself be a slur, even if it is taken back at once."""
    new = (word for foil in target.slot.foils for change in foil.changes for word in change.new.split())
    if _DISCREDITS.isdisjoint(lemma for word in new for lemma in lexicon.lemmas(word)):
        return False
    return any(token.ent_type_ == "PERSON" or token.lower_ in ("he", "she") for token in target.verb.sent)


def names_somebody(target: Target) -> bool:
    tokens = target.clause.tokens if target.clause else ()
    return any(t.ent_type_ in ("PERSON", "ORG") or t.lower_ in ("he", "she", "him", "her") for t in tokens)


def could_slur(target: Target) -> bool:
    """Whether an invented plan or relative would put somebody, perhaps real, in a bad light."""
    assert target.clause is not None
    if not names_somebody(target):
        return False
    new = (word for foil in target.slot.foils for change in foil.changes for word in change.new.split())
    if not _DISCREDITS.isdisjoint(target.lemmas.union(*map(lexicon.lemmas, new))):
        return True
    # The opposite of what somebody is may be no compliment.
    describes = target.slot.top.dep_ in ("acomp", "attr", "oprd") and target.slot.sort in (
        "adjective",
        "noun",
    )
    return describes and is_person(target.clause.noun)
