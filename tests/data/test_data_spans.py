"""Originals come out as they went in, and in a copy every span follows the edits or is emptied."""

import copy
import json
import random
import re

import pytest

from tta_edit.data.options import ReadOptions
from tta_edit.data.parse import parse
from tta_edit.data.records import Row
from tta_edit.data.rows.cells import decode
from tta_edit.edits.edit import Edit
from tta_edit.edits.mutation import Mutation
from tta_edit.kinds.registry import GUARD
from tta_edit.labels.objections import BREAKS_ANSWER

MILL = (
    "The Lindau mill opened in 1851 and quickly became the biggest employer in the valley. "
    "Farmers bought flour there in large amounts. A flood damaged the building in 1902."
)
ROW = {"id": "a", "context": MILL, "question": "What damaged it?", "answer": "A flood", "answer_start": 131}
#: Three more characters before every span, and two fewer inside the last two sentences.
EDITS = (Edit("swap", 16, 22, "commenced"), Edit("swap", 116, 121, "big"))


def read(fields, **options):
    return parse(Row(fields, "row 1"), ReadOptions(**options))


def copied(extra, edits=EDITS, **options):
    fields = ROW | extra
    record = read(copy.deepcopy(fields), **options)
    assert repr(record.to_fields()) == repr(fields)
    edited = record.edited([(record.entries[0], Mutation(record.context, edits))])
    assert repr(record.to_fields()) == repr(fields)
    return {name: edited.to_fields()[name] for name in extra}, edited.entries[0].emptied


FOLLOWED = [
    ({"evidenceBegin": 86, "evidenceEnd": 168}, [89, 169]),
    ({"cue_from": "86", "cue_to": "130.0"}, ["89", "131.0"]),
    ({"startidx": 86.0, "endidx": 129.0}, [89.0, 130.0]),
    ({"e1_start": 163, "e1_end": 166}, [164, 167]),
    ({"offset": 86, "length": 44}, [89, 42]),
    ({"Anfang": 131, "Ende": 138}, [132, 139]),
    ({"char_start": 88, "char_stop": 96}, [91, 99]),
    ({"sentence_start": 86}, [89]),
    ({"sentence_starts": [0, 86]}, [[0, 89]]),
    ({"answer_pos": 131}, [132]),
    ({"evidence_starts": [0, 86], "evidence_ends": [85, 130]}, [[0, 89], [88, 131]]),
    ({"date": "1902", "date_start": 163}, ["1902", 164]),
    ({"why": MILL[86:130], "where": (86, 130)}, [MILL[86:130].replace("large", "big"), (89, 131)]),
    ({"span": "86-130", "other_span": "(163, 167)"}, ["89-131", "(164, 168)"]),
    ({"evidence": "[[86, 130], [131, 168]]"}, ["[[89, 131], [132, 169]]"]),
    ({"tags": '[[163, 167, "DATE"]]'}, ['[[164, 168, "DATE"]]']),
    ({"ner": "{'entities': [(163, 167, 'DATE')]}"}, ["{'entities': [(164, 168, 'DATE')]}"]),
    ({"tokens": [["Farmers", 86], ["amounts", 122]]}, [[["Farmers", 89], ["amounts", 123]]]),
    (
        {"meta": {"marks": [{"at": {"start": 163, "end": 167}}]}},
        [{"marks": [{"at": {"start": 164, "end": 168}}]}],
    ),
    (
        {"entities": json.dumps([{"start": 163, "end": 167}] * 300)},
        [json.dumps([{"start": 164, "end": 168}] * 300)],
    ),
]


@pytest.mark.parametrize("extra, expected", FOLLOWED, ids=lambda value: str(value)[:40])
def test_a_span_follows_in_its_own_spelling(extra, expected):
    fields, emptied = copied(extra)
    assert (repr(list(fields.values())), emptied) == (repr(expected), set())


@pytest.mark.parametrize(
    "extra",
    [
        {"start_year": 86, "end_year": 130},
        {"reign_start": 1851, "reign_end": 1902, "life_span": [1820, 1899]},
        {"start": 12.5, "end": 86},
        {"start_time": 86, "end_time": 130, "audio": {"start": 86, "end": 130}},
        {"start": 1700000000, "end": 1700000500},
        {"start_date": "2020-01-01", "period": "1851-1902", "result": "86-130"},
        {"page_start": 131, "votes": [0, 3], "ratings": [86, 130], "n_tokens": 131, "level": 131},
        {"paragraph_start": 86, "restart_count": 86, "weekend": 130},
        {"evidence_start": -1, "evidence_end": -1, "cue_start": 0, "cue_end": 0},
        {"question_entities": [{"start": 5, "end": 12}]},
        {"headline": "Mill hit by flood", "marks": [{"text": "flood", "start": 12, "end": 17}]},
        {"negatives": [{"passage": "Another text. " * 20, "start": 86, "end": 130}]},
    ],
    ids=lambda value: str(value)[:40],
)
def test_numbers_that_are_no_offsets_stay(extra):
    assert copied(extra) == (extra, set())


@pytest.mark.parametrize("text", ["86,130", "86-130", "(86, 130)"])
def test_words_that_look_like_a_pair_stay(text):
    context, start = f"{MILL} It was {text}.", len(MILL) + 8
    for answer in (text, [text], [{"text": text, "answer_start": start, "answer_id": 1}]):
        extra = {"context": context, "answer": answer, "answer_start": start, "answer_ids": [86, 130]}
        fields, emptied = copied(extra | {"entities": [{"text": text}], "answer_aliases": ["86-130"]})
        assert repr(fields["answer"]) == repr(answer).replace(str(start), str(start + 1)) and not emptied
        assert (fields["entities"], fields["answer_aliases"]) == ([{"text": text}], ["86-130"])
        assert (fields["answer_start"], fields["answer_ids"]) == (start + 1, [86, 130])


def test_years_stay_in_a_context_long_enough_to_hold_them():
    years = {"context": MILL + " It stood." * 200, "reign_start": 1851, "reign_end": 1902}
    fields, emptied = copied(years)
    assert (fields["reign_start"], fields["reign_end"], emptied) == (1851, 1902, set())


@pytest.mark.parametrize(
    "extra, expected, named",
    [
        ({"token_start": 23, "token_end": 25}, [None, None], {"token_start", "token_end"}),
        ({"start_position": 23, "end_position": 25}, [None, None], {"start_position", "end_position"}),
        ({"char_range": "131-5000", "char_start": 5000}, ["131-5000", None], {"char_start"}),
        ({"answer_token_span": "[23, 25]"}, [None], {"answer_token_span"}),
        ({"evidence_start": 5000, "evidence_end": 5100}, [None, None], {"evidence_start", "evidence_end"}),
        ({"ner": [[0, 3, "X"], [6, 8, "Y"]]}, [[[None, None, "X"], [None, None, "Y"]]], {"ner"}),
        (
            {"spans": [{"start": 163, "end": 167, "token_start": 29}]},
            [[{"start": 164, "end": 168, "token_start": None}]],
            {"spans.token_start"},
        ),
    ],
)
def test_offsets_that_cannot_follow_are_emptied_and_named(extra, expected, named):
    fields, emptied = copied(extra)
    assert (list(fields.values()), emptied) == (expected, named)


def test_the_summary_names_what_was_emptied(mutator):
    rows = mutator.augment([ROW | {"token_start": 23}], seed=0)
    assert [row["token_start"] for row in rows] == [23, None]
    assert "could not follow the edits: token_start (1)" in str(rows.summary)


def test_a_stretch_takes_in_the_edits_inside_it_but_no_addition_at_its_edges():
    edits = [Edit("add", at, at, "So. ") for at in (86, 131)] + [Edit("add", 168, 168, " So.")]
    mutation = Mutation(MILL, tuple(edits))
    assert mutation.text[slice(*mutation.map_stretch(86, 168))] == f"{MILL[86:131]}So. {MILL[131:]}"
    swapped = Mutation(MILL, (Edit("move", 86, 130, MILL[86:130], to=168),))
    assert swapped.map_stretch(86, 168) == (86, 168)
    assert swapped.map_stretch(0, 130) is swapped.map_stretch(94, 168) is None


def test_names_are_spared_but_stretches_are_edited_and_no_words_leave_them():
    def is_refused(edit, start=86, end=168):
        stretch = {"text": MILL[start:end], "start": start}
        (entry,) = read(ROW | {"entities": [[163, 167, "DATE"]], "long_answer": stretch}).entries
        return GUARD.objection(edit, entry.question, MILL) == BREAKS_ANSWER

    assert is_refused(Edit("swap", 163, 167, "1903")) and is_refused(Edit("move", 0, 85, MILL[:85], to=130))
    assert not any(map(is_refused, [*EDITS, Edit("move", 86, 130, MILL[86:130], to=168)]))
    year = Edit("move", 23, 30, "in 1851", to=0)
    assert is_refused(year, 16, 85) and not is_refused(year, 0, 85)


def test_two_starts_that_were_added_are_not_taken_for_a_pair():
    record = read({"context": MILL, "question": "What?", "answers": ["A flood", "1902"]})
    edited = record.edited([(record.entries[0], Mutation(MILL, EDITS))])
    assert edited.to_fields()["answer_start"] == [132, 164]


def test_a_wrong_end_is_mended_and_counted():
    (entry,) = read(ROW | {"answer_end": 25}).entries
    assert (entry.fields["answer_end"], entry.mended) == (138, 1)


SHAPES = {
    "fields": (lambda a, b: {"start": a, "end": b, "label": "X"}, lambda x: (x["start"], x["end"])),
    "lists": (lambda a, b: {"starts": [a], "ends": [b]}, lambda x: (*x["starts"], *x["ends"])),
    "length": (lambda a, b: {"offset": a, "len": b - a}, lambda x: (x["offset"], x["offset"] + x["len"])),
    "inclusive": (lambda a, b: {"begin": a, "end": b - 1}, lambda x: (x["begin"], x["end"] + 1)),
    "pair": (lambda a, b: [a, b], tuple),
    "triples": (lambda a, b: [(a, b, "X")], lambda x: tuple(x[0][:2])),
}


@pytest.mark.parametrize("seed", range(8))
def test_originals_stay_and_every_span_of_a_copy_follows(seed):
    """Each word is unique and an edit only lengthens one, so a stretch is known by its first and last."""
    rng = random.Random(seed)
    for _ in range(40):
        context = " ".join(f"w{n}x" for n in range(rng.randint(12, 60)))
        words = [match.span() for match in re.finditer(r"\S+", context)]
        answer = rng.choice(words)
        fields = ROW | {"context": context, "answer": context[slice(*answer)], "answer_start": answer[0]}
        wanted = {}
        for name in rng.sample(["evidence", "entities", "long_answer", "spans", "support"], 3):
            first, last = sorted(rng.choices(range(len(words)), k=2))
            (write, wanted_read), spell = (
                SHAPES[rng.choice(list(SHAPES))],
                rng.choice([copy.copy, repr, json.dumps]),
            )
            fields[name], wanted[name] = (
                spell(write(words[first][0], words[last][1])),
                (wanted_read, first, last),
            )
        record = read(copy.deepcopy(fields))
        question = record.entries[0].question
        edits = [
            rng.choice([Edit("swap", a, b, context[a:b] + "yy"), Edit("add", a, a, "new ")])
            for a, b in rng.sample(words, 8)
        ]
        allowed = tuple(edit for edit in edits if not any(map(edit.breaks, (answer, *question.keep))))
        new = record.edited([(record.entries[0], Mutation(context, allowed))]).to_fields()
        assert repr(record.to_fields()) == repr(fields)
        assert new["context"].startswith(new["answer"], new["answer_start"])
        for name, (span_of, first, last) in wanted.items():
            assert type(new[name]) is type(fields[name])
            start, end = (re.search(rf"w{n}x\w*", new["context"]) for n in (first, last))
            assert span_of(decode(new[name])) == (start.start(), end.end())
