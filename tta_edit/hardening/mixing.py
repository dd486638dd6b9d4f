"""From paragraphs to the training set and the tests. The editing is noted as it goes, for `--resume`."""

import random
import sqlite3
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tta_edit.augmenting.copy_maker import Outcome, describe
from tta_edit.augmenting.journal import locked
from tta_edit.augmenting.plan import Outcomes
from tta_edit.data.edit_log import edit_of
from tta_edit.data.records import moved
from tta_edit.edits.mutation import Mutation
from tta_edit.errors import InputError
from tta_edit.evaluation.cases import Case, Place, choose_cases
from tta_edit.evaluation.paired import HALVES
from tta_edit.guard import Guarded
from tta_edit.hardening.echoes import answered_by
from tta_edit.hardening.editors import ADDSENT, ATTACKS, CLEAN, LEFT_OUT, RESTATED, UNMARKED, Editors, Texts
from tta_edit.labels.examples import Paragraph
from tta_edit.progress import timed_bar

#: A half with fewer questions teaches a reader no cue, so it does not hold the other back.
FEWEST_TO_MATCH = 20


class Mixed(NamedTuple):
    #: One for each question, in the order given.
    paragraphs: list[Paragraph]
    #: By half, how many questions have a text from each source.
    counts: dict[str, dict[str, int]]


def mixed(paragraphs: Sequence[Paragraph], editors: Editors, notes: Path, label: str = "Editing") -> Mixed:
    """Answerable and unanswerable questions get distractors equally often, or having one would be a cue."""
    offered = _edited(paragraphs, editors.for_training, notes, label)
    halves = {
        half: own
        for half in HALVES
        if (own := [pair for pair in offered if bool(pair[0].question.answers) == (half == "answerable")])
    }
    rng = random.Random(editors.seed)
    reached = {half: _best_first(own, rng) for half, own in halves.items()}
    reaches = (len(reached[half]) / len(own) for half, own in halves.items() if len(own) >= FEWEST_TO_MATCH)
    share = min([editors.mix.distractor_share, *reaches])
    chosen = {place for half, own in halves.items() for place in reached[half][: round(share * len(own))]}
    result, counts = [], {half: Counter[str]() for half in halves}
    for case, texts in offered:
        usable = (pair for pair in texts.items() if case.place in chosen or pair[0] == RESTATED)
        source, mutation = next(usable, (CLEAN, Mutation(case.context)))
        relabel = answered_by if source == RESTATED else moved
        result.append(Paragraph(mutation.text, (relabel(case.question, mutation),)))
        counts["answerable" if case.question.answers else "unanswerable"][source] += 1
    return Mixed(result, {half: dict(sorted(own.items())) for half, own in counts.items()})


def _best_first(offered: list[tuple[Case, Texts]], rng: random.Random) -> list[Place]:
    """The questions with a distractor. Unmarked ones are too few to waste."""
    ranks = {
        case.place: (UNMARKED not in texts, rng.random())
        for case, texts in offered
        if texts.keys() - {RESTATED}
    }
    return sorted(ranks, key=ranks.__getitem__)


def attacked(
    paragraphs: Sequence[Paragraph], editors: Editors, notes: Path, label: str = "Editing"
) -> dict[str, list[Case]]:
    """Each test has the questions that it reaches."""
    offered = _edited(paragraphs, editors.for_testing, notes, label)
    tests = {CLEAN: [case for case, _ in offered]}
    for test in (ATTACKS, ADDSENT, LEFT_OUT):
        pairs = [(case, texts[test]) for case, texts in offered if test in texts]
        if pairs:
            tests[test] = [
                replace(case, context=m.text, question=moved(case.question, m)) for case, m in pairs
            ]
    return tests


def _edited(
    paragraphs: Sequence[Paragraph], edit: Callable[[Paragraph], list[Texts]], notes: Path, label: str
) -> list[tuple[Case, Texts]]:
    try:
        with closing(locked(notes)) as database:
            outcomes = Outcomes(database)
            for paragraph in timed_bar([one for one in paragraphs if not outcomes.has(one)], label):
                outcomes.add(paragraph, list(map(_noted, edit(paragraph))))
                database.commit()
            return [(case, _recalled(case, outcomes)) for case in choose_cases(paragraphs)]
    except sqlite3.DatabaseError as error:
        raise InputError(
            f"{notes}: {error}: free some space, or else remove it; then pass --resume"
        ) from error


def _noted(texts: Texts) -> Outcome:
    copies = [describe(Guarded(mutation, ())) | {"source": source} for source, mutation in texts.items()]
    return Outcome(copies=copies, skipped=None, removed=[])


def _recalled(case: Case, outcomes: Outcomes) -> Texts:
    outcome = outcomes.get(case.context, case.question)
    assert outcome is not None
    return {x["source"]: Mutation(case.context, tuple(map(edit_of, x["edits"]))) for x in outcome["copies"]}
