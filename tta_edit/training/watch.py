"""What a run shows of its learning: a score and an edit as it goes, and a summary at its end."""

import math
import tempfile
import textwrap
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from tta_edit.adversary.network import Adversary
from tta_edit.adversary.storage import save_adversary
from tta_edit.data.survey import counted
from tta_edit.evaluation.intervals import Estimate
from tta_edit.evaluation.printing import WIDEST_PROSE
from tta_edit.evaluation.profile import FAILED_FROM, excerpt_of
from tta_edit.models.protocol import Unanswered
from tta_edit.training import checkpoints
from tta_edit.training.dev import Attempt, DevSet
from tta_edit.training.log import RunLog

BASELINES = {"start": "before training", "uniform": "uniform choice", "shipped": "the shipped adversary"}


class Watch:
    """Making one calls no reader."""

    def __init__(self, dev: DevSet, run: Path) -> None:
        self.dev, self.run, self.config = dev, run, dev.config
        last = self.config.max_steps
        if self.config.dev:
            steps = [*range(self.config.save_steps, last, self.config.save_steps), last]
        else:
            # Two looks in 20 steps and four in 400, so that scoring is a small part of any run.
            looks = max(1, round(math.log(max(1, last), 4)))
            steps = [last * look // looks for look in range(1, looks + 1)]
        #: The steps after which the adversary is scored.
        self.steps = set(steps)
        self._baselines: dict[str, list[Attempt]] = {}
        self._names = dict(BASELINES)
        self._has_stopped = False

    @property
    def most_readings(self) -> int:
        """The most that the whole run's scoring asks of each of `dev.readers`."""
        return self.dev.most_readings(len(self.steps) + (3 if self.config.dev else 2))

    def begin(self, adversary: Adversary, done: int, log: RunLog) -> None:
        """Score the baselines. `adversary` is as it stands after `done` steps."""
        step, start = checkpoints.starting_point(self.run, adversary, done)
        if step:
            self._names["start"] = f"at step {step}"
        log.say(f"Scoring on {self._questions}, without addsent.")
        try:
            self._baselines = {"start": self.dev.attempts(start), "uniform": self.dev.uniform()}
            if self.config.dev:
                self._baselines["shipped"] = self.dev.attempts(None)
        except Unanswered as error:
            self._stop(error, log)
        else:
            self._show(step, self._baselines["start"], log)

    def look(self, step: int, adversary: Adversary, log: RunLog) -> None:
        if step not in self.steps or self._has_stopped:
            return
        with tempfile.TemporaryDirectory() as folder:
            save_adversary(adversary, Path(folder))
            try:
                attempts = self.dev.attempts(Path(folder))
            except Unanswered as error:
                self._stop(error, log)
                return
        log.note("dev" if self.config.dev else "held_out", **self.scores(attempts))
        if step < self.config.max_steps:
            self._show(step, attempts, log)

    def scores(self, attempts: list[Attempt]) -> dict[str, float]:
        scores = {"drop": self.dev.taken(attempts).mean}
        for name, others in self._baselines.items():
            lead = self.dev.taken(attempts, others)
            ends = {f"over_{name}_low": lead.low, f"over_{name}_high": lead.high}
            scores |= {f"over_{name}": lead.mean} | ({} if math.isnan(lead.low) else ends)
        return scores

    def best_checkpoint(self, log: RunLog) -> Path | None:
        """None without `--dev`: the best on a few held-out questions would be only the luckiest."""
        scores, current = log.series("dev/drop"), log.series("dev/over_start")

        def score(step: int, checkpoint: Path) -> float:
            # An earlier release scored other edits, so its figures cannot be set beside today's.
            return scores[step] if step in current else self.dev.taken(self.dev.attempts(checkpoint)).mean

        found = {step: path for step, path in checkpoints.checkpoints_in(self.run).items() if step in scores}
        return found[max(found, key=lambda step: (score(step, found[step]), step))] if found else None

    def summary(self, best: Path | None) -> Iterator[str]:
        """Of the adversary that the run's folder now holds."""
        if self._has_stopped:
            return
        after, before = self.dev.attempts(self.run), self._baselines["start"]
        baselines = {
            name: own for name, own in self._baselines.items() if name == "start" or own is not before
        }
        leads = {name: self.dev.taken(after, own) for name, own in baselines.items()}
        rows = [(self._names[name], own) for name, own in baselines.items()]
        rows.insert(1, (f"after training ({best.name})" if best else "after training", after))
        yield f"\nF1 taken on {self._questions}, without addsent, with 95% intervals:"
        width = max(len(name) for name, _ in rows)
        yield from (f"  {name:{width}}  {_shown(self.dev.taken(own), width='5')}" for name, own in rows)
        yield _wrapped(_verdict(leads))
        yield _wrapped(forms_moved(before, after))
        if learned := learned_edit(before, after):
            yield "An edit that it learned to make:"
            yield from _example(learned)
        else:
            yield "No edit that is new to it takes one of these answers."

    @property
    def _questions(self) -> str:
        cases = self.dev.cases
        questions = counted(len(cases), "dev question" if self.config.dev else "held-out question")
        return f"{questions} about {counted(len({case.place[0] for case in cases}), 'paragraph')}"

    def _show(self, step: int, attempts: list[Attempt], log: RunLog) -> None:
        own, uniform = (self.dev.taken(one) for one in (attempts, self._baselines["uniform"]))
        log.say(f"Step {step}: it takes {_shown(own)} F1, and uniform choice {_shown(uniform)}.")
        sample = learned_edit(self._baselines["start"], attempts) or _plainest(attempts)
        log.say("\n".join(_example(sample)) if sample else "  It makes no edit that bears on a question.")

    def _stop(self, error: Unanswered, log: RunLog) -> None:
        """Scoring that nobody asked for must not cost the run."""
        if self.config.dev:
            raise error
        self._has_stopped = True
        log.say(f"Training goes on without scores, because {error}")


def learned_edit(before: list[Attempt], after: list[Attempt]) -> Attempt | None:
    """One whose edit takes an answer, and was not chosen for that question before."""
    known = {(one.case.place, one.edit) for one in before}
    new = [
        (now, then)
        for now, then in zip(after, before, strict=True)
        if now.drop >= FAILED_FROM and now.edit and (now.case.place, now.edit) not in known
    ]
    return _plainest([now for now, then in new if then.drop < FAILED_FROM] or [now for now, _ in new])


def _plainest(attempts: list[Attempt]) -> Attempt | None:
    """Best is a probe that makes the reader give a wholly wrong answer, rather than none."""
    edited = [one for one in attempts if one.edit]
    return max(edited, key=lambda one: (one.drop, bool(one.form), bool(one.after.text)), default=None)


def _example(attempt: Attempt) -> Iterator[str]:
    assert attempt.edit
    excerpt = excerpt_of(attempt.mutation.with_edits([attempt.edit]), attempt.edit)
    before, after = (f'"{one.text}"' if one.text else "nothing" for one in (attempt.before, attempt.after))
    answers = f"{attempt.reader} answered {before}, and after editing {after}."
    return (_wrapped(line, "  ") for line in (excerpt, attempt.case.question.text, answers))


def _verdict(leads: dict[str, Estimate]) -> str:
    def worded(lead: Estimate, better: str, worse: str, neither: str) -> str:
        return better if lead.low > 0 else worse if lead.high < 0 else neither

    gain = leads["start"]
    opening = worded(gain, "helped", "did harm", "made no difference beyond noise")
    sentences = [f"Training {opening}: the F1 taken changed by {_shown(gain, '+')}."]
    for name, lead in leads.items():
        if name != "start":
            verb = worded(lead, "beats", "trails", "is within noise of")
            sentences.append(f"It {verb} {BASELINES[name]}: {_shown(lead, '+')}.")
    return " ".join(sentences)


def forms_moved(before: list[Attempt], after: list[Attempt]) -> str:
    counts = [Counter(one.form for one in attempts if one.form) for attempts in (before, after)]
    old, new = (Counter({form: round(100 * n / own.total()) for form, n in own.items()}) for own in counts)
    shares = "; ".join(
        f"{words} " + ", ".join(f"{form} ({old[form]}% -> {new[form]}%)" for form, _ in moved.most_common())
        for words, moved in (("to", new - old), ("from", old - new))
        if moved
    )
    reach = f"It aimed {counted(counts[0].total(), 'probe')} before and {counts[1].total():,} after"
    return f"{reach}, in {len(after):,} tries. " + (f"Their forms moved {shares}." if shares else "")


def _wrapped(text: str, indent: str = "") -> str:
    return textwrap.fill(text, WIDEST_PROSE, initial_indent=indent, subsequent_indent=2 * indent)


def _shown(estimate: Estimate, sign: str = "", width: str = "") -> str:
    ends = "" if math.isnan(estimate.low) else f" ({estimate.low:{sign}z.1f}, {estimate.high:{sign}z.1f})"
    return f"{estimate.mean:{sign}z{width}.1f}{ends}"
