"""`tta-edit download`."""


def download() -> None:
    """Fetch spaCy's model, WordNet and the encoder.

    What is already here is left alone. Afterwards, editing works offline.
    """
    from tta_edit.download import download_all

    download_all()
