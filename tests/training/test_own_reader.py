"""A function or an endpoint as a team's reader. The endpoint is a mock, on loopback."""

import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from mock_endpoint import completion, serving
from tiny import tiny_encoder, tiny_reader

from tta_edit import Edit, InputError, train
from tta_edit.evaluation.marking import mark
from tta_edit.evaluation.predictions import Predictions
from tta_edit.kinds.code_version import function_digest
from tta_edit.labels.examples import Answer, Question
from tta_edit.models.cache import ReaderCache
from tta_edit.models.opening import FunctionReader
from tta_edit.runtime.processes import Processes
from tta_edit.training import trials
from tta_edit.training.command import main
from tta_edit.training.credit import MeteredReader, loss_changes
from tta_edit.training.trials import Trial, excerpts

ROWS = [
    {
        "context": f"The large {place} opened in {year}. Maria Keller bought it in {year + 30}.",
        "question": f"When did the {place} open?",
        "answer": str(year),
    }
    for year, place in enumerate(["mill", "library", "bridge"], 1851)
]
CONTEXT = "The mill opened in 1851."
QUESTION = Question("q", "When did the mill open?", (Answer("1851", 19),), accepted=("1851", "that spring"))
EDIT = Edit("swap", 4, 8, "factory")
TRIAL = Trial(EDIT, QUESTION, CONTEXT, excerpts(EDIT, QUESTION, CONTEXT, (0, len(CONTEXT))))


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    return str(tiny_reader(folder / "reader")), str(tiny_encoder(folder / "encoder"))


@pytest.fixture
def run(models, tmp_path):
    """Three steps are two epochs."""

    def run(reader, folder="run", **settings):
        usual = {"max_steps": 3, "batch_size": 2, "warm_start_steps": 0, "mu": 0, "encoder": models[1]}
        return train(ROWS, reader=[models[0], reader], output_dir=tmp_path / folder, **usual | settings)

    return run


def counting(asked, failing_at=()):
    def first_year(question, context):
        if len(asked) in failing_at:
            raise ConnectionError
        asked.append((question, context))
        return "".join(re.findall(r"\d{4}", context)[:1])

    return first_year


def announced(capsys):
    return [int(count) for count in re.findall(r"at most (\d+) request", capsys.readouterr().out)]


def stored(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def test_a_function_is_asked_what_was_announced_and_nothing_twice(run, capsys, monkeypatch):
    asked, failing_at, analysed, analyse = [], [5], [], trials.sampled_proposals
    with pytest.raises(ConnectionError):
        run(counting(asked, failing_at))
    monkeypatch.setattr(trials, "sampled_proposals", lambda *given: analysed.append(1) or analyse(*given))
    folder = run(counting(asked, []), resume=True)
    assert announced(capsys) == [len(asked), len(asked) - 5] and len(set(asked)) == len(asked)
    assert len(analysed) == len(ROWS)
    assert not re.search(rb"Keller|open|185\d", (folder / "losses.sqlite").read_bytes())
    assert (
        json.loads((folder / "checkpoint-3/trainer.json").read_text())["settings"]["reader"][1]
        == "first_year"
    )
    run(counting(asked, []), resume=True, max_steps=4)
    assert announced(capsys) == [0] and len(set(asked)) == len(asked)
    with pytest.raises(InputError, match="trained with reader_digests"):
        run(lambda question, context: pytest.fail("it was asked"), resume=True, max_steps=5)

    again = []
    run(counting(again, []), "none", max_steps=0)
    assert announced(capsys) == [0] and not again
    # The same code may have another model behind it.
    run(counting(again, []), "other", cache=folder / "losses.sqlite", max_steps=2)
    assert set(again) == set(asked)


def test_an_endpoint_pays_for_nothing_twice_and_leaves_no_secret(
    run, models, tmp_path, capsys, caplog, monkeypatch
):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("OPENAI_API_KEY", "sk-made-up-secret")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    settings = {"model": "mock", "retries": 0, "request": {"user": "made-up-secret"}}
    # The mock needs a year after these words, which an edit may take from the text.
    settings["prompt"] = "It opened in 1851. {context} {question}"
    with serving() as server:
        url = server.url.replace("/v1", "/a-gateway-made-up-secret/v1")
        server.respond = lambda year: (500, {}) if len(server.seen) == 6 else None
        with pytest.raises(InputError, match="status 500"):
            run(url, concurrency=1, **settings)
        del server.seen[5]
        server.respond = lambda year: None
        folder = run(url, resume=True, **settings)
        prompts = [request["messages"][0]["content"] for request in server.seen]
        assert announced(capsys) == [len(prompts), len(prompts) - 5] and len(set(prompts)) == len(prompts)

        (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, ROWS)))
        flags = ["--reader", models[0], "--reader", url, "--model", "mock", "--encoder", models[1]]
        flags += ["--request", json.dumps(settings["request"]), "--prompt", settings["prompt"]]
        flags += ["--cache", str(folder / "losses.sqlite"), "--max-steps", "1", "--warm-start-steps", "0"]
        main([str(tmp_path / "rows.jsonl"), *flags, "--batch-size", "3", "-o", str(tmp_path / "shared")])
        assert announced(capsys) == [0] and len(server.seen) == len(prompts)

        server.respond = lambda year: completion("", "content_filter") if len(server.seen) % 3 else None
        run(url, "filtered", concurrency=1, max_steps=1, **settings)
        assert "trials are left out: the server's content filter" in caplog.text
    assert (
        b"made-up-secret" not in stored(tmp_path)
        and b"It opened" not in (folder / "losses.sqlite").read_bytes()
    )
    assert not (tmp_path / "home/tta-edit/answers.sqlite").exists()


def replying(clean, edited):
    return FunctionReader(lambda question, context: clean if context == CONTEXT else edited)


@pytest.mark.parametrize(
    ("clean", "edited", "change"),
    [
        ("1851", "1712", 6),
        ("1712", "1851", -6),
        ("1851", "that spring", 0),
        ("1851", "in 1851", 2),
        ("1851", "The text does not say when that was.", 6),
        ("It first opened its doors in 1851.", "I believe that the year was 1851.", 0),
        ("It first opened its doors in 1851.", "It first opened its doors in 1712.", 6),
        ("1851", "<think>Let me see", np.nan),
    ],
)
def test_the_change_is_the_lost_f1_times_the_clip(clean, edited, change, tmp_path):
    cache = ReaderCache(tmp_path / "cache")
    reader = MeteredReader(replying(clean, edited), "run", Processes("cpu"), cache)
    assert loss_changes(reader, [TRIAL], cache, 6) == pytest.approx([change], nan_ok=True)


def test_a_function_that_was_changed_within_a_run_gets_no_earlier_scores(tmp_path):
    cache = ReaderCache(tmp_path / "cache")
    readers = (MeteredReader(replying("1851", x), "run", Processes("cpu"), cache) for x in ("1712", "1851"))
    assert [reader.drops([TRIAL])[0] for reader in readers] == [1, 0]


def test_held_out_answers_outlast_a_failure(tmp_path):
    asked, cache = [], ReaderCache(tmp_path / "cache")
    pairs = [(f"The mill opened in {year}.", QUESTION) for year in range(1851, 1855)]
    with pytest.raises(ConnectionError):
        mark(
            MeteredReader(FunctionReader(counting(asked, [2])), "run", Processes("cpu"), cache),
            pairs,
            cache=cache,
        )
    reader = MeteredReader(FunctionReader(counting(asked, [])), "run", Processes("cpu"), cache)
    assert [one.f1 for one in mark(reader, pairs, cache=cache)] == [1, 0, 0, 0] and len(asked) == 4


def test_of_two_processes_that_need_a_request_at_once_one_makes_it(tmp_path):
    asked, given, together = [], [None, None], threading.Barrier(2, timeout=60)

    def process(index):
        def gather(value):
            given[index] = value
            together.wait()
            values = list(given)
            together.wait()
            return values

        processes = SimpleNamespace(index=index, gather=gather, wait=together.wait)
        reader = MeteredReader(
            FunctionReader(counting(asked)), "run", processes, ReaderCache(tmp_path / "cache")
        )
        return list(reader.drops([TRIAL]))

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(process, range(2))) == [[0], [0]]
    assert len(asked) == 2


def test_a_digest_goes_by_code_and_constants_and_not_by_use():
    def made(prompt="Be brief.", helper="text.lower()"):
        names = {"__name__": "mine", "PROMPT": prompt, "calls": 0}
        source = "def answer(question, context):\n global calls; calls += 1; return clean(PROMPT + context)"
        exec(f"def clean(text): return {helper}\n{source}", names)
        return names["answer"]

    class Client:
        def __init__(self, model):
            self.model = model

        def __call__(self, question, context):
            return self.model

    used = made()
    used("When?", CONTEXT)
    assert function_digest(used) == function_digest(made())
    others = [made(), made("Be wordy."), made(helper="text.upper()"), replying("a", "b").answer]
    others += [replying("a", "c").answer, partial(used, "a"), partial(used, "b"), Client("a"), Client("b")]
    assert len(set(map(function_digest, others))) == len(others)


def test_readers_that_cannot_serve_are_refused(run, models, tmp_path):
    for reader in (counting([]), "json:loads", "http://127.0.0.1/v1#never-asked"):
        with pytest.raises(InputError, match="--co-train changes the readers' weights"):
            run(reader, co_train=True, mu=1)
    (file := tmp_path / "predictions.json").write_text('{"q": "1851"}')
    for reader in (file, Predictions(file)):
        with pytest.raises(InputError, match="predictions, cannot answer"):
            run(reader)
    with pytest.raises(InputError, match="--model names an endpoint's model"):
        run(counting([]), model="llama")
