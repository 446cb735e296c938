"""Samples and fractions by the levels of their folders, as in `--folders date/sample/fraction`."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile
from posixpath import basename
from typing import Any, NamedTuple

from polymerid.errors import InputError
from polymerid.io.names import endings, name_key, simplify, some_of
from polymerid.survey.samples.columns import carried_name
from polymerid.survey.samples.headings import names_sieves
from polymerid.survey.samples.names import has_blank_word, is_blank_name, may_be_blank
from polymerid.survey.samples.rows import Row
from polymerid.survey.samples.sample import Sample, SamplesError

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
    def sample_keys(self) -> set[str]:
        return set(map(name_key, [*endings(self.sample), self.cells[SAMPLE]]))

    @property
    def keys(self) -> set[str]:
        """The names by which a sheet may mean it, or its sample."""
        return self.sample_keys | set(map(name_key, endings(self.path)[:-1]))

    def agrees_with(self, row: Row) -> bool:
        typed = {**row.columns, "batch": row.values.get("batch", "")}
        levels = [level for level in self.cells if level != FRACTION and typed.get(level)]
        return all(sieve_key(typed[level]) == sieve_key(self.cells[level]) for level in levels)


def read_levels(typed: Levels) -> tuple[str, ...]:
    """The name that each level has as a column."""
    parts = re.split(r"[/\\]", typed) if isinstance(typed, str) else list(typed or ())
    names = [part.strip() for part in parts if part.strip()]
    ours = (SAMPLE, FRACTION, "batch")
    levels = tuple(name.lower() if name.lower() in ours else carried_name(name) for name in names)
    if levels and (SAMPLE not in levels or len(set(map(simplify, levels))) < len(levels)):
        raise InputError(
            "--folders needs a different name for each level, and one of them must be 'sample', "
            f"as in date/sample/fraction. It got {'/'.join(names)!r}."
        )
    return levels


def sieve_key(sieve: str) -> str:
    """Equal for "300 µm" and "300um"."""
    return name_key(sieve).replace(" ", "").replace("μ", "u").replace("–", "-").replace(",", ".")


def sample_depth(levels: Sequence[str], rows: Sequence[Row]) -> int:
    """How many levels tell samples and fractions apart. Deeper ones describe particles."""
    headings = {simplify(heading) for row in rows for heading in row.columns}
    named = [simplify(level) in {SAMPLE, FRACTION, *headings} for level in levels]
    return max((depth for depth, is_named in enumerate(named, 1) if is_named), default=0)


def rows_by_levels(names: Iterable[str], rows: Sequence[Row], levels: Sequence[str]) -> list[Row]:
    """The sheet as if it had a row for each folder, with its path and its 'fraction of'.

    `names` are the folders' paths. One that the sheet does not describe gets an empty row.
    """
    folders = _read_folders(list(names), levels)
    by_name = defaultdict(list)
    for folder in folders:
        for key in folder.keys:
            by_name[key].append(folder)
    described: dict[str, tuple[_Folder, list[Row], list[Row]]] = {}
    for row in _with_levels_as_headings(rows, folders):
        fitting = [folder for folder in by_name[name_key(row.name)] if folder.agrees_with(row)]
        _refuse_two_samples(row, fitting)
        if sieve := row.columns.get(FRACTION):
            own = [each for each in fitting if sieve_key(each.sieve) == sieve_key(sieve)]
            fitting = own or [_missing(row, levels, fitting)]
        for folder in fitting or [_missing(row, levels, [])]:
            _, of_sample, of_sieve = described.setdefault(name_key(folder.path), (folder, [], []))
            is_of_sieve = sieve or name_key(row.name) not in folder.sample_keys
            (of_sieve if is_of_sieve else of_sample).append(row)
    for folder in folders:
        described.setdefault(name_key(folder.path), (folder, [Row(folder.path)], []))

    found = []
    for folder, of_sample, of_sieve in described.values():
        if any("share" in row.values for row in of_sieve):
            of_sample = [row._replace(values=_without(row.values, "share")) for row in of_sample]
        for row in of_sample + of_sieve:
            values = _without(row.values, "fraction of")
            values |= {"fraction of": folder.sample} if folder.sieve else {}
            values |= {"batch": folder.cells["batch"]} if "batch" in folder.cells else {}
            columns = {**row.columns, **_without(_without(folder.cells, SAMPLE), "batch")}
            found.append(row._replace(name=folder.path, values=values, columns=columns))
    return found


def with_short_names(samples: list[Sample], rows: Sequence[Row]) -> list[Sample]:
    """The sheet's M1 in place of May/M1, unless two samples would then have one name."""
    typed = {name_key(row.name): row.name for row in reversed(rows)}
    names = [typed.get(name_key(basename(sample.name)), sample.name) for sample in samples]
    uses = Counter(names)
    pairs = list(zip(samples, names, strict=True))
    if any(uses[name] > 1 and not sample.blank for sample, name in pairs):
        return samples
    return [sample._replace(name=name) if uses[name] == 1 else sample for sample, name in pairs]


def _read_folders(paths: list[str], levels: Sequence[str]) -> list[_Folder]:
    """Blanks are often kept at another depth, where a sieve is known by its name."""
    depth = max(levels.index(level) for level in (SAMPLE, FRACTION) if level in levels) + 1
    regular = [path.split("/") for path in paths if path.count("/") + 1 >= depth]
    regular = [parts for parts in regular if not any(map(has_blank_word, parts))]
    sieves = {sieve_key(parts[levels.index(FRACTION)]) for parts in regular if FRACTION in levels}
    firsts = {parts[0] for parts in regular}
    folders = []
    for path in paths:
        parts = path.split("/")
        cells = dict(zip(levels, parts, strict=False))
        is_blank = any(map(has_blank_word, parts))
        is_shifted = (
            len(parts) < depth and parts[0] not in firsts and sieve_key(parts[-1]) in sieves
        )
        if is_blank or is_shifted or SAMPLE not in cells:
            is_in_level = len(parts) == depth and levels[depth - 1] == FRACTION
            is_sieve = sieve_key(parts[-1]) in sieves or (is_in_level and has_blank_word(parts[-2]))
            sieve = parts.pop() if is_sieve and parts[1:] else ""
            outer = takewhile(lambda part: not has_blank_word(part), parts[:-1])
            cells = dict(zip(levels[: levels.index(SAMPLE)], outer, strict=False))
            cells |= {SAMPLE: parts[-1], FRACTION: sieve} if sieve else {SAMPLE: parts[-1]}
            folders.append(_Folder(path, "/".join(parts), cells))
        elif may_be_blank(cells.get(FRACTION, "")):
            raise SamplesError(f"The folder {path} may be a blank or a fraction. Rename it.")
        else:
            folders.append(_Folder(path, "/".join(_without(cells, FRACTION).values()), cells))
    return folders


def _with_levels_as_headings(rows: Sequence[Row], folders: list[_Folder]) -> list[Row]:
    """A column that is called as a level is that level if it names any of its folders."""
    names = defaultdict(set)
    for folder in folders:
        for level, cell in folder.cells.items():
            names[level].add(sieve_key(cell))
    headings = {}
    for heading in dict.fromkeys(heading for row in rows for heading in row.columns):
        cells = {sieve_key(row.columns.get(heading, "")) for row in rows}
        for level in names:
            if simplify(heading) == simplify(level) or (
                level == FRACTION and names_sieves(heading)
            ):
                is_level = not cells.isdisjoint(names[level])
                headings[heading] = level if is_level else f"sheet_{heading}"
    return [
        row._replace(columns={headings.get(name, name): cell for name, cell in row.columns.items()})
        for row in rows
    ]


def _missing(row: Row, levels: Sequence[str], beside: list[_Folder]) -> _Folder:
    """The folder that a row describes, had there been one. `beside` are its sample's others."""
    known = {**row.columns, SAMPLE: row.name}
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
        differing = [name for name in levels if len({each.cells.get(name) for each in folders}) > 1]
        column = f"a column {differing[0]!r} with its folder's name, or " if differing else ""
        raise SamplesError(
            f"{row.sheet}: {row.place} under the headings fits several samples: "
            f"{some_of(samples)}. Give each a row, with {column}its path under 'sample'."
        )


def _without(values: Mapping[str, Any], name: str) -> dict[str, Any]:
    return {key: value for key, value in values.items() if key != name}
