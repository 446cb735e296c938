"""Long work runs in a child process, where it can be stopped and holds up no correction."""

from __future__ import annotations

import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Generic, TypeVar

from polymerid.app.errors import CancelledError
from polymerid.app.worker import GRACE_SECONDS
from polymerid.errors import InputError

T = TypeVar("T")

# With -P, no module is taken from the current folder, which may hold anyone's files.
_COMMAND = (sys.executable, "-P", "-c", "from polymerid.app.worker import main; main()")


class Job(Generic[T]):
    """One call in a process of its own. Pickles pass only between that process and this one."""

    def __init__(self, task: Callable[[], T]) -> None:
        self.progress: dict[str, Any] = {}
        self._is_cancelled = False
        # Pickled twice, so that the child can be cancelled while it imports what the task needs.
        order = pickle.dumps(pickle.dumps(task))
        self._child = subprocess.Popen(
            _COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
        )
        assert self._child.stdin
        assert self._child.stdout
        self._orders, self._replies = self._child.stdin, self._child.stdout
        self._orders.write(order)
        self._orders.flush()

    def result(self) -> T:
        """Wait for the task's result, or raise its error."""
        try:
            kind, value = pickle.load(self._replies)
            while kind == "progress":
                self.progress = value
                kind, value = pickle.load(self._replies)
        except (EOFError, pickle.UnpicklingError):
            if self._is_cancelled:
                raise CancelledError("It was cancelled.") from None
            raise InputError("The work was killed, perhaps for lack of memory.") from None
        finally:
            self._stop()
            self._replies.close()
        if kind == "error":
            raise value
        return value

    def cancel(self) -> None:
        """Returns when the process is gone."""
        self._is_cancelled = True
        self._stop()

    def _stop(self) -> None:
        self._orders.close()
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(GRACE_SECONDS + 1)
        self._child.kill()
        self._child.wait()
