"""Training's settings, from a YAML file and flags."""

import json
from dataclasses import asdict, dataclass, fields, is_dataclass
from pathlib import Path
from typing import Any

import yaml
from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

from tta_edit.adversary.config import AdversaryConfig
from tta_edit.data.options import ReadOptions
from tta_edit.edits.budget import Budget
from tta_edit.edits.protection import in_fixed_order, split_commas
from tta_edit.errors import InputError
from tta_edit.flags import RangeChecked, setting
from tta_edit.models.endpoint import NO_CACHE
from tta_edit.models.learner_settings import LearnerSettings
from tta_edit.models.reader_settings import DEFAULT_READERS, EndpointSettings, ReaderSettings
from tta_edit.runtime import DEVICE_HELP

SCRATCH = "scratch"
#: One text may list several of these. Not so of readers or data: a folder may have a comma in its name.
COMMA_LISTS = ("kinds", "avoid_words", "log_with")


@dataclass(frozen=True)
class TrainConfig(RangeChecked):
    data: tuple[str, ...] = setting((), "Files or hub data sets. By default the bundled sample.", name="DATA")
    dev: str | None = setting(None, "Held-out data, on which the best checkpoint is chosen.", name="DATA")
    dev_questions: int = setting(300, "The most to score. Without --dev, up to 60 are held out, or 0.", 0)
    output_dir: str | None = setting(None, "The run's folder. By default a new runs/run-N.", name="DIR")
    init_from: str | None = setting(None, "By default shipped, if that fits.", name="DIR|shipped|scratch")
    max_paragraphs: int = setting(0, "Train on a seeded sample of this many paragraphs; 0 takes all.", 0)
    reader: tuple[str, ...] = setting(
        DEFAULT_READERS, "Team A's ally, then B's. One alone gets a partner.", name="NAME|MODULE:FUNCTION|URL"
    )
    encoder: str = setting(AdversaryConfig.encoder, "The frozen encoder under the adapters.", name="NAME")
    kinds: tuple[str, ...] = setting(AdversaryConfig.kinds, "The kinds of edit to train.", name="KIND,...")
    avoid_words: tuple[str, ...] = setting((), "Topics about which nothing is invented.", name="WORD,...")
    lora_rank: int = setting(AdversaryConfig.lora_rank, "The adapters' rank.", 1)
    lora_layers: int = setting(AdversaryConfig.lora_layers, "How many top layers are adapted.", 1)

    ally_weight: float = setting(1.0, "The weight of the ally's loss; 0 drops the term.", 0)
    enemy_weight: float = setting(3.0, "λ, the weight of the enemy's loss.", 0)
    judge_weight: float = setting(0.25, "μ, the weight of the judge's discriminator; 0 drops it.", 0)
    edit_reward: float = setting(0.55, "An edit that sways no reader is made if its penalty is less.", 0)
    guard: bool = setting(True, "Credit no edit that the label guard rejects.")
    guard_weight: float = setting(0.01, "The penalty on an edit that the label guard rejects.", 0)
    entropy_weight: float = setting(0.02, "The reward for staying undecided, which keeps edits varied.", 1e-4)
    credit_clip: float = setting(6.0, "The most credit that one edit gets for a change in a loss.", 0)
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
    clean_share: float = setting(0.25, "The share of questions that co-trained readers get unedited.", 0, 1)

    temperature: float = setting(AdversaryConfig.temperature, "The saved adversary's default temperature.", 0)
    keep_bias: float = setting(AdversaryConfig.keep_bias, "The saved adversary's default keep bias.")
    save_steps: int = setting(100, "Steps between checkpoints.", 1)
    cache: str | None = setting(None, "Where runs share the readers' losses; else the run's.", name="FILE")
    device: str | None = setting(None, DEVICE_HELP, name="NAME")
    log_with: tuple[str, ...] = setting((), "Accelerate trackers, such as tensorboard.", name="NAME,...")

    budget: Budget = Budget()
    reading: ReaderSettings = ReaderSettings()
    endpoint: EndpointSettings = EndpointSettings()
    learning: LearnerSettings = LearnerSettings()
    files: ReadOptions = ReadOptions()

    def __post_init__(self) -> None:
        super().__post_init__()
        self.files.require_spans()
        if len(self.reader) not in (1, 2):
            raise InputError(f"there are two teams, and {len(self.reader)} readers: give one or two")
        if self.co_train and not self.judge_weight:
            raise InputError("co-training needs the judge, or the teams invent a language: give --mu above 0")
        if self.dev and not self.dev_questions:
            raise InputError("dev_questions is 0, so nothing of --dev would be scored: leave one of them out")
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


#: The fields that hold several settings each, and their classes.
GROUPS: dict[str, Any] = {entry.name: entry.type for entry in fields(TrainConfig) if is_dataclass(entry.type)}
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
    """Settings that are named as the flags are, over those in a YAML file, over the defaults."""
    lists = {entry.name for entry in fields(TrainConfig) if isinstance(entry.default, tuple)} | {"model"}
    own = {}
    for key, value in (*(read_yaml(Path(file)) if file else {}).items(), *settings.items()):
        key = str(key).replace("-", "_")
        name, value = ALIASES.get(key, key), to_jsonable_python(value, fallback=str)  # Paths become text.
        if name in lists and isinstance(value, str):
            value = split_commas([value]) if name in COMMA_LISTS else [value]
        own[name] = value
    own = {name: value for name, value in own.items() if not (name in lists and value is None)}
    if own.get("cache") == NO_CACHE:  # As for `evaluate`, it shares nothing with other runs.
        own["cache"] = None
    if isinstance(own.get("request"), dict):
        own["request"] = json.dumps(own["request"])
    groups = {}
    for group, kind in GROUPS.items():
        groups[group] = {entry.name: own.pop(entry.name) for entry in fields(kind) if entry.name in own}
    if unknown := sorted(own.keys() - TrainConfig().flat().keys()):
        raise InputError(f"unknown setting '{unknown[0]}': --help lists the settings")
    try:
        return TypeAdapter(TrainConfig).validate_python({**own, **groups})
    except ValidationError as error:
        problem = error.errors()[0]
        mistyped = f"setting '{'.'.join(map(str, problem['loc']))}' is {problem['input']!r}: {problem['msg']}"
        raise InputError(str(problem.get("ctx", {}).get("error", mistyped))) from None
