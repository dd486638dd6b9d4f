"""The arguments that the functions share."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from tta_edit.errors import InputError
from tta_edit.models.address import is_url
from tta_edit.models.opening import ReaderSource, open_reader
from tta_edit.models.protocol import Answerer
from tta_edit.models.reader_settings import AnyReaderSettings

if TYPE_CHECKING:
    from tta_edit.data.load import Data
    from tta_edit.mutator import Mutator

#: "shipped", "uniform", a run's folder, a hub id or a `Mutator`; or a function that makes one, which is
#: called only once the data is known to be sound.
AdversarySource: TypeAlias = "str | Path | Mutator | Callable[[], Mutator]"


def open_adversary(source: AdversarySource, strength: str | None = None, **settings: Any) -> "Mutator":
    """Get a `Mutator`. `strength` holds for any source, the other settings only for one given by name."""
    from tta_edit.kinds.strength import check_strength
    from tta_edit.mutator import Mutator

    if isinstance(source, str | Path):
        load = Mutator.uniform if source == "uniform" else Mutator.from_pretrained
        return load(None if source in ("shipped", "uniform") else source, strength=strength, **settings)
    mutator = source if isinstance(source, Mutator) else source()
    if strength is not None:
        mutator = copy.copy(mutator)
        mutator.strength, mutator.strength_named = check_strength(strength), True
    return mutator


def listed(given: Any) -> list[Any]:
    """Make a list of an argument that may be one thing or several."""
    return list(given) if isinstance(given, Sequence) and not isinstance(given, str) else [given]


def open_readers(
    readers: Sequence[ReaderSource], settings: AnyReaderSettings, device: str | None
) -> list[Answerer]:
    """Open the readers. A setting that none of them would use is an error."""
    if settings.model and not any(isinstance(reader, str) and is_url(reader) for reader in readers):
        raise InputError("--model is for an endpoint: give its URL as a reader, or else leave --model out")
    opened = [open_reader(reader, settings, device) for reader in readers]
    if settings.prompt is not None and not any(hasattr(reader, "prompt") for reader in opened):
        raise InputError("no reader takes a prompt: leave --prompt out, or give a generative one")
    return opened


def listed_data(data: "Data | Sequence[str | Path]") -> "list[Data]":
    """A list of paths is several sources. Anything else is one."""
    if isinstance(data, list | tuple) and data and all(isinstance(one, str | Path) for one in data):
        return list(data)
    return [data]  # type: ignore[list-item]


def paths_among(sources: "Sequence[Data | None]") -> list[Path]:
    return [Path(source) for source in sources if isinstance(source, str | Path)]


def grouped(settings: dict[str, Any], *groups: Any) -> list[Any]:
    """Make one of each dataclass from the keywords, which are named as the flags are."""
    known = [setting.name for group in groups for setting in fields(group)]
    if unknown := [name for name in settings if name not in known]:
        raise InputError(f"unknown setting {unknown[0]!r}: use one of {', '.join(known)}")
    given = ({x.name: settings[x.name] for x in fields(group) if x.name in settings} for group in groups)
    return [group(**own) for group, own in zip(groups, given, strict=True)]
