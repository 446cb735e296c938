"""`polymerid.open_map`: looking at one map of a results folder, and mending it."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import ArrayLike

from polymerid.errors import InputError
from polymerid.identification.answers import Answers, answer
from polymerid.identification.loading import ModelSource, load_model
from polymerid.identification.model import Model
from polymerid.io import ReadOptions
from polymerid.io.checksums import is_same
from polymerid.io.cube import Cube
from polymerid.io.failures import cause_of
from polymerid.io.listing import Listing
from polymerid.io.map_files import opened_maps, read_photograph
from polymerid.maps import drawing, pictures
from polymerid.maps.analysed import map_checksums
from polymerid.maps.edits import as_runs
from polymerid.maps.found import GAP
from polymerid.maps.pictures import Picture
from polymerid.maps.tables import MAP_CHECKSUMS, geometry_of
from polymerid.spectra import Spectra
from polymerid.storage.files import atomic_path, locked
from polymerid.survey.decisions.log import LOCK_FILE, LOG_FILE, log_bytes, read_log, read_outlines
from polymerid.survey.decisions.outlines import (
    ADD,
    JOIN,
    LEAVE_OUT,
    SPLIT,
    Outline,
    maps_like,
)
from polymerid.survey.map_pictures import read_pictures, save_pictures
from polymerid.survey.results import Results, open_results
from polymerid.survey.store_writer import model_digest
from polymerid.threads import one_blas_thread


class MapFileError(InputError):
    """The map's file is not at hand."""


def open_map(
    results: Results | str | PathLike[str], name: str, model: ModelSource = None
) -> OpenMap:
    """Open a map of some results, to look at its pixels, mend its particles or choose its picture.

    Args:
        results: Results, or their folder.
        name: The map's, as in filters.csv.
        model: The one that made the results, if they cannot say where it is.
    """
    results = results if isinstance(results, Results) else open_results(Path(results))
    return OpenMap(results, name, model)


class OpenMap(ExitStack):
    """Its file and its model are opened when they are first needed. Closing it closes the file.

    A point is (x, y) in pixels, from the outer corner of the first pixel. Each edit is saved into
    the log at once, with any `reviewer` and `note`.

    Attributes:
        results: With all edits so far. The folder's tables stay as they are until `count`.
    """

    def __init__(self, results: Results, name: str, model: ModelSource = None) -> None:
        super().__init__()
        self.results, self.name, self._given_model = results, name, model
        self._about = results.map_row(name)
        self._geometry, self._sums = (
            geometry_of(self._about),
            self._about[MAP_CHECKSUMS].to_numpy(float),
        )
        if np.isnan(self._sums).any():
            raise InputError(f"{name} was analysed by an earlier release. Identify it again first.")
        self._file: tuple[Path, Cube] | None = None

    # Looking

    def pixel(self, x: int, y: int) -> Answers:
        """One pixel as measured. `spectra` is its spectrum, and `table` the model's answer."""
        labels = self.results.labels(self.name)
        if not (0 <= x < labels.shape[1] and 0 <= y < labels.shape[0]):
            raise InputError(f"{self.name} has no pixel at {x}, {y}.")
        place = np.array([int(y) * labels.shape[1] + int(x)])
        if labels.flat[place] == GAP:
            raise InputError(f"The pixel at {x}, {y} is not a measured part of the filter.")
        cube = self._opened()[1]
        return _answer(cube.wavenumbers, drawing.spectrum_of(cube, place), self._model)

    def picture(self, what: str | float) -> Picture:
        """That of "total", "photograph", or the band at a wavenumber."""
        if what == "total":
            total = self.results.total_absorbance(self.name)
            assert total, "A run that keeps a map's checksums keeps its picture."
            return total
        if what == "photograph":
            saved = read_pictures(self.results.folder, self._about).photograph
            return saved or self._photograph_in_file()
        try:
            wavenumber = float(what)
        except ValueError:
            raise InputError(f"{what!r} is not 'total', 'photograph' or a wavenumber.") from None
        return pictures.band_picture(self._opened()[1], wavenumber)

    def show_in_figure(self, what: str | float | None) -> None:
        """Put a `picture` under the outlines in the map's figure and in report.html, or none."""
        saved = read_pictures(self.results.folder, self._about)
        chosen = None if what is None else self.picture(what)
        save_pictures(self.results.folder, self._about, saved._replace(in_figure=chosen))

    def set_photograph(
        self, file: str | PathLike[str] | IO[bytes], on_photograph: ArrayLike, on_map: ArrayLike
    ) -> None:
        """Keep a photograph, aligned by two or three points that are known on both."""
        with ExitStack() as stack:
            if isinstance(file, str | PathLike):
                file = stack.enter_context(Path(file).expanduser().open("rb"))
            image = pictures.open_photograph(file, getattr(file, "name", "The file"))
        pixel_size = self._geometry.pixel_size or (1, 1)
        placement = pictures.placement_by_marks(image.size, on_photograph, on_map, pixel_size)
        aligned = pictures.photograph(image, placement)
        saved = read_pictures(self.results.folder, self._about)._replace(photograph=aligned)
        if saved.in_figure and saved.in_figure.title == aligned.title:
            saved = saved._replace(in_figure=aligned)
        save_pictures(self.results.folder, self._about, saved)

    # Mending

    def add(self, outline: ArrayLike, reviewer: str = "", note: str = "") -> str:
        """Add the particle within a polygon or a mask, and give its id. The model names it."""
        pixels = self._within(outline)
        return self._draw(ADD, [pixels], self._spectra_in_file([pixels]), reviewer, note)[0]

    def join(self, ids: Iterable[str], reviewer: str = "", note: str = "") -> str:
        """Make one particle of several, and give its id."""
        ids = list(dict.fromkeys([ids] if isinstance(ids, str) else ids))
        if len(ids) < 2:
            raise InputError("Choose two or more particles to join.")
        pixels = np.sort(np.concatenate([self._pixels_of(particle) for particle in ids]))
        return self._draw(JOIN, [pixels], [self._stored_spectrum(ids)], reviewer, note)[0]

    def split(self, id: str, line: ArrayLike, reviewer: str = "", note: str = "") -> list[str]:
        """Cut a particle along the straight line through two points, and give the parts' ids."""
        parts = drawing.sides_of(line, self._pixels_of(id), self._geometry.columns)
        if not all(map(len, parts)):
            raise InputError(f"The line does not cross {id}.")
        try:
            spectra = self._spectra_in_file(parts)
        except MapFileError:
            spectra = [self._stored_spectrum([id])] * len(parts)
        return self._draw(SPLIT, parts, spectra, reviewer, note)

    def leave_out(self, outline: ArrayLike, reviewer: str = "", note: str = "") -> None:
        """Count nothing within a polygon or a mask, and take its area off that of the filter."""
        self._save([Outline(action=LEAVE_OUT, runs=as_runs(self._within(outline)))], reviewer, note)

    def undo(self, step: int | None = None, reviewer: str = "") -> None:
        """As `Results.undone`."""
        self.results = self.results.undone(step, reviewer)

    def _within(self, outline: ArrayLike) -> np.ndarray:
        labels = self.results.labels(self.name)
        pixels = drawing.enclosed(outline, labels.shape)
        pixels = pixels[labels.flat[pixels] != GAP]
        if not len(pixels):
            raise InputError(f"The outline holds no measured pixel of {self.name}.")
        return pixels

    def _pixels_of(self, particle: str) -> np.ndarray:
        name, _, number = particle.rpartition("#")
        is_here = name == self.name and number.isdecimal() and int(number) > 0
        pixels = np.flatnonzero(is_here and self.results.labels(name) == int(number))
        if not len(pixels):
            raise InputError(f"{self.name} has no particle {particle!r}.")
        return pixels

    def _spectra_in_file(self, parts: Sequence[np.ndarray]) -> list[tuple[np.ndarray, np.ndarray]]:
        cube = self._opened()[1]
        around = drawing.surroundings(np.concatenate(parts), self.results.labels(self.name))
        return [(cube.wavenumbers, drawing.spectrum_of(cube, part, around)) for part in parts]

    def _stored_spectrum(self, ids: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """The mean of these particles' spectra, weighted by their areas."""
        rows = self.results.found[self.results.found["id"].isin(ids)]
        spectra = self.results.spectra(rows)
        mean = np.average(spectra.absorbance, 0, rows["pixels"].to_numpy(float))
        return spectra.wavenumbers, mean.astype(np.float32)

    def _draw(
        self,
        action: str,
        parts: Sequence[np.ndarray],
        spectra: Sequence[tuple[np.ndarray, np.ndarray]],
        reviewer: str,
        note: str,
    ) -> list[str]:
        entries = [
            Outline(action=action, runs=as_runs(pixels), wavenumbers=axis, absorbance=values)
            for pixels, (axis, values) in zip(parts, spectra, strict=True)
        ]
        self._save(_answered(entries, self._model), reviewer, note)
        labels = self.results.labels(self.name)
        return [f"{self.name}#{labels.flat[pixels[0]]}" for pixels in parts]

    def _save(self, entries: Sequence[Outline], reviewer: str, note: str) -> None:
        survey = self.results.survey
        counted = survey.particles.maps[survey.samples.map_places["counted"]]
        if self.name not in counted["map"].to_numpy():
            raise InputError(f"{self.name} is a copy, and is not counted. Mend its original.")
        said = {"map": self.name, "map_sums": self._sums, "reviewer": reviewer, "note": note}
        said["is_alone"] = len(maps_like(self._sums, counted)) == 1
        self.results.run.require_current()
        corrections = self.results.corrections.edited([entry._replace(**said) for entry in entries])
        self.results = self.results.with_corrections(corrections)

    # The file and the model

    def _opened(self) -> tuple[Path, Cube]:
        """The map's file, if it still holds the map that was analysed."""
        try:
            self._file = self._file or self._find_file()
            if not is_same(self._sums, map_checksums(self._file[1])):
                raise InputError("it has changed since it was identified")
        except (InputError, OSError) as error:
            self._file = None
            self.close()
            raise MapFileError(
                f"This needs {self._about['file']}, but {cause_of(error)}."
            ) from None
        return self._file

    def _find_file(self) -> tuple[Path, Cube]:
        listing = self.enter_context(Listing(self.results.survey.samples.sheets.inputs))
        options = self.results.arguments.get("options") or ReadOptions()
        for source in listing.sources:
            if source.file == self._about["file"]:
                for cube in self.enter_context(opened_maps(listing, source, options)):
                    if cube.geometry[:3] == self._geometry[:3]:
                        return Path(source.path), cube
                raise InputError("it has changed since it was identified")
        raise InputError(f"it is no longer in {listing.name}")

    def _photograph_in_file(self) -> Picture:
        found = read_photograph(self._opened()[0], self._geometry)
        if not found:
            raise InputError(f"{self._about['file']} holds no photograph. Give one of your own.")
        image, corners = found
        return pictures.photograph(image, pictures.placement_between(image.size, corners))

    @cached_property
    def _model(self) -> Model:
        given, arguments = self._given_model, self.results.arguments
        if given is None and not arguments:
            raise InputError(
                "These results were made in Python, from data that was in memory. "
                "Give their model to polymerid.open_map."
            )
        card, source = self.results.model, arguments["model"] if given is None else given
        model = load_model(source, card.method, threshold=card.threshold)
        if model_digest(model) != self.results.run.outliner:
            raise InputError(f"{card.name} is not the model that it was. Identify the map again.")
        return model


def answer_outlines_again(folder: Path, model: Model) -> None:
    """Let a new run's model name the particles that were drawn, from their spectra in the log."""
    with locked(folder / LOCK_FILE):
        path = folder / LOG_FILE
        if outlines := read_outlines(path):
            content = log_bytes(read_log(path), _answered(outlines, model))
            with atomic_path(path) as scratch:
                scratch.write_bytes(content)


def _answered(entries: Sequence[Outline], model: Model) -> list[Outline]:
    digest, answered = model_digest(model), list(entries)
    for place, entry in enumerate(entries):
        if entry.is_particle:
            answers = _answer(entry.wavenumbers, entry.absorbance, model)
            row = answers.table.assign(candidates=answers.references.tolist()).to_dict("records")[0]
            answered[place] = entry._replace(answer=json.dumps(row), model=digest)
    return answered


@one_blas_thread()
def _answer(wavenumbers: np.ndarray, absorbance: np.ndarray, model: Model) -> Answers:
    spectra = Spectra(wavenumbers, absorbance[None], np.array([""]))
    (answers,) = answer([spectra], replace(model, empty_filter=None))
    return answers
