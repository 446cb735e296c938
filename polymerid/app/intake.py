"""The ways to begin, resume and add to a survey: a drop, a folder of this machine, the example."""

from __future__ import annotations

import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path

from polymerid.app import drafting, tasks
from polymerid.app.draft import adding
from polymerid.app.draft.choices import Choices
from polymerid.app.draft.survey import DraftSurvey
from polymerid.app.open_results import results_folder
from polymerid.app.session import Session
from polymerid.app.settings import Settings
from polymerid.app.uploads import Upload
from polymerid.app.workspace import UNPACKED, results_of
from polymerid.errors import InputError
from polymerid.io.names import printable_name

_EXAMPLE = "simulated example"


def open_folder(session: Session, folder: Path) -> bool:
    """Open a folder's results. If it has none, start to read its spectra and return False."""
    folder = folder.expanduser().absolute()
    drafts = [out for out in session.workspace.uncounted() if folder in (out, out.parent)]
    if found := results_folder(folder):
        session.show(found)
    elif drafts:
        drafting.read(session, drafts[0], Choices.read(drafts[0]))
    else:
        read_folder(session, folder, {})
    return bool(found)


def read_folder(session: Session, path: Path, settings: Settings) -> None:
    """Read a folder of the user's where it is. Its results go into the working folder."""
    workspace = session.workspace
    if not path.exists():
        raise InputError(f"{printable_name(path)}: there is no such file or folder.")
    if workspace.folder.resolve().is_relative_to(path.resolve()):
        raise InputError(
            "This folder holds polymerid's working folder, with all earlier surveys. "
            "Choose the folder of one survey's spectra."
        )
    with session.while_idle():
        for out in workspace.uncounted():
            choices = Choices.read(out)
            if choices.paths == [path]:  # What was typed for this folder is still there.
                choices = replace(choices, settings=choices.settings | settings)
                return drafting.read(session, out, choices)
        return _read_new(session, workspace.new_survey(path.stem), path, settings)


def read_example(session: Session, settings: Settings) -> None:
    with session.while_idle():
        survey = session.workspace.new_survey(_EXAMPLE)
        _read_new(session, survey, survey / _EXAMPLE, settings, tasks.example)


def _read_new(
    session: Session,
    survey: Path,
    path: Path,
    settings: Settings,
    task: drafting.Reader = tasks.read,
) -> None:
    """A new survey's folder holds only copies, so it is removed if they cannot be read."""
    remove = partial(shutil.rmtree, survey, ignore_errors=True)
    try:
        drafting.read(session, results_of(survey), Choices([path], settings=settings), task, remove)
    except InputError:
        remove()
        raise


def begin_upload(
    session: Session, files: list[tuple[str, int]], folders: list[str], key: str | None
) -> Upload:
    """With the `key` of the open draft, the files are for that survey."""
    with session.while_idle():
        session.drop_upload()
        survey = session.workspace.survey_of(session.drafted(key).paths) if key else None
        if key and not survey:
            raise InputError(
                "This survey is read where it is, and nothing is written there. Put the files "
                "into its folder, and choose “Look for new files”."
            )
        session.upload = Upload(session.workspace, files, folders, survey)
        return session.upload


def read_upload(session: Session, key: str, settings: Settings) -> None:
    with session.while_idle():
        upload = session.uploading(key)
        path, session.upload = upload.finish(), None
        if not upload.is_added:
            return _read_new(session, upload.survey, path, settings)
        try:
            return _add(session, path, upload.survey)
        finally:
            upload.discard()


def _add(session: Session, dropped: Path, survey: Path) -> None:
    draft = session.draft
    if not draft or session.workspace.survey_of(draft.paths) != survey:
        raise InputError("Another survey has been opened. Nothing was added.")
    [path], inventory = draft.paths, draft.reading.inventory
    folder = path if path.is_dir() else survey / UNPACKED / inventory.top
    if folder != path:
        adding.as_folder(path, inventory, folder)
    unreadable = {file for file, _ in inventory.refused} - set(draft.reading.scans["file"])
    unreadable = {file.removeprefix(inventory.wrapper) for file in unreadable}
    added = adding.merge(dropped, folder, unreadable)
    draft.choose(paths=[folder])
    draft.change(draft.table.with_files(added), "adding files")
    drafting.read(session, draft.out, draft.choices)


def undo(session: Session, draft: DraftSurvey, revision: str) -> None:
    """Take back the last change of the draft. If that added files, their copies are deleted."""
    files = draft.table.edits.files
    draft.undo(revision)
    added = files[len(draft.table.edits.files) :]
    if added and session.workspace.survey_of(draft.paths):
        adding.take_out(set(added), draft.paths[0])
        drafting.read(session, draft.out, draft.choices)


def delete_draft(session: Session, out: Path) -> None:
    """Delete a survey that was never counted, with the copies of its files."""
    with session.while_idle():
        if out not in session.workspace.uncounted():
            raise InputError("Only a survey that has not been counted can be deleted here.")
        if session.draft and session.draft.out == out:
            session.draft = None
        shutil.rmtree(out.parent)
