"""From a run's scans and sheets to its samples, with each scan in one of them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from posixpath import basename, dirname
from typing import NamedTuple

import pandas as pd

from polymerid.io.names import endings, name_key, natural_order, notes_naming, some_of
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
from polymerid.survey.samples.names import is_blank_name
from polymerid.survey.samples.namesakes import check_joined_folders, rows_with_paths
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
        folders: The folders of each fraction, by its name.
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
    """Give each scan its sample, and each sample its row. `not_read` is as in `Sheets`."""
    rows, members = (sheet.samples, {}) if levels else rows_with_paths(sheet, inventory.folders)
    tree = FolderTree(inventory, scans["file"].unique(), {name_key(row.name) for row in rows})
    if levels:
        placement = Placement(
            tree, depth=sample_depth(levels, rows), blank_names=declared_blanks(rows)
        )
    else:
        placement = Placement(tree, gather_samples(rows), members)
    scans, backups = count_once(scans, placement)

    # A name on disk has spectra, or files that could not be counted, or only an empty folder.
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

    # Each of those names gets a row, as if the sheet had listed it.
    if levels:
        rows = rows_by_levels(names, empty, rows, levels)
    else:
        rows = _with_unlisted(names, rows, placement)
    rows = _with_blanks_by_name(rows, placement)
    samples = _without_unused_wholes(gather_samples(rows), set(names))

    unlisted = [row for row in rows if not row.sheet and row.name in folders]
    unlisted_samples = [row.name for row in unlisted if not row.values.get("blank")]
    has_files = {*map(name_key, [*unreadable, *members.values()])}
    has_files |= {name for path in not_read for name in endings(path)}
    absent = {
        part.name: sample
        for sample in samples
        for part in sample.fractions
        if part.name not in folders
    }
    skipped = _not_counted(absent, unfinished, has_files, unlisted)

    in_sheet = {row.name for row in rows if row.sheet} if sheet.uses.get("amount") else set()
    notes = notes_naming(
        {
            "No volume or mass in the sample sheet, so no concentration: {}.": [
                sample.name
                for sample in samples
                if not (sample.blank or sample.unit) and sample.fractions[0].name in in_sheet
            ],
            "No spectra in their folders, so counted as 0: {}.": sorted(empty, key=natural_order),
            "Not in the sample sheet, so with no concentration: {}.": (
                unlisted_samples if sheet.samples else []
            ),
            "Not found or not readable, and so not counted: {}.": skipped,
            "In the sample sheet with no spectra, counted as 0: {}.": [
                name for name in absent if name not in skipped
            ],
        }
    )
    notes += check_joined_folders(samples, folders, placement)
    samples = [sample.without_counting(skipped) for sample in samples]
    if levels:
        samples = with_short_names(samples, sheet.samples)
    return Layout(samples, scans, dict(folders), backups, placement, notes)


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
    return rows + [Row(name) for name in names if not placement.is_listed(name)]


def _with_blanks_by_name(rows: list[Row], placement: Placement) -> list[Row]:
    """A folder that is in no sheet may be a blank by its name, or a sieve of one: blank/fine."""
    are_blanks = [row.values.get("blank", placement.is_blank(row.name)) for row in rows]
    # If the samples' sieves are counted as separate samples, so are those of the blanks.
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


def _not_counted(
    absent: dict[str, Sample], unfinished: set[str], has_files: set[str], unlisted: list[Row]
) -> list[str]:
    """A listed fraction without spectra counts as 0, except these, which may have some.

    Their files were unreadable or not in this run, or their names may be misspelt.
    """
    if any({name_key(name), name_key(sample.name)} & has_files for name, sample in absent.items()):
        return list(absent)  # The run covers only a part of the sheet.
    has_unlisted_sample = any(not row.values.get("blank") for row in unlisted)

    def may_be_misspelt(sample: Sample) -> bool:
        """A blank that is not in the sheet cannot be the missing sieve of a sample."""
        return has_unlisted_sample if sample.is_sieved and not sample.blank else bool(unlisted)

    return [
        name for name, sample in absent.items() if name in unfinished or may_be_misspelt(sample)
    ]
