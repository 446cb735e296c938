"""The errors that are a user's to fix. Commands print them as one message, with no traceback."""

import difflib
from collections.abc import Iterable

OUT_OF_MEMORY = (
    "There is not enough memory. Close other programs, ask for more memory, "
    "or give fewer spectra at a time."
)


class InputError(ValueError):
    """A file, setting or argument cannot be used. The message names it, and the cause."""


class DataUnavailableError(InputError):
    """A data set has no local copy and cannot be downloaded. The message says how to get it."""


def in_one_line(error: Exception) -> str:
    """An error's first line, which is its cause. Other libraries' errors keep their type's name."""
    if isinstance(error, MemoryError):
        return OUT_OF_MEMORY
    first = str(error).strip().partition("\n")[0]
    return first if isinstance(error, InputError) else f"{type(error).__name__}: {first}"


def unknown_name(kind: str, name: str, allowed: Iterable[str]) -> str:
    """A refusal that quotes the name, the likely meaning, and what is allowed."""
    allowed = list(allowed)
    close = difflib.get_close_matches(name, allowed, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return f"{name!r} is not a {kind}.{hint} Allowed: {', '.join(allowed) or 'none'}."
