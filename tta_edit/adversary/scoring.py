"""From texts to their scored candidates: parse, propose, score. No text affects another's result."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, TypeVar

from tta_edit.adversary.drawing import Drawing
from tta_edit.adversary.policy import Policy
from tta_edit.adversary.scored import ScoredText
from tta_edit.edits.edit import Span
from tta_edit.english.analysis import Passage, Pipeline, parse_together, passages
from tta_edit.english.lexicon import words_pattern
from tta_edit.kinds.proposals import Proposal, proposal_for
from tta_edit.labels.examples import Question
from tta_edit.runtime.forks import batched, map_batches
from tta_edit.runtime.threads import Tasks

#: Texts, or passages of a long one, that are parsed together. More would gain little.
BATCH = 8
#: Texts or passages from which a GPU's batches are filled.
GPU_BATCH = 64

Result = TypeVar("Result")


class Request(NamedTuple):
    """One text to edit. Its questions are for choosing edits, and never reach the network."""

    context: str
    drawing: Drawing
    protect: Sequence[Span] = ()
    questions: Sequence[Question] = ()
    #: Where probes are aimed. None is proposed elsewhere, which saves time and changes no score.
    focus: Sequence[Span] | None = None


#: A few passages, each with the text that it is from.
Group = list[tuple[Request, Passage]]
#: A text, with the candidates of each of its passages.
Proposed = tuple[Request, list[Proposal]]


@dataclass(frozen=True)
class CandidateScorer:
    """Lists a text's candidate edits, and has the adversary's network score them."""

    policy: Policy
    keep_words: tuple[str, ...]
    avoid_words: tuple[str, ...]
    keep_bias: float
    nlp: Pipeline | None

    def score(self, *requests: Request) -> list[ScoredText]:
        """Parse each text, propose its candidates and score them."""
        if self.policy.in_fixed_shapes:
            return self._score_on_gpu(self._propose_for_gpu(requests))
        scores = [score for group in self._cut(requests) for score in self._score_on_cpu(group)]
        return [self._join(request, scores) for request in requests]

    def score_many(
        self, requests: Iterable[Request], choose: Callable[[Request, ScoredText], Result], workers: int = 1
    ) -> Generator[Result, None, None]:
        """Score texts in batches, and yield `choose(request, scored)` for each, in order.

        `choose` is called in the workers too. If `requests` raises, the earlier results still come first.
        """

        def score_and_choose(batch: list[Request]) -> list[Result]:
            return list(map(choose, batch, self.score(*batch)))

        if workers > 1:
            self.policy.load_encoders()
        errors: list[Exception] = []
        # The first result comes soon. Small batches at the start give every worker some of a short list.
        batches = batched(_until_error(requests, errors), BATCH, growth=BATCH if workers == 1 else 2)
        if self.policy.in_fixed_shapes:
            # Only this process can use the GPU, so workers just parse and propose.
            with closing(map_batches(self._propose_for_gpu, batches, workers)) as proposed:
                for texts in batched(proposed, GPU_BATCH, growth=GPU_BATCH):
                    yield from map(choose, (request for request, _ in texts), self._score_on_gpu(texts))
        else:
            yield from map_batches(score_and_choose, batches, workers)
        if errors:
            raise errors[0]

    def _cut(self, requests: Sequence[Request]) -> Iterator[Group]:
        """A few passages at a time, so that memory stays flat however long a text is."""
        avoided = words_pattern(self.avoid_words)
        cut = ((one, p) for one in requests for p in passages(one.context, avoided, self.nlp, one.focus))
        return batched(cut, BATCH)

    def _parse_and_propose(self, group: Group) -> Iterator[tuple[Request, Proposal]]:
        """Passages with no candidates are left out."""
        parse_together([passage for _, passage in group])
        for request, passage in group:
            drawing, aimed_at = request.drawing, () if request.focus is None else request.questions
            proposal = proposal_for(passage, drawing.repertoire, request.context, aimed_at, drawing.seed)
            if not proposal.is_empty:
                yield request, proposal

    def _score_on_cpu(self, group: Group) -> list[tuple[Request, ScoredText]]:
        """The network runs on other cores, if torch may use any, while this one parses and proposes."""
        distinct = {(request.drawing.team, passage.text): passage for request, passage in group}

        def score(request: Request, proposal: Proposal) -> tuple[Request, ScoredText]:
            team = request.drawing.team
            return request, self.policy.score(team, proposal, encoded[team, proposal.text]())

        with closing(Tasks(BATCH)) as tasks:
            encoded = {key: cache(tasks.start(self.policy.encode, key[0], p)) for key, p in distinct.items()}
            started = [tasks.start(score, *proposed) for proposed in self._parse_and_propose(group)]
            return [result() for result in started]

    def _propose_for_gpu(self, requests: Sequence[Request]) -> list[Proposed]:
        found = [pair for group in self._cut(requests) for pair in self._parse_and_propose(group)]
        return [(one, [proposal for owner, proposal in found if owner is one]) for one in requests]

    def _score_on_gpu(self, texts: list[Proposed]) -> list[ScoredText]:
        scores: list[tuple[Request, ScoredText]] = []
        for group in batched(((one, proposal) for one, own in texts for proposal in own), GPU_BATCH):
            found = self.policy.score_together([(one.drawing.team, proposal) for one, proposal in group])
            scores += zip((request for request, _ in group), found, strict=True)
        return [self._join(request, scores) for request, _ in texts]

    def _join(self, request: Request, scores: list[tuple[Request, ScoredText]]) -> ScoredText:
        """Put a text's passages together, less the edits that would change what the user protects."""
        scored = ScoredText.joined(request.context, [part for owner, part in scores if owner is request])
        pattern = words_pattern(self.keep_words)
        kept = [match.span() for match in pattern.finditer(request.context)] if pattern else []
        if spans := [*request.protect, *kept]:
            scored = scored.sparing(spans)
        return scored.lowered(self.keep_bias) if self.keep_bias else scored


def _until_error(requests: Iterable[Request], errors: list[Exception]) -> Iterator[Request]:
    try:
        yield from requests
    except Exception as error:
        errors.append(error)
