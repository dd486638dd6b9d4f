"""What runs in our own environment: the floor, t5-small, and the baselines that stand in for peers."""

import random
import re
from typing import Any

import spacy
import torch
from transformers import (
    AutoModel,
    AutoModelForMaskedLM,
    AutoModelForSeq2SeqLM,
    AutoModelForSequenceClassification,
    AutoTokenizer,
)

from tta_edit.english.lexicon import wordnet
from tta_edit.runtime.loading import load_pretrained

from .contenders import MASKED_LM, VICTIM
from .editor import Editor, Settings, swap_count


class Model(Editor):
    packages: tuple[str, ...] = ("torch", "transformers")
    name: str
    auto_class: Any

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.tokenizer = load_pretrained(AutoTokenizer, self.name)
        self.model = load_pretrained(self.auto_class, self.name, dtype=torch.float32).eval()

    def tensors(self, texts: list[str]) -> Any:
        return self.tokenizer(texts, padding=True, truncation=True, max_length=512, return_tensors="pt")


class Floor(Model):
    packages = ("spacy", "en_core_web_sm", "torch", "transformers")
    name, auto_class = "sentence-transformers/all-MiniLM-L6-v2", AutoModel
    # Larger batches gain nothing on a CPU, and hold more padding.
    batch = 4
    note = f"The whole of en_core_web_sm through `pipe`, then length-sorted batches of {batch}."

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.parser = spacy.load("en_core_web_sm")

    @torch.inference_mode()
    def edit(self, texts: list[str], share: float) -> list[None]:
        list(self.parser.pipe(texts))
        rows = sorted(self.tokenizer(texts, truncation=True, max_length=512).input_ids, key=len)
        for start in range(0, len(rows), self.batch):
            batch = {"input_ids": rows[start : start + self.batch]}
            self.model(**self.tokenizer.pad(batch, return_tensors="pt"))
        return [None] * len(texts)


class T5(Model):
    name, auto_class = "google-t5/t5-small", AutoModelForSeq2SeqLM
    note = (
        "Greedy, in fp32, a round in one batch. Each paragraph gets as many steps as the batch's mean "
        "length in tokens, so no step is spent on padding."
    )

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.parameters = {"t5-small": self.model.num_parameters()}

    @torch.inference_mode()
    def edit(self, texts: list[str], share: float) -> list[None]:
        inputs = self.tensors(texts)
        steps = int(inputs.attention_mask.sum()) // len(texts)
        output = self.model.generate(**inputs, min_new_tokens=steps, max_new_tokens=steps, num_beams=1)
        self.tokenizer.batch_decode(output)
        return [None] * len(texts)


def drawn_words(text: str, share: float) -> list[re.Match[str]]:
    """Last first, so that replacing one does not move the next."""
    found = list(re.finditer(r"\w+", text))
    drawn = random.sample(found, min(len(found), swap_count(text, share)))
    return sorted(drawn, key=lambda word: -word.start())


def replaced(text: str, word: re.Match[str], new: str) -> str:
    return text[: word.start()] + new + text[word.end() :]


class MaskedSwap(Model):
    name, auto_class = MASKED_LM, AutoModelForMaskedLM
    note = f"{MASKED_LM}, in fp32."

    def edit(self, texts: list[str], share: float) -> list[str]:
        return [self.swap(text, share) for text in texts]

    @torch.inference_mode()
    def swap(self, text: str, share: float) -> str:
        for word in drawn_words(text, share):
            inputs = self.tensors([replaced(text, word, self.tokenizer.mask_token)])
            logits = self.model(**inputs).logits[inputs.input_ids == self.tokenizer.mask_token_id]
            guesses = (self.tokenizer.decode(token).strip() for token in logits.topk(2).indices.flatten())
            text = replaced(text, word, next((guess for guess in guesses if guess != word[0]), word[0]))
        return text


class Saliency(Model):
    name, auto_class = VICTIM, AutoModelForSequenceClassification
    note = f"The victim is {VICTIM}. A whole search makes several times as many queries."

    @torch.inference_mode()
    def edit(self, texts: list[str], share: float) -> list[None]:
        unknown = self.tokenizer.unk_token
        queries = [replaced(text, word, unknown) for text in texts for word in drawn_words(text, 1)]
        for start in range(0, len(queries), 8):
            self.model(**self.tensors(queries[start : start + 8]))
        return [None] * len(texts)


class WordNetSwap(Editor):
    packages = ("nltk",)

    def edit(self, texts: list[str], share: float) -> list[str]:
        return [self.swap(text, share) for text in texts]

    def swap(self, text: str, share: float) -> str:
        for word in drawn_words(text, share):
            names = {name for sense in wordnet().synsets(word[0]) for name in sense.lemma_names()}
            text = replaced(text, word, random.choice(sorted(names - {word[0]}) or [word[0]]))
        return text
