"""Formats that may hold spectra but are not read: their names, and what to export instead."""

from __future__ import annotations

import re
from pathlib import Path

from polymerid.io import limits

_AS_TABLE = "export the spectra as CSV, or a map as ENVI"
_FROM_R = "save the spectra from R as CSV (in Open Specy, write_spec() to a .csv file)"
_FROM_PROGRAM = "export the spectrum from {} as text (CSV), JCAMP-DX or SPC"
_CLOSED = {
    ".ispd": "Shimadzu LabSolutions IR",
    ".smf": "Shimadzu IRsolution",
    ".a2r": "Agilent MicroLab",
    ".bsp": "Agilent Resolutions Pro",
}
# The name, suffixes, signature and remedy. Those that are built on HDF5 come before it.
_BINARY = (
    ("PTIR Studio's format (.ptir)", (".ptir",), (), _AS_TABLE),
    ("MATLAB's format (.mat)", (".mat",), (b"MATLAB 5.0", b"MATLAB 7.3"), _AS_TABLE),
    ("netCDF", (".nc", ".cdf"), (b"CDF\1", b"CDF\2"), _AS_TABLE),
    ("HDF5", (".h5", ".hdf5", ".hdf", ".he5", ".nxs", ".hspy"), (b"\x89HDF",), _AS_TABLE),
    ("R's format RDS (.rds)", (".rds",), (), _FROM_R),
    ("R's format RData (.rdata, .rda)", (".rdata", ".rda"), (), _FROM_R),
    ("NumPy's format (.npy, .npz)", (".npy", ".npz"), (b"\x93NUMPY",), _AS_TABLE),
    ("Python's pickle format", (".pkl", ".pickle", ".joblib"), (), _AS_TABLE),
    ("Arrow's format Feather", (".feather", ".arrow"), (b"ARROW1",), _AS_TABLE),
    ("SQLite", (".sqlite", ".sqlite3"), (b"SQLite format",), _AS_TABLE),
)
_BY_SUFFIX = {suffix: (name, fix) for name, suffixes, _, fix in _BINARY for suffix in suffixes}
_BY_SIGNATURE = {start: (name, fix) for name, _, starts, fix in _BINARY for start in starts}

# These hold settings more often than spectra, so their content decides.
_MARKUP = {
    "JSON": r"json|jsonl|ndjson",
    "YAML": r"ya?ml",
    "XML": r"xml|animl|gaml",
    "TOML": r"toml",
}
_MARKUP_NAME = re.compile(rf"\.({'|'.join(_MARKUP.values())})(\.gz)?$", re.IGNORECASE)
_LARGEST_SETTINGS = 4 * limits.MB
_QUANTITY = r"(?:wave[ _]?(?:number|length)|absorbance|transmittance|reflectance|intensit|spectr)"
_NUMBER = r"\d++(?:\.\d++)?(?:e[+-]?\d++)?"
_LISTED_QUANTITY = re.compile(rf"{_QUANTITY}[a-z]*+(?:[^a-z\d]++{_NUMBER}){{3}}")
_ONE_POINT = re.compile(rf"{_QUANTITY}[a-z_]*+[^a-z\d]++\d")
# Between two values of a list there may be a short key such as "x", or a tag such as <value>.
_ITEM = re.compile(r"\b(point|value|item|double|float|number)\b")
_LONGER_WORDS = re.compile(r"(?:[a-z][^a-z\d]*+){6,}+")
_VALUE = re.compile(r"(?<![\w.])\d++(?:\.\d|\s*,)")
_ENCODED = re.compile(r"(?<![a-z\d+/])(?:[a-z\d+/]{60,}+\s*+){3}|[a-z\d+/]{200}")
_MANY_VALUES = 50


def is_markup(name: str) -> bool:
    return bool(_MARKUP_NAME.search(name))


def why_unsupported(file: Path, start: bytes) -> str | None:
    """The refusal of a file that begins with `start`, if its format is one of these."""
    suffix = file.suffix.lower()
    if program := _CLOSED.get(suffix):
        return f"{suffix} is a closed format; {_FROM_PROGRAM.format(program)}"
    signed = (found for signature, found in _BY_SIGNATURE.items() if start.startswith(signature))
    found = _BY_SUFFIX.get(suffix) or next(signed, None) or _markup_format(file, start)
    return found and f"it is in {found[0]}, which polymerid does not read; {found[1]}"


def _markup_format(file: Path, start: bytes) -> tuple[str, str] | None:
    match = _MARKUP_NAME.search(file.name)
    if not match:
        return None
    name = next(name for name, form in _MARKUP.items() if re.fullmatch(form, match[1].lower()))
    if re.match(rb"[\W_]*wavenumber[\"']?\s*:\s*[-\[]", start):
        return f"Open Specy's {name}", _FROM_R
    return name, _AS_TABLE


def may_hold_spectra(markup: str) -> bool:
    """False for JSON, YAML or XML with no long or named list of numbers, and no encoded values."""
    try:
        with Path(markup).open("rb") as file:
            content = file.read(_LARGEST_SETTINGS)
    except OSError:  # The reader reports it.
        return True
    if len(content) == _LARGEST_SETTINGS or markup.lower().endswith(".gz"):
        return True
    text = content.replace(b"\0", b"").decode("latin-1").lower()  # UTF-16 too.
    if _LISTED_QUANTITY.search(text) or len(_ONE_POINT.findall(text)) >= _MANY_VALUES:
        return True
    if re.search(_QUANTITY, text) and _ENCODED.search(text):
        return True
    runs = _LONGER_WORDS.split(_ITEM.sub("", text))
    return any(len(_VALUE.findall(run)) >= _MANY_VALUES for run in runs)
