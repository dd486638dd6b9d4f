"""From many texts to their scored candidates, on every core. No text has any part in another's result."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, TypeVar

from tta_edit.adversary.drawing import Drawing
from tta_edit.adversary.policy import Policy
from tta_edit.adversary.scored import Scored
from tta_edit.edits.edit import Span
from tta_edit.english.analysis import Passage, parse_together, passages
from tta_edit.english.lexicon import words_pattern
from tta_edit.english.pipeline import Pipeline
from tta_edit.kinds.proposals import Proposal, proposal_for
from tta_edit.labels.examples import Question
from tta_edit.runtime.batches import batches, in_batches
from tta_edit.runtime.forks import check_workers, in_workers
from tta_edit.runtime.threads import Tasks

#: Texts, or passages of a long one, that are parsed together. More would gain little.
BATCH = 8
#: Texts or passages from which a GPU's batches are filled.
GPU_BATCH = 64

Result = TypeVar("Result")


class Request(NamedTuple):
    """One text to edit. Its questions are for the drawing, and never reach the policy."""

    context: str
    drawing: Drawing
    protect: Sequence[Span] = ()
    questions: Sequence[Question] = ()
    #: Where probes are aimed. None is listed elsewhere, which saves time and moves no score.
    focus: Sequence[Span] | None = None


Draw = Callable[[Request, Scored], Result]


@dataclass(frozen=True)
class Scorer:
    policy: Policy
    keep_words: tuple[str, ...]
    avoid_words: tuple[str, ...]
    keep_bias: float
    nlp: Pipeline | None

    def each(
        self, requests: Iterable[Request], draw: Draw[Result], workers: int = 1
    ) -> Generator[Result, None, None]:
        """Lazily and in order, what `draw` makes of each. A fault is raised after the results before it."""
        if check_workers(workers) > 1:
            self.policy.load_encoders()
        # The first result comes soon. Small batches at the start give every worker some of a short list.
        waiting = batches(requests, BATCH, growth=BATCH if workers == 1 else 2)
        if self.policy.in_fixed_shapes:
            return self._with_gpu(waiting, draw, workers)
        return in_workers(lambda batch: self._drawn(batch, self._rated(batch), draw), waiting, workers)

    def _rated(self, batch: list[Request]) -> Iterator[tuple[int, Scored]]:
        """Each passage's scores, with its text's number. Other threads encode while this one parses."""
        for chunk in self._chunks(batch):
            teams, rated = [batch[number].drawing.team for number, _ in chunk], []
            with closing(Tasks(BATCH)) as tasks:
                # Copies of a shared passage have the same notes, and wait for one pass.
                keys = [(team, id(passage.notes)) for team, (_, passage) in zip(teams, chunk, strict=True)]
                encodings = {
                    key: cache(tasks.start(self.policy.encode_once, key[0], passage))
                    for key, (_, passage) in dict(zip(keys, chunk, strict=True)).items()
                }
                for key, (number, found) in zip(keys, self._propose(chunk, batch), strict=True):
                    team, encoding = key[0], encodings[key]
                    if not found.is_empty:
                        rated.append((number, tasks.start(self.policy.rate, team, found, encoding)))
                done = [(number, result()) for number, result in rated]
            yield from done

    def _with_gpu(
        self, waiting: Iterator[list[Request]], draw: Draw[Result], workers: int
    ) -> Generator[Result, None, None]:
        """Workers parse and propose. The device is this process's alone."""

        def finish(group: list[tuple[Request, list[Proposal]]]) -> list[Result]:
            batch, rated = [request for request, _ in group], list[tuple[int, Scored]]()
            numbered = ((number, found) for number, (_, own) in enumerate(group) for found in own)
            for chunk in batches(numbered, GPU_BATCH):
                scores = self.policy.rate_together([(batch[n].drawing.team, found) for n, found in chunk])
                rated += zip((number for number, _ in chunk), scores, strict=True)
            return self._drawn(batch, rated, draw)

        with closing(in_workers(self._proposed, waiting, workers)) as proposed:
            yield from in_batches(finish, batches(proposed, GPU_BATCH, growth=GPU_BATCH))

    def _proposed(self, batch: list[Request]) -> list[tuple[Request, list[Proposal]]]:
        proposals: list[list[Proposal]] = [[] for _ in batch]
        for chunk in self._chunks(batch):
            for number, found in self._propose(chunk, batch):
                proposals[number] += [] if found.is_empty else [found]
        return list(zip(batch, proposals, strict=True))

    def _chunks(self, batch: list[Request]) -> Iterator[list[tuple[int, Passage]]]:
        """A few passages at a time, so that memory stays flat however long a text is."""
        avoided = words_pattern(self.avoid_words)
        cut = (passages(request.context, avoided, self.nlp, request.focus) for request in batch)
        return batches(((number, passage) for number, own in enumerate(cut) for passage in own), BATCH)

    def _propose(
        self, chunk: list[tuple[int, Passage]], batch: list[Request]
    ) -> Iterator[tuple[int, Proposal]]:
        parse_together([passage for _, passage in chunk])
        for number, passage in chunk:
            context, drawing, _, questions, focus = batch[number]
            aimed = () if focus is None else questions
            yield number, proposal_for(passage, drawing.repertoire, context, aimed, drawing.seed)

    def _drawn(
        self, batch: list[Request], rated: Iterable[tuple[int, Scored]], draw: Draw[Result]
    ) -> list[Result]:
        parts: list[list[Scored]] = [[] for _ in batch]
        for number, part in rated:
            parts[number].append(part)
        return [
            draw(request, self._allowed(Scored.joined(request.context, own), request.protect))
            for request, own in zip(batch, parts, strict=True)
        ]

    def _allowed(self, scored: Scored, protect: Sequence[Span]) -> Scored:
        pattern = words_pattern(self.keep_words)
        kept = [match.span() for match in pattern.finditer(scored.context)] if pattern else []
        if spans := [*protect, *kept]:
            scored = scored.sparing(spans)
        return scored.lowered(self.keep_bias) if self.keep_bias else scored
