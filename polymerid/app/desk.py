"""What the analyst has in hand: the open results, a survey to be identified, and one long job."""

from __future__ import annotations

import secrets
import shutil
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

from polymerid.app import tasks
from polymerid.app.draft import Draft
from polymerid.app.errors import CancelledError, OutdatedError, told
from polymerid.app.jobs import Job
from polymerid.app.opened import QUIET_SECONDS, Opened, results_folder
from polymerid.app.pending import Grid, Pending
from polymerid.app.settings import Settings, model_named, settings_of, with_settings
from polymerid.app.uploads import Upload
from polymerid.app.workspace import Workspace, results_of
from polymerid.errors import DataUnavailableError, InputError
from polymerid.io.names import printable_name

T = TypeVar("T")
Reading = Callable[..., Draft | tasks.Fault]

_EXAMPLE = "simulated example"


class _Work(NamedTuple):
    name: str
    job: Job
    thread: threading.Thread


class _Candidate(NamedTuple):
    key: str  # Of the results that it learnt from.
    file: Path
    about: dict[str, Any]


class Desk:
    """Enter it, so that the results' files are written again in each pause and at the end."""

    def __init__(self, workspace: Workspace, say: Callable[[str], object]) -> None:
        self.workspace, self._say = workspace, say
        self.pending: Pending | None = None
        self._opened: Opened | None = None
        self._left: list[Opened] = []  # Closed, but their files may have to catch up.
        self._upload: Upload | None = None
        self._work: _Work | None = None
        self._outcome: dict[str, Any] = {}
        self._candidate: _Candidate | None = None
        self._lock, self._closing = threading.RLock(), threading.Event()
        self._keeper = threading.Thread(target=self._keep_up, daemon=True)

    def __enter__(self) -> Self:
        self._keeper.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.cancel()
        self.drop_candidate()
        self._closing.set()
        self._keeper.join()

    def _keep_up(self) -> None:
        is_last, said = False, ""
        while not is_last:
            is_last = self._closing.wait(1)
            left, self._left = self._left, []
            for opened in filter(None, (*left, self._opened)):
                try:
                    opened.prepare()
                    if opened.is_behind(0 if is_last or opened in left else QUIET_SECONDS):
                        if is_last:
                            self._say(f"Writing the tables and the report in {opened.folder}.")
                        opened.catch_up()
                except (InputError, OSError) as error:
                    if is_last or said != told(error):
                        self._say(f"The tables are not up to date. {(said := told(error))}")

    # The open results

    def open(self, folder: Path) -> bool:
        """Open a folder's results, or else take its spectra to the Samples step and say False."""
        folder = folder.expanduser().absolute()
        if found := results_folder(folder):
            self._show(found)
        else:
            self.read(folder, {})
        return bool(found)

    def _show(self, folder: Path) -> None:
        with self._lock:
            before = self._opened if self._opened and not self._opened.is_replaced else None
            if not (before and before.folder == folder):  # Pages that show it stay valid.
                self._opened = Opened(folder)
                self._left += filter(None, [before])

    def current(self) -> Opened | None:
        """The open results, read again if another run has replaced them."""
        with self._lock:
            if self._opened and self._opened.is_replaced:
                self._show(self._opened.folder)
            return self._opened

    def opened(self, key: str | None) -> Opened:
        """The open results, if they are those that a page shows."""
        if not (opened := self.current()) or key not in (None, opened.key):
            raise OutdatedError
        return opened

    def state(self) -> dict[str, Any]:
        """All that a page needs to know, but for the views and the Samples step."""
        with self._lock:
            result, fault = None, ""
            try:
                if opened := self.current():
                    result = opened.describe()
            except (InputError, OSError) as error:
                fault = told(error)
            work, candidate = self._work, self._candidate
            is_learnt = candidate and result and candidate.key == result["key"]
            return {
                "result": result,
                "fault": fault,
                "pending": self.pending and self.pending.key,
                "job": work and {"name": work.name, **work.job.progress},
                "outcome": self._outcome,
                "candidate": candidate.about if candidate and is_learnt else None,
            }

    # From files to results

    def begin_upload(self, files: list[tuple[str, int]], folders: list[str]) -> Upload:
        with self._lock:
            self._refuse_if_busy()
            self.drop_upload()
            self._upload = Upload(self.workspace, files, folders)
            return self._upload

    def upload(self, key: str) -> Upload:
        if not (upload := self._upload) or upload.key != key:
            raise InputError("The upload was cancelled, or another has begun.")
        return upload

    def read_upload(self, key: str, settings: Settings) -> None:
        with self._lock:
            self._refuse_if_busy()
            upload = self.upload(key)
            path, self._upload = upload.finish(), None
            self._read_copy(upload.survey, path, settings, tasks.draft)

    def drop_upload(self, key: str | None = None) -> None:
        if (upload := self._upload) and key in (None, upload.key):
            self._upload = None
            upload.discard()

    def read(self, path: Path, settings: Settings) -> None:
        """Read a folder of the user's where it is. Its results go into the working folder."""
        if not path.exists():
            raise InputError(f"{printable_name(path)}: there is no such file or folder.")
        if self.workspace.folder.resolve().is_relative_to(path.resolve()):
            raise InputError(
                f"{printable_name(path)} holds polymerid's working folder, with all earlier "
                "surveys. Choose the folder of one survey's spectra."
            )
        self._draft(with_settings({"paths": [path]}, settings), None)

    def read_example(self, settings: Settings) -> None:
        with self._lock:
            self._refuse_if_busy()
            survey = self.workspace.new_survey(_EXAMPLE)
            self._read_copy(survey, survey / _EXAMPLE, settings, tasks.example)

    def _read_copy(self, survey: Path, path: Path, settings: Settings, task: Reading) -> None:
        """A new survey's folder holds only copies, so it is removed if they cannot be read."""
        remove = partial(shutil.rmtree, survey, ignore_errors=True)
        try:
            arguments = with_settings({"paths": [path]}, settings)
        except InputError:
            remove()
            raise
        self._draft(arguments, results_of(survey), task, remove)

    def revisit(self, opened: Opened) -> None:
        """Take open results back to the Samples step."""
        if opened.has_new_files:
            return self._draft(opened.arguments(), opened.folder)
        arguments = opened.arguments(needs_files=False)

        def keep(found: Draft) -> None:
            self.pending = Pending(self.workspace, arguments, opened.folder, found, True)

        return self._start("read", partial(tasks.draft_again, opened.folder), keep)

    def mend(self, key: str, sheets: list[Grid]) -> None:
        pending = self._pending(key)
        self._draft(pending.arguments | {"samples": pending.mended(sheets)}, pending.out)

    def _draft(
        self,
        arguments: dict[str, Any],
        out: Path | None,
        read: Reading = tasks.draft,
        undo: Callable[[], None] = lambda: None,
    ) -> None:
        def keep(found: Draft | tasks.Fault) -> None:
            self.pending = Pending(self.workspace, arguments, out, found)

        self._start("read", partial(read, arguments), keep, undo)

    def _pending(self, key: str) -> Pending:
        if not (pending := self.pending) or pending.key != key:
            raise InputError("Other files have been read since this page was loaded. Reload it.")
        return pending

    def identify(self, key: str, sheet: Grid, samples: list[str], settings: Settings) -> None:
        self._refuse_if_busy()
        pending = self._pending(key)
        arguments = with_settings(pending.arguments, settings)
        arguments |= pending.chosen(sheet, samples)
        is_same_run = settings_of(arguments) == settings_of(pending.arguments)
        task = tasks.change_samples if pending.is_identified and is_same_run else tasks.identify
        self._identify(arguments, pending.results_folder(), task)

    def identify_again(self, opened: Opened, settings: Settings) -> None:
        self._identify(with_settings(opened.arguments(), settings), opened.folder, tasks.identify)

    def _identify(self, arguments: dict[str, Any], out: Path, task: Callable[..., None]) -> None:
        def show(_: None) -> None:
            if self.pending and self.pending.out == out:
                self.pending = None
            self._show(out)

        self._start("identify", partial(task, out, arguments), show)

    # The laboratory's model

    def teach(self, opened: Opened, base: str) -> None:
        self._refuse_if_busy()
        self.drop_candidate()
        file = self.workspace.made("models") / f".candidate-{secrets.token_hex(6)}.model"

        def keep(about: dict[str, Any]) -> None:
            self._candidate = _Candidate(opened.key, file, about)

        self._start("teach", partial(tasks.teach, opened.folder, model_named(base), file), keep)

    def adopt_candidate(self, opened: Opened) -> Path:
        with self._lock:
            if not (candidate := self._candidate) or candidate.key != opened.key:
                raise InputError("There is no new model. Train one first.")
            model, self._candidate = self.workspace.adopt(candidate.file), None
            return model

    def drop_candidate(self) -> None:
        candidate, self._candidate = self._candidate, None
        if candidate:
            candidate.file.unlink(missing_ok=True)

    # The one long job

    def _refuse_if_busy(self) -> None:
        if self._work:
            raise InputError("Other work is still running. Wait for it, or cancel it.")

    def _start(
        self,
        name: str,
        task: Callable[[], T],
        keep: Callable[[T], None],
        undo: Callable[[], None] = lambda: None,
    ) -> None:
        def wait() -> None:
            outcome: dict[str, Any] = {"name": name}
            try:
                keep(job.result())
            except (InputError, OSError) as error:
                undo()
                outcome["error"] = told(error)
                outcome["is_cancelled"] = isinstance(error, CancelledError)
                outcome["lacks_library"] = isinstance(error, DataUnavailableError)
            finally:
                self._outcome, self._work = outcome, None

        with self._lock:
            self._refuse_if_busy()
            job = Job(task)
            self._work = work = _Work(name, job, threading.Thread(target=wait, daemon=True))
            work.thread.start()

    def cancel(self) -> None:
        """Returns when the upload is removed and the job has ended."""
        self.drop_upload()
        if work := self._work:
            work.job.cancel()
            with suppress(RuntimeError):  # It has not started yet.
                work.thread.join()
