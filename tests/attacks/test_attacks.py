import json
import random
from dataclasses import replace
from importlib.resources import files

import numpy as np
import pytest
from tiny import tiny_reader
from typer.testing import CliRunner

from tta_edit.api.files import attack_file
from tta_edit.attacks.addany import BATCH, WORDS, AddAny, Sampler
from tta_edit.attacks.addsent import AddSent
from tta_edit.attacks.attack import NoAttack
from tta_edit.attacks.placing import move_distractors
from tta_edit.cli import app
from tta_edit.data.edit_log import read_log
from tta_edit.data.load import load_paragraphs
from tta_edit.errors import InputError
from tta_edit.evaluation.cases import choose_cases
from tta_edit.evaluation.metrics import f1, words_of
from tta_edit.labels.examples import Answer, Paragraph, Question
from tta_edit.models.reader import DEFAULT_READERS, Item, Reader

SAMPLE = str(files("tta_edit") / "assets" / "sample.json")
CONTEXT = (
    "Maria Keller founded the Ashford mill in 1937. It made paper. The town grew quickly. "
    "Floods closed the mill in 1962."
)


def question(text, answer, name="q"):
    return Question(name, text, (Answer(answer, CONTEXT.index(answer)),))


WHEN = question("When did Maria Keller found the Ashford mill?", "1937")
WHO = question("Who founded the Ashford mill?", "Maria Keller")


def variants(addsent, asked, count):
    return [addsent.variant(CONTEXT, asked, 0, number) for number in range(count)]


def attack(*arguments):
    return CliRunner().invoke(app, ["attack", *map(str, arguments)])


def copies_in(paragraphs):
    cases = {case.place: case for case in choose_cases(paragraphs)}
    return [(case, cases[case.original]) for case in cases.values() if case.original != case.place]


def offsets_hold(paragraphs):
    return all(
        p.context[slice(*a.span)] == a.text for p in paragraphs for q in p.questions for a in q.answers
    )


@pytest.fixture(scope="module")
def attacked(tmp_path_factory):
    output = tmp_path_factory.mktemp("addsent") / "out.json"
    result = attack("addsent", SAMPLE, "-o", output, "--seed", 0, "--variants", 2)
    assert result.exit_code == 0, result.output
    return output, result.stdout


@pytest.fixture(scope="module")
def reader():
    return Reader(DEFAULT_READERS[1])


def test_the_sentence_changes_the_names_and_never_gives_the_gold_answer():
    sentence = AddSent()(CONTEXT, WHEN, seed=0).text.removeprefix(CONTEXT)
    assert "founded the" in sentence and any(word.isdigit() for word in words_of(sentence))
    assert not {"1937", "keller", "ashford"} & set(words_of(sentence))


def test_fixed_answers_repeat_and_varied_ones_do_not():
    def subjects(addsent):
        return {m.edits[0].text.split(" founded")[0] for m in variants(addsent, WHO, 6)}

    assert len(subjects(AddSent())) == 1
    assert len(subjects(AddSent(false_answers="varied")) - subjects(AddSent())) > 3


@pytest.mark.parametrize(
    ("asked", "reason"),
    [
        (question("What did it make?", "paper"), "nothing"),
        (question("Besides Lisbon, what did it make?", "paper"), "nothing"),
        (question("Name the product of Ashford.", "paper"), "question word"),
        (question("Who sold paper to Ashford?", "paper"), "repeats"),
        (Question("q", "Who sold the Ashford mill?"), "unanswerable"),
    ],
)
def test_a_label_at_risk_gets_no_copy(asked, reason):
    assert AddSent()(CONTEXT, WHO, seed=0) and AddSent()(CONTEXT, asked) is None
    with pytest.raises(NoAttack, match=reason):
        variants(AddSent(), asked, 1)


@pytest.mark.parametrize(
    "text", ["", "?", "What", "Who?", "How is", "What didn't?", "谁?", "Who \ud800 Ashford?", "of which"]
)
def test_a_broken_question_gets_no_copy(text):
    assert AddSent()(CONTEXT, WHO, seed=0) and AddSent()(CONTEXT, question(text, "paper")) is None


def test_random_gaps_split_no_answer_and_part_no_pronoun_from_its_noun():
    def gaps(asked):
        return {m.edits[0].start for m in variants(AddSent("random"), asked, 30)}

    town, floods = CONTEXT.index("The town"), CONTEXT.index("Floods")
    assert gaps(WHO) == {0, town, floods, len(CONTEXT)}
    assert gaps(question(WHO.text, "quickly. Floods")) == {0, town, len(CONTEXT)}
    assert AddSent("start")(CONTEXT, WHO).text.endswith(f". {CONTEXT}")
    with pytest.raises(InputError, match="end, start, random"):
        AddSent("middle")


def test_the_file_has_originals_and_copies_that_evaluate_can_pair(attacked):
    output, printed = attacked
    paragraphs, sources = load_paragraphs(output), choose_cases(load_paragraphs(SAMPLE))
    pairs = copies_in(paragraphs)
    assert len(choose_cases(paragraphs)) == len(sources) + len(pairs)
    assert {copy.question.id.removeprefix(x.question.id) for copy, x in pairs} == {"-addsent1", "-addsent2"}
    assert all(copy.context.startswith(x.context) and copy.question.answers for copy, x in pairs)
    assert len({x.place for _, x in pairs}) > 0.3 * sum(bool(case.question.answers) for case in sources)
    assert f"({sum(not case.question.answers for case in sources)})" in printed


def test_addsent_fools_a_real_reader(attacked, reader):
    """The sample's questions are plain, so it is seldom fooled outright, but mostly made less sure."""

    def marks(cases):
        items = [Item(c.question.text, c.context, tuple(a.span for a in c.question.answers)) for c in cases]
        readings = reader.read(items)
        scores = [f1(r.text, c.question.golds) for r, c in zip(readings, cases, strict=True)]
        return np.array(scores), np.array([reading.loss for reading in readings])

    pairs = random.Random(0).sample(copies_in(load_paragraphs(attacked[0])), 30)
    (scores, losses), (clean_scores, clean_losses) = map(marks, zip(*pairs, strict=True))
    assert scores.sum() < clean_scores.sum()
    assert losses.mean() > clean_losses.mean() and (losses > clean_losses).mean() > 0.5


def test_another_layout_keeps_its_fields_and_gets_right_offsets(tmp_path):
    source, output = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    answers = {"text": ["1937"], "answer_start": [CONTEXT.index("1937")]}
    source.write_text(
        json.dumps({"id": "a", "context": CONTEXT, "question": WHEN.text, "answers": answers, "x": 1})
    )
    command = ("addsent", source, "-o", output, "--position", "start", "--no-originals", "--seed", 3)
    assert attack(*command).exit_code == 0
    first = output.read_text()
    row = json.loads(first)
    assert (row["id"], row["x"]) == ("a-addsent1", 1)
    assert row["answers"]["answer_start"] == [row["context"].index("1937")] != answers["answer_start"]
    assert "--overwrite" in attack(*command).output
    assert attack(*command, "--overwrite").exit_code == 0 and output.read_text() == first


def test_no_variants_is_an_error_and_writes_nothing(tmp_path):
    with pytest.raises(InputError, match="variants"):
        attack_file(SAMPLE, tmp_path / "out.json", AddSent(), variants=0)
    assert not (tmp_path / "out.json").exists()


def test_moving_distractors_keeps_the_words_and_the_answers(attacked):
    paragraphs = load_paragraphs(attacked[0])
    moved = move_distractors(paragraphs, seed=0)
    before = {case.question.id: case.context for case in choose_cases(paragraphs)}
    after = {case.question.id: case.context for case in choose_cases(moved)}
    assert offsets_hold(moved) and moved == move_distractors(paragraphs, seed=0)
    assert {n: sorted(text.split()) for n, text in before.items()} == {
        n: sorted(text.split()) for n, text in after.items()
    }
    changed = [name for name in before if before[name] != after[name]]
    assert all("-addsent" in name for name in changed) and len(changed) > len(copies_in(moved)) / 2


def test_a_copy_with_no_appended_sentence_is_left_out_with_a_warning(caplog):
    original = Paragraph(CONTEXT, (WHO,))
    other = Paragraph(CONTEXT.replace("paper", "cloth"), (replace(WHO, id="q-1"),))
    assert move_distractors([original, other]) == [original]
    assert [record.levelname for record in caplog.records] == ["WARNING"] and " 1 " in caplog.text


def test_addany_never_draws_a_gold_word():
    sampler = Sampler(
        question("Which mills did the floods close in Ashford?", "the Ashford mill"), random.Random(0)
    )
    tries = [sampler.start()]
    for _ in range(2000):
        tries.append(sampler.step(tries[-1]))
    drawn = {word.lower() for words in tries for word in words}
    assert {len(words) for words in tries} == {WORDS}
    assert "floods" in drawn and not drawn & {"ashford", "mill", "mills"}


def test_addany_keeps_its_budget_and_stops_once_the_reader_is_wrong(reader, monkeypatch):
    batches, read = [], reader.read
    monkeypatch.setattr(reader, "read", lambda items: batches.append(read(items)) or batches[-1])
    AddAny(reader, queries=4)(CONTEXT, WHO, seed=0)
    assert [len(batch) for batch in batches] == [1, 3]

    batches.clear()
    mutation = AddAny(reader, queries=120)(CONTEXT, WHO, seed=0)
    fooled = [any(f1(reading.text, ["Maria Keller"]) == 0 for reading in batch) for batch in batches]
    assert fooled == [False] * (len(batches) - 1) + [True] and len(batches[1]) == BATCH
    assert f1(read([Item(WHO.text, mutation.text)])[0].text, ["Maria Keller"]) == 0
    assert AddAny(reader)(CONTEXT, question(WHO.text, "paper")) is None


def test_addany_writes_a_seeded_sample_that_evaluate_scores(tmp_path):
    tiny = tiny_reader(tmp_path / "reader")
    whole = {"text": [CONTEXT], "answer_start": [0]}  # Even a random reader overlaps with this.
    rows = [
        {"id": f"q{n}", "context": CONTEXT, "question": f"What about mill {n}?", "answers": whole}
        for n in range(9)
    ]
    source, output = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    source.write_text("\n".join(map(json.dumps, rows)))
    result = attack(
        "addany", source, "-o", output, "--reader", tiny, "--queries", 3, "--max-questions", 4, "--seed", 0
    )
    assert result.exit_code == 0, result.output
    entries = list(read_log(output)[1])
    assert len(entries) == 4 and any(entry["id"] == f"{entry['source_id']}-addany1" for entry in entries)
    scored = CliRunner().invoke(
        app, ["evaluate", str(output), "--reader", str(tiny), "--worst-case", "--json"]
    )
    assert json.loads(scored.stdout)["readers"][0]["scores"]["worst_case"]["clean"]["f1"]["n"] == 4
