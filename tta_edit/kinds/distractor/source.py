"""One sentence as every form of distractor sees it: its slots, their clauses, and the places beside it."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property

from tta_edit.edits.edit import Change, Edit, Span
from tta_edit.english import lexicon
from tta_edit.english.analysis import Passage, Sentence, Token, Tokens
from tta_edit.english.assertion import is_asserted, is_denied_or_supposed
from tta_edit.english.clauses import Clause, clause_around
from tta_edit.english.discourse import backward_words
from tta_edit.english.render import render, words_of
from tta_edit.english.slots import Slot, slots_of
from tta_edit.english.standins import Option, StandIns
from tta_edit.english.ties import is_pronoun
from tta_edit.kinds.offers import Filling, Offers, Place, capitalised

_PERSONAL = frozenset("i my me we our".split())


def is_personal(passage: Passage) -> bool:
    """Whether it reads as a review or a post does, and not as a work of reference."""
    return any(
        token.lower_ in _PERSONAL
        and is_pronoun(token)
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
    #: "asserted"; "framed" by a "may" or a "planned to" that `clause` keeps; or else "reported".
    stance: str = "asserted"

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

    @property
    def facts(self) -> tuple[str, ...]:
        """The conditions that it meets in a table of wordings."""
        return ("slot", "figure") if self.slot.sort in ("date", "number") else ("slot",)

    def filling(
        self, foil: Option, others: Sequence[Change] = (), features: Sequence[str] = (), **fields: str
    ) -> Filling:
        """`others` are the changes outside the slot."""
        old, new = foil.changes[0].old, foil.changes[0].new
        traits = (
            f"false={foil.sort} {foil.source}",
            f"false rank={self.slot.foils.index(foil)} {foil.sort}",
            f"false words={min(len(old.split()), 4)} {min(len(new.split()), 3)}",
            *([f"pair={old.lower()}>{new}"] if foil.source else []),
        )
        return Filling(fields, (*foil.changes, *others), (*traits, *features))

    def in_place(self, words: Tokens, capital: bool = False) -> list[Filling]:
        """Each false answer, within a copy of these words."""
        copied = words_of(words)
        return [
            self.filling(foil, false=capitalised(render(copied, foil.changes), capital))
            for foil in self.slot.foils
        ]

    def written(self, changes: Sequence[Change]) -> tuple[str, str]:
        """The clause's subject, and what follows its verb."""
        assert self.clause is not None
        return render(self.clause.subject, changes), render(self.clause.rest, changes)

    @cached_property
    def features(self) -> tuple[str, ...]:
        slot, head = self.slot, self.slot.head
        governor = slot.top.head.head if slot.top.dep_ == "pobj" else slot.top.head
        return (
            f"stance={self.stance}",
            f"slot={head.dep_}",
            f"slot sort={slot.sort}",
            f"foil={slot.width} {slot.foils[0].source}",
            f"guess={slot.is_guess}",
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

    @property
    def register(self) -> str:
        return "personal" if self.personal else "reference"

    def pointers(self, sentence: Sentence) -> frozenset[str]:
        if sentence.start not in self._pointers:
            self._pointers[sentence.start] = backward_words(sentence)
        return self._pointers[sentence.start]

    def rng(self, form: str) -> random.Random:
        return self.passage.rng(form, self.index)

    @cached_property
    def mentioned(self) -> list[Target]:
        """Every slot, even one that is only believed, wished for or denied."""
        stand_ins = StandIns(self.passage.vocabulary, self.rng("slots"))
        asserts = cache(is_asserted)
        # Only `entity` uses slots out of focus. Those before it still draw, so that focus changes no draw.
        every, heads, found = self.passage.wants("entity"), list(self.sentence.tokens), []
        while heads and not (every or self.passage.is_in_focus((heads[-1].left_edge.idx, self.sentence.end))):
            heads.pop()
        for head in heads:
            slots = [slot for slot in slots_of(head, stand_ins) if self.passage.is_free(*slot.span)]
            slots = [slot for slot in slots if every or self.passage.is_in_focus(slot.span)]
            if not slots:
                continue
            verb = next(
                (up for up in head.ancestors if up.pos_ in ("VERB", "AUX")), self.sentence.tokens.root
            )
            asserted = asserts(verb)
            # A copy would lose its "not" or its "if".
            clause = (
                None if not asserted and is_denied_or_supposed(verb) else clause_around(head, self.passage)
            )
            stance = "asserted" if asserted else "framed" if _keeps_frame(clause) else "reported"
            found += [Target(slot, clause if _holds(clause, slot) else None, verb, stance) for slot in slots]
        return found

    @cached_property
    def targets(self) -> list[Target]:
        """The slots that probes are wanted for."""
        return [target for target in self.mentioned if self.passage.is_in_focus(target.slot.span)]

    @cached_property
    def deniable(self) -> list[tuple[Target, Clause]]:
        """The targets that have a clause, and a false answer good enough to write out."""
        return [(each, each.clause) for each in self.targets if each.clause and not each.slot.is_guess]

    @cached_property
    def copyable(self) -> list[tuple[Target, Clause]]:
        """Those of them whose clause, said on its own, makes no belief a fact."""
        return [(target, clause) for target, clause in self.deniable if target.stance != "reported"]


def _keeps_frame(clause: Clause | None) -> bool:
    """Whether the "may" or the "planned to" that puts a slot in doubt is inside its clause."""
    return clause is not None and is_asserted(clause.verb, with_modal=True)


def _holds(clause: Clause | None, slot: Slot) -> bool:
    starts = {word.start for word in (*clause.subject, *clause.rest)} if clause else set()
    return all(change.span[0] in starts for foil in slot.foils for change in foil.changes)


def site(form: str, target: Target, words: Tokens, features: Sequence[str], groups: Sequence[str]) -> Edit:
    """What a form's offers on one slot share. `words` are those that they copy or move."""
    return Edit(
        "distractor",
        words.start_char,
        words.end_char,
        words.text,
        form=form,
        slot=target.slot.span,
        origin=target.origin,
        features=(*features, *target.features),
        groups=tuple(groups),
    )


def in_line(
    form: str,
    source: Source,
    target: Target,
    fillings: Iterable[Filling],
    wordings: tuple[str, ...],
    spot: str,
    at: int,
) -> Offers:
    """False answers that go into the slot's own sentence, at `at`."""
    slot, sentence = target.slot, source.sentence
    after = slot.head.doc[slot.phrase.end : slot.phrase.end + 1]
    features = (
        f"spot={form} {spot}",
        f"governor={target.verb.lemma_}",
        f"depth={min(6, sum(1 for _ in slot.head.ancestors))}",
        f"tail={min(4, (slot.head.right_edge.i + 3 - slot.phrase.end) // 3)}",
        f"next={after[0].tag_ if after else ''}",
        f"sentence length={min(6, len(sentence.tokens) // 10)}",
    )
    groups = (*sentence.aside_groups(at), f"in place of {slot.head.i}")
    place = Place("in", at, capital=at == sentence.start)
    return Offers(site(form, target, slot.phrase, features, groups), tuple(fillings), wordings, (place,))
