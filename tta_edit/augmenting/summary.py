"""The counts of what a run of `augment` or `attack` did, and how they are printed."""

from collections import Counter
from dataclasses import dataclass, field

from tta_edit.data.survey import Survey, counted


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
        lines = self.read.lines()
        lines.append(
            f"Wrote {counted(self.originals + self.copies, 'question')}: {self.originals:,} original and "
            f"{self.copies:,} mutated, from {self.mutated:,} of {self.read.usable:,} labelled "
            f"(seed {self.seed})."
        )
        tallies = {
            ("Could not mutate {}", "question"): self.skipped,
            ("Made {}", "edit"): self.edits,
            ("These include {}", "probe"): self.probes,
            ("Made no probe for {}", "question"): self.no_probe,
            ("The guard removed {}", "edit"): self.removed,
            ("In copies, emptied {} that could not follow the edits", "offset"): self.emptied,
        }
        for (sentence, noun), tally in tallies.items():
            if tally:
                parts = ", ".join(f"{name} ({number:,})" for name, number in tally.most_common())
                lines.append(f"{sentence.format(counted(tally.total(), noun))}: {parts}.")
        if self.escaped:
            lines.append(f"Escaped {counted(self.escaped, 'cell')} that a spreadsheet would run as formulas.")
        if self.processes > 1:
            lines.append(f"Edited in {self.processes} processes.")
        return "\n".join(lines)
