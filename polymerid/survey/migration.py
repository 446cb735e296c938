"""Opening a results.polymerid of format 1, which held its particles already placed in samples."""

from __future__ import annotations

import os
import re
import zipfile
from pathlib import Path
from posixpath import basename, dirname
from typing import Any

import pandas as pd

from polymerid.archives import read_parquet
from polymerid.folders import folders_around, with_folders_around
from polymerid.io import Failure
from polymerid.io.checksums import CHECKSUMS
from polymerid.io.listing import RESULT
from polymerid.io.names import endings, name_key
from polymerid.survey.particles.finding import ABSORBANCE_CHECKSUMS, Particles
from polymerid.survey.particles.inputs import Inventory
from polymerid.survey.samples.as_sheet import as_sheet
from polymerid.survey.samples.assigning import PLACE, Samples
from polymerid.survey.samples.columns import own_columns
from polymerid.survey.samples.sample import Fraction, Sample
from polymerid.survey.samples.sheets import USED, Sheet, Sheets

# How its notes start. Those on the bare filter are now made at counting.
_OF_THE_RUN = ("The model was trained", "Classes that cannot", "No pixel size", "The filter itself")
_BARE = "Not counted, as they show only"
_NOT_FOUND = re.compile(
    r"In the sample sheet, but not found and not counted: (.*?)( and \S+ more)?\."
)


def from_format_1(
    archive: zipfile.ZipFile, manifest: dict[str, Any], arguments: dict[str, Any]
) -> tuple[Particles, Samples]:
    answers, on_maps, details, sums, maps, files, table = (
        read_parquet(archive, name)
        for name in (
            "identifications",
            "sizes",
            "details",
            "checksums",
            "filters",
            "files",
            "samples",
        )
    )
    samples, notes = _samples(table), manifest["notes"]
    scans = answers.drop(index=on_maps.index)[["id", "file", *PLACE]].assign(map_pixels=0)
    if len(maps):
        of_maps = maps.assign(id=maps["map"], map_pixels=maps["columns"] * maps["rows"])
        scans = pd.concat([scans, of_maps[list(scans)]], ignore_index=True)
        on_maps["map_sum"], on_maps["measurement"] = sums["map_sum"], _measurements(answers)
    scans["counted"] = scans["duplicate_of"] == ""
    inventory = _inventory(scans, files, table, manifest, arguments.get("paths") or [])
    keys = sums[CHECKSUMS].join(sums[CHECKSUMS].set_axis(ABSORBANCE_CHECKSUMS, axis=1))
    particles = Particles(
        answers.drop(columns=PLACE),
        keys,
        on_maps,
        maps.drop(columns=PLACE, errors="ignore"),
        _with_clues(scans, table).drop(columns=PLACE),
        inventory,
        [note for note in notes if note.startswith(_OF_THE_RUN)],
    )
    not_found = [found[1] for found in map(_NOT_FOUND.fullmatch, notes) if found]
    not_read = [name_key(name) for names in not_found for name in names.split(", ")]
    return particles, Samples(
        samples,
        own_columns(table),
        scans[PLACE],
        details,
        files,
        {},
        [note for note in notes if not note.startswith((*_OF_THE_RUN, _BARE))],
        _sheets(as_sheet(samples, own_columns(table)), files, arguments)._replace(
            not_read=not_read
        ),
    )


def _samples(table: pd.DataFrame) -> list[Sample]:
    wholes: dict[tuple[str, bool, bool], Sample] = {}
    for row in table.to_dict("records"):
        name, is_sieved = row["fraction_of"] or row["sample"], bool(row["fraction_of"])
        columns = {heading: row[heading] for heading in own_columns(table)}
        fraction = Fraction(row["sample"], row["share_analysed"], columns, row["batch"])
        new = Sample(name, [], row["blank"], row["amount"], row["unit"], is_sieved=is_sieved)
        whole = wholes.get((name, new.blank, is_sieved), new)
        wholes[name, new.blank, is_sieved] = whole._replace(fractions=[*whole.fractions, fraction])
    return [sample.with_shared_columns() for sample in wholes.values()]


def _measurements(table: pd.DataFrame) -> pd.Series:
    originals = table["duplicate_of"].where(table["duplicate_of"] != "", table["id"])
    return pd.Series(pd.factorize(originals)[0], table.index)


def _with_clues(scans: pd.DataFrame, samples: pd.DataFrame) -> pd.DataFrame:
    """Where a table's own columns gave the sample, they are put back as `convert` writes them."""
    blanks, groups = set(samples["sample"][samples["blank"]]), {}
    in_tables = (scans["id"] != scans["file"]) | (scans["map_pixels"] > 0)
    for file, sample in scans.loc[in_tables, ["file", "sample"]].drop_duplicates().to_numpy():
        folders = folders_around(name_key(dirname(file)).replace(".zip", ""))
        if not any(name_key(sample) in endings(folder) for folder in folders):
            groups[file, sample] = basename(sample) if folders else sample
    pairs = zip(scans["file"], scans["sample"], strict=True)
    group = pd.Series([groups.get(pair, "") for pair in pairs], scans.index, "str")
    blank = scans["sample"].isin(blanks).map({True: "yes", False: "no"}).where(group != "", "")
    return scans.assign(group=group, blank=blank, measurement=_measurements(scans), is_pixel=False)


def _inventory(
    scans: pd.DataFrame,
    files: pd.DataFrame,
    samples: pd.DataFrame,
    manifest: dict[str, Any],
    paths: list[Path],
) -> Inventory:
    zips = list(files["file"][files["reason"].str.startswith("it is a zip")])
    others = files[
        (files["fate"] == "passed_over") & ~files["file"].isin([*zips, *scans["file"].unique()])
    ]
    folders = with_folders_around(map(dirname, files["file"]))
    # Empty folders were not kept, so each sample without particles gets one.
    listed = {*scans["sample"].unique()}
    has_empty = any(note.startswith("No spectra in their folders") for note in manifest["notes"])
    empty = [name for name in samples["sample"] if name not in listed] if has_empty else []
    base = Path(os.path.commonpath(paths)) if paths else Path()
    tops = {name.partition("/")[0] for name in files["file"] if not name.startswith("__MACOSX")}
    is_wrapped = base.suffix.lower() == ".zip" and len(tops) == 1 and tops <= folders
    top = tops.pop() if is_wrapped else base.name if base.is_dir() else base.stem
    return Inventory(
        top,
        f"{top}/" if is_wrapped else "",
        sorted(folders | with_folders_around(empty)),
        sorted(set(map(dirname, others["file"][others["reason"] == RESULT]))),
        zips,
        dict(zip(others["file"], others["reason"], strict=True)),
        [Failure(*failure) for failure in manifest["refused"]],
    )


def _sheets(cells: pd.DataFrame, files: pd.DataFrame, arguments: dict[str, Any]) -> Sheets:
    """Sheets that are still there are read again. Otherwise the stored samples stand for them."""
    inputs, given = arguments.get("paths") or [], arguments.get("samples")
    used = list(files["file"][files["reason"] == USED])
    base = Path(os.path.commonpath(inputs)) if inputs else None
    paths = given or [base / file for file in used if base]
    if base and all(path.is_file() for path in paths):
        return Sheets([Sheet(path.name, path, "", cells) for path in paths], inputs, bool(given))
    path = paths[0] if len(paths) == 1 else None
    return Sheets([Sheet("the stored samples", path, "", cells)], inputs, bool(given or paths[1:]))
