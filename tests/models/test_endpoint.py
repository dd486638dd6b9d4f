"""An endpoint as a reader: a real server, and a mock for the faults. Both are started here, on loopback."""

import json
import os
import signal
import socket
import sqlite3
import subprocess
import sys
import threading
import time
import traceback
from contextlib import closing
from pathlib import Path

import pytest
from huggingface_hub import snapshot_download
from mock_endpoint import completion, serving
from typer.testing import CliRunner

import tta_edit
from tta_edit import InputError
from tta_edit.cli import app
from tta_edit.models.endpoint import EndpointReader, default_cache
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
FAULTS = (Path(__file__).parents[1] / "inputs/faults/endpoint.jsonl").read_text("utf-8").splitlines()
NO_CONTENT, ERROR, IN_THOUGHT, PARTS, MARKED, UPSTREAM, FILTERED, NO_CREDIT = (
    (row["status"], row["body"]) for row in map(json.loads, FAULTS)
)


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
        (FILTERED, "content filter"),
        (NO_CONTENT, "no content"),
        (completion(" \n"), "no content"),
        (completion("<think>1852</think>"), "no content"),
        (completion(None, refusal="I will not."), "no content (I will not.)"),
        (IN_THOUGHT, "ended before any answer"),
        (completion("[THINK]1852"), "ended before any answer"),
        (ERROR, "finish_reason: error"),
        *((completion("1852", x), "not finish normally") for x in ("aborted", "tool_calls", "new", None)),
    ],
)
@pytest.mark.parametrize("request_fields", [{}, {"max_tokens": 9}])
def test_a_failure_is_left_out_named_and_asked_again(reply, reason, request_fields, server):
    server.respond = lambda year: reply if year == 1852 else None
    result = evaluate(server.url, request=request_fields)
    assert contains(result)[::3] == (100, 5)
    assert result.left_out[0].ids == ["q2"] and reason in result.left_out[0].reason
    server.seen, server.respond = [], lambda year: None
    assert contains(evaluate(server.url, request=request_fields))[::3] == (100, 6) and years(server) == [1852]


def test_only_our_own_limit_on_length_leaves_a_reply_to_score(server):
    server.respond = {1852: completion("It opened in 1852 and", "length")}.get
    for _ in range(2):
        result = evaluate(server.url, request={"max_tokens": 9})
        assert contains(result)[::3] == (100, 6) and result.to_dict()["readers"][0]["cut_short"] == 1
        assert "hit the limit on length in 1 of its replies" in repr(result)
    assert len(server.seen) == 6
    assert "a limit of its own" in evaluate(server.url).left_out[0].reason


def test_other_replies_show_that_the_template_opens_a_thought(server):
    cut = {1850: completion("The year in the text is 1850, and", "length")}
    server.respond = lambda year: cut.get(year) or completion(f"Hm.</think>{year} and", "length")
    for _ in range(2):
        result = evaluate(server.url, request={"max_tokens": 9}, concurrency=1)
        assert result.left_out[0].ids == ["q0"] and result.cut_short == [5]


def test_what_an_earlier_version_cached_is_asked_again(server, tmp_path):
    evaluate(server.url)
    with closing(sqlite3.connect(tmp_path / "tta-edit/answers.sqlite")) as database:
        database.execute("ALTER TABLE readings_v2 RENAME TO readings_v1")
    assert contains(evaluate(server.url))[::3] == (100, 6) and len(server.seen) == 12


@pytest.mark.parametrize(("tokens", "is_whole"), [(3300, True), (0, True), (2000, False), (4096, False)])
def test_a_context_that_the_server_truncated_is_left_out(tokens, is_whole, server):
    rows = [ROWS[0], ROWS[1] | {"context": "Farmers brought wheat. " * 1000 + ROWS[1]["context"]}]
    server.respond = {1851: (200, completion("1851")[1] | {"usage": {"prompt_tokens": tokens}})}.get
    result = tta_edit.evaluate(rows, f"{server.url}#mock")
    assert len(result.cases) == 1 + is_whole
    assert is_whole or "only part of the context" in result.left_out[0].reason


def test_an_error_under_status_200_is_tried_again_and_then_quoted(server):
    server.respond = lambda year: UPSTREAM if years(server).count(year) == 1 else None
    assert contains(evaluate(server.url, retries=1, cache="none"))[::3] == (100, 6)
    for reply, said in ((UPSTREAM, "Rate limit exceeded upstream"), ((200, {"error": "Busy"}), "Busy")):
        server.respond = lambda year, reply=reply: reply
        with pytest.raises(InputError, match=said):
            evaluate(server.url, retries=1)


@pytest.mark.parametrize("reply", [NO_CREDIT, (422, {"error": {"message": "The model was retired."}})])
def test_a_server_that_stops_serving_stops_the_run(reply, server):
    server.respond = lambda year: reply if len(server.seen) > 3 else None
    with pytest.raises(InputError, match=f"{reply[1]['error']['message']}.*answers so far are kept"):
        evaluate(server.url, concurrency=1)


def test_the_variables_that_the_docs_name_are_sent(server, monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", "my-org")
    monkeypatch.setenv("OPENAI_PROJECT_ID", "my-project")
    monkeypatch.setenv("OPENAI_ADMIN_KEY", "my-admin-key")
    evaluate(server.url)
    assert (server.headers["OpenAI-Organization"], server.headers["OpenAI-Project"]) == (
        "my-org",
        "my-project",
    )
    assert "my-admin-key" not in str(server.headers)


def test_a_server_that_rejects_everything_stops_the_run_before_any_editing(server):
    server.respond = lambda year: (400, {"error": {"message": "no temperature here"}})
    rows = [ROWS[0] | {"id": str(n), "question": f"When, {n}?"} for n in range(20)]
    with pytest.raises(InputError, match="answered no request.*no temperature here"):
        tta_edit.evaluate(rows, f"{server.url}#mock", lambda: pytest.fail("it loaded the adversary"))
    assert len(server.seen) == 8


@pytest.mark.parametrize(
    "reply", [completion("<think>1999?</think> 1851"), PARTS, MARKED, completion("1851", "eos_token")]
)
def test_thoughts_are_no_part_of_the_answer(reply, server):
    server.respond = lambda year: reply
    assert EndpointReader(f"{server.url}#mock").read([Item("When?", ROWS[1]["context"])])[0].text == "1851"
    assert b"1999?" not in default_cache().read_bytes()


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
