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
    describes_samples,
    name_key,
    read_sample_sheet,
)
from polymerid.io import iter_spectra

RESULT_FILES = (
    *("identifications.csv", "counts.csv", "totals.csv", "maps.csv", "refused.csv"),
    "report.html",
)
# How each of those starts, even once a spreadsheet has saved it again.
_RESULT_START = re.compile(
    rb"\W*(id|sample|file)\b[^\n]*\bmodel(\W+method)?\W*\n"
    rb"|<!doctype html>.*<title>Polymer identification<",
    re.S,
)
_TABLE = r"\.(csv|tsv|txt|xlsx)"
_SHEET_NAME = re.compile(rf"(samples|sample[\W_]?(sheet|list|info|metadata)){_TABLE}", re.I)
_SHEETLIKE_NAME = re.compile(
    rf"(?![.~]).*(samples|sample[\W_]?(list|info)|sheet|metadata).*{_TABLE}", re.I
)
_MAX_SHEET_BYTES = 5_000_000


class Layout:
    """A look at the paths of one run, before any spectrum is read.

    Attributes:
        paths: The files, folders and zips that were named.
        name: That of the one path, or of the parent of several. Folders are named from there.
        wrapper: The folder around all of a zip's content, as in "survey/", which is no sample.
        sheet: The sample sheet, given or found at the top; else an empty one.
        other_sheets: The files named as sample sheets that were passed over.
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
        self.name, self.wrapper = _as_text(base.name if base.is_dir() else base.stem), ""
        self.exclude, self.empty = given + results, list[str]()
        self._sheetlike: list[Path] = []
        self.folder_names = {name_key(_as_text(path.name)) for path in base.parent.glob("*/")}
        for root in filter(Path.is_dir, absolute):
            self._look_through(root, base, out)

        at_top = sorted(base.iterdir()) if absolute == [base] and base.is_dir() else self.paths
        found = [path for path in at_top if _is_sheet(path)]
        self.exclude += found
        self.sheet = _the_sheet(given or found)
        used = {path.resolve() for path in given or found}
        self.other_sheets = [
            _as_text(path.relative_to(base).as_posix())
            for path in sorted(self._sheetlike)
            if path.resolve() not in used and _is_sheet(path)
        ]
        if base.suffix.lower() == ".zip" and base.is_file():
            # The reader reports a zip that is damaged or encrypted.
            with suppress(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
                self._look_inside(base)

    def _look_through(self, root: Path, base: Path, out: Path | None) -> None:
        for place, folders, files in os.walk(root):
            folder = Path(place)
            folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
            self.folder_names.add(name_key(_as_text(folder.name)))
            self.exclude += filter(_is_result, (folder / n for n in RESULT_FILES if n in files))
            self._sheetlike += [folder / name for name in files if _SHEET_NAME.fullmatch(name)]
            is_empty = not folders and all(name.startswith(".") for name in files)
            if is_empty and folder != base and not (out and folder.resolve() == out.resolve()):
                self.empty.append(_as_text(folder.relative_to(base).as_posix()))

    def _look_inside(self, path: Path) -> None:
        with zipfile.ZipFile(path) as archive, tempfile.TemporaryDirectory() as scratch:
            members = {
                PurePosixPath(member.filename.replace("\\", "/")): member
                for member in archive.infolist()
                if not re.search(r"(^|/)(\.[^/]|__MACOSX)", member.filename)
            }
            filled = {parent for name in members for parent in name.parents}
            tops = {PurePosixPath(*name.parts[:1]) for name in members}
            top = tops.pop() if len(tops) == 1 and tops <= filled else PurePosixPath()
            if top.name:
                self.name, self.wrapper = top.name, f"{top}/"
            self.folder_names |= {name_key(folder.name) for folder in filled}
            empty = (name for name, it in members.items() if it.is_dir() and name not in filled)
            self.empty += [str(name.relative_to(top)) for name in empty]
            sheets = [
                Path(archive.extract(member, scratch))
                for name, member in members.items()
                if name.parent == top
                and _SHEETLIKE_NAME.fullmatch(name.name)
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
    inputs = {path.resolve() for path in paths + sheets}
    for path in filter(Path.is_file, results):
        # The table and the report are what --out asks for. The other names could be anyone's.
        is_asked_for = path.name in (RESULT_FILES[0], RESULT_FILES[-1])
        is_safe = _is_result(path) or (is_asked_for and inputs.isdisjoint(path.resolve().parents))
        if path.resolve() in inputs or not is_safe:
            raise InputError(
                f"{path} would be overwritten by the results. Move it, or change --out."
            )


def _is_result(path: Path) -> bool:
    """Whether an earlier run wrote this file."""
    with suppress(OSError), path.open("rb") as file:
        return bool(_RESULT_START.match(file.read(500)))
    return False


def _is_sheet(path: Path) -> bool:
    """A file plainly named as the sheet is one even if faulty, so that its fault gets told."""
    if not (_SHEETLIKE_NAME.fullmatch(path.name) and path.is_file()):
        return False
    if path.stat().st_size >= _MAX_SHEET_BYTES:
        return False
    if describes_samples(path):
        return True
    spectra = iter_spectra(path, on_failure=lambda _: None)
    return bool(_SHEET_NAME.fullmatch(path.name)) and not list(spectra)


def _as_text(name: str) -> str:
    """A name as the reader spells it, with escapes for bytes in another encoding."""
    return os.fsencode(name).decode(errors="backslashreplace")


def _the_sheet(paths: list[Path]) -> SampleSheet:
    if len(paths) > 1:
        first, second = paths[0].name, paths[1].name
        raise InputError(f"Both {first} and {second} are sample sheets: choose with --samples.")
    return read_sample_sheet(paths[0]) if paths else SampleSheet()
