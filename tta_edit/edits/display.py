"""How a mutation shows itself at a prompt and in a notebook."""

from collections import Counter
from html import escape
from textwrap import shorten
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tta_edit.edits.mutation import Mutation

# Translucent, so that they suit light and dark themes. Each differs by more than colour.
_REMOVED, _ADDED, _MOVED = (
    f' style="background:{colour}"' for colour in ("#e5484d33", "#30a46c33", "#3e63dd33")
)


def in_brief(mutation: "Mutation") -> str:
    kinds = ", ".join(f"{n} {kind}" for kind, n in Counter(edit.kind for edit in mutation.edits).items())
    text = shorten(mutation.text[:200], 70, placeholder="...")
    return f"<Mutation {text!r}: {kinds or 'no edits'}; seed={mutation.seed}, team={mutation.team!r}>"


def marked_html(mutation: "Mutation") -> str:
    """The mutated text, with each replaced word struck out before its replacement."""
    moved = [mutation.locate(edit) for edit in mutation.edits if edit.to is not None]
    parts = []
    for piece in mutation.pieces:
        text = _escaped(piece.text)
        if piece.edit is not None and piece.is_new(mutation.source):
            old, title = _escaped(mutation.source[piece.start : piece.end]), _escaped(piece.edit.kind)
            parts += [
                old and f"<del{_REMOVED}>{old}</del>",
                text and f'<ins{_ADDED} title="{title}">{text}</ins>',
            ]
        elif any(start <= piece.offset < end for start, end in moved):
            parts.append(f'<em{_MOVED} title="moved">{text}</em>')
        else:
            parts.append(text)
    # The classes keep a notebook from setting what stands between two dollar signs as mathematics.
    return f'<p class="tex2jax_ignore mathjax_ignore" style="white-space:pre-wrap">{"".join(parts)}</p>'


def _escaped(text: str) -> str:
    """Half of a UTF-16 pair could not be sent to the notebook."""
    return escape(text.encode(errors="replace").decode())
