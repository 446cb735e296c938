"""How a survey's files fall into samples, before any is identified, as a sheet to be edited."""

from __future__ import annotations

from collections.abc import Sequence
from posixpath import basename, dirname
from typing import NamedTuple

import numpy as np
import pandas as pd

from polymerid.errors import InputError
from polymerid.io import Failure, ReadOptions
from polymerid.io.listing import Paths
from polymerid.io.names import name_key
from polymerid.io.reader import OnProgress
from polymerid.survey.columns import carried_name
from polymerid.survey.headings import size_column, understand
from polymerid.survey.inventory import Inventory, Survey
from polymerid.survey.naming import may_be_blank
from polymerid.survey.particles.maps import AnalysedMap, unanalysed
from polymerid.survey.sample_sheet import FileRow, Sample, SampleSheet

_MOST_TOLD = 10


class Draft(NamedTuple):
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
        """A row for each file, given the sample of each part. None if the folders say as much."""
        if len(samples) != len(self.parts):
            raise InputError(f"{len(self.parts)} files need a sample, not {len(samples)}.")
        if list(samples) == list(self.parts["sample"]) and not self.members["is_listed"].any():
            return None
        names = np.array(samples, object)[self.members["part"]]
        sheet = pd.DataFrame({"file": self.members["name"], "sample": names}, dtype="str")
        is_plain = self.members["is_folder"] & (sheet["file"] == sheet["sample"])
        return pd.concat([sheet, self.details], axis=1)[~is_plain]


def draft_survey(
    paths: Paths,
    sheet: SampleSheet | Paths | None = None,
    options: ReadOptions | None = None,
    on_progress: OnProgress | None = None,
) -> Draft:
    """Read the spectra, to tell copies and faulty files. No model is needed."""
    maps: list[AnalysedMap] = []
    ids: list[str] = []
    files: list[str] = []
    with Survey(paths, sheet) as survey:
        for batch in survey.batches(options, on_progress, lambda it: maps.append(unanalysed(it))):
            ids += batch.ids.tolist()
            files += [origin.file for origin in batch.origin_list]
        if (refused := survey.refused) and not (ids or maps):
            more = [f"And {len(refused) - _MOST_TOLD:,} more."] * (len(refused) > _MOST_TOLD)
            lines = ["No spectrum could be read.", *map(str, refused[:_MOST_TOLD]), *more]
            raise InputError("\n".join(lines))
        inventory = survey.inventory(maps)
    ids += [it.geometry.name for it in maps]
    files += [it.origin.file for it in maps]
    rows = pd.concat([inventory.spectra.assign(is_map=False), inventory.maps.assign(is_map=True)])
    rows = rows.join(pd.DataFrame({"id": ids, "file": files}, dtype="str"))
    parts, members = _parts(rows, inventory)
    details = [_details(inventory.sheet.files.get(key)) for key in members["key"]]
    found = {name_key(it.name): it for it in inventory.samples}
    samples = sorted((found | inventory.placement.listed).values(), key=lambda it: it.blank)
    return Draft(
        _as_sheet(samples),
        parts,
        members.assign(is_listed=bool(inventory.sheet.files)).drop(columns="key"),
        pd.DataFrame(details, dtype="str").fillna(""),
        survey.refused,
        [it for it in inventory.notes if it not in inventory.sheet.notes],
    )


def _parts(rows: pd.DataFrame, inventory: Inventory) -> tuple[pd.DataFrame, pd.DataFrame]:
    listed, placement = inventory.sheet.files, inventory.placement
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
    of_files = {it: placement.listed_name(it, listed) for it in rows["file"].unique() if listed}
    files = rows["file"].str.removeprefix(placement.wrapper)
    members = pd.DataFrame(
        {
            "name": rows["id"].where(is_split, files),
            "part": rows["part"],
            "key": keys.where(has_row, rows["file"].map(of_files)),
        }
    ).drop_duplicates("name")

    filled = set(rows["sample"])
    clean = [
        (placement.plain_folder(folder), sample)
        for sample, folders in inventory.folders.items()
        for folder in sorted(folders)
        if sample not in filled
    ]
    folders = [(name, len(parts) + place) for place, (name, _) in enumerate(clean)]
    # Such a folder stops a run if the sheet does not name it.
    for file, part in rows.drop_duplicates("file")[["file", "part"]].to_numpy():
        if may_be_blank(basename(folder := placement.plain_folder(dirname(file)))):
            folders.append((folder, part))
    of_folders = pd.DataFrame(folders, columns=["name", "part"]).drop_duplicates("name")
    members = pd.concat([members.assign(is_folder=False), of_folders.assign(is_folder=True)])
    empty = pd.DataFrame(clean, columns=["name", "sample"]).assign(spectra=0, maps=0)
    parts = pd.concat([parts, empty], ignore_index=True)
    return parts, members.astype({"part": int}).reset_index(drop=True)


def _details(row: FileRow | None) -> dict[str, str]:
    details = {_heading(name): text for name, text in (row.details if row else {}).items()}
    if row and row.length and (size := size_column(details)) and not size.unit:
        details[size.heading] = f"{row.length:.12g} µm"  # Its unit may have had a row of its own.
    return details


def _heading(name: str) -> str:
    """The inverse of `carried_name`."""
    typed = name.removeprefix("sheet_")
    return typed if carried_name(typed) == name else name


def _as_sheet(samples: Sequence[Sample]) -> pd.DataFrame:
    details = pd.DataFrame([dict(it.details) for it in samples], dtype="str").fillna("")
    # A sheet's mass would count before a column that may hold either, but not before a volume.
    has_mass = any(understand(it).role == "mass" for it in details)
    cells = [
        {
            "sample": it.name,
            "blank": "yes" if it.blank else "no",
            "volume" if has_mass else "volume or mass": f"{it.amount:.15g}" if it.unit else "",
            "unit": it.unit,
            "share analysed": "" if it.share == 1 else f"{it.share:.15g}",
            "batch": it.batch,
            "fraction of": it.fraction_of,
        }
        for it in samples
    ]
    return pd.concat([pd.DataFrame(cells, dtype="str"), details.rename(columns=_heading)], axis=1)
