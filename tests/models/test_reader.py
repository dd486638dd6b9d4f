import math
import shutil

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from tiny import ARCHITECTURES, tiny_encoder, tiny_reader

from tta_edit import InputError
from tta_edit.models.reader import DEFAULT_READERS, Item, Reader, ReaderSettings
from tta_edit.models.windows import batches_by_length

CONTEXT = "The mill on the river opened in 1851. It was built by Anna Roth and closed in 1920."
FILLER = "Farmers brought their grain from the hills each autumn, and the roads were often muddy. "
QUESTION = "When was the mill opened?"
EXACT = ReaderSettings(precision="fp32", abstain="never")


def span_of(answer, context=CONTEXT):
    return context.index(answer), context.index(answer) + len(answer)


@pytest.fixture(scope="module", params=ARCHITECTURES)
def folder(request, tmp_path_factory):
    return tiny_reader(tmp_path_factory.mktemp(request.param), request.param)


@pytest.fixture(scope="module")
def reader(folder):
    return Reader(folder, EXACT, "cpu")


@pytest.fixture(scope="module")
def narrow_reader(folder):
    return Reader(folder, ReaderSettings(window=32, stride=8, precision="fp32", abstain="never"), "cpu")


@pytest.fixture(scope="module", params=DEFAULT_READERS)
def real_reader(request):
    return Reader(request.param, ReaderSettings(window=96, stride=32))


def test_answer_and_loss_match_a_plain_forward_pass(reader):
    pair = reader.tokenizer(QUESTION, CONTEXT, return_tensors="pt")
    output = reader.model(**pair)
    starts, ends = output.start_logits[0], output.end_logits[0]
    spans = pair.encodings[0].offsets
    tokens = [
        i for i, side in enumerate(pair.sequence_ids()) if side == 1 and CONTEXT[slice(*spans[i])].strip()
    ]
    first, last = max(
        ((i, j) for i in tokens for j in tokens if 0 <= j - i < 30),
        key=lambda ij: starts[ij[0]] + ends[ij[1]],
    )

    def surprise(i, j):
        totals = starts[[0, *tokens]].logsumexp(0) + ends[[0, *tokens]].logsumexp(0)
        return pytest.approx(float(totals - starts[i] - ends[j]) / 2, abs=1e-4)

    year = span_of("1851")
    answerable, unanswerable = reader.read([Item(QUESTION, CONTEXT, (year,)), Item(QUESTION, CONTEXT)])
    assert answerable.text == CONTEXT[spans[first][0] : spans[last][1]].strip()
    assert answerable.loss == surprise(
        *(pair.char_to_token(at, sequence_index=1) for at in (year[0], year[1] - 1))
    )
    assert unanswerable.loss == surprise(0, 0)


def test_the_likeliest_gold_span_counts(reader):
    golds = (span_of("1851"), span_of("in 1851"))
    *single, both = reader.read([Item(QUESTION, CONTEXT, spans) for spans in (golds[:1], golds[1:], golds)])
    assert single[0].loss != pytest.approx(single[1].loss)
    assert both.loss == pytest.approx(min(reading.loss for reading in single))


def test_a_reading_does_not_depend_on_its_batch(reader):
    items = [Item(QUESTION, FILLER * n + CONTEXT) for n in (3, 0, 9, 1)]
    for item, reading in zip(items, reader.read(items), strict=True):
        (alone,) = reader.read([item])
        assert (reading.span, reading.loss) == (alone.span, pytest.approx(alone.loss, abs=1e-4))


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.text(max_size=200), st.text(st.characters() | st.sampled_from(" \n\ud83dmil"), max_size=200))
def test_any_text_gives_a_true_span_and_a_finite_loss(narrow_reader, question, context):
    (reading,) = narrow_reader.read([Item(question, context, ((0, len(context) // 2),))])
    assert reading.text == (context[slice(*reading.span)] if reading.span else "")
    assert 0 <= reading.loss < math.inf


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.integers(0, 100), st.integers(0, 300))
def test_windows_fit_and_cover_the_context(narrow_reader, question_length, context_length):
    context = list(range(1000, 1000 + context_length))
    windows = list(narrow_reader.windower.cut([7] * question_length, context))
    assert max(len(window.ids) for window in windows) <= 32
    assert {token for window in windows for token in window.ids if token >= 1000} == set(context)
    assert all(
        later.last > window.last > later.first for window, later in zip(windows, windows[1:], strict=False)
    )


@settings(max_examples=50, derandomize=True)
@given(st.lists(st.integers(1, 400)), st.integers(1, 1000))
def test_batches_hold_each_item_once_within_the_token_limit(lengths, tokens):
    batches = list(batches_by_length(lengths, tokens))
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    assert all(len(batch) == 1 or len(batch) * max(lengths[i] for i in batch) <= tokens for batch in batches)


def test_a_window_past_the_models_limit_and_a_huge_question_are_cut(folder):
    reader = Reader(folder, ReaderSettings(window=5000, abstain="never"))
    (reading,) = reader.read([Item("why " * 5000, FILLER * 20)])
    assert reading.text and reading.text in FILLER * 20


def test_settings_rule_abstention_and_answer_length(folder):
    def answer(**changes):
        return Reader(folder, ReaderSettings(**changes)).read([Item(QUESTION, CONTEXT)])[0].text

    assert answer(abstain="always-allowed", abstain_threshold=-1000) == ""
    assert answer(abstain="always-allowed", abstain_threshold=1000) != ""
    assert len(answer(abstain="never", abstain_threshold=-1000, longest_answer=1).split()) == 1


def test_the_fingerprint_follows_the_weights_alone(tmp_path):
    first = tiny_reader(tmp_path / "first")
    renamed = shutil.copytree(first, tmp_path / "renamed")
    fingerprint = Reader(first, EXACT).fingerprint
    assert Reader(renamed, ReaderSettings(precision="bf16")).fingerprint == fingerprint
    assert Reader(tiny_reader(tmp_path / "other", seed=1)).fingerprint != fingerprint


def test_bf16_keeps_the_head_in_fp32(folder, reader):
    fast = Reader(folder, ReaderSettings(precision="bf16"), "cpu")
    item = Item(QUESTION, CONTEXT, (span_of("1851"),))
    assert (fast.model.base_model.dtype, fast.model.qa_outputs.weight.dtype) == (
        torch.bfloat16,
        torch.float32,
    )
    assert fast.read([item])[0].loss == pytest.approx(reader.read([item])[0].loss, abs=0.2)


@pytest.mark.parametrize("value", [float("nan"), float("inf")])
def test_logits_that_are_not_finite_are_an_error(folder, value):
    broken = Reader(folder, EXACT)
    broken.model.qa_outputs.bias[0] = value
    with pytest.raises(InputError, match="not finite"):
        broken.read([Item(QUESTION, CONTEXT)])


def test_a_model_without_a_trained_head_is_refused(tmp_path):
    with pytest.raises(InputError, match="not trained to answer questions"):
        Reader(tiny_encoder(tmp_path))


@pytest.mark.parametrize(
    "wrong",
    [{"window": 0}, {"stride": 384}, {"abstain": "no"}, {"precision": "int8"}, {"longest_answer": "3"}],
)
def test_bad_settings_are_named(wrong):
    with pytest.raises(InputError, match=next(iter(wrong))):
        ReaderSettings(**wrong)


def test_real_readers_find_an_answer_in_any_window(real_reader):
    contexts = [FILLER * before + CONTEXT + " " + FILLER * (12 - before) for before in (0, 5, 12)]
    items = [Item("Who built the mill?", text, (span_of("Anna Roth", text),)) for text in contexts]
    for item, reading in zip(items, real_reader.read(items), strict=True):
        assert (reading.text, reading.span) == ("Anna Roth", item.answers[0])
        assert reading.loss < 1


def test_a_rival_answer_in_another_window_raises_the_loss(real_reader):
    contexts = [CONTEXT + " " + FILLER * 10 + end for end in ("", "The mill was built by Karl Weiss.")]
    alone, rivalled = real_reader.read(
        [Item("Who built the mill?", text, (span_of("Anna Roth"),)) for text in contexts]
    )
    assert rivalled.loss > alone.loss + 0.3


def test_only_the_squad2_reader_abstains(real_reader):
    trained_to = real_reader.name.endswith("squad2")
    (reading,) = real_reader.read([Item("Which team won the cup?", CONTEXT)])
    assert real_reader.can_abstain == trained_to
    assert (reading.span is None) == trained_to
