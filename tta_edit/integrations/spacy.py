"""The augmenter `tta_edit.v1`, for `spacy train` and augmenty."""

import copy
import random
from collections.abc import Callable, Iterator
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup
from spacy.training import Example

from tta_edit.edits.budget import Budget
from tta_edit.edits.edit import Edit
from tta_edit.integrations.alignment import LabelledText, NewToken
from tta_edit.integrations.hosting import Seeds, checked_level, label_keeping_mutator

_WORD_LABELS = ("TAG", "POS", "MORPH", "LEMMA", "ENT_IOB", "ENT_TYPE", "ENT_KB_ID", "ENT_ID")
#: How spaCy stores "in no entity" and "starts no sentence". Zero is "not known".
_OUTSIDE, _INSIDE_SENTENCE = 2, 2**64 - 1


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
    settings = {name: value for name, value in given.items() if value} | {"strength": strength}
    mutator, seeds = label_keeping_mutator(adversary, kinds, settings), Seeds(seed)

    def augment(nlp: Language, example: Example) -> Iterator[Example]:
        doc, seed = example.reference, seeds.draw()
        if random.Random(seed).random() >= level:
            yield example
            return
        spans = [*doc.ents, *(span for group in doc.spans.values() for span in group)]
        tokens = [(token.idx, token.idx + len(token)) for token in doc]
        source = LabelledText(doc.text, tokens, [(span.start_char, span.end_char) for span in spans])
        mutation = source.edit(mutator, seed, edit_filter(doc, source))
        if not mutation.edits:
            yield example
            return
        reference = rebuild(doc, mutation.text, source.follow(mutation))
        if [token.text for token in example.predicted] == [token.text for token in doc]:
            # The corpus may have asked for the gold tokens.
            words, spaces = [t.text for t in reference], [bool(t.whitespace_) for t in reference]
            yield Example(Doc(nlp.vocab, words=words, spaces=spaces), reference)
        else:
            yield Example(nlp.make_doc(reference.text), reference)

    return augment


def edit_filter(doc: Doc, source: LabelledText) -> Callable[[Edit], bool]:
    """Passes the edits after which all that this document is annotated with is still true."""
    has_sentences = any(token.is_sent_start is not None for token in doc[1:])
    if not (has_sentences or doc.spans or doc.user_data or any(map(doc.has_annotation, _WORD_LABELS))):
        return lambda edit: True
    sentences = list(doc.sents) if has_sentences else []
    edges = {edge for sentence in sentences for edge in (sentence.start_char, sentence.end_char)}
    is_parsed = doc.has_annotation("DEP")

    def allowed(edit: Edit) -> bool:
        # Custom attributes, such as relations, may count tokens, and only a swap leaves those in place.
        if edit.is_addition and (is_parsed or doc.user_data):
            return False
        if edit.to is not None and doc.user_data:
            return False
        if edit.is_probe and has_sentences:  # It may add a sentence, whose start nobody has marked.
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
    """The edited text with `doc`'s annotations. What nobody knows of a new word is left missing."""
    next_starts = [*(token.start for token in tokens[1:]), len(text)]
    spaces = [token.end < start for token, start in zip(tokens, next_starts, strict=True)]
    new = Doc(doc.vocab, words=[text[token.start : token.end] for token in tokens], spaces=spaces)
    names: list[Any] = [*_WORD_LABELS, *(("HEAD", "DEP") if doc.has_annotation("DEP") else ("SENT_START",))]
    old = doc.to_array(names)
    labels: Any = np.zeros((len(tokens), len(names)), np.uint64)
    has_entities = doc.has_annotation("ENT_IOB", require_complete=True)
    has_sentences = doc.has_annotation("SENT_START", require_complete=True)
    for row, token in zip(labels, tokens, strict=True):
        if token.source is not None:
            row[:] = old[token.source]
        elif has_entities:
            row[names.index("ENT_IOB")] = _OUTSIDE
        if token.how == "swapped":
            row[names.index("LEMMA")] = 0
        elif token.how != "kept":
            row[names.index("SENT_START")] = _INSIDE_SENTENCE if has_sentences else 0
    if "HEAD" in names:
        labels[:, names.index("HEAD")] = head_distances(doc, tokens)
    else:
        restart_sentences(doc, tokens, labels[:, names.index("SENT_START")])
    new.from_array(names, labels)
    new.cats = dict(doc.cats)
    carry_spans(doc, new, tokens)
    carry_user_data(doc, new)
    return new


def head_distances(doc: Doc, tokens: list[NewToken]) -> Any:
    """spaCy stores a head as an unsigned distance. No word is added to a parsed document."""
    sources = [doc[token.source] for token in tokens if token.source is not None]
    places = {word.i: index for index, word in enumerate(sources)}
    return np.array([places[word.head.i] - places[word.i] for word in sources], np.int64).astype(np.uint64)


def restart_sentences(doc: Doc, tokens: list[NewToken], flags: Any) -> None:
    """The mark of a sentence's start goes to the word that a move or an addition has put first."""
    numbers = list(accumulate(bool(word.is_sent_start) for word in doc))
    opened = {word.idx: numbers[word.i] for word in doc if word.is_sent_start}
    # With no other start marked, the document's own stays first, even where a deferral took its word.
    firsts = {1: 0} if numbers[-1] == 1 else {}
    for index, token in enumerate(tokens):
        if token.source is not None and token.how != "copied":
            first = firsts.setdefault(numbers[token.source], index)
            if doc[token.source].is_sent_start:
                flags[[first, index]] = flags[[index, first]]
        elif token.edit and token.edit.is_addition and token.edit.start in opened:
            firsts.setdefault(opened[token.edit.start], index)


def carry_spans(doc: Doc, new: Doc, tokens: list[NewToken]) -> None:
    """Each span where it now stands, and again in every clause that copies it."""
    places: dict[Edit | None, dict[int | None, int]] = {}
    for index, token in enumerate(tokens):
        places.setdefault(token.edit if token.how == "copied" else None, {})[token.source] = index
    for key, group in doc.spans.items():
        spans = [
            Span(
                new, at[span.start], at[span.start] + len(span), span.label, kb_id=span.kb_id, span_id=span.id
            )
            for span in group
            for at in places.values()
            if span.start in at
        ]
        new.spans[key] = SpanGroup(new, name=group.name, attrs=dict(group.attrs), spans=spans)


def carry_user_data(doc: Doc, new: Doc) -> None:
    """spaCy files a token's or a span's custom attributes under its character offsets."""
    if not doc.user_data:
        return
    pairs = list(zip(doc, new, strict=True))
    starts = {old.idx: token.idx for old, token in pairs}
    ends = {old.idx + len(old): token.idx + len(token) for old, token in pairs}
    key: Any
    for key, value in doc.user_data.items():
        if isinstance(key, tuple) and key[0] == "._.":
            key = (*key[:2], starts.get(key[2]), ends.get(key[3]), *key[4:])
        new.user_data[key] = copy.copy(value)
