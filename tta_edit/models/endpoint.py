"""An OpenAI-compatible server as a reader."""

import hashlib
import json
import logging
import os
import re
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, TypeVar

from tta_edit.errors import InputError
from tta_edit.models import replies
from tta_edit.models.address import KEY_VARIABLE, Address
from tta_edit.models.cache import ReaderCache
from tta_edit.models.protocol import Item, Reading, Unanswered
from tta_edit.models.reader_settings import AnyReaderSettings, default_prompt, fill_prompt

logger = logging.getLogger(__name__)
T = TypeVar("T")

NO_CACHE = "none"
#: If a server rejects this many before it answers any, the fault is not in the questions.
TRIAL_REQUESTS = 8
#: The fault may lie in this one request, such as in its length.
_REJECTED = (400, 413, 422)
_ABOUT_THE_ACCOUNT = re.compile(r"(?i)credit|quota|billing|balance|budget (?:has been )?exceeded|api.key")
_CURES = {
    401: f"put a key that it accepts in {KEY_VARIABLE}",
    403: f"put a key that may use this model in {KEY_VARIABLE}",
    404: "check the model's name and the URL, which usually ends in /v1",
    429: "lower --concurrency or check your quota, then run it again",
}


class Rejected(Exception):
    """The server turned one request down, and may take others."""


def default_cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tta-edit" / "answers.sqlite"


def side_by_side(ask: Callable[[T], None], requests: Sequence[T], threads: int) -> None:
    """Ask in threads. After a failure or Ctrl-C no more is sent, and the requests under way finish."""
    stop = threading.Event()

    def unless_stopped(request: T) -> None:
        try:
            if not stop.is_set():
                ask(request)
        except BaseException:
            stop.set()
            raise

    with ThreadPoolExecutor(threads) as pool:
        try:
            list(pool.map(unless_stopped, requests))
        finally:
            stop.set()


def _restore_status(response: Any) -> None:
    """Some gateways send an error with status 200. Under its own status, the client tries it again."""
    if response.status_code == 200:
        with suppress(ValueError, AttributeError):
            body = json.loads(response.read())
            if (error := body.get("error")) and not body.get("choices"):
                code = str(error.get("code")) if isinstance(error, dict) else ""
                response.status_code = int(code) if re.fullmatch(r"[45]\d\d", code) else 502


class EndpointReader:
    """Asks each question as one chat completion. The `openai` client does the retries and time-outs."""

    has_loss = False

    def __init__(self, url: str, settings: AnyReaderSettings = AnyReaderSettings()) -> None:  # noqa: B008
        self._address, self.settings = Address(url), settings
        self.model = self._address.model or settings.only_model
        self.name = f"{self.model} at {self._address.host}"
        self.can_abstain = settings.abstain != "never"
        self.prompt = settings.own_prompt() or default_prompt(self.can_abstain)
        facts = [self._address.base, self._address.query, self.model, self.prompt, settings.request_fields]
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
            http_client=openai.DefaultHttpxClient(event_hooks={"response": [_restore_status]}),
        )
        self._cache = None if settings.cache == NO_CACHE else Path(settings.cache or default_cache())
        #: The replies keep their reasoning tags, which show whether the server's chat template opens one.
        self._known: dict[Item, Reading] = {}
        self._failed: dict[Item, str] = {}
        self._starts_in_thought = self._told_of_cache = False

    def read(self, items: Sequence[Item]) -> list[Reading]:
        requests = {item: Item(item.question, item.context, with_loss=False) for item in items}
        new = [x for x in dict.fromkeys(requests.values()) if x not in self._known and x not in self._failed]
        with closing(ReaderCache(self._cache)) as cache:
            self._recall(new, cache)
            self._ask_all([request for request in new if request not in self._known], cache)
        for request in requests.values():
            if request in self._known and self._is_cut_thought(self._known[request]):
                self._failed[request] = replies.IN_THOUGHT
        if reasons := {item: self._failed[x] for item, x in requests.items() if x in self._failed}:
            if not self._known and len(self._failed) >= TRIAL_REQUESTS:
                raise InputError(f"{self.name} answered no request: {next(iter(reasons.values()))}")
            raise Unanswered(self.name, reasons)
        readings = (self._known[requests[item]] for item in items)
        return [one._replace(text=replies.without_thoughts(one.text) or "") for one in readings]

    def _remember(self, readings: dict[Item, Reading]) -> None:
        self._known.update(readings)
        if any(replies.began_in_thought(one.text) for one in readings.values()):
            self._starts_in_thought = True

    def _is_cut_thought(self, reading: Reading) -> bool:
        return reading.is_cut and self._starts_in_thought and replies.is_untagged(reading.text)

    def _recall(self, items: Sequence[Item], cache: ReaderCache) -> None:
        found = cache.find(self.cache_key, items)
        self._remember(found)
        if found and not self._told_of_cache:
            self._told_of_cache = True
            message = "%s: using the answers in %s. If the model has changed, pass --cache none."
            logger.warning(message, self.name, self._cache)

    def _ask_all(self, items: Sequence[Item], cache: ReaderCache) -> None:
        """Store each answer as it arrives, and the reason for each reply that is no answer."""
        rejected: dict[Item, str] = {}

        def ask(item: Item) -> None:
            try:
                reading = self._reply(item)
                if self._is_cut_thought(reading):
                    raise replies.Unusable(replies.IN_THOUGHT)
                self._remember({item: reading})
                cache.keep(self.cache_key, {item: reading})
            except replies.Unusable as fault:
                self._failed[item] = f"{fault}{self._address.quote(fault.said)}"
            except Rejected as fault:
                rejected[item] = f"{fault}: shorten the context, or mend the request with --request"

        side_by_side(ask, items, self.settings.concurrency)
        if rejected and self._known:
            # If it now rejects a request that it answered before, the fault is not in the questions.
            try:
                with suppress(replies.Unusable):
                    self._reply(min(self._known.copy(), key=lambda item: len(item.context)))
            except Rejected as fault:
                raise self._failure(str(fault), "it now rejects what it answered before") from None
        self._failed |= rejected

    def _reply(self, item: Item) -> Reading:
        import openai

        prompt = fill_prompt(self.prompt, context=item.context, question=item.question)
        fields = self.settings.request_fields
        try:
            response = self._client.chat.completions.with_raw_response.create(
                model=self.model, messages=[{"role": "user", "content": prompt}], extra_body=fields
            )
            reading = replies.read_completion(json.loads(response.text), prompt, fields)
            return reading._replace(text=self._address.without_key(reading.text))
        except openai.APIStatusError as error:
            fault = self._status_fault(error.status_code, error.body)
        except openai.APITimeoutError:
            fault = self._failure(f"no reply in {self.settings.timeout:g} s", "raise --timeout")
        except openai.APIConnectionError:
            fault = self._failure("cannot connect", "check the URL, and that the server is running")
        except (ValueError, LookupError, TypeError, AttributeError):
            fault = self._failure("its reply is no chat completion", _CURES[404])
        raise fault  # Out here, so that the client's error, which may quote the key, is not chained to it.

    def _status_fault(self, status: int, body: object) -> Exception:
        cause = f"status {status}{'' if status in (401, 403) else self._address.quote(body)}"
        if status == 400 and _ABOUT_THE_ACCOUNT.search(cause):
            return self._failure(cause, "see to your account, then run it again")
        if status in _REJECTED:
            return Rejected(cause)
        return self._failure(cause, _CURES.get(status, "run it again when the server is well"))

    def _failure(self, cause: str, cure: str) -> InputError:
        kept = f"; its answers so far are kept in {self._cache}" if self._cache and self._known else ""
        return InputError(f"{self.name}: {cause}: {cure}{kept}")
