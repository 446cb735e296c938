"""The addresses of the Samples step. Each change answers with the survey as it then is."""

from __future__ import annotations

import base64
import binascii
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from starlette.routing import Route

from polymerid.app import drafting, intake
from polymerid.app.draft.survey import DraftSurvey
from polymerid.app.draft.table import Change, SampleTable
from polymerid.app.endpoints import endpoint
from polymerid.app.pasting import sources
from polymerid.app.pasting.taking import Paste, take
from polymerid.app.session import Session
from polymerid.app.settings import SHAPE
from polymerid.errors import InputError
from polymerid.survey.samples.sheets import Sheet, holds_spectra

_TEXT = str | None
_SHEET = {
    "text": _TEXT,
    "name": _TEXT,
    "content": _TEXT,
    "row": _TEXT,
    "heading": _TEXT,
    "has_headings": bool | None,
    "roles": list | None,
    "adds_rows": bool | None,
}


def sample_routes(session: Session) -> list[Route]:
    def post(name: str, function: Callable[..., Any], /, **shape: Any) -> Route:
        """`function` takes the draft that the request names. If it gives nothing, all is told."""

        def respond(_: dict[str, str], key: str, **fields: Any) -> Any:
            with session.editing(key) as draft:
                return function(draft, **fields) or drafting.describe(session)

        return Route(f"/api/samples/{name}", endpoint(respond, key=str, **shape), methods=["POST"])

    def edit(name: str, change: Callable[..., SampleTable], words: str, **shape: Any) -> Route:
        def apply(draft: DraftSurvey, **fields: Any) -> None:
            draft.change(change(draft.table, **fields), words.format(**fields))

        return post(name, apply, **shape)

    def type_in(table: SampleTable, **cell: str) -> SampleTable:
        return table.typed([Change(**cell)])

    def take_sheet(draft: DraftSurvey, **sheet: Any) -> None:
        paste = _paste(draft, **sheet)
        if isinstance(paste, Sheet):
            draft.use_sheet_of_files(paste)
        elif paste:
            draft.change(paste.table, sheet["name"] or "the paste")

    def preview(draft: DraftSurvey, **sheet: Any) -> dict[str, Any]:
        paste = _paste(draft, **sheet)
        if isinstance(paste, Sheet):
            about = {"rows": len(paste.cells), "headings": list(paste.cells)}
            return {"kind": "files", **about, **draft.try_sheet_of_files(paste)}
        return {"kind": "samples", **paste.about} if paste else {"kind": "spectra"}

    cell = {"row": str, "heading": str}
    return [
        Route("/api/samples", endpoint(lambda _: drafting.describe(session))),
        edit("type", type_in, "the typing in “{heading}”", **cell, text=str),
        edit("fill-down", SampleTable.filled_down, "filling “{heading}” down", **cell),
        edit("add-row", SampleTable.with_row, "the new row", row=_TEXT),
        edit("remove-row", SampleTable.without_row, "removing the row", row=str),
        edit("add-column", SampleTable.with_column, "adding “{heading}”", heading=str),
        edit("remove-column", SampleTable.without_column, "removing “{heading}”", heading=str),
        edit("move", SampleTable.with_files_moved, "moving files", row=str, names=[str], to=str),
        post("files", lambda draft, row: {"files": draft.files_of(row)}, row=str),
        post("levels", lambda draft, levels: draft.set_levels(levels), levels=[str]),
        post("undo", partial(intake.undo, session), revision=str),
        post("preview", preview, **_SHEET),
        post("take-sheet", take_sheet, **_SHEET),
        post("settings", partial(drafting.change_settings, session), settings=SHAPE),
    ]


def _paste(
    draft: DraftSurvey,
    text: str | None,
    name: str | None,
    content: str | None,
    row: str | None,
    heading: str | None,
    has_headings: bool | None,
    roles: list[Any] | None,
    adds_rows: bool | None,
) -> Paste | Sheet | None:
    """What a sheet would do, or the sheet if it has a row for each file, or None for spectra.

    It is the clipboard's `text`, or a file's `content` in base64, or the survey's file `name`.
    """
    with tempfile.TemporaryDirectory(prefix="polymerid-") as scratch:
        path = Path(scratch, f"sheet{PurePosixPath(name or 'pasted.txt').suffix[:8]}")
        try:
            if text is not None:
                at = (row, heading) if row and heading else None
                source = sources.pasted(text, at, has_headings, draft.table, path)
            else:
                path.write_bytes(_content(draft, name, content))
                if holds_spectra(path):
                    return None
                source = sources.dropped(path, draft.table)
            if of_files := sources.as_sheet_of_files(source, name or "the paste"):
                return of_files
            chosen = None if roles is None else list(map(str, roles))
            return take(source, draft.table, chosen, bool(adds_rows))
        except InputError as error:
            raise InputError(str(error).replace(str(path), name or "The pasted cells")) from None


def _content(draft: DraftSurvey, name: str | None, content: str | None) -> bytes:
    try:
        if content is None:
            return draft.reading.sheet_files[name or ""]
        return base64.b64decode(content, validate=True)
    except (KeyError, binascii.Error):
        raise InputError(f"{name} did not arrive. Drop it on the table again.") from None
