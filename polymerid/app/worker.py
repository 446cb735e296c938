"""The child process of a job. It reads its task from stdin, and ends as soon as stdin closes."""

from __future__ import annotations

import logging
import os
import pickle
import signal
import sys
import threading
import time
import traceback
from typing import Any

from polymerid.errors import OUT_OF_MEMORY, InputError, in_one_line

GRACE_SECONDS = 2  # The time that a cancelled job has to remove its scratch files.

_sending = threading.Lock()
_REPLIES = 3  # The file descriptor of the pipe to the server.


def send(kind: str, value: Any) -> None:
    """Send the server "progress", or at the end a "result" or an "error"."""
    with _sending, os.fdopen(os.dup(_REPLIES), "wb") as replies:
        pickle.dump((kind, value), replies)


class _ProgressHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        send("progress", {"text": record.getMessage()})


def _end_with_server() -> None:
    """The pipe closes when the job is cancelled, and when the server ends in whatever way."""
    os.read(0, 1)
    os.killpg(0, signal.SIGTERM)
    time.sleep(GRACE_SECONDS)
    os.killpg(0, signal.SIGKILL)


def main() -> None:
    os.dup2(1, _REPLIES)
    os.dup2(2, 1)  # What a library prints must not mix with the replies.
    os.nice(5)  # Corrections go first.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    sent = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_end_with_server, daemon=True).start()
    logging.getLogger("polymerid").addHandler(_ProgressHandler())
    logging.getLogger("polymerid").setLevel(logging.INFO)
    try:
        send("result", pickle.loads(sent)())
    except Exception as error:
        if isinstance(error, MemoryError):
            error = InputError(OUT_OF_MEMORY)
        elif not isinstance(error, InputError | OSError):
            traceback.print_exc()
            error = InputError(f"polymerid failed. {in_one_line(error)}")
        send("error", error)
