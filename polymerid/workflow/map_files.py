"""Which of a survey's files are maps, told cheaply enough to plan a job for each."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path

from polymerid.errors import InputError
from polymerid.io.formats import spc
from polymerid.io.formats.companions import find_companions
from polymerid.io.formats.detection import read_blocks, stored_map
from polymerid.io.layouts.positions import position_headings
from polymerid.storage.folders import visible_files

_MAP_SUFFIXES = (".map", ".fsm")
_TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".dat", ".xyz", ".gz", ".parquet")
_LARGE_TABLE = 1_000_000  # Bytes. The map in a smaller one takes less time than a job's start.


def find_map_files(roots: Iterable[str]) -> dict[Path, list[Path]]:
    """Each map's main file, with its companions. Maps in zips are left to the run itself."""
    found = {}
    for root in map(Path, roots):
        files = visible_files(root)
        beside = files if root.is_dir() else root.parent.glob("*")
        pairs = find_companions(map(str, beside)).items()
        main_of = {Path(companion): Path(main) for companion, main in pairs}
        for main in dict.fromkeys(main_of.get(file, file) for file in files):
            if _may_be_map(main):
                found[main] = [companion for companion in main_of if main_of[companion] == main]
    return found


def _may_be_map(file: Path) -> bool:
    suffix = file.suffix.lower()
    with suppress(InputError, OSError):  # The run reports these.
        if suffix in _MAP_SUFFIXES or stored_map(str(file)):
            return True
        if suffix == ".spc":
            with file.open("rb") as opened:
                return spc.find_map(opened) is not None
        if suffix in _TABLE_SUFFIXES and file.stat().st_size > _LARGE_TABLE:
            first_block = islice(read_blocks(str(file)), 1)
            return any(position_headings(block.notes) for block in first_block)
    return False
