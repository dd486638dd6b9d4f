"""What has been worked out about retrieved passages. Many rows share one, and it is analysed once."""

from collections import OrderedDict
from typing import Any

from tta_edit.english.lexicon import LOCK

#: A character's parse and encoding take about a kilobyte.
MOST_CHARACTERS = 300_000


class Notes:
    """Keeps the passages that were used last."""

    def __init__(self) -> None:
        self._by_text: OrderedDict[str, dict[Any, Any]] = OrderedDict()
        self.characters = 0

    def on(self, text: str) -> dict[Any, Any]:
        """The text's parses and encodings, by what made them. The caller fills it in."""
        with LOCK:
            self.characters += 0 if text in self._by_text else len(text)
            self._by_text[text] = notes = self._by_text.pop(text, {})
            while self.characters > MOST_CHARACTERS:
                self.characters -= len(self._by_text.popitem(last=False)[0])
            return notes


NOTES = Notes()
