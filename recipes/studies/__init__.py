"""The measurements in docs/. From the checkout's root: `python -m recipes.studies.NAME --help`."""
