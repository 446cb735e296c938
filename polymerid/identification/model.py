"""A trained model, and its file: a zip of model.json and .npy arrays, with no pickle."""

from __future__ import annotations

import json
import zipfile
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from polymerid.classes import UNKNOWN
from polymerid.datasets.names import SIMULATED
from polymerid.errors import InputError
from polymerid.identification.empty_filter import EmptyFilter, FilterSource
from polymerid.identification.matcher import Matcher, Matches
from polymerid.identification.mixtures import Mixtures
from polymerid.identification.teaching import TaughtMatcher
from polymerid.io import ReadOptions
from polymerid.models.grid import GRID
from polymerid.models.network.versions import METHOD_VERSION
from polymerid.spectra import Spectra, concatenate
from polymerid.storage.archives import (
    RefusalError,
    opened_archive,
    read_array,
    write_array,
    write_member,
)
from polymerid.storage.files import atomic_path

FORMAT = "polymerid-model"
# Raise this, or METHOD_VERSION, when an older release would misread a new file. Either way, go on
# reading the older versions, with the answers that they gave.
FORMAT_VERSION = 2  # Only a study's recipe or a taught model needs 2. Others are written as 1.
MAX_UNPACKED_BYTES = 4 * 2**30

_MANIFEST = "model.json"


class Library(NamedTuple):
    """What a model records of a library that it was trained on."""

    name: str
    checksum: str


@dataclass(frozen=True, eq=False)
class Model:
    """A fitted matcher, with the record of how it was made.

    Attributes:
        name: Its libraries in a word or two: "default", "simulated", "default+harbour".
        matcher: Holds the references and does the matching.
        libraries: What it was trained on.
        materials: For each class "plastic", "natural" or "unassigned".
        settings: The method, the seed and the release that trained it.
        quality: Its cross-validated scores; empty if they were not measured.
        chosen_threshold: The user's threshold, for one run. It is not saved.
        empty_filter: The user's empty filter, for one run. It is not saved.
    """

    name: str
    matcher: Matcher
    libraries: tuple[Library, ...]
    materials: Mapping[str, str]
    settings: Mapping[str, Any]
    quality: Mapping[str, float] = field(default_factory=dict)
    chosen_threshold: float | None = None
    empty_filter: EmptyFilter | None = None

    @property
    def threshold(self) -> float:
        """The least confidence at which a spectrum is named."""
        return self.matcher.threshold if self.chosen_threshold is None else self.chosen_threshold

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
            return self.matcher.description
        return f"{self.empty_filter.description} {self.matcher.description}"

    def on_filter(self, spectra: FilterSource | None, options: ReadOptions | None = None) -> Model:
        """The model for particles on a filter, given spectra of that filter with nothing on it."""
        if spectra is None:
            return self
        return replace(self, empty_filter=EmptyFilter(spectra, options))

    @property
    def changes(self) -> pd.DataFrame | None:
        """For a model that was taught: its answers before and after, counted."""
        return self.matcher.changes() if isinstance(self.matcher, TaughtMatcher) else None

    @cached_property
    def _mixtures(self) -> Mixtures:
        return Mixtures(self.matcher)

    def match(self, *parts: Spectra) -> tuple[Spectra, Matches]:
        """Identify spectra on any axes. Also returns them on GRID, minus any empty filter."""
        spectra = parts[0].on_axis(GRID) if len(parts) == 1 else concatenate(parts, GRID)
        if self.empty_filter:
            spectra, left = self.empty_filter.taken_off(spectra)
            parts = (spectra,)
        axis = self.matcher.axis
        on_axis = spectra if axis is GRID else concatenate(parts, axis)
        matches = self.matcher.match(on_axis, self.threshold)
        self._mixtures.resolve(spectra, matches, self.threshold)
        if self.empty_filter:
            self.empty_filter.mark_bare(matches, left, self.matcher)
        return spectra, matches

    def save(self, path: str | Path) -> None:
        """Write the model. Equal models give equal bytes."""
        arrays = {"wavenumbers": self.matcher.references.wavenumbers, **self.matcher.to_arrays()}
        if sum(array.nbytes for array in arrays.values()) > MAX_UNPACKED_BYTES:
            limit = MAX_UNPACKED_BYTES >> 30
            raise InputError(
                f"{path} would be over a model's limit of {limit} GB. Use fewer spectra."
            )
        manifest = {
            "format": FORMAT,
            "version": FORMAT_VERSION if {"recipe", "taught"} & arrays.keys() else 1,
            "name": self.name,
            "libraries": [library._asdict() for library in self.libraries],
            "materials": dict(self.materials),
            "settings": dict(self.settings),
            "quality": dict(self.quality),
        }
        path = Path(path).expanduser()
        with atomic_path(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
            write_member(archive, _MANIFEST, json.dumps(manifest, indent=2))
            for name, array in arrays.items():
                write_array(archive, name, array)


def read_model(path: str | Path, allow_steps: Collection[str] = ()) -> Model:
    """Open a model file. One that is damaged, or from a newer release, raises `InputError`."""
    remedy = "Copy it again, or make one with `polymerid train`."
    with opened_archive(Path(path), _MANIFEST, FORMAT, FORMAT_VERSION, remedy) as (archive, about):
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            limit = MAX_UNPACKED_BYTES >> 30
            raise RefusalError(f"{path} unpacks to over {limit} GB, a model's limit.")
        if broken := archive.testzip():
            raise ValueError(f"{broken} fails its checksum")
        names = [name.removesuffix(".npy") for name in archive.namelist() if name.endswith(".npy")]
        arrays = {name: read_array(archive, name) for name in names}
        if (version := int(arrays["version"])) > METHOD_VERSION:
            raise RefusalError(
                f"{path} is from a newer polymerid: its method has version {version}, and this "
                f"release reads up to {METHOD_VERSION}. Upgrade polymerid, or train it again."
            )
        try:
            kind = TaughtMatcher if "taught" in arrays else Matcher
            matcher = kind.from_arrays(arrays, allow_steps)
        except RefusalError as error:
            raise RefusalError(f"{path} {error}") from None
        materials = {str(name): about["materials"][name] for name in matcher.classes}
        if odd := set(materials.values()) - {"plastic", "natural", "unassigned"}:
            raise ValueError(f"{odd.pop()!r} is not a material")
        libraries = [Library(str(one["name"]), str(one["checksum"])) for one in about["libraries"]]
        settings, quality = dict(about["settings"]), dict(about["quality"])
        return Model(str(about["name"]), matcher, tuple(libraries), materials, settings, quality)
