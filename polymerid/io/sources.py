"""Listing the files to read under what the user named: files, folders and zips."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

from polymerid.errors import InputError
from polymerid.io import limits
from polymerid.io.envi import DATA_SUFFIXES
from polymerid.io.model import Failure, Source, cause_of, damage_reported

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

# What lies around in a folder of spectra and is none: system files, documents, pictures, scripts.
_CLUTTER = re.compile(
    r"^(\.|~\$|__MACOSX$|thumbs\.db$|icon\r$)|^(read[ _]?me.*\.txt|.*[ _-](log|notes)\.txt)$"
    r"|^(read[ _]?me|licen[cs]e|notes?|(change)?log|(md5|sha\d+|check)sums?)(\.txt)?$"
    r"|\.(md|rst|pdf|docx?|odt|rtf|pptx?|html?|png|jpe?g|tiff?|bmp|gif|svg|json|ya?ml|toml|xml|ini"
    r"|model|log|bak|tmp|lnk|url|eps|cff|md5|sha256|py|r|rmd|qmd|rproj|m|sh|bat|ipynb)$",
    re.IGNORECASE,
)
_UNIX, _ENCRYPTED, _UTF8_NAMES = 3, 0x1, 0x800  # From the zip specification.


class Listing(ExitStack):
    """The files under `paths`, in a fixed order. Zips stay unpacked until it is closed.

    Attributes:
        sources: The files found.
        failures: The paths, folders and zips that could not be listed.
    """

    def __init__(self, paths: Paths, exclude: Paths = ()) -> None:
        super().__init__()
        self.sources: list[Source] = []
        self.failures: list[Failure] = []
        self._named = list(dict.fromkeys(_absolute(paths)))
        self._passed = {os.path.realpath(path) for path in _absolute(exclude)}
        self._unpacked = 0

    @property
    def name(self) -> str:
        return _printable(", ".join(map(str, self._named)))

    def __enter__(self) -> Listing:
        try:
            self._list_named()
        except BaseException:
            self.close()
            raise
        return self

    def _list_named(self) -> None:
        named = list(dict.fromkeys(map(_envi_header, self._named)))
        existing = [path.parent for path in named if path.exists()]
        base = os.path.commonpath(existing) if existing else ""
        for path in named:
            if not path.exists():
                self.failures.append(Failure(_printable(str(path)), "no such file or folder"))
                continue
            name = _printable(path.relative_to(base).as_posix())
            inside = "" if len(named) == 1 else f"{name}/"
            before = len(self.sources) + len(self.failures)
            if path.is_dir():
                self._passed.discard(os.path.realpath(path))
                self._add_folder(str(path), inside, depth=0)
            elif _is_zip(path.name):
                self._add_zip(str(path), name, inside, depth=0)
            elif not path.is_file():
                self.failures.append(Failure(name, "it is not a regular file"))
            elif os.path.realpath(path) not in self._passed:
                self.sources.append(Source(str(path), name, named=True))
            if path.is_dir() and len(self.sources) + len(self.failures) == before:
                self.failures.append(Failure(name, "there are no spectra in this folder"))

    def _add_folder(self, folder: str, prefix: str, depth: int) -> None:
        real = os.path.realpath(folder)
        if real in self._passed:
            return
        self._passed.add(real)  # A link can lead back here.
        try:
            with os.scandir(folder) as found:
                entries = sorted(found, key=lambda entry: entry.name)
        except OSError as error:
            self.failures.append(Failure(prefix or folder, cause_of(error)))
            return
        companions = set(_envi_companions(entry.name for entry in entries))
        for entry in entries:
            name = prefix + _printable(entry.name)
            if entry.is_dir():
                if not entry.name.startswith((".", "__MACOSX")):
                    self._add_folder(entry.path, f"{name}/", depth)
            elif (
                _CLUTTER.search(entry.name)
                or entry.name.lower() in companions
                or f"{real}{os.sep}{entry.name}" in self._passed
            ):
                continue
            elif not entry.is_file():
                self.failures.append(Failure(name, "it is a broken link or not a regular file"))
            elif _is_zip(entry.name):
                self._add_zip(entry.path, name, f"{name}/", depth)
            else:
                self.sources.append(Source(entry.path, name))

    def _add_zip(self, path: str, name: str, prefix: str, depth: int) -> None:
        try:
            if depth == limits.ZIP_DEPTH:
                raise InputError(f"zips are nested deeper than the limit of {limits.ZIP_DEPTH}")
            with damage_reported(zipfile.BadZipFile, NotImplementedError, ValueError):
                archive = zipfile.ZipFile(path)
            with archive:
                folder = self._unpack(archive, Path(path).stat().st_size, prefix)
        except (InputError, OSError) as error:
            self.failures.append(Failure(name, cause_of(error)))
        else:
            self._add_folder(folder, prefix, depth + 1)

    def _unpack(self, archive: zipfile.ZipFile, packed: int, prefix: str) -> str:
        members = [member for member in archive.infolist() if not _name(member).endswith("/")]
        if len(members) > limits.ZIP_MEMBERS:
            raise InputError(f"it holds more than the limit of {limits.ZIP_MEMBERS:,} files")
        # zipfile never writes more than a member's declared size, so these bound the work.
        unpacked = sum(member.file_size for member in members)
        limits.check_unpacked(unpacked, packed)
        limits.check_size(self._unpacked + unpacked, limits.UNPACKED_BYTES, "all that is unpacked")
        self._unpacked += unpacked
        folder = self.enter_context(tempfile.TemporaryDirectory(prefix="polymerid-"))
        for member in members:
            try:
                _extract(archive, member, Path(folder))
            except (InputError, OSError) as error:
                self.failures.append(Failure(prefix + _printable(_name(member)), cause_of(error)))
        return folder


def _name(member: zipfile.ZipInfo) -> str:
    """Windows can write backslashes, and macOS does not flag its names as UTF-8."""
    name = member.filename
    if member.create_system == _UNIX and not member.flag_bits & _UTF8_NAMES:
        name = os.fsdecode(member.orig_filename.encode("cp437"))
    return name.replace("\\", "/")


def _extract(archive: zipfile.ZipFile, member: zipfile.ZipInfo, folder: Path) -> None:
    target = (folder / _name(member).lstrip("/")).resolve()
    if not target.is_relative_to(folder.resolve()):
        raise InputError("its name leads outside the zip, so it was not unpacked")
    if member.flag_bits & _ENCRYPTED:
        raise InputError("it is encrypted; unpack the zip first")
    target.parent.mkdir(parents=True, exist_ok=True)
    with target.open("xb") as copy:
        try:
            errors = zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError
            with damage_reported(*errors), archive.open(member) as content:
                shutil.copyfileobj(content, copy)
        except BaseException:
            target.unlink()
            raise


def _absolute(paths: Paths) -> list[Path]:
    several = [paths] if isinstance(paths, str | os.PathLike) else paths
    return [Path(os.path.normpath(Path(path).expanduser().absolute())) for path in several]


def _is_zip(name: str) -> bool:
    return name[-4:].lower() == ".zip"


def _printable(name: str) -> str:
    """A name without the surrogates that stand for bytes in another encoding."""
    return name if name.isascii() else os.fsencode(name).decode(errors="backslashreplace")


def _envi_companions(names: Iterable[str]) -> Iterator[str]:
    for name in map(str.lower, names):
        if name.endswith(".hdr"):
            yield from (name[:-4] + suffix for suffix in DATA_SUFFIXES)


def _envi_header(path: Path) -> Path:
    """The header that stands for an ENVI map's values; any other path as it is."""
    if path.suffix.lower() in DATA_SUFFIXES and path.is_file():
        headers = path.with_suffix(".hdr"), path.with_suffix(".HDR"), Path(f"{path}.hdr")
        return next((header for header in headers if header.is_file()), path)
    return path
