"""A trained adversary, set up for quick and repeatable scoring."""

import threading
from collections.abc import Sequence
from contextlib import closing
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from tta_edit.adversary import encoding, judge, screening
from tta_edit.adversary.encoding import Encoded, inferring, run_in_fixed_shapes
from tta_edit.adversary.network import TEAMS
from tta_edit.adversary.scored import ScoredOffers, ScoredText
from tta_edit.adversary.storage import load_frozen
from tta_edit.english.analysis import NOTES, Passage
from tta_edit.kinds.proposals import Proposal
from tta_edit.runtime.devices import fast_dtype
from tta_edit.runtime.loading import MODEL_LOCK, use_fast_attention
from tta_edit.runtime.threads import Tasks


class Policy:
    """Encodes passages and scores their candidates. Several threads may use it at once."""

    def __init__(self, folder: Path, device: torch.device) -> None:
        self.adversary = load_frozen(folder)
        for heads in (self.adversary.heads, self.adversary.aims, self.adversary.words):
            heads.to(device)
        self.judge = judge.shipped_judge(device)
        use_fast_attention(self.adversary.encoder, device)
        self.device = device
        #: Whether texts share the encoder's passes. On a CPU that gains nothing.
        self.in_fixed_shapes = device.type != "cpu"
        self._encoders: dict[str, Any] = {}
        self._shares_pass = judge.shares_pass(self.adversary.config)
        # Has the judge's `states` from this thread's last pass. Asking for `hidden_states` would not do: in
        # some versions of transformers, passes on two threads mix theirs.
        self._lower = threading.local()

    def load_encoders(self) -> None:
        """Load both teams' encoders now, so that workers that are forked later share them."""
        with closing(Tasks(1)) as tasks:
            for team in TEAMS:
                tasks.start(self._encoder, team)()

    def encode(self, team: str, passage: Passage) -> Encoded:
        """Encode a passage in passes of its own, as on a CPU, unless its notes have the result."""
        if (self, team) not in passage.notes:
            encoder, tokenizer = self._encoder(team), self.adversary.tokenizer
            with inferring(self.device):
                passage.notes[self, team] = encoding.encode(encoder, tokenizer, passage.text, self._run)
        return passage.notes[self, team]

    def score_together(self, asked: Sequence[tuple[str, Proposal]]) -> list[ScoredText]:
        """Score proposals, each for its team, in shared passes. Each gets what it would get alone."""
        notes = {one.text: NOTES.on(one.text) if one.is_shared else {} for _, one in asked}
        for team in {team for team, _ in asked}:
            new = (one.text for own, one in asked if own == team and (self, team) not in notes[one.text])
            encoder, tokenizer = self._encoder(team), self.adversary.tokenizer
            texts = {text: encoding.windows_of(encoder, tokenizer, text) for text in dict.fromkeys(new)}
            with inferring(self.device):
                found = run_in_fixed_shapes(partial(self._run, encoder), list(texts.values()), self.device)
            for text, encoded in zip(texts, found, strict=True):
                notes[text][self, team] = encoded
        return [self.score(team, one, notes[one.text][self, team]) for team, one in asked]

    def score(self, team: str, proposal: Proposal, encoded: Encoded) -> ScoredText:
        """Score the candidates that the judge accepts, and shift them to the whole context's offsets."""
        lower = None
        if self._shares_pass:
            encoded, lower = (Encoded(half, encoded.offsets) for half in encoded.states.chunk(2, dim=1))
        found, by = screening.accepted(self.judge, proposal, lower), proposal.offset
        table = ScoredText("").scores
        if found.edits or found.offers:
            with inferring(self.device):
                scores = self.adversary.policy(team, encoded, [*found.edits, *found.offers], self.judge.embed)
                table = scores.table()
        own, *others = np.split(table, np.cumsum([len(found.edits), *map(len, found.offers)])[:-1])
        return ScoredText(
            proposal.text,
            [edit.shifted(by) for edit in found.edits],
            own,
            [ScoredOffers(one.shifted(by), rows, by) for one, rows in zip(found.offers, others, strict=True)],
            {question: [edit.shifted(by) for edit in edits] for question, edits in found.addsent.items()},
            [(start + by, end + by) for start, end in found.closed],
            fixed=[(start + by, end + by) for start, end in found.fixed],
        )

    def _run(self, encoder: Any, input_ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        """The last layer's vectors, with the judge's beside them if this pass serves it too."""
        states = encoding.last_layer(encoder, input_ids, mask)
        return torch.cat([states, self._lower.states], dim=2) if self._shares_pass else states

    def _keep_lower(self, _block: Any, inputs: tuple[torch.Tensor, ...]) -> None:
        self._lower.states = inputs[0]

    def _encoder(self, team: str) -> Any:
        with MODEL_LOCK, inferring(self.device):
            if team not in self._encoders:
                encoder = self.adversary.merged_encoder(team).to(self.device)
                # The weights alone: buffers such as ModernBERT's rotary frequencies need fp32.
                for weight in encoder.parameters():
                    weight.data = weight.data.to(fast_dtype(self.device))
                # Some, such as BigBird, rebuild themselves in their first pass, which must then be alone.
                encoding.encode(encoder, self.adversary.tokenizer, "A")
                if self._shares_pass:
                    encoder.encoder.layer[judge.LAYER].register_forward_pre_hook(self._keep_lower)
                self._encoders[team] = encoder
            return self._encoders[team]


@lru_cache(maxsize=4)
def shared_policy(folder: Path, contents: tuple[object, ...], device: torch.device) -> Policy:
    """One copy in each process. `contents` tells apart what one folder has held at different times."""
    return Policy(folder, device)
