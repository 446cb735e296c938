"""How much one file may hold. docs/files.md lists these."""

from polymerid.errors import InputError

MB, GB = 10**6, 10**9

STREAMED_FILE_BYTES = 64 * GB  # Text, Parquet, ENVI and zip files, which are read piece by piece.
WHOLE_FILE_BYTES = 4 * GB  # Instrument files and unpacked workbooks.
UNPACKED_BYTES = 64 * GB
PACKING_RATIO = 200  # Spectra pack about 4 to 1.
RATIO_APPLIES_FROM = 100 * MB
ZIP_MEMBERS = 2_000_000
ZIP_DEPTH = 3
LINE_BYTES = 32 * MB
MAX_POINTS = 1_000_000
MIN_POINTS = 8
HELD_VALUES = 250_000_000  # A table with spectra in columns is held whole.
MAP_PIXELS = 100_000_000
LEAST_FILLED = 0.001  # The share of a large map's pixels that must have a spectrum.

BATCH_VALUES = 4_000_000


def check_size(size: int, limit: int, what: str = "the file") -> None:
    if size > limit:
        raise InputError(f"{what} is {size / GB:.1f} GB, over the limit of {limit / GB:g} GB")


def check_unpacked(unpacked: int, packed: int, limit: int = UNPACKED_BYTES) -> None:
    check_size(unpacked, limit, "its unpacked size")
    if unpacked > max(RATIO_APPLIES_FROM, PACKING_RATIO * packed):
        raise InputError(f"it unpacks to over the limit of {PACKING_RATIO} times its size")


def check_points(points: int) -> None:
    if points > MAX_POINTS:
        raise InputError(f"it has more than the limit of {MAX_POINTS:,} points in a spectrum")


def check_pixels(pixels: int) -> None:
    if pixels > MAP_PIXELS:
        raise InputError(f"the map has {pixels:,} pixels, over the limit of {MAP_PIXELS:,}")


def check_filled(spectra: int, pixels: int) -> None:
    if pixels > 1_000_000 and spectra < LEAST_FILLED * pixels:
        raise InputError(f"it has only {spectra:,} spectra for a map of {pixels:,} pixels")


def check_held(values: int) -> None:
    if values > HELD_VALUES:
        raise InputError(
            f"it has more than the limit of {HELD_VALUES:,} values to hold at once; "
            "a table with one spectrum in each row has no such limit"
        )
