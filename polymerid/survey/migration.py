"""Opening a results.polymerid of format 1, which held its particles already placed in samples."""

from __future__ import annotations

import os
import re
import zipfile
from collections.abc import Sequence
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
from polymerid.survey.samples.as_sheet import as_sheet
from polymerid.survey.samples.columns import own_columns, typed_heading
from polymerid.survey.samples.headings import size_column
from polymerid.survey.samples.sample import Fraction, Sample, SamplesError, fraction_table
from polymerid.survey.samples.samples import PLACE, Samples
from polymerid.survey.samples.sheets import USED, Sheet, Sheets, load_sheet

# Format 1 kept all its notes in one list. They are told apart by how they start.
_NOTES_ON_RUN = (
    "The model was trained",
    "Classes that cannot",
    "No pixel size",
    "The filter itself",
)
_NOTE_ON_FILTER = "Not counted, as they show only"  # It is now made at counting.
_NOTE_ON_ABSENT = re.compile(
    r"In the sample sheet, but not found and not counted: (.*?)( and \S+ more)?\."
)
_NAME_OF_FILE_SHEET = re.compile("particle|file|sheet-of-files", re.I)


def from_format_1(
    archive: zipfile.ZipFile, manifest: dict[str, Any], folder: Path
) -> tuple[Particles, Samples]:
    """The samples stay as they were. The particles get all that is needed to place them again."""
    table = partial(read_parquet, archive)
    answers, maps, files = table("identifications"), table("filters"), table("files")
    rows, details = table("samples"), table("details")
    inputs, given = (
        [absolute(path, folder) for path in manifest["arguments"].get(name, ())]
        for name in ("paths", "samples")
    )
    scans, on_maps = _scans(answers, maps, table("sizes"), table("checksums"))
    inventory = _inventory(scans, files, rows, manifest, inputs)
    keys = table("checksums")[CHECKSUMS]
    particles = Particles(
        answers.drop(columns=PLACE),
        keys.join(keys.set_axis(ABSORBANCE_CHECKSUMS, axis=1)),
        on_maps,
        maps.drop(columns=PLACE, errors="ignore"),
        _with_table_columns(scans, rows, inventory.top).drop(columns=PLACE),
        inventory,
        [note for note in manifest["notes"] if note.startswith(_NOTES_ON_RUN)],
    )

    notes = [
        note for note in manifest["notes"] if not note.startswith((*_NOTES_ON_RUN, _NOTE_ON_FILTER))
    ]
    absent = filter(None, map(_NOTE_ON_ABSENT.fullmatch, notes))
    not_read = [name_key(name) for note in absent for name in note[1].split(", ")]
    samples, headings = _samples(rows), own_columns(rows)
    stand_ins = [as_sheet(samples, headings), _sheet_of_files(answers, details)]
    sheets = Sheets(_sheets(stand_ins, files, inputs, given), inputs, bool(given), not_read)
    if sheets.sheets and not inputs:
        notes.append("These results do not record where their sheet is. Give it with --samples.")
    places = answers[PLACE].assign(counted=answers["duplicate_of"] == "")
    map_places = places[:0] if maps.empty else maps[PLACE]
    fractions = fraction_table(samples, headings)
    return particles, Samples(sheets, (), fractions, places, map_places, details, files, {}, notes)


def _scans(
    answers: pd.DataFrame, maps: pd.DataFrame, sizes: pd.DataFrame, checksums: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The `scans` of `Particles` with their places, and its `on_maps`."""
    measurements = _measurements(answers, checksums[CHECKSUMS])
    spectra = answers[["id", "file", *PLACE]].assign(map_pixels=0, measurement=measurements)
    spectra = spectra.drop(index=sizes.index)
    if maps.empty:
        return spectra, sizes
    maps = maps.assign(id=maps["map"], map_pixels=maps["columns"] * maps["rows"])
    maps["measurement"] = len(answers) + _measurements(maps, maps[["map"]])
    on_maps = sizes.assign(map_sum=checksums["map_sum"], measurement=measurements[sizes.index])
    return pd.concat([spectra, maps[list(spectra)]], ignore_index=True), on_maps


def _samples(table: pd.DataFrame) -> list[Sample]:
    """Format 1 had a row for each fraction, which repeated what is true of its sample."""
    samples: dict[tuple[str, bool, bool], Sample] = {}
    for row in table.to_dict("records"):
        name, is_sieved = row["fraction_of"] or row["sample"], bool(row["fraction_of"])
        columns = {heading: row[heading] for heading in own_columns(table)}
        fraction = Fraction(row["sample"], row["share_analysed"], columns, row["batch"])
        key = name, row["blank"], is_sieved
        new = Sample(name, [], row["blank"], row["amount"], row["unit"], is_sieved=is_sieved)
        sample = samples.get(key, new)
        samples[key] = sample._replace(fractions=[*sample.fractions, fraction])
    return [sample.with_shared_columns() for sample in samples.values()]


def _measurements(table: pd.DataFrame, keys: pd.DataFrame) -> np.ndarray:
    """A number that copies share. Within a sample they were noted, and else have equal `keys`."""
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
) -> list[Sheet]:
    """Sheets that are still there are read again. What was stored stands in for the others."""
    used = list(files["file"][files["reason"] == USED])
    base = Path(os.path.commonpath(inputs)) if inputs else None
    paths: Sequence[Path | None] = given or [base / file if base else None for file in used]
    present = [path for path in paths if path and path.is_file()]
    try:
        sheets = [sheet._replace(checksum="") for path in present for sheet in load_sheet(path)]
    except SamplesError as error:  # It must not pass for damage to the store.
        raise RefusalError(str(error)) from None
    gone = [path for path in paths if path not in present]
    if not gone:
        return sheets
    kinds_present = {sheet.lists_files for sheet in sheets}
    for lists_files, cells in zip((False, True), stand_ins, strict=True):
        # Only a sheet's name, and the columns that it left behind, tell whether it listed files.
        named = [
            path
            for path in gone
            if path and bool(_NAME_OF_FILE_SHEET.match(path.name)) == lists_files
        ]
        is_needed = named or not lists_files or cells.shape[1] > 2
        if is_needed and lists_files not in kinds_present:
            sheets.append(Sheet("as stored", named[0] if named else None, "", cells))
    return sheets
