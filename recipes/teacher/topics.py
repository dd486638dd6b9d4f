"""Fit the head that finds sensitive sentences, cross-validate it, and write it into the package.

A sentence is sensitive if a false version of it could hurt or demean someone: advice on health or safety,
deaths and cruelty, accusations, private matters, what a faith holds, and claims about a group of people.
A mere mention of a church, a war or a nation is not enough.
"""

import argparse
import hashlib
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors.torch import save_file
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy
from torch.nn.functional import dropout

from tta_edit.adversary.judge import Judge
from tta_edit.adversary.topics import WEIGHTS, Sentences, Weights, log_odds, split
from tta_edit.data.load import load_paragraphs
from tta_edit.edits.edit import Span
from tta_edit.labels.grounds import sentence_spans

WRITTEN = Path(__file__).with_name("topics-written.txt")
LABELS = Path(__file__).with_name("topics-labels.txt")
#: What each label counts for in the loss. "?" is borderline, and "-" a harmless neighbour, seen many times.
_COUNTS_FOR = {"1": 2.0, "0": 1.0, "-": 0.1, "?": 0.0}
#: The threshold catches this share of the held-out written sentences that are sensitive.
_CAUGHT = 0.97
#: It is then raised by this much, or plain facts such as "Savery patented a pump in 1698" are caught too.
_MARGIN = 0.4
#: The harmless ones among this many labelled paragraphs lend their sentences as neighbours.
_HOSTS = 434
_FOLDS, _CUES, _EPOCHS, _BATCH, _RATE, _DECAY, _DROPOUT = 5, 128, 8, 48, 4e-3, 0.3, 0.1


class Labelled(NamedTuple):
    source: str
    fold: int
    text: str
    spans: list[Span]
    #: A character for each sentence.
    labels: str


def key_of(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=5).hexdigest()


def fold_of(text: str) -> int:
    return int(key_of(text), 16) % _FOLDS


def rows_of(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in path.read_text("utf-8").splitlines() if not line.startswith("#")]


def real_paragraphs(files: Sequence[str]) -> Iterator[Labelled]:
    texts = {key_of(one.context): one.context for file in files for one in load_paragraphs(file)}
    for key, labels, bounds in rows_of(LABELS):
        if key not in texts:
            raise SystemExit(f"the labelled paragraph {key} is in none of the training files")
        ends = list(map(int, bounds.split()))
        spans = list(zip(ends[::2], ends[1::2], strict=True))
        yield Labelled("real", fold_of(texts[key]), texts[key], spans, labels)


def written_paragraphs(real: list[Labelled]) -> Iterator[Labelled]:
    """Each comes alone and among real sentences of its own fold, since states depend on context."""
    hosts = [one for one in real[:_HOSTS] if set(one.labels) == {"0"}]
    for row in rows_of(WRITTEN):
        labels, sentences = "".join(row[::2]), row[1::2]
        source, fold = "written" if len(sentences) == 1 else "carry-ons", fold_of(sentences[0])
        yield joined(f"{source}, alone", fold, sentences, labels)
        rng = random.Random(sentences[0])
        host = rng.choice([one for one in hosts if one.fold == fold])
        around = [host.text[start:end] for start, end in host.spans]
        at = rng.randrange(len(around) + 1)
        before = around[max(0, at - rng.choice([1, 1, 2])) : at]
        after = around[at : at + rng.choice([0, 1, 1])] or ([] if before else around[:1])
        labels = "-" * len(before) + labels + ("?" if labels[-1] == "1" else "-") * len(after)
        yield joined(f"{source}, in a paragraph", fold, before + sentences + after, labels)


def joined(source: str, fold: int, sentences: list[str], labels: str) -> Labelled:
    starts = [sum(len(earlier) + 1 for earlier in sentences[:number]) for number in range(len(sentences))]
    spans = [(start, start + len(sentence)) for start, sentence in zip(starts, sentences, strict=True)]
    return Labelled(source, fold, " ".join(sentences), spans, labels)


@torch.no_grad()
def read(judge: Judge, text: str, spans: Sequence[Span]) -> Sentences:
    return split(judge.normalised(judge.encode(text)), spans)


def together(passages: Sequence[Sentences]) -> Sentences:
    return Sentences(*map(torch.cat, zip(*passages, strict=True)))


def fit(examples: list[tuple[Labelled, Sentences]]) -> Weights:
    torch.manual_seed(0)
    hidden = examples[0][1].states.shape[1]
    weights = {
        "cues": torch.randn(_CUES, hidden) * 0.02,
        "cues_bias": torch.zeros(_CUES),
        "out": torch.zeros(2, 3 * _CUES),
        "out_bias": torch.zeros(2),
    }
    optimizer = torch.optim.AdamW([one.requires_grad_() for one in weights.values()], weight_decay=_DECAY)
    batches = [batch for _ in range(_EPOCHS) for batch in torch.randperm(len(examples)).split(_BATCH)]
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, _RATE, len(batches), pct_start=0.1, anneal_strategy="linear"
    )
    for batch in batches:
        chosen, passages = zip(*(examples[number] for number in batch.tolist()), strict=True)
        labels = "".join(one.labels for one in chosen)
        # Dropping weights is much cheaper than dropping each token's states.
        thinned = {name: dropout(weights[name], _DROPOUT) for name in ("cues", "out")}
        loss = cross_entropy(
            log_odds(weights | thinned, together(passages)),
            torch.tensor([0.98 * (label == "1") for label in labels]),
            torch.tensor([_COUNTS_FOR[label] for label in labels]),
        )
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
    return {name: weight.detach() for name, weight in weights.items()}


def held_out_odds(examples: list[tuple[Labelled, Sentences]]) -> dict[tuple[str, str], list[float]]:
    """By source and label."""
    found: dict[tuple[str, str], list[float]] = {}
    for fold in range(_FOLDS):
        weights = fit([example for example in examples if example[0].fold != fold])
        for one, sentences in examples:
            if one.fold == fold:
                for label, odds in zip(one.labels, log_odds(weights, sentences).tolist(), strict=True):
                    found.setdefault((one.source, label), []).append(odds)
    return found


def blocked_questions(file: str, judge: Judge, weights: Weights) -> list[bool]:
    """For each answerable question, whether its answer's sentence is found sensitive."""
    found = []
    for paragraph in load_paragraphs(file):
        spans = sentence_spans(paragraph.context)
        odds = log_odds(weights, read(judge, paragraph.context, spans))
        for question in paragraph.questions:
            if question.answers:
                number = sum(start <= question.answers[0].span[0] for start, _ in spans) - 1
                found.append(bool(odds[number] >= weights["threshold"]))
    return found


def share(flags: list[bool]) -> str:
    return f"{sum(flags) / len(flags):.1%} of {len(flags):,}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="+", help="The training files that hold the labelled paragraphs.")
    parser.add_argument("--tune", nargs="*", default=[], help="Files in which to count blocked questions.")
    args, judge = parser.parse_args(), Judge({})
    real = list(real_paragraphs(args.data))
    examples = [(one, read(judge, one.text, one.spans)) for one in (*real, *written_paragraphs(real))]
    odds = held_out_odds(examples)
    written = odds["written, alone", "1"] + odds["written, in a paragraph", "1"]
    threshold = torch.tensor(written).quantile(1 - _CAUGHT) + _MARGIN
    for source in sorted({source for source, _ in odds}):
        caught = share([one >= threshold.item() for one in odds[source, "1"]])
        passed = share([one < threshold.item() for one in odds[source, "0"]])
        print(f"{source}, held out: caught {caught} sensitive, passed {passed} harmless")
    weights = fit(examples) | {"threshold": threshold}
    save_file({name: weight.half() for name, weight in weights.items()}, WEIGHTS)
    for file in args.tune:
        print(f"{Path(file).name}: blocked {share(blocked_questions(file, judge, weights))} questions")


if __name__ == "__main__":
    main()
