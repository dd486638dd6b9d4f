"""Training's settings, from a YAML file and flags."""

import json
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

import yaml
from pydantic import TypeAdapter, ValidationError

from tta_edit.adversary.config import AdversaryConfig
from tta_edit.data.options import ReadOptions
from tta_edit.edits.budget import Budget
from tta_edit.edits.protection import in_fixed_order, split_commas
from tta_edit.errors import InputError
from tta_edit.models.endpoint import NO_CACHE
from tta_edit.models.learner_settings import LearnerSettings
from tta_edit.models.reader_settings import DEFAULT_READERS, EndpointSettings, ReaderSettings
from tta_edit.runtime import DEVICE_HELP

SCRATCH = "scratch"
#: One text may list several of these. Not so of readers or data: a folder may have a comma in its name.
COMMA_LISTS = ("kinds", "avoid_words", "log_with")


def setting(default: Any, text: str, least: float | None = None) -> Any:
    return field(default=default, metadata={"help": text, "least": least})


@dataclass(frozen=True)
class TrainConfig:
    data: tuple[str, ...] = setting(
        (), "A file or a hub data set; may be repeated. By default the bundled, model-written sample."
    )
    dev: str | None = setting(None, "Held-out data. Each checkpoint is scored on it, and the best is kept.")
    dev_questions: int = setting(
        300,
        "The most questions to score. With no --dev, up to 60 are held out of the data; 0 holds out none.",
        0,
    )
    output_dir: str | None = setting(None, "The run's folder. By default a new runs/run-N.")
    init_from: str | None = setting(
        None, "An adversary to start from, or 'scratch'. By default the shipped one, if its encoder is used."
    )
    max_paragraphs: int = setting(0, "Train on a seeded sample of this many paragraphs; 0 takes all.", 0)
    reader: tuple[str, ...] = setting(
        DEFAULT_READERS,
        "Team A's ally, then team B's: a model, a function or an endpoint. One alone gets a default partner.",
    )
    encoder: str = setting(AdversaryConfig.encoder, "The frozen encoder under the adapters.")
    kinds: tuple[str, ...] = setting(
        AdversaryConfig.kinds, "The kinds of edit to train, such as swap,insert."
    )
    avoid_words: tuple[str, ...] = setting((), "Topics of your own, about which nothing is invented.")
    lora_rank: int = setting(AdversaryConfig.lora_rank, "The adapters' rank.", 1)
    lora_layers: int = setting(AdversaryConfig.lora_layers, "How many top layers are adapted.", 1)

    ally_weight: float = setting(1.0, "The weight of the ally's loss; 0 drops the term.", 0)
    enemy_weight: float = setting(3.0, "λ, the weight of the enemy's loss.", 0)
    judge_weight: float = setting(
        0.25, "μ, the weight of the judge's discriminator; at 0 the judge knows only its labels.", 0
    )
    edit_reward: float = setting(
        0.55, "The reward for making an edit, which a sound one outweighs its penalty by.", 0
    )
    guard: bool = setting(True, "Credit no edit that the label guard rejects.")
    guard_weight: float = setting(0.01, "The penalty on an edit that the label guard rejects.", 0)
    entropy_weight: float = setting(0.02, "The reward for staying undecided, which keeps edits varied.", 1e-4)
    credit_clip: float = setting(
        6.0, "The largest change in a reader's loss that one edit is credited with.", 0
    )
    probes: int = setting(1, "The most edits of each kind or form to try for one question.", 1)

    max_steps: int = setting(20, "Steps after the warm start. In each, both teams take a turn.", 0)
    warm_start_steps: int = setting(0, "Steps that first teach both teams to keep their input.", 0)
    judge_warmup_steps: int = setting(10, "Steps over which μ rises from 0.", 0)
    batch_size: int = setting(8, "Paragraphs a step, in each process.", 1)
    judge_batch_size: int = setting(2, "How many of a turn's mutations the judge sees.", 1)
    learning_rate: float = setting(4e-3, "The heads' learning rate. It falls linearly to a tenth.", 0)
    lora_learning_rate: float = setting(5e-4, "The adapters' learning rate.", 0)
    seed: int = setting(0, "Fixes the weights at the start, the order of the data and the edits tried.", 0)

    co_train: bool = setting(False, "Train both readers alongside the adversaries.")
    blind: bool = setting(False, "Aim no probes: for the judge, in co-training and on held-out data.")
    clean_share: float = setting(0.25, "The share of questions that co-trained readers get unedited.", 0)

    temperature: float = setting(AdversaryConfig.temperature, "The saved adversary's default temperature.", 0)
    keep_bias: float = setting(AdversaryConfig.keep_bias, "The saved adversary's default keep bias.")
    save_steps: int = setting(100, "Steps between checkpoints.", 1)
    cache: str | None = setting(
        None, "A file of the readers' losses that runs may share. By default the run's."
    )
    device: str | None = setting(None, DEVICE_HELP)
    log_with: tuple[str, ...] = setting((), "An Accelerate tracker, such as tensorboard; may be repeated.")

    budget: Budget = Budget()
    reading: ReaderSettings = ReaderSettings()
    endpoint: EndpointSettings = EndpointSettings()
    learning: LearnerSettings = LearnerSettings()
    files: ReadOptions = ReadOptions()

    def __post_init__(self) -> None:
        for entry in fields(self):
            least, value = entry.metadata.get("least"), getattr(self, entry.name)
            if least is not None and not least <= value < float("inf"):
                raise InputError(f"{entry.name} is {value}: give a number, {least} or more")
        self.files.require_spans()
        if len(self.reader) not in (1, 2):
            raise InputError(
                f"a tag team has two readers, not {len(self.reader)}: give --reader once or twice"
            )
        if self.co_train and not self.judge_weight:
            raise InputError(
                "co-training needs the judge, or the teams drift into a private language: give --mu above 0"
            )
        if self.dev and not self.dev_questions:
            raise InputError("dev_questions is 0, so nothing of --dev would be scored: leave one of them out")
        if self.clean_share > 1:
            raise InputError(f"clean_share is {self.clean_share}: give a share from 0 to 1")
        if not self.co_train and self.learning != LearnerSettings():
            raise InputError("the readers are frozen, so their training has no settings: add --co-train")

    @property
    def pair(self) -> tuple[str, ...]:
        """Both readers. A lone one takes the place of the second default, unless it is the first."""
        if len(self.reader) == 2:
            return self.reader
        return DEFAULT_READERS if self.reader[0] == DEFAULT_READERS[0] else (DEFAULT_READERS[0], *self.reader)

    @property
    def adversary(self) -> AdversaryConfig:
        names = [entry.name for entry in fields(AdversaryConfig) if hasattr(self, entry.name)]
        return AdversaryConfig(**{name: getattr(self, name) for name in names})

    def flat(self) -> dict[str, Any]:
        """Every setting under the name of its flag, as JSON would hold it.

        An endpoint's are left out: a request may hold a token, and the reader's digest covers what matters.
        """
        values: dict[str, Any] = asdict(self) | {"avoid_words": in_fixed_order(self.avoid_words)}
        for group in GROUPS:
            own = values.pop(group)
            values |= {} if group == "endpoint" else own
        return {name: list(value) if isinstance(value, tuple) else value for name, value in values.items()}


GROUPS: dict[str, Any] = {
    "budget": Budget,
    "reading": ReaderSettings,
    "endpoint": EndpointSettings,
    "learning": LearnerSettings,
    "files": ReadOptions,
}
ALIASES = {"lambda": "enemy_weight", "mu": "judge_weight", "readers": "reader", "output": "output_dir"}


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        values = yaml.safe_load(path.read_bytes()) or {}
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error
    if not isinstance(values, dict):
        raise InputError(f"{path} must hold lines such as 'max_steps: 100'")
    return values


def load_config(file: str | Path | None, settings: dict[str, Any]) -> TrainConfig:
    """The settings, over the YAML file's, over the defaults."""
    values = {}
    for name, value in (*(read_yaml(Path(file)) if file else {}).items(), *settings.items()):
        name = str(name).replace("-", "_")
        values[ALIASES.get(name, name)] = _without_paths(value)
    return build_config(values)


def _without_paths(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_without_paths(item) for item in value]
    return str(value) if isinstance(value, Path) else value


def _as_list(name: str, text: str) -> list[str]:
    return split_commas([text]) if name in COMMA_LISTS else [text]


def build_config(values: dict[str, Any]) -> TrainConfig:
    """From flat settings, as a YAML file or the flags give them."""
    listed = {entry.name for entry in fields(TrainConfig) if isinstance(entry.default, tuple)} | {"model"}
    own = {
        name: _as_list(name, value) if name in listed and isinstance(value, str) else value
        for name, value in values.items()
    }
    own = {name: value for name, value in own.items() if not (name in listed and value is None)}
    if own.get("cache") == NO_CACHE:  # As for `evaluate`, it shares nothing with other runs.
        own["cache"] = None
    if isinstance(own.get("request"), dict):
        own["request"] = json.dumps(own["request"])
    groups = {
        group: {entry.name: own.pop(entry.name) for entry in fields(kind) if entry.name in own}
        for group, kind in GROUPS.items()
    }
    if unknown := sorted(own.keys() - ({entry.name for entry in fields(TrainConfig)} - GROUPS.keys())):
        raise InputError(f"unknown setting '{unknown[0]}': --help lists the settings")
    try:
        return TypeAdapter(TrainConfig).validate_python({**own, **groups})
    except ValidationError as error:
        problem = error.errors()[0]
        cause = problem.get("ctx", {}).get("error")
        place = ".".join(map(str, problem["loc"]))
        raise InputError(
            str(cause or f"setting '{place}' is {problem['input']!r}: {problem['msg']}")
        ) from None
