"""Fit the tagger that says which noun can stand in for a phrase.

It learns from a file of tagged sentences, a line each: {"sentence": ..., "phrases": [[start, end, noun]]},
and from phrase-labels.txt, which tags more phrases of the same paragraphs by a digest.
"""

import argparse
import hashlib
import json
from collections.abc import Iterator, Sequence
from itertools import compress
from pathlib import Path

import torch
from safetensors.torch import save_file

from recipes.teacher.corpus import parsed
from tta_edit.adversary.judge import shipped_judge
from tta_edit.adversary.phrase_tags import NOUNS, WEIGHTS, PhraseTagger, tagger_inputs
from tta_edit.data.load import load_paragraphs
from tta_edit.edits.edit import Span
from tta_edit.english.analysis import Passage, passages
from tta_edit.kinds.insert.defer_extents import Cues, cues_of, extents

LABELS = Path(__file__).with_name("phrase-labels.txt")
_TAGS = [*NOUNS, "-"]
_BATCH = 128

Tagged = dict[Span, str]


def key_of(text: str, span: Span) -> str:
    return hashlib.blake2b(ascii((text, span)).encode(), digest_size=5).hexdigest()


def tagged_passages(files: Sequence[str], tags: Path) -> list[tuple[Passage, Tagged]]:
    """The passages that hold a tagged sentence, each with the tags of its spans."""
    every = [one for file in files for each in load_paragraphs(file) for one in passages(each.context)]
    found: dict[int, Tagged] = {}
    for row in map(json.loads, tags.read_text("utf-8").splitlines()):
        number = next((n for n, passage in enumerate(every) if row["sentence"] in passage.text), None)
        if number is not None:
            at = every[number].text.index(row["sentence"])
            spans = {(at + start, at + end): noun or "-" for start, end, noun in row["phrases"]}
            found.setdefault(number, {}).update(spans)
    return list(zip(parsed([every[number] for number in found]), found.values(), strict=True))


def examples(passage: Passage, tagged: Tagged, labels: dict[str, str]) -> Iterator[tuple[Cues, int]]:
    found = [extent.tokens for sentence in passage.sentences for extent in extents(sentence.tokens)]
    keys = {span: key_of(passage.text, span) for span in ((one.start_char, one.end_char) for one in found)}
    for span, tag in (tagged | {span: labels[key] for span, key in keys.items() if key in labels}).items():
        if tokens := passage.doc.char_span(*span):
            yield cues_of(tokens), _TAGS.index(tag)


def fit(states: torch.Tensor, traits: list[list[int]], tags: torch.Tensor, epochs: int = 12) -> PhraseTagger:
    torch.manual_seed(0)
    tagger = PhraseTagger()
    rates = [4e-3 if name.startswith("traits") else 1e-3 for name, _ in tagger.named_parameters()]
    optimizer = torch.optim.AdamW(
        [{"params": [one]} for one in tagger.parameters()], weight_decay=0.3, fused=True
    )
    steps = epochs * -(-len(tags) // _BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, rates, total_steps=steps, pct_start=0.1)
    for _ in range(epochs):
        for batch in torch.randperm(len(tags)).split(_BATCH):
            # Whole traits are dropped, or the tagger would learn each head word by heart.
            kept = (torch.rand(len(batch), max(map(len, traits))) > 0.3).tolist()
            rows = [list(compress(traits[n], keep)) for n, keep in zip(batch.tolist(), kept, strict=True)]
            noisy = states[batch] * (torch.rand(len(batch), states.shape[1]) > 0.5) * 2
            optimizer.zero_grad()
            torch.nn.functional.cross_entropy(tagger(noisy, rows), tags[batch]).backward()
            optimizer.step()
            schedule.step()
    return tagger.eval()


def save(tagger: PhraseTagger) -> None:
    save_file({name: weights.half() for name, weights in tagger.state_dict().items()}, WEIGHTS)


def read_labels() -> dict[str, str]:
    return dict(map(str.split, LABELS.read_text().splitlines()[1:]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="+", help="The training files that the sentences come from.")
    parser.add_argument("--tags", type=Path, required=True, help="The file of tagged sentences.")
    args = parser.parse_args()
    judge, labels = shipped_judge(torch.device("cpu")), read_labels()
    states, traits, tags = [], [], []
    for passage, tagged in tagged_passages(args.data, args.tags):
        if found := list(examples(passage, tagged, labels)):
            pooled, rows = tagger_inputs(
                judge.normalised(judge.encode(passage.text)), [cues for cues, _ in found]
            )
            states.append(pooled)
            traits += rows
            tags += [tag for _, tag in found]
    save(fit(torch.cat(states), traits, torch.tensor(tags)))
    print(f"Fitted to {len(tags):,} phrases.")


if __name__ == "__main__":
    main()
