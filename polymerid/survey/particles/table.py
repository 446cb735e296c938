"""What a run found. Counting needs only this, and neither the spectra nor the model."""

from __future__ import annotations

from typing import NamedTuple

import pandas as pd

from polymerid.flags import EMPTY_FILTER
from polymerid.io import Failure
from polymerid.io.checksums import CHECKSUMS

ABSORBANCE_CHECKSUMS = [f"absorbance_{name}" for name in CHECKSUMS]


class Inventory(NamedTuple):
    """All that lay under the input, beside the scans. Paths start from the input.

    Attributes:
        top: The input's name, which is also the sample of files that are in no other.
        wrapper: The folder around all of a zip's content, as in "survey/", which is no sample.
        folders: Every folder, and every zip that was unpacked.
        results: Those folders that hold polymerid's results.
        zips: Those that are zips.
        passed_over: The reason for not reading each of the other files.
        refused: The files, or spectra in them, that could not be used.
    """

    top: str
    wrapper: str
    folders: list[str]
    results: list[str]
    zips: list[str]
    passed_over: dict[str, str]
    refused: list[Failure]

    @property
    def depth(self) -> int:
        """The number of levels of folders."""
        depths = [folder.count("/") + 1 for folder in self.folders if folder]
        return max(depths, default=0) - bool(self.wrapper)


class Particles(NamedTuple):
    """What a run found. A particle's row is its place in the run; those on maps come last.

    Attributes:
        answers: The model's answer for each particle, with its `id` and `file`.
        keys: For each, the `CHECKSUMS` of its values as stored, and the `ABSORBANCE_CHECKSUMS`.
        on_maps: For those on maps, the `particle_table`, and a `measurement` that copies share.
        maps: A `map_row` for each map.
        scans: The single spectra, in the same rows as their answers, and then the maps.
            A scan is what is placed in a sample. See `ScanRecorder.scans` for the columns.
        notes: What a reader should know of the run.
    """

    answers: pd.DataFrame
    keys: pd.DataFrame
    on_maps: pd.DataFrame
    maps: pd.DataFrame
    scans: pd.DataFrame
    inventory: Inventory
    notes: list[str]


def is_bare(answers: pd.DataFrame) -> pd.Series:
    """Whether a spectrum shows only the user's empty filter, and so is no particle."""
    return answers["flags"].str.contains(EMPTY_FILTER, regex=False)
