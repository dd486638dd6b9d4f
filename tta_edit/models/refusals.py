"""Whether a reply says that there is no answer.

A refusal denies that something is told or known, and its subject is the text, the answer or the reader.
"""

import re

from tta_edit.english.terms import terms_of

SOURCE = (
    r"(?:text|passage|context|paragraph|article|document(?:ation)?|doc|excerpt|extract|snippet|information"
    r"|source|material|content|data|knowledge(?: base)?|result|sentence|story|review|author)s?"
)
_TELLS = (
    r"(?:say|said|stat|mention|specif|provid|contain|giv|includ|answer|indicat|tell|discuss|cover|address"
    r"|describ|explain|identif|nam|list|reveal|offer|refer|detail|disclos|clarif|talk|ha[sv]|show|support)\w*"
)
_SAYS = r"(?:say|state|mention|specify|answer|indicate|tell|discuss|address|explain|name|identify)"
_TOLD = r"(?:mentioned|stated|specified|addressed|discussed|indicated|answerable|described|explained)"
#: Anything may be "not found", so these need a subject such as "the answer".
_THERE = r"(?:provided|given|found|available|included|covered|known|clear|present|listed|named|said|there)"
_FACTS = r"(?:information|info|mention|details?|indication|references?|context|data|answers?)"
_FEW = r"(?:\w+ ){0,3}"
_REFUSAL = re.compile(
    "|".join(
        (
            r"^(?:it is |(?:the )?answer is )?(?:unknown|unclear|unsure|unspecified|unstated|undetermined"
            r"|uncertain|none|null|nil|n/a|no (?:idea|clue)|not (?:sure|applicable)|sorry)"
            r"(?:\W*$| (?:from|based|who|wh\w+|how|if)\b)",
            r"\bunanswerable\b|\bno[_-]answer\b|^not[_-]\w+\W*$",
            rf"\b(?:not|never|nowhere) (?:\w+ly |been )?{_TOLD}\b|\b(?:is|are) (?:unspecified|unstated)\b",
            rf"(?:^|\b(?:it|this|that|{_FACTS}|name|date) (?:is|was|are) )(?:not (?:\w+ly )?{_THERE}"
            r"|unavailable|missing)(?:\W*$| (?:here|above|anywhere|wh\w+|how|if)\b)",
            rf"\b(?:not|no|nothing|nowhere|none|absent|missing|outside|beyond)\b.{{0,60}}?"
            rf"\b(?:in|by|from|within|of) (?:the|this|these|that|those|my|your) {_FEW}{SOURCE}\b(?! of\b)",
            rf"\b(?:none|neither) of {_FEW}{SOURCE}\b|\b(?:outside|beyond) the {_FEW}{SOURCE}\b",
            rf"\b{SOURCE} (?:(?!say|stat|that)\w+ ){{0,3}}(?:(?:do|does|did) not|never|fails? to) "
            rf"{_FEW}{_TELLS}",
            rf"^(?:it |they )?(?:do|does) not (?:\w+ly )?(?:{_SAYS}|{_TELLS} {_FEW}{_FACTS})\b",
            rf"\b{SOURCE} {_FEW}(?:(?:is|are) (?:silent|insufficient|unclear|not enough)|lacks?|omits?"
            rf"|{_TELLS} (?:no|nothing|neither))\b",
            rf"(?:^|\b(?:i|we|one) {_FEW})(?:do not|did not|can ?not|could not|am not|was not|unable to) "
            rf"{_FEW}(?:know|answer|find|locate|tell|say|determine|sure"
            r"|certain|aware|see|have|help|provide|confirm)\b",
            r"\b(?:can ?not|could not|impossible|not possible|unable|no way|hard) (?:to )?(?:be )?(?:\w+ly )?"
            r"(?:answer|determine|tell\b|say\b|know|infer|deduce|ascertain)",
            rf"\banswer {_FEW}(?:can ?not|could not) be\b|^can ?not be found|\bi have no (?:idea|clue)",
            rf"\b(?:no|not enough|insufficient|needs? more) {_FEW}{_FACTS}\b(?! (?:was|were) \w+ed by)",
            r"^(?:nothing|no \w+ \w+) (?:\w+ )?(?:is |was |were )?(?:said|found|mentioned|stated)\b",
        )
    )
)
_PREAMBLE = re.compile(
    r"^(?:(?:(?:i am )?(?:sorry|afraid)|i apologi[sz]e|apologies|unfortunately|hm+|well|(?:final )?answer\W*:"
    rf"|(?:according to|based (?:\w+ )?on|from|in) the {_FEW}{SOURCE}(?: \w+)?,)\W+(?:but )?(?=\w))+"
)
#: Where a reply may turn from its answer to a remark, or from a remark to its answer.
_TURN = re.compile(
    r"(?<=[.;!?])\s|\s[(–-]|—|,? \b(?:but|although|though|however),? |, (?=(?:which|who|whose|and|so)\b)"
)
_GUESS = re.compile(r"\b(?:answer is|probably|likely|presumably|i think|i believe|my guess)\b(?! not)")
_QUALIFIED = re.compile(r"\b(?:exact|precise|specific|explicit|direct|outright)")
_DESCRIBES = re.compile(rf"\b(?:only|{SOURCE}|(?:{_SAYS}|describe|note)(?:e?s)?)\b")
_ASKS = re.compile(r"\b(?:who|whom|when|where|why|what|which|how)\b")


def is_refusal(reply: str, question: str = "") -> bool:
    """Whether it says that there is no answer before it gives one, and goes on to no guess."""
    plain = " ".join(re.sub(r"[*`]", "", reply.lower()).replace("’", "'").split()).strip("_\"'[<( ")
    for short, full in (("can't", "cannot"), ("n't", " not"), ("i'm ", "i am "), ("it's ", "it is ")):
        plain = plain.replace(short, full)
    parts = _TURN.split(_PREAMBLE.sub("", plain))
    refuses = [bool(_REFUSAL.search(part)) for part in parts]
    if not any(refuses) or any(_GUESS.search(x) and not so for x, so in zip(parts, refuses, strict=True)):
        return False
    first = refuses.index(True)
    # "It gives no exact date, but it was in 1851" declines only to be exact.
    later = [x for x, so in zip(parts[first:], refuses[first:], strict=True) if not so]
    if later and ", but " in plain and _QUALIFIED.search(parts[first]) and not _DESCRIBES.search(later[0]):
        return False
    return first == 0 or _is_about(question.lower(), parts[first], " ".join(parts[:first]))


def _is_about(question: str, remark: str, earlier: str) -> bool:
    """Whether a later remark denies the very thing asked: "It opened in 1851, but it does not say who"."""
    if len(earlier.split()) < 5:  # So few words are an answer.
        return False
    if asks := set(_ASKS.findall(remark)):
        return not asks.isdisjoint(_ASKS.findall(question))
    asked = terms_of(question)
    return "answer" in remark or len(asked.without(terms_of(remark))) < len(asked.without(terms_of(earlier)))
