"""The open survey's way from its files to a draft, and from the draft to results."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from polymerid.app import tasks
from polymerid.app.draft.choices import Choices
from polymerid.app.draft.reading import Reading, stored_reading
from polymerid.app.draft.survey import DraftSurvey
from polymerid.app.open_results import OpenResults
from polymerid.app.session import Session
from polymerid.app.settings import Settings, model_named, settings_of, with_settings
from polymerid.app.wording import in_app_words, view_in_app_words
from polymerid.app.workspace import DRAFT
from polymerid.errors import InputError
from polymerid.survey.samples.sheets import Sheets

Arguments = dict[str, Any]  # Those of `analyse`.
Reader = Callable[[Arguments], Reading]


def _arguments(session: Session, out: Path, choices: Choices) -> Arguments:
    """With the user's own sheets, and not yet the typed table."""
    if opened := session.results_in(out):
        arguments = opened.arguments(needs_files=False)
    else:
        arguments = {"samples": None, "folders": None}
        arguments["model"] = model_named(session.models.chosen())
    chosen = {"paths": choices.paths, "samples": choices.sheets}
    arguments |= {name: value for name, value in chosen.items() if value is not None}
    return with_settings(arguments, choices.settings)


def read(
    session: Session,
    out: Path,
    choices: Choices,
    task: Reader = tasks.read,
    undo: Callable[[], None] = lambda: None,
) -> None:
    """Read a survey's files. It becomes the open survey only once they have been read."""
    arguments = _arguments(session, out, choices)

    def keep(reading: Reading) -> None:
        choices.write(out)
        session.show_draft(DraftSurvey(out, choices, reading, arguments["folders"]))

    session.start("read", partial(task, arguments), keep, undo)


def revisit(session: Session) -> bool:
    """Bring the open survey's draft up to date. True if that waits for a job."""
    with session.lock:
        opened, draft = session.current(), session.draft
        if session.is_busy or (draft and not draft.is_outdated):
            return session.is_busy
        if draft:
            out, choices = draft.out, draft.choices
        elif opened:
            out, choices = opened.folder, Choices.read(opened.folder)
            choices = choices if choices.hold_for(_sheets_of(opened)) else Choices()
        else:
            return False
        arguments = _arguments(session, out, choices)
        if not opened or opened.has_new_files or not _agree(opened, arguments, "paths", "options"):
            read(session, out, choices)
            return True
        reading = stored_reading(out, choices.sheets)
        session.show_draft(DraftSurvey(out, choices, reading, arguments["folders"]))
        return False


def _sheets_of(opened: OpenResults) -> Sheets:
    with opened.reading() as results:
        return results.survey.samples.sheets


def _agree(opened: OpenResults, arguments: Arguments, *names: str) -> bool:
    counted = opened.arguments(needs_files=False)
    return all(counted[name] == arguments[name] for name in names)


def _is_identified(session: Session, draft: DraftSurvey, arguments: Arguments) -> bool:
    """Whether the results hold these very particles, so that counting is enough."""
    opened = session.results_in(draft.out)
    if not (opened and draft.reading.is_stored):
        return False
    return _agree(opened, arguments, "model", "threshold")


def describe(session: Session) -> dict[str, Any] | None:
    with session.lock:
        draft, work = session.draft, session.workspace.folder
        if not draft:
            return None
        about, arguments = draft.describe(), _arguments(session, draft.out, draft.choices)
        return view_in_app_words(about, work) | {
            **{name: in_app_words(about[name], work) for name in ("fault", "sheet_fault")},
            "settings": settings_of(arguments),
            "takes_files": bool(session.workspace.survey_of(draft.paths)),
            "is_identified": _is_identified(session, draft, arguments),
        }


def change_settings(session: Session, draft: DraftSurvey, settings: Settings) -> None:
    """The files are read again if a setting changes what they hold."""
    chosen = replace(draft.choices, settings=draft.choices.settings | settings)
    before, after = (_arguments(session, draft.out, own) for own in (draft.choices, chosen))
    if before["options"] == after["options"]:
        draft.choose(settings=chosen.settings)
    else:
        read(session, draft.out, chosen)


def identify(session: Session, key: str) -> None:
    """Identify the draft's files, or only count them again if that is enough."""
    with session.editing(key) as draft:
        if draft.is_outdated:
            raise InputError(
                "Files have changed since the table was made. Choose “Look for new files”, and "
                "check the table."
            )
        opened = session.results_in(draft.out)
        arguments = _arguments(session, draft.out, draft.choices)
        task = tasks.change_samples if _is_identified(session, draft, arguments) else tasks.identify
        arguments |= draft.for_counting(_sheets_of(opened) if opened else None)
        _run(session, task, draft.out, arguments)


def identify_again(session: Session, opened: OpenResults, settings: Settings) -> None:
    """With other settings. A survey whose files have changed goes by its table, to be checked."""
    if opened.has_new_files:
        raise InputError(
            "Files have changed since this survey was identified. Under Samples, check the table, "
            "choose the model, and then “Identify and count”."
        )
    _run(session, tasks.identify, opened.folder, with_settings(opened.arguments(), settings))


def _run(session: Session, task: Callable[..., None], out: Path, arguments: Arguments) -> None:
    def show(_: None) -> None:
        with session.lock:
            if (out / DRAFT).exists():
                Choices.read(out).after_counting().write(out)
            session.draft = None
            session.show(out)

    session.start("identify", partial(task, out, arguments), show)
