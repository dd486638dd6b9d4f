"""How a reader reads, and what it is asked. Kept apart from the models so that `--help` loads no torch."""

import json
import math
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Literal, get_args

from tta_edit.errors import InputError
from tta_edit.flags import help_from_docstring

DEFAULT_READERS = ("deepset/tinyroberta-squad2", "distilbert/distilbert-base-uncased-distilled-squad")

NO_ANSWER = "unanswerable"
_FIELD = re.compile(r"\{(context|question)\}")

Abstain = Literal["auto", "always-allowed", "never"]
Precision = Literal["auto", "fp32", "bf16"]


@help_from_docstring
@dataclass(frozen=True)
class ReaderSettings:
    """The settings for reading with a model.

    Each is also a flag: `longest_answer` is `--longest-answer`.

    Args:
        window: Tokens in a window, the question included; or the model's limit, if that is less.
        stride: Tokens that neighbouring windows share.
        longest_answer: Tokens in the longest answer.
        abstain: Whether a reader may give no answer: "always-allowed", "never", or "auto", which tries it on
            unanswerable questions.
        abstain_threshold: Abstain when "no answer" outscores the best span by more than this many logits.
        precision: The readers' precision: "fp32", "bf16", or "auto", which is 16-bit where the processor has
            it.
        batch_tokens: Tokens in a batch, padding included.
        prompt (TEXT|FILE): For a generative reader: a text with {context} and {question}, or a file with one.
        longest_reply: Tokens that a generative model may write.
    """

    window: int = 384
    stride: int = 128
    longest_answer: int = 30
    abstain: Abstain = "auto"
    abstain_threshold: float = 0.0
    precision: Precision = "auto"
    batch_tokens: int = 2048
    # The repr is in an extractive reader's cache key, and such a reader uses neither of these.
    prompt: str | None = field(default=None, repr=False)
    longest_reply: int = field(default=64, repr=False)

    _LEAST: ClassVar = {"window": 16, "stride": 0, "longest_answer": 1, "batch_tokens": 1, "longest_reply": 1}

    def __post_init__(self) -> None:
        for name, least in self._LEAST.items():
            value = getattr(self, name)
            self._require(name, isinstance(value, int) and value >= least, f"a whole number, {least} or more")
        self._require("stride", self.stride < self.window, f"less than its window, {self.window}")
        self._require("abstain_threshold", _is_number(self.abstain_threshold), "a number")
        for name, choices in (("abstain", get_args(Abstain)), ("precision", get_args(Precision))):
            self._require(name, getattr(self, name) in choices, f"one of {', '.join(choices)}")

    def own_prompt(self) -> str | None:
        """Return the user's prompt if there is one, reading it from the file if it names one."""
        prompt = self.prompt
        if prompt and not _FIELD.search(prompt) and len(prompt) < 256 and Path(prompt).is_file():
            try:
                prompt = Path(prompt).read_text("utf-8-sig").strip()
            except UnicodeError:
                raise InputError(f"{prompt}: it is not UTF-8 text: save it as UTF-8") from None
        if prompt is not None and len(set(_FIELD.findall(prompt))) < 2:
            raise InputError("the prompt must hold {context} and {question}: give such a text or file")
        return prompt

    def _require(self, name: str, is_valid: bool, wanted: str) -> None:
        if not is_valid:
            raise InputError(f"the reader's {name} is {getattr(self, name)!r}: give {wanted}")


@help_from_docstring
@dataclass(frozen=True, repr=False)
class EndpointSettings:
    """What is asked of an endpoint, and how. `AnyReaderSettings` checks the values.

    Args:
        model (NAME): The model to ask at an endpoint. A reader given as URL#NAME names its own.
        request (JSON): More fields for each request to an endpoint, such as '{"max_tokens": 50}'.
        concurrency: How many requests are sent to an endpoint at a time.
        retries: How often a failed request is sent again.
        timeout: Seconds to wait for an endpoint's reply.
    """

    model: list[str] | None = None
    request: str | None = None
    concurrency: int = 8
    retries: int = 5
    timeout: float = 120.0


@help_from_docstring
@dataclass(frozen=True, repr=False)
class AnyReaderSettings(EndpointSettings, ReaderSettings):
    """`ReaderSettings`, with an endpoint's settings too.

    It takes the arguments of `ReaderSettings` and `EndpointSettings`. In Python, `model` may be a plain name,
    and `request` a dict.

    Args:
        cache (FILE|none): Where an endpoint's answers are kept. By default ~/.cache/tta-edit/answers.sqlite.
    """

    cache: str | None = None

    _LEAST: ClassVar = ReaderSettings._LEAST | {"concurrency": 1, "retries": 0}

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require("timeout", _is_number(self.timeout) and 0 < self.timeout < math.inf, "seconds above 0")

    @property
    def only_model(self) -> str:
        names = [self.model] if isinstance(self.model, str) else self.model or []
        if len(set(names)) != 1:
            raise InputError("an endpoint needs one model: give --model once, or each reader as URL#MODEL")
        return names[0]

    @property
    def request_fields(self) -> dict[str, Any]:
        """The fields that each request has besides its model and its message. A `null` removes one."""
        try:
            given = json.loads(self.request) if isinstance(self.request, str) else self.request or {}
            return {name: value for name, value in ({"temperature": 0} | given).items() if value is not None}
        except (ValueError, TypeError):
            raise InputError("""--request is no JSON object: write it as '{"max_tokens": 50}'""") from None


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not math.isnan(value)


def default_prompt(can_abstain: bool) -> str:
    """The prompt for a reader that writes its answers. It mentions abstaining only to one that can."""
    task = "Answer the question with a few words from the text above."
    if can_abstain:
        task += f' If the text does not say, reply "{NO_ANSWER}".'
    return "{context}\n\n" + task + "\n\nQuestion: {question}"


def fill_prompt(prompt: str, **texts: str) -> str:
    """Put the `context` and the `question` in. Other braces, in the prompt or the texts, stay as they are."""
    text = _FIELD.sub(lambda found: texts[found[1]].strip(), prompt)
    return text.encode(errors="replace").decode()  # No tokenizer or server takes half a surrogate pair.
