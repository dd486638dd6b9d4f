import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tta_edit.data.options import ReadOptions
from tta_edit.data.parse import parse
from tta_edit.data.records import Row
from tta_edit.data.rows.cells import BadRow, decode, encode
from tta_edit.data.rows.offsets import locate
from tta_edit.edits.edit import Edit
from tta_edit.edits.mutation import Mutation
from tta_edit.labels.examples import Answer

TWICE = "The mill opened in 1851 and made flour for the whole valley. The bridge opened in 1851 as well."


@pytest.mark.parametrize("start, meant", [(19, 19), (20, 19), (81, 82), (86, 82)])
def test_a_small_drift_goes_to_the_near_occurrence(start, meant):
    assert locate(TWICE, "1851", start) == Answer("1851", meant)


@pytest.mark.parametrize("start", [None, 0, 50, 5000])
def test_an_offset_near_no_occurrence_is_not_guessed(start):
    with pytest.raises(BadRow, match="more than once"):
        locate(TWICE, "1851", start)


@pytest.mark.parametrize(
    "before, counted",
    [
        ("😀" * 70, 140),
        ("é" * 70, 140),
        ("a\n" * 70, 210),
        ("a\r\n" * 70, 140),
        ("😀\r\n" * 70, 210),
        ("e\u0301" * 70, 70),
    ],
    ids=["utf-16", "bytes", "crlf-counted", "crlf-ignored", "both", "composed"],
)
def test_another_way_of_counting_picks_its_occurrence(before, counted):
    context = before + " 1851 or 1851 or 1851"
    assert locate(context, "1851", counted + 9).start == len(before) + 9


def test_part_of_a_word_is_no_answer():
    assert locate("Norway met Nor.", "Nor", None).start == 11
    with pytest.raises(BadRow, match="inside a longer word"):
        locate("Norway agreed.", "Nor", None)


@pytest.mark.parametrize("typed", [" the café ", "the\xa0café", unicodedata.normalize("NFD", "the café")])
def test_the_answer_takes_the_spelling_of_its_context(typed):
    assert locate("She ran the café.", typed, None) == Answer("the café", 8)


@settings(derandomize=True, deadline=None)
@given(
    st.text("ab \n😀é", max_size=30),
    st.text("ab \né", min_size=1, max_size=4),
    st.none() | st.integers(0, 40),
)
def test_whatever_is_found_is_the_answer_at_its_offset(context, text, start):
    if not text.strip():
        return
    try:
        answer = locate(context, text, start)
    except BadRow:
        assert start is None or not context.startswith(text, start)
    else:
        assert context[slice(*answer.span)] == answer.text
        assert answer.text.split() == text.split()


@pytest.mark.parametrize(
    "cell, value",
    [
        ("['a' 'b']", ["a", "b"]),
        ("[ 26 131]", [26, 131]),
        ("[np.int64(26)]", [26]),
        ("['x, dtype=int)']", ["x, dtype=int)"]),
        ("{'text': array([], dtype=object), 'n': array([1,\n 2], dtype=int32)}", {"text": [], "n": [1, 2]}),
        ("[citation needed]", "[citation needed]"),
        ("[__import__('os')]", "[__import__('os')]"),
        ("[" * 5000 + "]" * 5000, "[" * 5000 + "]" * 5000),
    ],
    ids=lambda value: str(value)[:20],
)
def test_lists_as_text(cell, value):
    assert decode(cell) == value


@settings(derandomize=True)
@given(st.lists(st.text(max_size=8), max_size=3), st.sampled_from(["['x']", '["x"]']))
def test_a_list_survives_being_a_cell(texts, like):
    assert decode(encode(texts, like)) == texts


def edited(fields, edit):
    record = parse(
        Row({"context": "It shut in 1902.", "question": "When?", **fields}, "row 1"), ReadOptions()
    )
    return record.edited([(record.entries[0], Mutation(record.context, (edit,)))]).to_fields()


@pytest.mark.parametrize(
    "start, end, expected",
    [(11, 15, 14), (11, 14, 13), (10, 15, 14), (12, 15, 14), (10, 14, 14), (None, 15, 14), (None, 14, 13)],
)
def test_an_end_stays_inclusive_or_exclusive(start, end, expected):
    row = edited({"answer": "1902", "answer_start": start, "answer_end": end}, Edit("swap", 3, 7, "was"))
    assert (row["answer_start"], row["answer_end"]) == (10, expected)


def test_only_offsets_follow_an_edit():
    fields = {
        "answer": "1902",
        "start": 11,
        "end": 2020,
        "entities": [{"text": "1902", "start": 11, "end": 15}],
        "captions": [{"text": "1902", "start": 4}],
    }
    row = edited(fields, Edit("swap", 3, 7, "closed"))
    assert (row["start"], row["end"]) == (13, 2020)
    assert row["entities"] == [{"text": "1902", "start": 13, "end": 17}]
    assert row["captions"] == fields["captions"]
