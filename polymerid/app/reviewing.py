"""The analyst's steps as the page asks for them, and the analyst's name."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import pandas as pd

from polymerid.app.errors import OutdatedError
from polymerid.app.open_results import OpenResults
from polymerid.app.workspace import Workspace
from polymerid.errors import InputError
from polymerid.reports.survey.views import decisions, version_of
from polymerid.storage.files import write_text
from polymerid.survey.decisions.correction_file import COLUMNS
from polymerid.survey.decisions.undo import NotUndoneError
from polymerid.survey.results import Results

_REVIEWER = "reviewer.txt"


def corrected(results: Results, changes: list[dict[str, str | None]]) -> Results:
    """A change with no `polymer` or no `note` keeps the one that the particle has.

    With no reviewer, it keeps that too, unless it gives another name.
    """
    table = pd.DataFrame(changes, columns=list(COLUMNS), dtype="str")
    rows = results.corrections.index.rows_of(table["id"])
    is_loose = table["polymer"].isna() & ~pd.Index(rows).isin(results.found.index)
    strays = table["id"][is_loose | pd.Index(rows).isin(results.corrections.index.removed)]
    if len(strays):
        raise InputError(f"No particle has the id {strays.iat[0]!r}.")
    before = results.corrections.annotated.reindex(rows, fill_value="").set_axis(table.index)
    table = table.fillna(before[["polymer", "note"]])
    is_same = (table["polymer"] == before["polymer"]) & (table["reviewer"].fillna("") == "")
    return results.corrected(
        table.assign(reviewer=table["reviewer"].mask(is_same, before["reviewer"]))
    )


def take_step(
    opened: OpenResults, version: str | None, step: Callable[[Results], Results]
) -> dict[str, Any]:
    """The view "decisions" afterwards, with the `step`'s number and how many it `changed`."""
    entries = pd.Series()

    def change(before: Results) -> Results:
        nonlocal entries
        after = step(as_seen(before, version))
        entries = after.decisions["step"][len(before.decisions) :]
        return after

    results = opened.change(change)
    number = int(entries.iat[-1]) if len(entries) else None
    return decisions(results) | {"step": number, "changed": int((entries == number).sum())}


def undo(opened: OpenResults, version: str | None, step: int, reviewer: str) -> dict[str, Any]:
    """An undo that cannot be made is no failure to try again. The answer says `why_not`."""
    try:
        return take_step(opened, version, lambda results: results.undone(step, reviewer))
    except NotUndoneError as error:
        with opened.reading() as results:
            return decisions(results) | {"step": None, "changed": 0, "why_not": str(error)}


def as_seen(results: Results, version: str | None) -> Results:
    """Refuse a page that already has new results' key, but still lists the earlier particles."""
    if version not in (None, version_of(results)):
        raise OutdatedError
    return results


def reviewer(workspace: Workspace) -> str:
    """It is kept with the working folder, as the last name in a log may be a colleague's."""
    with suppress(FileNotFoundError):
        return (workspace.folder / _REVIEWER).read_text("utf-8-sig", "replace").strip()
    return ""


def set_reviewer(workspace: Workspace, name: str) -> None:
    write_text(name.strip(), workspace.make_folder() / _REVIEWER)
