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
#: If it rejects this many before it answers any, the fault is not in the questions.
TRIAL_REQUESTS = 8
#: The server rejects this request, such as for its length, and would again.
_REJECTED = (400, 413, 422)
_UNUSABLE = " unusable"
_CURES = {
    401: f"put a key that it accepts in {KEY_VARIABLE}",
    403: f"put a key that may use this model in {KEY_VARIABLE}",
    404: "check the model's name and the URL, which usually ends in /v1",
    429: "lower --concurrency or check your quota, then run it again",
}


class Rejected(Exception):
    """Why one request got no answer, where others may."""


class Unusable(Rejected):
    """A reply that holds no answer. It was paid for, so it is remembered as an answer is."""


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
        self._rejected: dict[Item, str] = {}
        self._told_of_cache = False

    def __repr__(self) -> str:
        return f"EndpointReader({self.name!r})"

    def read(self, items: Sequence[Item]) -> list[Reading]:
        asked = [Item(item.question, item.context, with_loss=False) for item in items]
        self._recall(self._new(asked))
        self._ask_all(self._new(asked))
        pairs = zip(items, asked, strict=True)
        if reasons := {item: self._rejected[bare] for item, bare in pairs if bare in self._rejected}:
            if not self._known and len(self._rejected) >= TRIAL_REQUESTS:
                raise InputError(f"{self.name} answered no request: {next(iter(reasons.values()))}")
            raise Unanswered(self.name, reasons)
        return [self._known[item] for item in asked]

    def _new(self, items: Sequence[Item]) -> list[Item]:
        return [x for x in dict.fromkeys(items) if x not in self._known and x not in self._rejected]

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
            unusable = cache.find(self.cache_key + _UNUSABLE, items) if cache else {}
        self._known |= found
        self._rejected |= {item: reason.text for item, reason in unusable.items()}
        if (found or unusable) and not self._told_of_cache:
            self._told_of_cache = True
            logger.warning(
                "%s: using the answers in %s. If the model has changed, pass --cache %s.",
                *(self.name, self._cache, NO_CACHE),
            )

    def _ask_all(self, items: Sequence[Item]) -> None:
        """After a failure or Ctrl-C no more is sent, and the answers that are under way are kept."""
        stop = threading.Event()

        def ask(item: Item) -> None:
            if stop.is_set():
                return
            try:
                self._ask(item)
            except BaseException:
                stop.set()
                raise

        with ThreadPoolExecutor(self.settings.concurrency) as pool:
            try:
                list(pool.map(ask, items))
            finally:
                stop.set()

    def _ask(self, item: Item) -> None:
        try:
            self._known[item] = Reading(self._reply(item))
            prefix, reading = self.cache_key, self._known[item]
        except Rejected as reason:
            self._rejected[item] = str(reason)
            if not isinstance(reason, Unusable):
                return
            prefix, reading = self.cache_key + _UNUSABLE, Reading(str(reason))
        with self._opened_cache() as cache:
            if cache:
                cache.keep(prefix, {item: reading})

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
            raise Unusable("the server's content filter withheld the reply: leave the question out")
        if reply is None or not (reply or declined or ending == "stop"):
            raise Unusable("the reply ended before any answer: allow it more tokens with --request")
        return self._address.without_key(reply)
