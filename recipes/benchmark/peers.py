"""nlpaug and TextAttack, in their own environment. Where we depart from a default, it is to their gain."""

import random
import time
from typing import Any

import nltk
import numpy as np
import torch

from .contenders import MASKED_LM, VICTIM
from .editor import Editor, Settings, swap_count, words


class Peer(Editor):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        # Both toolkits call NLTK's downloader even when the data is there.
        nltk.download = lambda *_, **__: True
        np.random.seed(settings.seed)
        torch.manual_seed(settings.seed)
        torch.set_grad_enabled(False)
        self.load()

    def load(self) -> None:
        raise NotImplementedError


class NlpaugContextual(Peer):
    packages = ("nlpaug", "torch", "transformers")
    note = f"{MASKED_LM} in fp32, a paragraph a call, so that it pays for no padding."

    def load(self) -> None:
        from nlpaug.augmenter.word import ContextualWordEmbsAug

        self.augmenter = ContextualWordEmbsAug(MASKED_LM, action="substitute", aug_max=None)

    def edit(self, texts: list[str], share: float) -> list[str]:
        # Its share is one of subword tokens, and it rounds each count up.
        tokens = sum(len(self.augmenter.model.get_tokenizer().tokenize(text)) for text in texts)
        self.augmenter.aug_p = sum(swap_count(text, share) - 0.5 for text in texts) / tokens
        return [self.augmenter.augment([text])[0] for text in texts]


class NlpaugSynonym(Peer):
    packages = ("nlpaug", "nltk")
    note = "Asked for our share. It changes fewer words, as some that it draws have no synonym."

    def load(self) -> None:
        from nlpaug.augmenter.word import SynonymAug

        self.augmenter = SynonymAug(aug_max=None)

    def edit(self, texts: list[str], share: float) -> list[str]:
        self.augmenter.aug_p = sum(swap_count(text, share) for text in texts) / len(words(" ".join(texts)))
        return self.augmenter.augment(texts)


class TextAttackWordNet(Peer):
    packages = ("textattack", "nltk")
    note = "As it comes, asked for our share."

    def load(self) -> None:
        from textattack.augmentation import WordNetAugmenter

        self.augmenter = WordNetAugmenter(transformations_per_example=1)

    def edit(self, texts: list[str], share: float) -> list[str]:
        self.augmenter.pct_words_to_swap = share
        return [self.augmenter.augment(text)[0] for text in texts]


class TextAttackMasked(Peer):
    packages = ("textattack", "torch", "transformers")
    note = (
        f"{MASKED_LM} in fp32, one unpadded pass for each swapped word. Its own `Augmenter` does far more: "
        "for each swap it masks every word in turn, padded to 512 tokens."
    )

    def load(self) -> None:
        from textattack.transformations import WordSwapMaskedLM

        self.transformation = WordSwapMaskedLM(masked_language_model=MASKED_LM, max_candidates=5)
        tokenizer = self.transformation._lm_tokenizer
        self.transformation._encode_text = lambda texts: tokenizer(
            texts, truncation=True, return_tensors="pt"
        )

    def edit(self, texts: list[str], share: float) -> list[str]:
        return [self.swap(text, swap_count(text, share)) for text in texts]

    def swap(self, text: str, count: int) -> str:
        from textattack.shared import AttackedText

        current = AttackedText(text)
        for index in random.sample(range(current.num_words), min(count, current.num_words)):
            current = random.choice(self.transformation(current, indices_to_modify=[index]) or [current])
        return current.text


class Pwws(Peer):
    packages = ("textattack", "torch", "transformers")
    note = (
        f"It tries to flip the verdict of {VICTIM}, with queries padded to the longest and not to 512 tokens."
    )

    def load(self) -> None:
        from textattack.attack_recipes import PWWSRen2019
        from textattack.models.wrappers import HuggingFaceModelWrapper
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        query = self.query

        class Victim(HuggingFaceModelWrapper):
            def __call__(self, texts: list[str]) -> Any:
                return query(texts)

        self.tokenizer = AutoTokenizer.from_pretrained(VICTIM)
        self.model = AutoModelForSequenceClassification.from_pretrained(VICTIM).eval()
        self.attack = PWWSRen2019.build(Victim(self.model, self.tokenizer))

    def query(self, texts: list[str]) -> Any:
        if time.perf_counter() > self.deadline:
            raise TimeoutError
        return self.model(**self.tokenizer(texts, padding=True, truncation=True, return_tensors="pt")).logits

    def edit(self, texts: list[str], share: float) -> list[str | None]:
        return [self.search(text) for text in texts]

    def search(self, text: str) -> str | None:
        self.deadline: float = time.perf_counter() + self.settings.search_seconds
        try:
            return self.attack.attack(text, int(self.query([text]).argmax())).perturbed_text()
        except TimeoutError:
            self.cut_short += 1
            return None
