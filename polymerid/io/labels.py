"""Labelled libraries: classes from a table's column, a sheet of labels, folders or headings."""

from __future__ import annotations

import logging
import posixpath
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from polymerid.errors import InputError
from polymerid.io import names
from polymerid.io.blocks import Source
from polymerid.io.heading_classes import classes_in_headings
from polymerid.io.listing import Listing, Paths
from polymerid.io.names import endings, name_key, printable_name
from polymerid.io.options import ReadOptions
from polymerid.io.reader import OnProgress, Reader, combine
from polymerid.io.tables.sheets import read_table
from polymerid.spectra import Spectra

_EXTENSION = re.compile(r"\.[a-z]\w{1,6}(\.gz)?$")
_LABELS_FILE = re.compile(r"(label|class)[^/]*$", re.IGNORECASE)
_SPLITS = {"train", "training", "test", "testing", "val", "valid", "validation"}
_log = logging.getLogger(__name__)


def read_library(
    paths: Paths,
    options: ReadOptions | None = None,
    *,
    on_progress: OnProgress | None = None,
    exclude: Sequence[Path] = (),
) -> Spectra:
    """Read spectra that each have a class. Any file that cannot be read is an `InputError`.

    The classes come from the first of: `options.label_sheet`, the table's own column, a sheet of
    labels among the files, the folders' names, and the headings of spectra in columns.
    """
    options = options or ReadOptions()
    given = [Path(options.label_sheet)] if options.label_sheet else []
    with Listing(paths, exclude=[*given, *exclude]) as listing:
        reader = Reader(listing, options, None, on_progress, to_count=False)
        spectra = combine(reader)
        sheets = [Source(str(path), printable_name(path), named=True) for path in given]
        if sheets or spectra.labels is None:
            spectra = _from_sheets(spectra, sheets or reader.sheets, options)
    labels = spectra.labels
    if labels is None and not options.label_column:
        labels = _from_folders(spectra)
        labels = _from_headings(spectra) if labels is None else labels
    if labels is None:
        raise InputError(
            f"{listing.name}: no labels found. A library needs a column called "
            f"{options.label_column or 'class or label (or named with --label-column)'}, "
            "a folder for each class, or a sheet of labels"
        )
    if options.sample_column and spectra.groups is None:
        raise InputError(f"{listing.name}: there is no column {options.sample_column!r}")
    if unlabelled := spectra.ids[labels == ""].tolist():
        raise InputError(f"{listing.name}: no label for {names.some_of(unlabelled)}")

    groups = spectra.groups
    if groups is not None:
        groups = names.merge_spellings(np.where(groups == "", spectra.ids, groups))
    return replace(spectra, labels=names.merge_spellings(labels), groups=groups)


def _from_sheets(spectra: Spectra, sheets: Sequence[Source], options: ReadOptions) -> Spectra:
    """Label the spectra that the sheets list. A sheet in a folder applies to that folder only."""
    found: dict[str, Any] = {}
    for sheet in sheets:
        table = read_table(sheet.path, text=True).fillna("")
        # The headings count as a row too, since a sheet may have none.
        columns = {name: [name, *table[name]] for name in table}
        folder = "" if sheet.named else sheet.folder
        key, rows = _match(spectra, columns, folder)
        for_labels = sheet.named or bool(_LABELS_FILE.search(sheet.file))
        label = _label_column(columns, key, options.label_column, for_labels)
        if label is None or not rows:
            if sheet.named:
                raise InputError(f"{sheet.file}: {_why_no_labels(columns, rows, options)}")
            continue
        sample = [options.sample_column] if options.sample_column else names.SAMPLE_NAMES
        for field, column in (
            ("labels", label),
            ("groups", names.find_column(columns, sample)),
            ("substances", names.find_column(columns, names.SUBSTANCE_NAMES)),
        ):
            if column is not None:
                cells = found.setdefault(field, np.full(len(spectra), "", object))
                for spectrum, listed in rows.items():
                    cells[spectrum] = columns[column][listed[0]]
        _check_listing(sheet, columns[key], columns[label], rows)
    return replace(spectra, **found)


def _label_column(
    columns: dict[str, list[str]], key: str, asked: str | None, only_choice: bool
) -> str | None:
    others = [name for name in columns if name != key]
    usual = names.find_column(others, [asked] if asked else names.LABEL_NAMES)
    return usual or (others[0] if only_choice and not asked and len(others) == 1 else None)


def _why_no_labels(columns: dict[str, list[str]], rows: dict, options: ReadOptions) -> str:
    if not rows:
        return "none of its columns holds the spectra's file names or ids"
    wanted = options.label_column or "class"
    return f"it has no column {wanted!r}; choose from {', '.join(columns)} with --label-column"


def _check_listing(
    sheet: Source, keys: list[str], labels: list[str], rows: dict[int, list[int]]
) -> None:
    for listed in rows.values():
        if len({names.fold(labels[row]) for row in listed}) > 1:
            raise InputError(f"{sheet.file}: it gives {keys[listed[0]]} more than one label")
    used = {row for listed in rows.values() for row in listed}
    if absent := [key for row, key in enumerate(keys) if row and row not in used and key]:
        _log.warning("%s lists spectra that are not there: %s", sheet.file, names.some_of(absent))


def _match(
    spectra: Spectra, columns: dict[str, list[str]], folder: str
) -> tuple[str, dict[int, list[int]]]:
    """The column that names the most spectra, and for each spectrum named its rows there."""
    origins, prefix = spectra.origin_list, folder and f"{folder}/"
    inside = [row for row, origin in enumerate(origins) if origin.file.startswith(prefix)]
    aliases = {row: _aliases(spectra.ids[row], origins[row].file) for row in inside}
    matches: dict[str, dict[int, list[int]]] = {}
    for name, cells in columns.items():
        listed: dict[str, list[int]] = {}
        for row, cell in enumerate(cells):
            if row or not names.find_column([cell], names.NOTE_NAMES):
                listed.setdefault(name_key(cell), []).append(row)
        # A sheet can also give another computer's longer paths, or the names before an export.
        by_end: dict[str, list[int]] = {}
        for key, rows in listed.items():
            for ending in {*endings(key), *endings(_stem(key))}:
                by_end.setdefault(ending, []).extend(rows)
        matches[name] = {}
        for spectrum, keys in aliases.items():
            found = (*map(listed.get, keys), by_end.get(keys[0]), by_end.get(_stem(keys[0])))
            if rows := next(filter(None, found), []):
                matches[name][spectrum] = rows
    # Files called 1, 2 and 3 match a column of row numbers too.
    usual = names.find_column(columns, (*names.FILE_NAMES, *names.ID_NAMES))
    key = max(matches, key=lambda name: (len(matches[name]), name == usual))
    return key, matches[key]


def _stem(path: str) -> str:
    return _EXTENSION.sub("", path)


def _aliases(name: str, file: str) -> list[str]:
    """What a sheet may call a spectrum, the most exact first."""
    paths = endings(name_key(file))
    stems = [posixpath.splitext(path.removesuffix(".gz"))[0] for path in paths]
    # OPUS exports sample.0 as sample.0.dpt.
    return [name_key(name), *paths, *stems, *(stem.removesuffix(".0") for stem in stems)]


def _from_folders(spectra: Spectra) -> np.ndarray | None:
    """The first level of folders that is not the same for all, nor train and test."""
    levels = [origin.folder.split("/") for origin in spectra.origin_list]
    folders = ["/".join(name for name in some if name.lower() not in _SPLITS) for some in levels]
    if len(set(folders)) == 1:
        return None
    depth = len([part for part in posixpath.commonpath(folders).split("/") if part])
    labels = [[*folder.split("/"), ""][depth].removesuffix(".zip") for folder in folders]
    return np.array(labels, object)


def _from_headings(spectra: Spectra) -> np.ndarray | None:
    if not all("spectra in columns" in origin.block for origin in spectra.origin_list):
        return None
    headings = [
        re.sub(r"#\d+$", "", name.removeprefix(f"{origin.file}#"))
        for name, origin in zip(spectra.ids, spectra.origin_list, strict=True)
    ]
    classes = classes_in_headings(headings, spectra.origin_list[0].file)
    return None if classes is None else np.array(classes, object)
