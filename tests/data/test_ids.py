from tta_edit.data.ids import find_originals
from tta_edit.labels.examples import Answer, Question


def asked(name, text="When?", answer="1851"):
    return Question(name, text, (Answer(answer, 0),))


def test_a_copy_is_known_by_a_suffix_and_by_asking_its_original_s_question():
    questions = [
        asked("q-1"),
        asked("q-1-high-conf-turk0"),
        asked("q-1-follow-up", "In which year?"),
        asked("q-1-tta1-addsent2"),
        asked("q-1-b", "Who?", "Maria"),
        asked("gone-tta1_2"),
        asked("lone-turk0"),
    ]
    assert find_originals(questions) == {
        "q-1-high-conf-turk0": "q-1",
        "q-1-tta1-addsent2": "q-1",
        "gone-tta1_2": "gone",
    }
