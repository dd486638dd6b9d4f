"""The phrases that a deferral could lift out of their sentences, and the places where it could name them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from tta_edit.edits.edit import Span
from tta_edit.english.analysis import Passage, Sentence, Token
from tta_edit.english.assertion import is_in_scope, scopes
from tta_edit.english.discourse import DEMONSTRATIVES, family, follows_stop, has_stop, is_prose, open_pronouns
from tta_edit.english.render import render, uncapitalised, words_of
from tta_edit.english.sensitive import is_avoided
from tta_edit.english.slots import slots_of
from tta_edit.english.standins import StandIns
from tta_edit.english.ties import SUBJECTS, finite_part, is_personal, may_mean, points_back, tense_of
from tta_edit.kinds.insert.defer_extents import Cues, Extent, cues_of, extents, is_cut_cleanly
from tta_edit.kinds.offers import Filling, Place

#: A phrase that opens with one of these picks out nothing that could be named.
_VAGUE = frozenset(
    "no any each every either neither all most much few some both such other another this "
    "that these those only even just more less what which whose how not enough certain".split()
)
_MOST_RIVALS = 3


@dataclass(frozen=True)
class Phrase:
    """Plain data, in the offsets of its passage."""

    span: Span
    text: str
    sentence: Span
    #: As for `Extent`.
    shape: str
    cues: Cues
    #: Its first word as that reads inside a sentence.
    first_word: str
    #: What is true of it and its sentence, such as "plural" or "past". Wordings ask for these.
    facts: frozenset[str]
    features: tuple[str, ...]
    places: tuple[Place, ...]
    #: False answers, each in the field "rival".
    rivals: tuple[Filling, ...] = ()


def phrases(passage: Passage, rivals: bool = False) -> list[Phrase]:
    """The phrases in focus that can be lifted as far as grammar tells, with false answers if `rivals`."""
    personal = is_personal(passage.doc)
    pronouns = [open_pronouns(sentence, personal) for sentence in passage.sentences]
    found: dict[Span, Phrase] = {}
    for sentence in (one for one in passage.sentences if passage.is_in_focus((one.start, one.end))):
        text = passage.text[sentence.start : sentence.end]
        if not is_prose(sentence, passage) or text.isupper() or len(text.splitlines()) > 1:
            continue
        setting = _Setting(passage, sentence, personal, pronouns)
        for extent in extents(sentence.tokens):
            if setting.can_lift(extent) and (places := tuple(setting.places(extent))):
                phrase = setting.phrase(extent, places, rivals=rivals)
                found.setdefault(phrase.span, phrase)
    return list(found.values())


class _Setting:
    """One sentence among its neighbours. `pronouns` has `open_pronouns` for each sentence of the passage."""

    def __init__(self, passage: Passage, sentence: Sentence, personal: bool, pronouns: list[set[str] | None]):
        self.passage, self.sentence, self.personal, self.pronouns = passage, sentence, personal, pronouns
        self.words = list(sentence.tokens)  # A list is much faster to walk than spaCy's span.
        self.scopes = scopes(sentence.tokens)
        text, start, end = passage.text, sentence.start, sentence.end
        # A sentence that goes in front must part no question from its answer.
        opens = text[start].isupper() and passage.is_free(start, start + 1)
        is_asked = text[:start].rstrip().endswith("?")
        self.can_precede = opens and follows_stop(sentence, passage) and not is_asked
        # One that follows needs a stop, and then a space with no open quotation.
        is_spaced = not text[end : end + 1].strip()
        self.can_follow = has_stop(sentence) and is_spaced and passage.is_free(end, end + 1)
        # A clause goes just before the last mark, which must be no part of "Inc." or of "...".
        stopped = self.words[-1].text in (".", "!") and text[end - 2] not in ".!?,;: "
        self.can_join = stopped and passage.is_free(end - 1, end)

    def can_lift(self, extent: Extent) -> bool:
        tokens, passage, sentence = extent.tokens, self.passage, self.sentence
        start, end = tokens.start_char, tokens.end_char
        earlier = passage.text[sentence.start : start]
        bounded = tokens[1:2].text == "than"
        return (
            sentence.start <= start < end <= sentence.end
            and passage.is_in_focus((start, end))
            and (tokens[0].lower_ not in _VAGUE or bounded)
            and earlier.count("(") == earlier.count(")")
            and passage.is_free(max(start - 1, 0), end + 1)
            and is_cut_cleanly(tokens)
            and not is_in_scope(tokens, self.scopes)
        )

    def places(self, extent: Extent) -> Iterator[Place]:
        tokens, sentence, index = extent.tokens, self.sentence, self.sentence.number
        last = sentence.tokens[-1]
        inner = [word for word in tokens if family(word) or word.is_stop and points_back(word)]
        if not inner and self.can_precede and not self._is_misled(index, extent):
            yield Place("before", sentence.start, "{}. ", capital=True)
        # A pronoun in the phrase must pass no noun that it could mean.
        passed = self.words[tokens.end - sentence.tokens.start :]
        pronouns = {family(word) or "it" for word in inner if family(word) or word.lower_ in DEMONSTRATIVES}
        if tokens.end > last.i or any(may_mean(pronoun, noun) for pronoun in pronouns for noun in passed):
            return
        misleads = self._is_misled(index + 1, extent)
        if self.can_follow and not misleads:
            yield Place("after", sentence.end, " {}.", capital=True)
        if self.can_join and not misleads:
            yield from (Place("clause", last.idx, "; {}"), Place("and", last.idx, ", and {}"))
        # What is in brackets is no antecedent.
        if self.can_follow:
            yield Place("bracketed sentence", sentence.end, " ({}.)", capital=True)
        if self.can_join and last.nbor(-1).text != ")":
            yield Place("brackets", last.idx, " ({})")
        if self.can_join and tokens.end == last.i:
            yield Place("comma", last.idx, ", {}")

    def phrase(self, extent: Extent, places: tuple[Place, ...], rivals: bool) -> Phrase:
        tokens, sentence, head = extent.tokens, self.sentence, extent.tokens.root
        rest = self.words[tokens.end - sentence.tokens.start :]
        facts = frozenset({*_facts(extent, rest), "personal" if self.personal else "formal"})
        features = (
            f"shape={extent.shape}",
            f"role={head.dep_}",
            f"entity={head.ent_type_}",
            f"length={len(tokens).bit_length()}",
            f"words before={(tokens.start - sentence.tokens.start).bit_length()}",
            f"words after={len(rest[1:]).bit_length()}",
            f"depth={min(len(list(head.ancestors)), 5)}",
        )
        return Phrase(
            (tokens.start_char, tokens.end_char),
            tokens.text,
            (sentence.start, sentence.end),
            extent.shape,
            cues_of(tokens),
            uncapitalised(tokens[0]) if tokens.start_char == sentence.start else tokens[0].text,
            facts,
            features,
            places,
            self._rivals(extent) if rivals and "list" not in facts and facts & {"short", "name"} else (),
        )

    def _is_misled(self, index: int, extent: Extent) -> bool:
        """Whether that sentence would be misread if the phrase were named just before it."""
        meant = self.pronouns[index] if index < len(self.pronouns) else set()
        if not meant:
            return meant is None
        head = extent.tokens.root
        # A pronoun after the main subject's sentence most likely meant that subject already.
        if index == self.sentence.number + 1 and "subj" in head.dep_ and head.head.dep_ == "ROOT":
            return False
        return "it" in meant or any(may_mean(pronoun, head) for pronoun in meant)

    def _rivals(self, extent: Extent) -> tuple[Filling, ...]:
        tokens, passage = extent.tokens, self.passage
        # "Other than more than 300" is no English.
        if tokens[0].pos_ in ("ADP", "ADV", "SCONJ") or "than" in tokens.text.split():
            return ()
        head = tokens.root.head if extent.shape == "count" else tokens.root
        found = {}
        for slot in slots_of(head, StandIns(passage.vocabulary, passage.rng("defer", tokens.start))):
            start, end = tokens.start_char, min(tokens.end_char, slot.phrase.end_char)
            if not start <= slot.span[0] < slot.span[1] <= end:
                continue
            words = words_of(word for word in tokens if word.idx < end)
            for foil in slot.foils:
                rival = render(words, foil.changes)
                if not is_avoided(rival, passage):
                    traits = (f"foil={slot.width} {foil.source}", f"slot sort={foil.sort}")
                    found[rival] = Filling({"rival": rival}, foil.changes, traits)
        return tuple(found.values())[:_MOST_RIVALS]


def _facts(extent: Extent, rest: list[Token]) -> Iterator[str]:
    """`rest` is what follows the phrase in its sentence."""
    tokens, head = extent.tokens, extent.tokens.root
    verbs = chain(head.ancestors, rest)
    yield "past" if next(filter(None, map(tense_of, verbs)), None) == "VBD" else "present"
    if not any(word.dep_ in SUBJECTS and word.head != head.head for word in rest):
        yield "last-clause"
    joined = [word for item in (head, *head.conjuncts) for word in item.rights if word.dep_ == "cc"]
    if extent.shape != "count" and any(w.i < tokens.end and w.lower_ != "or" for w in joined):
        yield "list"
    if head.tag_ in ("NNS", "NNPS"):
        yield "plural"
    if head.pos_ == "PROPN":
        yield "name"
    if len(tokens) <= 8 and "," not in tokens.text:
        yield "short"
    if "subj" in head.dep_:
        yield "subject"
        verb = finite_part(head.head)
        if verb.tag_ == "VBZ" or verb.lower_ == "was":
            yield "singular verb"
        elif verb.tag_ == "VBP" or verb.lower_ == "were":
            yield "plural verb"
    preposition = head.head
    if preposition.lower_ in ("in", "on", "at"):
        yield f"after={preposition.lower_}"
        if preposition.head.dep_ == "ROOT":
            yield "setting"
