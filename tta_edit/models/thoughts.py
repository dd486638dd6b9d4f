"""Telling what a reasoning model thinks from what it answers."""

import re

_NAME = r"(?:\w+:)?(?:think|thinking|thoughts?|reasoning|scratchpad)"
_OPENS = rf"[<◁]\|?(?:(?:begin|start)_(?:of_)?)?{_NAME}\|?[>▷]|\[THINK\]|<\|channel\|?>(?:analysis|thought)"
_CLOSES = rf"[<◁]\|?(?:/|end_(?:of_)?){_NAME}\|?[>▷]|\[/THINK\]|<\|channel\|>final<\|message\|>|<channel\|>"
_OPENING, _CLOSING = re.compile(_OPENS, re.I), re.compile(_CLOSES, re.I)
_WHOLE = re.compile(rf"(?:{_OPENS}).*?(?:{_CLOSES})", re.I | re.S)
_MUSING = re.compile(
    r"^\W*(?:okay|ok|alright|all right|hm+|so|first)[,.]|^\W*(?:thinking|thought) process"
    r"|\bthe (?:user|question) (?:asks|is asking|wants)|\blet(?: me|['’]s)\b|\b(?:i|we) need to\b|\bwait,",
    re.I,
)

UNFINISHED = "the reply ended before any answer"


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


def muses(reply: str) -> bool:
    """Whether it reads as a thought. Where the template is out of sight, there is no other sign."""
    return bool(_MUSING.search(reply))
