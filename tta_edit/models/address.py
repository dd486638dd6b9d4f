"""A reader's address, as a function's name or a URL, and keeping an endpoint's key secret."""

import os
import re
from pathlib import Path
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from tta_edit.errors import InputError

KEY_VARIABLE = "OPENAI_API_KEY"
#: A shorter key, such as vLLM's "EMPTY", is a placeholder, and may be a word of an answer.
_SHORTEST_KEY = 8
_NAMES_A_KEY = re.compile(r"(?i)key|token|secret|passw|auth|credential|^(?:sig|signature|code)$")
_DOTTED = r"[^\W\d]\w*(?:\.[^\W\d]\w*)*"


def names_function(name: str) -> bool:
    """Whether it is MODULE:FUNCTION or FILE.py:FUNCTION. A folder of that name, such as "C:model", wins."""
    return bool(re.fullmatch(rf"(?:{_DOTTED}|.+\.py):{_DOTTED}", name)) and not Path(name).exists()


def is_url(name: str) -> bool:
    """Whether it starts with a scheme. One letter is a Windows drive."""
    return bool(re.match(r"\s*[A-Za-z][\w+.-]+://", name))


class Address:
    """An endpoint's checked URL and key. No message quotes the URL, since a key may be in it."""

    def __init__(self, url: str) -> None:
        self.key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self.key.isascii() and self.key.isprintable()):
            raise InputError(f"{KEY_VARIABLE} holds a character that no key has: set it again")
        try:
            parts = urlsplit(url.strip())
            is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_sound = False
        if not is_sound or not url.strip().isprintable():
            raise InputError("a reader's URL is malformed: write it as http://localhost:8000/v1")
        self.query = dict(parse_qsl(parts.query))
        holds_key = len(self.key) >= _SHORTEST_KEY and self.key in unquote(url)
        # The HTTP client would log it.
        if holds_key or "@" in parts.netloc or any(map(_NAMES_A_KEY.search, self.query)):
            raise InputError(f"a reader's URL holds a key or a password: put that in {KEY_VARIABLE} alone")
        self.host, self.model = parts.netloc, unquote(parts.fragment)
        self.base = f"{parts.scheme}://{self.host}{parts.path.rstrip('/').removesuffix('/chat/completions')}"
        # A gateway may have a token of its own in the path.
        secrets = [self.key, *self.query.values(), *(x for x in parts.path.split("/") if len(x) >= 16)]
        spellings = [spelling for x in secrets if x for spelling in (x, quote(x, safe=""))]
        #: Some servers echo only the two ends of a key, so any six characters of it count.
        self._secret_parts = {x[at : at + 6] for x in spellings for at in range(max(len(x) - 5, 1))}

    def without_key(self, reply: str) -> str:
        return reply.replace(self.key, "***") if len(self.key) >= _SHORTEST_KEY else reply

    def quote(self, error: object) -> str:
        """Put a server's error on one line in brackets, masking each word that has a part of a secret."""
        said = error.get("message") or error.get("detail") or error if isinstance(error, dict) else error
        words = str(said)[:2000].split()
        line = " ".join("***" if any(part in word for part in self._secret_parts) else word for word in words)
        return f" ({''.join(filter(str.isprintable, line))[:200]})" if said else ""
