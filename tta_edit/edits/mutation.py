"""A text with edits applied: its new text, how offsets map through it, and how it is shown."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from html import escape
from itertools import pairwise
from textwrap import shorten
from typing import Any, NamedTuple

from tta_edit.edits.edit import Edit, Run, Span, overlap

# Translucent, so that they suit light and dark themes. Each differs by more than colour.
_HTML = {
    "removed": '<del style="background:#e5484d33">{text}</del>',
    "added": '<ins style="background:#30a46c33" title="{kind}">{text}</ins>',
    "moved": '<em style="background:#3e63dd33" title="moved">{text}</em>',
    "kept": "{text}",
}


class Piece(NamedTuple):
    """A run of the mutated text: `source[start:end]` as it was, or what `edit` put in its place."""

    start: int
    end: int
    text: str
    offset: int
    edit: Edit | None

    def is_new(self, source: str) -> bool:
        """Whether an edit wrote it. A space or a capital that a move mends is not new."""
        if self.edit is None or self.edit.to is None:
            return self.edit is not None
        return bool(self.text.strip()) and not Run(self.start, self.end, self.text).recases(source)


@dataclass(frozen=True)
class Mutation:
    """A text with edits applied.

    Characters that no edit touches stay as they were. A notebook shows the edits marked.

    Args:
        source: The text before the edits.
        edits: The edits, with offsets into `source`. They must not overlap.
        seed: The seed that they were drawn with.
        team: The team that chose them, "A" or "B".

    Attributes:
        text: The edited text, which `str` gives too.
    """

    source: str
    edits: tuple[Edit, ...] = ()
    seed: int | None = None
    team: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "edits", tuple(sorted(self.edits, key=lambda edit: (edit.start, edit.end))))
        for edit in self.edits:
            check_edit(edit, self.source)
        moves = [edit for edit in self.edits if edit.to is not None]
        pairs = list(pairwise(edit for edit in self.edits if edit.to is None))
        pairs += [(move, edit) for move in moves for edit in self.edits if edit is not move]
        for first, second in pairs:
            if first.clashes(second):
                raise ValueError(f"{first} and {second} overlap: drop one of them")

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        kinds = ", ".join(f"{n} {kind}" for kind, n in Counter(edit.kind for edit in self.edits).items())
        text = shorten(self.text[:200], 70, placeholder="...")
        return f"<Mutation {text!r}: {kinds or 'no edits'}; seed={self.seed}, team={self.team!r}>"

    def _repr_html_(self) -> str:
        """Show the edited text in a notebook, with its edits marked."""
        parts = (_HTML[mark].format(text=escape(text), kind=escape(kind)) for text, mark, kind in self.diff())
        marked = "".join(parts)
        # The classes keep a notebook from setting what stands between two dollar signs as mathematics.
        html = f'<p class="tex2jax_ignore mathjax_ignore" style="white-space:pre-wrap">{marked}</p>'
        return html.encode(errors="replace").decode()  # Half of a UTF-16 pair could not be sent.

    def diff(self) -> Iterator[tuple[str, str, str]]:
        """Yield the edited text as `(text, mark, kind of edit)`, with old words before their replacement.

        The mark is "kept", "moved", "removed" or "added". Only the last two come with a kind.
        """
        for piece in self.pieces:
            if piece.edit and piece.is_new(self.source):
                versions = {"removed": self.source[piece.start : piece.end], "added": piece.text}
                yield from ((text, mark, piece.edit.kind) for mark, text in versions.items() if text)
            else:
                is_moved = any(edit.carries(piece.start, piece.end) for edit in self.edits)
                yield piece.text, "moved" if is_moved else "kept", ""

    @cached_property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces)

    @cached_property
    def pieces(self) -> tuple[Piece, ...]:
        """The mutated text, run by run, in its own order."""
        rewrites = [edit for edit in self.edits if edit.to is None]
        starts = [edit.start for edit in rewrites]
        runs: list[tuple[int, int, str, Edit | None]] = []
        blocks = self._blocks()
        for number, ((start, end, words), move) in enumerate(blocks, 1):
            if words is not None:
                runs.append((start, end, words, move))
                continue
            stop = len(starts) if number == len(blocks) else bisect_left(starts, end)
            for edit in rewrites[bisect_left(starts, start) : stop]:
                runs.append((start, edit.start, self.source[start : edit.start], None))
                runs.append((edit.start, edit.end, edit.text, edit))
                start = edit.end
            runs.append((start, end, self.source[start:end], None))
        pieces, offset = [], 0
        for start, end, text, cause in runs:
            if text or cause:
                pieces.append(Piece(start, end, text, offset, cause))
                offset += len(text)
        return tuple(pieces)

    def _blocks(self) -> list[tuple[Run, Edit | None]]:
        """The source cut at its moves, in the new order, each run with the move that placed it."""
        blocks: list[tuple[Run, Edit | None]] = []
        done = 0
        for move in sorted((edit for edit in self.edits if edit.to is not None), key=lambda edit: edit.reach):
            blocks += [(Run(done, move.reach[0]), None), *((run, move) for run in move.runs)]
            done = move.reach[1]
        return [*blocks, (Run(done, len(self.source)), None)]

    @cached_property
    def _kept(self) -> list[Piece]:
        return sorted(piece for piece in self.pieces if piece.edit is None)

    def map_span(self, start: int, end: int) -> Span | None:
        """Find a span of the source in the edited text.

        Args:
            start: The span's start in `source`.
            end: Its end.

        Returns:
            Its `(start, end)` in `text`, or None if an edit changed it.
        """
        if not 0 <= start <= end <= len(self.source):
            raise ValueError(f"({start}, {end}) is no span of a text of {len(self.source)} characters")
        if not self.edits:
            return start, end
        index = bisect_right(self._kept, start, key=lambda piece: piece.start) - 1
        if index < 0 or end > self._kept[index].end:
            return None
        shift = self._kept[index].offset - self._kept[index].start
        return start + shift, end + shift

    def map_stretch(self, start: int, end: int) -> Span | None:
        """Where `source[start:end]` is in `text`, with the edits inside it but no addition at its edges.

        It has all the words of a move that lies inside it, such as the sentence that names a deferred phrase.
        None if it was deleted, or if a move tore it apart.
        """
        if (kept := self.map_span(start, end)) or start == end:
            return kept
        held = [edit for edit in self.edits if edit.layout and start <= edit.reach[0] <= edit.reach[1] <= end]
        inside = [n for n, p in enumerate(self.pieces) if overlap(p[:2], (start, end)) or p.edit in held]
        run = self.pieces[inside[0] : inside[-1] + 1]
        if any(piece.start < piece.end and not overlap(piece[:2], (start, end)) for piece in run):
            return None
        first, last = run[0], run[-1]
        if any(p.start < start for p in run[1:]) or any(p.end > end for p in run[:-1]):
            return None
        low = first.offset + (0 if first.edit else max(start - first.start, 0))
        high = last.offset + len(last.text) - (0 if last.edit else max(last.end - end, 0))
        return (low, high) if low < high else None

    def locate(self, edit: Edit) -> Span:
        """Where one of this mutation's edits put its `text`. For a move, that is the words that it moved."""
        if edit.to is None:
            inside = [piece for piece in self.pieces if piece.edit == edit]
        else:
            inside = [piece for piece in self.pieces if edit.carries(piece.start, piece.end)]
            # A layout may use a space of the moved text elsewhere, or keep none of that text.
            inside = [piece for piece in inside if piece.text.strip()] or inside
            inside = inside or [one for one in self.pieces if edit.reach[0] <= one.start <= edit.reach[1]]
        return inside[0].offset, inside[-1].offset + len(inside[-1].text)

    def written(self, edit: Edit) -> list[Span]:
        """Where the words and marks that an edit wrote are in `text`. Those that it only moved are not."""
        new = (piece for piece in self.pieces if piece.edit == edit and piece.is_new(self.source))
        return [(piece.offset, piece.offset + len(piece.text)) for piece in new]

    def with_edits(self, edits: Iterable[Edit]) -> "Mutation":
        return Mutation(self.source, tuple(edits), self.seed, self.team)

    def to_dict(self) -> dict[str, Any]:
        """Convert the mutation to plain data.

        Returns:
            Its `text`, `seed`, `team` and `edits`, ready for JSON.
        """
        edits = [edit.to_dict() for edit in self.edits]
        return {"text": self.text, "seed": self.seed, "team": self.team, "edits": edits}


def check_edit(edit: Edit, source: str) -> None:
    """Raise a `ValueError` if the edit cannot be applied to this text."""
    low, high = edit.reach
    if not 0 <= low <= edit.start <= edit.end <= high <= len(source):
        raise ValueError(f"{edit} lies outside a text of {len(source)} characters")
    if edit.layout:
        used = sorted(run[:2] for run in edit.layout if run.start != run.end)
        edges = [low, *(edge for span in used for edge in span), high]
        inside = all(low <= run.start <= high for run in edit.layout)
        if edit.to is None or edit.is_addition or edges != sorted(edges) or not inside:
            raise ValueError(f"{edit} must be a move whose layout uses no character of its reach twice")
    elif edit.to is not None:
        space = edit.start - 1 if edit.to < edit.start else edit.end
        if edit.is_addition or edit.start - 1 <= edit.to <= edit.end + 1 or not source[space].isspace():
            raise ValueError(f"{edit} must move text past its neighbour, across one white-space character")
