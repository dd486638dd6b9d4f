"""The strength dial with `forms`, `kinds` and `blind`, as a user meets it. No test rests on the weights."""

import json
from collections import Counter

import pytest
from typer.testing import CliRunner

import tta_edit
from tta_edit import Budget, InputError, Mutator
from tta_edit.api.files import augment_file
from tta_edit.cli import app
from tta_edit.cli.options import MutatorOptions
from tta_edit.data.edit_log import read_log
from tta_edit.data.load import load_paragraphs
from tta_edit.kinds.registry import BUILT_IN_KINDS, find_kind
from tta_edit.training.starting import SAMPLE

PARAGRAPHS = load_paragraphs(SAMPLE)[:5]
DEFAULT_MIX = {"defer", "correction", "retraction", "hearsay", "negation", "addsent"}
MILL = "The Lindau mill opened in 1851. Anna Roth bought the large mill in 1874. It employed 300 workers."
ROW = {"id": "q", "context": MILL, "question": "When did the Lindau mill open?", "answer": "1851"}


def eager(**settings):
    return Mutator(keep_bias=-30, budget=Budget(growth=2), **settings)


def probes(mutation):
    return [edit for edit in mutation.edits if edit.is_probe]


def unaimed(**settings):
    """The probes of each paragraph."""
    return list(map(probes, eager(**settings).edit_many([one.context for one in PARAGRAPHS], seed=0)))


def aimed(**settings):
    """The probes of each question, in each of three variants."""
    made = eager(**settings).guarded_many(PARAGRAPHS, 3, seed=0)
    return [probes(one.mutation) for versions in made for version in versions for one in version]


def forms_in(found):
    return {edit.form for own in found for edit in own}


def test_mild_makes_no_probe_but_still_edits():
    assert forms_in(unaimed(strength="mild")) == forms_in(aimed(strength="mild")) == set()
    assert eager(strength="mild").edit(MILL, seed=0).edits


def test_without_a_question_normal_defers_twice_at_most_and_hard_more_with_rivals():
    normal, hard = unaimed(), unaimed(strength="hard")
    assert normal == unaimed(strength="normal")
    assert forms_in(normal) == forms_in(hard) == {"defer"}
    assert max(map(len, normal)) == 2 < max(map(len, hard))
    assert not any(edit.changes for own in normal for edit in own)
    for strength, has_rivals in (("normal", False), ("hard", True)):
        offered = eager(strength=strength, forms=["defer"]).candidates(MILL)
        assert any(edit.changes for edit in offered) == has_rivals


def test_a_question_gets_one_probe_at_normal_and_at_hard_two_with_addsent_beside_them():
    normal, hard = aimed(), aimed(strength="hard")
    assert forms_in(normal) == DEFAULT_MIX >= forms_in(hard)
    assert max(map(len, normal)) == 1
    counts = {
        tuple(Counter(edit.form == "addsent" for edit in own)[so] for so in (False, True)) for own in hard
    }
    assert (2, 1) in counts and all(scored <= 2 and addsent <= 1 for scored, addsent in counts)


@pytest.mark.parametrize("forms", [{"defer"}, {"addsent"}, {"correction", "plan"}], ids=sorted)
@pytest.mark.parametrize("strength", ["mild", "hard"])
def test_named_forms_are_exactly_those_made_at_any_strength(strength, forms):
    assert forms_in(aimed(strength=strength, forms=forms)) == forms


def test_naming_a_form_or_the_kind_turns_it_on_without_a_question():
    assert forms_in(unaimed(strength="mild", forms=["hearsay"])) == {"hearsay"}
    assert forms_in(unaimed(strength="mild", forms=["defer"])) == {"defer"}
    assert (
        set() < forms_in(unaimed(strength="mild", kinds=BUILT_IN_KINDS)) <= DEFAULT_MIX - {"defer", "addsent"}
    )
    assert forms_in(unaimed(forms=[])) == set()


def test_a_kind_that_is_left_out_takes_its_forms_with_it():
    assert forms_in(aimed(kinds=["swap", "insert"])) == {"defer"}
    assert forms_in(aimed(kinds=["swap", "distractor"])) == DEFAULT_MIX - {"defer"}
    with pytest.raises(InputError, match="'defer' is of the kind insert, which is not in use"):
        Mutator(kinds=["swap"], forms=["defer"])


@pytest.mark.parametrize("strength", ["normal", "hard"])
def test_blind_is_one_mutation_with_deferrals_and_distractors_but_no_addsent(strength):
    found = set()
    for (version,) in eager(strength=strength, blind=True).guarded_many(PARAGRAPHS, seed=0):
        (shared,) = {frozenset([*one.mutation.edits, *(edit for edit, _ in one.removed)]) for one in version}
        found |= {edit.form for edit in shared if edit.is_probe}
    assert {"defer"} < found <= DEFAULT_MIX - {"addsent"}


def test_the_functions_take_a_strength_and_leave_a_ready_mutator_as_it_was(tmp_path):
    (source := tmp_path / "in.jsonl").write_text(json.dumps(ROW))
    mutator = eager()
    for strength, count in (("mild", 0), (None, 1)):
        summary = augment_file(source, tmp_path / f"{strength}.jsonl", mutator, strength=strength, seed=0)
        result = tta_edit.evaluate([ROW], lambda question, context: "1851", mutator, strength=strength)
        assert summary.probes.total() == result.to_dict()["probed"] == count
    assert tta_edit.evaluate([ROW], lambda question, context: "", strength="mild").to_dict()["probed"] == 0
    with pytest.raises(InputError, match="unknown strength 'harsh': use mild, normal, hard"):
        augment_file(source, tmp_path / "harsh.jsonl", mutator, strength="harsh")


def test_the_commands_take_a_strength_over_the_saved_one(tmp_path):
    eager(strength="mild").save_pretrained(tmp_path / "saved")
    (source := tmp_path / "in.jsonl").write_text(json.dumps(ROW))

    def run(*arguments):
        flags = ["--adversary", tmp_path / "saved", "--seed", 0]
        result = CliRunner().invoke(app, list(map(str, [*arguments, *flags])))
        assert result.exit_code == 0, result.output
        return result.stdout

    for flags, has_probe in (([], False), (["--strength", "hard"], True)):
        edits = json.loads(run("edit", MILL, "--json", *flags))["edits"]
        assert any(edit.get("form") == "defer" for edit in edits) == has_probe
        run("augment", source, "-o", tmp_path / "out.jsonl", "--overwrite", *flags)
        assert [entry["no_probe"] is None for entry in read_log(tmp_path / "out.jsonl")[1]] == [has_probe]
        assert (
            json.loads(run("evaluate", source, "--reader", "builtins:min", "--json", *flags))["probed"]
            == has_probe
        )


def test_the_help_names_every_built_in_form():
    words = MutatorOptions.__dataclass_fields__["forms"].metadata["help"].replace(",", "").replace(".", "")
    default, others = (set(part.split()) for part in words.split("default mix"))
    forms = {form for kind in BUILT_IN_KINDS for form in find_kind(kind).forms}
    assert (default & forms, others & forms) == (DEFAULT_MIX, {"entity", "kin", "plan"})
