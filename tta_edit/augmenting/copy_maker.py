"""The costly step of augmenting: from a paragraph to each question's guarded copies."""

import secrets
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from itertools import tee
from typing import TYPE_CHECKING, Any, NotRequired, Protocol, TypedDict

from tta_edit.augmenting.decoys import has_decoy
from tta_edit.errors import InputError
from tta_edit.labels.examples import Paragraph, Question

if TYPE_CHECKING:
    from tta_edit.guard import Guarded

NOTHING_TO_EDIT = "nothing to edit"
ALL_REMOVED = "the guard removed every edit"
NONE_CHOSEN = "the ally answered no variant"


class MutationSource(Protocol):
    """What augmenting needs of a `Mutator`."""

    @property
    def fingerprint(self) -> str: ...

    def guarded_many(
        self, paragraphs: Iterable[Paragraph], variants: int = 1, seed: int | None = None, workers: int = 1
    ) -> "Generator[list[list[Guarded]], None, None]": ...


@dataclass(frozen=True)
class BestOf:
    """Draw `draws` variants. `rank` gets each question's, and returns the ones to keep, best first."""

    draws: int
    rank: Callable[[Paragraph, "list[list[Guarded]]"], "list[list[Guarded]]"]
    #: Who ranks, for the edit log.
    readers: dict[str, str]


class Outcome(TypedDict):
    """A question's copies as JSON, without their texts. With none, `skipped` says why."""

    copies: list[dict[str, Any]]
    skipped: str | None
    removed: list[dict[str, Any]]
    #: Why none of them has a probe.
    no_probe: NotRequired[str | None]


#: Lazily, each paragraph with an outcome for each of its questions. Closing it ends any workers.
Made = Generator[tuple[Paragraph, list[Outcome]], None, None]


class CopyMaker(Protocol):
    """What a `Job` needs to make copies: a `MutatedCopies`, or an attack."""

    @property
    def settings(self) -> dict[str, Any]: ...

    def each(self, paragraphs: Iterable[Paragraph], seed: int, workers: int = 1) -> Made: ...


@dataclass(frozen=True)
class MutatedCopies:
    mutator: MutationSource
    variants: int = 1
    best_of: BestOf | None = None

    def __post_init__(self) -> None:
        if self.variants < 1:
            raise InputError(f"variants is {self.variants}: ask for 1 or more")

    @cached_property
    def settings(self) -> dict[str, Any]:
        """All that the copies depend on, besides the seed and the input. Taken once, before any edit."""
        best_of = self.best_of and {"draws": self.best_of.draws, **self.best_of.readers}
        return {"adversary": self.mutator.fingerprint, "variants": self.variants, "best_of": best_of}

    def each(self, paragraphs: Iterable[Paragraph], seed: int, workers: int = 1) -> Made:
        """Readers are asked in this process alone, whatever the workers."""
        draws = self.best_of.draws if self.best_of else self.variants
        ahead, behind = tee(paragraphs)
        with closing(self.mutator.guarded_many(ahead, draws, seed, workers)) as edited:
            for versions, paragraph in zip(edited, behind, strict=True):
                yield paragraph, self._outcomes(paragraph, versions)

    def _outcomes(self, paragraph: Paragraph, versions: "list[list[Guarded]]") -> list[Outcome]:
        drawn = [[version[index] for version in versions] for index in range(len(paragraph.questions))]
        changed = [distinct(variants) for variants in drawn]
        chosen = self.best_of.rank(paragraph, changed) if self.best_of else changed
        stages = zip(paragraph.questions, drawn, changed, chosen, strict=True)
        return [outcome(*stage, self.variants) for stage in stages]


def draw_seed() -> int:
    return secrets.randbits(32)


def distinct(variants: "list[Guarded]") -> "list[Guarded]":
    """The guard can make two variants alike, or one like its source."""
    by_text: dict[str, Guarded] = {}
    for variant in variants:
        by_text.setdefault(variant.mutation.text, variant)
    return [variant for text, variant in by_text.items() if text != variant.mutation.source]


def outcome(
    question: Question, drawn: "list[Guarded]", changed: "list[Guarded]", chosen: "list[Guarded]", most: int
) -> Outcome:
    reasons = [variant.no_probe for variant in chosen[:most] or drawn]
    no_probe = reasons[0] if reasons and all(reasons) else None
    if chosen:
        copies = [describe(one) | {"decoy": has_decoy(one.mutation, question)} for one in chosen[:most]]
        return Outcome(copies=copies, skipped=None, removed=[], no_probe=no_probe)
    if changed:
        return Outcome(copies=[], skipped=NONE_CHOSEN, removed=[], no_probe=no_probe)
    removed = [edit for variant in drawn for edit in describe(variant)["removed"]]
    skipped = ALL_REMOVED if removed else NOTHING_TO_EDIT
    return Outcome(copies=[], skipped=skipped, removed=removed, no_probe=no_probe)


def describe(variant: "Guarded") -> dict[str, Any]:
    mutation = variant.mutation
    return {
        "seed": mutation.seed,
        "team": mutation.team,
        "edits": [edit.to_dict() for edit in mutation.edits],
        "removed": [edit.to_dict() | {"reason": reason} for edit, reason in variant.removed],
        "no_probe": variant.no_probe,
    }
