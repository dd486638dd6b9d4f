"""How often a sentiment classifier changes its verdict under our edits, and under nlpaug's SynonymAug.

    python -m recipes.studies.label_stability TEXTS.txt

It needs the nlpaug extra.
"""

import random
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import compress
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import torch
import typer
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from tta_edit.english.analysis import parser
from tta_edit.errors import InputError
from tta_edit.evaluation.intervals import bootstrap
from tta_edit.integrations.nlpaug import TagTeamAug
from tta_edit.runtime.loading import load_pretrained

CLASSIFIER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
#: SynonymAug often picks a word that has no synonym, so it is redrawn until it changes enough of them.
REDRAWS = 200
BATCH = 32


def words_changed(source: str, edited: str) -> int:
    """The source's words that are gone or moved, and the words of added clauses. Spacing does not count."""
    old, new = (
        [token.lower_ for token in parser().tokenizer(text) if token.is_alpha] for text in (source, edited)
    )
    steps = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return sum((i2 - i1) or (j2 - j1) for step, i1, i2, j1, j2 in steps if step != "equal")


class MatchedSynonyms:
    """nlpaug's SynonymAug, held to a given number of changed words."""

    def __init__(self) -> None:
        from nlpaug.augmenter.word import SynonymAug

        self.augmenter = SynonymAug()
        # The same Penn tags as from NLTK's tagger, whose model `tta-edit download` does not fetch.
        self.augmenter.model.pos_tag = self._tagged
        self._tags: dict[tuple[str, ...], list[tuple[str, str]]] = {}

    def _tagged(self, words: list[str]) -> list[tuple[str, str]]:
        from spacy.tokens import Doc

        if tuple(words) not in self._tags:
            doc = parser()(Doc(parser().vocab, words=words))
            self._tags = {tuple(words): [(token.text, token.tag_) for token in doc]}
        return self._tags[tuple(words)]

    def __call__(self, text: str, changes: int) -> str | None:
        for draw in range(REDRAWS):
            self.augmenter.aug_min = self.augmenter.aug_max = changes + draw % (2 * changes + 1)
            (edited,) = self.augmenter.augment(text)
            if words_changed(text, edited) == changes:
                return edited
        return None


@torch.inference_mode()
def verdicts(model: Any, tokenizer: Any, texts: Sequence[str]) -> np.ndarray:
    batches = (list(texts[first : first + BATCH]) for first in range(0, len(texts), BATCH))
    inputs = (tokenizer(batch, padding=True, truncation=True, return_tensors="pt") for batch in batches)
    return np.concatenate([model(**batch).logits.argmax(-1).numpy() for batch in inputs])


def compare(texts: list[str], ours: TagTeamAug, classifier: str, draws: int, seed: int) -> list[str]:
    random.seed(seed)
    synonyms, pairs, unmatched = MatchedSynonyms(), [], 0
    for text in texts:
        for (edited,) in (ours.augment(text) for _ in range(draws)):
            if changes := words_changed(text, edited):
                if theirs := synonyms(text, changes):
                    pairs.append((text, edited, theirs, changes))
                else:
                    unmatched += 1
    if not pairs:
        raise InputError("no text was edited: give English sentences of seven words or more, one a line")
    sources, by_us, by_them, changed = zip(*pairs, strict=True)
    model, tokenizer = (
        load_pretrained(auto, classifier) for auto in (AutoModelForSequenceClassification, AutoTokenizer)
    )
    distinct = list(dict.fromkeys((*sources, *by_us, *by_them)))
    verdict = dict(zip(distinct, verdicts(model, tokenizer, distinct), strict=True))
    our_flips, their_flips = (
        np.array([100.0 * (verdict[old] != verdict[new]) for old, new in zip(sources, side, strict=True)])
        for side in (by_us, by_them)
    )
    share = sum(changed) / sum(words_changed(text, "") for text in sources)
    lines = [
        f"{len(pairs)} pairs from {len(set(sources))} of {len(texts)} texts. "
        f"Each side changed {share:.1%} of their words.",
        f"Left out: {len(texts) * draws - len(pairs) - unmatched} draws with no edit, "
        f"and {unmatched} that SynonymAug could not match.",
        "",
        "| edits | verdicts changed, % | 95% interval | n |",
        "| --- | --- | --- | --- |",
    ]
    rows = {"tta-edit": our_flips, "SynonymAug": their_flips, "difference, paired": our_flips - their_flips}
    for name, values in rows.items():
        mean, low, high, n = bootstrap(values, sources, seed)
        lines.append(f"| {name} | {mean:.1f} | {low:.1f} to {high:.1f} | {n} |")
    flipped = dict.fromkeys(compress(zip(sources, by_us, strict=True), our_flips))
    return [*lines, "", "Our edits that changed a verdict:", *(f"- {old}\n  {new}" for old, new in flipped)]


def main(
    texts: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="UTF-8, one text a line.")],
    adversary: Annotated[
        str | None, typer.Option(help="A folder or hub id. By default the shipped one.")
    ] = None,
    classifier: str = CLASSIFIER,
    draws: Annotated[
        int, typer.Option(min=1, help="Edits of each text. Intervals resample whole texts.")
    ] = 5,
    seed: int = 0,
) -> None:
    try:
        lines = [line.strip() for line in texts.read_text("utf-8-sig").splitlines() if line.strip()]
        print(*compare(lines, TagTeamAug(adversary, seed=seed), classifier, draws, seed), sep="\n")
    except UnicodeDecodeError:
        raise SystemExit(f"{texts} is not UTF-8 text: save it as UTF-8") from None
    except InputError as error:
        raise SystemExit(str(error)) from None


if __name__ == "__main__":
    typer.run(main)
