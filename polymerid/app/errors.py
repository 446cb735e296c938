"""The errors that a page tells apart, and their messages."""

import errno

from polymerid.errors import InputError


class CancelledError(InputError):
    """A job was stopped before it had a result."""


class OutdatedError(InputError):
    """A page asks about results that are no longer the open ones."""

    def __init__(self) -> None:
        super().__init__("This page shows results that are no longer open. Reload it.")


class TooLargeError(InputError):
    """More than a limit allows, or than the disk can hold."""


def is_disk_full(error: Exception) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def message_of(error: Exception) -> str:
    if is_disk_full(error):
        return "The disk is full. Free some space, and try again."
    return str(error)
