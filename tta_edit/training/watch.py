"""What a run shows of its learning: a score and an edit as it goes, and a summary at its end."""

import math
import tempfile
import textwrap
from collections import Counter
from pathlib import Path

from tta_edit.adversary.network import Adversary
from tta_edit.adversary.storage import CONFIG_FILE, save_adversary
from tta_edit.data.survey import counted
from tta_edit.evaluation.intervals import Estimate
from tta_edit.evaluation.printing import WIDEST_PROSE, as_text
from tta_edit.evaluation.profile import FAILED_FROM, excerpt_of
from tta_edit.models.protocol import Unanswered
from tta_edit.training.checkpoints import numbered
from tta_edit.training.held_out import Attempt, DevSet
from tta_edit.training.log import RunLog


class Watch:
    """Scores the adversary at some steps. No reader is called until `begin`."""

    def __init__(self, dev: DevSet, run: Path, log: RunLog) -> None:
        self.dev, self.run, self.log, self.config = dev, run, log, dev.config
        last, every = self.config.max_steps, self.config.save_steps
        # With --dev, each checkpoint. Otherwise twice in 20 steps and four times in 400, to keep it cheap.
        looks = max(1, round(math.log(max(1, last), 4)))
        spread = {last * look // looks for look in range(1, looks + 1)}
        self.steps = {*range(every, last, every), last} if self.config.dev else spread
        #: The most that the whole run's scoring asks of each reader, the baselines included.
        self.most_readings = dev.most_readings(len(self.steps) + (3 if self.config.dev else 2))
        self._baselines: dict[str, list[Attempt]] = {}
        self._names = {"uniform": "uniform choice", "shipped": "the shipped adversary"}
        questions = counted(len(dev.cases), "dev question" if self.config.dev else "held-out question")
        paragraphs = counted(len({case.place[0] for case in dev.cases}), "paragraph")
        self._subject = f"{questions} about {paragraphs}, without addsent"

    def begin(self, adversary: Adversary, done: int) -> None:
        """Score the baselines. `adversary` is as it stands after `done` steps."""
        # Gains are measured from before training, or if the run kept no such copy, from where it resumed.
        kept = [step for step, path in numbered(self.run, "start").items() if (path / CONFIG_FILE).exists()]
        start = min([done, *kept])
        if start == done:
            save_adversary(adversary, self.run / f"start-{start}")
        self._names["start"] = f"at step {start}" if start else "before training"
        self.log.say(f"Scoring on {self._subject}.")
        try:
            before = self.dev.attempts(self.run / f"start-{start}")
            self._baselines = {"start": before, "uniform": self.dev.uniform()}
            if self.config.dev:
                self._baselines["shipped"] = self.dev.attempts(None)
            self._show(start, before)
        except Unanswered as error:
            self._stop(error)

    def look(self, step: int, adversary: Adversary) -> None:
        if step not in self.steps or not self._baselines:
            return
        try:
            with tempfile.TemporaryDirectory() as folder:
                save_adversary(adversary, Path(folder))
                attempts = self.dev.attempts(Path(folder))
            self.log.note("dev" if self.config.dev else "held_out", **self.scores(attempts))
            if step < self.config.max_steps:
                self._show(step, attempts)
        except Unanswered as error:
            self._stop(error)

    def scores(self, attempts: list[Attempt]) -> dict[str, float]:
        scores = {"drop": self.dev.taken(attempts).mean}
        for name, others in self._baselines.items():
            lead = self.dev.taken(attempts, others)
            scores[f"over_{name}"] = lead.mean
            scores |= {f"over_{name}_low": lead.low, f"over_{name}_high": lead.high}
        return {name: score for name, score in scores.items() if not math.isnan(score)}

    def best_checkpoint(self) -> Path | None:
        """None without `--dev`: the best on a few held-out questions would be only the luckiest."""
        scores, current = self.log.series("dev/drop"), self.log.series("dev/over_start")
        found = {step: path for step, path in numbered(self.run).items() if step in scores}
        # An earlier release scored other edits, so its figures cannot be set beside today's.
        for step in found.keys() - current.keys():
            scores[step] = self.dev.taken(self.dev.attempts(found[step])).mean
        return found[max(found, key=lambda step: (scores[step], step))] if found else None

    def summarise(self, best: Path | None) -> None:
        """Say how the adversary that the run's folder now holds compares with the baselines."""
        if not self._baselines:
            return
        after, before = self.dev.attempts(self.run), self._baselines["start"]
        others = {self._names[name]: own for name, own in self._baselines.items() if own is not before}
        trained = f"after training ({best.name})" if best else "after training"
        rows = {self._names["start"]: before, trained: after} | others
        self.log.say(f"\nF1 taken on {self._subject}, with 95% intervals:")
        for name, own in rows.items():
            self.log.say(f"  {name:{max(map(len, rows))}}  {as_text(self.dev.taken(own))}")
        gain = self.dev.taken(after, before)
        outcome = _worded(gain, "helped", "did harm", "made no difference beyond noise")
        self._say(f"Training {outcome}: the F1 taken changed by {as_text(gain)}.")
        for name, own in others.items():
            lead = self.dev.taken(after, own)
            self._say(f"It {_worded(lead, 'beats', 'trails', 'is within noise of')} {name}: {as_text(lead)}.")
        self._say(forms_moved(before, after))
        learned = learned_edits(before, after)
        self._say("An edit that it learned to make:" if learned else "None of its new edits takes an answer.")
        self._show_plainest(learned)

    def _show(self, step: int, attempts: list[Attempt]) -> None:
        own, uniform = (as_text(self.dev.taken(one)) for one in (attempts, self._baselines["uniform"]))
        self._say(f"Step {step}: it takes {own} F1, and uniform choice {uniform}.")
        self._show_plainest(learned_edits(self._baselines["start"], attempts) or attempts)

    def _show_plainest(self, attempts: list[Attempt]) -> None:
        """Show one edit. Best is a probe that draws a wholly wrong answer, rather than none."""
        edited = (one for one in attempts if one.edit)
        best = max(edited, key=lambda one: (one.drop, bool(one.form), bool(one.after.text)), default=None)
        if best and best.edit:
            before, after = (f'"{one.text}"' if one.text else "nothing" for one in (best.before, best.after))
            self._say(excerpt_of(best.mutation.with_edits([best.edit]), best.edit), "  ")
            self._say(best.case.question.text, "  ")
            self._say(f"{best.reader} answered {before}, and after editing {after}.", "  ")

    def _say(self, text: str, indent: str = "") -> None:
        self.log.say(textwrap.fill(text, WIDEST_PROSE, initial_indent=indent, subsequent_indent=2 * indent))

    def _stop(self, error: Unanswered) -> None:
        """Scoring that nobody asked for must not cost the run."""
        if self.config.dev:
            raise error
        self._baselines = {}
        self.log.say(f"Training goes on without scores, because {error}")


def _worded(lead: Estimate, better: str, worse: str, neither: str) -> str:
    return better if lead.low > 0 else worse if lead.high < 0 else neither


def learned_edits(before: list[Attempt], after: list[Attempt]) -> list[Attempt]:
    """Those whose edit takes an answer, and was not chosen for that question before."""
    known = {(one.case.place, one.edit) for one in before}
    taking = [(now, then) for now, then in zip(after, before, strict=True) if now.drop >= FAILED_FROM]
    new = [(now, then) for now, then in taking if now.edit and (now.case.place, now.edit) not in known]
    return [now for now, then in new if then.drop < FAILED_FROM] or [now for now, _ in new]


def forms_moved(before: list[Attempt], after: list[Attempt]) -> str:
    """How many probes were aimed before and after training, and each form's share of them."""
    old, new = (Counter(one.form for one in attempts if one.form) for attempts in (before, after))
    shares = "".join(
        f"; {form} {old[form] / max(1, old.total()):.0%} -> {new[form] / max(1, new.total()):.0%}"
        for form, _ in (old + new).most_common()
    )
    return f"Probes aimed in {len(after):,} tries: {old.total():,} before, and {new.total():,} after{shares}."
