"""The answer in a written reply: apart from the model's reasoning, and only if the reply is finished."""

import re
from collections.abc import Mapping
from typing import Any

from tta_edit.models.protocol import Reading

_NAME = r"(?:\w+:)?(?:think|thinking|thoughts?|reasoning|scratchpad)"
_OPENS = rf"[<◁]\|?(?:(?:begin|start)_(?:of_)?)?{_NAME}\|?[>▷]|\[THINK\]|<\|channel\|?>(?:analysis|thought)"
_CLOSES = rf"[<◁]\|?(?:/|end_(?:of_)?){_NAME}\|?[>▷]|\[/THINK\]|<\|channel\|>final<\|message\|>|<channel\|>"
_OPENING, _CLOSING = re.compile(_OPENS, re.I), re.compile(_CLOSES, re.I)
_WHOLE = re.compile(rf"(?:{_OPENS}).*?(?:{_CLOSES})", re.I | re.S)
#: How reasoning reads. Where a server's chat template is out of sight, there is no other sign of it.
_MUSING = re.compile(
    r"^\W*(?:okay|ok|alright|all right|hm+|so|first)[,.]|^\W*(?:thinking|thought) process"
    r"|\bthe (?:user|question) (?:asks|is asking|wants)|\blet(?: me|['’]s)\b|\b(?:i|we) need to\b|\bwait,",
    re.I,
)

UNFINISHED = "the reply ended before any answer"
_MORE_TOKENS = "allow it more tokens with --request"
IN_THOUGHT = f"{UNFINISHED}: {_MORE_TOKENS}"
#: OpenAI's word comes first, and then those of servers that pass on a model's own.
_FINISHED = ("stop", "eos", "eos_token", "end_turn", "stop_sequence")
_CUT = ("length", "max_tokens")
#: A prompt of fewer words fits any server's window.
_ALWAYS_FITS = 100


def without_thoughts(reply: str, opened: bool = False) -> str | None:
    """What a model says outside its thoughts, or None if one never ends.

    `opened` says that the chat template began a thought, so that the reply has only the closing tag.
    """
    if opened and not _CLOSING.search(reply):
        return None
    said = _CLOSING.split(_WHOLE.sub(" ", reply))[-1]
    return None if _OPENING.search(said) else said.strip()


def began_in_thought(reply: str) -> bool:
    """Whether it closes a thought that it did not open."""
    return bool(_CLOSING.search(_WHOLE.sub("", reply)))


def is_untagged(reply: str) -> bool:
    return not _CLOSING.search(reply)


class Unusable(Exception):
    """Why a reply is no answer, and the server's own words on it."""

    def __init__(self, reason: str, said: object = None) -> None:
        super().__init__(reason)
        self.said = said


def read_completion(completion: Any, prompt: str, request: Mapping[str, Any]) -> Reading:
    """Read a server's chat completion, or raise `Unusable` unless it finished normally and has content.

    The text keeps the tags of a thought, but not its words, which may quote the whole context.
    """
    choice, usage = completion["choices"][0], completion.get("usage") or {}
    ending = str(choice.get("finish_reason", "stop")).lower()
    if ending.startswith("content_filter"):
        raise Unusable("the server's content filter withheld the reply")
    if ending not in _FINISHED + _CUT or choice.get("error"):
        raise Unusable("the reply did not finish normally", choice.get("error") or f"finish_reason: {ending}")
    if _was_truncated(prompt, usage):
        raise Unusable("the server read only part of the context: give the model a longer window there")
    text, is_cut = _text_of(choice["message"]), ending in _CUT
    said = without_thoughts(text)
    if said is None or (is_cut and (not said or (is_untagged(text) and _MUSING.search(text)))):
        raise Unusable(IN_THOUGHT)
    if not said:
        raise Unusable("the reply has no content", choice["message"].get("refusal"))
    limit = request.get("max_completion_tokens") or request.get("max_tokens")
    if is_cut and (not limit or (usage.get("completion_tokens") or limit) < limit - 1):
        raise Unusable(f"the server cut the reply short at a limit of its own: {_MORE_TOKENS}")
    opening = "" if began_in_thought(text) else "<think>"
    return Reading(said if is_untagged(text) else f"{opening}</think>{said}", is_cut=is_cut)


def _text_of(message: Any) -> str:
    content = message.get("content") or ""
    thought = message.get("reasoning_content") or message.get("reasoning")
    if isinstance(content, list):
        thought = thought or any(part.get("type") != "text" for part in content)
        content = "".join(part["text"] for part in content if part.get("type") == "text")
    return "<think></think>" * bool(thought) + content


def _was_truncated(prompt: str, usage: Mapping[str, Any]) -> bool:
    """Whether the server counted fewer tokens than there are words, or as many as fill a usual window."""
    tokens, words = usage.get("prompt_tokens"), len(prompt.split())
    if not tokens or words < _ALWAYS_FITS:
        return False
    # Some servers leave out of the count what they had in their own cache.
    cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
    fills_window = any(tokens in (2**power - 1, 2**power) for power in range(10, 21))
    return tokens + cached < 0.9 * words or (fills_window and 3 * tokens < len(prompt))
