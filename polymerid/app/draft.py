"""How a survey's files fall into samples, as a sheet to be edited before counting."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from posixpath import basename, dirname
from typing import NamedTuple

import numpy as np
import pandas as pd

from polymerid.errors import InputError
from polymerid.io import Failure, ReadOptions
from polymerid.io.listing import Paths
from polymerid.io.names import name_key
from polymerid.io.reader import OnProgress
from polymerid.maps.analysed import AnalysedMap, unanalysed
from polymerid.survey.particles.inputs import Inputs, take_sheets
from polymerid.survey.particles.table import Inventory
from polymerid.survey.samples.as_sheet import as_sheet
from polymerid.survey.samples.columns import typed_heading
from polymerid.survey.samples.headings import size_column
from polymerid.survey.samples.layout import Layout, place_scans
from polymerid.survey.samples.levels import sieve_folders
from polymerid.survey.samples.names import may_be_blank
from polymerid.survey.samples.rows import FileRow, read_rows
from polymerid.survey.samples.sample import headings_of
from polymerid.survey.samples.samples import notes_on_copies
from polymerid.survey.samples.sheets import Sheets

_MOST_LISTED = 10


class DraftSamples(NamedTuple):
    """A survey's samples, and the parts that can be moved between them.

    Attributes:
        samples: The sample sheet as text, with a row for every sample that was found or listed.
        parts: `name`, `sample`, and the number of `spectra` and `maps`, for each file. A table
            that holds several samples has a part in each, and a folder without spectra is a part.
        members: The `name` by which a sheet means each file, spectrum or folder, and its `part`.
            A copy has the part of its original, so that it is never left behind and counted.
        details: For each of those, what a sheet with a row for each file says.
    """

    samples: pd.DataFrame
    parts: pd.DataFrame
    members: pd.DataFrame
    details: pd.DataFrame
    refused: list[Failure]
    notes: list[str]

    def file_sheet(self, samples: Sequence[str]) -> pd.DataFrame | None:
        """A row for each file, given the sample of each part. None if the folders suffice."""
        if len(samples) != len(self.parts):
            raise InputError(f"{len(self.parts)} files need a sample, not {len(samples)}.")
        if list(samples) == list(self.parts["sample"]) and not self.members["is_listed"].any():
            return None
        names = np.array(samples, object)[self.members["part"]]
        sheet = pd.DataFrame({"file": self.members["name"], "sample": names}, dtype="str")
        is_plain = self.members["is_folder"] & (sheet["file"] == sheet["sample"])
        return pd.concat([sheet, self.details], axis=1)[~is_plain]


def read_draft(
    paths: Paths,
    sheets: list[Path] | None,
    levels: Sequence[str],
    options: ReadOptions | None,
    on_progress: OnProgress,
) -> DraftSamples:
    """Read the spectra, to find copies and faulty files. No model is needed."""
    maps: list[AnalysedMap] = []
    with Inputs(paths) as inputs:
        taken = take_sheets(inputs, sheets)
        # Report a fault in the sheets now, before the slow reading of the spectra.
        read_rows(taken.sheets, sieve_folders(inputs.listing.folders, levels))
        batches = inputs.batches(options, on_progress, lambda cube: maps.append(unanalysed(cube)))
        spectra, refused = sum(map(len, batches)), inputs.refused
        if refused and not (spectra or maps):
            lines = ["No spectrum could be read.", *map(str, refused[:_MOST_LISTED])]
            if len(refused) > _MOST_LISTED:
                lines.append(f"And {len(refused) - _MOST_LISTED:,} more.")
            raise InputError("\n".join(lines))
        return draft_of(inputs.scans(maps), inputs.inventory(), taken, levels)


def draft_of(
    scans: pd.DataFrame, inventory: Inventory, sheets: Sheets, levels: Sequence[str]
) -> DraftSamples:
    sheet = read_rows(sheets.sheets, sieve_folders(inventory.folders, levels))
    layout = place_scans(scans, inventory, sheet, levels, sheets.not_read)
    parts, members = _parts(layout, sheet.files)
    details = [_details(sheet.files.get(key)) for key in members["key"]]
    return DraftSamples(
        as_sheet(layout.samples, headings_of(layout.samples)),
        parts,
        members.assign(is_listed=bool(sheet.files)).drop(columns="key"),
        pd.DataFrame(details, dtype="str").fillna(""),
        inventory.refused,
        notes_on_copies(layout.scans) + layout.notes,
    )


def _parts(layout: Layout, listed: dict[str, FileRow]) -> tuple[pd.DataFrame, pd.DataFrame]:
    rows, tree = layout.scans.assign(is_map=layout.scans["map_pixels"] > 0), layout.placement.tree
    file_of = rows.drop_duplicates("id").set_index("id")["file"]
    rows = rows.assign(original=rows["duplicate_of"].map(file_of).fillna(rows["file"]))
    by_part = rows.assign(
        spectra=rows["counted"] & ~rows["is_map"], maps=rows["counted"] & rows["is_map"]
    ).groupby(["original", "sample"], sort=False)
    parts = by_part[["spectra", "maps"]].sum().reset_index(names=["name", "sample"])
    rows["part"] = by_part.ngroup()

    # A file is named as a whole, unless its spectra go different ways or have rows of their own.
    keys = rows["id"].map(name_key) if listed else rows["id"]
    has_row = keys.isin(listed) & (rows["id"] != rows["file"])
    by_file = rows.assign(has_row=has_row).groupby("file")
    is_split = (by_file["part"].transform("nunique") > 1) | by_file["has_row"].transform("any")
    of_files = {file: tree.listed_name(file, listed) for file in rows["file"].unique() if listed}
    files = rows["file"].str.removeprefix(tree.inventory.wrapper)
    members = pd.DataFrame(
        {
            "name": rows["id"].where(is_split, files),
            "part": rows["part"],
            "key": keys.where(has_row, rows["file"].map(of_files)),
        }
    ).drop_duplicates("name")

    filled = set(rows["sample"])
    clean = [
        (tree.plain(folder), sample)
        for sample, folders in layout.folders.items()
        for folder in sorted(folders)
        if sample not in filled
    ]
    folders = [(name, len(parts) + place) for place, (name, _) in enumerate(clean)]
    # A folder that looks like a blank stops a run, unless the sheet names it.
    for file, part in rows.drop_duplicates("file")[["file", "part"]].to_numpy():
        folder = tree.plain(dirname(file))
        if may_be_blank(basename(folder)):
            folders.append((folder, part))
    of_folders = pd.DataFrame(folders, columns=["name", "part"]).drop_duplicates("name")
    members = pd.concat([members.assign(is_folder=False), of_folders.assign(is_folder=True)])
    empty = pd.DataFrame(clean, columns=["name", "sample"]).assign(spectra=0, maps=0)
    parts = pd.concat([parts, empty], ignore_index=True)
    return parts, members.astype({"part": int}).reset_index(drop=True)


def _details(row: FileRow | None) -> dict[str, str]:
    if not row:
        return {}
    details = {typed_heading(name): text for name, text in row.columns.items()}
    for name, length in row.sizes.items():
        size = size_column(details, name.removesuffix("_um"))
        if size and not size.unit:
            details[size.heading] = f"{length:.12g} µm"  # Its unit may have had a row of its own.
    return details
