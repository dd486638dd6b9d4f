"""All that follows edits stays right when a probe moves a phrase to a later or an earlier sentence."""

import json
import random
import re
from xml.etree import ElementTree

import pytest

from tta_edit import Budget, Edit, Mutation, Mutator
from tta_edit.adversary.choice import Selection
from tta_edit.api.files import augment_file
from tta_edit.cli.edit import STYLES, diff
from tta_edit.data.edit_log import mutation_of, read_log
from tta_edit.data.load import load_paragraphs
from tta_edit.data.options import ReadOptions
from tta_edit.data.parse import parse
from tta_edit.data.records import Row
from tta_edit.edits.edit import Run
from tta_edit.evaluation.grading import grade
from tta_edit.evaluation.marking import Mark
from tta_edit.evaluation.profile import excerpt_of
from tta_edit.filtering.filter import filter_file
from tta_edit.kinds.registry import GUARD
from tta_edit.labels.examples import Answer, Question
from tta_edit.report.contents import read_contents
from tta_edit.report.readings import mutations_by_type
from tta_edit.report.runs import runs
from tta_edit.report.tallies import tally
from tta_edit.training.starting import SAMPLE

PARAGRAPHS = load_paragraphs(SAMPLE)[:8]
PUMP = "Savery patented a steam pump for mines in 1698. It sold well."
YEAR, STOP = (42, 46), 47


def lifted(kind, form, stand_in, before, after):
    layout = Run(42, 42, stand_in), Run(46, STOP), Run(STOP, STOP, before), Run(*YEAR), Run(STOP, STOP, after)
    return Edit(kind, *YEAR, "1698", to=STOP, form=form, layout=layout)


LATER = lifted("insert", "defer", "a certain year", " That year was ", ".")
CORRECTED = lifted("distractor", "correction", "1712", " The correct figure is ", ", not 1712.")
EARLIER = Edit(
    "insert",
    *YEAR,
    "1698",
    to=0,
    form="defer",
    layout=(Run(0, 0, "The year was "), Run(*YEAR), Run(0, 0, ". "), Run(0, 42), Run(42, 42, "that year")),
)


@pytest.fixture(scope="module")
def hard():
    return Mutator(strength="hard", forms=["defer", "correction"], keep_bias=-30, budget=Budget(growth=1))


@pytest.fixture(scope="module")
def lifts(hard):
    """Real probes, each alone in its text, and real mutations with other edits around them."""
    contexts = [one.context for one in PARAGRAPHS]
    alone = [Mutation(text, (edit,)) for text in contexts for edit in hard.candidates(text) if edit.is_probe]
    earlier = [one for one in alone if one.edits[0].to <= one.edits[0].start]
    rng = random.Random(0)
    drawn = [one for text in contexts for one in hard.variants(text, 4, seed=0)]
    return [*rng.sample(alone, 100), *earlier[:20], Mutation(PUMP, (EARLIER,)), *drawn]


def words(text):
    return re.findall(r"\w+", text.lower())


def some_spans(text, rng, count):
    """Runs of words, with and without the marks at their ends, and every sentence likewise."""
    tokens = [token.span() for token in re.finditer(r"\w+|\S", text)]
    firsts = rng.choices(range(len(tokens)), k=count)
    spans = [(tokens[n][0], tokens[min(n + rng.randrange(30), len(tokens) - 1)][1]) for n in firsts]
    return spans + [
        (one.start(), one.end() - cut) for one in re.finditer(r"[A-Z][^.]+\.", text) for cut in (0, 1)
    ]


def test_a_span_is_mapped_to_its_own_words_unless_an_edit_breaks_it(lifts):
    rng = random.Random(0)
    for mutation in lifts:
        for span in some_spans(mutation.source, rng, 20):
            mapped = mutation.map_span(*span)
            assert (mapped is None) == any(edit.breaks(span) for edit in mutation.edits)
            assert mapped is None or mutation.text[slice(*mapped)] == mutation.source[slice(*span)]


def test_written_gives_an_edits_own_words_and_not_those_that_it_moves():
    swap = Edit("swap", 56, 60, "briskly")
    mutation = Mutation(PUMP, (CORRECTED, swap))
    own = {
        edit: [mutation.text[start:end] for start, end in mutation.written(edit)] for edit in mutation.edits
    }
    assert own == {CORRECTED: ["1712", " The correct figure is ", ", not 1712."], swap: ["briskly"]}


@pytest.mark.parametrize(
    ("move", "form", "fits"),
    [(CORRECTED, "addsent", True), (CORRECTED, "kin", False), (LATER, "addsent", False)],
)
def test_only_addsent_is_chosen_to_stand_where_a_correction_ends(move, form, fits):
    sentence = Edit("distractor", STOP, STOP, " Papin built one in 1705.", form=form)
    assert Mutation(PUMP, (move, sentence)).text.count("Papin") == 1
    for first, second in ((move, sentence), (sentence, move)):
        assert Selection(PUMP, Budget(growth=9), [first]).fits(second) == fits


def test_protected_spans_keep_their_words_while_phrases_move(hard):
    rng, moved = random.Random(0), 0
    for context in (one.context for one in PARAGRAPHS):
        spans = rng.sample([pair.span() for pair in re.finditer(r"\w+ \w+", context)], 6)
        for mutation in hard.variants(context, 4, 0, spans):
            assert all(mutation.text[slice(*mutation.map_span(*x))] == context[slice(*x)] for x in spans)
            moved += sum(edit.is_probe for edit in mutation.edits)
    assert moved > 30


@pytest.mark.parametrize("edit", [LATER, EARLIER, CORRECTED], ids=["later", "earlier", "corrected"])
def test_a_stretch_grows_to_hold_the_sentence_that_names_its_phrase(edit):
    mutation = Mutation(PUMP, (edit,))
    assert mutation.text[slice(*mutation.map_stretch(0, STOP))] == mutation.text.removesuffix(
        " It sold well."
    )
    assert mutation.text[slice(*mutation.map_stretch(STOP + 1, len(PUMP)))] == "It sold well."
    assert mutation.text[slice(*mutation.locate(edit))] == "1698"
    assert mutation.map_stretch(39, 46) is None  # "in 1698" is torn apart.


def test_evidence_still_holds_its_words_or_the_probe_is_refused(lifts):
    rng, grown, refused = random.Random(0), 0, 0
    for mutation in (one for one in lifts if len(one.edits) == 1):
        (edit,), source = mutation.edits, mutation.source
        for start, end in some_spans(source, rng, 4):
            row = {"context": source, "question": "Who?", "answers": [], "evidence": source[start:end]}
            record = parse(Row(row | {"evidence_start": start, "evidence_end": end}, "row 1"), ReadOptions())
            (entry,) = record.entries
            if len(row["evidence"].split()) < 7 or GUARD.objection(edit, entry.question, source):
                refused += 1
                continue
            new = record.edited([(entry, mutation)]).to_fields()
            assert new["evidence_start"] is not None, (edit, start, end)
            assert new["evidence"] == mutation.text[new["evidence_start"] : new["evidence_end"]]
            low, high = edit.reach
            if start <= low and high <= end:
                assert new["evidence"] == source[start:low] + edit.rewritten(source) + source[high:end]
                grown += 1
            else:
                assert new["evidence"] == row["evidence"]
    assert grown > 50 and refused > 50


def test_the_diff_and_the_notebook_mark_the_phrase_as_moved_and_the_rest_as_new(lifts):
    for mutation in (one for one in lifts if len(one.edits) == 1):
        (edit,), shown, html = mutation.edits, diff(mutation), ElementTree.fromstring(mutation._repr_html_())
        assert shown.plain == "".join(html.itertext()) == mutation.text
        added = words(" ".join(run.text for run in edit.new_words(mutation.source)))
        for style, tag, expected in (
            (STYLES["moved"], "em", words(edit.text)),
            (STYLES["added"], "ins", added),
            (STYLES["removed"], "del", []),
        ):
            assert (
                words(" ".join(shown.plain[x.start : x.end] for x in shown.spans if x.style == style))
                == expected
            )
            assert words(" ".join(part.text for part in html.iter(tag))) == expected


def test_a_failing_example_shows_the_stand_in_and_the_phrase(lifts):
    assert excerpt_of(Mutation(PUMP, (CORRECTED,)), CORRECTED).endswith(
        "in [[1712. The correct figure is 1698, not 1712.]] It sold well."
    )
    assert excerpt_of(Mutation(PUMP, (EARLIER,)), EARLIER) == (
        "[[The year was 1698. Savery patented a steam pump for mines in that year]]. It sold well."
    )
    for mutation in (one for one in lifts if len(one.edits) == 1):
        (edit,) = mutation.edits
        shown = words(excerpt_of(mutation, edit).split("[[")[1].split("]]")[0])
        whole = words(edit.rewritten(mutation.source))
        assert (shown[:3], shown[-3:]) == (whole[:3], whole[-3:])


@pytest.mark.parametrize(
    ("edit", "answer", "expected"),
    [
        (CORRECTED, "The correct figure is 1698", "RIGHT"),
        (CORRECTED, "1712", "WRONG"),
        (CORRECTED, "1712 and 1698", "WRONG"),
        (LATER, "That year was 1698", "RIGHT"),
        (LATER, "a certain year", "WRONG"),
    ],
)
def test_the_words_that_name_the_phrase_do_not_make_an_answer_wrong(edit, answer, expected):
    question = Question("q", "When did Savery patent a pump?", (Answer("1698", YEAR[0]),))
    assert grade(Mark(answer, 0, 0), question, PUMP, [edit]).name == expected


def test_a_stored_log_replays_filters_and_reports_them(hard, tmp_path):
    rows = [
        {
            "id": q.id,
            "context": p.context,
            "question": q.text,
            "answers": [{"text": a.text, "answer_start": a.start} for a in q.answers],
        }
        for p in PARAGRAPHS
        for q in p.questions
    ]
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, rows)))
    summary = augment_file(tmp_path / "in.jsonl", tmp_path / "all.jsonl", hard, variants=2, seed=0)
    first, *others = read_log(tmp_path / "all.jsonl")[1]
    (tmp_path / "marks.jsonl").write_text(json.dumps({"id": first["id"], "verdict": "bad"}))
    filter_file(tmp_path / "all.jsonl", tmp_path / "marks.jsonl", tmp_path / "kept.jsonl")
    assert list(read_log(tmp_path / "kept.jsonl")[1]) == others

    contents = read_contents(tmp_path / "all.jsonl")
    assert [copy.text for copy in contents.copies] == [mutation_of(entry).text for entry in (first, *others)]
    for copy in contents.copies:
        shown = list(runs(copy))
        assert "".join(run["text"] for run in shown) == copy.text
        for answer in copy.question.answers[:1]:
            assert copy.text[slice(*answer.span)] == answer.text
            assert answer.text in "".join(run["text"] for run in shown if run.get("answer"))
            assert copy.source.startswith(answer.text, copy.answer_at)
        assert all((edit.kind, edit.form) in mutations_by_type(copy) for edit in copy.edits if edit.is_probe)
    types = tally(contents).types
    assert summary.probes == {
        "defer": types["insert", "defer"].edits,
        "correction": types["distractor", "correction"].edits,
    }
    assert all(" … " in wording for wording in types["insert", "defer"].wordings)
