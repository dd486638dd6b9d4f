"""One sentence as the forms of distractor see it: its slots, and the clause around each."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from tta_edit.edits.edit import Change, Edit, Span
from tta_edit.english import lexicon
from tta_edit.english.analysis import Passage, Sentence, Token, Tokens
from tta_edit.english.assertion import is_asserted, is_denied_or_supposed
from tta_edit.english.clauses import Clause, clause_around
from tta_edit.english.render import render, words_of
from tta_edit.english.slots import Slot, slots_of
from tta_edit.english.standins import Option, StandIns
from tta_edit.english.ties import is_person
from tta_edit.kinds.distractor.cuts import is_badly_cut
from tta_edit.kinds.distractor.misfits import misfits, spoils_copy
from tta_edit.kinds.offers import Filling, capitalised

_DISCREDITS = frozenset(
    "lie cheat betray deceive bribe plagiarize plagiarise affair mistress lover seduce drunk drink gamble "
    "scandal corrupt corruption disgrace bankrupt bankruptcy debt insult abandon desert divorce dismiss "
    "expel exile fire sue blame accuse insane mad madness incompetent coward traitor illegitimate attack "
    "invade destroy burn overthrow seize raid plunder sack threaten punish oppress conspire plot spy die "
    "dismissal death ill illness suffer birth pregnant marry marriage".split()
)


@dataclass(frozen=True)
class Target:
    """A slot that a distractor could give a false answer, and what the forms need to know about it."""

    slot: Slot
    passage: Passage

    @cached_property
    def verb(self) -> Token:
        """The nearest verb above the slot, or else the sentence's root."""
        head = self.slot.head
        return next((above for above in head.ancestors if above.pos_ in ("VERB", "AUX")), head.sent.root)

    @cached_property
    def is_asserted(self) -> bool:
        return is_asserted(self.verb)

    @cached_property
    def clause(self) -> Clause | None:
        """The clause around the slot, unless a copy of it would lose a "not", an "if" or part of the slot."""
        if not self.is_asserted and is_denied_or_supposed(self.verb):
            return None
        clause = clause_around(self.slot.head, self.passage)
        starts = {word.start for word in (*clause.subject, *clause.rest)} if clause else set()
        changes = (change for foil in self.slot.foils for change in foil.changes)
        return clause if all(change.span[0] in starts for change in changes) else None

    @cached_property
    def stance(self) -> str:
        """One of "asserted", "framed" (by a "may" or a "planned to" that `clause` keeps) and "reported"."""
        if self.is_asserted:
            return "asserted"
        return "framed" if self.clause and is_asserted(self.clause.verb, with_modal=True) else "reported"

    @cached_property
    def copy_foils(self) -> list[Option]:
        """The false answers with which a copy of the clause reads well."""
        if self.clause is None or is_badly_cut(self.clause):
            return []
        return [foil for foil in self.slot.foils if not spoils_copy(foil, self.slot, self.clause)]

    @cached_property
    def in_subject(self) -> bool:
        return self.clause is not None and any(w.start == self.slot.head.idx for w in self.clause.subject)

    @cached_property
    def lemmas(self) -> frozenset[str]:
        """The lemmas of the clause."""
        tokens = (self.clause.verb, *self.clause.tokens) if self.clause else ()
        return frozenset(token.lemma_.lower() for token in tokens)

    @cached_property
    def names_somebody(self) -> bool:
        words = self.clause.tokens if self.clause else ()
        return any(w.ent_type_ in ("PERSON", "ORG") or w.lower_ in ("he", "she", "him", "her") for w in words)

    @cached_property
    def foil_is_slur(self) -> bool:
        """Whether a false answer would discredit somebody, even if it is taken back at once."""
        new = (word for foil in self.slot.foils for change in foil.changes for word in change.new.split())
        if _DISCREDITS.isdisjoint(lemma for word in new for lemma in lexicon.lemmas(word)):
            return False
        return self.names_somebody or any(
            word.ent_type_ == "PERSON" or word.lower_ in ("he", "she") for word in self.verb.sent
        )

    @cached_property
    def copy_is_slur(self) -> bool:
        """Whether an invented version of the clause would put somebody, perhaps real, in a bad light."""
        if not (self.clause and self.names_somebody):
            return False
        # The opposite of what somebody is may be no compliment.
        describes = self.slot.top.dep_ in ("acomp", "attr", "oprd") and is_person(self.clause.noun)
        judges = describes and self.slot.sort in ("adjective", "noun")
        return judges or self.foil_is_slur or not _DISCREDITS.isdisjoint(self.lemmas)

    @cached_property
    def origin(self) -> Span:
        """Where the clause is in the text, or the phrase if there is no clause."""
        if self.clause is None:
            return self.slot.phrase.start_char, self.slot.phrase.end_char
        words = (*self.clause.subject, *self.clause.rest)
        last = max(words)
        return min(words).start, max(last.start + len(last.text), self.slot.span[1])

    @property
    def facts(self) -> tuple[str, ...]:
        """The conditions that it meets in a table of wordings."""
        return ("slot", "figure") if self.slot.sort in ("date", "number") else ("slot",)

    def filling(
        self, foil: Option, others: Sequence[Change] = (), features: Sequence[str] = (), **fields: str
    ) -> Filling:
        """Fill a wording's fields with one false answer. `others` are the changes outside the slot."""
        old, new = foil.changes[0].old, foil.changes[0].new
        traits = (
            f"false={foil.sort} {foil.source}",
            f"false rank={self.slot.foils.index(foil)} {foil.sort}",
            f"false words={min(len(old.split()), 4)} {min(len(new.split()), 3)}",
            *([f"pair={old.lower()}>{new}"] if foil.source else []),
        )
        return Filling(fields, (*foil.changes, *others), (*traits, *features))

    def in_place(self, words: Tokens, capital: bool = False) -> list[Filling]:
        """Each false answer within a copy of these words. The judge decides whether a misfit matters."""
        copied = words_of(words)
        return [
            self.filling(foil, features=signs, false=capitalised(render(copied, foil.changes), capital))
            for foil, signs in zip(self.slot.foils, self._misfits, strict=True)
        ]

    @cached_property
    def _misfits(self) -> list[list[str]]:
        return [[f"misfit={name}" for name in misfits(foil, self.slot)] for foil in self.slot.foils]

    def site(self, form: str, words: Tokens, features: Sequence[str], groups: Sequence[str]) -> Edit:
        """The edit that a form's offers on this slot start from. `words` are those that they copy or move."""
        slot, head = self.slot, self.slot.head
        own = (
            f"stance={self.stance}",
            f"slot={head.dep_}",
            f"slot sort={slot.sort}",
            f"foil={slot.width} {slot.foils[0].source}",
            "guess=False",  # The heads were fitted with this trait, so their scores rest on it.
            f"entity={head.ent_type_}",
            f"field={lexicon.noun_field(head.lemma_) if head.pos_ == 'NOUN' else head.tag_}",
            f"governor={slot.governor.pos_} {slot.governor.dep_}",
            f"opens={slot.top.head.lower_ if slot.top.dep_ == 'pobj' else slot.phrase[0].tag_}",
        )
        return Edit(
            "distractor",
            words.start_char,
            words.end_char,
            words.text,
            form=form,
            slot=slot.span,
            origin=self.origin,
            features=(*features, *own),
            groups=tuple(groups),
        )


@dataclass(frozen=True)
class Source:
    """A sentence that distractors may be built from."""

    passage: Passage
    index: int
    #: For the gap before each of the passage's sentences, and after the last: whether anything may go there.
    gaps: list[bool]
    #: Whether the passage is in the first person, as a review is.
    personal: bool

    @property
    def sentence(self) -> Sentence:
        return self.passage.sentences[self.index]

    @property
    def register(self) -> str:
        return "personal" if self.personal else "reference"

    def rng(self, form: str) -> random.Random:
        return self.passage.rng(form, self.index)

    @cached_property
    def mentioned(self) -> list[Target]:
        """Every slot of the sentence. All of them draw false answers, so that the focus changes no draw."""
        stand_ins = StandIns(self.passage.vocabulary, self.rng("slots"))
        slots = (slot for head in self.sentence.tokens for slot in slots_of(head, stand_ins))
        return [Target(slot, self.passage) for slot in slots if self.passage.is_free(*slot.span)]

    @cached_property
    def targets(self) -> list[Target]:
        """The slots that probes are wanted for."""
        return [target for target in self.mentioned if self.passage.is_in_focus(target.slot.span)]

    @cached_property
    def retractable(self) -> list[Target]:
        """The targets whose false answers put no slur on anybody."""
        return [target for target in self.targets if not target.foil_is_slur]

    @cached_property
    def copyable(self) -> list[tuple[Target, Clause]]:
        """The targets whose clause can be said again with a false answer, and with no slur on anybody."""
        harmless = (one for one in self.targets if one.copy_foils and not one.copy_is_slur)
        return [(target, target.clause) for target in harmless if target.clause]
