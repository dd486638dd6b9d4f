import json
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

# These need the toolkits in .venv-hosts: `make test-hosts` names the folder.
collect_ignore = ["hosts"]


@pytest.fixture(scope="session")
def eager():
    """Noise drowns the adversary's scores, so it makes edits of every kind whatever its weights are."""
    from tta_edit import Budget, Mutator

    return Mutator.from_pretrained(temperature=100, keep_bias=-50, budget=Budget(swap=0.3, growth=0.6))


@pytest.fixture(scope="session")
def review():
    return "The film is a truly wonderful story, and the actors quickly begin to show an enormous range."


@pytest.fixture(scope="session")
def paragraph():
    """It has candidates of every kind."""
    return (
        "Varnholm is a large port on the northern coast. Maren Tolvik designed the harbor in 1851. "
        "Farmers often buy flour in Texas. Engineers frequently praise Maren Tolvik. "
        "Tourists usually need an enormous map."
    )


@pytest.fixture(scope="session")
def with_alias(paragraph):
    """An alias copies a first name: "Thomas Savery is rich"."""
    return paragraph.replace(
        "Farmers often buy flour in Texas.",
        "Thomas Savery buys flour for all the farms in Texas. Savery is rich.",
    )


@pytest.fixture
def squad(paragraph):
    """The first question has no answer, so that a column's type cannot be told from the first row."""
    asked = {
        "Who destroyed the lighthouse?": [],
        "When was the harbor designed?": ["1851"],
        "What do tourists need?": ["an enormous map"],
        "Where do farmers buy flour?": ["Texas"],
    }
    return [
        {
            "id": f"q{number}",
            "title": "Varnholm",
            "context": paragraph,
            "question": question,
            "answers": {"text": texts, "answer_start": [paragraph.index(text) for text in texts]},
        }
        for number, (question, texts) in enumerate(asked.items())
    ]


@pytest.fixture
def squad_file(squad, tmp_path):
    path = tmp_path / "squad.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in squad))
    return path


@pytest.fixture(scope="session")
def documented():
    """The example under a heading of the docs."""
    page = (ROOT / "docs" / "integrations.md").read_text()

    def example(heading, language="python"):
        section = page.split(f"\n## {heading}\n")[1].split("\n## ")[0]
        (code,) = re.findall(rf"```{language}\n(.*?)```", section, re.DOTALL)
        assert len([line for line in code.splitlines() if line]) <= 5
        return code

    return example


@pytest.fixture
def run_example(documented, squad_file, monkeypatch):
    """Runs an example beside squad.jsonl, and returns its variables."""
    monkeypatch.chdir(squad_file.parent)

    def run(heading, **variables):
        exec(documented(heading), variables)
        return variables

    return run
