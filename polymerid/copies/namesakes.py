"""Files whose names suggest one measurement, and whose fine structure bears that out.

p1.dpt, P1.csv, p1.0.dpt and "p1 corrected.csv" are namesakes in any folder. p1_1 and p1_2 are not.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from posixpath import basename, dirname

import numpy as np
import pandas as pd

from polymerid.copies.fine_structure import (
    Curve,
    band_correlation,
    bend_signs,
    differ_by_noise,
    unexplained,
)
from polymerid.copies.replicates import join_unlike
from polymerid.io.names import words

_ENDING = re.compile(r"(\.[a-z]\w*)?(\.gz)?$", re.IGNORECASE)
_FEW = 4  # A file is compared with this many namesakes. A name that more have is weak evidence.
_LIKELY = 0.75  # The least correlation of bend signs at which one of many namesakes is compared.
_BLOCK_FILES = 2000
_SAME_BANDS = 0.6  # The least `band_correlation` of copies.
# The most that may be unexplained of the bands, of the noise, and of the noise beyond rounding.
_OF_BANDS, _OF_NOISE = 0.4, 0.15
_BY_VALUES, _BY_NAME = 0.01, 0.03


def join_namesakes(
    groups: np.ndarray, files: dict[int, str], read: Callable[[int], Curve]
) -> np.ndarray:
    """`groups` with processed exports joined. `files` names the rows that `read` can give.

    Namesakes are joined if they have the same noise. If their names mark one as an export of the
    other, it is enough that their values do not contradict that.
    """
    kinds = -1 - np.arange(len(groups))
    kinds[list(files)] = pd.factorize(np.array([_kind(file) for file in files.values()], object))[0]
    proven, named = [], []
    for pair, is_export in _candidates(groups, files, kinds, read).items():
        one, other = map(read, pair)
        if not band_correlation(one, other) >= _SAME_BANDS:
            continue
        for source, copy in ((one, other), (other, one)):
            left = unexplained(source, copy)
            if left.bands > _OF_BANDS:
                continue
            has_same_noise = left.noise <= _OF_NOISE and left.beyond_rounding <= _BY_VALUES
            if has_same_noise and not differ_by_noise(one, other):
                proven.append(pair)
                break
            if is_export and left.beyond_rounding <= _BY_NAME:
                named.append((left.noise, pair))
    groups = join_unlike(groups, proven, np.arange(len(groups)))
    # By its name alone, p1.csv may be the export of p1.0 or of p1.1, but not of both.
    return join_unlike(groups, [pair for _, pair in sorted(named)], kinds)


def _candidates(
    groups: np.ndarray, files: dict[int, str], kinds: np.ndarray, read: Callable[[int], Curve]
) -> dict[tuple[int, int], bool]:
    """The pairs of rows to compare, and whether their names mark one as the other's export."""
    stems = {row: _stem(file) for row, file in files.items()}
    pairs = defaultdict[tuple[int, int], bool](bool)
    for name, rows in _namesakes(stems):
        is_apart = groups[rows] != groups[rows, None]
        if not is_apart.any():
            continue
        has_name = np.array([stems[row] == name for row in rows])
        is_export = (has_name | has_name[:, None]) & (kinds[rows] != kinds[rows, None])
        is_export = _side_by_side([files[row] for row in rows], is_export)
        chosen = is_apart & (len(rows) <= _FEW or is_export | _most_alike(map(read, rows)))
        for one, other in np.argwhere(np.triu(chosen)):
            pairs[rows[one], rows[other]] |= is_export[one, other]
    return pairs


def _stem(file: str) -> str:
    """A file's name as words, so that that of p01ATR.csv starts with that of p1.dpt."""
    stem = words(_ENDING.sub("", basename(file)))
    return re.sub(r"(?<=\d)(?=[a-z]{2})", " ", re.sub(r"(?<!\d)0+(?=\d)", "", stem))


def _kind(file: str) -> str:
    """What a file has in common with a second measurement: its depth, and its name but numbers."""
    return f"{file.count('/')} {words(re.sub(r'[0-9]', '', basename(file)))}"


def _namesakes(stems: dict[int, str]) -> Iterator[tuple[str, list[int]]]:
    """Names with the rows that have them, alone or with words before or after."""
    whole = set(stems.values())
    rows_of = defaultdict(list)
    for row, stem in stems.items():
        parts = stem.split()
        names = {stem}
        for cut in range(1, len(parts)):
            start, end = " ".join(parts[:cut]), " ".join(parts[cut:])
            # Numbers tell particles apart, so they are dropped only to reach another file's name.
            if start in whole or "".join(parts[cut:]).isalpha():
                names.add(start)
            if end in whole and "".join(parts[:cut]).isalpha():
                names.add(end)
        for name in sorted(names):
            rows_of[name].append(row)
    for name, rows in rows_of.items():
        for first in range(0, len(rows) - 1, _BLOCK_FILES):
            yield name, rows[first : first + _BLOCK_FILES]


def _side_by_side(files: Sequence[str], pairs: np.ndarray) -> np.ndarray:
    """Those of the (files, files) `pairs` in one folder, or in it and a subfolder or neighbour."""
    folders = [dirname(file) for file in files]
    folder, parent = np.split(pd.factorize(np.array([*folders, *map(dirname, folders)]))[0], 2)
    together = folder == folder[:, None]
    nested = (folder == parent[:, None]) | (parent == folder[:, None])
    found = np.zeros_like(pairs)
    for near in (together, nested, parent == parent[:, None]):
        has_few = (pairs & near).sum(axis=1) <= _FEW
        found |= pairs & near & has_few & has_few[:, None]
    return found


def _most_alike(curves: Iterable[Curve]) -> np.ndarray:
    """(curves, curves): the likely pairs among many, such as the p1.csv of every sample."""
    signs = np.array([bend_signs(curve) for curve in curves], np.float32)
    likeness = signs @ signs.T / (np.abs(signs) @ np.abs(signs).T).clip(1)
    is_likely = likeness >= np.sort(likeness, axis=1)[:, [-_FEW]].clip(_LIKELY)
    return is_likely | is_likely.T
