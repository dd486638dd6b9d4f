"""Whether a sentence's pronoun or subject is sure to mean a given phrase of the sentence before."""

from typing import NamedTuple

from tta_edit.english import lexicon
from tta_edit.english.analysis import Token, Tokens
from tta_edit.english.noun_phrases import (
    core_of,
    is_definite,
    is_name,
    is_plural,
    is_thing,
    may_be_person_or_thing,
    phrase_of,
    relative_pronoun,
)
from tta_edit.english.predicates import Predication, tense_of

#: After these, "This" means what was just said, as "which" can.
_EFFECTS = frozenset(
    "mean make allow lead cause result help give enable prevent create force prompt ensure reduce keep bring "
    "happen occur require provide put raise trigger spark mark encourage affect limit change produce "
    "leave save eliminate increase suggest indicate imply explain reflect permit let contribute".split()
)
_DUMMY_VERBS = frozenset("seem appear take turn happen rain snow depend matter help follow look feel".split())


class Link(NamedTuple):
    noun: Token
    #: The relative pronoun that can stand for it.
    pronoun: str
    how: str


def own_link(subject: Token) -> Link | None:
    """For a second verb that shares the subject."""
    pronoun = relative_pronoun(subject)
    return Link(subject, pronoun, "shared") if pronoun and _takes_clause(subject) else None


def _takes_clause(noun: Token) -> bool:
    """Whether a relative clause after the noun's phrase would describe it, and not narrow it down."""
    phrase = phrase_of(noun)
    if not is_thing(noun) or len(phrase) > 14 or noun.conjuncts or may_be_person_or_thing(noun):
        return False
    if any(
        (token.is_punct and token.text != "-") or token.tag_ in ("VBD", "VBZ", "VBP", "JJS")
        for token in phrase
    ):
        return False
    single = any(child.dep_ == "poss" for child in noun.lefts)
    generic = phrase[0] == noun and noun.pos_ == "NOUN"
    # "A fort was built" brings in one fort.
    single = single or (phrase[0].lower_ in ("a", "an") and tense_of(noun) == "past" and not noun.n_rights)
    return (is_definite(noun) or single or generic) and (phrase[-1] == noun or noun.nbor().dep_ == "prep")


def link_to_subject(earlier: Predication, word: Token, informal: bool) -> Link | None:
    noun, phrase = earlier.subject, phrase_of(earlier.subject)
    if not _takes_clause(noun):
        return None
    if word.pos_ != "PRON":
        return _by_repetition(noun, word)
    # In a review, "it" or "they" goes back to the thing reviewed past any other subject.
    if informal and word.lower_ == "it" and phrase[0].lower_ not in ("this", "these"):
        return None
    if informal and word.lower_ == "they" and relative_pronoun(noun) == "who":
        return None
    rivals = [token for token in earlier.said if _is_rival(token, word)]
    if word.lower_ in ("it", "they"):
        # After a subject, neither is taken for a place, a time or a measure.
        rivals = [token for token in rivals if _stands_out(token)]
    if not rivals:
        return _by_pronoun(noun, word)
    # What is only described stays the topic, whatever else the description names.
    described = earlier.verb.lemma_ == "be" and all(token.dep_ == "pobj" for token in rivals)
    shown = informal and phrase[0].lower_ in ("this", "these") and word.lower_ in ("it", "they")
    link = _by_pronoun(noun, word) if described or shown else None
    return link and link._replace(how=f"{link.how} past a rival")


def link_to_last(tokens: Tokens, word: Token, informal: bool) -> Link | None:
    """To the phrase that ends the clause `tokens`, or to all that it says."""
    noun = tokens[-1]
    if _means_the_sentence(word, informal):
        simple = sum(token.dep_.startswith("nsubj") for token in tokens) <= 2 and noun.text[-1].isalnum()
        denied = any(token.dep_ in ("neg", "ccomp") for token in tokens)
        # After "also", "this" may take in the sentence before as well.
        adds = any(token.lower_ == "also" for token in tokens)
        return Link(noun, "which", "this") if simple and not denied and not adds else None
    if (
        not is_thing(noun)
        or noun.head.lower_ in ("as", "than", "like")
        or noun.n_rights
        or noun.dep_.startswith("nsubj")
    ):
        return None
    if word.dep_ == "dobj" and not any(token.lower_ in ("i", "we", "this", "these") for token in tokens[:2]):
        return None
    if any(token.dep_ == "relcl" for token in tokens):
        return None
    verb = next((above for above in noun.ancestors if above.pos_ in ("VERB", "AUX")), tokens.root)
    if any(token.dep_ == "neg" or token.lower_ == "no" for token in tokens) and not is_definite(noun):
        return None
    if word.pos_ != "PRON":
        # "These methods" may sum up more than the last ones named.
        sums_up = word.left_edge.lower_ == "these" and noun.dep_ == "pobj"
        return None if sums_up else _by_repetition(noun, word)
    if link := _by_description(noun, word, tokens):
        return link
    if word.lower_ in ("he", "she") and not (is_name(noun) or noun.left_edge.lower_ in ("my", "our")):
        return None
    others = [token for token in tokens if token != noun and _is_rival(token, word)]
    shown = noun.left_edge.lower_ in ("this", "these")
    if noun.dep_ == "attr" and verb == tokens.root and tokens[0].lower_ in ("this", "these"):
        # "This is a fine pan" has two phrases for one thing.
        shown, others = tokens[0].head == verb, [token for token in others if token != tokens[0]]
    if noun.head.lower_ == "of" or noun.lower_ in ("purchase", "review", "price"):
        return None
    if shown and informal:
        others = [token for token in others if token.dep_ != "pobj"]
    if others or not (shown or word.lower_ in ("he", "she") or (not informal and noun.dep_ == "dobj")):
        return None
    return _by_pronoun(noun, word)


def _by_description(noun: Token, word: Token, tokens: Tokens) -> Link | None:
    """In "It is a fine pan. It heats well", the pan is whatever both pronouns mean."""
    first = tokens[0]
    same = first.lower_ == word.lower_ or (first.lower_, word.lower_) in (("this", "it"), ("these", "they"))
    if not same or noun.dep_ != "attr" or first.head != noun.head or first.dep_ != "nsubj":
        return None
    link = _by_pronoun(noun, word) if noun.left_edge.lower_ in ("a", "an") else None
    return link and link._replace(how="described")


def _means_the_sentence(word: Token, informal: bool) -> bool:
    verb = word.head
    if word.lower_ not in ("this", "that") or not word.dep_.startswith("nsubj"):
        return False
    if not informal and word.dep_ == "nsubjpass" and verb.lemma_ in ("follow", "do", "achieve", "accomplish"):
        return True
    if informal and word.lower_ == "this":
        # A reviewer's "this" is mostly the thing reviewed.
        return verb.lemma_ in ("mean", "allow", "lead", "result", "cause", "prevent", "ensure")
    judged = verb.lemma_ == "be" and any(
        child.dep_ == "acomp" or child.left_edge.lower_ in ("because", "why", "due") for child in verb.rights
    )
    return judged or (verb.lemma_ in _EFFECTS and word.dep_ == "nsubj")


def _by_repetition(noun: Token, word: Token) -> Link | None:
    """ "Thomas Savery" and "Savery", or "a steam pump" and "the pump"."""
    if word.lower_ != noun.lower_ or word.n_rights or not is_definite(word) or not is_thing(word):
        return None
    earlier, later = ([t.lower_ for t in core_of(head) if t.dep_ != "det"] for head in (noun, word))
    pronoun = relative_pronoun(noun)
    # After "Ales are beers", "these beers" are the ales.
    if pronoun is None or noun.dep_ == "attr" or earlier[-len(later) :] != later:
        return None
    twice = sum(token.lower_ == noun.lower_ for token in noun.sent) > 1
    return None if twice else Link(noun, pronoun, "name" if is_name(noun) else "noun")


def _by_pronoun(noun: Token, word: Token) -> Link | None:
    pronoun, lower = relative_pronoun(noun), word.lower_
    if lower == "it" and is_name(noun) and noun.ent_type_ not in ("PERSON", ""):
        pronoun = pronoun or "which"
    if lower == "it" and noun.pos_ == "NOUN":
        pronoun = pronoun or "which"
    if lower in ("he", "she"):
        pronoun = pronoun or ("who" if is_name(noun) and noun.ent_type_ == "PERSON" else None)
        agrees = pronoun == "who" and not is_plural(noun)
    elif lower == "it":
        agrees = pronoun == "which" and not is_plural(noun) and not _is_dummy(word)
    else:
        agrees = lower in ("they", "them") and is_plural(noun)
    return Link(noun, pronoun, lower) if agrees and pronoun else None


def _is_rival(token: Token, word: Token) -> bool:
    """Whether the pronoun `word` could mean `token`."""
    if token.dep_ in ("compound", "amod", "nmod", "npadvmod") or token.ent_type_ in ("DATE", "TIME"):
        return False
    if token.dep_ == "attr" and token.head.dep_ == "ROOT":
        return False
    lower = word.lower_
    if token.pos_ == "PRON":
        same = {"he": "he him", "she": "she her", "it": "it this that one"}.get(
            lower, "they them these those"
        )
        return token.lower_ in same.split() and token.dep_ != "poss"
    if token.pos_ not in ("NOUN", "PROPN"):
        return False
    if lower in ("they", "them"):
        return is_plural(token) or bool(token.conjuncts)
    person = token.ent_type_ == "PERSON" or lexicon.noun_field(token.lemma_.lower()) == "person"
    if lower == "it":
        return not is_plural(token) and not (person and token.pos_ == "NOUN")
    return not is_plural(token) and (person or (is_name(token) and token.ent_type_ not in ("GPE", "LOC")))


def _stands_out(noun: Token) -> bool:
    return noun.dep_ != "pobj" or (noun.left_edge.lower_ in ("a", "an") and noun.head.lower_ != "as")


def _is_dummy(it: Token) -> bool:
    """The "it" of "it is easy to see", "it takes an hour" and "it was in May that ..." means nothing."""
    verb = it.head
    if it.dep_ == "dobj":
        return verb.lemma_ in ("make", "find", "take", "get")
    said = it.doc[it.i + 1 : it.sent.end]
    clause = any(
        word.tag_ == "TO" or word.lower_ in ("that", "when", "if", "whether", "how", "until") for word in said
    )
    linking = verb.lemma_ in ("be", "become", "remain", "make") or it.dep_ == "nsubjpass"
    return verb.lemma_ in _DUMMY_VERBS or (linking and clause)
