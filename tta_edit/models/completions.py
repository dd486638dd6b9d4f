"""Whether a server's chat completion is an answer. It must have finished normally, and have content."""

from collections.abc import Mapping
from typing import Any

from tta_edit.models import thoughts
from tta_edit.models.protocol import Reading

#: OpenAI's word comes first, and then those of servers that pass on a model's own.
_FINISHED = ("stop", "eos", "eos_token", "end_turn", "stop_sequence")
_CUT = ("length", "max_tokens")
_MORE_TOKENS = "allow it more tokens with --request"
IN_THOUGHT = f"{thoughts.UNFINISHED}: {_MORE_TOKENS}"
#: A prompt of fewer words fits any server's window.
_ALWAYS_FITS = 100


class Unusable(Exception):
    """Why a reply is no answer, and the server's own words on it."""

    def __init__(self, reason: str, said: object = None) -> None:
        super().__init__(reason)
        self.said = said


def reading_of(completion: Any, prompt: str, request: Mapping[str, Any]) -> Reading:
    """Its text keeps the tags of a thought, but not its words, which may quote the whole context."""
    choice, usage = completion["choices"][0], completion.get("usage") or {}
    ending = str(choice.get("finish_reason", "stop")).lower()
    if ending.startswith("content_filter"):
        raise Unusable("the server's content filter withheld the reply")
    if ending not in _FINISHED + _CUT or choice.get("error"):
        raise Unusable("the reply did not finish normally", choice.get("error") or f"finish_reason: {ending}")
    if _was_truncated(prompt, usage):
        raise Unusable("the server read only part of the context: give the model a longer window there")
    text, is_cut = _text_of(choice["message"]), ending in _CUT
    said = thoughts.without_thoughts(text)
    if said is None or (is_cut and (not said or (thoughts.is_untagged(text) and thoughts.muses(text)))):
        raise Unusable(IN_THOUGHT)
    if not said:
        raise Unusable("the reply has no content", choice["message"].get("refusal"))
    limit = request.get("max_completion_tokens") or request.get("max_tokens")
    if is_cut and (not limit or (usage.get("completion_tokens") or limit) < limit - 1):
        raise Unusable(f"the server cut the reply short at a limit of its own: {_MORE_TOKENS}")
    opening = "" if thoughts.began_in_thought(text) else "<think>"
    return Reading(said if thoughts.is_untagged(text) else f"{opening}</think>{said}", is_cut=is_cut)


def _text_of(message: Any) -> str:
    content = message.get("content") or ""
    thought = message.get("reasoning_content") or message.get("reasoning")
    if isinstance(content, list):
        thought = thought or any(part.get("type") != "text" for part in content)
        content = "".join(part["text"] for part in content if part.get("type") == "text")
    return "<think></think>" * bool(thought) + content


def _was_truncated(prompt: str, usage: Mapping[str, Any]) -> bool:
    """The server counted fewer tokens than there are words, or just as many as fill a usual window."""
    tokens, words = usage.get("prompt_tokens"), len(prompt.split())
    if not tokens or words < _ALWAYS_FITS:
        return False
    # Some servers leave out of the count what they had in their own cache.
    cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
    fills_window = any(tokens in (2**power - 1, 2**power) for power in range(10, 21))
    return tokens + cached < 0.9 * words or (fills_window and 3 * tokens < len(prompt))
