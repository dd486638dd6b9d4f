"""One sentence as every form of distractor sees it: its slots, their clauses, and the places beside it."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from tta_edit.edits.edit import Change, Edit, Span
from tta_edit.english import lexicon
from tta_edit.english.analysis import Passage, Sentence, Token
from tta_edit.english.assertion import is_asserted
from tta_edit.english.clauses import Clause, clause_around
from tta_edit.english.discourse import backward_words
from tta_edit.english.render import render
from tta_edit.english.slots import Slot, slots_of
from tta_edit.english.standins import Option, StandIns

_PERSONAL = frozenset("i my me we our".split())


def is_personal(passage: Passage) -> bool:
    """Whether it reads as a review or a post does, and not as a work of reference."""
    return any(
        token.lower_ in _PERSONAL
        and token.pos_ == "PRON"
        and token.dep_ not in ("nummod", "appos", "compound")
        and passage.is_free(token.idx, token.idx + 1)
        for token in passage.doc
    )


@dataclass(frozen=True)
class Target:
    """A slot, with the clause that can be copied around it, if there is one."""

    slot: Slot
    clause: Clause | None
    #: The nearest verb above the slot, or else the sentence's root.
    verb: Token

    @cached_property
    def in_subject(self) -> bool:
        return self.clause is not None and any(w.start == self.slot.head.idx for w in self.clause.subject)

    @cached_property
    def lemmas(self) -> frozenset[str]:
        """Those of the clause."""
        tokens = (self.clause.verb, *self.clause.tokens) if self.clause else ()
        return frozenset(token.lemma_.lower() for token in tokens)

    @cached_property
    def origin(self) -> Span:
        """The clause in the source, less a subject that it only borrows from far away."""
        clause = self.clause
        if clause is None:
            return self.slot.phrase.start_char, self.slot.phrase.end_char
        words = (*clause.subject, *clause.rest)
        last = max(words)
        return min(words).start, max(last.start + len(last.text), self.slot.span[1])

    def written(self, changes: Sequence[Change]) -> tuple[str, str]:
        """The clause's subject, and what follows its verb."""
        assert self.clause is not None
        return render(self.clause.subject, changes), render(self.clause.rest, changes)

    @cached_property
    def features(self) -> tuple[str, ...]:
        slot, head = self.slot, self.slot.head
        governor = slot.top.head.head if slot.top.dep_ == "pobj" else slot.top.head
        return (
            f"slot={head.dep_}",
            f"slot sort={slot.sort}",
            f"foil={slot.width} {slot.foils[0].source}",
            f"entity={head.ent_type_}",
            f"field={lexicon.noun_field(head.lemma_) if head.pos_ == 'NOUN' else head.tag_}",
            f"governor={governor.pos_} {governor.dep_}",
            f"opens={slot.top.head.lower_ if slot.top.dep_ == 'pobj' else slot.phrase[0].tag_}",
        )

    @cached_property
    def clause_features(self) -> tuple[str, ...]:
        clause = self.clause
        assert clause is not None
        kept = sum(not token.is_stop and not token.is_punct for token in clause.tokens)
        cuts = sum(b.i != a.i + 1 for a, b in zip(clause.tokens, clause.tokens[1:], strict=False))
        return (
            f"clause={clause.verb.dep_}",
            f"verb={clause.verb.lemma_}",
            f"subject={clause.noun.tag_} {self.in_subject}",
            f"kept={min(kept, 8)}",
            f"cuts={min(cuts, 4)} nested={self.verb != clause.verb}",
            f"ends={clause.tokens[-1].tag_}",
        )


@dataclass(frozen=True)
class Source:
    """A sentence that distractors may be built from."""

    passage: Passage
    index: int
    #: For the gap before each of the passage's sentences, and after the last: whether anything may go there.
    gaps: list[bool]
    personal: bool
    _pointers: dict[int, frozenset[str]] = field(default_factory=dict)

    @property
    def sentence(self) -> Sentence:
        return self.passage.sentences[self.index]

    def pointers(self, sentence: Sentence) -> frozenset[str]:
        if sentence.start not in self._pointers:
            self._pointers[sentence.start] = backward_words(sentence)
        return self._pointers[sentence.start]

    def rng(self, form: str) -> random.Random:
        return self.passage.rng(form, self.index)

    @cached_property
    def targets(self) -> list[Target]:
        """Every slot that the writer asserts."""
        stand_ins = StandIns(self.passage.vocabulary, self.rng("slots"))
        asserted: dict[int, bool] = {}
        found = []
        for head in self.sentence.tokens:
            slots = [slot for slot in slots_of(head, stand_ins) if self.passage.is_free(*slot.span)]
            verb = next((up for up in head.ancestors if up.pos_ in ("VERB", "AUX")), None) if slots else None
            if slots and verb is None:
                verb = self.sentence.tokens.root
            if verb is None:
                continue
            if verb.i not in asserted:
                asserted[verb.i] = is_asserted(verb)
            if asserted[verb.i]:
                clause = clause_around(head, self.passage)
                found += [Target(slot, clause if _holds(clause, slot) else None, verb) for slot in slots]
        return found

    @cached_property
    def copyable(self) -> list[tuple[Target, Clause]]:
        """The targets that have a clause, and a false answer good enough to state."""
        return [
            (target, target.clause) for target in self.targets if target.clause and not target.slot.is_guess
        ]


def _holds(clause: Clause | None, slot: Slot) -> bool:
    starts = {word.start for word in (*clause.subject, *clause.rest)} if clause else set()
    return all(change.span[0] in starts for foil in slot.foils for change in foil.changes)


def distractor(
    form: str,
    target: Target,
    foil: Option,
    at: int,
    text: str,
    *,
    features: Sequence[str],
    groups: Sequence[str],
    others: Sequence[Change] = (),
) -> Edit:
    """`others` are the changes outside the slot."""
    return Edit(
        "distractor",
        at,
        at,
        text,
        form=form,
        slot=target.slot.span,
        origin=target.origin,
        changes=(*foil.changes, *others),
        features=(*features, *target.features),
        groups=tuple(groups),
    )
