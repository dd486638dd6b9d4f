"""Retractions: a distractor that puts a false answer in the true one's place, and then takes it back.

"The mill opened [in 1836, it was first thought, but in fact] in 1851." Readers trust position over sense.
"""

from collections.abc import Iterator

from tta_edit.edits.edit import Edit
from tta_edit.english.analysis import Tokens
from tta_edit.english.render import render, words_of
from tta_edit.english.slots import Slot
from tta_edit.english.terms import terms_of
from tta_edit.kinds.distractor.form import Denial
from tta_edit.kinds.distractor.hearsay import ASKS_ABOUT_CLAIMS, HINTS_AT_CLAIMS
from tta_edit.kinds.distractor.places import governed_phrase, is_plain
from tta_edit.kinds.distractor.source import Source, Target, distractor

_REFERENCE = (
    "{}, some wrongly say, but in fact ",
    "{}, it is falsely claimed, but actually ",
    "{}, one source mistakenly reports, but really ",
    "{}, as is wrongly believed, but actually ",
    "{} by one mistaken account, but actually ",
    "{}, it was first thought, but in fact ",
    "{}, or so it was once assumed, but actually ",
    "{}, it is sometimes said, but in reality ",
)
_OF_A_FIGURE = ("{} according to a misprint, but really ", "{} according to a faulty record, but in fact ")
_PERSONAL = (
    "{}, I first thought, but actually ",
    "{}, or so I thought, but in fact ",
    "{}, I was wrongly told, but really ",
)
_SLIPS = ("{}, or rather ", "{}, sorry, I mean ", "{}, no, make that ", "{}, or no, actually ")
_AFTER_SUBJECT = (
    ", though some wrongly say {},",
    ", though one faulty source has {},",
    ", and not {} as was first thought,",
)
_PARTICLES = ("out", "off", "up", "down", "away", "back")
_LONGEST_FOIL = 7


class Retraction(Denial):
    name = "retraction"
    version = "2"
    asked_by = ASKS_ABOUT_CLAIMS
    hinted_by = HINTS_AT_CLAIMS | {"also", "some"}

    def candidates(self, source: Source) -> Iterator[Edit]:
        rng = source.rng(self.name)
        for target in source.targets:
            slot, link = target.slot, ""
            if slot.is_guess:
                continue
            wordings = _wordings(source, target)
            if opening := _opening_date(slot, source):
                # An opening "In" keeps its capital, so it goes to the false date; the true one gets another.
                copied, at, link = slot.phrase, slot.phrase.start_char, f"{opening[0].lower_} "
            elif _is_named_subject(slot, source):
                copied, at, wordings = slot.phrase, slot.phrase.end_char, _AFTER_SUBJECT
            elif (copied := _after_verb(target, source)) is not None:
                at = copied.start_char
            else:
                continue
            after = slot.head.doc[slot.phrase.end : slot.phrase.end + 1]
            for foil, wording in zip(slot.foils, rng.sample(wordings, 2), strict=False):
                words = render(words_of(copied), foil.changes)
                if len(words.split()) > _LONGEST_FOIL:
                    continue
                features = (
                    f"wording={wording}",
                    f"opening={bool(opening)}",
                    f"governor={target.verb.lemma_}",
                    f"depth={min(6, sum(1 for _ in slot.head.ancestors))}",
                    f"tail={min(4, (slot.head.right_edge.i + 3 - slot.phrase.end) // 3)}",
                    f"next={after[0].tag_ if after else ''}",
                    f"shared={min(3, len(_content(words) & _content(copied.text)))}",
                    f"sentence length={min(6, len(source.sentence.tokens) // 10)}",
                    f"in sentence={min(source.index, 4)}",
                )
                groups = (*source.sentence.aside_groups(at), wording, f"in place of {slot.head.i}")
                text = wording.format(words) + link
                yield distractor(self.name, target, foil, at, text, features=features, groups=groups)

    def cost(self, edit: Edit, source: str) -> dict[str, int]:
        """A reader can learn its few wordings, so it has a limit of its own."""
        price = super().cost(edit, source)
        return {**price, "retractions": price["growth"]}


def _content(text: str) -> frozenset[str]:
    return frozenset(terms_of(text).words)


def _wordings(source: Source, target: Target) -> tuple[str, ...]:
    if not source.personal:
        return _REFERENCE + _OF_A_FIGURE * (target.slot.sort in ("date", "number"))
    # Nobody needs telling what they did themselves.
    own = target.clause is None or target.clause.noun.lower_ in ("i", "we")
    return _SLIPS if own else _PERSONAL + _SLIPS


def _opening_date(slot: Slot, source: Source) -> Tokens | None:
    """ "In 1851", before the subject of the main verb."""
    head, root = slot.head, source.sentence.tokens.root
    preposition = head.head
    if head.dep_ != "pobj" or slot.sort != "date" or preposition.lower_ not in ("in", "on", "by"):
        return None
    if preposition.head != root or preposition.n_lefts or slot.phrase.start != preposition.i + 1:
        return None
    whole = head.right_edge.i < slot.phrase.end <= root.i and is_plain(slot.phrase)
    return head.doc[preposition.i : slot.phrase.end] if whole else None


def _is_named_subject(slot: Slot, source: Source) -> bool:
    """Its false answer comes after it, where a pronoun in the next sentence could pick it up."""
    head, phrase = slot.head, slot.phrase
    if head.dep_ not in ("nsubj", "nsubjpass") or head.pos_ != "PROPN" or not source.gaps[source.index + 1]:
        return False
    whole = head.right_edge.i < phrase.end and is_plain(phrase) and phrase[-1].whitespace_
    return (
        bool(whole) and head.head == source.sentence.tokens.root and phrase[-1].nbor().pos_ in ("VERB", "AUX")
    )


def _after_verb(target: Target, source: Source) -> Tokens | None:
    """An object, or a preposition with its object, that a verb governs."""
    head = target.slot.head
    owner = head.head.head if head.dep_ == "pobj" else head.head
    if owner != target.verb or owner.dep_ in ("pcomp", "amod", "prep"):
        return None
    # The false answer must not be left waiting for the rest: "drove the Celts ... out", "requiring X ... to".
    after = head.doc[head.right_edge.i + 1 : head.right_edge.i + 2]
    if any(t.pos_ in ("VERB", "AUX", "PART", "ADJ", "NOUN") or t.lower_ in _PARTICLES for t in after):
        return None
    if head.dep_ == "dobj" and any(
        t.lower_ in ("as", "to", "into", "from") and t.head == owner for t in after
    ):
        return None
    if target.slot.width != "wide" and any(child.lower_ == "of" for child in head.rights):
        return None
    return governed_phrase(target.slot, source)
