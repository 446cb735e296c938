"""Which sample each spectrum belongs to: by its subfolder, or as the sample sheet says."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path, PurePosixPath

from polymerid.errors import InputError
from polymerid.identification.sample_sheet import (
    Sample,
    SampleSheet,
    is_blank_name,
    is_sample_sheet,
    name_key,
    read_sample_sheet,
)
from polymerid.io.names import some_of
from polymerid.spectra import Origin, Spectra

RESULT_FILES = (
    *("identifications.csv", "counts.csv", "totals.csv", "maps.csv", "refused.csv"),
    "report.html",
)
_SHEET_NAME = re.compile(r"(?![.~]).*(samples|sheet|metadata).*\.(csv|tsv|txt|xlsx)", re.I)
_MAX_SHEET_BYTES = 5_000_000


class Survey:
    """The files of one run, and their samples.

    Attributes:
        paths: The files, folders and zips that were named.
        exclude: What lies among them but holds no spectra: the sheet, and results of any run.
    """

    def __init__(
        self,
        paths: str | Path | Sequence[str | Path],
        sheet: str | Path | None = None,
        out: Path | None = None,
    ) -> None:
        self.paths = [Path(paths)] if isinstance(paths, str | Path) else list(map(Path, paths))
        self.paths = [path.expanduser() for path in self.paths]
        if not self.paths:
            raise InputError("Name at least one file or folder of spectra.")
        if missing := [path for path in self.paths if not path.exists()]:
            raise InputError(f"{missing[0]}: there is no such file or folder.")
        sheets = [Path(sheet)] if sheet else []
        found = [path for path in self._sheet_candidates() if is_sample_sheet(path)]
        if not sheets and len(found) > 1:
            raise InputError(f"Both {found[0]} and {found[1]} are sample sheets: use --samples.")
        self.sheet_path = next(iter(sheets + found), None)
        self._sheet = read_sample_sheet(self.sheet_path) if self.sheet_path else SampleSheet()
        self._listed = {name_key(name): name for name in self._sheet.samples}
        absolute = [Path(os.path.normpath(path.absolute())) for path in self.paths]
        # As the reader does, name folders from the one path given, or from the parent of several.
        base = Path(os.path.commonpath(absolute))
        self._top = base.name if base.is_dir() else base.stem
        self._folders: defaultdict[str, set[str]] = defaultdict(set)

        results = [out / name for name in RESULT_FILES] if out else []
        if clash := {p.resolve() for p in results} & {p.resolve() for p in self.paths + sheets}:
            raise InputError(f"{clash.pop()} would be overwritten by the results: change --out.")
        self.exclude = sheets + found + results
        self._empty: list[str] = []
        for root in filter(Path.is_dir, absolute):
            self._look_through(root, base, out)

    def samples_of(self, spectra: Spectra) -> list[str]:
        """The name of each spectrum's sample."""
        origins = [Origin("")] * len(spectra) if spectra.origins is None else spectra.origins
        places = [(origin.file, origin.folder) for origin in origins]
        by_place = {place: self._sample_at(*place) for place in set(places)}
        if not self._listed:
            return [by_place[place] or place[1] or self._top for place in places]
        return [
            self._sheet.members.get(name_key(spectrum))
            or by_place[file, folder]
            or folder
            or self._listed_prefix(spectrum)
            or self._listed.get(name_key(self._top), self._top)
            for spectrum, (file, folder) in zip(spectra.ids, places, strict=True)
        ]

    def samples(
        self, with_particles: Collection[str], with_maps: Collection[str]
    ) -> tuple[list[Sample], list[str]]:
        """The samples to count, blanks last, and notes on whatever did not match the sheet.

        A sample or blank with an empty folder held no particles, and counts as zero.
        """
        listed, notes = self._sheet.samples, list(self._sheet.notes)
        empty = {self._sample_at("", folder) or folder for folder in self._empty} - {*with_maps}
        present = {*with_particles, *empty}
        unlisted = sorted(present - set(listed), key=_natural_order)
        absent = [name for name in listed if name not in present and name not in with_maps]
        if listed and unlisted:
            notes.append(f"Not in the sample sheet, so with no concentration: {some_of(unlisted)}.")
        if absent and unlisted:  # More likely misspelt than free of particles.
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
        return None if folder else self._listed_prefix(file)

    def _listed_prefix(self, name: str) -> str | None:
        """The sample that a name such as "river_017.spa" starts with."""
        key = name_key(name)
        starts = (key[: gap.start()] for gap in reversed(list(re.finditer(r"[\W_]|$", key))))
        return next((self._listed[start] for start in starts if start in self._listed), None)

    def _sheet_candidates(self) -> Iterator[Path]:
        folders = self.paths if len(self.paths) == 1 and self.paths[0].is_dir() else []
        for path in sorted(folders[0].iterdir()) if folders else self.paths:
            is_named = _SHEET_NAME.fullmatch(path.name) and path.is_file()
            if is_named and path.stat().st_size < _MAX_SHEET_BYTES:
                yield path

    def _look_through(self, root: Path, base: Path, out: Path | None) -> None:
        """Note earlier results, and the empty folders, which the reader has nothing to say of."""
        for place, folders, files in os.walk(root):
            folder = Path(place)
            folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
            if RESULT_FILES[0] in files:
                self.exclude += [folder / name for name in RESULT_FILES]
            is_empty = not folders and all(name.startswith(".") for name in files)
            if is_empty and folder != base and not (out and folder.resolve() == out.resolve()):
                self._empty.append(folder.relative_to(base).as_posix())


def _natural_order(name: str) -> list[str]:
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name.lower())]
