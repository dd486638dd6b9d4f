"""An endpoint as a reader: a real server, and a mock for the faults. Both are started here, on loopback."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
import traceback

import pytest
from huggingface_hub import snapshot_download
from mock_endpoint import completion, serving
from typer.testing import CliRunner

import tta_edit
from tta_edit import InputError
from tta_edit.cli import app
from tta_edit.models.endpoint import EndpointReader
from tta_edit.models.protocol import Item

KEY = "sk-made-up-for-this-test-7f3a9c"
ROWS = [
    {
        "id": f"q{n}",
        "context": f"The mill opened in {1850 + n}.",
        "question": "When?",
        "answer": str(1850 + n),
    }
    for n in range(6)
]


@pytest.fixture(autouse=True)
def environment(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def server():
    with serving() as mock:
        yield mock


def evaluate(url, **settings):
    return tta_edit.evaluate(ROWS, url, **{"model": "mock", "retries": 0} | settings)


def contains(result):
    return result.scores[0]["overall"]["clean"]["contains"]


def years(server):
    return sorted(request["year"] for request in server.seen)


def test_transformers_serve_needs_no_key(monkeypatch, tmp_path):
    monkeypatch.delenv("OPENAI_API_KEY")
    monkeypatch.delenv("XDG_CACHE_HOME")
    model = snapshot_download(
        "HuggingFaceTB/SmolLM2-135M-Instruct", allow_patterns=["*.json", "*.safetensors"]
    )
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", model, "--port", str(port)]
    command += ["--host", "127.0.0.1", "--device", "cpu", "--dtype", "float32"]
    with (tmp_path / "log").open("w") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log, env=os.environ | {"HF_HUB_OFFLINE": "1"})
    try:
        deadline = time.monotonic() + 600
        while "Uvicorn running" not in (said := (tmp_path / "log").read_text()):
            assert process.poll() is None and time.monotonic() < deadline, said
            time.sleep(0.2)
        rows = [row | {"question": "When did the mill open?"} for row in ROWS[:2]]
        settings = {"model": model, "abstain": "never", "request": {"max_tokens": 14}, "cache": "none"}
        assert contains(tta_edit.evaluate(rows, f"http://127.0.0.1:{port}/v1", **settings))[::3] == (100, 2)
    finally:
        process.kill()
        process.wait()


def test_requests_run_side_by_side(server):
    together = threading.Barrier(3, timeout=60)
    server.respond = lambda year: completion(str(together.wait()))
    assert len(EndpointReader(f"{server.url}#mock").read([Item("?", x["context"]) for x in ROWS])) == 6


def test_a_request_is_as_the_flags_say(server):
    url = f"{server.url}/chat/completions?api-version=2#llama3:8b"
    request = '{"temperature": null, "max_tokens": 9}'
    result = evaluate(url, model=None, request=request, prompt="{question}|{context}")
    assert result.names == [f"llama3:8b at 127.0.0.1:{server.server_port}"]
    assert min(server.seen, key=lambda request: request["year"]) == {
        "year": 1850,
        "key": f"Bearer {KEY}",
        "path": "/v1/chat/completions?api-version=2",
        "model": "llama3:8b",
        "messages": [{"role": "user", "content": "When?|The mill opened in 1850."}],
        "max_tokens": 9,
    }


def test_the_client_retries(server):
    server.respond = lambda year: (429, {}) if years(server).count(year) == 1 else None
    assert contains(evaluate(server.url, retries=1))[::3] == (100, 6)


def test_a_failed_run_scores_nothing_and_pays_for_nothing_twice(server, tmp_path):
    server.respond = lambda year: (500, {}) if year == 1853 else None
    with pytest.raises(InputError, match="status 500.*answers so far are kept"):
        evaluate(server.url, concurrency=1)
    assert years(server) == [1850, 1851, 1852, 1853]
    server.seen, server.respond = [], lambda year: None
    assert contains(evaluate(server.url))[::3] == (100, 6)
    assert years(server) == [1853, 1854, 1855]
    assert (tmp_path / "tta-edit/answers.sqlite").stat().st_mode & 0o077 == 0
    for other in ({"cache": "none"}, {"model": "other"}, {"abstain": "never"}, {"request": {"seed": 1}}):
        server.seen = []
        evaluate(server.url, **other)
        assert len(server.seen) == 6


def test_ctrl_c_keeps_the_answers_that_were_under_way(server):
    def respond(year):
        if year == 1852:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    server.respond, handler = respond, signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            evaluate(server.url, concurrency=2)
    finally:
        signal.signal(signal.SIGINT, handler)
    assert contains(evaluate(server.url))[::3] == (100, 6) and len(server.seen) == 6


def test_an_answer_is_stored_before_the_next_is_asked_for(server):
    items, stored = [Item("When?", row["context"]) for row in ROWS[:2]], []

    def respond(year):
        if year == 1851:  # Another run starts while this one hangs.
            stored.extend(EndpointReader(f"{server.url}#mock").read(items[:1]))

    server.respond = respond
    evaluate(server.url, concurrency=1)
    assert stored and years(server).count(1850) == 1


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ((400, {"error": {"message": "too long"}}), "status 400 (too long)"),
        (completion(None, "length"), "ended before any answer"),
        (completion("<think>The mill", "length"), "ended before any answer"),
        (completion("", "content_filter"), "content filter"),
    ],
)
def test_a_rejected_request_is_left_out_and_named(reply, reason, server):
    server.respond = lambda year: reply if year == 1852 else None
    for result in (evaluate(server.url), evaluate(server.url)):
        assert contains(result)[::3] == (100, 5)
        assert result.left_out[0].ids == ["q2"] and reason in result.left_out[0].reason
    assert len(server.seen) == (6 if reply[0] == 200 else 7)  # What was paid for is not sent again.


def test_a_server_that_rejects_everything_stops_the_run_before_any_editing(server):
    server.respond = lambda year: (400, {"error": {"message": "no temperature here"}})
    rows = [ROWS[0] | {"id": str(n), "question": f"When, {n}?"} for n in range(20)]
    with pytest.raises(InputError, match="answered no request.*no temperature here"):
        tta_edit.evaluate(rows, f"{server.url}#mock", lambda: pytest.fail("it loaded the adversary"))
    assert len(server.seen) == 8


def test_thoughts_are_no_part_of_the_answer_and_a_refusal_is_none(server):
    replies = {1850: completion("<think>1999?</think> 1850"), 1851: completion(None, refusal="No.")}
    server.respond = replies.get
    assert list(evaluate(server.url).to_pandas().answer[:2]) == ["1850", ""]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((401, {"error": {"message": f"Wrong key {KEY[:5]}***{KEY[-4:]}"}}), "OPENAI_API_KEY"),
        ((404, {"detail": f"no route for Bearer {KEY[:12]}..."}), "ends in /v1"),
        ((400, {"error": {"message": f"bad\n{KEY}"}}), "status 400"),
        ((502, f"<html>\x1b[2J{KEY}</html>"), "status 502"),
        ((200, f"<html>{KEY}</html>"), "no chat completion"),
        ((200, {"choices": []}), "no chat completion"),
    ],
)
def test_a_fault_is_one_line_without_the_key(reply, cause, server):
    server.respond = lambda year: reply
    with pytest.raises(InputError, match=cause) as caught:
        evaluate(server.url)
    shown = "".join(traceback.format_exception(caught.value))
    assert str(caught.value).isprintable() and KEY[:5] not in shown and KEY[-4:] not in shown


def test_a_key_in_a_reply_reaches_no_file_and_no_screen(server, tmp_path):
    server.respond = lambda year: completion(f"{year}, says {KEY}")
    (tmp_path / "data.jsonl").write_text("\n".join(map(json.dumps, ROWS)))
    command = ["evaluate", str(tmp_path / "data.jsonl"), "--reader", server.url, "--model", "mock", "--json"]
    result = CliRunner().invoke(app, [*command, "--rows", str(tmp_path / "rows.csv")])
    assert result.exit_code == 0 and "1850, says ***" in (tmp_path / "rows.csv").read_text()
    files = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    assert len(files) == 3 and not any(KEY.encode() in text for text in [result.output.encode(), *files])


@pytest.mark.parametrize(
    "url", ["http://me:hunter2@{}/v1", "http://{}/v1?api_key=hunter2", f"http://{{}}/{KEY}"]
)
def test_a_key_in_the_url_is_refused_unquoted(url, server):
    with pytest.raises(InputError, match="holds a key") as caught:
        evaluate(url.format(f"127.0.0.1:{server.server_port}"))
    assert "hunter2" not in str(caught.value) and KEY not in str(caught.value) and not server.seen


def test_a_server_that_is_silent_or_hangs_up_is_a_failure(server):
    release = threading.Event()
    server.respond = lambda year: release.wait(60) and None
    with pytest.raises(InputError, match="raise --timeout"):
        evaluate(server.url, timeout=0.05)
    release.set()
    server.respond = lambda year: 1 / 0
    server.handle_error = lambda *_: None
    with pytest.raises(InputError, match="cannot connect"):
        evaluate(server.url)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"model": None}, "needs one model"),
        ({"model": ["a", "b"]}, "URL#MODEL"),
        ({"request": "max_tokens=5"}, "no JSON object"),
        ({"concurrency": 0}, "1 or more"),
    ],
)
def test_a_bad_setting_sends_nothing(settings, cause, server):
    with pytest.raises(InputError, match=cause):
        evaluate(server.url, **settings)
    assert not server.seen


def test_without_the_extra_the_cure_is_named(server, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    with pytest.raises(InputError, match=r"tta-edit\[openai\]"):
        evaluate(server.url)
