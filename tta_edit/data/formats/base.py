"""These names are now in `records`."""

from tta_edit.data.records import Layout, Row  # noqa: F401
