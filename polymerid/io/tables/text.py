"""Cutting text into cells and numbers, a few megabytes at a time."""

from __future__ import annotations

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from charset_normalizer import from_bytes

from polymerid.errors import InputError
from polymerid.io import limits
from polymerid.io.dialect import SEPARATORS, Dialect, parse_number, sniff

CHUNK_BYTES = 1 << 22
GZIP_SIGNATURE = b"\x1f\x8b"
GZIP_ERRORS = EOFError, zlib.error, gzip.BadGzipFile

# A few words among numbers are too little to detect a code page, so only Western ones are tried.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "utf_16_le", "utf_16_be", "cp1252", "latin_1"]
_PADDING = ' \t\r\n"'
_IN_QUOTES = b"\xfe\xff"  # Stand for a separator and a line break there. UTF-8 has no such bytes.
_PLAIN_NUMBER = r"^-?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
_DEFUSED = re.compile(r"'(?=[=+@\t\r-])")


class TextGrid:
    """Whole lines of a table, as rows of cells.

    NumPy finds the cells and Arrow converts the numbers, so Python sees just the few cells that are
    something else. A CSV reader would not do: it stops at a short row, or at a word among numbers.

    Attributes:
        widths: (rows,), the number of cells in each row.
        cut_short: Whether the file ends here without finishing its last line.
    """

    def __init__(self, text: bytes, dialect: Dialect) -> None:
        self.dialect = dialect
        self.cut_short = not text.endswith(b"\n")
        self._separator = dialect.separator.encode()
        marks = self._separator + b"\n"
        self._restore = bytes.maketrans(_IN_QUOTES, marks)
        self._text = _hide_quoted(_tidy_lines(text, dialect.separator), marks)
        codes = np.frombuffer(self._text, np.uint8)
        ends = np.flatnonzero((codes == ord(dialect.separator)) | (codes == ord("\n")))
        # Where each cell starts in the text, and which cell is the first of each row.
        self._starts = _starts_after(ends)
        self._first = _starts_after(np.flatnonzero(codes.take(ends) == ord("\n")))
        self.widths = np.diff(self._first)

    def row(self, index: int) -> list[str]:
        start, stop = self._starts[self._first[index : index + 2]]
        return list(map(self._decode, self._text[start : stop - 1].split(self._separator)))

    def column(self, index: int) -> list[str]:
        cells = self.written(np.array([index])).to_pylist()
        return [self._decode(cell[:-1]) if cell else "" for cell in cells]

    def numbers(self, columns: np.ndarray) -> tuple[np.ndarray, dict[int, int]]:
        """The values in ascending `columns`, and for rows with text there its first column."""
        limits.check_held(len(self.widths) * len(columns))
        values, text_cells = self._parse(self.written(columns))
        rows, places = np.divmod(np.array(text_cells[::-1], int), len(columns))
        first_text = dict(zip(rows.tolist(), columns[places].tolist(), strict=True))
        return values.reshape(-1, len(columns)), first_text

    def written(self, columns: np.ndarray) -> pa.Array:
        """The cells of `columns` row by row, each with the mark that ends it, or null if absent."""
        places = self._first[:-1, None] + columns.astype(np.int32)
        absent = places >= self._first[1:, None]
        indices = pa.array(places.ravel(), mask=absent.ravel() if absent.any() else None)
        return _binary_array(self._starts, self._text).take(indices)

    def _decode(self, written: bytes) -> str:
        cell = written.translate(self._restore).decode().strip()
        if len(cell) > 1 and cell[0] == cell[-1] == '"':
            cell = cell[1:-1].replace('""', '"').strip()
        return cell[1:] if _DEFUSED.match(cell) else cell

    def _parse(self, written: pa.Array) -> tuple[np.ndarray, list[int]]:
        """Each cell as a number or NaN, and the places of the cells that hold text."""
        cells = pc.ascii_trim(written.view(pa.string()), _PADDING + self.dialect.separator)
        _, bounds, text = cells.buffers()
        offsets = np.frombuffer(bounds, np.int32, len(cells) + 1)
        filled = offsets[1:] > offsets[:-1]
        if not filled.any():
            return np.full(len(cells), np.nan), []
        if self.dialect.decimal == ",":
            swap = bytes.maketrans(b",.", b".," if self.dialect.grouping else b"..")
            text = text.to_pybytes().translate(swap)

        def convert(chosen: np.ndarray) -> np.ndarray:
            numbers = _binary_array(offsets, text, chosen).cast(pa.float64())
            values = np.frombuffer(numbers.buffers()[1], count=len(cells))
            values[~chosen] = np.nan
            return values

        plain = filled & (np.frombuffer(text, np.uint8).take(offsets[1:] - 1) - ord("0") < 10)
        try:
            values = convert(plain)
        except pa.ArrowInvalid:  # Some text ends in a digit.
            matches = pc.match_substring_regex(_binary_array(offsets, text), _PLAIN_NUMBER)
            plain &= np.from_dlpack(matches.cast(pa.uint8())) > 0
            values = convert(plain)

        text_cells = []
        for cell in np.flatnonzero(filled & ~plain).tolist():
            number = parse_number(self._decode(written[cell].as_py()[:-1]), self.dialect.grouping)
            if number is None:
                text_cells.append(cell)
            else:
                values[cell] = number
        return values, text_cells


def text_grids(path: str, separators: str = SEPARATORS) -> Iterator[TextGrid]:
    """A text file, gzipped or not, in the dialect that its start shows."""
    chunks = _whole_lines(as_utf8(_unpacked_chunks(path)))
    first = next((chunk for chunk in chunks if not chunk.isspace()), None)
    if first is None:
        raise InputError("the file is empty")
    dialect = sniff(first if first.endswith(b"\n") else first + b"\n", separators)
    for chunk in chain([first], chunks):
        yield TextGrid(chunk, dialect)


def _starts_after(ends: np.ndarray) -> np.ndarray:
    """Where consecutive pieces start, given where they end. Arrow takes 32-bit offsets."""
    return np.concatenate([[-1], ends], dtype=np.int32) + 1


def _binary_array(offsets: np.ndarray, text: bytes, valid: np.ndarray | None = None) -> pa.Array:
    """The pieces of `text` between `offsets`, without a copy. Those not `valid` are null."""
    bitmap = None if valid is None else pa.py_buffer(np.packbits(valid, bitorder="little"))
    buffers = [bitmap, pa.py_buffer(offsets), pa.py_buffer(text)]
    return pa.Array.from_buffers(pa.binary(), len(offsets) - 1, buffers)


def _tidy_lines(text: bytes, separator: str) -> bytes:
    """With every line ended, and single spaces between cells that spaces separate."""
    if separator == " ":
        return b"".join(b" ".join(line.split()) + b"\n" for line in text.splitlines())
    return text if text.endswith(b"\n") else text + b"\n"


def _hide_quoted(text: bytes, marks: bytes) -> bytes:
    if b'"' not in text:
        return text
    ends, hide = re.escape(marks), bytes.maketrans(marks, _IN_QUOTES)
    quoted_cell = rb'"(?<![^%s ]")[^"]*+(?:""[^"]*+)*+"(?= *[%s\r])' % (ends, ends)
    return re.sub(quoted_cell, lambda cell: cell[0].translate(hide), text)


def _unpacked_chunks(path: str) -> Iterator[bytes]:
    with Path(path).open("rb") as packed:
        zipped = packed.peek(2).startswith(GZIP_SIGNATURE)
        file: io.BufferedIOBase = gzip.GzipFile(fileobj=packed) if zipped else packed
        while chunk := file.read(CHUNK_BYTES) + file.readline(CHUNK_BYTES // 4):
            if b"\0" in chunk:  # The line's end can lie inside a character of two or four bytes.
                chunk += file.read(-len(chunk) % 4)
            limits.check_unpacked(file.tell(), packed.tell())
            yield chunk


def as_utf8(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """A file's text. Its encoding is judged by the first chunk that is not plain ASCII."""
    decoder = None
    for chunk in chunks:
        if decoder is None and (b"\0" in chunk or not chunk.isascii()):
            decoder = codecs.getincrementaldecoder(_encoding(chunk))("replace")
        if decoder is not None:
            chunk = decoder.decode(chunk).removeprefix("\ufeff").encode()
            if b"\0" in chunk:
                raise InputError("it is neither text nor a known instrument format, or is damaged")
        yield chunk if b"\n" in chunk else chunk.replace(b"\r", b"\n")


def _encoding(chunk: bytes) -> str:
    matches = from_bytes(chunk, cp_isolation=_ENCODINGS, threshold=np.inf)
    # `matches.best()` would take UTF-8 with a Greek letter or a Chinese name for a code page.
    return max(matches, key=lambda match: match.encoding == "utf_8" and b"\0" not in chunk).encoding


def _whole_lines(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Join chunks that end inside a line or a quoted cell to the next."""
    pending, following = b"", next(chunks, None)
    while following is not None:
        pending, following = pending + following, next(chunks, None)
        end = len(pending) if following is None else pending.rfind(b"\n") + 1
        if len(pending) - end > limits.LINE_BYTES:
            raise InputError(f"a line is over the limit of {limits.LINE_BYTES // limits.MB} MB")
        if following is not None and b'"' in pending and pending.count(b'"', 0, end) % 2:
            end = pending.rfind(b"\n", 0, pending.rfind(b'"', 0, end)) + 1 or end
        if end:
            yield pending[:end]
            pending = pending[end:]
