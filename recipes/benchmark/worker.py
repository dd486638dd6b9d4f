"""One contender's process: a line of JSON in for each batch, and a line out."""

import json
import os
import random
import resource
import sys
import time
from importlib import import_module
from importlib.metadata import version
from typing import Any

from .editor import Editor, Settings, changed_words, words


def peak_bytes(usage: resource.struct_rusage) -> int:
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def measure(editor: Editor, texts: list[str], share: float) -> dict[str, Any]:
    editor.cut_short = 0
    start = time.perf_counter()
    results = editor.edit(texts, share)
    seconds = time.perf_counter() - start
    pairs = [(text, editor.reworded(result)) for text, result in zip(texts, results, strict=True)]
    return {
        "seconds": seconds,
        "paragraphs": len(texts),
        "words": sum(len(words(text)) for text, edited in pairs if edited is not None),
        "changed": sum(changed_words(text, edited) for text, edited in pairs if edited is not None),
        "cut_short": editor.cut_short,
        "peak_bytes": peak_bytes(resource.getrusage(resource.RUSAGE_SELF)),
    }


def main() -> None:
    # Libraries print, so the replies get a descriptor of their own.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    module, name = sys.argv[1].split(".")
    settings = Settings(**json.loads(sys.argv[2]))
    random.seed(settings.seed)
    editor = getattr(import_module(f".{module}", __package__), name)(settings)
    facts = {
        "versions": ", ".join(f"{package} {version(package)}" for package in editor.packages),
        "note": editor.note,
        "parameters": editor.parameters,
    }
    print(json.dumps(facts), file=replies, flush=True)
    for line in sys.stdin:
        print(json.dumps(measure(editor, **json.loads(line))), file=replies, flush=True)


if __name__ == "__main__":
    main()
