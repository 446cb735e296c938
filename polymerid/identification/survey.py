"""Which sample each spectrum belongs to: by its subfolder, or as the sample sheet says."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection
from pathlib import PurePosixPath

from polymerid.identification.layout import Layout
from polymerid.identification.sample_sheet import (
    Sample,
    is_blank_name,
    name_key,
)
from polymerid.io.names import some_of
from polymerid.spectra import Origin, Spectra


class Survey:
    """The samples of one run."""

    def __init__(self, layout: Layout) -> None:
        self.layout, self._sheet, self._top = layout, layout.sheet, layout.name
        self._listed = {name_key(name): name for name in self._sheet.samples}
        self._folders: defaultdict[str, set[str]] = defaultdict(set)

    def samples_of(self, spectra: Spectra) -> list[str]:
        """The name of each spectrum's sample."""
        origins = [Origin("")] * len(spectra) if spectra.origins is None else spectra.origins
        places = [(origin.file, origin.folder) for origin in origins]
        by_place = {place: self._sample_at(*place) for place in set(places)}
        if not self._listed:
            return [by_place[place] or place[1] or self._top for place in places]
        # A table's own column of samples counts where the sheet lists them.
        groups = spectra.ids if spectra.groups is None else spectra.groups
        return [
            self._sheet.members.get(name_key(spectrum))
            or by_place[file, folder]
            or folder
            or self._listed_prefix(group)
            or self._top
            for spectrum, group, (file, folder) in zip(spectra.ids, groups, places, strict=True)
        ]

    def samples(
        self, with_particles: Collection[str], with_maps: Collection[str]
    ) -> tuple[list[Sample], list[str]]:
        """The samples to count, blanks last, and notes on whatever did not match the sheet.

        A sample or blank with an empty folder held no particles, and counts as zero.
        """
        listed, notes = self._sheet.samples, list(self._sheet.notes)
        empty = {self._sample_at("", folder) or folder for folder in self.layout.empty} - {
            *with_maps
        }
        present = {*with_particles, *empty}
        unlisted = sorted(present - set(listed), key=_natural_order)
        absent = [name for name in listed if name not in present and name not in with_maps]
        if listed and unlisted:
            notes.append(f"Not in the sample sheet, so with no concentration: {some_of(unlisted)}.")
        # Misspelt, unreadable or left out of this run is not the same as free of particles.
        has_files = {*map(name_key, self._sheet.members.values()), *self.layout.folder_names}
        if absent and (unlisted or has_files & set(map(name_key, absent))):
            notes.append(f"In the sample sheet, but not found and not counted: {some_of(absent)}.")
        elif absent:
            notes.append(f"In the sample sheet with no spectra, counted as 0: {some_of(absent)}.")
            present.update(absent)
        notes += [
            f"The sample {name} takes in several folders: {some_of(sorted(folders))}."
            for name, folders in self._folders.items()
            if len(folders) > 1
        ]
        samples = [sample for name, sample in listed.items() if name in present]
        samples += [Sample(name, is_blank_name(name)) for name in unlisted]
        return sorted(samples, key=lambda sample: sample.blank), notes

    def _sample_at(self, file: str, folder: str) -> str | None:
        """The listed sample of a file: by its own name, else by the nearest folder around it."""
        if not self._listed:
            return None
        path, members = PurePosixPath(name_key(file)), self._sheet.members
        whole = PurePosixPath(name_key(self._top), path)
        for name in (str(path), str(whole), path.name, str(path.parent / path.stem), path.stem):
            if file and name in members:
                return members[name]
        inner = PurePosixPath(name_key(folder))
        for around in (inner, *inner.parents)[:-1]:
            for name in (str(around), around.name):
                if sample := members.get(name):
                    return sample
                if sample := self._listed.get(name):
                    self._folders[sample].add(str(around))
                    return sample
        if folder:
            return None
        return self._listed.get(name_key(self._top)) or self._listed_prefix(file)

    def _listed_prefix(self, name: str) -> str | None:
        """The sample that a name such as "river_017.spa" starts with."""
        key = name_key(name)
        starts = (key[: gap.start()] for gap in reversed(list(re.finditer(r"[\W_]|$", key))))
        return next((self._listed[start] for start in starts if start in self._listed), None)


def _natural_order(name: str) -> list[str]:
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name.lower())]
