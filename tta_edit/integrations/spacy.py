"""The augmenter `tta_edit.v1`, for `spacy train` and augmenty."""

import copy
import random
from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup
from spacy.training import Example

from tta_edit.edits.budget import Budget
from tta_edit.edits.edit import Edit
from tta_edit.integrations.alignment import LabelledText, NewToken
from tta_edit.integrations.hosting import Seeds, checked_level, label_keeping_mutator

_WORD_LABELS: list[Any] = ["TAG", "POS", "MORPH", "LEMMA", "ENT_IOB", "ENT_TYPE", "ENT_KB_ID", "ENT_ID"]
#: How spaCy stores "in no entity". Zero is "not known".
_OUTSIDE = 2


def make_augmenter(
    level: float = 0.5,
    adversary: str | None = None,
    kinds: list[str] | None = None,
    team: str | None = None,
    budget: dict[str, Any] | None = None,
    keep_words: list[str] | None = None,
    device: str | None = None,
    seed: int | None = None,
    strength: str | None = None,
) -> Callable[[Language, Example], Iterator[Example]]:
    """Make the augmenter `tta_edit.v1`, for spaCy and augmenty.

    It makes only the edits after which a document's annotations are still true.

    Args:
        level: The share of the examples to edit. The others are passed on as they are.
        adversary: A run's folder, a hub id or "uniform". By default the shipped adversary.
        kinds: The kinds of edit to use. By default the adversary's, without "distractor". Only a document
            with nothing but `cats` can take a distractor.
        team: "A" or "B", as for `Mutator`.
        budget: The fields of a `Budget`, such as `{"swap": 0.3}`.
        keep_words: Words and phrases that no edit changes.
        device: Where the models run, such as "cpu" or "cuda:1". By default as for `Mutator`.
        seed: Fixes the sequence of results; each call still draws anew. By default they follow Python's
            `random`.
        strength: "mild", "normal" or "hard". By default the saved strength, or else "mild".

    Returns:
        A function `(nlp, example)` that yields the edited example.
    """
    checked_level(level)
    given = {"team": team, "budget": budget and Budget(**budget), "keep_words": keep_words, "device": device}
    settings: dict[str, Any] = {name: value for name, value in given.items() if value}
    mutator, seeds = label_keeping_mutator(adversary, kinds, strength=strength, **settings), Seeds(seed)

    def edited(nlp: Language, example: Example, seed: int) -> Example:
        doc = example.reference
        spans = [*doc.ents, *(span for group in doc.spans.values() for span in group)]
        tokens = [(token.idx, token.idx + len(token)) for token in doc]
        source = LabelledText(doc.text, tokens, [(span.start_char, span.end_char) for span in spans])
        mutation = source.edit(mutator, seed, edit_filter(doc, source))
        if not mutation.edits:
            return example
        new = rebuild(doc, mutation.text, source.follow(mutation))
        # The corpus may have asked for the gold tokens.
        if [token.text for token in example.predicted] == [token.text for token in doc]:
            return Example(Doc(nlp.vocab, [t.text for t in new], [bool(t.whitespace_) for t in new]), new)
        return Example(nlp.make_doc(new.text), new)

    def augment(nlp: Language, example: Example) -> Iterator[Example]:
        seed = seeds.draw()
        yield edited(nlp, example, seed) if random.Random(seed).random() < level else example

    return augment


def edit_filter(doc: Doc, source: LabelledText) -> Callable[[Edit], bool]:
    """Make a test for the edits after which all of this document's annotations are still true."""
    has_sentences = any(token.is_sent_start is not None for token in doc[1:])
    if not (has_sentences or doc.spans or doc.user_data or any(map(doc.has_annotation, _WORD_LABELS))):
        return lambda edit: True
    sentences = list(doc.sents) if has_sentences else []
    edges = {edge for sentence in sentences for edge in (sentence.start_char, sentence.end_char)}
    is_parsed = doc.has_annotation("DEP")

    def allowed(edit: Edit) -> bool:
        # Custom attributes, such as relations, may count tokens, and only a swap leaves those in place.
        if doc.user_data and (edit.is_addition or edit.to is not None):
            return False
        # An added word has no head, and a probe may add a sentence whose start nobody has marked.
        if (edit.is_addition and is_parsed) or (edit.is_probe and has_sentences):
            return False
        if edit.to is not None and edges and (edit.layout or {edit.start, edit.end, edit.to} - edges):
            low, high = edit.reach
            if any(low < edge < high for edge in edges) or (is_parsed and not keeps_parse(doc, edit)):
                return False
        return source.keeps_labels(edit)

    return allowed


def keeps_parse(doc: Doc, move: Edit) -> bool:
    """Whether a move inside a sentence leaves each word its head.

    A whole modifier of the main verb can move. Conjuncts cannot, since the first is the head of the rest.
    """
    moved, reach = doc.char_span(move.start, move.end), doc.char_span(*move.reach)
    if moved is None or reach is None or move.form not in ("phrase", "clause") or move.new_words(doc.text):
        return False
    kept = sorted(move.runs)
    dropped = [token for token in reach if not any(start <= token.idx < end for start, end, _ in kept)]
    starts = [run.start for run in move.runs if doc.text[run.start : run.end].strip()]
    in_one_piece = sum(later < earlier for earlier, later in pairwise(starts)) == 1
    modifier = {token.i for token in moved.root.subtree} - {token.i for token in dropped}
    return (
        in_one_piece
        and modifier == set(range(moved.start, moved.end))
        and moved.root.head == moved.sent.root != moved.root
        and all(token.is_punct and not list(token.children) for token in dropped)
    )


def rebuild(doc: Doc, text: str, tokens: list[NewToken]) -> Doc:
    """Annotate the edited text as `doc` is. What nobody knows of a new word is left missing."""
    next_starts = [*(token.start for token in tokens[1:]), len(text)]
    spaces = [token.start + len(token.text) < start for token, start in zip(tokens, next_starts, strict=True)]
    structure = parse_of(doc, tokens) if doc.has_annotation("DEP") else sentences_of(doc, tokens)
    new = Doc(doc.vocab, [token.text for token in tokens], spaces, **structure)

    old, unknown = doc.to_array(_WORD_LABELS), np.zeros(len(_WORD_LABELS), np.uint64)
    if doc.has_annotation("ENT_IOB", require_complete=True):
        unknown[_WORD_LABELS.index("ENT_IOB")] = _OUTSIDE
    labels: Any = np.array([unknown if token.source is None else old[token.source] for token in tokens])
    labels[[token.how == "swapped" for token in tokens], _WORD_LABELS.index("LEMMA")] = 0
    new.from_array(_WORD_LABELS, labels)
    new.cats = dict(doc.cats)
    carry_spans(doc, new, tokens)
    if doc.user_data:
        carry_user_data(doc, new)
    return new


def parse_of(doc: Doc, tokens: list[NewToken]) -> dict[str, Any]:
    """The new tokens' `heads` and `deps`. No word is added to a parsed document."""
    words = [doc[token.source] for token in tokens if token.source is not None]
    places = {word.i: index for index, word in enumerate(words)}
    return {"heads": [places[word.head.i] for word in words], "deps": [word.dep_ for word in words]}


def sentences_of(doc: Doc, tokens: list[NewToken]) -> dict[str, Any]:
    """The new tokens' `sent_starts`. A sentence starts at whichever of its words now comes first."""
    starts, seen = [word.idx for word in doc if word.is_sent_start], set()
    inside = False if doc.has_annotation("SENT_START", require_complete=True) else None
    marks = []
    for token in tokens:
        word = doc[token.source or 0]
        sentence = bisect_right(starts, token.edit.start if token.edit else word.idx)
        keeps_mark = token.how in ("kept", "swapped") and not word.is_sent_start
        marks.append(sentence not in seen or (word.is_sent_start if keeps_mark else inside))
        seen.add(sentence)
    return {"sent_starts": marks}


def carry_spans(doc: Doc, new: Doc, tokens: list[NewToken]) -> None:
    """Put each span where it now stands, and again in every addition that repeats it."""
    places: dict[Edit | None, dict[int | None, int]] = {}
    for index, token in enumerate(tokens):
        places.setdefault(token.edit if token.how == "copied" else None, {})[token.source] = index
    for key, group in doc.spans.items():
        new.spans[key] = SpanGroup(new, name=group.name, attrs=dict(group.attrs))
        for span in group:
            for start in (at[span.start] for at in places.values() if span.start in at):
                moved = Span(new, start, start + len(span), span.label, kb_id=span.kb_id, span_id=span.id)
                new.spans[key].append(moved)


def carry_user_data(doc: Doc, new: Doc) -> None:
    """Copy the custom attributes. spaCy keys those of a token or a span by its character offsets."""
    pairs = list(zip(doc, new, strict=True))
    starts = {old.idx: token.idx for old, token in pairs}
    ends = {old.idx + len(old): token.idx + len(token) for old, token in pairs}
    key: Any
    for key, value in doc.user_data.items():
        if isinstance(key, tuple) and key[0] == "._.":
            key = (*key[:2], starts.get(key[2]), ends.get(key[3]), *key[4:])
        new.user_data[key] = copy.copy(value)
