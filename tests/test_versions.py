import tomllib
from pathlib import Path

from packaging.requirements import Requirement
from packaging.version import Version

ROOT = Path(__file__).parents[1]


def versions(lines, operator):
    requirements = [Requirement(line) for line in lines if line and not line.startswith("#")]
    return {r.name: Version(s.version) for r in requirements for s in r.specifier if s.operator == operator}


def test_each_floor_but_torchs_is_a_version_that_the_tests_run_on():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    floors = versions(project["dependencies"] + project["optional-dependencies"]["openai"], ">=")
    del floors["torch"]
    files = (ROOT / ".constraints.txt", ROOT / "tests/oldest-versions.txt")
    run = versions([line for file in files for line in file.read_text().splitlines()], "==")
    assert floors == {name: run.get(name) for name in floors}
