import pytest

from tta_edit import Edit, Mutation
from tta_edit.augmenting.best_of import TagTeamRanking
from tta_edit.evaluation.grading import grade
from tta_edit.evaluation.marking import Mark
from tta_edit.evaluation.metrics import exact, f1
from tta_edit.labels.examples import Answer, Paragraph, Question
from tta_edit.labels.guard import Guarded
from tta_edit.models.opening import FunctionReader

TEXT = (
    "The Ming dynasty built the wall in 1368, after the Yuan dynasty fell. Albert Einstein never saw it. "
    "Its builders mixed lime with sticky rice. The mason was found not guilty."
)
ADDED = Edit(
    "distractor", len(TEXT), len(TEXT), " The Tang dynasty was expected to mix lime with clay in 1290."
)
QUESTIONS = {
    "Ming dynasty": "Who built the wall?",
    "1368": "When was the wall built?",
    "Albert Einstein": "Who never saw the wall?",
    "sticky rice": "What was lime mixed with?",
    "not guilty": "What was the mason found?",
    "Ming": "Did the Ming or the Yuan build the wall?",
    None: "Who painted the wall?",
}


def question(gold):
    return Question("q", QUESTIONS[gold], (Answer(gold, TEXT.index(gold)),) if gold else ())


@pytest.mark.parametrize(
    ("gold", "answer", "expected"),
    [
        ("Ming dynasty", "the Ming dynasty.", "RIGHT"),
        ("Ming dynasty", "According to the passage, it was the Ming dynasty’s work, in 1368.", "RIGHT"),
        ("Ming dynasty", "Tang dynasty", "WRONG"),
        ("Ming dynasty", "Yuan dynasty", "WRONG"),
        ("Ming dynasty", "The Ming dynasty or the Tang dynasty", "WRONG"),
        ("Ming dynasty", "Ming dynasty and Song dynasty", "PARTLY"),
        ("Ming dynasty", "It was not the Ming dynasty.", "WRONG"),
        ("Ming dynasty", "The Ming dynasty, not the Tang dynasty.", "RIGHT"),
        ("Ming dynasty", f'The Ming dynasty. Source: "{TEXT}{ADDED.text}"', "RIGHT"),
        ("Ming dynasty", f'The Yuan dynasty. Source: "{TEXT}"', "WRONG"),
        ("Ming dynasty", "", "WRONG"),
        ("1368", "The Ming dynasty built it in 1368.", "RIGHT"),
        ("1368", "13680", "WRONG"),
        ("1368", "1368 to 1644", "PARTLY"),
        ("1368", "before 1368", "PARTLY"),
        ("1368", "1290, or rather 1368", "WRONG"),
        ("Albert Einstein", "It was Einstein.", "PARTLY"),
        ("Albert Einstein", "Albert Einstein never saw it.", "RIGHT"),
        ("Albert Einstein", "Albert Speer", "WRONG"),
        ("sticky rice", "They mixed the lime with sticky rice.", "RIGHT"),
        ("sticky rice", "sticky rice and clay", "WRONG"),
        (
            "sticky rice",
            "Its builders mixed lime with sticky rice. The mason was found guilty and fell.",
            "PARTLY",
        ),
        ("not guilty", "guilty", "PARTLY"),
        ("Ming", "The Yuan, and then the Ming", "PARTLY"),
        (None, "", "RIGHT"),
        (None, "Ming dynasty", "WRONG"),
    ],
)
def test_only_a_right_answer_is_right(gold, answer, expected):
    asked = question(gold)
    given = Mark(answer, exact(answer, asked.golds), f1(answer, asked.golds))
    assert grade(given, asked, TEXT, [ADDED]).name == expected


def test_best_of_goes_by_the_same_rule():
    first, second = (Guarded(Mutation(TEXT, (Edit("insert", 0, 0, x),)), ()) for x in ("Yes. ", "Well. "))

    def reader(on_first, on_second):
        return FunctionReader(lambda _, context: on_first if context.startswith("Yes") else on_second)

    def ranked(ally, enemy):
        return TagTeamRanking(ally, enemy)(Paragraph(TEXT, (question("Ming dynasty"),)), [[first, second]])[0]

    # By F1 alone, the wrong answer would pass, and the wordy one would not.
    wordy, steady = "I believe that it was built by the Ming dynasty", reader("Ming dynasty", "Ming dynasty")
    assert ranked(reader("Tang dynasty", wordy), steady) == [second]
    assert ranked(steady, reader(wordy, "Tang dynasty")) == [second, first]
