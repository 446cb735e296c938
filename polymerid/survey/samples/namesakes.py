"""Telling apart samples that a sheet calls by one name. With --folders, `levels.py` does that.

Two rows M1 may mean May/M1 and June/M1, two stations may each have a 'haul 1' under 'fraction of',
and one row may fit several folders. Where the evidence does not decide, the run stops.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from posixpath import basename, dirname, join

from polymerid.io.names import endings, name_key, notes_naming, simplify, some_of
from polymerid.storage.folders import with_folders_around
from polymerid.survey.samples.headings import AMOUNTS, names_places, names_sieves
from polymerid.survey.samples.names import is_blank_name, is_named_as_copy
from polymerid.survey.samples.placement import Placement
from polymerid.survey.samples.rows import Row, SheetRows
from polymerid.survey.samples.sample import Sample, SamplesError
from polymerid.survey.samples.sieve_names import is_sieve_name, sieve_key, split_sieve


def rows_with_paths(sheet: SheetRows, folders: Iterable[str]) -> tuple[list[Row], dict[str, str]]:
    """The sheet's rows, and the sample of each file that it lists.

    Two rows M1 mean May/M1 and June/M1, if a column of theirs names those folders. A file that is
    listed under M1 then goes by its own folder.
    """
    rows = sheet.samples
    paths = {name for folder in folders for name in endings(name_key(folder))}
    mentions = Counter(name_key(row.name) for row in rows if row.columns)
    repeated = [row for row in rows if row.columns and mentions[name_key(row.name)] > 1]
    headings = (
        heading
        for row in repeated
        for heading, cell in row.columns.items()
        if cell and name_key(f"{cell}/{row.name}") in paths
        if "fraction of" in row.values or not is_sieve_name(cell)
    )
    outer = next(headings, "")  # The column that names the outer folders.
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


def split_whole_sample(name: str, rows: list[Row]) -> list[tuple[str, list[Row]]]:
    """The name and the rows of each sample, among rows that are all a 'fraction of' one name."""
    blanks, others = list[Row](), list[Row]()
    for row in rows:
        (blanks if row.values.get("blank", is_blank_name(row.name)) else others).append(row)
    # A sample's blank may be listed as one of its fractions.
    is_own_blank = any("blank" in row.values for row in others) or not (
        is_blank_name(name) or _is_one_tick(blanks, others)
    )
    if blanks and others and is_own_blank:
        return split_whole_sample(name, others) + split_whole_sample(name, blanks)

    labels = _differing_cells(rows, names_places)
    if not labels and _has_repeated_sieves(rows, name):
        labels = _folders_or_dates(rows, name)
    if not labels:
        return [(name, rows)]
    parts: dict[str, tuple[str, list[Row]]] = {}
    for label, row in zip(labels, rows, strict=True):
        whole = label if name_key(basename(label)) == name_key(name) else f"{label}/{name}"
        whole, part = parts.setdefault(simplify(whole), (whole, []))
        part.append(row._replace(name=whole) if name_key(row.name) == name_key(name) else row)
    return [sample for whole, part in parts.values() for sample in split_whole_sample(whole, part)]


def _is_one_tick(ticked: list[Row], others: list[Row]) -> bool:
    """Whether the rows are fractions of one blank, of which only some were marked as blanks."""
    starts = {name_key(_sample_part(row) or row.name) for row in ticked + others}
    return len(starts) == 1 and not any(is_blank_name(row.name) for row in ticked)


def _differing_cells(rows: list[Row], is_meant: Callable[[str], object]) -> list[str]:
    """Each row's cell in the column that is meant, or none if they all agree.

    An empty cell takes the value of the other rows in its folder.
    """
    cells = [
        next((cell for name, cell in row.columns.items() if is_meant(name)), "") for row in rows
    ]
    if len(set(map(simplify, cells)) - {""}) < 2:
        return []
    by_folder = defaultdict[str, set[str]](set)
    for row, cell in zip(rows, cells, strict=True):
        by_folder[_sample_part(row)] |= {cell} - {""}
    for place, row in enumerate(rows):
        if not cells[place]:
            if len(by_folder[_sample_part(row)]) != 1:
                raise _unclear_whole(row)
            [cells[place]] = by_folder[_sample_part(row)]
    return cells


def _sample_part(row: Row) -> str:
    """The folder of A/fine, or the start of A_fine and A_1."""
    return split_sieve(row.name)[0] or re.sub(r"[\W_]*[^\W_]*$", "", row.name)


def _has_repeated_sieves(rows: list[Row], whole: str) -> bool:
    sieves = {}
    for row in rows:
        typed = [cell for heading, cell in row.columns.items() if cell and names_sieves(heading)]
        sieves[name_key(row.name)] = sieve_key(typed[0] if typed else split_sieve(row.name)[1])
    sieves.pop(name_key(whole), None)
    return len(set(sieves.values())) < len(sieves)


def _folders_or_dates(rows: list[Row], whole: str) -> list[str]:
    """Labels for samples that have the same sieves. Within one folder, they are one sample."""
    fractions = [row for row in rows if name_key(row.name) != name_key(whole)]
    starts = {name_key(_sample_part(row)) for row in fractions}
    is_in_folders = any("/" in name_key(row.name) for row in rows)
    dates = (
        [] if is_in_folders else _differing_cells(rows, lambda heading: "date" in heading.lower())
    )
    if not dates and len(starts) == 1 and all(starts):
        return []
    labels = dates or [split_sieve(row.name)[0] for row in rows]
    measured = {
        label for label, row in zip(labels, rows, strict=True) if row.values.keys() & AMOUNTS
    }
    if not all(labels) or measured not in (set(), set(labels)):
        raise _unclear_whole(fractions[-1])
    return labels


def _unclear_whole(row: Row) -> SamplesError:
    return SamplesError(
        f"{row.sheet}: {row.place} under the headings shares its 'fraction of' with what seems "
        "to be another sample. Give each sample a name of its own there, or if they are one, "
        "give its rows one station and different fractions."
    )


def check_joined_folders(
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
