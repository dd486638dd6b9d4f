"""The F1 that an adversary takes from the user's readers, on questions that it was not trained on."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tta_edit.edits.edit import Edit
from tta_edit.edits.mutation import Mutation
from tta_edit.evaluation.cases import Case, choose_cases, mutate_cases
from tta_edit.evaluation.intervals import Estimate, bootstrap
from tta_edit.evaluation.marking import Mark, mark
from tta_edit.kinds.registry import BUILT_IN_KINDS, GUARD, is_aimed
from tta_edit.kinds.strength import repertoire
from tta_edit.labels.examples import Paragraph, Question
from tta_edit.models.cache import ReaderCache
from tta_edit.models.protocol import Answerer
from tta_edit.mutator import Mutator
from tta_edit.training.config import TrainConfig


class Attempt(NamedTuple):
    """One question's text at one seed, and one reader's answers without and with the edits."""

    case: Case
    mutation: Mutation
    reader: str
    before: Mark
    after: Mark

    @property
    def drop(self) -> float:
        return self.before.f1 - self.after.f1

    @property
    def edit(self) -> Edit | None:
        """The probe on the question's answer, or else the edit that most likely swayed the reader."""
        edits = (
            one for one in self.mutation.edits if GUARD.bears_on(one, self.case.question, self.case.context)
        )
        return max(edits, key=lambda edit: (is_aimed(edit), self.after.text in edit.text), default=None)

    @property
    def form(self) -> str | None:
        """The form of its probe, if it has one."""
        return (edit.form or edit.kind) if (edit := self.edit) and is_aimed(edit) else None


class DevSet:
    """Answerable questions. `addsent` is left out, since no adversary has a say in it."""

    def __init__(
        self, data: list[Paragraph], readers: Sequence[Answerer], cache: ReaderCache, config: TrainConfig
    ) -> None:
        self.paragraphs, self.readers, self.cache, self.config = data, readers, cache, config
        self.cases = choose_cases(data, "answerable", config.dev_questions, config.seed)
        # Few questions need several seeds. The readers take those in turn, since reading is the cost.
        seeds = 4 if len(self.cases) <= 30 else 2
        in_turn = [[seed % len(readers)] for seed in range(seeds)]
        #: For each seed, the numbers of the readers that read its texts.
        self._turns = [list(range(len(readers)))] if config.dev else in_turn
        self._attempts: dict[str, list[Attempt]] = {}
        self._marks: list[dict[tuple[str, Question], Mark]] = [{} for _ in readers]

    def most_readings(self, adversaries: int) -> int:
        """The most that scoring so many adversaries asks of each reader."""
        return len(self.cases) * (1 + adversaries * sum(0 in turn for turn in self._turns))

    def attempts(self, folder: Path | None, **settings: Any) -> list[Attempt]:
        """Score the adversary in `folder`, or the shipped one. A second call returns the same list."""
        config = self.config
        settings |= {name: getattr(config, name) for name in ("kinds", "budget", "blind", "avoid_words")}
        forms = sorted(repertoire("normal", config.kinds).forms - {"addsent"})
        mutator = Mutator(folder, forms=forms or None, device=config.device, **settings)
        if (key := mutator.fingerprint) not in self._attempts:
            attempts = []
            for seed, turn in enumerate(self._turns, config.seed):
                cases = mutate_cases(self.cases, self.paragraphs, mutator, 1, seed)
                attempts += [one for number in turn for one in self._read(cases, number)]
            self._attempts[key] = attempts
        return self._attempts[key]

    def uniform(self) -> list[Attempt]:
        """Score uniform choice. It makes as many edits as the shipped adversary, so it is fixed for a run."""
        # That has no opinion of a user's own kind, and might make none of it.
        is_known = set(self.config.kinds) <= set(BUILT_IN_KINDS)
        return self.attempts(None, at_random=True, keep_bias=None if is_known else -50)

    def taken(self, attempts: list[Attempt], beyond: list[Attempt] | None = None) -> Estimate:
        """The F1 that they take, in points; or how much more that is than `beyond` takes."""
        others = [one.drop for one in beyond] if beyond else [0.0] * len(attempts)
        leads = (100 * (one.drop - other) for one, other in zip(attempts, others, strict=True))
        return bootstrap(leads, (one.case.place[0] for one in attempts), self.config.seed)

    def _read(self, cases: list[Case], number: int) -> list[Attempt]:
        reader, marks = self.readers[number], self._marks[number]
        pairs = [[(text, case.question) for text in (case.context, *case.mutated)] for case in cases]
        # Some readers have no place in the cache.
        new = [asked for pair in pairs for asked in pair if asked not in marks]
        marks.update(zip(new, mark(reader, new, cache=self.cache), strict=True))
        return [
            Attempt(case, case.trials[0].mutation, reader.name, marks[clean], marks[edited])
            for case, (clean, edited) in zip(cases, pairs, strict=True)
        ]
