"""Clauses that have dropped their pronoun, subject or verb, and the words that make them whole."""

from collections.abc import Iterator
from typing import NamedTuple

from tta_edit.english import lexicon
from tta_edit.english.analysis import Token
from tta_edit.english.noun_phrases import SUBJECTS, is_name, is_plural, is_thing, relative_pronoun
from tta_edit.english.predicates import finite_part, tense_of

#: These read well after "is", as "containing" and "consisting" do not.
_ONGOING = frozenset(
    "live work use try look seek fight operate serve travel run stand sit wait study move grow "
    "attend carry hold play sell speak act enter visit return flee attempt lead flow hang stick occur".split()
)
_TRAILING_ADJECTIVES = frozenset(
    "available similar responsible capable suitable able necessary present common native close loyal "
    "adjacent unique familiar eligible relevant comparable equivalent smaller larger full hostile".split()
)
_PLACES = frozenset("near outside inside beneath underneath along".split())
_OPENERS = frozenset("while when although though once if unless until whilst".split())
_NO_RELATIVE = frozenset(
    "time day way reason moment minute second year week place night morning evening".split()
)


class Gap(NamedTuple):
    shape: str
    #: What the clause is about.
    noun: Token
    #: The word before which `text` goes.
    following: Token
    text: str


def gaps(word: Token) -> Iterator[Gap]:
    """In the clause that `word` heads."""
    if word.dep_ == "relcl":
        yield from _contact(word)
    elif word.dep_ == "advcl":
        yield from _subjectless(word)
    elif word.dep_ in ("acl", "amod", "prep") and word.head.i < word.i:
        yield from _verbless(word)


def be(tense: str, plural: bool) -> str:
    return {"present": ("is", "are"), "past": ("was", "were")}[tense][plural]


def _contact(verb: Token) -> Iterator[Gap]:
    """ "The pan I bought" becomes "the pan that I bought"."""
    noun, first = verb.head, verb.left_edge
    subject = next((child for child in verb.lefts if child.dep_ in SUBJECTS), None)
    if subject is None or subject.left_edge != first or first.i != noun.i + 1 or not finite_part(verb):
        return
    if noun.pos_ != "NOUN" and noun.lower_ not in ("one", "everything", "anything", "something"):
        return
    if first.tag_ not in ("PRP", "PRP$") and first.lower_ != "the" or noun.lemma_ in _NO_RELATIVE:
        return
    # A short clause reads better without "that".
    if verb.right_edge.i - first.i < 3:
        return
    if _may_be_main_clause(verb):
        return
    # A clause that lacks nothing is a run-on sentence.
    last = next((child for child in verb.rights if child.dep_ == "xcomp"), verb)
    complete = any(child.dep_ in ("dobj", "attr", "acomp", "ccomp") for child in (*verb.rights, *last.rights))
    stranded = any(child.dep_ == "prep" and not child.n_rights for child in last.rights)
    if stranded or not (complete or verb.lemma_ == "be" or subject.dep_ == "nsubjpass"):
        yield Gap("contact", noun, first, "that ")


def _may_be_main_clause(verb: Token) -> bool:
    """In "If you use the clips they snap on", only a comma is missing."""
    noun = verb.head
    if noun.dep_ == "ROOT":
        return not any(child.tag_ == "JJS" for child in noun.lefts)
    before = noun.doc[noun.sent.start : noun.i]
    opening = before[max((word.i + 1 - before.start for word in before if word.text == ","), default=0) :]
    leads_in = any(word.lower_ in ("if", "although", "though", "because") for word in opening)
    return noun.dep_ in ("dobj", "pobj") and (leads_in or (len(opening) > 0 and opening[0].tag_ == "VBG"))


def _subjectless(verb: Token) -> Iterator[Gap]:
    """ "While working, he fell" becomes "While he was working, he fell"."""
    opener, main = verb.left_edge, verb.head
    subject = next((child for child in main.lefts if child.dep_ in SUBJECTS), None)
    tense = tense_of(verb)
    if opener.lower_ not in _OPENERS or subject is None or tense is None or subject.conjuncts:
        return
    if opener.nbor().tag_ not in ("VBG", "VBN", "RB") or (
        verb.tag_ == "VBG" and main.dep_ not in ("ROOT", "conj")
    ):
        return
    # After "have been" or a verb of habit, the participle's time is not the main verb's.
    if tense == "past" and (opener.lower_ not in ("while", "although", "though") and verb.tag_ == "VBN"):
        return
    if any(child.lemma_ == "have" for child in main.lefts) or (verb > main and verb.i - main.i > 10):
        return
    if any(child != opener and child.dep_ != "advmod" for child in verb.lefts) or verb.i > opener.i + 2:
        return
    pronoun = subject.lower_
    if subject.pos_ == "NOUN" and (is_plural(subject) or relative_pronoun(subject) == "which"):
        pronoun = "they" if is_plural(subject) else "it"
    if verb.tag_ == "VBG":
        # "It sticks when frying eggs" leaves the cook unnamed.
        acts = pronoun in ("i", "we", "you", "he", "she") or (
            pronoun == "they" and relative_pronoun(subject) == "who"
        )
        fits = acts and opener.lower_ in ("while", "when", "whilst") and verb.lemma_ not in ("be", "have")
    else:
        passive = verb.tag_ == "VBN" and verb.lower_ not in ("needed", "compared", "done", "required")
        fits = (
            passive
            and pronoun in ("it", "they", "he", "she")
            and not any(child.dep_ == "dobj" for child in verb.rights)
        )
    if fits:
        words = f"{pronoun} {be(tense, pronoun in ('we', 'you', 'they'))} "
        words = {"i is ": "I am ", "i was ": "I was "}.get(words, words)
        yield Gap(f"subjectless {verb.tag_}", subject, opener.nbor(), words)


def _verbless(word: Token) -> Iterator[Gap]:
    """ "People living here", "a town near Leeds" and "a room suitable for two"."""
    noun, first = word.head, word.left_edge
    if first.i != noun.i + 1 or noun.pos_ != "NOUN" or is_name(noun) or noun.conjuncts or word.conjuncts:
        return
    if word.tag_ == "VBG":
        shape, fits = "ongoing", word.lemma_ in _ONGOING and word == first and word.n_rights > 0
        # "A way of cooking using steam" tells how, and "saw men working" is a clause already.
        fits = fits and word.nbor().lower_ != "to" and noun.left_edge.tag_ != "PRP$"
        fits = fits and noun.dep_ != "dobj" and noun.head.lower_ not in ("with", "without")
    elif word.dep_ == "prep":
        shape, fits = "place", word.lower_ in _PLACES and noun.dep_ != "dobj"
    else:
        shape, fits = "adjective", word.lower_ in _TRAILING_ADJECTIVES
    if not (fits and word.n_rights and is_thing(noun) | (noun.lower_ == "people")):
        return
    pronoun = "who" if noun.lower_ == "people" else relative_pronoun(noun)
    tense, plural = tense_of(word), is_plural(noun)
    if pronoun is None or tense is None or (word.lemma_ == "use" and pronoun != "who"):
        return
    verb = be(tense, plural)
    if shape == "place":
        named = any(child.ent_type_ in ("GPE", "LOC", "FAC") for child in word.rights)
        if not named or lexicon.noun_field(noun.lemma_) not in ("location", "artifact", "object"):
            return
        verb += " located"
    yield Gap(shape, noun, first, f"{'who' if pronoun == 'who' else 'that'} {verb} ")
