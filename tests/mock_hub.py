"""A mock of huggingface.co on loopback. It serves folders as repositories, to one token only."""

import hashlib
import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

TOKEN = "hush-hush"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = urlsplit(self.path).path
        self.server.seen.append(f"{self.command} {path}")
        asked = re.fullmatch(r"(?:/api/models)?/([^/]+/[^/]+)(?:/(\w+)/[^/]+)?(?:/(.+))?", path)
        name, verb, file = asked.groups() if asked else (None, None, None)
        if name == "me/gated":
            return self.reply(403, **{"X-Error-Code": "GatedRepo"})
        if name not in self.server.folders or self.headers["Authorization"] != f"Bearer {TOKEN}":
            return self.reply(401, **{"X-Error-Code": "RepoNotFound"})
        files = {one.name: one.read_bytes() for one in sorted(self.server.folders[name].iterdir())}
        commit = digest(b"".join(files.values()))
        if file is not None and file not in files:
            return self.reply(404, **{"X-Error-Code": "EntryNotFound", "X-Repo-Commit": commit})
        if verb == "resolve":
            return self.reply(200, files[file], ETag=f'"{digest(files[file])}"', **{"X-Repo-Commit": commit})
        tree = [
            {"type": "file", "path": f, "size": len(data), "oid": digest(data)} for f, data in files.items()
        ]
        info = {"id": name, "sha": commit, "siblings": [{"rfilename": f} for f in files]}
        return self.reply(200, json.dumps(tree if verb == "tree" else info).encode())

    do_HEAD = do_GET

    def reply(self, status, body=b"", **headers):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *_):
        pass


def digest(data):
    return hashlib.sha1(data).hexdigest()


@contextmanager
def serving(folders):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as mock:
        mock.seen, mock.folders = [], folders
        mock.url = f"http://127.0.0.1:{mock.server_port}"
        threading.Thread(target=mock.serve_forever, args=[0.01], daemon=True).start()
        yield mock
        mock.shutdown()
