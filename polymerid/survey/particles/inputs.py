"""The files of one run: setting its sheets aside, reading the rest, and listing all of them."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from posixpath import dirname

import pandas as pd

from polymerid.errors import InputError
from polymerid.io import Failure, ReadOptions
from polymerid.io.cube import Cube
from polymerid.io.listing import EMPTY_FOLDER, RESULT, Listing, Paths
from polymerid.io.names import printable_name
from polymerid.io.reader import OnFailure, OnProgress, Reader
from polymerid.maps.analysed import AnalysedMap
from polymerid.maps.copies import MapMeasurements
from polymerid.spectra import Spectra
from polymerid.survey.particles.scans import ScanRecorder
from polymerid.survey.particles.table import Inventory
from polymerid.survey.samples.sheets import (
    UNUSED,
    USED,
    Sheets,
    is_sample_sheet,
    load_sheet,
    refuse_rivals,
)


class Inputs(ExitStack):
    """Enter it, read its `batches`, and then take its `scans` and its `inventory`.

    Args:
        paths: Files, folders and zips.
        out: The results folder, which may lie among them.
        on_failure: Told of each file that cannot be used, as it is met.
        exclude: Files to pass over.
    """

    def __init__(
        self,
        paths: Paths,
        out: Path | None = None,
        on_failure: OnFailure = lambda failure: None,
        exclude: Paths = (),
    ) -> None:
        super().__init__()
        self.listing, self.refused = Listing(paths, exclude), list[Failure]()
        self._out, self._on_failure, self._recorder = out, on_failure, ScanRecorder()
        if not self.listing.named:
            raise InputError("Name at least one file or folder of spectra.")
        for path in self.listing.named:
            if not path.exists():
                raise InputError(f"{path}: there is no such file or folder.")

    def __enter__(self) -> Inputs:
        listing = self.enter_context(self.listing)
        # Among several folders, an empty one is a sample with no particles.
        listing.failures = [fault for fault in listing.failures if fault.cause != EMPTY_FOLDER]
        base = Path(os.path.commonpath(listing.named))
        names = [*(source.file for source in listing.sources), *listing.folders]
        tops = {name.partition("/")[0] for name in names if name}
        if base.is_file() and len(tops) == 1 and tops <= listing.folders.keys():
            self.top = tops.pop()
            self.wrapper = f"{self.top}/"
        else:
            self.top, self.wrapper = printable_name(base.name if base.is_dir() else base.stem), ""
        return self

    def refuse(self, failure: Failure) -> None:
        self.refused.append(failure)
        self._on_failure(failure)

    def batches(
        self,
        options: ReadOptions | None = None,
        on_progress: OnProgress | None = None,
        on_map: Callable[[Cube], object] | None = None,
    ) -> Iterator[Spectra]:
        """Every spectrum, in the order of the scans. See `Reader` for `on_map`."""
        self._reader = Reader(self.listing, options, self.refuse, on_progress, on_map)
        for batch in self._reader.batches():
            self._recorder.add(batch)
            yield batch
        for source in self._reader.sheets:
            self.listing.passed_over[source.file] = "it is a table with no spectra in it"

    def scans(
        self, maps: Sequence[AnalysedMap] = (), copies: MapMeasurements | None = None
    ) -> pd.DataFrame:
        """See `ScanRecorder.scans`."""
        scans = self._recorder.scans(maps, copies)
        # A part of a map would pass for the whole.
        scans = scans[~(scans["is_pixel"] & scans["file"].isin(self._reader.unfinished))]
        if scans.empty:
            first = f" {self.refused[0]}" if self.refused else ""
            raise InputError(f"No spectrum could be read from {self.listing.name}.{first}")
        return scans

    def inventory(self) -> Inventory:
        listing = self.listing
        results = {
            dirname(file)
            for file, reason in listing.passed_over.items()
            if reason == RESULT or ".partial-" in file  # A run was killed, or is still going.
        }
        if self._out:
            out = os.path.realpath(self._out)
            results |= {
                name for name, path in listing.folders.items() if os.path.realpath(path) == out
            }
        return Inventory(
            self.top,
            self.wrapper,
            list(listing.folders),
            sorted(results),
            listing.zips,
            listing.passed_over,
            self.refused,
        )


def take_sheets(inputs: Inputs, given: Sequence[Path] | None) -> Sheets:
    """The sheets that were given, or else those at the top. No sheet is then read as spectra."""
    listing = inputs.listing
    used = [source for source in listing.sources if _is_among(given or [], source.path)]
    found = [source for source in listing.sources if source in used or is_sample_sheet(source.path)]
    if given is not None:
        sheets = Sheets(inputs=listing.named).given(given)
    else:
        top = inputs.wrapper.removesuffix("/")
        used = [source for source in found if source.named or source.folder == top]
        paths = [Path(source.path) for source in used]
        loaded = [sheet for path in paths for sheet in load_sheet(path)]
        refuse_rivals(loaded)
        is_from_zip = not any(path.is_relative_to(root) for path in paths for root in listing.named)
        if is_from_zip:
            loaded = [sheet._replace(path=None) for sheet in loaded]
        sheets = Sheets(loaded, listing.named)
    reasons = {source.file: USED if source in used else UNUSED for source in found}
    listing.passed_over |= reasons
    listing.sources = [source for source in listing.sources if source.file not in reasons]
    return sheets.with_folders_not_read(listing.folders)


def _is_among(paths: Sequence[Path], other: str) -> bool:
    return any(
        other.endswith(path.name) and path.exists() and path.samefile(other) for path in paths
    )
