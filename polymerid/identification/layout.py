"""What lies among a laboratory's files besides spectra: its sheet, empty folders, old results."""

from __future__ import annotations

import os
import re
import tempfile
import zipfile
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from polymerid.errors import InputError
from polymerid.identification.sample_sheet import (
    SampleSheet,
    is_sample_sheet,
    name_key,
    read_sample_sheet,
)

RESULT_FILES = (
    *("identifications.csv", "counts.csv", "totals.csv", "maps.csv", "refused.csv"),
    "report.html",
)
_SHEET_NAME = re.compile(r"(?![.~]).*(samples|sheet|metadata).*\.(csv|tsv|txt|xlsx)", re.I)
_MAX_SHEET_BYTES = 5_000_000


class Layout:
    """A look at the paths of one run, before any spectrum is read.

    Attributes:
        paths: The files, folders and zips that were named.
        name: That of the one path, or of the parent of several. Folders are named from there.
        sheet: The sample sheet, given or found at the top; else an empty one.
        exclude: The sheets, and the results of any run.
        empty: The folders with nothing in them, of which the reader has nothing to say.
        folder_names: Of every folder among or beside the paths, by `name_key`.
    """

    def __init__(
        self,
        paths: str | Path | Sequence[str | Path],
        sheet: str | Path | None = None,
        out: Path | None = None,
    ) -> None:
        named = [paths] if isinstance(paths, str | Path) else paths
        self.paths = [Path(path).expanduser() for path in named]
        given = [Path(sheet).expanduser()] if sheet else []
        results = [out / name for name in RESULT_FILES] if out else []
        _check(self.paths, given, results)

        absolute = [Path(os.path.normpath(path.absolute())) for path in self.paths]
        base = Path(os.path.commonpath(absolute))
        self.name = base.name if base.is_dir() else base.stem
        self.exclude, self.empty = given + results, list[str]()
        self.folder_names = {name_key(path.name) for path in base.parent.glob("*/")}
        for root in filter(Path.is_dir, absolute):
            self._look_through(root, base, out)

        at_top = sorted(base.iterdir()) if absolute == [base] and base.is_dir() else self.paths
        found = [path for path in at_top if _is_sheet(path)]
        self.exclude += found
        self.sheet = _the_sheet(given or found)
        if base.suffix.lower() == ".zip" and base.is_file():
            # The reader reports a zip that is damaged or encrypted.
            with suppress(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
                self._look_inside(base)

    def _look_through(self, root: Path, base: Path, out: Path | None) -> None:
        for place, folders, files in os.walk(root):
            folder = Path(place)
            folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
            self.folder_names.add(name_key(folder.name))
            if RESULT_FILES[0] in files:
                self.exclude += [folder / name for name in RESULT_FILES]
            is_empty = not folders and all(name.startswith(".") for name in files)
            if is_empty and folder != base and not (out and folder.resolve() == out.resolve()):
                self.empty.append(folder.relative_to(base).as_posix())

    def _look_inside(self, path: Path) -> None:
        with zipfile.ZipFile(path) as archive, tempfile.TemporaryDirectory() as scratch:
            members = {PurePosixPath(member.filename): member for member in archive.infolist()}
            filled = {parent for name in members for parent in name.parents}
            self.folder_names |= {name_key(folder.name) for folder in filled}
            self.empty += [str(n) for n, m in members.items() if m.is_dir() and n not in filled]
            sheets = [
                Path(archive.extract(member, scratch))
                for name, member in members.items()
                if len(name.parts) <= 2  # Zipping a folder puts it around everything.
                and _SHEET_NAME.fullmatch(name.name)
                and member.file_size < _MAX_SHEET_BYTES
            ]
            if not self.sheet.samples:
                self.sheet = _the_sheet([sheet for sheet in sheets if _is_sheet(sheet)])


def _check(paths: list[Path], sheets: list[Path], results: list[Path]) -> None:
    if not paths:
        raise InputError("Name at least one file or folder of spectra.")
    if missing := [path for path in paths if not path.exists()]:
        raise InputError(f"{missing[0]}: there is no such file or folder.")
    if results and results[0].parent.is_file():
        raise InputError(f"{results[0].parent} is a file. Name a folder for the results.")
    if clash := {path.resolve() for path in results} & {path.resolve() for path in paths + sheets}:
        raise InputError(f"{clash.pop()} would be overwritten by the results: change --out.")


def _is_sheet(path: Path) -> bool:
    is_named_so = bool(_SHEET_NAME.fullmatch(path.name)) and path.is_file()
    return is_named_so and path.stat().st_size < _MAX_SHEET_BYTES and is_sample_sheet(path)


def _the_sheet(paths: list[Path]) -> SampleSheet:
    if len(paths) > 1:
        first, second = paths[0].name, paths[1].name
        raise InputError(f"Both {first} and {second} are sample sheets: choose with --samples.")
    return read_sample_sheet(paths[0]) if paths else SampleSheet()
