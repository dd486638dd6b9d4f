"""A result is the same in any batch, on any number of threads, and in any number of workers."""

import multiprocessing
import os
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice
from threading import Barrier

import numpy as np
import pytest
import spacy
from proposing import proposals

from tta_edit import Edit, InputError, Mutator, register_kind
from tta_edit.adversary.encoding import ROWS, windows_of
from tta_edit.data.load import load_paragraphs
from tta_edit.english.analysis import parse_together, parser, passages
from tta_edit.kinds import registry
from tta_edit.training.starting import SAMPLE

TEXTS = [paragraph.context for paragraph in load_paragraphs(SAMPLE)]
SHORT = [" ".join(text.split()[:25]) for text in TEXTS]
MIXED = [*SHORT[:4], "", TEXTS[0], "\n\n".join(SHORT[4:14]), "Yes.", SHORT[0]]


@pytest.fixture
def as_on_a_gpu(mutator, monkeypatch):
    monkeypatch.setattr(mutator._policy, "in_fixed_shapes", True)
    return mutator._policy


def test_a_batched_parse_is_the_single_one_to_the_last_bit():
    batch = [passage for text in [*MIXED, *TEXTS[1:4]] for passage in passages(text)]
    parse_together(batch)
    for passage in batch:
        alone = parser()(passage.text)
        assert np.array_equal(vars(passage)["doc"].tensor, alone.tensor)
        assert passage.doc.to_json() == alone.to_json()


def test_two_threads_parse_at_once(mutator, monkeypatch):
    alone, both, pipe = [mutator.edit(text, 0) for text in SHORT[:2]], Barrier(2, timeout=30), parser().pipe
    monkeypatch.setattr(parser(), "pipe", lambda texts: [both.wait(), pipe(texts)][1])
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(lambda text: mutator.edit(text, 0), SHORT[:2])) == alone


def test_a_users_pipeline_never_gets_a_batch(monkeypatch):
    nlp = spacy.load("en_core_web_sm")
    own = Mutator(nlp=nlp)
    monkeypatch.setattr(nlp, "pipe", None)
    monkeypatch.setattr(parser(), "pipe", None)
    assert any(mutation.edits for mutation in own.edit_many(SHORT[:3], 0))


def test_threads_and_workers_change_no_result(mutator, torch_threads):
    protect = [[(0, len(text) // 2)] for text in MIXED]
    torch_threads(1)
    alone = [mutator.edit(text, 3, spans) for text, spans in zip(MIXED, protect, strict=True)]
    assert sum(bool(mutation.edits) for mutation in alone) > 2
    torch_threads(3)
    for workers in (1, 2):
        assert list(mutator.edit_many(MIXED, 3, protect, workers=workers)) == alone


def test_the_first_result_waits_for_one_context_and_no_process_starts_unasked(mutator):
    numbers = count()
    results = mutator.edit_many(SHORT[number % 3] for number in numbers)
    next(results)
    assert next(numbers) == 1
    assert len(list(islice(results, 3))) == 3 and not multiprocessing.active_children()


@pytest.mark.parametrize("workers", [1, 2])
def test_a_bad_context_raises_after_the_earlier_results(mutator, workers):
    results = mutator.edit_many([*SHORT[:4], None, *SHORT], 0, workers=workers)
    assert [mutation.source for mutation in islice(results, 4)] == SHORT[:4]
    with pytest.raises(TypeError, match="must be a str"):
        next(results)
    with pytest.raises(InputError, match="1 or more"):
        mutator.edit_many(SHORT, workers=0)


@pytest.mark.parametrize("workers", [1, 2])
def test_a_kind_that_fails_once_is_not_silently_tried_again(workers, monkeypatch):
    errors = [ZeroDivisionError()]

    def flaky(passage):
        if passage.text == SHORT[2] and errors:
            raise errors.pop()
        return []

    monkeypatch.setattr(registry, "_KINDS", dict(registry._KINDS))
    register_kind("flaky", flaky)
    with pytest.raises(ZeroDivisionError):
        list(Mutator(kinds=["flaky"]).edit_many(SHORT[:4], 0, workers=workers))


def test_workers_know_a_kind_that_was_registered_here(monkeypatch):
    monkeypatch.setattr(registry, "_KINDS", dict(registry._KINDS))
    register_kind("sign", lambda passage: [Edit("sign", 0, 0, f"{os.getpid()} ")])
    signing = Mutator(kinds=["sign"], keep_bias=-500)
    signs = {m.text.split()[0] for m in signing.edit_many(["The mill opened."] * 6, 0, workers=2)}
    assert str(os.getpid()) in signs and len(signs) > 1 and all(map(str.isdigit, signs))


def test_in_fixed_shapes_a_text_meets_the_same_shape_and_row_whatever_its_neighbours(as_on_a_gpu):
    asked = [("A", proposals(text)[0]) for text in SHORT[:8]]
    ids, seen = as_on_a_gpu.adversary.tokenizer(SHORT[5]).input_ids, []

    def watch(_encoder, _arguments, inputs):
        rows = inputs["input_ids"][:, : len(ids)].tolist()
        seen.append((inputs["input_ids"].shape, rows.index(ids) if ids in rows else None))

    with as_on_a_gpu._encoder("A").register_forward_pre_hook(watch, with_kwargs=True):
        (alone,), among = as_on_a_gpu.score_together(asked[5:6]), as_on_a_gpu.score_together(asked)
    assert seen.count(seen[0]) == 2 and seen[0][0] == (ROWS, 128) and len(seen) - 1 < len(asked) / 2
    ours, theirs = (np.concatenate([s.scores, *(one.scores for one in s.probes)]) for s in (alone, among[5]))
    assert len(ours) and np.array_equal(ours, theirs)


def test_in_fixed_shapes_the_main_process_encodes_and_the_edits_are_the_same(mutator, monkeypatch):
    monkeypatch.setattr("tta_edit.adversary.encoding.ROWS", 3)
    texts = [*SHORT[:3], "", " ".join(TEXTS[:5]), "\n\n".join(SHORT[3:5])]
    adversary = mutator._policy.adversary
    assert len(windows_of(adversary.encoder, adversary.tokenizer, texts[4])) > 1
    usual = list(mutator.edit_many(texts, 0))
    policy, encoders = mutator._policy, []
    monkeypatch.setattr(policy, "in_fixed_shapes", True)
    monkeypatch.setattr(policy, "encode", None)
    rate = policy.score_together
    monkeypatch.setattr(policy, "score_together", lambda asked: encoders.extend(asked) or rate(asked))
    assert list(mutator.edit_many(texts, 0, workers=2)) == usual
    assert {texts[1], texts[4]} <= {proposal.text for _, proposal in encoders}
