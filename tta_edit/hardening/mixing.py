"""The training set and the tests, from `augment`'s copies. Editing is noted as it goes, for `--resume`."""

import copy
import random
import re
import sqlite3
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tta_edit.attacks.addsent import passage_of
from tta_edit.attacks.attack import NoAttack
from tta_edit.attacks.placing import place
from tta_edit.augmenting.copy_maker import MutatedCopies
from tta_edit.augmenting.journal import Outcomes, locked
from tta_edit.data.ids import digest
from tta_edit.data.records import moved
from tta_edit.edits.edit import Edit
from tta_edit.edits.mutation import Mutation
from tta_edit.errors import InputError
from tta_edit.evaluation.cases import Case, choose_cases
from tta_edit.evaluation.paired import HALVES
from tta_edit.hardening.settings import ADDSENT, ATTACKS, CLEAN, LEFT_OUT, RESTATED, Mix
from tta_edit.kinds.distractor.addsent.questions import NoStatement, read_question
from tta_edit.kinds.distractor.addsent.statement import state
from tta_edit.kinds.registry import check_forms
from tta_edit.kinds.strength import repertoire
from tta_edit.labels.examples import Answer, Paragraph, Question
from tta_edit.mutator import Mutator
from tta_edit.progress import timed_bar
from tta_edit.runtime.forks import worker_count

#: A half with fewer questions teaches a reader no cue, so it does not hold the other back.
FEWEST_TO_MATCH = 20
#: The forms of `--unmarked-share`.
UNMARKED = frozenset({"entity", "kin"})


class Mixed(NamedTuple):
    #: One for each question, in the order given.
    paragraphs: list[Paragraph]
    mutations: list[Mutation]
    #: By half, how many questions have each form of probe, are restated, or are clean.
    counts: dict[str, dict[str, int]]


class Mixer:
    def __init__(self, mutator: Mutator, mix: Mix, seed: int, notes: Path, workers: int | None = 1) -> None:
        if "distractor" not in mutator.kinds:
            raise InputError("hardening needs distractors, and this adversary makes none: use another")
        self.mutator, self.seed, self.notes, self.workers = copy.copy(mutator), seed, notes, workers
        self.adversary, self.mutator.blind = mutator.fingerprint, False
        if mix.addsent_share is not None:
            self.mutator.addsent_share = mix.addsent_share
        self.mix = replace(mix, addsent_share=self.mutator.addsent_share)
        self._left_out = set(check_forms([] if mix.leave_out == "none" else [mix.leave_out], mutator.kinds))
        self._forms = repertoire("normal", mutator.kinds, mutator.forms).forms - self._left_out

    def mixed(self, paragraphs: Sequence[Paragraph], label: str = "Editing") -> Mixed:
        """Answerable and unanswerable questions get probes equally often, or having one would be a cue."""
        cases, copies = choose_cases(paragraphs), self._offered(paragraphs, label)
        kept = self._kept(cases, [_form_of(mutation) for mutation in copies])
        result, mutations, counts = [], [], {half: Counter[str]() for half in HALVES}
        for number, (case, mutation) in enumerate(zip(cases, copies, strict=True)):
            source, rng, question = _form_of(mutation), self._rng(RESTATED, case), case.question
            if number in kept:
                question = moved(question, mutation)
            elif rng.random() < self.mix.restated_share and (found := restated(case.context, question, rng)):
                source, (mutation, question) = RESTATED, found
            else:
                source, mutation = CLEAN, Mutation(case.context)
            result.append(Paragraph(mutation.text, (question,)))
            mutations.append(mutation)
            counts[_half_of(case)][source] += 1
        return Mixed(result, mutations, {half: dict(sorted(n.items())) for half, n in counts.items() if n})

    def attacked(self, paragraphs: Sequence[Paragraph], label: str = "Editing") -> dict[str, list[Case]]:
        """Each test has the questions that it reaches."""
        tests = {CLEAN: (cases := choose_cases(paragraphs))}
        forms = {ATTACKS: self._forms - {ADDSENT}, ADDSENT: {ADDSENT}, LEFT_OUT: self._left_out}
        for test in (ATTACKS, ADDSENT, LEFT_OUT) if self._left_out else (ATTACKS, ADDSENT):
            copies = self._copies(paragraphs, forms[test], f"{label}: {test}")
            if test != ATTACKS:
                copies = [one.with_edits(edit for edit in one.edits if edit.is_probe) for one in copies]
            tests[test] = [
                replace(case, context=mutation.text, question=moved(case.question, mutation))
                for case, mutation in zip(cases, copies, strict=True)
                if mutation.edits and (test != ADDSENT or case.question.answers)
            ]
        return {test: own for test, own in tests.items() if own}

    def _offered(self, paragraphs: Sequence[Paragraph], label: str) -> list[Mutation]:
        share = self.mix.addsent_share
        forms = self._forms - {ADDSENT} if share == 0 else self._forms
        copies = self._copies(paragraphs, forms & {ADDSENT} if share == 1 else forms, label)
        if share == 1 or not self.mix.unmarked_share:
            return copies
        unmarked = self._copies(paragraphs, UNMARKED - self._left_out, f"{label}: unmarked")
        for number, (case, mutation) in enumerate(zip(choose_cases(paragraphs), unmarked, strict=True)):
            if _form_of(mutation) and self._rng("unmarked", case).random() < self.mix.unmarked_share:
                copies[number] = mutation
        return copies

    def _kept(self, cases: Sequence[Case], forms: Sequence[str]) -> set[int]:
        """The numbers of the questions that keep their probe: first those whose form teaches most."""
        sizes, rng = Counter(map(_half_of, cases)), random.Random(self.seed)
        probed = [number for number, form in enumerate(forms) if form]
        probed.sort(key=lambda n: (forms[n] != ADDSENT, forms[n] not in UNMARKED, rng.random()))
        reached = {half: [n for n in probed if _half_of(cases[n]) == half] for half in sizes}
        reaches = (len(reached[half]) / size for half, size in sizes.items() if size >= FEWEST_TO_MATCH)
        share = min([self.mix.distractor_share, *reaches])
        return {number for half, size in sizes.items() for number in reached[half][: round(share * size)]}

    def _copies(self, paragraphs: Sequence[Paragraph], forms: Iterable[str], label: str) -> list[Mutation]:
        """What `augment` makes of each question with these forms of probe."""
        mutator = copy.copy(self.mutator)
        mutator.forms = tuple(sorted(forms))
        notes = self.notes / f"edits-{mutator.fingerprint[:12]}-{self.seed}.sqlite"
        workers = worker_count(self.workers, len(paragraphs))
        try:
            with closing(locked(notes)) as database:
                outcomes = Outcomes(database)
                outcomes.fill(MutatedCopies(mutator), timed_bar(paragraphs, label), self.seed, workers, 1)
                return [_recalled(case, outcomes) for case in choose_cases(paragraphs)]
        except sqlite3.DatabaseError as error:
            raise InputError(f"{notes}: {error}: free some space or remove it; then --resume") from error

    def _rng(self, purpose: str, case: Case) -> random.Random:
        return random.Random(digest(self.seed, purpose, case.context, case.question.text))


def restated(context: str, question: Question, rng: random.Random) -> tuple[Mutation, Question] | None:
    """Add the question as a sentence that gives its true answer, and make that its first answer.

    If AddSent's were the only sentences like the question, a reader would learn that such a one is false.
    """
    if not question.answers:
        return None
    try:
        passage, own = passage_of(context, question)
        words = passage.doc.char_span(*own.answers[0].span, alignment_mode="expand")
        sentence = state(read_question(question.text), [], words).text if words else ""
    except (NoAttack, NoStatement):
        return None
    answer = re.compile(rf"(?<!\w){re.escape(question.answers[0].text)}(?!\w)", re.IGNORECASE)
    if len(answer.findall(sentence)) != 1:
        return None
    mutation = place("restatement", sentence, context, question, "random", rng)
    (edit,), question = mutation.edits, moved(question, mutation)
    (added,) = (Answer(found[0], edit.start + found.start()) for found in answer.finditer(edit.text))
    return mutation, replace(question, answers=(added, *question.answers))


def _recalled(case: Case, outcomes: Outcomes) -> Mutation:
    edits = (edit for one in outcomes.get(case.context, case.question)["copies"] for edit in one["edits"])
    return Mutation(case.context, tuple(map(Edit.from_dict, edits)))


def _form_of(mutation: Mutation) -> str:
    """The form of its probe, or "". Of several, `addsent` counts."""
    forms = [edit.form or edit.kind for edit in mutation.edits if edit.is_probe]
    return ADDSENT if ADDSENT in forms else next(iter(forms), "")


def _half_of(case: Case) -> str:
    return "answerable" if case.question.answers else "unanswerable"
