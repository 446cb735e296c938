"""One look at all of a run's files, before any counting: the fate of each, and the samples."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from itertools import combinations
from pathlib import Path
from posixpath import dirname
from typing import NamedTuple

import pandas as pd

from polymerid.errors import InputError
from polymerid.io import Failure, ReadOptions
from polymerid.io.blocks import Source
from polymerid.io.cube import Cube
from polymerid.io.listing import EMPTY_FOLDER, Listing, Paths
from polymerid.io.names import name_key, printable_name, some_of
from polymerid.io.reader import OnFailure, OnProgress, Reader
from polymerid.spectra import Spectra
from polymerid.survey.columns import ALWAYS_GROUPABLE, folder_levels
from polymerid.survey.copies import count_once
from polymerid.survey.fates import file_fates
from polymerid.survey.naming import folders_around
from polymerid.survey.particles.maps import AnalysedMap
from polymerid.survey.particles.register import Register
from polymerid.survey.placement import Placement
from polymerid.survey.sample_sheet import (
    Sample,
    SampleSheet,
    SheetFaultError,
    is_sample_sheet,
    lists_files,
    read_sample_sheet,
)
from polymerid.survey.samples import clean_samples, samples_to_count


class Inventory(NamedTuple):
    """What a run's files hold.

    Attributes:
        spectra: `sample`, `counted` and `duplicate_of` for each spectrum that can be used.
        maps: The same for each map.
        files: The rows of files.csv.
        samples: The samples to count, blanks last.
        notes: On whatever was not counted, or did not match the sheet.
        folders: Those of each sample.
        depth: The number of levels of folders.
    """

    spectra: pd.DataFrame
    maps: pd.DataFrame
    files: pd.DataFrame
    samples: list[Sample]
    notes: list[str]
    sheet: SampleSheet
    placement: Placement
    folders: dict[str, set[str]]
    depth: int


class Survey(ExitStack):
    """The files of one run. Enter it, read its `batches`, and then take its `inventory`.

    Args:
        paths: Files, folders and zips.
        sheet: The sample sheet or sheets, if not at the top of the folder.
        out: The results folder, which is not a sample.
        on_failure: Told of each file that cannot be used, as it is met.
        exclude: Files to pass over.

    Attributes:
        top: The name of the input, and of the sample of the files that are in no other.
        inputs: The files that are read: spectra and sheets.
        refused: The files, or spectra in them, that could not be used.
    """

    def __init__(
        self,
        paths: Paths,
        sheet: SampleSheet | Paths | None = None,
        out: Path | None = None,
        on_failure: OnFailure = lambda failure: None,
        exclude: Paths = (),
    ) -> None:
        super().__init__()
        self._listing, self._register = Listing(paths, exclude), Register()
        several = [sheet] if isinstance(sheet, str | os.PathLike) else sheet or ()
        files = () if isinstance(several, SampleSheet) else several
        self._sheet_files = list(dict.fromkeys(Path(it).expanduser() for it in files))
        self._given_sheet = sheet if isinstance(sheet, SampleSheet) else None
        self._out, self._on_failure, self.refused = out, on_failure, list[Failure]()
        if not (named := self._listing.named):
            raise InputError("Name at least one file or folder of spectra.")
        if missing := [path for path in named if not path.exists()]:
            raise InputError(f"{missing[0]}: there is no such file or folder.")
        self._base = Path(os.path.commonpath(named))

    def __enter__(self) -> Survey:
        with ExitStack() as stack:
            listing, base = stack.enter_context(self._listing), self._base
            # Among several folders, an empty one is a sample with no particles.
            listing.failures = [it for it in listing.failures if it.cause != EMPTY_FOLDER]
            names = (*(source.file for source in listing.sources), *listing.folders)
            tops = {name.partition("/")[0] for name in names if name}
            is_wrapped = base.is_file() and len(tops) == 1 and tops <= listing.folders.keys()
            self._wrapper = f"{tops.pop()}/" if is_wrapped else ""
            self.top = self._wrapper[:-1] or printable_name(
                base.name if base.is_dir() else base.stem
            )
            self.inputs = [*map(str, self._sheet_files), *(it.path for it in listing.sources)]
            self._sheet = self._take_sheet()
            self.push(stack.pop_all())
        return self

    def _take_sheet(self) -> SampleSheet:
        """The sheets that were given, or else those at the top. No sheet is read as spectra."""
        listing, paths = self._listing, self._sheet_files
        sheets = [
            it for it in listing.sources if _is_among(paths, it.path) or is_sample_sheet(it.path)
        ]
        at_top = [it for it in sheets if it.named or it.folder == self._wrapper[:-1]]
        if not (paths or self._given_sheet):
            for one, other in combinations(at_top, 2):
                if lists_files(one.path) == lists_files(other.path):
                    both = f"{one.file} and {other.file}"
                    raise SheetFaultError(f"Both {both} are sample sheets: choose with --samples.")
            paths = [Path(it.path) for it in at_top]
        self._unused_sheets = [it.file for it in sheets if not _is_among(paths, it.path)]
        listing.passed_over |= {it.file: "it is a sample sheet" for it in sheets}
        listing.passed_over |= dict.fromkeys(self._unused_sheets, "it is a sample sheet, not used")
        listing.sources = [it for it in listing.sources if it.file not in listing.passed_over]
        return read_sample_sheet(*paths) if paths else self._given_sheet or SampleSheet()

    @property
    def groupable(self) -> list[str]:
        """The columns that the results can be grouped by, as far as is known before the run."""
        return [*ALWAYS_GROUPABLE, *self._sheet.groupable, *folder_levels(self._depth)]

    @property
    def _depth(self) -> int:
        folders = filter(None, self._listing.folders)
        return max((it.count("/") + 1 for it in folders), default=0) - bool(self._wrapper)

    def batches(
        self,
        options: ReadOptions | None = None,
        on_progress: OnProgress | None = None,
        on_map: Callable[[Cube], object] | None = None,
    ) -> Iterator[Spectra]:
        """Every spectrum, in the order of the inventory's rows. See `Reader` for `on_map`."""
        self._reader = Reader(self._listing, options, self.refuse, on_progress, on_map)
        for batch in self._reader.batches():
            self._register.add(batch)
            yield batch
        for source in self._reader.sheets:
            self._listing.passed_over[source.file] = "it is a table with no spectra in it"

    @property
    def sources(self) -> list[Source]:
        return self._listing.sources

    def skip(self, files: set[str]) -> None:
        """Leave these unread by `batches`, as their maps have been examined already."""
        self._listing.done = files

    def refuse(self, failure: Failure) -> None:
        self.refused.append(failure)
        self._on_failure(failure)

    def inventory(self, filters: Sequence[AnalysedMap] = ()) -> Inventory:
        """Each of `filters` is placed in a sample, and is counted once, as a spectrum is."""
        listing, rows = self._listing, self._usable_rows(filters)
        # The folder of each refused file; a zip or folder that could not be opened is its own.
        failed = {
            file: file
            if file in listing.folders or file.lower().endswith(".zip")
            else dirname(file)
            for file, _ in self.refused
        }
        filled = {*map(dirname, rows["file"].unique()), *failed.values()}
        placement = Placement(self._sheet, self.top, self._wrapper, listing.folders, filled)
        rows, backups = count_once(rows, placement)
        unreadable = {
            placement.of_folder(file) if file == folder else placement.of_spectrum(file)
            for file, folder in failed.items()
        }
        clean = clean_samples(listing, placement, filled, backups, self._out)
        samples, notes = samples_to_count(
            rows, placement, set(clean.values()), unreadable, self._is_left_out
        )
        folders = defaultdict(set)
        for file, sample in (
            rows.loc[rows["counted"], ["file", "sample"]].drop_duplicates().to_numpy()
        ):
            folders[sample].add(dirname(file))
        for folder, sample in clean.items():
            folders.setdefault(sample, {folder})
        if unused := [it for it in self._unused_sheets if backups.isdisjoint(folders_around(it))]:
            why = "Another was given." if self._sheet_files else "Give one with --samples."
            notes.append(f"Sample sheets not used: {some_of(unused)}. {why}")
        placed, is_map = rows[["sample", "counted", "duplicate_of"]], rows["on_map"] >= 0
        return Inventory(
            placed[~is_map],
            placed[is_map],
            file_fates(rows, listing, self.refused, placement),
            samples,
            _notes_on_copies(rows) + self._sheet.notes + notes,
            self._sheet,
            placement,
            folders,
            self._depth,
        )

    def _usable_rows(self, filters: Sequence[AnalysedMap]) -> pd.DataFrame:
        if len(self._register) or filters:
            rows = self._register.rows(filters)
            # A part of a map would pass for the whole.
            if len(rows := rows[~(rows["is_pixel"] & rows["file"].isin(self._reader.unfinished))]):
                return rows
        first = f" {self.refused[0]}" if self.refused else ""
        raise InputError(f"No spectrum could be read from {self._listing.name}.{first}")

    def _is_left_out(self, keys: set[str]) -> bool:
        places = {
            self._base,
            self._base.parent,
            *(it.absolute().parent for it in self._sheet_files),
        }
        read = set(self._listing.folders.values())
        return any(
            str(folder) not in read and any(folder.glob("*"))
            for place in places
            for folder in place.glob("*/")
            if name_key(printable_name(folder.name)) in keys
        )


def place_in_memory(spectra: Spectra) -> pd.DataFrame:
    """As `Inventory.spectra`, for spectra that have been read already."""
    (register := Register()).add(spectra)
    rows = register.rows()
    placement = Placement(SampleSheet(), "", filled=map(dirname, rows["file"].unique()))
    return count_once(rows, placement)[0]


def _is_among(paths: list[Path], other: str) -> bool:
    return any(other.endswith(it.name) and it.exists() and it.samefile(other) for it in paths)


def _notes_on_copies(rows: pd.DataFrame) -> list[str]:
    copies, counted = rows[rows["duplicate_of"] != ""], rows[rows["counted"]]
    shared = counted[counted["measurement"].duplicated(keep=False)]
    named_in_notes = {
        "Not counted, as the same spectrum or map is already in their sample": copies["id"],
        "Identical spectra in different samples, counted in each": (
            shared.sort_values("measurement", kind="stable")["id"]
        ),
    }
    return [f"{note}: {some_of(it.to_numpy())}." for note, it in named_in_notes.items() if len(it)]
