"""What a run starts from: its data, its readers and its adversary."""

import logging
from collections.abc import Sequence
from dataclasses import asdict, replace
from importlib.resources import files
from pathlib import Path

import numpy as np
import torch

from tta_edit.adversary.network import Adversary
from tta_edit.adversary.storage import find_folder, load_adversary
from tta_edit.data.load import records_in, surveyed, with_ids
from tta_edit.data.records import Record
from tta_edit.errors import InputError
from tta_edit.evaluation.predictions import Predictions
from tta_edit.labels.examples import Paragraph
from tta_edit.models.address import is_url
from tta_edit.models.endpoint import NO_CACHE, EndpointReader
from tta_edit.models.opening import ReaderSource, open_reader
from tta_edit.models.protocol import Answerer
from tta_edit.models.reader_settings import AnyReaderSettings
from tta_edit.training.config import SCRATCH, TrainConfig
from tta_edit.training.credit import CreditAssigner

logger = logging.getLogger(__name__)
SAMPLE = Path(str(files("tta_edit") / "assets" / "sample.json"))


def load_data(config: TrainConfig) -> list[list[Record]]:
    """Each source's records."""
    sources: Sequence[str | Path] = config.data or [SAMPLE]
    options = config.files.require_spans()
    return [with_ids(surveyed(str(source), records_in(source, options))) for source in sources]


def frozen_readers(
    config: TrainConfig, device: torch.device, given: Sequence[ReaderSource] | None = None
) -> list[Answerer]:
    """Both teams' readers. Those that are `given` take the place of the config's."""
    sources = [*config.pair[: 2 - len(given)], *given] if given else [*config.pair]
    names = [one for one in sources if isinstance(one, str)]
    if config.endpoint.model and not any(map(is_url, names)):
        raise InputError("--model names an endpoint's model: give its URL as --reader, or leave --model out")
    has_file = any(Path(name).is_file() for name in names if not is_url(name))
    if has_file or any(isinstance(one, Predictions) for one in sources):
        raise InputError(
            "a file, such as one of predictions, cannot answer the edited texts that training makes: "
            "give a model's folder, MODULE:FUNCTION or an endpoint's URL as the reader"
        )
    readers = [_opened(source, config, device) for source in sources]
    if len(config.reader) == 1 and readers[0].fingerprint == readers[1].fingerprint:
        # The user's reader is a copy of its partner, under another name.
        readers = [readers[1], _opened(TrainConfig.reader[1], config, device)]
    if readers[0].fingerprint == readers[1].fingerprint:
        raise InputError(
            "the two readers have the same weights, so no edit can hurt one and spare the other: "
            "give two different models, or --co-train"
        )
    return readers


def _opened(source: ReaderSource, config: TrainConfig, device: torch.device) -> Answerer:
    if isinstance(source, str) and is_url(source):
        # Its own cache would store the replies. The run's cache holds their scores instead.
        settings = asdict(config.reading) | asdict(config.endpoint)
        return EndpointReader(source, AnyReaderSettings(**settings, cache=NO_CACHE))
    return open_reader(source, config.reading, str(device))


def usable_paragraphs(paragraphs: list[Paragraph], assigner: CreditAssigner) -> list[Paragraph]:
    """Co-trained readers learn from every question, whether or not it enters the adversaries' loss."""
    if not assigner.both_abstain:
        logger.warning(
            "A reader cannot abstain, so unanswerable questions stay out of the adversaries' loss."
        )
    if not assigner.config.co_train:
        paragraphs = [paragraph for paragraph in map(assigner.counted, paragraphs) if paragraph.questions]
    if not paragraphs:
        raise InputError(
            "no question is left to train on: give data with answers, or two readers that can abstain"
        )
    if len(paragraphs) > (most := assigner.config.max_paragraphs or len(paragraphs)):
        drawn = np.random.default_rng(assigner.config.seed).permutation(len(paragraphs))[:most]
        return [paragraphs[index] for index in drawn]
    return paragraphs


def starting_adversary(config: TrainConfig) -> tuple[Adversary, TrainConfig]:
    """A new adversary, or a saved one, which brings its own encoder and needs no warm start."""
    if config.init_from is None:
        shape = ("encoder", "lora_rank", "lora_layers")
        fits_shipped = all(getattr(config, name) == getattr(TrainConfig, name) for name in shape)
        config = replace(config, init_from="shipped" if fits_shipped else SCRATCH)
    if config.init_from == SCRATCH:
        return Adversary(config.adversary, config.seed), config
    adversary = load_adversary(find_folder(None if config.init_from == "shipped" else config.init_from))
    saved = adversary.config
    if config.encoder not in (saved.encoder, TrainConfig.encoder):
        raise InputError(
            f"{config.init_from} was trained on the encoder {saved.encoder}: leave --encoder out"
        )
    config = replace(
        config,
        encoder=saved.encoder,
        lora_rank=saved.lora_rank,
        lora_layers=saved.lora_layers,
        warm_start_steps=0,
    )
    adversary.config = config.adversary
    return adversary, config
