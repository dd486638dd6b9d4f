"""The teacher: a masked language model's opinion of other words in a word's place."""

from collections.abc import Sequence

import torch
from transformers import AutoModelForMaskedLM, AutoTokenizer

from tta_edit.runtime.devices import fast_dtype, pick_device
from tta_edit.runtime.loading import load_pretrained

TEACHER = "distilbert/distilroberta-base"


class MaskedModel:
    def __init__(self) -> None:
        self.tokenizer = load_pretrained(AutoTokenizer, TEACHER)
        self.vocabulary = self.tokenizer.get_vocab()
        dtype = fast_dtype(pick_device("cpu"))
        self.model = load_pretrained(AutoModelForMaskedLM, TEACHER, dtype=dtype, attn_implementation="eager")

    @torch.inference_mode()
    def fits(self, text: str, substitutes: Sequence[tuple[int, str]]) -> list[float | None]:
        """For each offset and new word, that word's log-probability there among all but the old one.

        Nothing is masked, so one pass serves every word, and the old word tells the model the sense.
        A new word of several tokens gets None.
        """
        encoded = self.tokenizer(text, truncation=True, max_length=512)
        places = [encoded.char_to_token(offset) for offset, _ in substitutes]
        rows = {place: row for row, place in enumerate(sorted({p for p in places if p is not None}))}
        if not rows:
            return [None] * len(substitutes)
        ids = encoded["input_ids"]
        # On a CPU each new length compiles a kernel.
        padding = -len(ids) % 16
        states = self.model.roberta(
            torch.tensor([ids + [self.tokenizer.pad_token_id] * padding]),
            attention_mask=torch.tensor([[1] * len(ids) + [0] * padding]),
        ).last_hidden_state[0]
        logits = self.model.lm_head(states[[*rows, *[0] * (-len(rows) % 16)]]).float()
        logits[list(rows.values()), [ids[place] for place in rows]] = -torch.inf
        odds = logits.log_softmax(dim=1).numpy()
        words = (self.vocabulary.get(f"Ġ{word}") for _, word in substitutes)
        return [
            None if place is None or word in (None, ids[place]) else float(odds[rows[place], word])
            for place, word in zip(places, words, strict=True)
        ]
