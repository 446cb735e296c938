"""Which sample each spectrum belongs to: by its subfolder, or as the sample sheet says."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from pathlib import PurePosixPath

import numpy as np

from polymerid.identification.layout import Layout
from polymerid.identification.sample_sheet import Sample, is_blank_name, name_key
from polymerid.io.names import some_of
from polymerid.spectra import Spectra


class Survey:
    """The samples of one run."""

    def __init__(self, layout: Layout) -> None:
        self.layout, self._sheet, self._top = layout, layout.sheet, layout.name
        self._listed = {name_key(name): name for name in self._sheet.samples}
        self._folders: defaultdict[str, set[str]] = defaultdict(set)
        self._is_grouped: dict[str, bool] = {}
        self._loose_blanks: set[str] = set()

    def samples_of(self, spectra: Spectra) -> list[str]:
        """The name of each spectrum's sample. The spectra must have been read from files."""
        files = [origin.file for origin in np.asarray(spectra.origins)]
        places = {file: self._place(file) for file in set(files)}
        by_file = {file: self._sample_at(*place) or place[1] for file, place in places.items()}
        groups = spectra.ids if spectra.groups is None else spectra.groups
        self._note_grouped(files, groups)
        members = self._sheet.members
        samples = [
            (members and members.get(name_key(spectrum)))
            or by_file[file]
            or (self._listed and self._listed_prefix(group))
            or (self._is_grouped[file] and group)
            or self._top
            for spectrum, group, file in zip(spectra.ids, groups, files, strict=True)
        ]
        if not is_blank_name(self._top):
            loose = {file for file, it in zip(files, samples, strict=True) if it == self._top}
            self._loose_blanks.update(filter(is_blank_name, loose))
        return samples

    def samples(
        self, with_particles: Collection[str], with_maps: Collection[str], refused: Iterable[str]
    ) -> tuple[list[Sample], list[str]]:
        """The samples to count, blanks last, and notes on whatever did not match the sheet.

        A sample or blank with an empty folder held no particles, and counts as zero. `refused` are
        the files that could not be used.
        """
        listed, notes = self._sheet.samples, list(self._sheet.notes)
        empty = {self._sample_at("", folder) or folder for folder in self.layout.empty}
        present = {*with_particles, *empty.difference(with_maps)}
        unlisted = sorted(present - set(listed), key=_natural_order)
        absent = [name for name in listed if name not in present and name not in with_maps]
        if listed and unlisted:
            notes.append(f"Not in the sample sheet, so with no concentration: {some_of(unlisted)}.")
        # Misspelt, unreadable or left out of this run is not the same as free of particles.
        has_files = {*map(name_key, self._sheet.members.values()), *self.layout.folder_names}
        has_files |= {name_key(self._sample_at(*self._place(file)) or "") for file in refused}
        if absent and (unlisted or has_files & set(map(name_key, absent))):
            notes.append(f"In the sample sheet, but not found and not counted: {some_of(absent)}.")
        elif absent:
            notes.append(f"In the sample sheet with no spectra, counted as 0: {some_of(absent)}.")
            present.update(absent)
        samples = [sample for name, sample in listed.items() if name in present]
        samples += [Sample(name, is_blank_name(name)) for name in unlisted]
        return sorted(samples, key=lambda sample: sample.blank), notes + self._doubts()

    def _doubts(self) -> list[str]:
        """Notes on a layout that may not have been read as it was meant."""
        notes = [
            f"The sample {name} takes in several folders: {some_of(sorted(folders))}."
            for name, folders in self._folders.items()
            if len(folders) > 1
        ]
        if sheets := self.layout.other_sheets:
            notes.append(f"Sample sheets not used: {some_of(sheets)}. Give one with --samples.")
        if loose := sorted(self._loose_blanks):
            notes.append(
                f"Counted in the sample {self._top}, though named as blanks: {some_of(loose)}. "
                "Put blanks in a subfolder, or list them in a sample sheet."
            )
        return notes

    def _place(self, file: str) -> tuple[str, str]:
        """A file's path and folder, as they would be had its zip been unpacked."""
        file = file.removeprefix(self.layout.wrapper)
        return file, file.rpartition("/")[0]

    def _note_grouped(self, files: list[str], groups: np.ndarray) -> None:
        """A table's column 'sample' groups its spectra if a value repeats; else it names them."""
        repeating = {
            file for (file, _), n in Counter(zip(files, groups, strict=True)).items() if n > 1
        }
        for file in set(files):
            self._is_grouped.setdefault(file, file in repeating)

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
