"""An OpenAI-compatible server as a reader."""

import hashlib
import json
import logging
import os
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from tta_edit.errors import InputError
from tta_edit.models import prompts
from tta_edit.models.address import KEY_VARIABLE, Address
from tta_edit.models.cache import ReaderCache
from tta_edit.models.protocol import Item, Reading, Unanswered
from tta_edit.models.reader_settings import AnyReaderSettings

logger = logging.getLogger(__name__)

NO_CACHE = "none"
#: The server rejects this request, such as for its length, and would again.
_REJECTED = (400, 413, 422)
_CURES = {
    401: f"put a key that it accepts in {KEY_VARIABLE}",
    403: f"put a key that may use this model in {KEY_VARIABLE}",
    404: "check the model's name and the URL, which usually ends in /v1",
    429: "lower --concurrency or check your quota, then run it again",
}


class Rejected(Exception):
    """Why one request got no answer, where others may."""


def default_cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tta-edit" / "answers.sqlite"


class EndpointReader:
    def __init__(self, url: str, settings: AnyReaderSettings = AnyReaderSettings()) -> None:  # noqa: B008
        self._address, self.settings = Address(url), settings
        self.model = self._address.model or settings.only_model
        self.name = f"{self.model} at {self._address.host}"
        self.can_abstain = settings.abstain != "never"
        usual = prompts.ABSTAINING_PROMPT if self.can_abstain else prompts.ANSWERING_PROMPT
        self.prompt = usual if settings.prompt is None else prompts.load_prompt(settings.prompt)
        body = {"temperature": 0} | settings.request_fields
        self._body = {name: value for name, value in body.items() if value is not None}
        facts = [self._address.base, self._address.query, self.model, self.prompt, self._body]
        self.fingerprint = self.cache_key = hashlib.sha256(json.dumps(facts).encode()).hexdigest()
        try:
            import openai
        except ImportError:
            raise InputError("an endpoint needs the openai package: pip install 'tta-edit[openai]'") from None
        self._client = openai.OpenAI(
            base_url=self._address.base,
            default_query=self._address.query,
            api_key=self._address.key or "none",  # The client insists on one.
            max_retries=settings.retries,
            timeout=settings.timeout,
        )
        self._cache = None if settings.cache == NO_CACHE else Path(settings.cache or default_cache())
        self._known: dict[Item, Reading] = {}
        self._told_of_cache = False

    def __repr__(self) -> str:
        return f"EndpointReader({self.name!r})"

    def read(self, items: Sequence[Item]) -> list[Reading]:
        asked = [Item(item.question, item.context, with_loss=False) for item in items]
        self._recall([item for item in asked if item not in self._known])
        reasons = self._ask_all([item for item in dict.fromkeys(asked) if item not in self._known])
        if reasons and not self._known:
            raise InputError(f"{self.name} answered no request: {next(iter(reasons.values()))}")
        if reasons:
            pairs = zip(items, asked, strict=True)
            raise Unanswered(self.name, {item: reasons[bare] for item, bare in pairs if bare in reasons})
        return [self._known[item] for item in asked]

    @contextmanager
    def _opened_cache(self) -> Iterator[ReaderCache | None]:
        """A connection serves one thread."""
        if self._cache is None:
            yield None
            return
        self._cache.parent.mkdir(0o700, parents=True, exist_ok=True)
        with closing(ReaderCache(self._cache)) as cache:
            yield cache

    def _recall(self, items: Sequence[Item]) -> None:
        with self._opened_cache() as cache:
            found = cache.find(self.cache_key, items) if cache else {}
        self._known |= found
        if found and not self._told_of_cache:
            self._told_of_cache = True
            logger.warning(
                "%s: using the answers in %s. If the model has changed, pass --cache %s.",
                *(self.name, self._cache, NO_CACHE),
            )

    def _ask_all(self, items: Sequence[Item]) -> dict[Item, str]:
        """Why some were rejected. After a failure or Ctrl-C, none is sent, and those under way are kept."""
        reasons: dict[Item, str] = {}
        stop = threading.Event()

        def ask(item: Item) -> None:
            if stop.is_set():
                return
            try:
                self._known[item] = reading = Reading(self._reply(item))
                with self._opened_cache() as cache:
                    if cache:
                        cache.keep(self.cache_key, {item: reading})
            except Rejected as reason:
                reasons[item] = str(reason)
            except BaseException:
                stop.set()
                raise

        with ThreadPoolExecutor(self.settings.concurrency) as pool:
            try:
                list(pool.map(ask, items))
            finally:
                stop.set()
        return reasons

    def _reply(self, item: Item) -> str:
        import openai

        try:
            response = self._client.chat.completions.with_raw_response.create(
                model=self.model,
                messages=[{"role": "user", "content": prompts.filled(self.prompt, item)}],
                extra_body=self._body,
            )
        except openai.APIStatusError as error:
            fault = self._status_fault(error.status_code, error.body)
        except openai.APITimeoutError:
            fault = self._failure(f"no reply in {self.settings.timeout:g} s", "raise --timeout")
        except openai.APIConnectionError:
            fault = self._failure("cannot connect", "check the URL, and that the server is running")
        else:
            return self._content(response.text)
        raise fault  # Out here, so that the client's error, which may quote the key, is not chained to it.

    def _status_fault(self, status: int, body: object) -> Exception:
        said = body.get("message") or body.get("detail") or body if isinstance(body, dict) else body
        cause = f"status {status}"
        if said and status not in (401, 403):
            cause += f" ({self._address.fit_to_show(str(said))})"
        if status in _REJECTED:
            return Rejected(f"{cause}: shorten the context, or mend the request with --request")
        return self._failure(cause, _CURES.get(status, "run it again when the server is well"))

    def _failure(self, cause: str, cure: str) -> InputError:
        kept = f"; its answers so far are kept in {self._cache}" if self._cache and self._known else ""
        return InputError(f"{self.name}: {cause}: {cure}{kept}")

    def _content(self, body: str) -> str:
        try:
            choice: Any = json.loads(body)["choices"][0]
            ending, declined = choice.get("finish_reason"), choice["message"].get("refusal")
            reply = prompts.without_thoughts(choice["message"].get("content") or "")
        except (ValueError, LookupError, TypeError, AttributeError):
            raise self._failure("its reply is no chat completion", _CURES[404]) from None
        if ending == "content_filter":
            raise Rejected("the server's content filter withheld the reply: leave the question out")
        if reply is None or not (reply or declined or ending == "stop"):
            raise Rejected("the reply ended before any answer: allow it more tokens with --request")
        return self._address.without_key(reply)
