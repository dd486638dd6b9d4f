"""A trained adversary, set up for quick and repeatable scoring."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch

from tta_edit.adversary import gate, screening
from tta_edit.adversary.encoding import Encoded, Run, Window, encode, join, run_windows, windows_of
from tta_edit.adversary.fixed_shapes import run_in_fixed_shapes
from tta_edit.adversary.network import TEAMS
from tta_edit.adversary.scored import Scored, ScoredOffers
from tta_edit.adversary.storage import load_frozen
from tta_edit.edits.edit import Edit
from tta_edit.english.analysis import Passage
from tta_edit.english.notes import NOTES
from tta_edit.kinds.offers import Offers
from tta_edit.kinds.proposals import Proposal
from tta_edit.runtime.devices import fast_dtype
from tta_edit.runtime.loading import MODEL_LOCK, use_fast_attention
from tta_edit.runtime.threads import Tasks


class _Tap(threading.local):
    """What entered a block in this thread's last pass. In some versions of transformers, passes on two
    threads would mix their `hidden_states`."""

    states: torch.Tensor | None = None

    def note(self, _block: Any, inputs: tuple[torch.Tensor, ...]) -> None:
        self.states = inputs[0]


class Policy:
    """Its passes may run side by side, on several threads."""

    def __init__(self, folder: Path, device: torch.device) -> None:
        self.adversary = load_frozen(folder)
        self.adversary.heads.to(device)
        self.adversary.aims.to(device)
        self.adversary.words.to(device)
        self.gate = gate.shipped_gate(device)
        use_fast_attention(self.adversary.encoder, device)
        self.device = device
        #: Whether texts share the encoder's passes. On a CPU that gains nothing.
        self.in_fixed_shapes = device.type != "cpu"
        self._encoders: dict[str, Any] = {}
        self._tap = _Tap()

    def load_encoders(self) -> None:
        with closing(Tasks(1)) as tasks:
            for team in TEAMS:
                tasks.start(self._encoder, team)()

    def encode(self, team: str, text: str) -> Encoded:
        """On a CPU, where a text has its passes to itself."""
        windows, run = self._windows(team, text), self._runner(team)
        is_fp32 = self._encoder(team).dtype == torch.float32  # It compiles no kernels, so needs no padding.
        lengths = [len(one.ids) if is_fp32 else one.rounded_up() for one in windows]
        with self._inferring():
            pairs = zip(windows, lengths, strict=True)
            return join([run_windows(run, [one], length, self.device)[0] for one, length in pairs])

    def encode_once(self, team: str, passage: Passage) -> Encoded:
        if (self, team) not in passage.notes:
            passage.notes[self, team] = self.encode(team, passage.text)
        return passage.notes[self, team]

    def rate(self, team: str, proposal: Proposal, encoding: Callable[[], Encoded]) -> Scored:
        return self._rate(team, proposal, encoding())

    def rate_together(self, asked: Sequence[tuple[str, Proposal]]) -> list[Scored]:
        """For each team and proposal, what it would get with no others."""
        notes = {one.text: NOTES.on(one.text) if one.is_shared else {} for _, one in asked}
        for team in {team for team, _ in asked}:
            new = (one.text for own, one in asked if own == team and (self, team) not in notes[one.text])
            texts = {text: self._windows(team, text) for text in dict.fromkeys(new)}
            with self._inferring():
                found = run_in_fixed_shapes(self._runner(team), list(texts.values()), self.device)
            for text, encoded in zip(texts, found, strict=True):
                notes[text][self, team] = encoded
        return [self._rate(team, one, notes[one.text][self, team]) for team, one in asked]

    def _rate(self, team: str, proposal: Proposal, encoded: Encoded) -> Scored:
        """The candidates that the gate accepts, in the offsets of the whole context."""
        with self._inferring():
            accepted = screening.accepted(self.gate, proposal, None if encoded.lower is None else encoded)
            table = Scored("").scores
            candidates: list[Edit | Offers] = [*accepted.edits, *accepted.offers]
            if candidates:
                table = self.adversary.policy(team, encoded, candidates, self.gate.embed).table()
        own, *others = np.split(table, np.cumsum([len(accepted.edits), *map(len, accepted.offers)])[:-1])
        by = proposal.offset
        return Scored(
            proposal.text,
            [edit.shifted(by) for edit in accepted.edits],
            own,
            [
                ScoredOffers(one.shifted(by), rows, by)
                for one, rows in zip(accepted.offers, others, strict=True)
            ],
            {question: [edit.shifted(by) for edit in edits] for question, edits in accepted.addsent.items()},
            [(start + by, end + by) for start, end in accepted.closed],
            fixed=[(start + by, end + by) for start, end in proposal.fixed],
        )

    @contextmanager
    def _inferring(self) -> Iterator[None]:
        with torch.inference_mode(), torch.autocast(self.device.type, enabled=False):
            yield

    def _windows(self, team: str, text: str) -> list[Window]:
        with MODEL_LOCK:
            return windows_of(self._encoder(team), self.adversary.tokenizer, text)

    def _runner(self, team: str) -> Run:
        encoder = self._encoder(team)

        def run(input_ids: torch.Tensor, mask: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor | None]:
            return encoder(input_ids=input_ids, attention_mask=mask).last_hidden_state, self._tap.states

        return run

    def _encoder(self, team: str) -> Any:
        with MODEL_LOCK:
            if team not in self._encoders:
                self._encoders[team] = self._merged(team)
            return self._encoders[team]

    def _merged(self, team: str) -> Any:
        with self._inferring():
            encoder = self.adversary.merged_encoder(team).to(self.device)
            # The weights alone: buffers such as ModernBERT's rotary frequencies need fp32.
            for weight in encoder.parameters():
                weight.data = weight.data.to(fast_dtype(self.device))
            # Some, such as BigBird, rebuild themselves in their first pass, which must then be alone.
            encode(encoder, self.adversary.tokenizer, "A")
        if gate.shares_pass(self.adversary.config):
            encoder.encoder.layer[gate.LAYER].register_forward_pre_hook(self._tap.note)
        return encoder


@lru_cache(maxsize=4)
def shared_policy(folder: Path, contents: tuple[object, ...], device: torch.device) -> Policy:
    """One copy in each process. `contents` tells apart what one folder has held at different times."""
    return Policy(folder, device)
