"""How the folders and the user's own sheets put a survey's files into samples."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from posixpath import dirname
from typing import NamedTuple

import numpy as np
import pandas as pd

from polymerid.app.draft.reading import Reading
from polymerid.app.draft.table import (
    AMOUNT,
    BATCH,
    FRACTION_OF,
    NAME,
    OF_WHOLE,
    SHARE,
    Cells,
)
from polymerid.io.names import name_key
from polymerid.survey.samples.as_sheet import as_sheet
from polymerid.survey.samples.columns import typed_heading
from polymerid.survey.samples.headings import describes_particles, names_sieves, size_column
from polymerid.survey.samples.layout import Layout, place_scans
from polymerid.survey.samples.levels import sieve_folders
from polymerid.survey.samples.rows import FileRow, read_rows
from polymerid.survey.samples.sample import Sample, SamplesError, headings_of
from polymerid.survey.samples.samples import notes_on_copies
from polymerid.survey.samples.sheets import Sheet


class Found(NamedTuple):
    """A survey's samples before anything is typed, and the parts that can be moved between them.

    Attributes:
        rows: The cells of each sample and fraction, under its name.
        parts: `name`, `sample`, and the number of `spectra` and `maps`, for each file. A table
            that holds several samples has a part in each, and a folder without spectra is a part.
        members: The `name` by which a sheet means each file or spectrum, its `part`, and its
            `folder`. A copy has the part of its original, so that it is never left behind.
        details: For each of those, what a sheet with a row for each file says.
        unreadable: The rows that have files, of which none could be read.
        missing: The rows without files that are not counted as 0, as they may be misspelt.
        sheets: Those that were used.
        fault: Why any other was not.
    """

    rows: dict[str, Cells]
    parts: pd.DataFrame
    members: pd.DataFrame
    details: pd.DataFrame
    unreadable: set[str]
    missing: set[str]
    sheets: list[Sheet]
    fault: str
    notes: list[str]

    def sample_of_members(self) -> pd.Series:
        samples = self.parts["sample"].to_numpy()[self.members["part"]]
        return pd.Series(samples, self.members["name"]).groupby(level=0).first()

    def file_sheet(self, samples: Sequence[str]) -> pd.DataFrame:
        """A row for each file, given the sample of each part.

        Each folder gets a row too, so that a file that is added later goes where its others went.
        """
        members = self.members.assign(sample=np.array(samples, object)[self.members["part"]])
        files = members[["name", "sample"]].rename(columns={"name": "file"})
        commonest = members[["folder", "sample"]].value_counts().reset_index()
        folders = commonest.drop_duplicates("folder").rename(columns={"folder": "file"})
        is_plain = (folders["file"] == "") | (folders["file"] == folders["sample"])
        is_folder = members["name"] == members["folder"]
        files = pd.concat([files, self.details], axis=1)[~is_folder]
        return pd.concat([files, folders.loc[~is_plain, ["file", "sample"]]]).fillna("")


def find_samples(reading: Reading, levels: Sequence[str]) -> Found:
    """A sheet that cannot be used is left out, so that there is still a table to work in."""
    sheets, fault = list(reading.sheets.sheets), reading.fault
    of_samples = [sheet for sheet in sheets if not sheet.lists_files]
    of_files = [sheet for sheet in sheets if sheet.lists_files]
    for used in filter(None, (sheets, of_samples, of_files)):
        try:
            return _found(reading, used, levels, fault)
        except SamplesError as error:
            fault = fault or str(error)
    return _found(reading, [], levels, fault)


def _found(reading: Reading, sheets: list[Sheet], levels: Sequence[str], fault: str) -> Found:
    inventory = reading.inventory
    sheet = read_rows(sheets, sieve_folders(inventory.folders, levels))
    layout = place_scans(reading.scans, inventory, sheet, levels, reading.sheets.not_read)
    parts, members = _parts(layout, sheet.files)
    details = [_details(sheet.files.get(key)) for key in members["key"]]
    left_out = set()
    for sample in layout.samples:
        left_out |= {part.name for part in sample.fractions if not part.is_counted}
    return Found(
        _rows(layout.samples),
        parts,
        members.drop(columns="key"),
        pd.DataFrame(details, dtype="str").fillna(""),
        left_out & layout.unfinished,
        left_out - layout.unfinished,
        sheets,
        fault,
        notes_on_copies(layout.scans),
    )


def _rows(samples: Sequence[Sample]) -> dict[str, Cells]:
    """A sieved sample gets a row of its own, which holds what is true of all its fractions."""
    sheet = as_sheet(samples, headings_of(samples))
    records = iter(sheet.rename(columns={sheet.columns[2]: AMOUNT}).to_dict("records"))
    rows: dict[str, Cells] = {}
    for sample in samples:
        own = {cells[NAME]: cells for cells in islice(records, len(sample.fractions))}
        if sample.is_sieved:
            # A sample's blank may be listed as a fraction of it.
            name = f"{sample.name} blank" if sample.name in rows else sample.name
            first = next(iter(own.values()))
            shared = {
                heading: cell
                for heading, cell in first.items()
                if heading in (*OF_WHOLE, BATCH) or _is_of_samples(heading)
                if all(cells[heading] == cell for cells in own.values())
            }
            whole = own.pop(name, dict.fromkeys(first, "") | shared | {NAME: name})
            emptied = dict.fromkeys(shared, "") | {FRACTION_OF: name}
            own = {name: whole} | {key: cells | emptied for key, cells in own.items()}
        rows |= own
    return rows


def _is_of_samples(heading: str) -> bool:
    is_of_fractions = heading in (NAME, SHARE, FRACTION_OF) or names_sieves(heading)
    return not (is_of_fractions or describes_particles(heading))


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
    folders = {file: tree.plain(dirname(file)) for file in rows["file"].unique()}
    members = pd.DataFrame(
        {
            "name": rows["id"].where(is_split, files),
            "part": rows["part"],
            "folder": rows["file"].map(folders),
            "key": keys.where(has_row, rows["file"].map(of_files)),
        }
    ).drop_duplicates("name")

    filled = set(rows["sample"])
    clean = [
        (tree.plain(folder), sample)
        for sample, own in layout.folders.items()
        for folder in sorted(own)
        if sample not in filled
    ]
    empty = pd.DataFrame(clean, columns=["name", "sample"]).assign(spectra=0, maps=0)
    of_folders = empty[["name"]].assign(part=len(parts) + empty.index, folder=empty["name"])
    parts["name"] = parts["name"].str.removeprefix(tree.inventory.wrapper)
    parts = pd.concat([parts, empty], ignore_index=True)
    return parts, pd.concat([members, of_folders], ignore_index=True).astype({"part": int})


def _details(row: FileRow | None) -> dict[str, str]:
    if not row:
        return {}
    details = {typed_heading(name): text for name, text in row.columns.items()}
    for name, length in row.sizes.items():
        size = size_column(details, name.removesuffix("_um"))
        if size and not size.unit:
            details[size.heading] = f"{length:.12g} µm"  # Its unit may have had a row of its own.
    return details
