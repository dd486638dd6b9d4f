"""What the summary and the edit log say of probes."""

from collections import Counter

from tta_edit import Budget, Mutator
from tta_edit.adversary.aim import NO_PHRASE, NO_ROOM, NONE_ALLOWED, NOT_AIMED
from tta_edit.data.load import load_paragraphs
from tta_edit.training.starting import SAMPLE

MILL = "The Lindau mill opened in 1851. Farmers often bought flour there in large amounts."
ASKED = {"id": "mill", "context": MILL, "question": "When did the Lindau mill open?", "answer": "1851"}
BARE = {"id": "bare", "context": "1902", "question": "Which year?", "answer": "1902"}


def augmented(rows, variants=1, **settings):
    return Mutator(keep_bias=-30, **settings).augment(rows, seed=0, variants=variants)


def test_a_skipped_question_has_its_reason_too():
    result = augmented([ASKED, BARE], forms=["correction"])
    assert [(entry["id"], entry["no_probe"]) for entry in result.log] == [
        ("mill-tta1", None),
        (None, NO_PHRASE),
    ]
    assert "These include 1 probe: correction (1)." in str(result.summary)
    assert f"Made no probe for 1 question: {NO_PHRASE} (1)." in str(result.summary)


def test_a_question_counts_once_however_many_copies_give_the_reason():
    causes = {
        NONE_ALLOWED: {"strength": "mild"},
        NO_ROOM: {"budget": Budget(growth=0)},
        NOT_AIMED: {"blind": True, "kinds": ["swap"]},
    }
    for reason, settings in causes.items():
        result = augmented([ASKED], variants=3, temperature=100, **settings)
        assert len(result.log) > 1 and {entry["no_probe"] for entry in result.log} == {reason}
        assert (result.summary.no_probe, result.summary.probes) == ({reason: 1}, {})


def test_addsent_is_a_decoy_where_there_is_an_answer_and_each_question_has_a_probe_or_a_reason():
    result = augmented(SAMPLE, forms=["addsent"])
    answerable = {q.id: bool(q.answers) for one in load_paragraphs(SAMPLE) for q in one.questions}
    found = Counter()
    for entry in result.log:
        has_probe = any(edit.get("form") == "addsent" for edit in entry["edits"])
        assert has_probe == (entry["no_probe"] is None)
        assert entry.get("decoy", False) == (has_probe and answerable[entry["source_id"]])
        found[has_probe, answerable[entry["source_id"]]] += 1
    assert len(found) == 4
    assert result.summary.probes == {"addsent": found[True, True] + found[True, False]}
    assert result.summary.no_probe == Counter(filter(None, (entry["no_probe"] for entry in result.log)))
