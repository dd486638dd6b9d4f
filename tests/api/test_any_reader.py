"""Functions, endpoints and predictions in `report` and `--best-of`. The endpoint is a mock on loopback."""

import json
import re

import lxml.html
import pytest
from mock_endpoint import completion, serving
from reviewing import (
    MILL,
    Scripted,
    augmented,
    cards_of,
    error_of,
    invoke,
    many,
    report,
    row,
    table_of,
    tagged,
    text_of,
)

from tta_edit import Edit, Mutation
from tta_edit.api.files import augment_file, write_report
from tta_edit.augmenting.best_of import TagTeamRanking
from tta_edit.data.edit_log import read_log
from tta_edit.labels.examples import Paragraph, Question
from tta_edit.labels.guard import Guarded
from tta_edit.models.opening import FunctionReader
from tta_edit.models.protocol import Unanswered

YEARS = [
    row(f"q{n}", "When did the mill open?", f"185{n}", MILL.replace("1851", f"185{n}")) for n in range(3)
]
FLAGS = ["--model", "mock", "--retries", 0, "--cache", "none"]


def gullible(question, context):
    return re.findall(r"18\d\d", context)[-1]


@pytest.fixture
def server(monkeypatch):
    """It answers in a sentence, and rejects every question on the mill of 1851."""
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with serving() as mock:
        mock.respond = lambda year: (400, {"error": {"message": "<b>too long"}}) if year == 1851 else None
        yield mock


def grades(card):
    return [own and [answer[2] for answer in own["answers"]] for own in card["replies"]]


def test_a_report_takes_an_endpoint_and_a_function_and_crosses_nothing_unasked(tmp_path, server):
    readers = ["--reader", server.url, "--reader", f"{__name__}:gullible"]
    page = report(augmented(tmp_path, YEARS), *readers, *FLAGS)
    answered = [["right", "right"], ["right", "wrong"]]
    assert list(map(grades, cards_of(page))) == [answered, [None, None], answered]
    assert tagged(page, "fooled-1") == [] and table_of(page, "disagreement")["all"][0] == "2"
    said = text_of(page, "readers")
    assert "could not be asked 1 question, which no reader is scored on: q1-tta1." in said
    assert "<b>too long" in said


def test_a_failing_endpoint_gives_one_line_and_no_page(tmp_path, server):
    server.respond = lambda year: (500, {})
    assert "status 500" in error_of(invoke(augmented(tmp_path, YEARS), "--reader", server.url, *FLAGS))
    assert not (tmp_path / "report.html").exists()


def test_a_report_reads_predictions_by_the_originals_id_and_the_copys(tmp_path):
    path, file = augmented(tmp_path, many(3)), tmp_path / "predictions.json"
    answers = {"q0": "1851", "q0-tta1": "1874", "q1": "1902", "q1-tta1": "In 1851, I think.", "q2": "1851"}
    file.write_text(json.dumps(answers))
    page = report(path, "--predictions", file)
    assert list(map(grades, cards_of(page))) == [[["right", "wrong"]], [["wrong", "right"]], [None]]
    assert list(table_of(page, "loss-answerable")) == ["Reader 1", "all edits"]
    assert "may be noise" not in text_of(page, "readers")

    assert invoke(path, "--predictions", file, "--overwrite", output=file).exit_code == 1
    assert json.loads(file.read_text()) == answers
    file.write_text('{"q0": "1851"}')
    assert "each copy and its original" in error_of(invoke(path, "--predictions", file, "--overwrite"))


def test_a_free_form_question_is_answerable_in_a_report(tmp_path):
    source, path, page = (tmp_path / name for name in ("in.jsonl", "out.jsonl", "report.html"))
    source.write_text(json.dumps({"id": "q", "context": MILL, "question": "Is it old?", "answer": "yes"}))
    augment_file(source, path, Scripted, seed=0, free_form=True)
    reader = FunctionReader(lambda question, context: "Yes, it is.")
    reader.can_abstain = False
    write_report(path, page, reader)
    root = lxml.html.parse(page).getroot()
    (card,) = cards_of(root)
    assert (card["answers"], grades(card)) == (["yes"], [["right", "right"]])
    assert tagged(root, "label:answerable") == ["q-tta1"] and table_of(root, "loss-answerable")


def test_best_of_takes_an_endpoint_and_goes_on_past_a_question_that_it_rejects(tmp_path, server, caplog):
    source, path = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    source.write_text("\n".join(map(json.dumps, YEARS)))
    server.respond = {1851: (400, {}), 1852: completion("It opened in 1874.")}.get
    settings = {"model": "mock", "retries": 0, "cache": "none"}
    augment_file(source, path, Scripted, best_of=2, ally=server.url, enemy=gullible, seed=0, **settings)
    assert [entry["id"] for entry in read_log(path)[1]] == ["q0-tta1", None, None]
    assert caplog.text.count("could not be asked") == 1


VARIANTS = [Guarded(Mutation(MILL, (Edit("insert", 0, 0, x),)), ()) for x in ("Well. ", "So. ")]
FREE_FORM = Paragraph(MILL, (Question("q", "Is it old?", accepted=("yes",)),))


def test_best_of_asks_a_free_form_question_of_a_reader_that_never_abstains():
    ally = FunctionReader(lambda question, context: "Yes, it is." if context.startswith("So") else "No.")
    ally.can_abstain = False
    assert TagTeamRanking(ally, ally)(FREE_FORM, [VARIANTS]) == [VARIANTS[1:]]


def test_a_variant_that_the_enemy_cannot_be_asked_comes_last():
    class Picky(FunctionReader):
        def read(self, items):
            if refused := [item for item in items if item.context.startswith("Well")]:
                raise Unanswered(self.name, dict.fromkeys(refused, "too long"))
            return super().read(items)

    ally, enemy = (sort(lambda question, context: "yes") for sort in (FunctionReader, Picky))
    assert TagTeamRanking(ally, enemy)(FREE_FORM, [VARIANTS]) == [VARIANTS[::-1]]
