"""What a reader that writes its answers is asked, and how a refusal is told from an answer."""

import re
from pathlib import Path

from tta_edit.errors import InputError
from tta_edit.models.protocol import Item

NO_ANSWER = "unanswerable"
_TASK = "{context}\n\nAnswer the question with a few words from the text above."
ANSWERING_PROMPT = _TASK + "\n\nQuestion: {question}"
ABSTAINING_PROMPT = _TASK + f' If the text does not say, reply "{NO_ANSWER}".' + "\n\nQuestion: {question}"

_FIELD = re.compile(r"\{(context|question)\}")
_SOURCE = r"(?:text|passage|context|paragraph|article|document|excerpt|information|source)s?"
_TOLD = r"(?:mentioned|stated|specified|provided|given|found|available|included|addressed|answerable)"
_SURELY = r"(?:\w+ly )?"
_REFUSAL = re.compile(
    "|".join(
        (
            r"^(?:answer: )?(?:unknown|none|null|n/a|no idea|not (?:sure|known|applicable))\W*$",
            r"\bunanswerable\b|\bno[ _-]answer\b|^(?:i'm |i am )?sorry\b",
            rf"^not {_SURELY}{_TOLD}\b",
            rf"\b(?:answer|it|this|that|{_SOURCE}) (?:is|was) not {_SURELY}{_TOLD}\W*$",
            rf"\bnot {_SURELY}(?:{_TOLD} )?(?:anywhere )?(?:in|by) (?:the|this) (?:\w+ )?{_SOURCE}\b",
            r"\bi (?:do not|can ?not|could not|am not|am unable to) (?:\w+ ){0,2}"
            r"(?:know|answer|find|tell|say|determine|sure|see|have|help|provide)\b",
            r"\b(?:can ?not be|(?:impossible|not possible|unable) to) (?:answer|determine|tell\b)",
            rf"\b{_SOURCE} (?:\w+ ){{0,2}}(?:do|does|did) not {_SURELY}"
            r"(?:say|state|mention|specify|provide|contain|give|include|answer|indicate|tell|discuss)\b",
            r"\b(?:no|not enough|insufficient) (?:\w+ )?(?:information|mention)\b",
        )
    )
)
#: Where a reply may turn from its answer to a remark, or from a remark to its answer.
_TURN = re.compile(r"(?<=[.;!?])\s|,? \b(?:but|although|though|however)\b")
_GUESS = re.compile(r"\b(?:answer is|probably|likely|presumably|i think|i believe|my guess)\b(?! not)")
_APOLOGY = re.compile(r"^(?:i'm |i am )?(?:sorry|afraid)\W+(?:but )?(?=\w)")


def load_prompt(prompt: str) -> str:
    """The prompt itself, or the one in the file that it names."""
    if not _FIELD.search(prompt) and len(prompt) < 256 and Path(prompt).is_file():
        try:
            prompt = Path(prompt).read_text("utf-8-sig").strip()
        except UnicodeError:
            raise InputError(f"{prompt}: it is not UTF-8 text: save it as UTF-8") from None
    if len(set(_FIELD.findall(prompt))) < 2:
        raise InputError("the prompt must hold {context} and {question}: give such a text or file")
    return prompt


def filled(prompt: str, item: Item) -> str:
    """Other braces, in the prompt or in the texts, stay as they are."""
    text = _FIELD.sub(lambda field: getattr(item, field[1]).strip(), prompt)
    return text.encode(errors="replace").decode()  # Nothing takes half a surrogate pair.


def without_thoughts(reply: str) -> str | None:
    """What a reasoning model says once it has thought, or None if it was cut off before that."""
    said = reply.rpartition("</think>")[2].strip()
    return None if said.startswith("<think>") else said


def is_refusal(reply: str) -> bool:
    """Whether it opens by saying that there is no answer, and goes on to no guess."""
    plain = " ".join(reply.lower().replace("’", "'").split()).strip("*_\"'`[<( ")
    plain = plain.replace("can't", "cannot").replace("n't", " not").replace("i'm ", "i am ")
    opening, *rest = _TURN.split(_APOLOGY.sub("", plain))
    return bool(_REFUSAL.search(opening)) and not any(
        _GUESS.search(part) and not _REFUSAL.search(part) for part in rest
    )
