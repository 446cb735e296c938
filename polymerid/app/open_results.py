"""The results folder that is open. It follows changes on disk, and rewrites outdated files."""

from __future__ import annotations

import os
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from polymerid.app import tasks
from polymerid.app.errors import CancelledError, OutdatedError
from polymerid.app.jobs import Job
from polymerid.app.settings import as_command, settings_of
from polymerid.app.workspace import results_of
from polymerid.errors import InputError
from polymerid.io.listing import CORRECTIONS
from polymerid.io.names import printable_name
from polymerid.storage.folders import visible
from polymerid.storage.outputs import make_room
from polymerid.survey import settings, store
from polymerid.survey.results import Results, open_results
from polymerid.survey.settings import By, Counting, SizeClasses

QUIET_SECONDS = 5

_REPORT = "report.html"


def results_folder(folder: Path) -> Path | None:
    """The results in this folder, which may be a survey's of the app, or the workflow's."""
    places = (folder, results_of(folder), folder / "identify", folder / "results/identify")
    return next((place for place in places if _stamp(place / store.FILE)), None)


class OpenResults:
    """A results folder. After another run, or a change of its samples, it raises `OutdatedError`.

    Attributes:
        key: What a page names with each request, so that it never gets or corrects another run.
    """

    def __init__(self, folder: Path) -> None:
        self.folder, self.key = folder, secrets.token_hex(8)
        self._run = _stamp(store.require(folder))
        self._results = open_results(folder)
        if self.is_writable:
            self._results.save_samples()
        self._samples = self._samples_stamps()
        self._changing, self._writing = threading.RLock(), threading.Lock()
        self._job: Job | None = None
        self._changed_at = time.monotonic()
        # The `_basis` of the last writing that succeeded, and of the last that was tried.
        self._written: tuple | None = None
        self._tried = self._basis() if self._looks_written() else None

    @property
    def is_replaced(self) -> bool:
        is_same_run = _stamp(self.folder / store.FILE) == self._run
        return not is_same_run or self._samples_stamps() != self._samples

    @property
    def has_new_files(self) -> bool:
        """Whether spectra may have been added, removed or changed since they were identified."""
        sheets = self._results.survey.samples.sheets
        if not all(path.exists() for path in sheets.inputs):
            return False
        paths = {
            *sheets.inputs,
            *(Path(entry.path) for root in sheets.inputs for entry in visible(root)),
        }
        return any(_stamp(path) > self._run for path in paths - set(sheets.paths))

    @property
    def is_writable(self) -> bool:
        return os.access(self.folder, os.W_OK)

    def describe(self) -> dict[str, Any]:
        return {
            "key": self.key,
            "folder": printable_name(self.folder),
            "is_writable": self.is_writable,
            "why_not_again": self._obstacle(needs_files=True),
            "why_not_samples": self._obstacle(needs_files=False),
            "settings": settings_of(self._results.arguments),
        }

    def command(self) -> str:
        """The command that makes these results again, if there is one."""
        results = self._results
        if not results.arguments:
            return ""
        return as_command(results.arguments, results.counting, self.folder)

    def arguments(self, needs_files: bool = True) -> dict[str, Any]:
        """The arguments of `analyse` that make these results again."""
        given = self._results.arguments
        if not given:
            raise InputError("These results were made in Python, from data that was in memory.")
        for path in (*given["paths"], *(given["samples"] or ()), *(given["filter"] or ())):
            if needs_files and not os.path.exists(path):  # noqa: PTH110
                raise InputError(f"{printable_name(path)} is no longer there.")
        self._refuse_if_read_only()
        return given

    def _obstacle(self, needs_files: bool) -> str:
        try:
            self.arguments(needs_files)
        except InputError as error:
            return str(error)
        return ""

    def _samples_stamps(self) -> list[tuple[int, ...]]:
        sheets = self._results.survey.samples.sheets.paths
        return [_stamp(path) for path in (self.folder / store.SAMPLES_FILE, *sheets)]

    def _refuse_if_read_only(self) -> None:
        if not self.is_writable:
            raise InputError(f"{self.folder} is read-only. Copy it, and open the copy.")

    @contextmanager
    def reading(self) -> Iterator[Results]:
        """The results, with the folder's corrections and settings as they are now."""
        if self.is_replaced:
            raise OutdatedError
        try:
            yield self._refreshed()
        finally:
            if self.is_replaced:  # Spectra are read on demand, and may have been the new run's.
                raise OutdatedError

    def change(self, change: Callable[[Results], Results]) -> Results:
        """Apply `change`, which must save what it changes."""
        self._refuse_if_read_only()
        with self._changing:
            if self.is_replaced:
                raise OutdatedError
            self._results, self._changed_at = change(self._refreshed()), time.monotonic()
            return self._results

    def settle_missing(self, restored: bool) -> Results:
        return self.change(
            lambda results: replace(results, corrections=results.corrections.with_missing(restored))
        )

    def set_counting(self, by: By, size_classes: SizeClasses) -> Results:
        def save(results: Results) -> Results:
            results = results.counted(by, size_classes)
            if self._job:
                self._job.cancel()  # A running count would put the earlier settings back.
            make_room([self.folder / settings.FILE])
            results.counting.write(self.folder)
            return results

        return self.change(save)

    def draw(self, particle: str, reference: str) -> bytes:
        self._refuse_if_read_only()
        return Job(partial(tasks.draw, self.folder, particle, reference)).result()

    def catch_up(self) -> None:
        """Returns when the tables, figures and report hold every change made before the call."""
        with self._writing:
            if not self.is_writable and self._looks_written():
                return
            self._refuse_if_read_only()
            while True:
                with self._changing:
                    basis = self._basis()
                    if basis == self._written:
                        return
                    self._tried, self._job = basis, Job(partial(tasks.count, self.folder))
                with suppress(CancelledError):
                    self._job.result()
                    self._written = basis
                    return

    def is_behind(self, quiet_seconds: float = 0) -> bool:
        """Whether it is time to catch up. What has failed is tried again after another change."""
        is_changed = self._basis() != self._tried and self.is_writable
        return is_changed and time.monotonic() - self._changed_at >= quiet_seconds

    def _refreshed(self) -> Results:
        with self._changing:
            results = self._results
            corrections = results.corrections.refreshed()
            counting = Counting.read(self.folder, results.groupable)
            if corrections is not results.corrections or counting != results.counting:
                _ = corrections.log  # Raises for a faulty file, before the good state is replaced.
                self._results = replace(results, corrections=corrections, counting=counting)
                self._changed_at = time.monotonic()
            return self._results

    def _basis(self) -> tuple:
        """What the files depend on. It leaves out the log, to which writing them may add."""
        results = self._refreshed()
        run, corrections = _stamp(self.folder / store.FILE), results.corrections
        return run, corrections.content[0], len(corrections.missing), results.counting

    def _looks_written(self) -> bool:
        sources = (store.FILE, store.SAMPLES_FILE, CORRECTIONS, settings.FILE)
        return all(_stamp(self.folder / name) <= _stamp(self.folder / _REPORT) for name in sources)


def _stamp(path: Path) -> tuple[int, ...]:
    """A file's time of change, inode and size. Empty if there is no such file."""
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_mtime_ns, status.st_ino, status.st_size
