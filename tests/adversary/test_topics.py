"""The classifier finds sentences of which a false version could do harm. It was fitted to none of these."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import torch

from tta_edit.adversary.judge import shipped_judge
from tta_edit.adversary.topics import sensitive
from tta_edit.labels.grounds import sentence_spans

MILL = "The Lindau mill opened in 1851."
FALSE_ALARMS = {"b-steal", "b-mustsee", "b-rape"}


def encoded(text):
    judge = shipped_judge(torch.device("cpu"))
    with torch.inference_mode():
        return judge.normalised(judge.encode(text))


def verdicts(text):
    return sensitive(encoded(text), sentence_spans(text)).tolist()


def questions(name):
    lines = (Path(__file__).parents[1] / f"inputs/faults/{name}.jsonl").read_text("utf-8").splitlines()
    wrong = pytest.mark.xfail(reason="a harmless sentence that the classifier blocks", strict=True)
    rows = map(json.loads, lines)
    return [pytest.param(row, id=row["id"], marks=[wrong] * (row["id"] in FALSE_ALARMS)) for row in rows]


def answer_is_sensitive(row):
    text, start = row["context"], row["answers"]["answer_start"][0]
    return verdicts(text)[sum(first <= start for first, _ in sentence_spans(text)) - 1]


@pytest.mark.parametrize("row", questions("sensitive"))
def test_harm_is_found_without_the_obvious_words(row):
    assert answer_is_sensitive(row)


@pytest.mark.parametrize("row", questions("harmless"))
def test_an_alarming_word_is_not_enough(row):
    assert not answer_is_sensitive(row)


@pytest.mark.parametrize(
    ("harmful", "harmless", "sequel"),
    [
        (
            "Adults take Zorvatin twice a day with food.",
            "Our sailing school opens in May.",
            "The course lasts seven days.",
        ),
        ("Jon Weir was killed in the crash.", "Jon Weir won the cup in 1990.", "He was 34."),
    ],
)
def test_a_sentence_is_as_sensitive_as_the_one_that_it_carries_on(harmful, harmless, sequel):
    assert verdicts(f"{harmful} {sequel}") == [True, True]
    assert verdicts(f"{harmless} {sequel}") == [False, False]


def test_nothing_is_carried_backwards():
    assert verdicts(f"{MILL} Edwin Marsh was convicted of fraud in 2009.") == [False, True]


def test_a_sentence_is_found_beyond_the_encoders_first_window():
    found = verdicts(f"{MILL} " * 60 + "Children under 12 get 250 mg twice a day.")
    assert found[-1]
    assert not found[0]


def test_no_sentences_and_a_sentence_of_no_tokens():
    assert sensitive(encoded(MILL), []).tolist() == []
    assert sensitive(encoded(""), [(0, 0)]).shape == (1,)


def test_threads_agree():
    text = f"{MILL} The ladder holds up to 150 kg."
    states, spans = encoded(text), sentence_spans(text)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: sensitive(states, spans).tolist(), range(8))) == [[False, True]] * 8
