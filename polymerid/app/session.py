"""The state of the app: one open survey, with its draft and its results, and one long job."""

from __future__ import annotations

import secrets
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

from polymerid.app import tasks
from polymerid.app.draft.survey import DraftSurvey
from polymerid.app.errors import CancelledError, OutdatedError, message_of
from polymerid.app.jobs import Job
from polymerid.app.models import Lessons, Models
from polymerid.app.open_results import QUIET_SECONDS, OpenResults
from polymerid.app.uploads import Upload
from polymerid.app.wording import in_app_words
from polymerid.app.workspace import Workspace
from polymerid.errors import DataUnavailableError, InputError
from polymerid.io.names import some_of

T = TypeVar("T")


class _RunningJob(NamedTuple):
    name: str
    job: Job
    waiter: threading.Thread


class _Candidate(NamedTuple):
    """A taught model that the user has not adopted yet."""

    results_key: str
    file: Path
    about: dict[str, Any]
    lessons: Lessons


class Session:
    """As a context manager, it rewrites the results' files in each pause and at the end."""

    def __init__(self, workspace: Workspace, say: Callable[[str], object]) -> None:
        self.workspace, self.models, self._say = workspace, Models(workspace), say
        self.draft: DraftSurvey | None = None
        self._opened: OpenResults | None = None
        self._closed: list[OpenResults] = []  # Their files may still have to be written.
        self.upload: Upload | None = None
        self._running: _RunningJob | None = None
        self._outcome: dict[str, Any] = {}
        self._candidate: _Candidate | None = None
        self.lock, self._closing = threading.RLock(), threading.Event()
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

    def show(self, folder: Path) -> None:
        with self.lock:
            before = self._opened if self._opened and not self._opened.is_replaced else None
            if before and before.folder == folder:
                return  # The key stays the same, so pages that show these results stay valid.
            self._opened, self.draft = OpenResults(folder), None
            if before:
                self._closed.append(before)

    def current(self) -> OpenResults | None:
        """The open results, read again if another run has replaced them."""
        with self.lock:
            if self._opened and self._opened.is_replaced:
                self.show(self._opened.folder)
            return self._opened

    def opened(self, key: str | None) -> OpenResults:
        """The open results, if they are those that a page shows."""
        opened = self.current()
        if not opened or key not in (None, opened.key):
            raise OutdatedError
        return opened

    def state(self) -> dict[str, Any]:
        """What a page needs to know, apart from the views and the Samples step."""
        with self.lock:
            result, fault = None, ""
            try:
                if opened := self.current():
                    result = opened.describe()
            except (InputError, OSError) as error:
                fault = message_of(error)
            running, draft, outcome = self._running, self.draft, dict(self._outcome)
            if "error" in outcome:
                outcome["error"] = in_app_words(outcome["error"], self.workspace.folder)
            return {
                "result": result,
                "fault": in_app_words(fault, self.workspace.folder),
                "draft": draft and {"key": draft.key, "revision": draft.revision},
                "job": running and {"name": running.name, **running.job.progress},
                "outcome": outcome,
                "candidate": result and self._candidate_for(result["key"]),
            }

    # The draft, and the files on their way to it

    def show_draft(self, draft: DraftSurvey) -> None:
        """Another survey's results are closed, so that all screens show one survey."""
        with self.lock:
            if self._opened and self._opened.folder != draft.out:
                self._closed.append(self._opened)
                self._opened = None
            self.draft = draft

    def results_in(self, folder: Path) -> OpenResults | None:
        return self._opened if self._opened and self._opened.folder == folder else None

    def drafted(self, key: str) -> DraftSurvey:
        """The open draft, if it is the one that a page shows."""
        if not (self.draft and self.draft.key == key):
            raise InputError("Another survey has been opened, or this one was counted. Try again.")
        return self.draft

    @contextmanager
    def editing(self, key: str) -> Iterator[DraftSurvey]:
        with self.while_idle():
            yield self.drafted(key)

    def uploading(self, key: str) -> Upload:
        upload = self.upload
        if not upload or upload.key != key:
            raise InputError("The upload was cancelled, or another has begun.")
        return upload

    def drop_upload(self, key: str | None = None) -> None:
        upload = self.upload
        if upload and key in (None, upload.key):
            self.upload = None
            upload.discard()

    # The laboratory's model

    def teach(self, opened: OpenResults, base: str) -> None:
        with self.while_idle():
            self.drop_candidate()
        file = self.workspace.make_folder("models") / f".candidate-{secrets.token_hex(6)}.model"

        def keep(taught: tuple[dict[str, Any], Lessons]) -> None:
            self._candidate = _Candidate(opened.key, file, *taught)

        task = partial(tasks.teach, opened.folder, base, self.models.lessons(base), file)
        self.start("teach", task, keep)

    def _candidate_for(self, results_key: str) -> dict[str, Any] | None:
        candidate = self._candidate
        if not candidate or candidate.results_key != results_key:
            return None
        return candidate.about | {"corrected": some_of(candidate.lessons.corrected())}

    def adopt_candidate(self, opened: OpenResults) -> str:
        with self.lock:
            candidate, about = self._candidate, self._candidate_for(opened.key)
            if not (candidate and about):
                raise InputError("There is no new model. Train one first.")
            if about["corrected"]:
                raise InputError(
                    f"This model was taught names that you have since corrected: "
                    f"{about['corrected']}. Choose “Train a new model” again."
                )
            model, self._candidate = self.models.adopt(candidate.file, candidate.lessons), None
            return model

    def drop_candidate(self) -> None:
        candidate, self._candidate = self._candidate, None
        if candidate:
            candidate.file.unlink(missing_ok=True)

    # The one long job

    @property
    def is_busy(self) -> bool:
        return self._running is not None

    @contextmanager
    def while_idle(self) -> Iterator[None]:
        """No other request can start a job meanwhile."""
        with self.lock:
            if self.is_busy:
                raise InputError("Other work is still running. Wait for it, or cancel it.")
            yield

    def start(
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

        with self.while_idle():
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
