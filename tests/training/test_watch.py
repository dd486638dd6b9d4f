"""A run with no --dev holds paragraphs out, scores itself on them, and says what it learned."""

import json
import random
import re
import shutil
from dataclasses import replace
from string import ascii_lowercase

import pytest
import small_world
from tiny import tiny_encoder

from tta_edit import InputError, Mutator
from tta_edit.adversary.storage import weights_digest
from tta_edit.data.load import load_paragraphs, paragraphs_of, records_in, with_ids
from tta_edit.data.options import ReadOptions
from tta_edit.models.protocol import Reading, Unanswered
from tta_edit.training import watch
from tta_edit.training.config import TrainConfig
from tta_edit.training.held_out import DevSet, hold_out
from tta_edit.training.loop import train
from tta_edit.training.starting import SAMPLE, Run

#: It starts by making no edit, and is soon paid for one.
EASY = {"keep_bias": 4, "temperature": 0.2, "ally_weight": 0, "enemy_weight": 3, "learning_rate": 0.008}


def rows(count, per_title=1):
    rng = random.Random(0)
    for number in range(count):
        filler = " ".join(rng.choices(ascii_lowercase, k=16))
        context = f"The mill {filler} was by the town and the river"
        yield {
            "id": f"q{number}",
            "title": f"Place {number // per_title}",
            "context": context,
            "question": "What was by it?",
            "answers": {"text": ["mill"], "answer_start": [4]},
        }


def sides(data, **settings):
    records = with_ids(list(records_in(data, ReadOptions())))
    paragraphs, config = paragraphs_of(records), TrainConfig(**settings)
    return hold_out(paragraphs, paragraphs[: config.max_paragraphs or None], records, config)


def numbers(paragraphs):
    return {int(re.search(r"\d+", paragraph.questions[0].id)[0]) for paragraph in paragraphs}


@pytest.mark.parametrize(("count", "held"), [(20, 0), (40, 10), (400, 60)])
def test_a_quarter_is_held_out_up_to_sixty_questions_and_none_of_too_few(count, held):
    rest, out = sides(list(rows(count)))
    assert (len(rest), len(out)) == (count - held, held) and not numbers(rest) & numbers(out)
    assert (sides(list(rows(count)), seed=1)[1] != out) == bool(held)


def test_the_bundled_sample_holds_out_six_paragraphs():
    assert list(map(len, sides(SAMPLE))) == [18, 6]


@pytest.mark.parametrize("seed", range(3))
def test_documents_stay_whole_unless_too_large_and_copies_go_with_their_originals(seed):
    rest, out = sides(list(rows(80, per_title=4)), seed=seed)
    assert len(out) == 20 and not {n // 4 for n in numbers(rest)} & {n // 4 for n in numbers(out)}
    originals = list(rows(40, per_title=20))
    # Only their ids tell that these are copies.
    copies = [row | {"id": f"{row['id']}-tta1", "context": f"The mill {row['id']}"} for row in originals]
    rest, out = sides(originals + copies, seed=seed)
    assert (len(rest), len(out)) == (60, 10) and not numbers(rest) & numbers(out)


def test_a_sample_is_trained_on_whole():
    rest, out = sides(list(rows(60)), max_paragraphs=40)
    assert numbers(rest) == set(range(40)) and len(out) == 15 and min(numbers(out)) >= 40
    assert [len(side) for side in sides(list(rows(42)), max_paragraphs=40)] == [40, 0]
    assert [len(side) for side in sides(list(rows(40)), max_paragraphs=40)] == [30, 10]


def test_dev_data_with_no_questions_to_score_is_refused():
    with pytest.raises(InputError, match="dev_questions is 0"):
        TrainConfig(dev="dev.json", dev_questions=0)


class Fooled(small_world.CountingReader):
    """It answers with a weak word where there is one."""

    def __init__(self, *weak):
        super().__init__(*weak)
        self.scored, self.trained = [], []

    def read(self, items):
        for item in items:
            (self.trained if item.with_loss else self.scored).append(item)
        answers = (next((word for word in self.weak if word in item.context), "mill") for item in items)
        return [one._replace(text=text) for one, text in zip(super().read(items), answers, strict=True)]


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    folder = tmp_path_factory.mktemp("watch")
    encoder = tiny_encoder(folder / "encoder", initializer_range=0.02)
    config = small_world.config(folder, encoder, dev_questions=300, reader=("blue",), batch_size=2)
    (folder / "data.jsonl").write_text("\n".join(map(json.dumps, rows(32))))
    return replace(config, warm_start_steps=0, max_steps=8, save_steps=7, **EASY)


def test_a_run_against_one_reader_shows_what_it_learned_and_resumes_to_the_same(
    base, tmp_path, capsys, monkeypatch
):
    begin, promised = watch.Watch.begin, []
    partner, mine = Fooled("red", "loud"), Fooled("blue")

    def beginning(self, *arguments):
        promised.append((self.most_readings, len(mine.scored)))
        begin(self, *arguments)

    monkeypatch.setattr(watch.Watch, "begin", beginning)
    run = train(replace(base, output_dir=str(tmp_path / "run")), readers=[partner, mine])
    progress, _, summary = capsys.readouterr().out.partition("F1 taken on 8 held-out questions")
    assert re.findall(r"Step (\d+): it takes", progress) == ["0", "4"]
    (uniform,) = set(re.findall(r"uniform choice +(\d+\.\d)", progress + summary))
    assert 0 < float(uniform) < 100 and re.search(r"before training +0\.0", summary)
    assert "Training helped" in summary and "It beats uniform choice" in summary
    assert "-> blue]]" in summary and 'answered "mill", and after editing "blue"' in summary

    (most, so_far), lanes = promised[0], lambda items: {tuple(item.context.split()[2:10]) for item in items}
    assert so_far == 0 < len(mine.scored) == len(set(mine.scored)) <= most and not partner.scored
    assert mine.trained and not lanes(mine.trained) & lanes(mine.scored)

    Mutator(run).save_pretrained(tmp_path / "saved")
    assert (Mutator(tmp_path / "saved").team, Mutator(run, team="B").team) == ("A", "B")

    again = shutil.copytree(run, tmp_path / "again", ignore=shutil.ignore_patterns("checkpoint-8"))
    capsys.readouterr()
    train(replace(base, output_dir=str(again)), resume=True, readers=[partner, mine])
    assert weights_digest(again) == weights_digest(run) == weights_digest(run / "checkpoint-8")
    assert capsys.readouterr().out.endswith(summary)


def test_rows_in_memory_are_held_out_by_document_as_their_file_is(base, tmp_path):
    data, config = (
        list(rows(48, per_title=4)),
        replace(base, max_steps=0, data=(str(tmp_path / "rows.jsonl"),)),
    )
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, data)))
    config, readers = replace(config, output_dir=str(tmp_path / "run")), [Fooled("red"), Fooled("blue")]
    from_file, from_rows = (Run(config, False, readers, given).watch.dev.paragraphs for given in (None, data))
    assert from_rows == from_file and len({number // 4 for number in numbers(from_rows)}) == 3


def test_a_checkpoint_that_held_nothing_out_goes_on_with_all_its_data(base, tmp_path):
    config = replace(base, output_dir=str(tmp_path), max_steps=1, dev_questions=0)
    readers = [Fooled("blue"), Fooled("red")]
    path = train(config, readers=readers) / "checkpoint-1/trainer.json"
    older = json.loads(path.read_text())
    del older["settings"]["held_out_digest"]
    older["settings"]["dev_questions"] = 300
    path.write_text(json.dumps(older))
    for steps in (2, 3):
        train(replace(config, max_steps=steps, dev_questions=300), resume=True, readers=readers)
    newest = json.loads((tmp_path / "checkpoint-3/trainer.json").read_text())
    assert newest["settings"]["data_digest"] == older["settings"]["data_digest"]
    assert Mutator(tmp_path).team == "B"  # Its lone reader is the first of the pair.


def test_a_reader_that_cannot_answer_a_held_out_question_does_not_cost_the_run(base, tmp_path, capsys):
    class Mute(small_world.CountingReader):
        def read(self, items):
            if not items[0].with_loss:
                raise Unanswered(self.name, {items[0]: "it is mute"})
            return super().read(items)

    run = train(replace(base, output_dir=str(tmp_path), max_steps=1), readers=[Fooled("red"), Mute("blue")])
    assert "goes on without scores" in capsys.readouterr().out and (run / "checkpoint-1").exists()


def test_scores_leave_addsent_out_and_the_forms_that_moved_are_named(mutator):
    class Silent(small_world.CountingReader):
        def read(self, items):
            return [Reading("") for _ in items]

    paragraphs = load_paragraphs(SAMPLE)[:1]
    attempts = DevSet(paragraphs, [Silent("x")], None, TrainConfig()).attempts(None)
    usual = {edit.form for one in mutator.guarded(paragraphs[0], seed=0)[0] for edit in one.mutation.edits}
    assert "addsent" in usual - {edit.form for one in attempts for edit in one.mutation.edits}
    first, second, *_ = {one.form: one for one in attempts if one.form}.values()
    said = watch.forms_moved([first] * 4, [first, *[second] * 3])
    assert re.search(rf"{first.form}\W+100%\W+25%", said) and re.search(rf"{second.form}\W+0%\W+75%", said)
