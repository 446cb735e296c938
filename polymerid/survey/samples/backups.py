"""Exports, backups and converted tables repeat scans that lie beside them. Each counts once.

Within a sample, the likeliest original of each measurement counts. A *holder* is a zip, table or
folder that may be a copy as a whole. If most of what it has of a sample repeats other samples,
that part joins them. Other repeats count in each sample.
"""

from __future__ import annotations

import re
from functools import lru_cache
from posixpath import basename, dirname

import numpy as np
import pandas as pd

from polymerid.storage.folders import folders_around, is_within
from polymerid.survey.samples.names import is_format_folder, is_named_as_copy
from polymerid.survey.samples.placement import Placement

_UNCROPPED = 0.95  # Binning and resampling may lose a little at the edges.
_EXPORT = re.compile(r"(?i)\.(dpt|asc|dat|jdx|dx|spc)$")
_TABLE = re.compile(r"(?i)\.(csv|txt|tsv|xlsx?|parquet|gz)$")


def count_once(scans: pd.DataFrame, placement: Placement) -> tuple[pd.DataFrame, set[str]]:
    """The scans with their `sample`, `counted` and `duplicate_of`, and the backups."""
    is_unnamed = scans["is_pixel"] | (scans["id"] == scans["file"])
    scans = scans.assign(name=scans["id"].mask(is_unnamed, ""), duplicate_of="")
    scans, backups = scans.assign(sample=placement.of_scans(scans)), set()
    if scans["measurement"].duplicated().any():
        scans = _with_holders(_originals_first(scans, placement), placement)
        distinct = scans.drop_duplicates(["measurement", "holder"])
        shares = distinct.duplicated("measurement").groupby(distinct["holder"]).mean()
        backups = set(shares.index[shares > 0.5]) - {""}
        scans["sample"] = _samples_joined(scans, backups, placement)
        scans = _fullest_first(scans)
        first = first_alike(scans, "measurement", "sample")
        is_copy = first != np.arange(len(scans))
        scans["duplicate_of"] = scans["id"].take(first).where(is_copy, "").array
        scans = scans.sort_index()
    return scans.assign(counted=~scans["is_pixel"] & (scans["duplicate_of"] == "")), backups


def first_alike(table: pd.DataFrame, *columns: str) -> np.ndarray:
    """For each row, the place of the first one that is equal in these columns."""
    groups = table.groupby(list(columns), sort=False).ngroup().to_numpy()
    return np.unique(groups, return_index=True)[1][groups]


@lru_cache(maxsize=4096)
def _named_as_copies(folder: str) -> list[str]:
    """The zips and folders such as "backup" or "csv" that a folder is or is in, outermost first."""
    return [outer for outer in folders_around(folder)[::-1] if is_named_as_copy(basename(outer))]


def _originals_first(scans: pd.DataFrame, placement: Placement) -> pd.DataFrame:
    """Sort an instrument's own files before exports, tables and backups."""
    tables = set(scans["file"][scans["name"] != ""].unique())
    flat = _flat_copies(scans, placement)

    def likeness_to_a_copy(file: str) -> tuple[int, ...]:
        holders = _named_as_copies(dirname(file))
        backups = sum(not is_format_folder(basename(holder)) for holder in holders) + (file in flat)
        kind = bool(_TABLE.search(file)), bool(_EXPORT.search(file))
        return backups, file in tables, len(holders), *kind, file.count("/"), len(file)

    ranked = pd.Index(sorted(scans["file"].unique(), key=likeness_to_a_copy))
    return scans.iloc[ranked.get_indexer(scans["file"]).argsort(kind="stable")]


def _fullest_first(scans: pd.DataFrame) -> pd.DataFrame:
    """A cropped copy lacks bands or particles, and a binned one detail, whatever it is called."""
    copies = scans.groupby("measurement")
    is_cropped = scans["extent"] < _UNCROPPED * copies["extent"].transform("max")
    return scans.iloc[np.lexsort([-scans["map_pixels"], is_cropped])]


def _flat_copies(scans: pd.DataFrame, placement: Placement) -> set[str]:
    """The files at the top, if they repeat those of the samples and not the other way round."""
    at_top = scans["sample"] == placement.tree.top
    loose, others = scans[at_top & (scans["name"] == "")], scans[~at_top]
    samples = [name for name in others["sample"].unique() if not placement.is_blank(name)]
    is_smaller = len(samples) > 1 or len(loose) < others["sample"].isin(samples).sum()
    is_copy = is_smaller and loose["measurement"].isin(others["measurement"]).mean() > 0.5
    return set(loose["file"].unique()) if is_copy else set()


def _with_holders(scans: pd.DataFrame, placement: Placement) -> pd.DataFrame:
    """With each scan's `holder` or "", and the `place`, which is the folder that the holder is in.

    A folder "data" around everything repeats nothing outside itself, so it is not a holder.
    """
    files = scans["file"].to_numpy()
    repeating = {
        holder
        for file, original in set(zip(files, files[first_alike(scans, "measurement")], strict=True))
        for holder in _named_as_copies(dirname(file))
        if not is_within(original, holder)
    }
    holders, places = {}, {}
    for file, name in scans.drop_duplicates("file")[["file", "name"]].to_numpy():
        around = (holder for holder in _named_as_copies(dirname(file)) if holder in repeating)
        holders[file] = next(around, file if name else "")
        places[file] = placement.tree.plain(dirname(holders[file] or file))
    return scans.assign(holder=scans["file"].map(holders), place=scans["file"].map(places))


def _samples_joined(scans: pd.DataFrame, backups: set[str], placement: Placement) -> np.ndarray:
    """Each scan's sample, once the backups have joined the samples that they copy."""
    blanks = list(filter(placement.is_blank, scans["sample"].unique()))
    scans = scans.assign(of_blank=scans["sample"].isin(blanks))
    sample, holder, place = (scans[name].to_numpy(object) for name in ("sample", "holder", "place"))
    # A blank's spectrum is never the copy of a sample's, but a sample's table may hold its blank's.
    first = first_alike(scans, "measurement", "of_blank")
    is_alone = (first == np.arange(len(scans))) & ~scans["of_blank"]
    first = np.where(is_alone, first_alike(scans, "measurement"), first)
    is_distinct = ~scans.duplicated(["measurement", "sample", "holder"]).to_numpy()
    # A copy is "at home" if its original is in the same sample, and "away" if it is in another.
    is_at_home = scans.duplicated(["measurement", "sample"]).to_numpy()
    is_away = ~is_at_home & (sample[first] != sample) & ((holder[first] != holder) | (holder == ""))

    joined = sample.copy()
    for part in sorted(scans.groupby(["holder", "sample"]).indices.values(), key=min):
        part = part[is_distinct[part]]
        away, at_home = part[is_away[part]], int(is_at_home[part].sum())
        homes, own, held_in = set(joined[first[away]]), sample[part[0]], holder[part[0]]
        # A backup folder belongs to the sample with the same name, even if files were deleted.
        is_namesake = held_in in backups and all(own.endswith(f"/{home}") for home in homes)
        if not homes or not (is_namesake or len(away) + at_home > len(part) / 2):
            continue
        pairs = set(zip(place[away], place[first[away]], strict=True))
        is_nested = all(is_within(one, other) or is_within(other, one) for one, other in pairs)
        if held_in and (len(homes) > 1 or (is_nested and at_home)):
            joined[away] = joined[first[away]]
        elif _may_be_backup(own, homes, placement) and (
            is_nested or (held_in and own != placement.of_folder(dirname(held_in)))
        ):
            if len(homes) == 1 and not at_home:
                joined[part] = homes.pop()  # With the few whose originals are gone.
            joined[away] = joined[first[away]]
    return joined[first_alike(scans, "measurement", "sample")]


def _may_be_backup(name: str, homes: set[str], placement: Placement) -> bool:
    """Never a listed sample, and never a sample whose spectra only repeat those of blanks."""
    is_like_blanks = all(map(placement.is_blank, homes))
    return not placement.is_listed(name) and is_like_blanks == placement.is_blank(name)
