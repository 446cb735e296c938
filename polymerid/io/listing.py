"""Listing what the user named (files, folders and zips): what to read, and what to pass over."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path

from polymerid.errors import InputError
from polymerid.io import limits
from polymerid.io.blocks import Source
from polymerid.io.failures import Failure, cause_of, damage_reported
from polymerid.io.formats.companions import AGILENT_INTERFEROGRAMS, find_companions
from polymerid.io.formats.envi import is_over_limit
from polymerid.io.formats.unsupported import is_markup, may_hold_spectra
from polymerid.io.names import printable_name
from polymerid.storage.folders import Entry, is_hidden, walk
from polymerid.storage.outputs import starts_like

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

DOCUMENT = "it is a document"
PICTURE = "it is a picture"
RESULT = "it is a result of polymerid"
RESULT_TABLES = (
    *("identifications", "particles", "files", "counts", "totals", "groups", "group_totals"),
    *("maps", "filters", "sizes", "refused", "decisions"),
)
CORRECTIONS = "corrections.csv"
FIGURES = "figures"
FIGURE_STEM = re.compile(r"(composition|concentrations|sizes|map|spectrum)(-[\w-]+)?")
EMPTY_FOLDER = "there are no spectra in this folder"

# Files that are common in a folder of spectra but hold none, by the reason for passing them over.
_CLUTTER = {
    "it is a system or temporary file": r"^(~\$|thumbs\.db$|icon\r$)|\.(ini|bak|tmp|lnk|url)$",
    DOCUMENT: r"^(read[ _]?me.*|.*[ _-](log|notes)|methods(\.kept-\d+)?)\.txt$"
    r"|^(read[ _]?me|licen[cs]e|notes?|(change)?log|(md5|sha\d+|check)sums?)(\.txt)?$"
    r"|\.(md|rst|pdf|docx?|odt|rtf|pptx?|html?|log|cff|md5|sha256)$",
    PICTURE: r"\.(png|jpe?g|heic|webp|tiff?|bmp|gif|svg|eps|mp4|mov|avi)$",
    "it is a script": r"\.(py|r|rmd|qmd|rproj|m|sh|bat|ipynb)$",
    RESULT: r"\.(model|polymerid)$",
}
_ANY_CLUTTER = re.compile("|".join(_CLUTTER.values()), re.IGNORECASE)
# A table of results keeps its headings when it is edited, or saved again by a spreadsheet.
# Each is known by the start of its name, and then by the start of its text.
_RESULTS = {
    re.compile(rf"({'|'.join(RESULT_TABLES)})\b.*\.csv"): starts_like(
        rb"\W*(id|sample|file)\b[^\n]{0,400}\bmodel\b[^\d\n]*\n"
        rb"|[^\n]*\b(decided_by|estimated_total)\b"
    ),
    re.compile(r"(?i)decisions\b.*\.csv"): starts_like(rb"(?i)\W*time\W+id\W+polymer\W+reviewer\b"),
    re.compile(rf"(?i){re.escape(CORRECTIONS)}\Z"): starts_like(
        rb"(?i).{0,2000}p\0?o\0?l\0?y\0?m\0?e\0?r|\W*$"  # UTF-16 too.
    ),
    FIGURE_STEM: starts_like(rb"\W*figure\W+(id|sample|group)\b[^\n]*\bmodel\b"),
}
_DAMAGED_MEMBER = zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError
_UNIX, _ENCRYPTED, _UTF8_NAMES = 3, 0x1, 0x800  # From the zip specification.


class Listing(ExitStack):
    """Everything under `paths`, in a fixed order. Zips stay unpacked until it is closed.

    Attributes:
        sources: The files to read.
        passed_over: The reason for not reading each of the other files.
        failures: The paths, folders and zips that could not be listed.
        folders: Where each folder is, by its name. A zip's content is in a folder named as the zip.
        zips: The zips whose content is named so.
        done: The sources that have been read elsewhere, by their `file`.
    """

    def __init__(self, paths: Paths, exclude: Paths = ()) -> None:
        super().__init__()
        self.sources: list[Source] = []
        self.passed_over: dict[str, str] = {}
        self.failures: list[Failure] = []
        self.folders: dict[str, str] = {}
        self.zips: list[str] = []
        self.done: set[str] = set()
        self.named = list(dict.fromkeys(_absolute(paths)))
        self._excluded = {os.path.realpath(path) for path in _absolute(exclude)}
        self._unpacked = 0

    @property
    def name(self) -> str:
        return printable_name(", ".join(map(str, self.named)))

    def __enter__(self) -> Listing:
        try:
            self._list_named()
        except BaseException:
            self.close()
            raise
        return self

    def _list_named(self) -> None:
        named = dict.fromkeys(_without_companions(self.named))
        named = {path: None for path in named if named.keys().isdisjoint(path.parents)}
        existing = [path.parent for path in named if path.exists()]
        base = os.path.commonpath(existing) if existing else ""
        for path in named:
            if not path.exists():
                self.failures.append(Failure(printable_name(str(path)), "no such file or folder"))
                continue
            name = printable_name(path.relative_to(base).as_posix())
            inside = "" if len(named) == 1 else f"{name}/"
            before = len(self.sources) + len(self.failures)
            if path.is_dir():
                self._add_folder(str(path), inside, depth=0)
            elif _is_zip(path.name):
                self._add_zip(str(path), name, inside, depth=0)
            elif not path.is_file():
                self.failures.append(Failure(name, "it is not a regular file"))
            elif not self._is_excluded(str(path)):
                self.sources.append(Source(str(path), name, named=True))
            if path.is_dir() and len(self.sources) + len(self.failures) == before:
                self.failures.append(Failure(name, EMPTY_FOLDER))

    def _is_excluded(self, path: str) -> bool:
        return bool(self._excluded) and os.path.realpath(path) in self._excluded

    def _add_folder(self, folder: str, prefix: str, depth: int) -> None:
        self.folders[prefix.rstrip("/")] = folder
        entries = list(walk(folder, lambda inner: not self._is_excluded(inner.path)))
        companions = find_companions(entry.name for entry in entries if entry.kind == "file")
        for entry in entries:
            name = prefix + printable_name(entry.name)
            if entry.kind == "folder":
                if not is_hidden(entry.name):
                    self.folders[name] = entry.path
            elif reason := self._reason_to_pass(entry, companions):
                self.passed_over[name] = reason
            elif entry.kind == "broken":
                self.failures.append(Failure(name or printable_name(folder), entry.fault))
            elif _is_zip(entry.name):
                self._add_zip(entry.path, name, f"{name}/", depth)
            else:
                self.sources.append(Source(entry.path, name))

    def _reason_to_pass(self, entry: Entry, companions: dict[str, str]) -> str | None:
        name = entry.name.rpartition("/")[2]
        if is_hidden(entry.name):
            return "it is hidden"
        if entry.kind == "link":
            return "it is a link to a folder that is read under another name"
        if _ANY_CLUTTER.search(name):
            return next(why for why, form in _CLUTTER.items() if re.search(form, name, re.I))
        if is_markup(name) and not (entry.kind == "file" and may_hold_spectra(entry.path)):
            return DOCUMENT
        if main := companions.get(entry.name):
            return f"it is a part of the map {printable_name(main.rpartition('/')[2])}"
        for form, has_headings in _RESULTS.items():
            if entry.kind == "file" and form.match(name) and has_headings(entry.path):
                return RESULT
        return "it was left out" if self._is_excluded(entry.path) else None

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
            self.zips += [name] if prefix else []
            self._add_folder(folder, prefix, depth + 1)

    def _unpack(self, archive: zipfile.ZipFile, packed: int, prefix: str) -> str:
        members = archive.infolist()
        if len(members) > limits.ZIP_MEMBERS:
            raise InputError(f"it holds more than the limit of {limits.ZIP_MEMBERS:,} files")
        members = _without_oversized_maps(archive)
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
                self.failures.append(
                    Failure(prefix + printable_name(_name(member)), cause_of(error))
                )
        return folder


def _without_oversized_maps(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    """Its members, but for the values of ENVI maps that their headers alone will refuse."""
    members, oversized = archive.infolist(), set()
    for header in (member for member in members if member.filename.lower().endswith(".hdr")):
        # A member that cannot be read is reported when it is unpacked.
        with suppress(*_DAMAGED_MEMBER, RuntimeError, OSError), archive.open(header) as content:
            if is_over_limit(content.read(limits.MB)):
                oversized.add(header.filename)
    companions = find_companions(archive.namelist()) if oversized else {}
    return [member for member in members if companions.get(member.filename) not in oversized]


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
    if _name(member).endswith("/"):
        return target.mkdir(parents=True, exist_ok=True)
    if member.flag_bits & _ENCRYPTED:
        raise InputError("it is encrypted; unpack the zip first")
    target.parent.mkdir(parents=True, exist_ok=True)
    with target.open("xb") as copy:
        try:
            with damage_reported(*_DAMAGED_MEMBER), archive.open(member) as content:
                shutil.copyfileobj(content, copy)
        except BaseException:
            target.unlink()
            raise


def _absolute(paths: Paths) -> list[Path]:
    several = [paths] if isinstance(paths, str | os.PathLike) else paths
    return [Path(os.path.normpath(Path(path).expanduser().absolute())) for path in several]


def _is_zip(name: str) -> bool:
    return name[-4:].lower() == ".zip"


def _without_companions(paths: list[Path]) -> Iterator[Path]:
    """The paths, with each file of a map replaced by that map's main file."""

    @cache
    def companions_in(folder: Path) -> dict[str, str]:
        with suppress(OSError):
            return find_companions(entry.name for entry in os.scandir(folder) if entry.is_file())
        return {}

    for path in paths:
        main = companions_in(path.parent).get(path.name)
        # An interferogram that is named alone stays, so that it is refused as one.
        is_alone = len(paths) == 1 and path.suffix.lower() in AGILENT_INTERFEROGRAMS
        yield path.with_name(main) if main and not is_alone else path
