"""The clause around one word of a sentence, cut out so that it stands on its own."""

from dataclasses import dataclass
from itertools import pairwise

from tta_edit.english import lexicon
from tta_edit.english.analysis import Passage, Token
from tta_edit.english.pruning import UncuttableError, is_set_off, is_tie, pruned, with_punctuation
from tta_edit.english.render import Word, words_of
from tta_edit.english.ties import FINITE, SUBJECTS, auxiliaries, finite_part, subject_of

_OBJECTS = ("dobj", "dative", "attr", "acomp", "oprd", "xcomp", "ccomp", "agent", "prt")
_SETTINGS = ("DATE", "GPE", "LOC", "EVENT", "TIME")
_SPELLED_OUT = {"'m": "am", "'re": "are", "'ve": "have", "'ll": "will", "'s": "is"}
_BARE_ENDS = ("DT", "CC", "TO", "PRP$", "WDT", "WP", "WRB", "HYPH", "MD", ",")
_STRAY = frozenset('latter former respectively ; : ( ) [ ] — -- ... ! ? " “ ”'.split())
_BE = frozenset("is are was were am be been being".split())
_USUAL_WORDS, _MOST_WORDS = 16, 24


@dataclass(frozen=True)
class Clause:
    """`subject`, `verbs` and `rest` make a sentence."""

    verb: Token
    #: The head of the subject, which a relative or participial clause borrows.
    noun: Token
    subject: tuple[Word, ...]
    #: The auxiliaries and the verb. The first of them is finite.
    verbs: tuple[str, ...]
    rest: tuple[Word, ...]
    #: The source's tokens in `subject` and `rest`.
    tokens: tuple[Token, ...]
    plural: bool
    past: bool

    @property
    def is_passive(self) -> bool:
        return len(self.verbs) > 1 and self.verb.tag_ in ("VBN", "VBD") and self.verbs[-2] in _BE

    def agreeing(self, plural: bool) -> tuple[str, ...]:
        """`verbs`, for a new subject in the third person."""
        finite = self.verbs[0]
        if finite in _BE:
            finite = _be(self.past, plural)
        elif not self.past and (len(self.verbs) == 1 or finite in ("has", "have", "do", "does")):
            lemma = self.verb.lemma_ if len(self.verbs) == 1 else "have" if finite[0] == "h" else "do"
            finite = lexicon.inflect(lemma, "VBP" if plural else "VBZ") or finite
        return finite, *self.verbs[1:]

    def negated(self, negation: str = "not") -> str:
        first, *others = self.verbs
        if first in ("got", "get", "gets"):
            helper = {"got": "did", "get": "do", "gets": "does"}[first]
            return " ".join((helper, negation.replace("never", "not"), "get", *others))
        if others or first in _BE:
            return " ".join((first, negation, *others)).replace("can not", "cannot")
        if negation == "never":
            return f"never {first}"
        helper = "did" if self.past else "do" if first == self.verb.lemma_ else "does"
        return f"{helper} {negation} {self.verb.lemma_}"

    def infinitive(self) -> str:
        return f"be {self.verbs[-1]}" if self.is_passive else self.verb.lemma_


def _be(past: bool, plural: bool) -> str:
    return (("is", "are"), ("was", "were"))[past][plural]


def clause_around(word: Token, passage: Passage) -> Clause | None:
    """The smallest clause that holds the word, less the asides and the other items of its list."""
    path = frozenset(token.i for token in (word, *word.ancestors))
    for verb in (above for above in word.ancestors if above.pos_ in ("VERB", "AUX")):
        if (noun := _subject_of(verb)) is not None:
            try:
                clause = _cut(verb, noun, path, tight=False)
                if len(clause.tokens) > _USUAL_WORDS:
                    clause = _cut(verb, noun, path, tight=True)
            except UncuttableError:
                return None
            fits = len(clause.tokens) <= _MOST_WORDS and word in clause.tokens
            return clause if fits and _is_sound(clause, passage) else None
        if verb.dep_ in ("relcl", "conj", "ccomp") and verb.tag_ in FINITE:
            break
    return None


def _subject_of(verb: Token) -> Token | None:
    """The noun that the verb is about, followed through relative words, participles and "and"."""
    own, helpers = subject_of(verb), auxiliaries(verb)
    if any(helper.tag_ == "TO" for helper in helpers) or verb.dep_ in ("xcomp", "pcomp", "amod", "prep"):
        return None
    if own is not None and own.tag_ in ("WDT", "WP"):
        first = verb.head if verb.dep_ == "conj" else verb
        return first.head if first.dep_ == "relcl" and first.head.pos_ in ("NOUN", "PROPN") else None
    if own is not None:
        return own if finite_part(verb).tag_ in (*FINITE, "VBN") else None
    participle = verb.tag_ in ("VBN", "VBG") and not helpers
    if verb.dep_ == "acl":
        return verb.head if participle and verb.head.pos_ in ("NOUN", "PROPN") else None
    is_detached = verb.dep_ == "advcl" and participle and (is_set_off(verb) or verb < verb.head)
    if verb.dep_ == "conj" or is_detached:
        shared = _subject_of(verb.head) if verb.head.pos_ in ("VERB", "AUX") else None
        if shared is None or shared.dep_ == "expl":
            return None
        # In "was built and exhibited in Lyon", the tagger often misses that both are passive.
        objectless = verb.tag_ == "VBD" and not any(child.dep_ in _OBJECTS for child in verb.rights)
        return None if objectless and shared.dep_ == "nsubjpass" and verb.text.endswith("ed") else shared
    return None


def _cut(verb: Token, noun: Token, path: frozenset[int], tight: bool) -> Clause:
    borrowed = noun.head != verb or noun.dep_ not in SUBJECTS
    subject = _without(noun, verb, tight) if borrowed else with_punctuation(pruned(noun, path, tight))
    counted = next((c for c in verb.rights if c.dep_ == "attr"), noun) if noun.dep_ == "expl" else noun
    plural = (
        counted.tag_ in ("NNS", "NNPS")
        or counted.lower_ in ("they", "we", "you", "these", "those")
        or any(token.lower_ == "and" and token.head == noun for token in subject)
    )
    verbs, past = _verbs(verb, plural)
    if verbs[0] in ("are", "were", "is", "was", "has", "have") and noun.lower_ != "i":
        plural = verbs[0] in ("are", "were", "have")
    after, fronted = _complements(verb, path, tight)
    # In "built and sold engines" the object hangs on the other verb.
    if _has_gap(verb, noun) or not (after or (fronted and len(verbs) > 1)):
        raise UncuttableError
    phrases = [with_punctuation(after), *map(with_punctuation, fronted)]
    rest = tuple(word for phrase in phrases for word in words_of(phrase))
    written = _definite(words_of(subject)) if noun.i in path and borrowed else words_of(subject)
    tokens = (*subject, *(token for phrase in phrases for token in phrase))
    if any(run and run[-1].tag_ in _BARE_ENDS and run[-1].dep_ != "nsubj" for run in (subject, *phrases)):
        raise UncuttableError
    return Clause(verb, noun, written, verbs, rest, tokens, plural, past)


def _without(noun: Token, verb: Token, tight: bool) -> list[Token]:
    """A noun's phrase, up to the clause that borrows it."""
    end = verb.left_edge.i if noun.i < verb.i else len(noun.doc)
    inner = {token.i for above in (verb, *verb.ancestors) if above.head == noun for token in above.subtree}
    kept = [t for t in pruned(noun, frozenset(), tight) if t.i < end and t.i not in inner or t == noun]
    if "subj" not in noun.dep_:
        kept = [token for token in kept if token <= noun or noun.nbor().dep_ != "cc"]
    return with_punctuation(kept)


def _definite(words: tuple[Word, ...]) -> tuple[Word, ...]:
    return (words[0]._replace(text="the"), *words[1:]) if words and words[0].text in ("a", "an") else words


def _has_gap(verb: Token, noun: Token) -> bool:
    """Whether a part of the clause stands outside it, as in "the pump that Savery patented"."""
    if verb.dep_ == "relcl" and noun != verb.head:
        return not any(child.dep_ in ("prep", "advmod") for child in verb.lefts if child == verb.left_edge)
    relative = (child for child in verb.lefts if child.left_edge.tag_[0] == "W")
    return any(child.dep_ not in (*SUBJECTS, "advmod") or child.lower_ == "how" for child in relative)


def _shares_auxiliaries(verb: Token) -> bool:
    """As "sold" does in "was built and sold"."""
    is_bare = verb.dep_ == "conj" and not auxiliaries(verb) and not subject_of(verb)
    return is_bare and verb.tag_ == verb.head.tag_ and verb.tag_ in ("VB", "VBN", "VBG")


def _verbs(verb: Token, plural: bool) -> tuple[tuple[str, ...], bool]:
    """The verb with its auxiliaries, made finite, and whether it is in the past."""
    first = verb
    while _shares_auxiliaries(first):
        first = first.head
    helpers = auxiliaries(first)
    finite, *others = *helpers, verb
    words = [_SPELLED_OUT.get(t.lower_.replace("’", "'"), t.lower_) for t in (finite, *others)]
    hyphenated = any(word.text == "-" for word in verb.doc[max(verb.i - 1, 0) : verb.i + 2])
    # "'d" may be "had" or "would", and "'s" before a participle "has" or "is".
    unclear = finite.dep_ == "aux" and (words[0][1:] == "d" or (finite.lower_[1:], verb.tag_) == ("s", "VBN"))
    if hyphenated or unclear or not lexicon.lemmas(words[-1]) or verb.is_title and not verb.is_sent_start:
        raise UncuttableError
    if helpers and helpers[-1].lemma_ == "have" and verb.tag_ not in ("VBN", "VBD"):
        raise UncuttableError  # The "standing" of "have standing" is no verb.
    if finite.tag_ in FINITE:
        return tuple(words), finite.tag_ == "VBD"
    if helpers:
        raise UncuttableError
    is_active = subject_of(verb) or any(child.dep_ == "dobj" for child in verb.rights)
    if verb.tag_ == "VBN" and is_active and lexicon.inflect(verb.lemma_, "VBD") == words[0]:
        return tuple(words), True
    root = verb.sent.root
    past = any(token.tag_ == "VBD" for token in (root, *root.lefts))
    if verb.tag_ == "VBN" and not subject_of(verb):
        made = any(child.dep_ == "agent" for child in verb.rights) and root.lemma_ == "be"
        return (_be(past or made, plural), *words), past or made
    tensed = lexicon.inflect(verb.lemma_, "VBD" if past else "VBP" if plural else "VBZ")
    if verb.tag_ != "VBG" or not tensed or verb.lemma_ == "be":
        raise UncuttableError
    return (tensed,), past


def _complements(verb: Token, path: frozenset[int], tight: bool) -> tuple[list[Token], list[list[Token]]]:
    """What follows the verb, and the phrases from before it that can follow too."""
    after: list[Token] = []
    for child in verb.rights:
        dep = child.dep_
        if child.i in path:
            if dep in ("conj", "parataxis", "dep"):
                raise UncuttableError
        elif dep in ("cc", "conj"):
            break
        elif dep in ("punct", "parataxis", "intj", "dep", "neg") or child.is_space or is_tie(child):
            continue
        elif is_set_off(child) and dep not in ("dobj", "attr", "acomp"):
            if dep in ("ccomp", "xcomp") and not after:
                raise UncuttableError
            continue
        elif after and _is_optional(child, tight):
            continue
        after += pruned(child, path, tight)
    fronted = []
    for child in verb.lefts:
        movable = child.dep_ in ("prep", "npadvmod") or child.dep_ == "advcl" and child.left_edge.tag_ == "TO"
        if child.i in path and child.dep_ not in SUBJECTS:
            if not movable:
                raise UncuttableError
            fronted.append(pruned(child, path, tight))
        elif child.dep_ == "prep" and not tight and any(c.ent_type_ in _SETTINGS for c in child.rights):
            fronted.append(pruned(child, path, True))
    return after, fronted


def _is_optional(child: Token, tight: bool) -> bool:
    if child.dep_ == "advcl":
        return tight or child.left_edge.tag_ != "TO"
    return tight and child.dep_ in ("prep", "npadvmod") and child.lower_ not in ("to", "as", "into")


def _is_bad_seam(before: Token, after: Token) -> bool:
    """Whether cutting what was between them ran two phrases together, or left a "which" with no noun."""
    nominal = before.pos_ in ("NOUN", "PROPN", "NUM") and after.pos_ in ("NOUN", "PROPN", "DET", "ADJ", "NUM")
    is_time = after.ent_type_ in ("DATE", "TIME") and after.i < before.i
    return (nominal and not is_time) or after.tag_ in ("WDT", "WP", "WP$", "CC") and after.head != before


def _is_sound(clause: Clause, passage: Passage) -> bool:
    noun = clause.noun
    if noun.pos_ not in ("NOUN", "PROPN", "PRON") or noun.text in ("me", "him", "her", "them", "us"):
        return False
    if not clause.subject[0].text[0].isalnum() or clause.rest[0].text[0] in ",-.'’":
        return False
    # Half of an aside's commas.
    commas = [token for token in clause.tokens[: len(clause.subject)] if token.text == ","]
    if len(commas) == 1 and commas[0].nbor().pos_ in ("ADP", "ADJ", "SCONJ", "VERB") and not noun.conjuncts:
        return False
    for before, token in pairwise(clause.tokens):
        if token.i != before.i + 1 and before.i != clause.tokens[len(clause.subject) - 1].i:
            if _is_bad_seam(before, token):
                return False
        elif token.tag_ in ("WDT", "WP", "WP$") and before.text == ",":
            return False
    words = (*clause.subject, *clause.rest)
    # A "#" is mostly a piece of an HTML escape.
    has_stray = any(word.text in _STRAY or "#" in word.text for word in words)
    return not has_stray and all(passage.is_free(word.start, word.start + 1) for word in words)
