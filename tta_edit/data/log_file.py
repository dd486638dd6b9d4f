"""These names are now in `edit_log`."""

from tta_edit.data.edit_log import LogEntry, log_path, writing_log  # noqa: F401
