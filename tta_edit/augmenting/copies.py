"""Putting each question's mutated copies after it, with new ids, and keeping count."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from tta_edit.augmenting.plan import Outcomes, Plan
from tta_edit.data.edit_log import copy_entry, edit_of, skipped_entry
from tta_edit.data.ids import Ids
from tta_edit.data.log_file import LogEntry
from tta_edit.data.records import Entry, Record, moved
from tta_edit.data.survey import Survey, counted
from tta_edit.edits.mutation import Mutation

ALREADY_THERE = "its copy is already in the input"


@dataclass
class AugmentSummary:
    """Counts of questions, but for `edits`, `probes` and `removed`, which count the edits of all copies."""

    seed: int
    read: Survey
    processes: int = 1
    originals: int = 0
    copies: int = 0
    mutated: int = 0
    #: Why questions got no copy.
    skipped: Counter[str] = field(default_factory=Counter)
    edits: Counter[str] = field(default_factory=Counter)
    #: Why the guard removed edits.
    removed: Counter[str] = field(default_factory=Counter)
    #: Fields that look like offsets but could not follow the edits, with the number of copies.
    emptied: Counter[str] = field(default_factory=Counter)
    #: Cells of a CSV file that a spreadsheet would have run as formulas.
    escaped: int = 0
    #: The edits that are probes, by form.
    probes: Counter[str] = field(default_factory=Counter)
    #: Why questions got no probe, with a copy or without one.
    no_probe: Counter[str] = field(default_factory=Counter)

    def __str__(self) -> str:
        return "\n".join([*self.read.lines(), *self.lines()])

    def lines(self) -> list[str]:
        lines = [
            f"Wrote {counted(self.originals + self.copies, 'question')}: {self.originals:,} original and "
            f"{self.copies:,} mutated, from {self.mutated:,} of {self.read.usable:,} labelled "
            f"(seed {self.seed})."
        ]
        tallies = {
            ("Could not mutate", "question"): self.skipped,
            ("Made", "edit"): self.edits,
            ("These include", "probe"): self.probes,
            ("Made no probe for", "question"): self.no_probe,
            ("The guard removed", "edit"): self.removed,
        }
        for (verb, noun), tally in tallies.items():
            if tally:
                parts = ", ".join(f"{name} ({number:,})" for name, number in tally.most_common())
                lines.append(f"{verb} {counted(tally.total(), noun)}: {parts}.")
        if self.emptied:
            parts = ", ".join(f"{name} ({number:,})" for name, number in sorted(self.emptied.items()))
            lines.append(f"In copies, emptied offsets that could not follow the edits: {parts}.")
        if self.escaped:
            lines.append(f"Escaped {counted(self.escaped, 'cell')} that a spreadsheet would run as formulas.")
        if self.processes > 1:
            lines.append(f"Edited in {self.processes} processes.")
        return lines


@dataclass
class Copier:
    plan: Plan
    outcomes: Outcomes
    ids: Ids
    summary: AugmentSummary
    originals: bool
    log: Callable[[LogEntry], Any]
    suffix: str = "tta"

    def __call__(self, records: Iterable[Record]) -> Iterator[Record]:
        for record in records:
            labelled = self.ids.label(record)
            if self.originals and (labelled.entries or not record.entries):
                self.summary.originals += len(labelled.entries)
                yield labelled
            by_text: dict[str, list[tuple[Entry, Mutation]]] = {}
            for entry in labelled.entries:
                for copy, mutation in self.copies_of(record.context, entry) if entry.usable else ():
                    by_text.setdefault(mutation.text, []).append((copy, mutation))
            for edited in map(labelled.edited, by_text.values()):
                self.summary.emptied.update(name for entry in edited.entries for name in entry.emptied)
                yield edited

    def copies_of(self, context: str, entry: Entry) -> list[tuple[Entry, Mutation]]:
        source, summary, copies = entry.question, self.summary, []
        outcome = self.outcomes.get(context, source)
        assert outcome is not None
        for variant in outcome["copies"]:
            edits = tuple(map(edit_of, variant["edits"]))
            mutation = Mutation(context, edits, variant["seed"], variant["team"])
            if self.originals and self.plan.holds(mutation.text, moved(source, mutation)):
                continue
            copy = entry.with_id(self.ids.for_copy(source.id, self.suffix))
            copies.append((copy, mutation))
            notes = variant["removed"], variant.get("decoy", False), variant.get("no_probe")
            self.log(copy_entry(copy.question.id, source.id, mutation, *notes))
            summary.probes.update(edit.form or edit.kind for edit in edits if edit.is_probe)
            summary.edits.update(edit.kind for edit in edits)
            summary.removed.update(edit["reason"] for edit in variant["removed"])
        summary.copies += len(copies)
        summary.mutated += bool(copies)
        if no_probe := outcome.get("no_probe"):
            summary.no_probe[no_probe] += 1
        if not copies:
            reason = outcome["skipped"] or ALREADY_THERE
            summary.skipped[reason] += 1
            summary.removed.update(edit["reason"] for edit in outcome["removed"])
            self.log(skipped_entry(source.id, context, reason, outcome["removed"], no_probe))
        return copies
