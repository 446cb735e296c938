"""The samples of a run, with all that the folders and sheets say of them and their particles."""

from __future__ import annotations

from collections.abc import Sequence
from posixpath import basename, splitext
from typing import NamedTuple

import pandas as pd

from polymerid.io.names import notes_naming, words
from polymerid.storage.folders import folders_around
from polymerid.survey.particles.table import Particles
from polymerid.survey.samples.backups import first_alike
from polymerid.survey.samples.columns import ALWAYS_GROUPABLE, numbered_levels
from polymerid.survey.samples.details import describe, is_shape
from polymerid.survey.samples.file_table import file_table
from polymerid.survey.samples.layout import Layout, place_scans
from polymerid.survey.samples.levels import sieve_folders
from polymerid.survey.samples.rows import SheetRows, read_rows
from polymerid.survey.samples.sample import fraction_table, headings_of
from polymerid.survey.samples.sheets import UNUSED, Sheets

PLACE = ["sample", "counted", "duplicate_of"]


class Samples(NamedTuple):
    """Which files make up which sample, and what is known of each.

    Attributes:
        sheets: What they were read from.
        levels: What each level of folders is, if the user said.
        fractions: The `fraction_table` of the samples, with the blanks last.
        places: The `PLACE` of each particle. Its `sample` is the name of a fraction.
        map_places: The `PLACE` of each map.
        details: What the sheets and folders say of each particle.
        files: The rows of files.csv.
        uses: The columns that gave the "role", "amount", "share" and so on, or were "copied".
    """

    sheets: Sheets
    levels: Sequence[str]
    fractions: pd.DataFrame
    places: pd.DataFrame
    map_places: pd.DataFrame
    details: pd.DataFrame
    files: pd.DataFrame
    uses: dict[str, list[str]]
    notes: list[str]


def assign_samples(particles: Particles, sheets: Sheets, levels: Sequence[str]) -> Samples:
    """Read the sheets' rows, put each scan in a sample, and describe samples and particles."""
    sheet = read_rows(sheets.sheets, sieve_folders(particles.inventory.folders, levels))
    layout = place_scans(particles.scans, particles.inventory, sheet, levels, sheets.not_read)
    is_map = layout.scans["map_pixels"] > 0
    places = layout.scans.loc[~is_map, PLACE]
    if len(particles.on_maps):
        places = pd.concat([places, _places_on_maps(layout.scans[is_map], particles)])
    answers = particles.answers[["id", "file", "flags"]].join(places)
    samples, details, notes_on_details = describe(answers, layout, sheet, levels)

    # A column that is empty throughout is kept, so that one can still group by it.
    found = headings_of(samples)
    taken = set(map(str.lower, [*found, *details]))
    known = [name for name in groupable(sheet, levels, depth=0) if name not in ALWAYS_GROUPABLE]
    headings = [name for name in known if name in found or name.lower() not in taken]
    fractions = fraction_table(samples, list(dict.fromkeys(headings + found)), bool(levels))

    files = file_table(answers, layout, sheets, fractions["sample"].to_dict())
    notes = [
        *notes_on_copies(layout.scans),
        *layout.notes,
        *_notes_on_sheets(layout, sheets, sheet, files),
        *notes_on_details,
    ]
    map_places = layout.scans.loc[is_map, PLACE].reset_index(drop=True)
    return Samples(sheets, levels, fractions, places, map_places, details, files, sheet.uses, notes)


def groupable(sheet: SheetRows, levels: Sequence[str], depth: int) -> list[str]:
    """The columns that the results can be grouped by, as far as is known before a run."""
    own = [name for name in sheet.headings if not (sheet.files and is_shape(name))]
    return list(dict.fromkeys([*ALWAYS_GROUPABLE, *levels, *own, *numbered_levels(depth)]))


def _places_on_maps(maps: pd.DataFrame, particles: Particles) -> pd.DataFrame:
    """The `PLACE` of each particle on a map, from that of the map."""
    on_maps = particles.on_maps
    places = maps.set_index("id").loc[on_maps["map"], PLACE].set_axis(on_maps.index)
    # A particle on the copy of a map repeats one on the original, or else that map as a whole.
    table = places.assign(id=particles.answers["id"], measurement=on_maps["measurement"])
    table = table.sort_values("counted", ascending=False, kind="stable")
    originals = table.take(first_alike(table, "measurement", "sample")).set_axis(table.index)
    has_original = originals["counted"] & ~table["counted"]
    return places.assign(duplicate_of=table["duplicate_of"].mask(has_original, originals["id"]))


def notes_on_copies(scans: pd.DataFrame) -> list[str]:
    counted = scans[scans["counted"]]
    shared = counted[counted["measurement"].duplicated(keep=False)]
    return notes_naming(
        {
            "Maps with one name in one sample, each counted as their values differ: {}. "
            "If one is an export of the other, move it away.": _namesake_maps(counted),
            "Not counted, as the same spectrum or map is already in their sample: {}.": (
                scans["id"][scans["duplicate_of"] != ""].to_numpy()
            ),
            "Identical spectra in different samples, counted in each: {}.": (
                shared.sort_values("measurement", kind="stable")["id"].to_numpy()
            ),
        }
    )


def _namesake_maps(scans: pd.DataFrame) -> list[str]:
    """Files such as map.hdr, map.csv and map_export.hdr in one sample."""
    maps = scans[scans["map_pixels"] > 0].drop_duplicates("file")
    stems = pd.Series(
        [words(splitext(basename(file))[0]) for file in maps["file"]], maps.index, "str"
    )
    starts = stems.str.replace(r"( [a-z]{2,})+$", "", regex=True)
    maps = maps.assign(stem=starts.where(starts.isin(stems), stems))
    return list(maps["file"][maps.duplicated(["sample", "stem"], keep=False)])


def _notes_on_sheets(
    layout: Layout, sheets: Sheets, sheet: SheetRows, files: pd.DataFrame
) -> list[str]:
    unused = files["file"][files["reason"] == UNUSED]
    unused = [file for file in unused if layout.backups.isdisjoint(folders_around(file))]
    advice = "Another was given." if sheets.are_given else "Give one with --samples."
    notes = sheet.notes + notes_naming({f"Sample sheets not used: {{}}. {advice}": unused})
    if any({"volume", "mass"} <= row.values.keys() for row in sheet.samples):
        notes.append("Where a sample has a volume and a mass, concentrations are by volume.")
    return notes
