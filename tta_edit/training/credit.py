"""What each candidate edit does to each reader's loss."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tta_edit.edits.edit import Edit
from tta_edit.guard import objection
from tta_edit.kinds.proposals import Proposal, propose
from tta_edit.kinds.registry import kind_of
from tta_edit.labels.examples import Paragraph
from tta_edit.labels.grounds import evidence
from tta_edit.models.cache import ReaderCache
from tta_edit.models.reader import Item, Reader
from tta_edit.training.config import TrainConfig
from tta_edit.training.probes import excerpts

#: Beyond this many, paragraphs are parsed again in each epoch, to bound memory.
_MOST_REMEMBERED = 25_000


@dataclass
class Credited:
    """A paragraph as the loss sees it. The questions have become numbers, and go no further."""

    context: str
    proposals: list[Proposal]
    edits: list[Edit]
    questions: int
    #: [edit, reader]: the change in loss, averaged over the questions. An edit counts for 0 where rejected.
    effect: np.ndarray
    #: [edit]: the share of the questions for which the guard rejects it.
    rejected: np.ndarray


class CreditAssigner:
    """Without a cache, the readers may change between calls, and nothing is remembered."""

    def __init__(self, readers: Sequence[Reader], cache: ReaderCache | None, config: TrainConfig) -> None:
        self.readers, self.cache, self.config = readers, cache, config
        self._done: dict[Paragraph, Credited] = {}
        #: Unless both can, one team would be paid for making unanswerable questions answerable.
        self.both_abstain = all(reader.can_abstain for reader in readers)

    def counted(self, paragraph: Paragraph) -> Paragraph:
        """The paragraph with those of its questions that enter the loss."""
        return replace(
            paragraph, questions=tuple(q for q in paragraph.questions if q.answers or self.both_abstain)
        )

    def credit(self, paragraphs: Sequence[Paragraph]) -> list[Credited]:
        paragraphs = [self.counted(paragraph) for paragraph in paragraphs]
        fresh = {p: self._propose(p) for p in paragraphs if p not in self._done}
        probes = [(credited, *probe) for p, credited in fresh.items() for probe in self._probes(p, credited)]
        items = [item for *_, pair in probes for item in pair]
        for column, reader in enumerate(self.readers):
            clean, edited = self._losses(reader, items).reshape(-1, 2).T
            changes = np.clip(edited - clean, -self.config.credit_clip, self.config.credit_clip)
            for (credited, index, weight, _), change in zip(probes, changes, strict=True):
                credited.effect[index, column] += weight * change / credited.questions
        if self.cache and len(self._done) < _MOST_REMEMBERED:
            self._done |= fresh
        return [fresh.get(paragraph) or self._done[paragraph] for paragraph in paragraphs]

    def _losses(self, reader: Reader, items: Sequence[Item]) -> np.ndarray:
        if self.cache:
            return self.cache.losses(reader, items)
        distinct = list(dict.fromkeys(items))
        readings = dict(zip(distinct, reader.read(distinct), strict=True))
        return np.array([readings[item].loss for item in items])

    def _propose(self, paragraph: Paragraph) -> Credited:
        proposals = list(propose(paragraph.context, sorted(self.config.kinds)))
        edits = [edit for proposal in proposals for edit in proposal.edits]
        effect, rejected = np.zeros((len(edits), 2)), np.zeros(len(edits))
        return Credited(paragraph.context, proposals, edits, len(paragraph.questions), effect, rejected)

    def _probes(
        self, paragraph: Paragraph, credited: Credited
    ) -> Iterator[tuple[int, float, tuple[Item, Item]]]:
        """Tallies the guard's rejections, and samples from what it passes: (edit, weight, excerpts)."""
        for question in paragraph.questions if credited.edits else ():
            sentence = evidence(question, paragraph.context)
            by_kind = defaultdict(list)
            for index, edit in enumerate(credited.edits):
                if objection(edit, question, paragraph.context):
                    credited.rejected[index] += 1 / credited.questions
                elif kind_of(edit).bears_on(edit, question, paragraph.context):
                    by_kind[kind_of(edit).skill(edit)].append(index)
            for indices in by_kind.values():
                tried = random.Random(ascii(question.text)).sample(
                    indices, min(len(indices), self.config.probes)
                )
                for index in tried:
                    pair = excerpts(credited.edits[index], question, paragraph.context, sentence)
                    # Weighted up for those not tried, so that the estimate is unbiased.
                    yield index, len(indices) / len(tried), pair
