"""A mock of an OpenAI-compatible server, on loopback. It answers with the year after "opened in"."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completion(content, ending="stop", **message):
    return 200, {"choices": [{"message": {"content": content, **message}, "finish_reason": ending}]}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        year = int(body["messages"][0]["content"].split("opened in ")[1][:4])
        self.server.seen.append(
            {"year": year, "key": self.headers["Authorization"], "path": self.path} | body
        )
        self.server.headers = self.headers
        status, reply = self.server.respond(year) or completion(f"It opened in {year}.")
        with suppress(OSError):
            self.send_response(status)
            self.send_header("retry-after-ms", "1")
            self.end_headers()
            self.wfile.write((reply if isinstance(reply, str) else json.dumps(reply)).encode())

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as mock:
        mock.seen, mock.respond = [], lambda year: None
        mock.url = f"http://127.0.0.1:{mock.server_port}/v1"
        threading.Thread(target=mock.serve_forever, args=[0.01], daemon=True).start()
        yield mock
        mock.shutdown()
