"""Samples and fractions by the levels of their folders, as in `--folders date/sample/fraction`."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import takewhile
from posixpath import basename
from typing import Any, NamedTuple

from polymerid.errors import InputError
from polymerid.io.names import endings, name_key, simplify, some_of
from polymerid.survey.samples.columns import carried_name
from polymerid.survey.samples.names import (
    has_blank_word,
    is_blank_name,
    is_one_of_several,
    may_be_blank,
)
from polymerid.survey.samples.rows import Row
from polymerid.survey.samples.sample import Sample, SamplesError
from polymerid.survey.samples.sieve_names import is_sieve_name, sieve_key

SAMPLE, FRACTION = "sample", "fraction"

Levels = str | Iterable[str] | None


class _Folder(NamedTuple):
    """A fraction's or unsieved sample's folder, its sample's path, and its name at each level."""

    path: str
    sample: str
    cells: dict[str, str]

    @property
    def sieve(self) -> str:
        return self.cells.get(FRACTION, "")

    @property
    def parts(self) -> list[str]:
        return name_key(self.path).split("/")

    @property
    def sample_keys(self) -> set[str]:
        return set(map(name_key, [*endings(self.sample), self.cells[SAMPLE]]))

    @property
    def keys(self) -> set[str]:
        """The names by which a sheet may mean it, or its sample."""
        return self.sample_keys | set(map(name_key, endings(self.path)[:-1]))

    def agrees_with(self, row: Row) -> bool:
        typed = {**row.columns, "batch": row.values.get("batch", "")}
        levels = [level for level in self.cells if level != FRACTION and typed.get(level)]
        return all(
            level_key(level, typed[level]) == level_key(level, self.cells[level])
            for level in levels
        )


def read_levels(typed: Levels) -> tuple[str, ...]:
    """The name that each level has as a column."""
    parts = re.split(r"[/\\]", typed) if isinstance(typed, str) else list(typed or ())
    names = [part.strip() for part in parts if part.strip()]
    ours = (SAMPLE, FRACTION, "batch")
    levels = tuple(name.lower() if name.lower() in ours else carried_name(name) for name in names)
    if levels and (SAMPLE not in levels or len(set(map(simplify, levels))) < len(levels)):
        raise InputError(
            "With --folders, each level needs a name of its own, and one of them must be 'sample', "
            f"as in date/sample/fraction. It got {'/'.join(names)!r}."
        )
    return levels


def suggest_levels(folders: Sequence[str]) -> list[tuple[str, list[str]]]:
    """For each level, a name that the user may start from, and the names of its folders."""
    paths = [folder.split("/") for folder in folders if folder and not is_blank_name(folder)]
    levels = [
        list(dict.fromkeys(parts[depth] for parts in paths if parts[depth:]))
        for depth in range(max(map(len, paths), default=0))
    ]
    sieves = [depth for depth, own in enumerate(levels) if all(map(is_sieve_name, own))]
    names = dict.fromkeys(sieves[-1:], FRACTION)
    others = [depth for depth in range(len(levels)) if depth not in names]
    names |= {depth: f"group {number}" for number, depth in enumerate(others, 1)}
    names |= dict.fromkeys(others[-1:], SAMPLE)
    return [(names[depth], own) for depth, own in enumerate(levels)]


def sieve_folders(folders: Iterable[str], levels: Sequence[str]) -> set[str]:
    """The `sieve_key`s that folders at the level of fractions may have."""
    return {sieve_key(basename(name)) for name in folders if name and FRACTION in levels}


def declared_blanks(rows: Sequence[Row]) -> set[str]:
    return {name_key(basename(row.name)) for row in rows if row.values.get("blank")}


def sample_depth(levels: Sequence[str], rows: Sequence[Row]) -> int:
    """How many levels tell samples and fractions apart. Deeper ones describe particles."""
    headings = {simplify(heading) for row in rows for heading in row.columns}
    named = [simplify(level) in {SAMPLE, FRACTION, *headings} for level in levels]
    return max((depth for depth, is_named in enumerate(named, 1) if is_named), default=0)


def rows_by_levels(
    paths: Sequence[str], empty: Container[str], rows: Sequence[Row], levels: Sequence[str]
) -> list[Row]:
    """The sheet as if it had a row for each folder, with its path and its 'fraction of'.

    A folder that the sheet does not describe gets an empty row. Those `empty` have no spectra.
    """
    folders = _read_folders(paths, levels, declared_blanks(rows))
    by_name = defaultdict(list)
    for folder in folders:
        for key in folder.keys:
            by_name[key].append(folder)
    # By path: the folder, the rows about its sample, and those about that sieve alone.
    described: dict[str, tuple[_Folder, list[Row], list[Row]]] = {}
    for row in _with_levels_as_headings(rows, folders):
        for folder in _folders_meant(row, by_name[name_key(row.name)], levels):
            _, of_sample, of_sieve = described.setdefault(name_key(folder.path), (folder, [], []))
            is_of_sieve = row.columns.get(FRACTION) or name_key(row.name) not in folder.sample_keys
            (of_sieve if is_of_sieve else of_sample).append(row)
    in_sheet = {folder.sample for folder, _, _ in described.values()}
    for folder in folders:
        # The sheet's sieves say all there is to say of a sample whose folder is empty.
        if folder.sieve or folder.path not in empty or folder.sample not in in_sheet:
            described.setdefault(name_key(folder.path), (folder, [Row(folder.path)], []))

    found, present = [], set(paths)
    first_sieve = next((folder.sieve for folder in folders if folder.sieve), "")
    for folder, of_sample, of_sieve in described.values():
        is_empty = folder.path in empty or folder.path not in present
        if is_empty and first_sieve and not (folder.sieve or _is_blank(folder, of_sample)):
            # A haul in which nothing was found has no sieve folders, but belongs in their volumes.
            folder = folder._replace(cells=folder.cells | {FRACTION: first_sieve})
        if any("share" in row.values for row in of_sieve):
            of_sample = [row._replace(values=_without(row.values, "share")) for row in of_sample]
        found += [_in_folder(row, folder) for row in of_sample + of_sieve]
    return found


def _folders_meant(row: Row, named: list[_Folder], levels: Sequence[str]) -> list[_Folder]:
    """The folders that a row describes, among those that have its name."""
    fitting = [folder for folder in named if folder.agrees_with(row)]
    if row.member:
        path = f"/{name_key(row.member)}"
        for start in (0, -2):  # A file's path may be typed in full, or with its last two folders.
            holding = [
                folder for folder in fitting if f"/{'/'.join(folder.parts[start:])}/" in path
            ]
            fitting = holding or fitting
        if not row.values and len({folder.sample for folder in fitting}) > 1:
            return []
    _refuse_two_samples(row, fitting)
    sieve = sieve_key(row.columns.get(FRACTION, ""))
    own = [folder for folder in fitting if sieve in ("", sieve_key(folder.sieve))]
    return own or [_absent_folder(row, levels, fitting)]


def _is_blank(folder: _Folder, rows: list[Row]) -> bool:
    return is_blank_name(folder.path) or any(row.values.get("blank") for row in rows)


def _in_folder(row: Row, folder: _Folder) -> Row:
    values = {**row.values, "fraction of": folder.sample} if folder.sieve else {**row.values}
    cells = _without(folder.cells, SAMPLE)
    if "batch" in cells:
        values["batch"] = cells.pop("batch")
    return row._replace(name=folder.path, values=values, columns={**row.columns, **cells})


def with_short_names(samples: list[Sample], rows: Sequence[Row]) -> list[Sample]:
    """The sheet's M1 in place of May/M1, unless two samples would then have one name."""
    typed = {name_key(row.name): row.name for row in reversed(rows)}
    names = [typed.get(name_key(basename(sample.name)), sample.name) for sample in samples]
    uses = Counter(names)
    pairs = list(zip(samples, names, strict=True))
    if any(uses[name] > 1 and not sample.blank for sample, name in pairs):
        return samples
    return [sample._replace(name=name) if uses[name] == 1 else sample for sample, name in pairs]


def _read_folders(paths: Sequence[str], levels: Sequence[str], blanks: set[str]) -> list[_Folder]:
    """Name each part of each path by its level.

    Blanks are often kept at another depth. There, only its name tells that a folder is a sieve.
    """

    def says_blank(part: str) -> bool:
        return has_blank_word(part) or name_key(part) in blanks

    def is_in_place(parts: list[str]) -> bool:
        others = parts[:sample_level] + parts[sample_level + 1 :]
        if len(parts) <= sample_level or any(map(says_blank, others)):
            return False
        # blanks/May is one of several blanks, and not a sieve of one.
        has_sieve = FRACTION in levels[sample_level : len(parts)]
        is_apart = is_one_of_several("/".join(parts[sample_level : sample_level + 2]))
        return not (has_sieve and says_blank(parts[sample_level]) and is_apart)

    sample_level, folders = levels.index(SAMPLE), []
    in_place = [
        dict(zip(levels, path.split("/"), strict=False))
        for path in paths
        if is_in_place(path.split("/"))
    ]
    sieves = {sieve_key(cells[FRACTION]) for cells in in_place if FRACTION in cells}
    for path in paths:
        parts = path.split("/")
        cells = dict(zip(levels, parts, strict=False))
        if is_in_place(parts):
            if may_be_blank(cells.get(FRACTION, "")):
                raise SamplesError(
                    f"The folder {path} may be a blank. List it in the sheet, or rename it."
                )
            folders.append(_Folder(path, "/".join(_without(cells, FRACTION).values()), cells))
            continue
        is_sieve = parts[1:] and (sieve_key(parts[-1]) in sieves or is_sieve_name(parts[-1]))
        sieve = {FRACTION: parts.pop()} if is_sieve else {}
        outer = takewhile(lambda part: not says_blank(part), parts[:-1])
        cells = dict(zip(levels[:sample_level], outer, strict=False)) | {SAMPLE: parts[-1]} | sieve
        folders.append(_Folder(path, "/".join(parts), cells))
    return folders


def _with_levels_as_headings(rows: Sequence[Row], folders: list[_Folder]) -> list[Row]:
    """Give each level the sheet's column whose cells name that level's folders.

    It must have the level's name, or else tell apart rows that no other column does.
    """
    names = defaultdict(set)
    for folder in folders:
        for level, cell in _without(folder.cells, SAMPLE).items():
            names[level].add(level_key(level, cell))
    headings = list(dict.fromkeys(heading for row in rows for heading in row.columns))

    def distinct_rows(*headings: str) -> int:
        return len(
            {(name_key(row.name), *map(row.columns.get, headings)) for row in rows if row.columns}
        )

    renamed, sources = dict[str, str](), dict[str, str]()
    for level in sorted(names, key=lambda level: level == FRACTION):
        alike = [heading for heading in headings if simplify(heading) == simplify(level)]
        known = list(sources.values())
        telling = [name for name in headings if distinct_rows(*known, name) > distinct_rows(*known)]
        # A column with the level's name but other values must not take the level's place.
        renamed |= {heading: f"sheet_{heading}" for heading in alike}
        for heading in alike + telling:
            cells = {level_key(level, row.columns.get(heading, "")) for row in rows} - {""}
            if len(cells & names[level]) > (0 if heading in alike else len(cells) / 2):
                sources[level] = heading
                renamed |= {heading: level} if heading in alike else {}
                break
    return [
        row._replace(
            columns={renamed.get(name, name): cell for name, cell in row.columns.items()}
            | {level: row.columns.get(heading, "") for level, heading in sources.items()}
        )
        for row in rows
    ]


def level_key(level: str, cell: str) -> str:
    """Equal for the spellings of a sieve, and for 2024-05-17, 20240517 and 17.05.2024."""
    if level == FRACTION:
        return sieve_key(cell)
    day_first = re.fullmatch(r"(\d\d)\.(\d\d)\.(\d{4})", cell)
    date = re.match(r"(\d{4})\D?(\d\d)\D?(\d\d)($|[ T]\d\d:)", cell)
    if day_first:
        return "".join(day_first.groups()[::-1])
    if date:
        return "".join(date.groups()[:3])
    return name_key(cell).lstrip("0") or cell  # A spreadsheet drops leading zeros.


def _absent_folder(row: Row, levels: Sequence[str], beside: list[_Folder]) -> _Folder:
    """The folder that a row describes, had there been one. `beside` are its sample's others."""
    known, parts = {**row.columns, SAMPLE: row.name}, row.name.split("/")
    if levels.index(SAMPLE) < len(parts) <= len(levels) and not is_blank_name(row.name):
        known |= zip(levels, parts, strict=False)  # The row gives its path.
    if beside:
        known = {**beside[0].cells, FRACTION: row.columns[FRACTION]}
    cells = {level: known[level] for level in levels if known.get(level)}
    sample = beside[0].sample if beside else "/".join(_without(cells, FRACTION).values())
    return _Folder(f"{sample}/{cells[FRACTION]}" if FRACTION in cells else sample, sample, cells)


def _refuse_two_samples(row: Row, folders: list[_Folder]) -> None:
    """One row may describe the blank of each day, but not give two samples one volume."""
    samples = sorted({folder.sample for folder in folders})
    if len(samples) > 1 and not row.values.get("blank", all(map(is_blank_name, samples))):
        levels = _without(_without(folders[0].cells, SAMPLE), FRACTION)
        differing = [
            name for name in levels if len({folder.cells.get(name) for folder in folders}) > 1
        ]
        column = f"a column {differing[0]!r} with its folder's name, or " if differing else ""
        raise SamplesError(
            f"{row.sheet}: {row.place} under the headings fits several samples: "
            f"{some_of(samples)}. Give each a row, with {column}its path under 'sample'."
        )


def _without(values: Mapping[str, Any], name: str) -> dict[str, Any]:
    return {key: value for key, value in values.items() if key != name}
