"""The usual headings of tables, and matching names as people type them."""

from __future__ import annotations

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

import numpy as np

FILE_NAMES = ("file", "filename", "path", "filepath", "spectrum file")
SAMPLE_NAMES = ("sample id", "sample", "sample name", "specimen", "specimen id")
PARTICLE_NAMES = ("particle id", "particle", "particle name", "particle no", "particle number")
ID_NAMES = ("id", "spectrum id", "spectrum", "spectrum name", *FILE_NAMES, "name", *PARTICLE_NAMES)
LABEL_NAMES = (
    *("class", "label", "classes", "labels", "class name", "class label"),
    *("polymer", "polymer type", "polymer class", "polymer name", "plastic", "plastic type"),
    *("material", "material class", "spectrum identity", "identity", "category", "type", "target"),
)
SUBSTANCE_NAMES = ("substance",)
UNIT_NAMES = ("unit", "units", "y unit", "y units")
PIXEL_NAMES = ("pixel_x", "pixel_y")
# The columns that hold the fields of a `MapGeometry`, in its order.
MAP_NAMES = ("map", "map_columns", "map_rows", "pixel_width_um", "pixel_height_um")
NOTE_NAMES = (
    *(*ID_NAMES, *LABEL_NAMES, *SAMPLE_NAMES, *SUBSTANCE_NAMES, *UNIT_NAMES, *PIXEL_NAMES),
    *("blank", "map_x", "map_y", "spectrum type", "technique"),
)

TOTAL = re.compile(r"((grand )?totals?|sum)( ?[:(].*)?", re.IGNORECASE)

_ANSWERS = {
    "yes": re.compile(r"y|yes|true|t|1(\.0*)?|x|ja|oui|wahr|vrai|(\w+ )?blank"),
    "no": re.compile(
        r"-|n|no|false|f|0(\.0*)?|nein|non|falsch|faux|((field|environmental) )?sample"
    ),
}
_NOT_A_LETTER = re.compile(r"[\W_]+")


def fold(text: str) -> str:
    """Text without the differences that a reader overlooks: of case, width and spacing."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def words(name: str) -> str:
    """A name in lower case, with single spaces for its punctuation."""
    return _NOT_A_LETTER.sub(" ", fold(name)).strip()


def name_key(name: str) -> str:
    """Equal for names that differ only in case, spacing, slashes or how accents are encoded."""
    return fold(name).replace("\\", "/").removeprefix("./").strip("/")


def endings(path: str) -> list[str]:
    """a/b/c, b/c and c."""
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


@lru_cache(maxsize=4096)
def simplify(name: str) -> str:
    """A heading without its case, spaces and punctuation."""
    return _NOT_A_LETTER.sub("", fold(name))


@lru_cache(maxsize=256)
def yes_or_no(cell: str) -> str:
    """What a cell of a column 'blank' says: "yes", "no" or neither."""
    return next((answer for answer, form in _ANSWERS.items() if form.fullmatch(fold(cell))), "")


def find_column(columns: Iterable[str], names: Iterable[str]) -> str | None:
    """The column that has the first of `names`, whatever its case, spaces and punctuation."""
    by_name = {simplify(str(column)): column for column in reversed(list(columns))}
    return next((by_name[key] for key in map(simplify, names) if key in by_name), None)


def merge_spellings(labels: Iterable[str]) -> np.ndarray:
    """Give labels that differ only in case or spaces their commonest spelling."""
    tidy = [unicodedata.normalize("NFC", " ".join(label.split())) for label in labels]
    counts = Counter(tidy)
    commonest: dict[str, str] = {}
    ranked = sorted(counts, key=lambda label: (-counts[label], label))
    spellings = {label: commonest.setdefault(fold(label), label) for label in ranked}
    return np.array([spellings[label] for label in tidy], object)


def some_of(names: Sequence[str] | np.ndarray, shown: int = 5) -> str:
    rest = f" and {len(names) - shown:,} more" if len(names) > shown else ""
    return ", ".join(names[:shown]) + rest


def notes_naming(names_by_note: Mapping[str, Sequence[str] | np.ndarray]) -> list[str]:
    """Each note that has any names, with some of them in place of its "{}"."""
    return [
        note.replace("{}", some_of(names)) for note, names in names_by_note.items() if len(names)
    ]


def natural_order(name: str) -> list[str]:
    """A key for sorting, by which S2 comes before S10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name.lower())]


def printable_name(name: str | os.PathLike[str]) -> str:
    """A file's name, with escapes in place of the bytes that are not UTF-8."""
    return os.fsencode(name).decode(errors="backslashreplace")
