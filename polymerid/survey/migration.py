"""Opening a results.polymerid of format 1, which held its particles already placed in samples."""

from __future__ import annotations

import os
import re
import zipfile
from functools import partial
from pathlib import Path
from posixpath import basename, dirname
from typing import Any

import numpy as np
import pandas as pd

from polymerid.io import Failure
from polymerid.io.checksums import CHECKSUMS
from polymerid.io.listing import RESULT
from polymerid.io.names import endings, name_key
from polymerid.storage.archives import RefusalError, read_parquet
from polymerid.storage.folders import folders_around, is_hidden, with_folders_around
from polymerid.survey.arguments import absolute
from polymerid.survey.particles.table import ABSORBANCE_CHECKSUMS, Inventory, Particles
from polymerid.survey.samples.as_sheet import fractions_as_sheet
from polymerid.survey.samples.columns import typed_heading
from polymerid.survey.samples.headings import size_column
from polymerid.survey.samples.sample import SamplesError
from polymerid.survey.samples.samples import PLACE, SampleSources
from polymerid.survey.samples.sheets import USED, Sheet, Sheets, load_sheet

STAND_IN = "as stored"  # The name of a sheet that was made from the stored samples.

# Notes that start like this are about the run. All others are made again at counting.
_NOTES_OF_RUN = (
    "The model was trained",
    "Classes that cannot",
    "No pixel size",
    "The filter itself",
)
_NOTE_OF_NOT_FOUND = re.compile(
    r"In the sample sheet, but not found and not counted: (.*?)( and \S+ more)?\."
)
_NAME_OF_FILE_SHEET = re.compile("particle|file|sheet-of-files", re.I)


def from_format_1(
    archive: zipfile.ZipFile, manifest: dict[str, Any], folder: Path
) -> tuple[Particles, SampleSources]:
    """Take the particles out of their samples, and turn those samples back into sheets."""
    table = partial(read_parquet, archive)
    answers, on_maps, maps = map(table, ("identifications", "sizes", "filters"))
    checksums, samples, files = map(table, ("checksums", "samples", "files"))
    inputs, given_sheets = (
        [absolute(path, folder) for path in manifest["arguments"].get(name, ())]
        for name in ("paths", "samples")
    )
    keys = checksums[CHECKSUMS]
    measurements = _measurements(answers, keys)
    scans = answers[["id", "file", *PLACE]].assign(map_pixels=0, measurement=measurements)
    scans = scans.drop(index=on_maps.index)
    if len(maps):
        of_maps = maps.assign(id=maps["map"], map_pixels=maps["columns"] * maps["rows"])
        of_maps["measurement"] = len(answers) + _measurements(of_maps, maps[["map"]])
        scans = pd.concat([scans, of_maps[list(scans)]], ignore_index=True)
        on_maps["map_sum"] = checksums["map_sum"]
        on_maps["measurement"] = measurements[on_maps.index]
    inventory = _inventory(scans, files, samples, manifest, inputs)
    particles = Particles(
        answers.drop(columns=PLACE),
        keys.join(keys.set_axis(ABSORBANCE_CHECKSUMS, axis=1)),
        on_maps,
        maps.drop(columns=PLACE, errors="ignore"),
        _with_table_columns(scans, samples, inventory.top).drop(columns=PLACE),
        inventory,
        [note for note in manifest["notes"] if note.startswith(_NOTES_OF_RUN)],
    )
    stand_ins = [fractions_as_sheet(samples), _sheet_of_files(answers, table("details"))]
    not_found = filter(None, map(_NOTE_OF_NOT_FOUND.fullmatch, manifest["notes"]))
    not_read = [name_key(name) for note in not_found for name in note[1].split(", ")]
    sheets = _sheets(stand_ins, files, inputs, given_sheets)._replace(not_read=not_read)
    return particles, SampleSources(sheets, levels=())


def _measurements(table: pd.DataFrame, keys: pd.DataFrame) -> np.ndarray:
    """Copies within a sample were noted. Those in other samples have equal `keys`."""
    originals = table["duplicate_of"].where(table["duplicate_of"] != "", table["id"])
    places = pd.Index(table["id"]).get_indexer(originals)
    return keys.groupby(list(keys), dropna=False).ngroup().to_numpy()[places]


def _with_table_columns(scans: pd.DataFrame, samples: pd.DataFrame, top: str) -> pd.DataFrame:
    """Where a table's own columns gave the sample, they are put back as `convert` writes them."""
    blanks, groups = set(samples["sample"][samples["blank"]]), {}
    in_tables = (scans["id"] != scans["file"]) | (scans["map_pixels"] > 0)
    for file, sample in scans.loc[in_tables, ["file", "sample"]].drop_duplicates().to_numpy():
        folders = folders_around(name_key(dirname(file)).replace(".zip", ""))
        if sample != top and not any(name_key(sample) in endings(folder) for folder in folders):
            groups[file, sample] = sample.removeprefix(f"{dirname(file)}/")
    pairs = zip(scans["file"], scans["sample"], strict=True)
    group = pd.Series([groups.get(pair, "") for pair in pairs], scans.index, "str")
    blank = scans["sample"].isin(blanks).map({True: "yes", False: "no"}).where(group != "", "")
    is_original = scans["duplicate_of"] == ""
    # The copy of the greatest extent is counted, so this picks the same one again.
    return scans.assign(group=group, blank=blank, is_pixel=False, extent=is_original.astype(float))


def _inventory(
    scans: pd.DataFrame,
    files: pd.DataFrame,
    samples: pd.DataFrame,
    manifest: dict[str, Any],
    paths: list[Path],
) -> Inventory:
    zips = list(files["file"][files["reason"].str.startswith("it is a zip")])
    is_read = files["file"].isin([*zips, *scans["file"].unique()])
    others = files[(files["fate"] == "passed_over") & ~is_read]
    folders = with_folders_around(dirname(file) for file in files["file"] if not is_hidden(file))
    base = Path(os.path.commonpath(paths)) if paths else Path()
    tops = {file.partition("/")[0] for file in files["file"] if not is_hidden(file)}
    is_wrapped = base.suffix.lower() == ".zip" and len(tops) == 1 and tops <= folders
    top = tops.pop() if is_wrapped else base.name if base.is_dir() else base.stem
    wrapper = f"{top}/" if is_wrapped else ""
    # Empty folders were not kept, but a sample without particles has the levels of its own.
    empty = samples[~samples["sample"].isin(scans["sample"].unique())]
    for name, *levels in empty.filter(regex=r"^(sample|folder\d+)$").to_numpy():
        path = "/".join(filter(None, levels))
        # Those levels stop short of a blank inside a sample, whose name has the rest.
        outer, _, inner = name.partition("/")
        folder = f"{path}/{inner}" if inner and basename(path) == outer else path
        folders.update(folders_around(folder and wrapper + folder))
    return Inventory(
        top,
        wrapper,
        sorted(folders),
        sorted(set(map(dirname, others["file"][others["reason"] == RESULT]))),
        zips,
        dict(zip(others["file"], others["reason"], strict=True)),
        [Failure(*failure) for failure in manifest["refused"]],
    )


def _sheet_of_files(answers: pd.DataFrame, details: pd.DataFrame) -> pd.DataFrame:
    own = details.drop(columns=details.filter(regex=r"^folder\d+$").columns)
    if "length_um" in own:
        lengths, size = own.pop("length_um"), size_column(own.columns)
        if size and not size.unit:
            own[size.heading] = lengths.map("{:.12g} µm".format, na_action="ignore").fillna("")
    names = pd.DataFrame({"file": answers["id"], "sample": answers["sample"]})
    return names.join(own.rename(columns=typed_heading)).astype("str")


def _sheets(
    stand_ins: list[pd.DataFrame], files: pd.DataFrame, inputs: list[Path], given: list[Path]
) -> Sheets:
    """Sheets that are still there are read again. What was stored stands in for the others."""
    used = list(files["file"][files["reason"] == USED])
    base = Path(os.path.commonpath(inputs)) if inputs else None
    paths = given or [base / file if base else None for file in used]
    present = [path for path in paths if path and path.is_file()]
    try:
        sheets = [sheet._replace(checksum="") for path in present for sheet in load_sheet(path)]
    except SamplesError as error:  # It must not pass for damage to the store.
        raise RefusalError(str(error)) from None
    gone = [path for path in paths if path not in present]
    kinds = {sheet.lists_files for sheet in sheets}
    for lists_files, cells in zip((False, True), stand_ins if gone else (), strict=False):
        # Only a sheet's name, and what it left behind, tell whether it listed files.
        named = [
            path
            for path in gone
            if path and bool(_NAME_OF_FILE_SHEET.match(path.name)) == lists_files
        ]
        if lists_files not in kinds and (named or not lists_files or cells.shape[1] > 2):
            sheets.append(Sheet(STAND_IN, named[0] if named else None, "", cells))
    return Sheets(sheets, inputs, bool(given))
