"""A trained classifier, with the record of how it was made and the user's choices for a run."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from polymerid.classes import UNKNOWN
from polymerid.datasets.names import SIMULATED
from polymerid.identification.card import Library
from polymerid.identification.empty_filter import EmptyFilter, FilterSource
from polymerid.identification.mixtures import Mixtures
from polymerid.identification.model_file import opened_model_file, write_model_file
from polymerid.io import ReadOptions
from polymerid.models.base import ReferenceClassifier
from polymerid.models.matches import Matches
from polymerid.models.teaching import TaughtClassifier
from polymerid.spectra import Spectra, concatenate
from polymerid.techniques import Technique


@dataclass(frozen=True, eq=False)
class Model:
    """What `train` and `load_model` return.

    Attributes:
        name: Its libraries in a word or two: "default", "simulated", "default+harbour".
        classifier: A fitted scikit-learn classifier, which holds the references.
        libraries: What it was trained on.
        materials: For each class "plastic", "natural" or "unassigned".
        settings: The method, the seed and the release that trained it.
        quality: Its cross-validated scores; empty if they were not measured.
        chosen_threshold: The user's threshold, for one run. It is not saved.
        empty_filter: The user's empty filter, for one run. It is not saved.
    """

    name: str
    classifier: ReferenceClassifier
    libraries: tuple[Library, ...]
    materials: Mapping[str, str]
    settings: Mapping[str, Any]
    quality: Mapping[str, float] = field(default_factory=dict)
    chosen_threshold: float | None = None
    empty_filter: EmptyFilter | None = None

    @property
    def technique(self) -> Technique:
        return self.classifier.technique

    @property
    def threshold(self) -> float:
        """The least confidence at which a spectrum is named."""
        return self.classifier.threshold if self.chosen_threshold is None else self.chosen_threshold

    @property
    def is_simulated(self) -> bool:
        return any(library.name == SIMULATED for library in self.libraries)

    @property
    def material_of(self) -> dict[str, str]:
        """The material of every answer that the model can give, `unknown` included."""
        return {**self.materials, UNKNOWN: UNKNOWN}

    @property
    def description(self) -> str:
        """For a paper's methods."""
        if not self.empty_filter:
            return self.classifier.description
        return f"{self.empty_filter.description} {self.classifier.description}"

    @property
    def untaught(self) -> ReferenceClassifier:
        """The classifier as it was before any teaching."""
        classifier = self.classifier
        return classifier.base if isinstance(classifier, TaughtClassifier) else classifier

    @property
    def changes(self) -> pd.DataFrame | None:
        """For a model that was taught: its answers before and after, counted."""
        return self.classifier.changes() if isinstance(self.classifier, TaughtClassifier) else None

    def on_filter(self, spectra: FilterSource | None, options: ReadOptions | None = None) -> Model:
        """The model for particles on a filter, given spectra of that filter with nothing on it."""
        if spectra is None:
            return self
        return replace(self, empty_filter=EmptyFilter(spectra, self.technique, options))

    @cached_property
    def _mixtures(self) -> Mixtures:
        return Mixtures(self.classifier)

    def match(self, *parts: Spectra) -> tuple[Spectra, Matches]:
        """Identify spectra on any axes. Also returns them on the grid, minus any empty filter."""
        grid, own_axis = self.technique.grid.wavenumbers, self.classifier.own_axis
        spectra = parts[0].on_axis(grid) if len(parts) == 1 else concatenate(parts, grid)
        if self.empty_filter:
            spectra, left = self.empty_filter.taken_off(spectra)
            parts = (spectra,)
        given = spectra if own_axis is None else concatenate(parts, own_axis)
        matches = self.classifier.match(given, self.threshold)
        self._mixtures.resolve(spectra, matches, self.threshold)
        if self.empty_filter:
            self.empty_filter.mark_empty(matches, left, self.classifier)
        return spectra, matches

    def save(self, path: str | Path) -> None:
        """Write the model. Equal models give equal bytes."""
        record = {
            "name": self.name,
            "libraries": [library._asdict() for library in self.libraries],
            "materials": dict(self.materials),
            "settings": dict(self.settings),
            "quality": dict(self.quality),
        }
        write_model_file(Path(path).expanduser(), record, self.classifier)


def read_model(path: str | Path, allow_steps: Collection[str] = ()) -> Model:
    """Open a model file. One that is damaged, or from a newer release, raises `InputError`."""
    with opened_model_file(Path(path), allow_steps) as (record, classifier):
        materials = {
            name: record["materials"][name] for name in classifier.search_.classes.tolist()
        }
        if odd := set(materials.values()) - {"plastic", "natural", "unassigned"}:
            raise ValueError(f"{odd.pop()!r} is not a material")
        libraries = [Library(str(one["name"]), str(one["checksum"])) for one in record["libraries"]]
        settings, quality = dict(record["settings"]), dict(record["quality"])
        return Model(
            str(record["name"]), classifier, tuple(libraries), materials, settings, quality
        )
