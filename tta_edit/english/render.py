"""Writing parts of a sentence out again, with changes."""

from collections.abc import Sequence

from tta_edit.edits.edit import Change
from tta_edit.english import lexicon
from tta_edit.english.analysis import Token
from tta_edit.english.clauses import Part


def render(parts: Sequence[Part], changes: Sequence[Change] = (), copula: str = "") -> str:
    """The parts as running text, with the changes made and no capital that only began a sentence."""
    starting = {change.span[0]: change for change in changes}
    words: list[str] = []
    for part in parts:
        skip_to = 0
        for token in part.tokens:
            if token.idx >= skip_to and not token.is_space:
                change = starting.get(token.idx)
                word = change.new if change else _mid_sentence(token)
                skip_to = change.span[1] if change else 0
                if words[-2:] in (["a", " "], ["an", " "]):
                    words[-2] = lexicon.article(word)
                words.append(word)
            ends_word = token.whitespace_ or token.is_space or token.i == part.tokens.end - 1
            if ends_word and token.idx + len(token) >= skip_to and words[-1:] != [" "]:
                words.append(" ")
        if copula and part.role == "subject":
            words += [copula, " "]
    return "".join(words).strip()


def _mid_sentence(token: Token) -> str:
    if token.lower_ in ("this", "these") or (token.is_sent_start and token.text == "The"):
        return "the"
    is_name = (
        token.pos_ == "PROPN" or token.ent_type_ in ("NORP", "LANGUAGE") or not lexicon.lemmas(token.lower_)
    )
    opens = token.is_sent_start and token.is_title and (token.is_stop or not is_name)
    return token.lower_ if opens else token.text
