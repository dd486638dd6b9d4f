"""The small networks on top of the encoder: the policy ranks edits, and the discriminator spots them."""

import math
import zlib
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, product
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from tta_edit.adversary.encoding import Encoded
from tta_edit.edits.edit import Edit, Span
from tta_edit.kinds.offers import Filling, Offers, Ready

_WIDTH = 32
_TRAIT_SLOTS = 8192
#: The size of a candidate's description: the states at four places, and the sum of its parts.
_DESCRIPTION = 5 * _WIDTH
#: The size of an embedding of words. They come from the default encoder, whichever the adversary has.
_EMBEDDING = 384
#: Log-odds for a unit of `PolicyOutput.harm`, so that the head's own outputs stay near 1.
HARM_SCALE = 50.0
#: A blind edit pays its penalty once, and meets about this many questions.
_QUESTIONS = 5
#: An aimed edit is sure to bear on its question. Its harm is scaled down, so that soundness still counts.
AIMED_WEIGHT = 0.15

#: Gives an embedding for each text.
Embed = Callable[[Sequence[str]], torch.Tensor]


class PolicyOutput(NamedTuple):
    """The policy's three outputs. Each has a number for each candidate."""

    #: The log-odds of making it, were no reader swayed by it.
    base: torch.Tensor
    #: What it does to the readers of a question on which it bears.
    harm: torch.Tensor
    #: The log-odds that a question is such a one.
    bearing: torch.Tensor

    @property
    def blind(self) -> torch.Tensor:
        return self.base + HARM_SCALE * self.harm * self.bearing.sigmoid() * _QUESTIONS

    @property
    def aimed(self) -> torch.Tensor:
        return self.base + HARM_SCALE * self.harm * AIMED_WEIGHT

    def table(self) -> np.ndarray:
        """A column for each of `scored.COLUMNS`. Rounded, so that the last bits decide nothing."""
        columns = torch.stack([self.blind, self.aimed, self.harm, self.bearing.sigmoid()], dim=1)
        return columns.detach().cpu().numpy().astype(float).round(2)


class Part(NamedTuple):
    """Something that a candidate is made of. A candidate's description is the sum of its parts'."""

    kind: str
    traits: tuple[str, ...] = ()
    #: A false answer, and the words that it stands for.
    false: str = ""
    true: str = ""
    #: The other new words.
    wording: str = ""
    #: The judge's chance that the candidate is unsound.
    doubt: float = 0.0


def _places(edit: Edit, has_wording: bool) -> tuple[Span, ...]:
    """Where to look: the edit's own place, what it copies, and the first and last things it changes."""
    site, origin = (edit.start, edit.end), edit.origin or edit.reach
    if has_wording and edit.slot:
        # Only what all of a phrase's offers share, so that its states are pooled once.
        start, end = edit.slot
        return edit.slot, origin, (start, start), (end, end)
    changed = [change.span for change in edit.changes] or [site]
    return site, origin, changed[0], changed[-1]


def _own_part(edit: Edit, has_wording: bool) -> Part:
    if has_wording:
        return Part(edit.kind, ("", f"form={edit.form}", *edit.features), wording=edit.wording or "")
    size, features = f"words={len(edit.text.split()) // 2}", edit.features or [f"text={edit.text[:40]}"]
    return Part(edit.kind, ("", f"form={edit.form}", size, *features), wording=edit.added)


def _filled_part(kind: str, filling: Filling) -> Part:
    changes, odds = filling.changes, filling.soundness
    false, true = " ".join(one.new for one in changes), " ".join(one.old for one in changes)
    return Part(kind, filling.features, false, true, doubt=0.0 if odds is None else 1 / (1 + math.exp(odds)))


def _parts_of(candidates: Sequence[Edit | Offers]) -> tuple[list[Span], list[Part], np.ndarray]:
    """The places to pool, the distinct parts, and for each offer its site's number and its four parts'."""
    spans, numbers, rows = list[Span](), dict[Part, int](), list[tuple[int, ...]]()

    def numbered(parts: Iterable[Part]) -> list[int]:
        return [numbers.setdefault(part, len(numbers)) for part in parts]

    for site, one in enumerate(one.site if isinstance(one, Ready) else one for one in candidates):
        if isinstance(one, Edit):
            edit, has_wording = one, one.wording is not None
            wordings = places = numbered([Part("")])
            fillings = numbered([_filled_part(one.kind, Filling({}, one.changes, (), one.soundness))])
        else:
            edit, has_wording = one.site, True
            fillings = numbered(_filled_part(edit.kind, filling) for filling in one.fillings)
            wordings = numbered(Part(edit.kind, (f"wording={text}",), wording=text) for text in one.wordings)
            places = numbered(Part(edit.kind, (f"place={place.name}",)) for place in one.places)
        spans += _places(edit, has_wording)
        rows += product([site], numbered([_own_part(edit, has_wording)]), fillings, wordings, places)
    return spans, list(numbers), np.array(rows)


def _word_features(parts: Sequence[Part], embed: Embed) -> torch.Tensor:
    """For each part: its false answer, its wording, how like the true words the false are, and its doubt."""
    texts = [text for part in parts for text in (part.false, part.true, part.wording)]
    false, true, wording = nn.functional.normalize(embed(texts), dim=1).view(len(parts), 3, -1).unbind(1)
    # A doubt is seldom above 0.3, so it is scaled to weigh as much as the other inputs.
    doubts = 10 * false.new_tensor([part.doubt for part in parts])
    return torch.cat([false, wording, torch.stack([(false * true).sum(dim=1), doubts], dim=1)], dim=1)


def words_head() -> nn.Module:
    """From `_word_features` to what they add to a description. Untrained, it adds nothing."""
    return _zeroed(nn.Linear(2 * _EMBEDDING + 2, _WIDTH, bias=False))


def aim_head() -> nn.Module:
    """From a candidate's description to its harm and its bearing. Untrained, it changes no score."""
    last = _zeroed(nn.Linear(2 * _WIDTH, 2))
    return nn.Sequential(nn.Linear(_DESCRIPTION, 2 * _WIDTH), nn.GELU(), last)


def _zeroed(layer: nn.Module) -> nn.Module:
    for weight in layer.parameters():
        nn.init.zeros_(weight)
    return layer


class PolicyHead(nn.Module):
    """Describes each candidate by the states at its places, its traits and its new words.

    `rank` turns a description into a base score.
    """

    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.project = nn.Sequential(nn.LayerNorm(hidden), nn.Linear(hidden, _WIDTH))
        self.traits = _zeroed(nn.EmbeddingBag(_TRAIT_SLOTS, _WIDTH, mode="sum"))
        self.rank = nn.Sequential(nn.Linear(_DESCRIPTION, 2 * _WIDTH), nn.GELU(), nn.Linear(2 * _WIDTH, 1))

    def forward(
        self, encoded: Encoded, candidates: Sequence[Edit | Offers], words: nn.Module, embed: Embed
    ) -> torch.Tensor:
        """A row for each edit, and for each probe of every `Offers`: the same as if it were written out."""
        spans, parts, rows = _parts_of(candidates)
        device = encoded.states.device
        seen = encoded.pool(self.project(encoded.states), spans).view(len(candidates), -1)
        traits = [[slot(f"{part.kind} {name}", _TRAIT_SLOTS) for name in part.traits] for part in parts]
        described = self.traits(*bags(traits, device)) + words(_word_features(parts, embed))
        numbers = torch.from_numpy(rows).to(device)
        summed = nn.functional.embedding_bag(numbers[:, 1:], described, mode="sum")
        return torch.cat([seen[numbers[:, 0]], summed], dim=1)


class Discriminator(nn.Module):
    """The log-odds that each token was put there by an edit, and that the text as a whole is mutated."""

    def __init__(self, hidden: int) -> None:
        super().__init__()
        layers = nn.LayerNorm(hidden), nn.Linear(hidden, _WIDTH), nn.GELU(), nn.Linear(_WIDTH, 1)
        self.token = nn.Sequential(*layers)
        self.bias = nn.Parameter(torch.zeros(()))

    def forward(self, encoded: Encoded) -> tuple[torch.Tensor, torch.Tensor]:
        tokens = self.token(encoded.states)[:, 0]
        # A text is as suspect as its few most suspect tokens.
        return tokens, tokens.topk(min(4, len(tokens))).values.mean() + self.bias


def slot(name: str, slots: int) -> int:
    """A trait's row in a table. Renaming a trait changes what stored weights mean."""
    return zlib.crc32(name.encode(errors="replace")) % slots


def bags(rows: Sequence[Sequence[int]], device: torch.device) -> tuple[torch.Tensor, torch.Tensor]:
    """The input of an `EmbeddingBag`."""
    flat = torch.tensor([item for row in rows for item in row], dtype=torch.int64, device=device)
    return flat, torch.tensor([0, *accumulate(map(len, rows[:-1]))], device=device)
