"""Paths in, `Spectra` out: all at once, or as a stream of batches."""

from __future__ import annotations

import errno
import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

import numpy as np

from polymerid.errors import InputError
from polymerid.io import limits
from polymerid.io.arrangement import BY_GRID
from polymerid.io.blocks import Block, Source
from polymerid.io.cube import Cube, Spool, stored_cube
from polymerid.io.failures import Failure, NoSpectraError, SheetError, cause_of
from polymerid.io.formats.detection import read_blocks, stored_map
from polymerid.io.layouts.neighbours import read_neighbours
from polymerid.io.listing import Listing, Paths
from polymerid.io.maps import Maps, with_maps
from polymerid.io.names import merge_spellings
from polymerid.io.options import ReadOptions
from polymerid.io.records import Recorder, with_units
from polymerid.spectra import Spectra, concatenate

OnFailure = Callable[[Failure], object]
OnProgress = Callable[[int, int, int], object]

_log = logging.getLogger(__name__)
_SHEET_NAME = re.compile(
    r"(^|[/_ .-])(samples|labels|classes|metadata|sheet|read_?me|notes|info|description)[^/]*$",
    re.IGNORECASE,
)


def read_spectra(
    paths: Paths,
    options: ReadOptions | None = None,
    *,
    on_failure: OnFailure | None = None,
    on_progress: OnProgress | None = None,
    exclude: Paths = (),
) -> Spectra:
    """Read files, folders and zips as absorbance on one axis.

    Args:
        paths: One path or several. Folders and zips are read with all their subfolders.
        options: What the files do not say themselves.
        on_failure: Called for each file that cannot be read, after which the others are.
            Without it, the first such file raises `InputError`.
        on_progress: Called with the number of files done, of all files, and of spectra read.
        exclude: Files and folders to pass over.
    """
    with Listing(paths, exclude) as listing:
        return combine(Reader(listing, options, on_failure, on_progress))


def iter_spectra(
    paths: Paths,
    options: ReadOptions | None = None,
    *,
    on_failure: OnFailure | None = None,
    on_progress: OnProgress | None = None,
    exclude: Paths = (),
) -> Iterator[Spectra]:
    """As `read_spectra`, but in batches of bounded size, each on the axis of its own files."""
    with Listing(paths, exclude) as listing:
        yield from Reader(listing, options, on_failure, on_progress).batches()


def _alike(one: Spectra, other: Spectra) -> bool:
    same_kind = one.absorbance.dtype == other.absorbance.dtype
    return same_kind and np.array_equal(one.wavenumbers, other.wavenumbers)


def combine(parts: Iterable[Spectra]) -> Spectra:
    """One `Spectra`, with each label spelled one way, and without ends that are empty in all."""
    spectra = concatenate(parts)
    measured = np.isfinite(spectra.absorbance[:1]).any(axis=0)
    measured[~measured] = np.isfinite(spectra.absorbance[:, ~measured]).any(axis=0)
    first, last = np.flatnonzero(measured)[[0, -1]] if measured.any() else (0, len(measured))
    return replace(
        spectra,
        wavenumbers=spectra.wavenumbers[first : last + 1],
        absorbance=spectra.absorbance[:, first : last + 1],
        labels=None if spectra.labels is None else merge_spellings(spectra.labels),
    )


class Reader:
    """Iterates over the spectra of a listing's files, in the pieces in which they are parsed.

    With `on_map`, each map goes there as a whole, and its pixels are not among the spectra.
    Spectra that may be pixels or particles are refused, unless they are not read `to_count`.

    Attributes:
        sheets: The tables met in folders that describe samples instead of holding spectra.
        unfinished: The files whose reading failed, perhaps after some of their spectra.
    """

    def __init__(
        self,
        listing: Listing,
        options: ReadOptions | None,
        on_failure: OnFailure | None,
        on_progress: OnProgress | None,
        on_map: Callable[[Cube], object] | None = None,
        *,
        to_count: bool = True,
    ) -> None:
        self.sheets: list[Source] = []
        self.unfinished: set[str] = set()
        self._listing, self._to_count = listing, to_count
        self._options, self._takes_maps = options or ReadOptions(), on_map is not None
        self._on_map = on_map or (lambda cube: None)
        self._recorder = Recorder(self._options, (source.file for source in listing.sources))
        self._on_failure = on_failure or _raise
        self._on_progress = on_progress or (lambda done, total, spectra: None)
        self._done = self._spectra = 0
        self._grid_is_unused = self._options.shape is not None and len(listing.sources) > 1

    def __iter__(self) -> Iterator[Spectra]:
        for failure in self._listing.failures:
            self._on_failure(failure)
        read_elsewhere = self._listing.done
        sources = [source for source in self._listing.sources if source.file not in read_elsewhere]
        found = bool(self._listing.failures or read_elsewhere)
        while self._done < len(sources):
            for result in self._read_from(sources):
                found = True
                if isinstance(result, Failure):
                    self._on_failure(result)
                elif len(result):
                    self._spectra += len(result)
                    yield result
                self._on_progress(self._done, len(sources), self._spectra)
        self._on_progress(len(sources), len(sources), self._spectra)
        if self._grid_is_unused and not read_elsewhere:
            _log.warning(
                "--grid %s was not used: no file is an image of that size", self._options.grid
            )
        if not found and not self._spectra:
            self._on_failure(Failure(self._listing.name, "there are no spectra in it"))

    def batches(self) -> Iterator[Spectra]:
        """The pieces, joined into batches of bounded size for as long as they share an axis."""
        batch: list[Spectra] = []
        size = 0
        for part in self:
            size += part.absorbance.size
            if batch and (size > limits.BATCH_VALUES or not _alike(batch[0], part)):
                yield combine(batch)
                batch, size = [], part.absorbance.size
            batch.append(part)
        if batch:
            yield combine(batch)

    def _read_from(self, sources: Sequence[Source]) -> Iterator[Spectra | Failure]:
        """Read the next file, and any run of files like it."""
        source = sources[self._done]
        self._done += 1
        try:
            stored = stored_map(source.path) if self._takes_maps else None
            if stored:
                with stored as opened:
                    self._hand_over([stored_cube(opened, source, self._options)])
                return
            with Spool() as spool:
                for block, maps in self._blocks(source):
                    for result in self._recorder.record(block, [source], maps):
                        if self._takes_maps and isinstance(result, Spectra):
                            result = spool.take_pixels(result)
                        yield result
                self._hand_over(spool.cubes())
        except (InputError, OSError) as error:
            # Lack of memory is the machine's fault, not the file's.
            if isinstance(error, OSError) and error.errno == errno.ENOMEM:
                raise MemoryError from error
            named_as_one = isinstance(error, NoSpectraError) and _SHEET_NAME.search(source.file)
            if (isinstance(error, SheetError) or named_as_one) and not source.named:
                self.sheets.append(source)
            else:
                self.unfinished.add(source.file)
                yield Failure(source.file, cause_of(error))
            return
        paths = (sources[place].path for place in range(self._done, len(sources)))
        extension = Path(source.path).suffix  # Another extension may mean another format.
        following = takewhile(lambda path: path.endswith(extension), paths)
        for neighbours in read_neighbours(block, following):
            first, self._done = self._done, self._done + len(neighbours.values)
            yield from self._recorder.record(neighbours, sources[first : self._done], Maps())

    def _blocks(self, source: Source) -> Iterator[tuple[Block, Maps]]:
        def read() -> Iterator[Block]:
            return map(with_units, read_blocks(source.path))

        for block, maps in with_maps(read, self._options, len(self._listing.sources) == 1):
            if maps.arrangement.doubt or maps.arrangement.reason == BY_GRID:
                self._grid_is_unused = False
            if maps.arrangement.doubt and self._to_count:
                raise InputError(maps.arrangement.doubt)
            yield block, maps

    def _hand_over(self, cubes: Iterable[Cube]) -> None:
        for cube in cubes:
            self._on_map(cube)
            self._spectra += cube.geometry.rows * cube.geometry.columns


def _raise(failure: Failure) -> None:
    raise InputError(str(failure))
