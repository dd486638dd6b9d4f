"""`tta-edit harden` from end to end, with a tiny random reader."""

import json
import shutil

import pytest
from tiny import tiny_reader
from transformers import AutoModelForQuestionAnswering
from typer.testing import CliRunner

import tta_edit
from tta_edit import InputError
from tta_edit.augmenting.journal import Outcomes
from tta_edit.cli import app
from tta_edit.models.learner import Learner
from tta_edit.training import finetune

NAMES = "Lindau Harwick Osmund Talbot Verrin Dunmore Kessel Ashby Corvin Melrose".split()
THINGS = "mill bridge school library theatre market harbor museum factory station".split()
SETTINGS = {
    "max_steps": 3,
    "batch_size": 4,
    "save_minutes": 0,
    "reader_learning_rate": 0.01,
    "similarity": 0.9,
}


def rows(names):
    for number, (name, thing) in enumerate(zip(NAMES, THINGS, strict=True)):
        context = f"Peter {name} built the {thing} in 18{number}1. Anna {name} bought it in 19{number}4."
        asked = {
            f"When did Peter {name} build the {thing}?": f"18{number}1",
            f"When did Anna {name} buy the {thing}?": f"19{number}4",
            f"Who painted the {thing}?": None,
        }
        for index, (question, answer) in enumerate(asked.items() if name in names else ()):
            answers = {"text": [answer], "answer_start": [context.index(answer)]} if answer else []
            yield {"id": f"{name}{index}", "context": context, "question": question, "answers": answers}


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    folder = tmp_path_factory.mktemp("world")
    for name, names in (("train", NAMES[:5]), ("dev", NAMES[5:])):
        (folder / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows(names))))
    (folder / "train.jsonl").chmod(0o600)
    tiny_reader(folder / "base")
    return folder


@pytest.fixture(scope="module")
def unbroken(world):
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in SETTINGS.items()]
    paths = [f"--dev={world}/dev.jsonl", f"--reader={world}/base", f"--output={world}/unbroken"]
    done = CliRunner().invoke(
        app, ["harden", f"{world}/train.jsonl", *paths, *flags, "--workers=2", "--json"]
    )
    assert done.exit_code == 0, done.output
    return json.loads(done.stdout)


def harden(world, output, **settings):
    given = {"data": world / "train.jsonl", "reader": world / "base", "dev": world / "dev.jsonl"}
    return tta_edit.harden(output=output, **given | SETTINGS | settings)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def interrupt(patch, owner, name, at_call):
    real, calls = getattr(owner, name), iter(range(1, 1000))

    def stopping(*arguments, **keywords):
        if next(calls) == at_call:
            raise KeyboardInterrupt
        return real(*arguments, **keywords)

    patch.setattr(owner, name, stopping)


def test_the_folder_is_an_ordinary_model_with_its_report_and_none_of_the_data(world, unbroken):
    folder = world / "unbroken"
    AutoModelForQuestionAnswering.from_pretrained(folder)
    files = contents(folder)
    assert files.keys() == contents(world / "base").keys() | {"hardening.json", "hardening.txt"}
    assert not any(word.encode() in text for text in files.values() for word in (*NAMES, str(world)))
    assert not any(path.stat().st_mode & 0o077 for path in folder.iterdir())
    assert not list(world.glob("*.unfinished"))
    assert json.loads(files["hardening.json"]) == unbroken
    assert unbroken["verdict"] in " ".join(files["hardening.txt"].decode().split())
    assert unbroken["control"].keys() == {"clean", "attacks", "addsent", "left_out"}
    for test, halves in unbroken["difference"].items():
        for half, gap in halves.items():
            control, hardened = (unbroken[name][test][half]["f1"] for name in ("control", "hardened"))
            assert gap["f1"]["mean"] == pytest.approx(hardened["mean"] - control["mean"], abs=0.001)
    sizes = {half: own["f1"]["n"] for half, own in unbroken["hardened"]["clean"].items()}
    assert sizes == {"answerable": 10, "unanswerable": 5}
    with pytest.raises(InputError, match="already in use"):
        harden(world, folder, resume=True)
    assert contents(folder) == files


def test_a_run_that_is_stopped_at_every_stage_ends_as_an_unbroken_one(world, unbroken, tmp_path, monkeypatch):
    output, batches, learn = tmp_path / "volume", [], Learner.learn
    output.mkdir()
    monkeypatch.setattr(Learner, "learn", lambda *given: batches.append(given[1]) or learn(*given))
    stops = [
        (Outcomes, "add", 3),
        (Outcomes, "add", 16),  # The three tests have 15 paragraphs, of which 2 are done.
        (Learner, "learn", 2),
        (Learner, "save", 1),
        (Learner, "learn", 3),
        (finetune, "compare", 1),
        (shutil, "move", 3),
    ]
    for stop in stops:
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            interrupt(patch, *stop)
            harden(world, output, resume=True)
        assert not (output / "config.json").exists()
    assert harden(world, output, resume=True).to_dict() == unbroken
    assert contents(output) == contents(world / "unbroken")

    # No step was taken twice, and the control met the same questions in the same order, but clean.
    control, hardened = ([item for batch in own for item in batch] for own in (batches[:3], batches[3:]))
    assert [item.question for item in control] == [item.question for item in hardened]
    assert len({item.question for item in control}) == 12
    clean = {row["context"] for row in rows(NAMES[:5])}
    restated = unbroken["trained_on"]["answerable"].get("restated", 0)
    assert [sum(item.context in clean for item in own) for own in (control, hardened)] == [12, 3 - restated]


def test_the_reader_is_anchored_to_the_control_on_each_copys_original(world, tmp_path, monkeypatch):
    calls, learn = [], Learner.learn
    monkeypatch.setattr(Learner, "learn", lambda *given: calls.append(given) or learn(*given))
    interrupt(monkeypatch, finetune, "compare", 1)
    with pytest.raises(KeyboardInterrupt):
        harden(world, tmp_path / "out")
    for (_, clean, _, none), (_, copies, _, anchor) in zip(calls[:3], calls[3:], strict=True):
        assert none is None and anchor.reader.name.endswith("control")
        assert [anchor.mutations[own.question, own.context].source for own in copies] == [
            x.context for x in clean
        ]


def test_part_of_an_epoch_takes_the_steps_that_are_reported(world, tmp_path, monkeypatch):
    steps, update = [], Learner.update
    monkeypatch.setattr(Learner, "update", lambda *given: steps.append(given[1]) or update(*given))
    assert harden(world, tmp_path / "out", max_steps=None, epochs=0.5).steps == 2
    assert steps == [1, 2, 1, 2]


def test_resuming_refuses_other_settings_data_or_formats_and_keeps_the_work(world, tmp_path, monkeypatch):
    output, state = tmp_path / "out", tmp_path / "out.unfinished/run.json"
    interrupt(monkeypatch, Outcomes, "add", 2)
    with pytest.raises(KeyboardInterrupt):
        harden(world, output)
    assert not output.exists() and not state.parent.stat().st_mode & 0o077
    with pytest.raises(InputError, match="pass --resume"):
        harden(world, output)
    others = {
        "leave_out": {"leave_out": "kin"},
        "reader": {"reader": tiny_reader(tmp_path / "other", seed=1)},
        "data": {"data": [row | {"question": f"{row['question']}?"} for row in rows(NAMES[:5])]},
    }
    for name, changed in others.items():
        with pytest.raises(InputError, match=f"differs in its {name}:"):
            harden(world, output, resume=True, **changed)
    state.write_text(json.dumps(json.loads(state.read_text()) | {"format_version": 99}))
    with pytest.raises(InputError, match="newer tta-edit"):
        harden(world, output, resume=True)
    assert list(state.parent.glob("edits-*.sqlite"))


def test_data_that_can_have_no_distractor_is_refused_before_training(world, tmp_path, monkeypatch):
    monkeypatch.delattr(Learner, "learn")
    with pytest.raises(InputError, match="give more English prose"):
        harden(world, tmp_path / "out", avoid_words=NAMES)
    assert not list(tmp_path.iterdir())
