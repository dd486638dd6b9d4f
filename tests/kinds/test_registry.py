"""Kinds and forms as objects, and kinds from other packages."""

import subprocess
import sys

import pytest
from typer.testing import CliRunner

from tta_edit import Budget, Edit, Form, InputError, Kind, Mutation, Mutator, register_form, register_kind
from tta_edit.cli import app
from tta_edit.edits.edit import Change
from tta_edit.kinds import registry
from tta_edit.kinds.distractor import kind as form_registry
from tta_edit.kinds.distractor.form import Denial
from tta_edit.kinds.registry import GUARD
from tta_edit.labels.examples import Answer, Question

TEXT = "The mill opened in 1851. Farmers bought flour there."
WHEN = Question("q", "When did the mill open?", (Answer("1851", 19),))
WHO = Question("q", "Who bought flour?", (Answer("Farmers", 25),))
PROJECT = """
[project]
name = "shouting"
version = "1"

[project.entry-points."tta_edit.kinds"]
shout = "shouting:Shout"
hush = "shouting:hush"
misnamed = "shouting:Shout"
"""
MODULE = """
from tta_edit import Edit, Kind

class Shout(Kind):
    name = "shout"

    def candidates(self, passage):
        yield Edit("shout", 4, 8, "MILL")

def hush(passage):
    yield Edit("hush", 0, 3, "the")
"""


@pytest.fixture(autouse=True)
def own_registry(monkeypatch):
    monkeypatch.setattr(registry, "_KINDS", dict(registry._KINDS))
    monkeypatch.setattr(form_registry, "_FORMS", dict(form_registry._FORMS))


class Shout(Kind):
    name, version, price = "shout", "1", 1

    def candidates(self, passage):
        yield Edit("shout", 4, 8, "MILL")

    def cost(self, edit, source):
        return {"swap": self.price}

    def objection(self, edit, question, context):
        return "too loud" if "mill" in question.text else None


def test_a_kind_answers_for_its_cost_its_objection_and_its_version():
    register_kind(kind := Shout())
    mutator = Mutator(kinds=["shout"], keep_bias=-50)
    mutation, before = mutator.edit(TEXT, 0), mutator.fingerprint
    assert mutation.text == TEXT.replace("mill", "MILL")
    assert [reason for _, reason in GUARD.apply(mutation, WHEN).removed] == ["too loud"]
    assert GUARD.apply(mutation, WHO).mutation == mutation
    kind.price, kind.version = 99, "2"
    assert not mutator.edit(TEXT, 0).edits
    assert mutator.fingerprint != before


def test_a_form_answers_for_its_candidates_its_cost_and_its_objection():
    class Aside(Form):
        name = "aside"

        def candidates(self, source):
            end = source.sentence.end
            return [Edit("distractor", end, end, " Or not.", form=self.name)] * (source.sentence.start == 0)

        def cost(self, edit, source):
            return {"reorders": 1}

        def objection(self, edit, question, context):
            return "doubts a date" if question is WHEN else None

    register_form(Aside())

    def asides(**limits):
        mutator = Mutator(kinds=["distractor"], keep_bias=-50, budget=Budget(growth=0, **limits))
        return mutator.edit(TEXT, 0).edits

    assert [edit.form for edit in asides(reorders=1)] == ["aside"] and not asides(reorders=0)
    mutation = Mutation(TEXT, asides(reorders=1))
    assert [len(GUARD.apply(mutation, question).removed) for question in (WHEN, WHO)] == [1, 0]


class Misprint(Denial):
    name, asked_by = "misprint", frozenset({"misprint"})

    def candidates(self, source):
        return [self.at(target) for target in source.targets if target.slot.head.text == "1851"]

    def fallback(self, source, target):
        return self.at(target)

    def at(self, target):
        slot, end = target.slot.span, target.slot.span[1]
        changes = (Change(slot, target.slot.head.text, "Xanth"),)
        return Edit(
            "distractor", end, end, " (misprinted as Xanth)", form=self.name, slot=slot, changes=changes
        )


def contexts(mutator, context, question, answer, variants=1):
    row = {"context": context, "question": question, "answer": answer}
    return [copy["context"] for copy in mutator.augment([row], 0, variants, originals=False)]


def test_a_users_form_is_aimed_guarded_and_part_of_the_default_mix():
    register_form(Misprint())
    named, mixed = (
        Mutator(kinds=["distractor"], forms=forms, keep_bias=-500) for forms in (["misprint"], None)
    )
    expected = TEXT.replace("1851", "1851 (misprinted as Xanth)")
    assert contexts(named, TEXT, WHEN.text, "1851") == [expected]
    assert contexts(named, TEXT, "Which year has a misprint?", "1851") == []
    assert contexts(named, TEXT, WHO.text, "Farmers") == []
    assert expected in contexts(mixed, TEXT, WHEN.text, "1851", variants=30)


def test_a_forms_fallback_serves_only_a_slot_that_lost_a_built_in_candidate():
    register_form(Misprint())

    def misprinted(text):
        made = Mutator(kinds=["distractor"]).candidates(text)
        return {text[slice(*edit.slot)] for edit in made if edit.form == "misprint"}

    assert "Lyon" in misprinted("The crew used to visit Lyon.") - misprinted("The crew visited Lyon.")


def test_a_kind_that_invents_needs_a_question_or_its_name_and_keeps_off_sensitive_text(tmp_path):
    class Rumour(Kind):
        name, invents = "rumour", True

        def candidates(self, passage):
            end = passage.sentences[-1].end
            yield Edit(self.name, end, end, " Geese flew south.")

    register_kind(Rumour())
    named = Mutator(kinds=["rumour"], keep_bias=-500)
    named.save_pretrained(tmp_path)
    unnamed, expected = Mutator(tmp_path), f"{TEXT} Geese flew south."
    assert (named.edit(TEXT, 0).text, unnamed.edit(TEXT, 0).text) == (expected, TEXT)
    assert contexts(unnamed, TEXT, WHEN.text, "1851") == [expected]
    unanswerable = {"context": TEXT, "question": "Which birds flew south?", "answers": []}
    assert unnamed.augment([unanswerable], 0, originals=False) == []
    assert not named.edit("Children under 12 get 250 mg twice a day.", 0).edits


def test_what_is_no_new_kind_is_refused():
    with pytest.raises(InputError, match="built-in"):
        register_kind("swap", lambda passage: ())
    with pytest.raises(InputError, match="an instance of Kind"):
        register_kind(Shout)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A folder into which pip has installed a package with entry points."""
    project, site = tmp_path_factory.mktemp("project"), tmp_path_factory.mktemp("site")
    (project / "pyproject.toml").write_text(PROJECT)
    (project / "shouting.py").write_text(MODULE)
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check"]
    subprocess.run([sys.executable, "-m", "pip", "install", *offline, "--target", site, project], check=True)
    return site


@pytest.fixture
def installed(site, monkeypatch):
    monkeypatch.syspath_prepend(site)
    monkeypatch.setattr(registry, "_installed", registry._installed.__wrapped__)


def test_the_command_line_finds_the_kinds_of_an_installed_package(installed, tmp_path):
    Mutator(keep_bias=-50).save_pretrained(tmp_path)
    command = ["edit", TEXT, "--adversary", str(tmp_path), "--swap", "1", "--kinds", "shout,hush"]
    assert CliRunner().invoke(app, command).stdout.strip() == TEXT.replace("The mill", "the MILL")


def test_installed_kinds_are_listed_and_must_keep_their_names(installed):
    with pytest.raises(InputError, match="unknown kind of edit 'whisper'.*hush"):
        registry.find_kind("whisper")
    with pytest.raises(InputError, match="use one name"):
        registry.find_kind("misnamed")
