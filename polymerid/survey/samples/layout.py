"""From a run's scans and sheets to its samples, with each scan in one of them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from posixpath import basename, dirname, join
from typing import NamedTuple

import pandas as pd

from polymerid.io.names import endings, name_key, natural_order, notes_naming, some_of
from polymerid.storage.folders import with_folders_around
from polymerid.survey.particles.table import Inventory
from polymerid.survey.samples.backups import count_once
from polymerid.survey.samples.empty_folders import empty_samples
from polymerid.survey.samples.levels import (
    SAMPLE,
    declared_blanks,
    rows_by_levels,
    sample_depth,
    with_short_names,
)
from polymerid.survey.samples.names import is_blank_name, is_named_as_copy
from polymerid.survey.samples.placement import Placement
from polymerid.survey.samples.rows import Row, SheetRows
from polymerid.survey.samples.sample import Sample, SamplesError
from polymerid.survey.samples.sieve_names import is_sieve_name
from polymerid.survey.samples.tree import FolderTree
from polymerid.survey.samples.wholes import gather_samples


class Layout(NamedTuple):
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
) -> Layout:
    """`not_read` is as in `Sheets`."""
    rows, members = (sheet.samples, {}) if levels else _with_paths(sheet, inventory)
    tree = FolderTree(inventory, scans["file"].unique(), {name_key(row.name) for row in rows})
    if levels:
        placement = Placement(tree, [], {}, sample_depth(levels, rows), declared_blanks(rows))
    else:
        placement = Placement(tree, gather_samples(rows), members)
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
    if levels:
        rows = rows_by_levels(names, empty, rows, levels)
    else:
        rows = _with_unlisted(names, rows, placement)
    rows = _with_blanks_by_name(rows, placement)

    unlisted = [row for row in rows if not row.sheet and row.name in folders]
    has_files = {*map(name_key, [*unreadable, *members.values()])}
    has_files |= {name for path in not_read for name in endings(path)}
    samples = _without_unused_wholes(gather_samples(rows), set(names))
    samples, notes = _with_absent_settled(samples, set(folders), unfinished, unlisted, has_files)
    in_sheet = {row.name for row in rows if row.sheet} if sheet.uses.get("amount") else set()
    on_folders = {
        "No volume or mass in the sample sheet, so no concentration: {}.": [
            sample.name
            for sample in samples
            if not (sample.blank or sample.unit) and sample.fractions[0].name in in_sheet
        ],
        "No spectra in their folders, so counted as 0: {}.": sorted(empty, key=natural_order),
        "Not in the sample sheet, so with no concentration: {}.": [
            row.name for row in unlisted if sheet.samples and not row.values.get("blank")
        ],
    }
    notes = notes_naming(on_folders) + notes + _check_joined_folders(samples, folders, placement)
    samples = with_short_names(samples, sheet.samples) if levels else samples
    return Layout(samples, scans, dict(folders), backups, placement, notes)


def _with_paths(sheet: SheetRows, inventory: Inventory) -> tuple[list[Row], dict[str, str]]:
    """The sheet's rows, and the sample of each file that it lists.

    Two rows M1 mean May/M1 and June/M1, if a column of theirs names those folders. A file that is
    listed under M1 then goes by its own folder.
    """
    rows = sheet.samples
    paths = {name for folder in inventory.folders for name in endings(name_key(folder))}
    mentions = Counter(name_key(row.name) for row in rows if row.columns)
    repeated = [row for row in rows if row.columns and mentions[name_key(row.name)] > 1]
    headings = (
        heading
        for row in repeated
        for heading, cell in row.columns.items()
        if cell and name_key(f"{cell}/{row.name}") in paths
        if "fraction of" in row.values or not is_sieve_name(cell)
    )
    outer = next(headings, "")
    doubled = {name_key(row.name) for row in repeated if row.columns.get(outer)}
    rows = [
        row._replace(name=join(row.columns.get(outer, ""), row.name))
        if name_key(row.name) in doubled
        else row
        for row in rows
        if not (row.member and name_key(row.name) in doubled)
    ]
    members = {key: row.sample for key, row in sheet.files.items() if row.sample}
    return rows, {key: name for key, name in members.items() if name_key(name) not in doubled}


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


def _with_blanks_by_name(rows: list[Row], placement: Placement) -> list[Row]:
    """A folder that is in no sheet is a blank by its name or place. blank/fine is part of one."""
    are_blanks = [row.values.get("blank", placement.is_blank(row.name)) for row in rows]
    # Where each sieve of the samples stands alone, so does each of the blanks.
    are_sieves_alone = any(
        is_sieve_name(basename(row.name)) and "/" in row.name and "fraction of" not in row.values
        for row, is_blank in zip(rows, are_blanks, strict=True)
        if not is_blank
    )
    rows = list(rows)
    for place, row in enumerate(rows):
        if are_blanks[place] and not row.sheet:
            whole, _, last = row.name.rpartition("/")
            is_in_one = is_blank_name(whole) and "blanks" not in basename(whole).lower()
            is_part = is_in_one and is_sieve_name(last) and not are_sieves_alone
            values = {"fraction of": whole} if is_part else {}
            rows[place] = row._replace(values={**values, **row.values, "blank": True})
    return rows


def _without_unused_wholes(samples: list[Sample], with_files: set[str]) -> list[Sample]:
    """The row of a whole sample is one of its fractions only if some files are in no sieve."""
    names = Counter(part.name for sample in samples for part in sample.fractions)
    if repeated := [name for name, count in names.items() if count > 1]:
        raise SamplesError(
            f"The sheet lists {some_of(repeated)} as a fraction of several samples. "
            "Write the path of each folder under 'sample'."
        )
    kept = []
    for sample in samples:
        parts = [
            part for part in sample.fractions if part.name != sample.name or part.name in with_files
        ]
        kept.append(sample._replace(fractions=parts or sample.fractions))
    return sorted(kept, key=lambda sample: sample.blank)


def _with_absent_settled(
    samples: list[Sample],
    present: set[str],
    unfinished: set[str],
    unlisted: list[Row],
    has_files: set[str],
) -> tuple[list[Sample], list[str]]:
    """A listed fraction without spectra is counted as 0, unless it may have some after all."""
    absent = {
        part.name: sample
        for sample in samples
        for part in sample.fractions
        if part.name not in present
    }
    # Unreadable, left out of this run or misspelt is not the same as free of particles.
    is_partial = any(
        name_key(each) in has_files for name in absent for each in (name, absent[name].name)
    )
    has_unlisted_sample = any(not row.values.get("blank") for row in unlisted)

    def may_be_misspelt(sample: Sample) -> bool:
        """A blank that is not in the sheet is no sample's sieve."""
        return has_unlisted_sample if sample.is_sieved and not sample.blank else bool(unlisted)

    skipped = [
        name
        for name, sample in absent.items()
        if is_partial or name in unfinished or may_be_misspelt(sample)
    ]
    counted = present | absent.keys() - set(skipped)
    settled = []
    for sample in samples:
        parts = [part._replace(is_counted=part.name in counted) for part in sample.fractions]
        settled.append(sample._replace(fractions=parts))
    notes = {
        "Not found or not readable, and so not counted: {}.": skipped,
        "In the sample sheet with no spectra, counted as 0: {}.": [
            name for name in absent if name in counted
        ],
    }
    return settled, notes_naming(notes)


def _check_joined_folders(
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
    """Folders at one depth may be two samples, unless those above them are backups or sieves."""
    outers = set()
    for folder in folders:
        parts = filter(None, dirname(folder).split("/"))
        outers.add(
            tuple(part for part in parts if not (is_named_as_copy(part) or is_sieve_name(part)))
        )
    if len(outers) > len(set(map(len, outers))) and (sample.unit or sample.blank):
        raise SamplesError(
            f"The sheet's {sample.name} fits several folders: {some_of(folders)}. If they are "
            "different samples, give each a row with its path. If they are parts of one, add "
            "--folders fraction/sample."
        )
