"""Negations: "Savery did not patent a pump in 1674", or in place, "[not in 1674 but] in 1698"."""

import random
from collections.abc import Iterator

from tta_edit.edits.edit import Edit
from tta_edit.english.analysis import Tokens
from tta_edit.english.clauses import Clause
from tta_edit.english.render import render, words_of
from tta_edit.english.standins import Option
from tta_edit.kinds.distractor.form import Denial
from tta_edit.kinds.distractor.places import (
    before_brackets,
    changed_words,
    edge,
    governed_phrase,
    is_plain,
    statement,
)
from tta_edit.kinds.distractor.source import Source, Target, distractor

_WORDINGS = (
    *["{subject} {denied} {rest}"] * 4,
    "{subject} {never} {rest}",
    "{subject} {actually} {rest}",
    "{subject} {in_fact} {rest}",
    "{subject} certainly {denied} {rest}",
    "it is not true that {subject} {verbs} {rest}",
    "it is not the case that {subject} {verbs} {rest}",
)
_BEFORE_TRUTH = ("not {} but ", "not {} but ", "not {}, but ", "not {} but rather ")
_AFTER_TRUTH = (" (not {})", " (and not {})", " (rather than {})")
_AT_A_PAUSE = (", not {}", " rather than {}", " and not {}", ", as opposed to {}")
#: Under a "not", these say something else than that the false answer is false.
_SHIFTS_SCOPE = frozenset("until till without despite no not never unlike except only zero".split())


class Negation(Denial):
    name = "negation"
    version = "3"
    handicap = 14.0
    asked_by = frozenset("deny reject untrue false".split())
    hinted_by = frozenset("stop cease lose ignore ban prohibit prevent unnecessary".split())

    def candidates(self, source: Source) -> Iterator[Edit]:
        rng = source.rng(self.name)
        for target in source.mentioned:
            if target.stance != "asserted" and target.slot.is_guess:
                continue
            copy = target.clause and self._copy(source, target, target.clause, rng)
            # "Not X but Y" vouches for Y.
            skipped = target.stance != "asserted" or (copy and target.slot.is_guess)
            in_place = None if skipped else self._in_place(source, target, rng)
            yield from (edit for edit in (copy, in_place) if edit)

    def _copy(self, source: Source, target: Target, clause: Clause, rng: random.Random) -> Edit | None:
        if not _SHIFTS_SCOPE.isdisjoint(target.lemmas) or clause.verb.lemma_ in ("fail", "refuse", "lack"):
            return None
        # "May not" leaves it open.
        wordings = _WORDINGS[-2:] if clause.verbs[0] in ("may", "might") else _WORDINGS
        foil, wording = rng.choice(target.slot.foils), rng.choice(wordings)
        subject, rest = target.written(foil.changes)
        # "Never" would deny the true date too, unless the date is what changes.
        lasting = clause.past and not target.in_subject and target.slot.sort not in ("date", "number")
        words = wording.format(
            subject=subject,
            rest=rest,
            verbs=" ".join(clause.verbs),
            denied=clause.negated(),
            never=clause.negated("never" if lasting else "not"),
            actually=clause.negated("not actually").replace("cannot actually", "cannot"),
            in_fact=clause.negated("not in fact"),
        )
        return statement(self.name, source, target, foil, words, rng, wording=wording, links=(", but", ";"))

    def _in_place(self, source: Source, target: Target, rng: random.Random) -> Edit | None:
        slot, foil = target.slot, rng.choice(target.slot.foils)
        head, phrase = slot.head, slot.phrase
        whole = governed_phrase(slot, source) if not head.conjuncts else None
        follows = head.doc[phrase.end : phrase.end + 1]
        pause = follows.text in (",", ".", ";")
        complete = head.right_edge.i < phrase.end or pause or head.conjuncts and follows.text in ("and", "or")
        closes = complete and is_plain(phrase) and head.dep_ != "poss" and follows.text not in ("(", ")")
        closes = (
            closes and (pause or phrase[-1].whitespace_) and source.passage.is_free(*edge(phrase.end_char))
        )
        if whole is not None and whole[0].lower_ not in _SHIFTS_SCOPE and (not closes or rng.random() < 0.7):
            wording, at, copied = rng.choice(_BEFORE_TRUTH), whole.start_char, whole
        elif closes and (target.clause is None or slot.width == "whole" and slot.sort != "noun"):
            ends = follows.text == "." and not head.conjuncts
            wording, at, copied = rng.choice(_AT_A_PAUSE if ends else _AFTER_TRUTH), phrase.end_char, phrase
        elif target.clause is None and not slot.is_guess and (copied := changed_words(slot, source)):
            at = copied.end_char
            wording = _AT_A_PAUSE[0] if source.passage.text[at] == ")" else _AFTER_TRUTH[0]
        else:
            return None
        return self._beside(source, target, foil, wording, copied, at)

    def fallback(self, source: Source, target: Target) -> Edit | None:
        if target.slot.is_guess or (copied := before_brackets(target, source)) is None:
            return None
        wording = source.rng(f"aside {target.slot.span}").choice(_AFTER_TRUTH)
        return self._beside(source, target, target.slot.foils[-1], wording, copied, copied.end_char)

    def _beside(
        self, source: Source, target: Target, foil: Option, wording: str, copied: Tokens, at: int
    ) -> Edit:
        slot = target.slot
        follows = slot.head.doc[slot.phrase.end : slot.phrase.end + 1]
        text = wording.format(render(words_of(copied), foil.changes))
        features = (f"wording={wording}", "place=in", f"next={follows[0].tag_ if follows else ''}")
        groups = (*source.sentence.aside_groups(at), f"in place of {slot.head.i}")
        return distractor(self.name, target, foil, at, text, features=features, groups=groups)
