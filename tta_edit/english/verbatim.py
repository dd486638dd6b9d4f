"""Finding the stretches of a text that must keep their exact words: quotations, code, lists, addresses."""

import re

_LINE = r"^[ \t]*+"
_WIDGETS = (
    "button|menu|tab|link|option|field|box|checkbox|dialog|icon|page|screen|panel|setting|toggle|window"
)
_PATTERNS = (
    # Quotations. One that is never closed runs to the end of its paragraph.
    r'"(?:[^"\n]|\n(?![ \t\r]*\n))*+"?',
    r"[“„«](?:[^”“»\n]|\n(?![ \t\r]*\n))*+[”“»]?",
    r"(?<![\w.,!?)])['‘](?=\w)(?:[^'’‘\n]|(?<=\w)['’](?=\w)){1,2000}+['’](?!\w)",
    r"``[^\n]{1,2000}?''",
    # Code and markup.
    _LINE + r"(?:```|~~~)(?s:.*?)(?:^[ \t]*(?:```|~~~)|\Z)",
    r"<(?P<tag>code|pre|kbd|table|ol|ul|button|a|b|strong)\b(?s:.*?)(?:</(?P=tag)>|\Z)",
    r"`[^`\n]++`|\*\*[^*\n]++\*\*|(?<!\w)\*[^*\s][^*\n]*+\*|<[^<>\n]++>|\[[^\[\]\n]*+\]|\{[^{}\n]*+\}",
    r"(?:(?<=\n\n)|(?<=\n\r\n)) {4}[^\n]*+(?:\n {4}[^\n]*+)*",
    r"^(?: {4}|\t)[ \t]*+(?![A-Z])[^\n]*[^\s.,a-z][ \t\r]*$",
    r"^[^\n]{0,120}(?:[{}]|\);?|\):)[ \t\r]*$|" + _LINE + r"[\w.]++ ?= ?[^\n]*",
    # Headings, list items, prompts and table rows.
    _LINE + r"(?:[-*+•◦▪–>$]|#+|>>>|\(?(?:\d{1,3}|[a-zA-Z])\)|(?:\d{1,3}|[a-z])\.|Step \d+\W?)[ \t][^\n]*",
    r"^[^\n|]*+\|[^\n]*|" + _LINE + r"[^\n\t]++\t[^\n]*|^[^\n]{0,200}\S {3,}\S[^\n]*",
    # Addresses, paths, flags and identifiers.
    r"(?<!\S)(?=\S{0,200}?(?:[@/\\_=]|[a-z]{2}\.[a-z]{2}|\w\(\)))\S++|(?<!\S)--?[a-z]\S*+",
    # The names of buttons and menus.
    rf"(?<=[a-z,] )[A-Z]\w*+(?: \w++){{0,3}}? (?:{_WIDGETS})s?\b|\b\w++ (?:button|checkbox|menu)\b",
    r"\b(?i:click|tap|press|select|choose)(?:s|es|ed|ing)?(?: on)? [A-Z]\w*+(?: \w++){0,3}",
    r"\b\w++(?: \w++)?(?: (?:>|→|->) \w++(?: \w++){0,2})+",
)
_COMPILED = [re.compile(pattern, re.MULTILINE) for pattern in _PATTERNS]


def verbatim_mask(text: str) -> bytearray:
    """One byte a character: 1 where the text must be left alone."""
    mask = bytearray(len(text))
    for pattern in _COMPILED:
        for match in pattern.finditer(text):
            mask[match.start() : match.end()] = b"\1" * (match.end() - match.start())
    return mask
