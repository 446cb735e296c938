"""The errors that are a user's to fix. Commands print them as one message, with no traceback."""


class InputError(ValueError):
    """A file, setting or argument cannot be used. The message names it, and the cause."""


class DataUnavailableError(InputError):
    """A data set has no local copy and cannot be downloaded. The message says how to get it."""
