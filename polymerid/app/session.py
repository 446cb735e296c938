"""The state of the app: the open results, a survey to be identified, and one long job."""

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
from polymerid.app.draft import DraftSamples
from polymerid.app.draft_survey import DraftSurvey, Grid
from polymerid.app.errors import CancelledError, OutdatedError, message_of
from polymerid.app.jobs import Job
from polymerid.app.open_results import QUIET_SECONDS, OpenResults, results_folder
from polymerid.app.settings import Settings, model_named, settings_of, with_settings
from polymerid.app.uploads import Upload
from polymerid.app.workspace import Workspace, results_of
from polymerid.errors import DataUnavailableError, InputError
from polymerid.io.names import printable_name

T = TypeVar("T")
Reading = Callable[..., DraftSamples | tasks.SheetFault]

_EXAMPLE = "simulated example"


class _RunningJob(NamedTuple):
    name: str
    job: Job
    waiter: threading.Thread


class _Candidate(NamedTuple):
    """A taught model that the user has not adopted yet."""

    results_key: str
    file: Path
    about: dict[str, Any]


class Session:
    """As a context manager, it rewrites the results' files in each pause and at the end."""

    def __init__(self, workspace: Workspace, say: Callable[[str], object]) -> None:
        self.workspace, self._say = workspace, say
        self.draft: DraftSurvey | None = None
        self._opened: OpenResults | None = None
        self._closed: list[OpenResults] = []  # Their files may still have to be written.
        self._upload: Upload | None = None
        self._running: _RunningJob | None = None
        self._outcome: dict[str, Any] = {}
        self._candidate: _Candidate | None = None
        self._lock, self._closing = threading.RLock(), threading.Event()
        self._writer = threading.Thread(target=self._keep_files_current, daemon=True)

    def __enter__(self) -> Self:
        self._writer.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.cancel()
        self.drop_candidate()
        self._closing.set()
        self._writer.join()

    def _keep_files_current(self) -> None:
        is_last, last_error = False, ""
        while not is_last:
            is_last = self._closing.wait(1)
            closed, self._closed = self._closed, []
            for opened in filter(None, (*closed, self._opened)):
                try:
                    if opened.is_behind(0 if is_last or opened in closed else QUIET_SECONDS):
                        if is_last:
                            self._say(f"Writing the tables and the report in {opened.folder}.")
                        opened.catch_up()
                except (InputError, OSError) as error:
                    if is_last or message_of(error) != last_error:
                        last_error = message_of(error)
                        self._say(f"The tables are not up to date. {last_error}")

    # The open results

    def open(self, folder: Path) -> bool:
        """Open a folder's results. If it has none, start to read its spectra and return False."""
        folder = folder.expanduser().absolute()
        if found := results_folder(folder):
            self._show(found)
        else:
            self.read(folder, {})
        return bool(found)

    def _show(self, folder: Path) -> None:
        with self._lock:
            before = self._opened if self._opened and not self._opened.is_replaced else None
            if before and before.folder == folder:
                return  # The key stays the same, so pages that show these results stay valid.
            self._opened = OpenResults(folder)
            if before:
                self._closed.append(before)

    def current(self) -> OpenResults | None:
        """The open results, read again if another run has replaced them."""
        with self._lock:
            if self._opened and self._opened.is_replaced:
                self._show(self._opened.folder)
            return self._opened

    def opened(self, key: str | None) -> OpenResults:
        """The open results, if they are those that a page shows."""
        opened = self.current()
        if not opened or key not in (None, opened.key):
            raise OutdatedError
        return opened

    def state(self) -> dict[str, Any]:
        """What a page needs to know, apart from the views and the Samples step."""
        with self._lock:
            result, fault = None, ""
            try:
                if opened := self.current():
                    result = opened.describe()
            except (InputError, OSError) as error:
                fault = message_of(error)
            running, candidate = self._running, self._candidate
            is_current = candidate and result and candidate.results_key == result["key"]
            return {
                "result": result,
                "fault": fault,
                "pending": self.draft and self.draft.key,
                "job": running and {"name": running.name, **running.job.progress},
                "outcome": self._outcome,
                "candidate": candidate.about if candidate and is_current else None,
            }

    # From files to results

    def begin_upload(self, files: list[tuple[str, int]], folders: list[str]) -> Upload:
        with self._lock:
            self._refuse_if_busy()
            self.drop_upload()
            self._upload = Upload(self.workspace, files, folders)
            return self._upload

    def upload(self, key: str) -> Upload:
        upload = self._upload
        if not upload or upload.key != key:
            raise InputError("The upload was cancelled, or another has begun.")
        return upload

    def read_upload(self, key: str, settings: Settings) -> None:
        with self._lock:
            self._refuse_if_busy()
            upload = self.upload(key)
            path, self._upload = upload.finish(), None
            self._read_copy(upload.survey, path, settings, tasks.draft)

    def drop_upload(self, key: str | None = None) -> None:
        upload = self._upload
        if upload and key in (None, upload.key):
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
        self._read_samples(with_settings({"paths": [path]}, settings), None)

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
        self._read_samples(arguments, results_of(survey), task, remove)

    def revisit(self, opened: OpenResults) -> None:
        """Take open results back to the Samples step."""
        if opened.has_new_files:
            return self._read_samples(opened.arguments(), opened.folder)
        arguments = opened.arguments(needs_files=False)

        def keep(found: DraftSamples) -> None:
            self.draft = DraftSurvey(
                self.workspace, arguments, opened.folder, found, is_identified=True
            )

        return self._start("read", partial(tasks.draft_again, opened.folder), keep)

    def mend(self, key: str, sheets: list[Grid]) -> None:
        """Read the survey again, with these sheets in place of its faulty ones."""
        draft = self._draft(key)
        self._read_samples(draft.arguments | {"samples": draft.mended(sheets)}, draft.out)

    def _read_samples(
        self,
        arguments: dict[str, Any],
        out: Path | None,
        read: Reading = tasks.draft,
        undo: Callable[[], None] = lambda: None,
    ) -> None:
        def keep(found: DraftSamples | tasks.SheetFault) -> None:
            self.draft = DraftSurvey(self.workspace, arguments, out, found)

        self._start("read", partial(read, arguments), keep, undo)

    def _draft(self, key: str) -> DraftSurvey:
        draft = self.draft
        if not draft or draft.key != key:
            raise InputError("Other files have been read since this page was loaded. Reload it.")
        return draft

    def identify(self, key: str, sheet: Grid, samples: list[str], settings: Settings) -> None:
        self._refuse_if_busy()
        draft = self._draft(key)
        arguments = with_settings(draft.arguments, settings) | draft.chosen(sheet, samples)
        is_same_run = settings_of(arguments) == settings_of(draft.arguments)
        task = tasks.change_samples if draft.is_identified and is_same_run else tasks.identify
        self._identify(arguments, draft.results_folder(), task)

    def identify_again(self, opened: OpenResults, settings: Settings) -> None:
        self._identify(with_settings(opened.arguments(), settings), opened.folder, tasks.identify)

    def _identify(self, arguments: dict[str, Any], out: Path, task: Callable[..., None]) -> None:
        def show(_: None) -> None:
            if self.draft and self.draft.out == out:
                self.draft = None
            self._show(out)

        self._start("identify", partial(task, out, arguments), show)

    # The laboratory's model

    def teach(self, opened: OpenResults, base: str) -> None:
        self._refuse_if_busy()
        self.drop_candidate()
        file = self.workspace.make_folder("models") / f".candidate-{secrets.token_hex(6)}.model"

        def keep(about: dict[str, Any]) -> None:
            self._candidate = _Candidate(opened.key, file, about)

        self._start("teach", partial(tasks.teach, opened.folder, model_named(base), file), keep)

    def adopt_candidate(self, opened: OpenResults) -> Path:
        with self._lock:
            candidate = self._candidate
            if not candidate or candidate.results_key != opened.key:
                raise InputError("There is no new model. Train one first.")
            model, self._candidate = self.workspace.adopt(candidate.file), None
            return model

    def drop_candidate(self) -> None:
        candidate, self._candidate = self._candidate, None
        if candidate:
            candidate.file.unlink(missing_ok=True)

    # The one long job

    def _refuse_if_busy(self) -> None:
        if self._running:
            raise InputError("Other work is still running. Wait for it, or cancel it.")

    def _start(
        self,
        name: str,
        task: Callable[[], T],
        keep: Callable[[T], None],
        undo: Callable[[], None] = lambda: None,
    ) -> None:
        """Run `task` in a child process. `keep` gets its result, and `undo` runs if it fails."""

        def wait() -> None:
            outcome: dict[str, Any] = {"name": name}
            try:
                keep(job.result())
            except (InputError, OSError) as error:
                undo()
                outcome["error"] = message_of(error)
                outcome["is_cancelled"] = isinstance(error, CancelledError)
                outcome["lacks_library"] = isinstance(error, DataUnavailableError)
            finally:
                self._outcome, self._running = outcome, None

        with self._lock:
            self._refuse_if_busy()
            job = Job(task)
            waiter = threading.Thread(target=wait, daemon=True)
            self._running = _RunningJob(name, job, waiter)
            waiter.start()

    def cancel(self) -> None:
        """Returns when the upload is removed and the job has ended."""
        self.drop_upload()
        if running := self._running:
            running.job.cancel()
            with suppress(RuntimeError):  # It has not started yet.
                running.waiter.join()
