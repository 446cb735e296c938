"""The files of a survey's sheets: telling them from spectra, loading them, and seeing changes."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import combinations, islice
from pathlib import Path
from posixpath import basename
from typing import NamedTuple

import pandas as pd

from polymerid.errors import InputError
from polymerid.io import iter_spectra, limits, read_table
from polymerid.io.dialect import spell
from polymerid.io.names import name_key, printable_name, some_of
from polymerid.io.tables.opening import open_tables
from polymerid.storage.files import sha256
from polymerid.survey.samples.headings import AMOUNTS, Column, size_column, understand
from polymerid.survey.samples.meanings import NO_SAMPLES, find_columns
from polymerid.survey.samples.sample import SamplesError

UNUSED = "it is a sample sheet, not used"
USED = "it is a sample sheet"

_TABLE = r"\.(csv|tsv|txt|xlsx)"
_SHEET_NAME = re.compile(rf"(samples|sample[\W_]?(sheet|list|info|metadata)){_TABLE}", re.I)
_SHEETLIKE_NAME = re.compile(rf"(samples|sample[\W_]?(list|info)|sheet|metadata).*{_TABLE}$", re.I)
_PARTICLE_SHEET_NAME = re.compile(
    rf"(particle|file)(s|[\W_]?(sheet|list|info|metadata)){_TABLE}", re.I
)
_MAX_BYTES, _MAX_COLUMNS = 50 * limits.MB, 500
_FIRST_ROWS, _FEWEST_WAVENUMBERS = 20, 40
_MOST_NEARBY = 5000
_MEASURES = (*AMOUNTS, "share", "sorted", "analysed")


class Sheet(NamedTuple):
    """A sheet, or one tab of it. `path` is None if it cannot be read again, as within a zip."""

    name: str
    path: Path | None
    checksum: str
    cells: pd.DataFrame

    @property
    def lists_files(self) -> bool:
        return "member" in find_columns(self.cells)


class Sheets(NamedTuple):
    """A survey's sheets as they were last read.

    Attributes:
        inputs: The files and folders of spectra.
        are_given: Whether the user named the sheets. If not, they are those at the top.
        not_read: The `name_key`s of folders nearby that a sheet names, but the run did not read.
    """

    sheets: Sequence[Sheet] = ()
    inputs: Sequence[Path] = ()
    are_given: bool = False
    not_read: Sequence[str] = ()

    @property
    def paths(self) -> list[Path]:
        return list(dict.fromkeys(sheet.path for sheet in self.sheets if sheet.path))

    def given(self, paths: Iterable[Path]) -> Sheets:
        sheets = [sheet for path in dict.fromkeys(paths) for sheet in load_sheet(path)]
        return self._replace(sheets=sheets, are_given=True)

    def refreshed(self) -> Sheets:
        """As the files are now, or this very object if none has changed.

        A sheet whose file is gone stays as it was read, unless a new one takes its place.
        """
        present = [path for path in self.paths if path.is_file()]
        added = [] if self.are_given else sheets_at_top(self.inputs, but=present)
        checksums = {sheet.path: sheet.checksum for sheet in self.sheets}
        changed = [path for path in present if sha256(path) != checksums[path]]
        if not (added or changed):
            return self
        new = [sheet for path in changed + added for sheet in load_sheet(path)]
        replaced = {sheet.lists_files for sheet in new if sheet.path in added}
        kept = [
            sheet
            for sheet in self.sheets
            if sheet.path not in changed
            if sheet.path in present or sheet.lists_files not in replaced
        ]
        if not self.are_given:
            refuse_rivals(kept + new)
        return self._replace(sheets=kept + new)

    def with_folders_not_read(self, read: Collection[str]) -> Sheets:
        """Look near the input for the folders of listed samples that the run did not read.

        Those that were noted before stay, since the folders may be gone by now.
        """
        listed = set()
        for sheet in self.sheets:
            if names := find_columns(sheet.cells).get("sample"):
                listed |= {basename(name_key(name)) for name in sheet.cells[names.heading].unique()}
        if not (listed and self.inputs):
            return self
        base = Path(os.path.commonpath(self.inputs))
        # A sheet in a folder around the input describes all that lies in that folder.
        depths = {base.parent: 1}
        depths |= {path.parent: 3 if path.parent in base.parents else 1 for path in self.paths}
        depths[base] = 3
        found = set(self.not_read)
        for place, depth in depths.items():
            for folder in _folders_under(place, depth):
                name = printable_name(folder.relative_to(place))
                is_unread = name not in read and (place == base or not folder.is_relative_to(base))
                if name_key(folder.name) in listed and is_unread and any(folder.glob("*")):
                    found.add(name_key(name))
        return self._replace(not_read=sorted(found))


def _folders_under(place: Path, depth: int) -> Iterator[Path]:
    for levels in range(1, depth + 1):
        yield from islice(place.glob("*/" * levels), _MOST_NEARBY)


def sheets_at_top(inputs: Sequence[Path], but: Sequence[Path] = ()) -> list[Path]:
    """The sheets that `take_sheets` would find, except in zips."""
    files = list(map(str, inputs))
    if len(inputs) == 1 and inputs[0].is_dir():
        with suppress(OSError):
            files = [entry.path for entry in os.scandir(inputs[0]) if entry.name[0] not in ".~"]
    known = set(map(str, but))
    return [Path(file) for file in sorted(files) if file not in known and is_sample_sheet(file)]


def is_sample_sheet(file: str) -> bool:
    """A file that is plainly named as a sheet is one even if faulty, so that its fault is shown."""
    name = file.rpartition(os.sep)[2]
    is_sheetlike = _SHEETLIKE_NAME.search(name)
    if not (is_sheetlike or _PARTICLE_SHEET_NAME.fullmatch(name)):
        return False
    path = Path(file)
    if not path.is_file() or path.stat().st_size >= _MAX_BYTES:
        return False
    headings = _headings(path)
    if "decided_by" in headings:  # It is our own particles.csv.
        return False
    roles = {understand(heading).role for heading in headings}
    named, described = {"sample", "folder", "name", "place"}, {"blank", "share", *AMOUNTS}
    has_members = "sample" in roles and roles & {"member", "folder", "name"}
    if is_sheetlike and (has_members or (roles & named and roles & described)):
        return True
    has_particles = "member" in roles or ("name" in roles and size_column(headings))
    is_likely = _SHEET_NAME.fullmatch(name) or (has_particles and len(roles) > 1)
    return bool(is_likely) and not holds_spectra(path)


def holds_spectra(path: Path) -> bool:
    return any(map(len, iter_spectra(path, on_failure=lambda _: None)))


def load_sheet(path: Path) -> list[Sheet]:
    """Of a workbook, the first tab that describes samples, and the first that describes files."""
    path = Path(os.path.normpath(path.expanduser().absolute()))
    tabs, faults = tabs_of(path), []
    found: dict[str, Sheet] = {}
    for tab in tabs:
        name = printable_name(path.name) + (f", tab {tab}" if len(tabs) > 1 else "")
        try:
            cells = _cells(path, tab)
        except ValueError as error:
            is_named = isinstance(error, InputError)
            faults.append(str(error) if is_named else f"{path.with_name(name)}: {error}.")
            if not (is_named or found or NO_SAMPLES in faults[-1]):
                raise SamplesError(faults[-1]) from None
            continue
        roles = find_columns(cells).keys()
        kind = (
            "files" if "member" in roles else "samples" if roles - {"sample", "type"} else "names"
        )
        found.setdefault(kind, Sheet(name, path, sha256(path), cells))
    if not found:
        others = f" Its tabs are {some_of(tabs, 10)}." if len(tabs) > 1 else ""
        raise SamplesError(faults[0] + others)
    # A tab that only lists names may be a title page.
    return [sheet for kind, sheet in found.items() if kind != "names"] or [found["names"]]


def tabs_of(path: Path) -> list[str]:
    try:
        return [table.sheet for table in open_tables(str(path))] or [""]
    except (InputError, OSError):  # `_cells` reports the fault.
        return [""]


def _cells(path: Path, tab: str) -> pd.DataFrame:
    cells = read_cells(path, tab)
    return with_plain_numbers(cells, find_columns(cells), path, tab)


def read_cells(path: Path, tab: str) -> pd.DataFrame:
    """As they were typed."""
    return read_table(path, text=True, tab=tab).fillna("").apply(lambda column: column.str.strip())


def with_plain_numbers(
    cells: pd.DataFrame, columns: Mapping[str, Column], path: Path, tab: str
) -> pd.DataFrame:
    """The cells of that tab, in which numbers have a decimal point and no thousands mark."""
    cells, roles = cells.copy(), {column.heading: role for role, column in columns.items()}
    sizes = filter(None, (size_column(cells.columns, size) for size in ("length", "width")))
    measures = [size.heading for size in sizes]
    measures += [heading for heading, role in roles.items() if role in _MEASURES]
    # The table reader sees the whole file, so knows best what a comma in a number means.
    parsed = read_table(path, tab=tab).filter(list(cells.columns))
    for heading, numbers in parsed.select_dtypes("number").items():
        texts = cells[heading]
        # Other numbers stay as they were typed, since 007 may be a name.
        has_local_marks = heading not in roles and texts.str.contains("[,\u2212]").any()
        if heading in measures or has_local_marks:
            is_plain = pd.to_numeric(texts, errors="coerce") == numbers
            is_respelt = texts.str.contains(r"\d$") & ~is_plain
            cells.loc[is_respelt, heading] = numbers[is_respelt].map(spell).astype("str")
    return cells


def _headings(path: Path) -> list[str]:
    """The headings of all tabs, or none if the file has the many columns of spectra."""
    headings = []
    with suppress(InputError, OSError):
        rows = (row for table in open_tables(str(path)) for row in table.rows())
        if any(sum(map(bool, row)) > _MAX_COLUMNS for row in islice(rows, _FIRST_ROWS)):
            return []
    for tab in tabs_of(path):
        with suppress(InputError):
            headings += list(read_table(path, text=True, tab=tab).columns)
    wavenumbers = [heading for heading in headings if re.search(r"\d{3}", heading)]
    return [] if len(wavenumbers) >= _FEWEST_WAVENUMBERS else headings


def refuse_rivals(sheets: Sequence[Sheet]) -> None:
    for one, other in combinations(sheets, 2):
        if one.path != other.path and one.lists_files == other.lists_files:
            both = f"{one.name} and {other.name}"
            raise SamplesError(f"Both {both} are sample sheets: choose with --samples.")
