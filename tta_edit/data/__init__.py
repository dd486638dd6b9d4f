"""Examples, file formats, the label guard and augmenting."""
