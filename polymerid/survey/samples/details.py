"""Giving particles and samples what a sheet with a row for each file says, and their folders."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from posixpath import basename, dirname

import pandas as pd

from polymerid.io.names import name_key, notes_naming, words
from polymerid.survey.samples.columns import numbered_levels
from polymerid.survey.samples.headings import describes_particles, understand
from polymerid.survey.samples.layout import Layout
from polymerid.survey.samples.levels import sample_depth
from polymerid.survey.samples.rows import SheetRows, merged_cells
from polymerid.survey.samples.sample import Sample, SamplesError, headings_of

_Cells = dict[str, dict[str, str]]  # By the name of a fraction, and then by heading.


def describe(
    answers: pd.DataFrame, layout: Layout, sheet: SheetRows, levels: Sequence[str]
) -> tuple[list[Sample], pd.DataFrame, list[str]]:
    """The samples with all their columns, the particles' own, and notes on what did not match."""
    of_files, from_files, notes = _from_sheet(answers, layout, sheet, bool(levels))
    samples = [_with_cells(sample, from_files).with_shared_columns() for sample in layout.samples]
    of_folders, from_folders = _from_folders(answers, layout)
    for depth in range(sample_depth(levels, sheet.samples), len(levels)):
        of_folders[levels[depth]] = _folder_names(answers, layout, depth)
    samples = [_with_cells(sample, from_folders) for sample in samples]
    taken = {*headings_of(samples), *of_folders}
    of_files = of_files.rename(columns=lambda name: f"particle_{name}" if name in taken else name)
    return samples, pd.concat([of_files, of_folders], axis=1), notes


def is_shape(name: str) -> bool:
    return words(name) == "sheet shape"


def _with_cells(sample: Sample, cells: _Cells) -> Sample:
    fractions = [
        part._replace(columns={**cells.get(part.name, {}), **part.columns})
        for part in sample.fractions
    ]
    return sample._replace(fractions=fractions)


def _from_sheet(
    answers: pd.DataFrame, layout: Layout, sheet: SheetRows, has_levels: bool
) -> tuple[pd.DataFrame, _Cells, list[str]]:
    if not sheet.files:
        return answers[[]], {}, []
    rows, tree = sheet.files, layout.placement.tree
    by_file = {file: tree.listed_name(file, rows) for file in answers["file"].unique()}
    keys = pd.Series(list(map(name_key, answers["id"])), answers.index, "str")
    keys = keys.where(keys.isin(rows), answers["file"].map(by_file))
    found_in = answers["sample"].groupby(keys).unique().to_dict()
    # The sheet may name the copy of a spectrum, in place of the file that is counted.
    keys = keys.fillna(answers["id"].map(keys.groupby(answers["duplicate_of"]).first()))

    by_sample = defaultdict(list)
    for key, row in rows.items():
        for sample in found_in.get(key, [row.sample]):
            if has_levels and f"/{name_key(row.sample)}/" not in f"//{name_key(sample)}/":
                raise SamplesError(
                    f"The sheet puts {row.name} in {row.sample}, but by --folders it is in "
                    f"{sample}. Move the file, or leave out --folders."
                )
            by_sample[sample].append(row.columns)
    by_sample.pop("", None)
    cells = pd.DataFrame([row.columns for row in rows.values()], list(rows), dtype="str")
    shared = [name for name in cells if _is_of_samples(name, by_sample.values())]
    # A station is a sample's even if its rows differ, or its volume would count at every station.
    names = {*shared, *(name for name in cells if understand(name).role == "place")}
    of_samples = {
        sample: {name: cell for name, cell in merged_cells(own).items() if name in names}
        for sample, own in by_sample.items()
    }
    cells = cells.drop(columns=shared).rename(
        columns=lambda name: "shape" if is_shape(name) else name
    )
    sizes = pd.DataFrame([row.sizes for row in rows.values()], list(rows), dtype=float)
    own = pd.concat([cells.reindex(keys).fillna(""), sizes.reindex(keys)], axis=1)
    unmatched = {
        "In the sheet, but no such spectrum was read: {}.": [
            row.name for key, row in rows.items() if key not in found_in and row.columns
        ],
        "These rows of the sheet fit files in several samples, and describe each: {}.": [
            rows[key].name for key, samples in found_in.items() if len(samples) > 1
        ],
    }
    return own.set_axis(answers.index), of_samples, notes_naming(unmatched)


def _is_of_samples(name: str, samples: Iterable[Sequence[Mapping[str, str]]]) -> bool:
    """Whether a column has one value for each sample, typed in its first row or in most rows."""
    if describes_particles(name):
        return False
    for rows in samples:
        filled = [name_key(row[name]) for row in rows if row.get(name)]
        is_stray = filled and not rows[0].get(name) and 2 * len(filled) <= len(rows)
        if is_stray or len(set(filled)) > 1:
            return False
    return True


def _from_folders(answers: pd.DataFrame, layout: Layout) -> tuple[pd.DataFrame, _Cells]:
    """The levels down to the samples' own folders describe samples, and deeper ones particles."""
    tree = layout.placement.tree
    levels = numbered_levels(tree.inventory.depth)
    paths, own_depth, deepest = {}, 0, 0
    for sample in layout.samples:
        for name in (part.name for part in sample.fractions if part.is_counted):
            # A listed sample that has no folder may still be named by a path.
            folders = set(map(tree.plain, layout.folders.get(name, [name] if "/" in name else [])))
            paths[name] = [folder.split("/") for folder in folders if folder]
            for parts in paths[name]:
                deepest = max(deepest, len(parts))
                if not sample.blank:
                    own_depth = max(own_depth, _depth_of(name, [tree.top, *parts]))
    of_particles = answers[[]].copy()
    for depth in range(own_depth, min(deepest, len(levels))):
        of_particles[levels[depth]] = _folder_names(answers, layout, depth)
    kept = {level: "" for level in levels if level not in of_particles}
    of_samples = {}
    for name, own in paths.items():
        cells = merged_cells([dict(zip(levels, parts, strict=False)) for parts in own])
        of_samples[name] = {level: cells.get(level, "") for level in kept}
    return of_particles, of_samples


def _depth_of(sample: str, path: list[str]) -> int:
    """The depth of the sample's own folder in a path, or else that of the path's end."""
    key = name_key(basename(sample))
    depths = [depth for depth, part in enumerate(path) if name_key(part) == key]
    return max(depths, default=len(path) - 1)


def _folder_names(answers: pd.DataFrame, layout: Layout, depth: int) -> pd.Series:
    """The name of each particle's folder at one level, counted from 0."""
    plain = layout.placement.tree.plain
    names = {
        file: "".join(plain(dirname(file)).split("/")[depth : depth + 1])
        for file in answers["file"].unique()
    }
    return answers["file"].map(names).astype("str")
