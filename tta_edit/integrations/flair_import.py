"""Importing flair, which TextAttack cannot start without, beside transformers 5."""

from importlib import import_module


class LayoutLMv2FeatureExtractor:
    """transformers 5 dropped this class. flair 0.15 imports it only to ask whether an extractor is one."""


def import_flair() -> None:
    # Importing this module puts a new `transformers` in `sys.modules`, so it comes first.
    import_module("transformers.processing_utils")
    transformers = import_module("transformers")
    if not hasattr(transformers, "LayoutLMv2FeatureExtractor"):
        vars(transformers)["LayoutLMv2FeatureExtractor"] = LayoutLMv2FeatureExtractor
    import_module("flair")
