"""A run's particles as the analyst's edits of its maps leave them. No file is opened.

Each particle that was ever drawn gets a row after those of the run, and on its map the next
number. A particle that an edit or an undo removes keeps its row, so that no other id changes.
"""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from polymerid.classes import UNKNOWN
from polymerid.io.names import notes_naming
from polymerid.maps.edits import LEFT_OUT, from_runs, label_under, repaint, sizes_of
from polymerid.maps.found import runs_of
from polymerid.maps.tables import geometry_of, mended_row, size_columns
from polymerid.survey.decisions.outlines import ADD, UNDO, Outline, present_map, undone_edits
from polymerid.survey.particles.table import POSITION, Particles
from polymerid.survey.samples.samples import Samples

_NOT_APPLIED = (
    "Edits of maps kept but not applied, as the map has changed, is gone or is not counted: {}."
)
_OTHER_MODEL = "Edits of maps kept but not applied until you run `polymerid identify` again: {}."


class Mended(NamedTuple):
    """`particles` and `samples` with the edits.

    Attributes:
        drawn: The entry of each drawn particle, by its row.
        edits: For each map, the entries that are in force on it, the oldest first.
    """

    particles: Particles
    samples: Samples
    drawn: dict[int, Outline]
    edits: dict[str, list[Outline]]


def mend(particles: Particles, samples: Samples, outlines: Sequence[Outline], model: str) -> Mended:
    """`model` is the digest of the run's, to whose references the entries' answers must refer."""
    if not outlines:
        return Mended(particles, samples, {}, {})
    counted, undone = particles.maps[samples.map_places["counted"]], undone_edits(outlines)
    by_map, notes = defaultdict(list), defaultdict(list)
    for outline in (outline for outline in outlines if outline.action != UNDO):
        name = present_map(outline, counted)
        if name and (outline.model == model or not outline.is_particle):
            by_map[name].append(outline)
        elif outline.step not in undone:
            notes[_OTHER_MODEL if name else _NOT_APPLIED].append(outline.map)
    notes_on_edits = notes_naming({note: sorted(set(names)) for note, names in notes.items()})
    particles = particles._replace(notes=[*particles.notes, *notes_on_edits])

    drawn, edits = dict[int, Outline](), {}
    for name, entries in by_map.items():
        place = pd.Index(particles.maps["map"]).get_loc(name)
        new = [entry for entry in entries if entry.is_particle]
        rows = pd.RangeIndex(len(particles.answers), len(particles.answers) + len(new))
        if new:
            samples = _with_places(samples, place, _rows_on(particles, name), rows)
            particles = _with_answers(particles, place, new, rows)
        particles = _repainted(particles, place, entries, undone)
        drawn |= dict(zip(rows, new, strict=True))
        edits[name] = [entry for entry in entries if entry.step not in undone]
    return Mended(particles, samples, drawn, edits)


def _rows_on(particles: Particles, name: str) -> pd.Index:
    """The rows of a map's particles, in the order of their numbers."""
    return particles.on_maps.index[particles.on_maps["map"] == name]


def _with_places(samples: Samples, place: int, others: pd.Index, rows: pd.Index) -> Samples:
    """New rows are in their map's sample, and have the details that its `others` have in common."""
    places = samples.map_places.take([place] * len(rows)).set_axis(rows)
    of_others = samples.details.reindex(others)
    shared = of_others[:1].loc[:, of_others.nunique(dropna=False) == 1].to_dict("records")
    details = pd.DataFrame(shared[0] if shared else {}, rows)
    details = pd.concat([samples.details, details])
    texts = dict.fromkeys(details.select_dtypes(exclude="number"), "")
    return samples._replace(
        places=pd.concat([samples.places, places]), details=details.fillna(texts)
    )


def _with_answers(
    particles: Particles, place: int, new: Sequence[Outline], rows: pd.Index
) -> Particles:
    about = particles.maps.iloc[place]
    name, first = about["map"], about["particles"] + 1
    answers = pd.DataFrame([json.loads(entry.answer) for entry in new], rows).assign(
        id=[f"{name}#{first + number}" for number in range(len(new))], file=about["file"]
    )
    answers = answers.reindex(columns=particles.answers.columns).astype(particles.answers.dtypes)
    keys = pd.DataFrame([np.tile(entry.key, 2) for entry in new], rows, particles.keys.columns)
    on_maps = pd.DataFrame({"map": name, "outlined_by": "analyst"}, rows)
    return particles._replace(
        answers=pd.concat([particles.answers, answers]),
        keys=pd.concat([particles.keys, keys]),
        on_maps=pd.concat([particles.on_maps, on_maps]),
    )


def _repainted(
    particles: Particles, place: int, entries: Sequence[Outline], undone: set[int]
) -> Particles:
    about, before = particles.maps.iloc[place], particles.labels(place)
    rows, number = _rows_on(particles, about["map"]), about["particles"]
    names = dict(enumerate(particles.answers["polymer"][rows], start=1))
    outlines, taken_back, replaced = [], [], []
    for entry in entries:
        number += entry.is_particle
        if entry.step in undone:
            taken_back += [number] if entry.is_particle else []
            continue
        pixels = from_runs(entry.runs)
        outlines.append((number if entry.is_particle else LEFT_OUT, pixels))
        # A new model may find an added particle itself, and draw it far larger. It counts once.
        host = label_under(before, pixels)
        if entry.action == ADD and names.get(host) == names[number] != UNKNOWN:
            replaced.append(host)
    labels, changed, removed = repaint(before, outlines, replaced)
    removed = np.array([*removed, *taken_back], int)

    geometry = geometry_of(about)
    sizes = size_columns(
        sizes_of(labels, changed.tolist(), geometry.pixel_size or (1, 1)), geometry
    )
    sizes = sizes.set_axis(rows[changed - 1])
    answers, on_maps, maps = (
        particles.answers.copy(),
        particles.on_maps.copy(),
        particles.maps.copy(),
    )
    answers.loc[sizes.index, POSITION] = sizes[POSITION]
    for column in sizes.columns.drop(POSITION):
        on_maps.loc[sizes.index, column] = sizes[column]
    for column, value in mended_row(about, before, labels, len(rows) - len(removed)).items():
        maps.loc[place, column] = value
    return particles._replace(
        answers=answers,
        on_maps=on_maps,
        maps=maps,
        runs=[*particles.runs[:place], runs_of(labels), *particles.runs[place + 1 :]],
        removed=[*particles.removed, *rows[removed - 1]],
    )
