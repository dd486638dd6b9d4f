"""The costly step of augmenting: from a paragraph to each question's guarded copies."""

import secrets
from collections.abc import Generator, Iterable
from contextlib import closing
from functools import cached_property
from itertools import tee
from typing import TYPE_CHECKING, Any, NotRequired, Protocol, TypedDict

from tta_edit.errors import InputError
from tta_edit.kinds.registry import kind_of
from tta_edit.labels.examples import Paragraph, Question
from tta_edit.labels.guard import Guarded
from tta_edit.runtime.forks import batched

if TYPE_CHECKING:
    from tta_edit.augmenting.best_of import TagTeamRanking
    from tta_edit.mutator import Mutator
    from tta_edit.runtime.processes import Processes

NOTHING_TO_EDIT = "nothing to edit"
ALL_REMOVED = "the guard removed every edit"
NONE_CHOSEN = "the ally answered no variant"
#: How many times longer a round is if each process has workers, since they are forked anew for each.
_LONGER_WITH_WORKERS = 4


class Outcome(TypedDict):
    """A question's copies as JSON, without their texts. With none, `skipped` says why."""

    copies: list[dict[str, Any]]
    skipped: str | None
    removed: list[dict[str, Any]]
    #: Why none of them has a probe.
    no_probe: NotRequired[str | None]


#: Yields each paragraph with an outcome for each of its questions. Closing it ends any workers.
Made = Generator[tuple[Paragraph, list[Outcome]], None, None]


class CopyMaker(Protocol):
    """What makes the copies: a `MutatedCopies`, or an attack."""

    @property
    def settings(self) -> dict[str, Any]:
        """All that the copies depend on, besides the seed and the input."""

    def each(self, paragraphs: Iterable[Paragraph], seed: int, workers: int = 1) -> Made: ...


class MutatedCopies:
    """Makes up to `variants` copies of each question. With `best_of`, readers choose them among more."""

    def __init__(
        self, mutator: "Mutator", variants: int = 1, best_of: "TagTeamRanking | None" = None
    ) -> None:
        self.mutator, self.variants, self.best_of = mutator, check_variants(variants), best_of

    @cached_property
    def settings(self) -> dict[str, Any]:
        best_of = self.best_of and self.best_of.settings
        return {"adversary": self.mutator.fingerprint, "variants": self.variants, "best_of": best_of}

    def each(self, paragraphs: Iterable[Paragraph], seed: int, workers: int = 1) -> Made:
        """Readers are asked in this process alone, whatever the workers."""
        draws = self.best_of.draws if self.best_of else self.variants
        ahead, behind = tee(paragraphs)
        with closing(self.mutator.guarded_many(ahead, draws, seed, workers)) as edited:
            for versions, paragraph in zip(edited, behind, strict=True):
                drawn = [[version[n] for version in versions] for n in range(len(paragraph.questions))]
                changed = [_distinct(variants) for variants in drawn]
                chosen = self.best_of(paragraph, changed) if self.best_of else changed
                yield paragraph, list(map(self._outcome, paragraph.questions, drawn, chosen))

    def _outcome(self, question: Question, drawn: list[Guarded], ranked: list[Guarded]) -> Outcome:
        chosen = ranked[: self.variants]
        reasons = [variant.no_probe for variant in chosen or drawn]
        no_probe = reasons[0] if reasons and all(reasons) else None
        if chosen:
            copies = [describe(variant) | {"decoy": _has_decoy(variant, question)} for variant in chosen]
            return Outcome(copies=copies, skipped=None, removed=[], no_probe=no_probe)
        if _distinct(drawn):
            return Outcome(copies=[], skipped=NONE_CHOSEN, removed=[], no_probe=no_probe)
        removed = [edit for variant in drawn for edit in describe(variant)["removed"]]
        skipped = ALL_REMOVED if removed else NOTHING_TO_EDIT
        return Outcome(copies=[], skipped=skipped, removed=removed, no_probe=no_probe)


class SharedCopies:
    """Shares a `CopyMaker`'s work among the processes of a launch: `share` paragraphs each in a round."""

    def __init__(self, maker: CopyMaker, processes: "Processes", share: int) -> None:
        self.maker, self.settings, self.processes, self.share = maker, maker.settings, processes, share

    def each(self, paragraphs: Iterable[Paragraph], seed: int, workers: int = 1) -> Made:
        count = self.processes.count
        size = self.share * count * (1 if workers == 1 else workers * _LONGER_WITH_WORKERS)
        for batch in batched(paragraphs, size):
            shares = self.edit_round(*self.processes.gather((batch, seed, workers, self.settings))[0])
            for share in shares:
                if isinstance(share, InputError):
                    raise share
            yield from ((paragraph, shares[n % count][n // count]) for n, paragraph in enumerate(batch))

    def edit_round(self, batch: list[Paragraph], seed: int, workers: int, settings: Any) -> list[Any]:
        """Edit this process's share. Returns each process's outcomes, or the error that it met."""
        index, count = self.processes.index, self.processes.count
        mine: Any
        try:
            if self.settings != settings:
                raise InputError(f"process {index} has another adversary or other flags: give all the same")
            mine = [outcomes for _, outcomes in self.maker.each(batch[index::count], seed, workers)]
        except InputError as error:
            mine = error
        return self.processes.gather(mine)


def draw_seed() -> int:
    return secrets.randbits(32)


def check_variants(count: int) -> int:
    if count < 1:
        raise InputError(f"cannot make {count} variants: ask for 1 or more")
    return count


def describe(variant: Guarded) -> dict[str, Any]:
    mutation = variant.mutation
    return {
        "seed": mutation.seed,
        "team": mutation.team,
        "edits": [edit.to_dict() for edit in mutation.edits],
        "removed": [edit.to_dict() | {"reason": reason} for edit, reason in variant.removed],
        "no_probe": variant.no_probe,
    }


def _distinct(variants: list[Guarded]) -> list[Guarded]:
    """The guard can make two variants alike, or one like its source."""
    by_text: dict[str, Guarded] = {}
    for variant in variants:
        by_text.setdefault(variant.mutation.text, variant)
    return [variant for text, variant in by_text.items() if text != variant.mutation.source]


def _has_decoy(variant: Guarded, question: Question) -> bool:
    return any(kind_of(edit).is_decoy(edit, question) for edit in variant.mutation.edits)
