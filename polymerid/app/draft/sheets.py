"""The typed table as sheets, from which the library makes the same samples."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence

import pandas as pd

from polymerid.app.draft.found import Found
from polymerid.app.draft.reading import Reading
from polymerid.app.draft.table import AMOUNT, BLANK, FRACTION_OF, NAME, SHARE, SampleTable
from polymerid.errors import InputError
from polymerid.io.names import name_key, notes_naming, some_of
from polymerid.survey.samples.headings import AMOUNTS, understand
from polymerid.survey.samples.layout import place_scans
from polymerid.survey.samples.levels import sieve_folders
from polymerid.survey.samples.rows import SheetRows, read_rows
from polymerid.survey.samples.sheets import Sheet
from polymerid.survey.samples.wholes import gather_samples

_SAMPLES, _FILES = "samples", "sheet-of-files"


def is_as_found(table: SampleTable, found: Found) -> bool:
    edits = table.edits
    is_typed = edits.cells or edits.rows or edits.columns or edits.moved
    return not (is_typed or edits.sheet_of_files or found.fault)


def uncounted(table: SampleTable, found: Found) -> set[str]:
    """The rows of the user's sheet that fit no files, until the user says that they hold none."""
    rows = found.missing - table.filled - set(table.edits.rows)
    rows -= {whole for whole, parts in table.fractions.items() if not rows.issuperset(parts)}
    wholes = {whole for whole, parts in table.fractions.items() if rows.issuperset(parts)}
    return rows | (wholes - table.filled)


def levels_that_hold(table: SampleTable) -> tuple[str, ...]:
    """Levels place the files by their folders alone, so they give way to a new name or a move."""
    is_renamed = any(
        cells.keys() & {NAME, FRACTION_OF}
        for row, cells in table.edits.cells.items()
        if row in table.found
    )
    return () if is_renamed or _is_moved(table) else table.levels


def _is_moved(table: SampleTable) -> bool:
    return table.row_of_part != list(table.parts["sample"])


def _samples_sheet(table: SampleTable, found: Found) -> pd.DataFrame:
    left_out, records = uncounted(table, found), []
    for row in table.order:
        cells = dict(table.rows[row])
        if row in table.wholes:
            cells[BLANK] = cells[BLANK] or table.rows[table.wholes[row]][BLANK]
        if row in table.fractions and row in table.filled:
            cells[FRACTION_OF] = cells[FRACTION_OF] or cells[NAME]
        if cells[NAME] and row not in left_out:
            records.append(cells)
    sheet = pd.DataFrame(records, columns=table.headings, dtype="str")
    # A sheet's mass would count before a column that may hold either, but not before a volume.
    has_mass = any(understand(heading).role == "mass" for heading in table.own_headings)
    return sheet.rename(columns={AMOUNT: "volume"}) if has_mass else sheet


def as_sheets(table: SampleTable, found: Found) -> dict[str, pd.DataFrame]:
    """By the stems of their files. There is one of files only if the folders do not suffice."""
    if fault := fault_of(table, found):
        raise InputError(fault)
    sheets, names = {_SAMPLES: _samples_sheet(table, found)}, _names_of_parts(table)
    is_listed = any(sheet.lists_files for sheet in found.sheets)
    if is_listed or names != list(found.parts["sample"]):
        sheets[_FILES] = found.file_sheet(names)
    return sheets


def _names_of_parts(table: SampleTable) -> list[str]:
    return [table.rows[row][NAME] for row in table.row_of_part]


def _read(sheets: Mapping[str, pd.DataFrame], sieves: set[str]) -> SheetRows:
    named = [
        Sheet("The table", None, "", cells.reset_index(drop=True)) for cells in sheets.values()
    ]
    return read_rows(named, sieves)


def fault_of(table: SampleTable, found: Found) -> str:
    """Why the table cannot be counted as it stands, as far as its own cells tell."""
    for place, row in enumerate(table.order, 1):
        for fault in table.faults(row).values():
            return f"{table.rows[row][NAME] or f'Row {place}'}: {fault}."
    try:
        gather_samples(_read({_SAMPLES: _samples_sheet(table, found)}, set()).samples)
    except InputError as error:
        return str(error)
    return ""


def notes_on(table: SampleTable, found: Found) -> list[str]:
    """What may be a mistake, in a table that has no fault."""
    samples = gather_samples(_read({_SAMPLES: _samples_sheet(table, found)}, set()).samples)
    by_unit = defaultdict(list)
    for sample in samples:
        if not sample.blank:
            by_unit[sample.unit].append(sample.name)
    unmeasured = by_unit.pop("", [])
    no_unit = [name for role in AMOUNTS for name in by_unit.pop(f"unit {role}", [])]
    examples = [f"{unit} ({names[0]})" for unit, names in by_unit.items()]
    notes = notes_naming(
        {
            "No volume or mass, so no concentration: {}.": unmeasured if by_unit or no_unit else [],
            "No unit: {}.": no_unit,
            "No share analysed, unlike the same sieve of other samples. Type 1 if you measured "
            "all: {}.": _sieves_without_share(table),
            "Units differ, and are not converted: {}.": examples if examples[1:] else [],
        }
    )
    if levels_that_hold(table) != table.levels:
        notes.append(
            "A sample was renamed or a file was moved, so the folders alone no longer place the "
            "files. The counts will list each fraction, and group them by sample."
        )
    return notes


def _sieves_without_share(table: SampleTable) -> list[str]:
    """As when files were added after the shares were filled down. A blank is often read whole."""
    rows = [
        row
        for row, whole in table.wholes.items()
        if row in table.filled and table.rows[whole][BLANK] != "yes"
    ]
    subsampled = {table.sieve_of(row) for row in rows if table.rows[row][SHARE] not in ("", "1")}
    return [
        table.rows[row][NAME]
        for row in rows
        if not table.rows[row][SHARE] and table.sieve_of(row) in subsampled
    ]


def check_sheets(
    sheets: Mapping[str, pd.DataFrame],
    levels: Sequence[str],
    table: SampleTable,
    found: Found,
    reading: Reading,
) -> None:
    """Place the files before the slow work, and refuse what the table does not show."""
    rows = _read(sheets, sieve_folders(reading.inventory.folders, levels))
    scans = place_scans(reading.scans, reading.inventory, rows, levels).scans
    placed = scans.loc[scans["counted"], "sample"].map(name_key).value_counts()
    held = found.parts["spectra"] + found.parts["maps"]
    shown = held.groupby(list(map(name_key, _names_of_parts(table)))).sum()
    differences = placed.sub(shown, fill_value=0)
    # Two samples that were joined may have had copies of each other's spectra.
    if differing := list(differences.index[differences > 0]):
        raise InputError(
            f"These samples would get other files than the table shows: {some_of(differing)}. "
            "Give each a name that no other folder has."
        )
