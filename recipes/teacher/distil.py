"""Teach the judge's first head the masked model's opinion of new words in context."""

import argparse
import random
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import torch
from safetensors.torch import save_file

from recipes.teacher.corpus import add_corpus_flags, read_corpus
from recipes.teacher.masked_model import MaskedModel
from tta_edit.adversary.judge import Judge
from tta_edit.adversary.judge_heads import Substitution
from tta_edit.english import lexicon
from tta_edit.english.analysis import Passage, span_of
from tta_edit.kinds.swap import PARTS_OF_SPEECH

FIT = Path("runs/teacher/fit.safetensors")
_EPOCHS = 4
_BATCH = 1024


def substitutions(
    passage: Passage, by_tag: dict[str, list[str]], rng: random.Random
) -> Iterator[Substitution]:
    """The words that swaps and distractors might put in each word's place, and one that neither would."""
    for token in passage.doc:
        if token.pos_ in PARTS_OF_SPEECH and token.is_alpha and token.is_lower:
            lemmas = [synonym.lemma for synonym in lexicon.synonyms(token.pos_).get(token.lemma_, ())]
            lemmas += lexicon.contrasts(token.lemma_, token.pos_) if token.pos_ in ("NOUN", "ADJ") else []
            for word in (
                *(lexicon.inflect(lemma, token.tag_) for lemma in lemmas),
                rng.choice(by_tag[token.tag_]),
            ):
                yield from [Substitution(span_of(token), token.text, word)] if word else []


def lessons(corpus: list[Passage], judge: Judge) -> tuple[torch.Tensor, ...]:
    """The head's inputs and the teacher's fits, which are scaled to lie near 0."""
    teacher, rng, by_tag = MaskedModel(), random.Random(0), defaultdict(list)
    for token in (token for passage in corpus for token in passage.doc):
        by_tag[token.tag_].append(token.lower_)
    parts = []
    for passage in rng.sample(corpus, len(corpus)):
        asked = list(substitutions(passage, by_tag, rng))
        fits = teacher.fits(passage.text, [(one.span[0], one.new) for one in asked])
        if known := {
            one: (max(fit, -18) + 9) / 4 for one, fit in zip(asked, fits, strict=True) if fit is not None
        }:
            with torch.no_grad():
                inputs = judge.fit_inputs(judge.normalised(judge.encode(passage.text)), list(known))
            parts.append((*inputs, torch.tensor(list(known.values()))))
    return tuple(map(torch.cat, zip(*parts, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_corpus_flags(parser, 800)
    torch.manual_seed(0)
    judge = Judge({})
    *inputs, fits = lessons(read_corpus(parser.parse_args()), judge)
    held = len(fits) // 20
    optimizer = torch.optim.AdamW(judge.fit.parameters(), 3e-3, weight_decay=0.05, fused=True)
    steps = _EPOCHS * -(-(len(fits) - held) // _BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 1e-2, total_steps=steps)
    for _ in range(_EPOCHS):
        for batch in (held + torch.randperm(len(fits) - held)).split(_BATCH):
            optimizer.zero_grad()
            (judge.fit(*(part[batch] for part in inputs))[:, 0] - fits[batch]).square().mean().backward()
            optimizer.step()
            schedule.step()
        guesses = judge.fit(*(part[:held] for part in inputs))[:, 0].detach()
        print(
            f"Held-out correlation, n = {held:,}: {torch.stack([guesses, fits[:held]]).corrcoef()[0, 1]:.3f}"
        )
    save_file(judge.fit.state_dict(), FIT)


if __name__ == "__main__":
    main()
