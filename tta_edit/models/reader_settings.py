"""How a reader reads. Kept apart from the model so that `--help` loads no torch."""

import json
import math
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, get_args

from tta_edit.errors import InputError

DEFAULT_READERS = ("deepset/tinyroberta-squad2", "distilbert/distilbert-base-uncased-distilled-squad")

Abstain = Literal["auto", "always-allowed", "never"]
Precision = Literal["auto", "fp32", "bf16"]


@dataclass(frozen=True)
class ReaderSettings:
    """The settings for reading with a model.

    Each is also a flag: `longest_answer` is `--longest-answer`.

    Args:
        window: Tokens in a window, the question included; or the model's limit, if that is less.
        stride: Tokens that neighbouring windows share.
        longest_answer: Tokens in the longest answer.
        abstain: Whether it may give no answer: "always-allowed", "never", or "auto", which tries it on
            unanswerable questions.
        abstain_threshold: It abstains when "no answer" outscores the best span by more than this many logits.
        precision: "fp32", "bf16", or "auto", which is 16-bit where the processor has it.
        batch_tokens: Tokens in a batch, padding included.
        prompt: For a generative reader, a text with {context} and {question}, or a file with one.
        longest_reply: Tokens that a generative model may write.
    """

    window: int = field(
        default=384,
        metadata={
            "help": "Tokens in a window, the question included; or the model's limit, if that is less."
        },
    )
    stride: int = field(default=128, metadata={"help": "Tokens that neighbouring windows share."})
    longest_answer: int = field(default=30, metadata={"help": "Tokens in the longest answer."})
    abstain: Abstain = field(
        default="auto",
        metadata={"help": "Whether a reader may give no answer. 'auto' tries it on unanswerable questions."},
    )
    abstain_threshold: float = field(
        default=0.0,
        metadata={"help": "Abstain when no answer outscores the best span by more than this many logits."},
    )
    precision: Precision = field(
        default="auto",
        metadata={"help": "The readers' precision. 'auto' is 16-bit where the processor has it."},
    )
    batch_tokens: int = field(default=2048, metadata={"help": "Tokens in a batch, padding included."})
    # The repr is in an extractive reader's cache key, and these two are nothing to such a reader.
    prompt: str | None = field(
        default=None,
        repr=False,
        metadata={
            "help": "For a generative reader: a text with {context} and {question}, or a file with one.",
            "metavar": "TEXT|FILE",
        },
    )
    longest_reply: int = field(
        default=64, repr=False, metadata={"help": "Tokens that a generative model may write."}
    )

    _LEAST: ClassVar = {"window": 16, "stride": 0, "longest_answer": 1, "batch_tokens": 1, "longest_reply": 1}

    def __post_init__(self) -> None:
        for name, least in self._LEAST.items():
            value = getattr(self, name)
            if not isinstance(value, int) or value < least:
                raise InputError(f"the reader's {name} is {value!r}: give a whole number, {least} or more")
        if self.stride >= self.window:
            raise InputError(
                f"the reader's stride is {self.stride}: give less than its window, {self.window}"
            )
        if not isinstance(self.abstain_threshold, int | float) or math.isnan(self.abstain_threshold):
            raise InputError(f"the reader's abstain_threshold is {self.abstain_threshold!r}: give a number")
        for name, choices in (("abstain", get_args(Abstain)), ("precision", get_args(Precision))):
            if (value := getattr(self, name)) not in choices:
                raise InputError(f"the reader's {name} is {value!r}: give one of {', '.join(choices)}")


@dataclass(frozen=True, repr=False)
class EndpointSettings:
    """What is asked of an endpoint, and how. `AnyReaderSettings` checks the values."""

    model: list[str] | None = field(
        default=None,
        metadata={"help": "The model to ask at an endpoint. URL#NAME names each one's.", "metavar": "NAME"},
    )
    request: str | None = field(
        default=None,
        metadata={
            "help": """More fields for each request to an endpoint, such as '{"max_tokens": 50}'.""",
            "metavar": "JSON",
        },
    )
    concurrency: int = field(default=8, metadata={"help": "Requests to an endpoint at a time."})
    retries: int = field(default=5, metadata={"help": "How often a failed request is sent again."})
    timeout: float = field(default=120.0, metadata={"help": "Seconds to wait for an endpoint's reply."})


@dataclass(frozen=True, repr=False)
class AnyReaderSettings(EndpointSettings, ReaderSettings):
    """`ReaderSettings`, with an endpoint's settings too.

    Args:
        model: The model to ask at an endpoint. A reader given as URL#NAME names its own.
        request: More fields for each request, as a dict or JSON, such as `{"max_tokens": 50}`.
        concurrency: How many requests are sent at a time.
        retries: How often a failed request is sent again.
        timeout: Seconds to wait for a reply.
        cache: The file where an endpoint's answers are kept, or "none". By default
            ~/.cache/tta-edit/answers.sqlite.
    """

    cache: str | None = field(
        default=None,
        metadata={
            "help": "Where an endpoint's answers are kept.  [default: ~/.cache/tta-edit/answers.sqlite]",
            "metavar": "FILE|none",
        },
    )

    _LEAST: ClassVar = ReaderSettings._LEAST | {"concurrency": 1, "retries": 0}

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.timeout, int | float) or not 0 < self.timeout < math.inf:
            raise InputError(f"the reader's timeout is {self.timeout!r}: give a number of seconds above 0")

    @property
    def only_model(self) -> str:
        """In Python, `model` may be a plain name."""
        names = [self.model] if isinstance(self.model, str) else self.model or []
        if len(set(names)) != 1:
            raise InputError("an endpoint needs one model: give --model once, or each reader as URL#MODEL")
        return names[0]

    @property
    def request_fields(self) -> dict[str, Any]:
        """In Python, `request` may be a dict."""
        try:
            fields = json.loads(self.request) if isinstance(self.request, str) else self.request or {}
        except ValueError:
            fields = None
        if not isinstance(fields, dict):
            raise InputError("""--request is no JSON object: write it as '{"max_tokens": 50}'""")
        return fields
