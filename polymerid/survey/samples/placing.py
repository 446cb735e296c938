"""From a run's scans and sheets to its samples, with each scan in one of them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from posixpath import dirname
from typing import NamedTuple

import pandas as pd

from polymerid.folders import with_folders_around
from polymerid.io.names import endings, name_key, natural_order, notes_naming, some_of
from polymerid.survey.particles.inputs import Inventory
from polymerid.survey.samples.backups import count_once
from polymerid.survey.samples.empty_folders import empty_samples
from polymerid.survey.samples.gathering import gather_samples
from polymerid.survey.samples.levels import SAMPLE, rows_by_levels, sample_depth, with_short_names
from polymerid.survey.samples.names import is_named_as_copy
from polymerid.survey.samples.placement import Placement
from polymerid.survey.samples.rows import Row, SheetRows
from polymerid.survey.samples.sample import Sample, SamplesError
from polymerid.survey.samples.tree import FolderTree


class Placed(NamedTuple):
    """A run's samples, blanks last.

    Attributes:
        scans: With `counted`, `duplicate_of`, and in `sample` the name of the fraction.
        folders: Those of each fraction.
        backups: The zips, tables and folders that are mostly copies.
    """

    samples: list[Sample]
    scans: pd.DataFrame
    folders: dict[str, set[str]]
    backups: set[str]
    placement: Placement
    notes: list[str]


def place_scans(
    scans: pd.DataFrame,
    inventory: Inventory,
    sheet: SheetRows,
    levels: Sequence[str] = (),
    not_read: Collection[str] = (),
) -> Placed:
    """`not_read` are the `name_key`s of folders that lie beside the input, and hold files."""
    rows = sheet.samples if levels else _with_paths(sheet.samples, inventory)
    listed = [] if levels else gather_samples(rows)
    members = {key: row.sample for key, row in sheet.files.items() if row.sample and not levels}
    keys = {name_key(row.name) for row in rows}
    tree = FolderTree(inventory, scans["file"].unique(), keys)
    placement = Placement(tree, listed, members, sample_depth(levels, rows))
    scans, backups = count_once(scans, placement)

    folders = defaultdict(set)
    for file, name in scans.loc[scans["counted"], ["file", "sample"]].drop_duplicates().to_numpy():
        folders[name].add(dirname(file))
    unreadable = {
        placement.of_folder(file) if file == folder else placement.of_scan(file)
        for file, folder in tree.failed.items()
    }
    unfinished = unreadable | set(scans["sample"][scans["is_pixel"]].unique())
    empty = {
        name: {folder}
        for folder, name in empty_samples(placement, backups, bool(rows)).items()
        if name not in folders and name not in unfinished
        if not levels or name.count("/") >= levels.index(SAMPLE) or placement.is_blank(name)
    }
    folders.update(empty)
    names = sorted({*folders, *unfinished}, key=natural_order)
    rows = rows_by_levels(names, rows, levels) if levels else _with_unlisted(names, rows, placement)
    rows = [_with_role(row, placement) for row in rows]

    unlisted = [row.name for row in rows if not row.sheet and row.name in folders]
    has_files = {*map(name_key, unreadable), *map(name_key, members.values()), *not_read}
    samples, notes = _those_to_count(gather_samples(rows), folders, unfinished, unlisted, has_files)
    in_sheet = {row.name for row in rows if row.sheet} if sheet.uses.get("amount") else set()
    on_folders = {
        "No volume or mass in the sample sheet, so no concentration: {}.": [
            sample.name
            for sample in samples
            if not (sample.blank or sample.unit) and sample.fractions[0].name in in_sheet
        ],
        "No spectra in their folders, so counted as 0: {}.": sorted(empty, key=natural_order),
        "Not in the sample sheet, so with no concentration: {}.": unlisted if sheet.samples else [],
    }
    notes = notes_naming(on_folders) + notes + _notes_on_joined_folders(samples, folders, placement)
    samples = with_short_names(samples, sheet.samples) if levels else samples
    return Placed(samples, scans, dict(folders), backups, placement, notes)


def _with_paths(rows: list[Row], inventory: Inventory) -> list[Row]:
    """Two rows M1 mean May/M1 and June/M1, if a column of theirs names those folders."""
    paths = {name for folder in inventory.folders for name in endings(name_key(folder))}
    mentions = Counter(name_key(row.name) for row in rows if row.columns)
    repeated = [row for row in rows if row.columns and mentions[name_key(row.name)] > 1]
    headings = (
        heading
        for row in repeated
        for heading, cell in row.columns.items()
        if cell and name_key(f"{cell}/{row.name}") in paths
    )
    outer = next(headings, "")
    return [
        row._replace(name=f"{row.columns[outer]}/{row.name}")
        if row.columns.get(outer) and mentions[name_key(row.name)] > 1
        else row
        for row in rows
    ]


def _with_unlisted(names: list[str], rows: list[Row], placement: Placement) -> list[Row]:
    """The rows, and one for each of these samples that has none."""
    described = [
        row._replace(name=name)
        for name, stand_in in placement.stand_ins.items()
        for row in rows
        if name_key(row.name) == name_key(stand_in)
    ]
    only_describing = set(map(name_key, set(placement.stand_ins.values()) - set(names)))
    rows = [row for row in rows if name_key(row.name) not in only_describing] + described
    listed = {name_key(part.name) for sample in gather_samples(rows) for part in sample.fractions}
    return rows + [Row(name) for name in names if name_key(name) not in listed]


def _with_role(row: Row, placement: Placement) -> Row:
    """A folder that is in no sheet is a blank by its name or its place."""
    is_blank = not row.sheet and placement.is_blank(row.name)
    return row._replace(values={**row.values, "blank": True}) if is_blank else row


def _those_to_count(
    samples: list[Sample],
    present: Collection[str],
    unfinished: set[str],
    unlisted: list[str],
    has_files: set[str],
) -> tuple[list[Sample], list[str]]:
    """A listed fraction without spectra is counted as 0, unless it may have some after all."""
    names = Counter(part.name for sample in samples for part in sample.fractions)
    if repeated := [name for name, count in names.items() if count > 1]:
        raise SamplesError(
            f"The sheet lists {some_of(repeated)} as a fraction of several samples. "
            "Write the path of each folder under 'sample'."
        )
    kept, absent = [], []
    for sample in samples:
        # The row of a whole sample is a fraction only if some files are in no sieve.
        only_whole = (
            sample.name not in unfinished and sample.name not in present and sample.fractions[1:]
        )
        fractions = [
            part for part in sample.fractions if not (only_whole and part.name == sample.name)
        ]
        absent += [part.name for part in fractions if part.name not in present]
        kept.append(sample._replace(fractions=fractions))
    # Misspelt, unreadable or left out of this run is not the same as free of particles.
    ends = {part for name in absent for part in (name_key(name), name_key(name).split("/")[0])}
    is_doubtful = bool(unlisted or ends & has_files)
    skipped = set(absent) if is_doubtful else unfinished.intersection(absent)
    for place, sample in enumerate(kept):
        fractions = [
            part._replace(is_counted=part.name not in skipped) for part in sample.fractions
        ]
        kept[place] = sample._replace(fractions=fractions)
    note = "Not found or not readable, and so not counted: {}."
    if not is_doubtful:
        note = "In the sample sheet with no spectra, counted as 0: {}."
    named = absent if is_doubtful else [name for name in absent if name not in skipped]
    return sorted(kept, key=lambda sample: sample.blank), notes_naming({note: named})


def _notes_on_joined_folders(
    samples: list[Sample], folders: dict[str, set[str]], placement: Placement
) -> list[str]:
    """One row may fit several folders. If they are May/M1 and June/M1, they may be two samples."""
    joined = {}
    for sample in samples:
        for name in (part.name for part in sample.fractions if placement.is_listed(part.name)):
            around = with_folders_around(map(placement.tree.plain, folders.get(name, ())))
            own = sorted(
                folder
                for folder in around
                if placement.is_named_by_sheet(folder) and placement.of_folder(folder) == name
            )
            if len(own) > 1:
                _refuse_namesakes(sample, own)
                joined[f"The sample {name} takes in several folders: {{}}."] = own
    return notes_naming(joined)


def _refuse_namesakes(sample: Sample, folders: list[str]) -> None:
    outers = {
        tuple(part for part in dirname(folder).split("/") if part and not is_named_as_copy(part))
        for folder in folders
    }
    if len(outers) > len(set(map(len, outers))) and (sample.unit or sample.blank):
        raise SamplesError(
            f"The sheet has one row for {some_of(folders)}. If they are different samples, give "
            "each a row with its path. If they are parts of one, say what the folders above them "
            "are, as in --folders fraction/sample."
        )
