"""Finding a model in the hub's cache, and explaining why the hub refused one."""

from collections.abc import Sequence
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path

from huggingface_hub import try_to_load_from_cache
from huggingface_hub.errors import GatedRepoError, HfHubHTTPError, HFValidationError

_LOG_IN = "log in with `hf auth login`"


def cached_folder(name: str, files: Sequence[str], revision: str | None = None) -> Path | None:
    """The cached copy of a repository, if it has all these files. It makes no request."""
    with suppress(HFValidationError):
        found = [try_to_load_from_cache(name, file, revision=revision) for file in files]
        if all(isinstance(path, str) for path in found):
            return Path(str(found[0])).parent
    return None


def refusal(error: BaseException | None) -> str | None:
    """The cause and the cure, if the hub wanted a login. Libraries wrap its error in their own."""
    while error is not None:
        if isinstance(error, GatedRepoError):
            return f"it is gated; ask for access on its page at huggingface.co, and {_LOG_IN}"
        if isinstance(error, HfHubHTTPError) and error.response.status_code == HTTPStatus.UNAUTHORIZED:
            # To a stranger, a private model and a missing one look the same.
            return f"no such folder, and huggingface.co answers 401; check the name, or {_LOG_IN}"
        error = error.__cause__
    return None
