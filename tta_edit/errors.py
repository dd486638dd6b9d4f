"""The error that users are meant to read."""


class InputError(ValueError):
    """The `ValueError` for bad input or set-up.

    Its message is one line that names the place and the cure.
    """
