"""files.csv: what became of each file under the input, and why."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from posixpath import basename, dirname

import pandas as pd

from polymerid.io.names import printable_name
from polymerid.storage.folders import folders_around
from polymerid.survey.particles.table import is_bare
from polymerid.survey.samples.layout import Layout
from polymerid.survey.samples.sheets import UNUSED, USED, Sheets


def file_table(
    answers: pd.DataFrame, layout: Layout, sheets: Sheets, names: Mapping[str, str]
) -> pd.DataFrame:
    """A row for each file. `names` are those that the fractions have in the tables."""
    scans, inventory = layout.scans, layout.placement.tree.inventory
    fates = {file: ("passed_over", "", why) for file, why in inventory.passed_over.items()}
    in_use = [printable_name(path) for path in sheets.paths]
    for file, why in inventory.passed_over.items():
        if why in (USED, UNUSED) and in_use:  # Another may have been given since the run.
            ending = f"/{basename(file)}" if why == USED else f"/{inventory.top}/{file}"
            is_used = any(path.endswith(ending) for path in in_use)
            fates[file] = "passed_over", "", USED if is_used else UNUSED
    causes = defaultdict(list)
    for file, cause in inventory.refused:
        causes[file].append(cause)
        sample = layout.placement.of_scan(file)
        fates[file] = "refused", names.get(sample, sample), "; ".join(causes[file])

    samples = defaultdict(list)
    for file, sample in scans[["file", "sample"]].drop_duplicates().to_numpy():
        samples[file].append(names.get(sample, sample))
    files = scans.assign(is_map=scans["map_pixels"] > 0).groupby("file", sort=False)
    files = files.agg(
        scans=("id", "size"),
        originals=("counted", "sum"),
        maps=("is_map", "sum"),
        original=("duplicate_of", "first"),
    )
    own = answers[answers["counted"]]
    files["particles"] = own["file"].value_counts().reindex(files.index, fill_value=0)
    files["bare"] = own["file"][is_bare(own)].value_counts().reindex(files.index, fill_value=0)
    in_folders = defaultdict(set)
    for file, *numbers in files.itertuples():
        fate, remark = _fate(*numbers)
        fates[file] = fate, ";".join(samples[file]), "; ".join([remark, *causes.get(file, [])])
        for folder in folders_around(dirname(file)):
            in_folders[folder].add(fate)
    for name in inventory.zips:
        if in_folders[name] == {"duplicate"}:
            fates[name] = "duplicate", "", "it is a zip of spectra that are counted in other files"
        else:
            fates[name] = "passed_over", "", "it is a zip, whose files have rows of their own"
    rows = [(file, *fates[file]) for file in sorted(fates)]
    return pd.DataFrame(rows, columns=["file", "fate", "sample", "reason"])


def _fate(
    scans: int, originals: int, maps: int, original: str, particles: int, bare: int
) -> tuple[str, str]:
    if not originals:
        others = f", and {scans - 1:,} more" if scans > 1 else ""
        return "duplicate", f"it repeats {original}{others}"
    if bare and bare == particles:
        return "passed_over", "it shows only the empty filter"
    found = "1 particle" if particles == 1 else f"{particles:,} particles"
    if bare:
        rest = particles - bare
        reason = f"{bare:,} of its spectra show only the empty filter, and {rest:,} are particles"
    elif maps:
        held = "1 map" if maps == 1 else f"{maps:,} maps"
        reason = f"it is a map with {found}" if scans == 1 else f"it holds {held}, with {found}"
    elif originals < scans:
        reason = f"{scans - originals:,} of its {scans:,} spectra repeat others, and are left out"
    else:
        reason = "it holds one particle" if scans == 1 else f"it holds {found}"
    return "counted", reason
