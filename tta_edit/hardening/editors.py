"""Each question's edited texts: one to train on, or one for each test."""

import copy
import random
from collections.abc import Sequence

from tta_edit.attacks.addsent import AddSent
from tta_edit.attacks.attack import NoAttack
from tta_edit.data.ids import digest
from tta_edit.edits.edit import Edit
from tta_edit.edits.mutation import Mutation
from tta_edit.english.lexicon import words_pattern
from tta_edit.errors import InputError
from tta_edit.hardening.echoes import restatement
from tta_edit.hardening.settings import Mix
from tta_edit.kinds.distractor.kind import Distractor, form_of
from tta_edit.kinds.registry import check_forms, find_kind
from tta_edit.labels.examples import Paragraph, Question
from tta_edit.mutator import Mutator

#: A question's texts, by what made them.
Texts = dict[str, Mutation]

ADDSENT, UNMARKED, MARKED, RESTATED = "addsent", "unmarked", "marked", "restated"
CLEAN, ATTACKS, LEFT_OUT = "clean", "attacks", "left_out"
_ADDSENT = AddSent("random", "varied")


class Editors:
    def __init__(self, mutator: Mutator, mix: Mix, seed: int) -> None:
        if Distractor.name not in mutator.kinds:
            raise InputError("hardening needs distractors, and this adversary makes none: use another")
        left_out = check_forms([mix.left_out], mutator.kinds) if mix.left_out else ()
        offered = [form for form in Distractor().forms if mutator.forms is None or form in mutator.forms]
        # AddSent has a share of its own in the mix, and a test of its own.
        forms = [form for form in offered if form not in (*left_out, ADDSENT)]
        others = [kind for kind in mutator.kinds if kind != Distractor.name]
        self.mix, self.seed = mix, seed
        self._avoided = words_pattern(mutator.avoid_words)
        self._taught = _narrowed(mutator, forms)
        self._tests = {ATTACKS: _narrowed(mutator, forms, others)}
        if left_out:
            self._tests[LEFT_OUT] = _narrowed(
                mutator, left_out, [kind for kind in others if left_out[0] in find_kind(kind).forms]
            )

    def for_training(self, paragraph: Paragraph) -> list[Texts]:
        """For each question, its first distractor in the mix's order, and then its restatement."""
        aimed, context = self._taught.guarded_apart(paragraph, _group_of, self.seed), paragraph.context

        def offers(number: int, question: Question) -> Texts:
            rng = random.Random(digest(self.seed, "mix", context, question.text))
            found = {}
            for source in self._order(rng):
                if source == ADDSENT:
                    offer = self._addsent(context, question)
                else:
                    offer = aimed[source][number].mutation if source in aimed else None
                if offer and offer.edits:
                    found[source] = offer
                    break
            if rng.random() < self.mix.restated_share and (offer := restatement(context, question, rng)):
                found[RESTATED] = offer
            return found

        return [offers(*pair) for pair in enumerate(paragraph.questions)]

    def for_testing(self, paragraph: Paragraph) -> list[Texts]:
        """For each question, its text in each test that reaches it."""
        found: list[Texts] = [{} for _ in paragraph.questions]
        for test, mutator in self._tests.items():
            for version in mutator.guarded(paragraph, seed=self.seed):
                for texts, (mutation, *_) in zip(found, version, strict=True):
                    if test == LEFT_OUT:  # A deferral's kind makes other inserts too.
                        mutation = mutation.with_edits(edit for edit in mutation.edits if edit.is_probe)
                    texts.update({test: mutation} if mutation.edits else {})
        for texts, question in zip(found, paragraph.questions, strict=True):
            if question.answers and (attacked := self._addsent(paragraph.context, question)):
                texts[ADDSENT] = attacked
        return found

    def _order(self, rng: random.Random) -> list[str]:
        addsent = 0 if self.mix.left_out == ADDSENT else self.mix.addsent_share
        unmarked = self.mix.unmarked_share
        if addsent == 1:
            return [ADDSENT]
        order = [ADDSENT, MARKED] if rng.random() < addsent else [MARKED, ADDSENT]
        order.insert(0 if rng.random() < unmarked else len(order), UNMARKED)
        return [source for source in order if addsent or source != ADDSENT]

    def _addsent(self, context: str, question: Question) -> Mutation | None:
        """AddSent spares the sensitive topics by itself, but knows nothing of the user's own."""
        if question.is_free_form or (self._avoided and self._avoided.search(f"{context} {question.text}")):
            return None
        try:
            mutation = _ADDSENT.draw(
                context, question, random.Random(digest(self.seed, context, question.text))
            )
        except NoAttack:
            return None
        return None if self._avoided and self._avoided.search(mutation.text) else mutation


def _narrowed(mutator: Mutator, forms: Sequence[str], others: Sequence[str] = ()) -> Mutator:
    """With probes of these forms alone, and the `others` of its kinds."""
    narrowed = copy.copy(mutator)
    narrowed.kinds = tuple(kind for kind in mutator.kinds if kind in (Distractor.name, *others))
    narrowed.forms, narrowed.blind = tuple(forms), False
    return narrowed


def _group_of(edit: Edit) -> str:
    return MARKED if form_of(edit).is_marked else UNMARKED
