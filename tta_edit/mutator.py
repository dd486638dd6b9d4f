"""The public face of an adversary: text in, mutations out."""

import copy
import hashlib
import tempfile
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import astuple, replace
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import torch

from tta_edit.adversary.aim import focus_of
from tta_edit.adversary.drawing import ADDSENT_TURNS, Drawing, text_digest
from tta_edit.adversary.encoding import load_encoder
from tta_edit.adversary.judge import judge_digest
from tta_edit.adversary.network import TEAMS
from tta_edit.adversary.policy import Policy, shared_policy
from tta_edit.adversary.scored import SHOWN, ScoredText, explanation
from tta_edit.adversary.scoring import CandidateScorer, Request
from tta_edit.adversary.storage import (
    find_folder,
    read_config,
    refresh_cached,
    save_adversary,
    weights_digest,
)
from tta_edit.augmenting.copy_maker import MutatedCopies, check_variants, draw_seed
from tta_edit.edits.budget import Budget
from tta_edit.edits.edit import Edit, Span
from tta_edit.edits.mutation import Mutation
from tta_edit.edits.protection import checked_spans, in_fixed_order
from tta_edit.english.analysis import Pipeline, check_context
from tta_edit.errors import InputError
from tta_edit.kinds.registry import check_forms, check_kinds, kind_versions
from tta_edit.kinds.strength import Repertoire, check_strength, repertoire
from tta_edit.labels.examples import Paragraph
from tta_edit.labels.guard import Guarded
from tta_edit.runtime.devices import fast_dtype, usable_device
from tta_edit.runtime.forks import check_workers

if TYPE_CHECKING:
    import pandas as pd

    from tta_edit.data.augment import Augmented
    from tta_edit.data.load import Data
    from tta_edit.data.options import ReadOptions


class Mutator:
    """An adversary that edits texts, with its settings.

    One instance can be shared between threads. On one device and precision, a seed fixes a result in any
    process, thread or batch. A *probe* is an edit that takes an answer away from its question's words (a
    deferral), or offers a false answer (a distractor).

    Args:
        source: A training run's folder, a saved adversary's, or a hub id. By default the shipped adversary.
        strength: "mild" makes no probes, "normal" a few, and "hard" more and stronger ones. By default the
            saved strength, or else "normal".
        team: "A" or "B", the one of the adversary's two networks that edits. By default the one that training
            chose, or else the seed and the text pick one.
        kinds: The kinds of edit to use, such as ["swap", "insert"]. By default the adversary's. Where no
            question is known, "distractor" is used only if it is named here, or one of its forms in `forms`.
        forms: Exactly the forms of probe to allow, such as ["defer", "hearsay"]. Naming one turns it on at
            any strength. By default, the default mix.
        blind: Whether to leave probes unaimed where questions are known. A paragraph's questions then share
            one mutation, less what the label guard removes.
        budget: How much a text may change. By default the adversary's.
        keep_words: Words and phrases that no edit changes, in any case or inflection.
        avoid_words: Words and phrases whose sentences get no false answer, in any case or inflection.
        device: Where the network runs, such as "cpu" or "cuda:1". By default CUDA if it is present and
            ACCELERATE_USE_CPU is not set, or else the CPU.
        temperature: How much noise is added to each candidate's score. By default the adversary's.
        keep_bias: What is subtracted from each score, so that a higher one makes fewer edits. By default the
            adversary's.
        at_random: Whether to choose at random, as `uniform` does. By default as the adversary was saved.
        nlp: A whole English spaCy pipeline, or its name, in place of en_core_web_sm. It gets one passage at a
            time, since a batch might sway it.
        token: The token for a private adversary on the hub. By default your login's. It is not kept.
        revision: The branch, tag or commit of an adversary on the hub.
    """

    #: The share of questions that try `addsent` before a scored probe. `harden` sets it on a copy.
    addsent_share: float = ADDSENT_TURNS

    def __init__(
        self,
        source: str | Path | None = None,
        *,
        strength: str | None = None,
        team: str | None = None,
        kinds: Iterable[str] | None = None,
        forms: Iterable[str] | None = None,
        blind: bool = False,
        budget: Budget | None = None,
        keep_words: Iterable[str] = (),
        avoid_words: Iterable[str] = (),
        device: str | None = None,
        temperature: float | None = None,
        keep_bias: float | None = None,
        at_random: bool | None = None,
        nlp: Any = None,
        token: str | bool | None = None,
        revision: str | None = None,
    ) -> None:
        if team not in (None, *TEAMS):
            raise InputError(f"there is no team {team!r}: use 'A' or 'B'")
        folder = find_folder(source, token, revision)
        self._config = read_config(folder)
        if token is not None:
            load_encoder(self._config.encoder, token=token)  # From here on, the cache has it.
        self._source = None if source is None else str(folder)
        self._digest = weights_digest(folder)
        self._device = None if device is None else str(device)
        self._policies: dict[torch.device, Policy] = {}
        self._nlp = None if nlp is None else Pipeline(nlp)
        self.team = team or self._config.team
        self.kinds = check_kinds(self._config.kinds if kinds is None else kinds)
        #: With no question to guard it, a kind that invents is used only if it was asked for by name.
        self.kinds_named = kinds is not None
        strength = self._config.strength if strength is None else strength
        self.strength = "normal" if strength is None else check_strength(strength)
        self.strength_named = strength is not None
        self.forms = None if forms is None else check_forms(forms, self.kinds)
        self.blind = blind
        self.budget = budget or self._config.budget
        self.keep_words = in_fixed_order(keep_words)
        self.avoid_words = in_fixed_order(avoid_words)
        self.temperature = self._config.temperature if temperature is None else temperature
        self.keep_bias = self._config.keep_bias if keep_bias is None else keep_bias
        self.at_random = self._config.at_random if at_random is None else at_random
        _ = self._policy  # A bad folder or device should fail here, not in the middle of a job.

    @classmethod
    def from_pretrained(cls, source: str | Path | None = None, **settings: Any) -> Self:
        """Load the shipped adversary, or another.

        Args:
            source: A training run's folder, a saved adversary's, or a hub id. By default the shipped
                adversary.
            **settings: Any other arguments of `Mutator`.

        Returns:
            The `Mutator`.
        """
        return cls(source, **settings)

    @classmethod
    def uniform(cls, source: str | Path | None = None, **settings: Any) -> Self:
        """Load the baseline, which chooses edits at random.

        It has the adversary's candidates, and makes as many edits of each kind.

        Args:
            source: The adversary to match, as for `from_pretrained`.
            **settings: Any other arguments of `Mutator`.

        Returns:
            The `Mutator`.
        """
        return cls(source, at_random=True, **settings)

    def candidates(self, context: str) -> list[Edit]:
        """List the edits that the judge accepts.

        The judge is the model that rejects broken and unsafe edits.

        Args:
            context: The text to edit.

        Returns:
            The edits, `augment`'s distractors included, whatever the team. A phrase has hundreds of probes in
            each form, so only the best few are listed.
        """
        request = self._request(context, 0, self.repertoire(has_questions=True))
        (scored,) = self._scorer.score(request._replace(drawing=replace(request.drawing, team=TEAMS[0])))
        return list(scored.shortlist(SHOWN))

    def explain(self, context: str, seed: int | None = None, protect: Iterable[Span] = ()) -> "pd.DataFrame":
        """Show what `edit` chooses among, and why.

        Args:
            context: The text to edit.
            seed: As for `edit`.
            protect: As for `edit`.

        Returns:
            A data frame with a row for each candidate, those that `edit` makes with this seed first. Its
            `attrs["mutation"]` is the result, as `Mutation.to_dict` gives it. The columns are:

            - `kind`, `form`, `start`, `end`, `old`, `new`: the edit, and its text before and after.
            - `soundness`: the judge's chance that it is grammatical and makes sense.
            - `harm`: what the team expects to gain on a question that the edit bears on.
            - `bearing`: the chance that a question is such a one.
            - `blind`, `aimed`: its score where no question is known, and where it lies on the answer.
            - `chosen`: whether `edit` makes it.
        """
        request = self._request(context, seed, self.repertoire(), protect)
        (scored,) = self._scorer.score(request)
        return explanation(scored, _choose_one(request, scored))

    def edit(self, context: str, seed: int | None = None, protect: Iterable[Span] = ()) -> Mutation:
        """Edit one text.

        It knows no question, so it cannot protect a label: use `augment` for QA data.

        Args:
            context: The text, of at most 1,000,000 characters.
            seed: Fixes the result. By default one is drawn, and recorded in the result.
            protect: Spans that must keep their words, each as `(start, end)` in Python string indices.

        Returns:
            A `Mutation`. It has no edits if there is nothing to edit.
        """
        request = self._request(context, seed, self.repertoire(), protect)
        (scored,) = self._scorer.score(request)
        return _choose_one(request, scored)

    def edit_many(
        self,
        contexts: Iterable[str],
        seed: int | None = None,
        protect: Iterable[Iterable[Span]] | None = None,
        *,
        workers: int = 1,
    ) -> Generator[Mutation, None, None]:
        """Edit many texts, parsing them in batches.

        After the first result it reads up to 8 contexts ahead, or 16 for each of several workers, and 64 more
        on a GPU. A bad context raises at its own place, after the results before it.

        Args:
            contexts: Any iterable of texts.
            seed: As for `edit`.
            protect: For each context, a list of the spans that must keep their words.
            workers: How many processes edit. They end when the iterator is used up, closed or dropped.

        Returns:
            A lazy iterator over what `edit` gives for each context, in order.
        """
        if isinstance(contexts, str):
            raise TypeError("edit_many takes a list of contexts: use edit for one")
        pairs = zip(contexts, repeat(()) if protect is None else protect, strict=protect is not None)
        allowed = self.repertoire()
        requests = (self._request(context, seed, allowed, spans) for context, spans in pairs)
        return self._scorer.score_many(requests, _choose_one, check_workers(workers))

    def variants(
        self, context: str, n: int, seed: int | None = None, protect: Iterable[Span] = ()
    ) -> list[Mutation]:
        """Edit one text in several ways.

        Args:
            context: The text, which is parsed and scored only once.
            n: The most mutations to make.
            seed: As for `edit`.
            protect: As for `edit`.

        Returns:
            Up to `n` distinct mutations. If there is nothing to edit, one with no edits.
        """
        check_variants(n)
        request = self._request(context, seed, self.repertoire(), protect)
        (scored,) = self._scorer.score(request)
        return request.drawing.mutations(scored, n)

    def guarded(
        self, paragraph: Paragraph, variants: int = 1, seed: int | None = None
    ) -> list[list[Guarded]]:
        """Edit a paragraph for each question, with probes aimed at it and no edit that harms its label.

        The result has a list for each variant, with an item for each question. A `blind` mutator aims
        nothing: all questions share one mutation, less what the guard removes.
        """
        return next(self.guarded_many([paragraph], variants, seed))

    def guarded_many(
        self, paragraphs: Iterable[Paragraph], variants: int = 1, seed: int | None = None, workers: int = 1
    ) -> Generator[list[list[Guarded]], None, None]:
        """Yield what `guarded` gives for each paragraph, in order."""
        check_variants(variants)

        def choose(request: Request, scored: ScoredText) -> list[list[Guarded]]:
            return request.drawing.guarded(scored, request.questions, variants, self.blind)

        return self._scorer.score_many(self._with_questions(paragraphs, seed), choose, check_workers(workers))

    def guarded_apart_many(
        self,
        paragraphs: Iterable[Paragraph],
        group_of: Callable[[Edit], str],
        seed: int | None = None,
        workers: int = 1,
    ) -> Generator[dict[str, list[Guarded]], None, None]:
        """For each group of edits, what `guarded` would give each question if there were no other edits.

        Where no forms were named, those outside the default mix are on offer too.
        """

        def choose(request: Request, scored: ScoredText) -> dict[str, list[Guarded]]:
            groups = dict.fromkeys(map(group_of, scored.examples()))
            alone = {group: scored.where(lambda edit: group_of(edit) == group) for group in groups}  # noqa: B023
            return {
                group: version
                for group, own in alone.items()
                for version in request.drawing.guarded(own, request.questions, 1, self.blind)
            }

        requests = self._with_questions(paragraphs, seed, every_form=True)
        return self._scorer.score_many(requests, choose, check_workers(workers))

    def augment(
        self,
        examples: "Data",
        seed: int | None = None,
        variants: int = 1,
        originals: bool = True,
        *,
        blind: bool | None = None,
        options: "ReadOptions | None" = None,
        workers: int | None = 1,
        require_usable: bool = True,
    ) -> "Augmented":
        """Make harder copies of QA rows, keeping their answers right.

        Probes are aimed at each question's answer, and the label guard removes any edit that could change
        that answer.

        Args:
            examples: A path, a hub id, rows or a data frame.
            seed: Fixes the result. By default one is drawn, and recorded in the summary.
            variants: The most copies of each question.
            originals: Whether the input's own questions are in the output too.
            blind: Overrides the mutator's own `blind` for this call.
            options: How to read the data, as a `ReadOptions`, for unusual columns and the like.
            workers: How many processes edit. None takes one for each core on Linux, if the data is big
                enough.
            require_usable: Whether it is an error if there are rows and none is usable.

        Returns:
            An `Augmented`: each row followed by its copies, in the shape that they came in.
        """
        from tta_edit.augmenting.pipeline import augment_in_memory

        mutator = copy.copy(self)
        mutator.blind = self.blind if blind is None else blind
        maker = MutatedCopies(mutator, variants)
        return augment_in_memory(maker, examples, seed, originals, options, workers, require_usable)

    def save_pretrained(self, folder: str | Path) -> None:
        """Save the adversary to a folder.

        That is its weights, `kinds`, `budget`, `temperature`, `keep_bias`, `at_random`, a `strength` that was
        named, and a team that training chose. No text is saved, so not `keep_words` or `avoid_words`; nor are
        `team`, `forms`, `blind`, `device` or `nlp`.

        Args:
            folder: The folder, which `from_pretrained` then opens.
        """
        config = replace(
            self._config,
            kinds=self.kinds,
            temperature=self.temperature,
            keep_bias=self.keep_bias,
            budget=self.budget,
            at_random=self.at_random,
            strength=self.strength if self.strength_named else None,
        )
        save_adversary(self._policy.adversary, Path(folder), config)

    def push_to_hub(self, repo_id: str, *, private: bool | None = None, token: str | None = None) -> str:
        """Upload the adversary to the Hugging Face hub.

        It sends what `save_pretrained` writes. It has been run only against a mock of the hub.

        Args:
            repo_id: The repository, such as "user/name". It is made if it does not exist.
            private: Whether a new repository is private. True refuses one that is already public.
            token: The hub's token. By default your login's.

        Returns:
            The repository's address.
        """
        from huggingface_hub import HfApi

        hub = HfApi(token=token)
        repo = hub.create_repo(repo_id, private=private, exist_ok=True)
        # `private` applies only to a repository that is new.
        if private and not hub.model_info(repo.repo_id).private:
            raise InputError(
                f"{repo.repo_id} is public, so nothing was sent: make it private, or give a new name"
            )
        with tempfile.TemporaryDirectory() as folder:
            self.save_pretrained(folder)
            hub.upload_folder(repo_id=repo.repo_id, folder_path=folder)
        refresh_cached(repo.repo_id, token)
        return str(repo)

    def repertoire(self, *, has_questions: bool = False, every_form: bool = False) -> Repertoire:
        """The kinds and the forms of probe that the settings allow."""
        return repertoire(
            self.strength,
            self.kinds,
            self.forms,
            kinds_named=self.kinds_named,
            has_questions=has_questions,
            every_form=every_form,
        )

    @property
    def fingerprint(self) -> str:
        """A digest of everything that decides a result, apart from the text and the seed."""
        device = usable_device(self._device)
        numbers = (*astuple(self.budget), self.temperature, self.keep_bias, self.addsent_share)
        facts = (
            (self._digest, judge_digest(), self._config.encoder, self._nlp and self._nlp.digest),
            (kind_versions(self.kinds), self.kinds_named, self.strength, self.forms),
            (self.team, self.blind, self.at_random, self.keep_words, self.avoid_words),
            list(map(float, numbers)),  # 0 and 0.0 are one setting, and a saved 0 comes back as 0.0.
            (device.type, fast_dtype(device)),
        )
        return hashlib.sha256(repr(facts).encode()).hexdigest()

    @property
    def _policy(self) -> Policy:
        device = usable_device(self._device)
        if device not in self._policies:
            folder = find_folder(self._source)
            if weights_digest(folder) != self._digest:
                raise InputError(
                    f"the adversary in {folder} has changed since this Mutator was made: load it again"
                )
            self._policies[device] = shared_policy(folder, (self._digest, self._config), device)
        return self._policies[device]

    def _request(
        self, context: str, seed: int | None, allowed: Repertoire, protect: Iterable[Span] = ()
    ) -> Request:
        check_context(context)
        seed = draw_seed() if seed is None else int(seed)
        team = self.team or TEAMS[text_digest(seed, context)[0] % 2]
        drawing = Drawing(
            self.budget, self.temperature, seed, team, allowed, self.at_random, self.addsent_share
        )
        return Request(context, drawing, checked_spans(protect, context))

    def _with_questions(
        self, paragraphs: Iterable[Paragraph], seed: int | None, every_form: bool = False
    ) -> Iterator[Request]:
        allowed = self.repertoire(has_questions=True, every_form=every_form)
        for paragraph in paragraphs:
            request, asked = self._request(paragraph.context, seed, allowed), paragraph.questions
            focus = None if self.blind else focus_of(asked, paragraph.context)
            yield request._replace(questions=asked, focus=focus)

    @property
    def _scorer(self) -> CandidateScorer:
        return CandidateScorer(self._policy, self.keep_words, self.avoid_words, self.keep_bias, self._nlp)

    def __repr__(self) -> str:
        settings = {
            "strength": self.strength_named and self.strength,
            "team": self.team,
            "kinds": self.kinds,
            "budget": self.budget,
            "keep_words": self.keep_words,
            "avoid_words": self.avoid_words,
            "at_random": self.at_random,
            "nlp": self._nlp and self._nlp.name,
        }
        shown = [repr(self._source)] if self._source else []
        shown += [f"{name}={value!r}" for name, value in settings.items() if value]
        return f"Mutator({', '.join(shown)})"

    def __getstate__(self) -> dict[str, Any]:
        """Pickles as its settings and its weights' digest; a worker loads the weights once.

        `datasets` keys its cache by the pickle, so that holds the kinds' versions too.
        """
        return {**self.__dict__, "_policies": {}, "_kind_versions": kind_versions(self.kinds)}


def _choose_one(request: Request, scored: ScoredText) -> Mutation:
    """Choose edits by their scores, with no question to aim at, and apply them."""
    return request.drawing.mutations(scored, 1)[0]
