"""What each candidate edit does to each reader's loss."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from tta_edit.adversary.gate import Gate
from tta_edit.adversary.hashing import slot
from tta_edit.edits.edit import Edit
from tta_edit.guard import objection
from tta_edit.kinds.proposals import Proposal
from tta_edit.kinds.registry import BUILT_IN_KINDS, kind_of
from tta_edit.labels.examples import Paragraph
from tta_edit.labels.grounds import evidence
from tta_edit.labels.objections import BREAKS_ANSWER
from tta_edit.models.cache import ReaderCache
from tta_edit.models.protocol import Answerer, Item
from tta_edit.training.config import TrainConfig
from tta_edit.training.metered import MeteredReader
from tta_edit.training.probes import Trial, excerpts
from tta_edit.training.sampling import sampled_proposals

#: Beyond this many, paragraphs are parsed again in each epoch, to bound memory.
_MOST_REMEMBERED = 5_000


@dataclass
class Credited:
    """A paragraph as the loss sees it. The questions have become numbers, and go no further."""

    context: str
    proposals: list[Proposal]
    #: Their edits, in the offsets of the whole context.
    edits: list[Edit]
    #: [edit]: the gate's log-odds that it is sound, or NaN.
    odds: np.ndarray
    questions: int
    #: [edit]: the share of the questions on which it bears, and which the guard lets it reach.
    bearing: np.ndarray
    #: [edit, reader]: the change in loss, averaged over the questions. An edit counts for 0 where rejected.
    effect: np.ndarray
    #: [edit]: the share of the questions on which it bears, but for which the guard rejects it.
    rejected: np.ndarray
    #: The edits that were tried on a question, and [trial, reader]: what each did to the loss.
    tried: list[int] = field(default_factory=list)
    changes: list[np.ndarray] = field(default_factory=list)


#: A paragraph that no reader has seen yet, and its trials, each with its edit's index and its weight.
_Planned = tuple[Credited, list[tuple[int, float, Trial]]]


class CreditAssigner:
    """Without a cache, the readers may change between calls, and nothing is remembered."""

    def __init__(
        self, readers: Sequence[Answerer], cache: ReaderCache | None, config: TrainConfig, gate: Gate
    ) -> None:
        self.readers, self.cache, self.config, self.gate = readers, cache, config, gate
        self._done: dict[Paragraph, Credited] = {}
        self._ahead: dict[Paragraph, _Planned] = {}
        #: Unless both can, one team would be paid for making unanswerable questions answerable.
        self.both_abstain = all(reader.can_abstain for reader in readers)

    def counted(self, paragraph: Paragraph) -> Paragraph:
        """The paragraph with those of its questions that enter the loss."""
        return replace(
            paragraph, questions=tuple(q for q in paragraph.questions if q.answers or self.both_abstain)
        )

    def trials_ahead(self, paragraphs: Iterable[Paragraph]) -> list[Trial]:
        """The trials that `credit` will make on these paragraphs. It will not analyse them again."""
        self._ahead = {paragraph: self._plan(paragraph) for paragraph in map(self.counted, paragraphs)}
        return [trial for _, trials in self._ahead.values() for *_, trial in trials]

    def credit(self, paragraphs: Sequence[Paragraph]) -> list[Credited]:
        paragraphs = [self.counted(paragraph) for paragraph in paragraphs]
        plans = {p: self._plan(p) for p in dict.fromkeys(paragraphs) if p not in self._done}
        fresh = {paragraph: credited for paragraph, (credited, _) in plans.items()}
        probes = [(credited, *probe) for credited, own in plans.values() for probe in own]
        trials = [trial for *_, trial in probes]
        changes = np.stack([self._changes(reader, trials) for reader in self.readers], axis=1)
        for (credited, index, weight, _), change in zip(probes, changes, strict=True):
            if np.isnan(change).any():  # A failed request says nothing about the edit.
                continue
            credited.effect[index] += weight * change / credited.questions
            credited.tried.append(index)
            credited.changes.append(change)
        if self.cache and len(self._done) < _MOST_REMEMBERED:
            self._done |= fresh
        return [fresh.get(paragraph) or self._done[paragraph] for paragraph in paragraphs]

    def _changes(self, reader: Answerer, trials: Sequence[Trial]) -> np.ndarray:
        """What each trial's edit adds to the reader's loss, within ±credit_clip."""
        most = self.config.credit_clip
        if isinstance(reader, MeteredReader) and self.cache:
            # A lost answer weighs as much as the largest change in a likelihood.
            return most * reader.drops(trials, self.cache)
        losses = self._losses(reader, [item for trial in trials for item in trial.items])
        # Strong probes add far more loss than the clip, so it is a soft one that keeps them in order.
        return most * np.tanh((losses[1::2] - losses[::2]) / (most or 1))

    def _losses(self, reader: Answerer, items: Sequence[Item]) -> np.ndarray:
        if self.cache:
            return self.cache.losses(reader, items)
        distinct = list(dict.fromkeys(items))
        readings = dict(zip(distinct, reader.read(distinct), strict=True))
        return np.array([readings[item].loss for item in items])

    def proposals(self, context: str) -> list[Proposal]:
        return list(sampled_proposals(context, self.config, self.gate))

    def _plan(self, paragraph: Paragraph) -> _Planned:
        if paragraph in self._ahead:
            return self._ahead.pop(paragraph)
        credited = self._propose(paragraph)
        return credited, list(self._probes(paragraph, credited))

    def _propose(self, paragraph: Paragraph) -> Credited:
        proposals = self.proposals(paragraph.context)
        edits = [edit.shifted(proposal.offset) for proposal in proposals for edit in proposal.edits]
        return Credited(
            paragraph.context,
            proposals,
            edits,
            np.array([edit.soundness for edit in edits], float),
            len(paragraph.questions),
            bearing=np.zeros(len(edits)),
            effect=np.zeros((len(edits), 2)),
            rejected=np.zeros(len(edits)),
        )

    def _probes(self, paragraph: Paragraph, credited: Credited) -> Iterator[tuple[int, float, Trial]]:
        """Tallies the guard's rejections, and samples from what it passes: (edit, weight, trial)."""
        for question in paragraph.questions if credited.edits else ():
            sentence = evidence(question, paragraph.context)
            by_kind = defaultdict(list)
            for index, edit in enumerate(credited.edits):
                if not kind_of(edit).bears_on(edit, question, paragraph.context):
                    continue
                reason = objection(edit, question, paragraph.context)
                # Even with the guard off, a reader has no loss on an answer whose words are gone.
                if reason and (self.config.guard or reason == BREAKS_ANSWER):
                    credited.rejected[index] += 1 / credited.questions
                else:
                    credited.bearing[index] += 1 / credited.questions
                    by_kind[_sort_of(edit)].append(index)
            for indices in by_kind.values():
                # By the edits' own words, so that a change in the other candidates spoils few cached losses.
                luck = {i: slot(f"{question.text} {credited.edits[i].text}", 2**32) for i in indices}
                tried = sorted(indices, key=luck.__getitem__)[: self.config.probes]
                for index in tried:
                    edit = credited.edits[index]
                    pair = excerpts(edit, question, paragraph.context, sentence)
                    # Weighted up for those not tried, so that the estimate is unbiased.
                    yield index, len(indices) / len(tried), Trial(edit, question, paragraph.context, pair)


def _sort_of(edit: Edit) -> tuple[str, bool]:
    """Each sort gets its own trials. Built-in edits other than probes seldom sway a reader, so share one."""
    is_plain = edit.kind in BUILT_IN_KINDS and not edit.is_probe
    return "plain" if is_plain else kind_of(edit).skill(edit), bool(edit.changes)
