"""What a file's bytes say before it is parsed: whether it is compressed, readable and within the limits."""

import gzip
import io
import re
import zlib
from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np

from bayesgui._errors import InputError
from bayesgui._formats.tables import vocabulary
from bayesgui._formats.tables.grid import ROW_MARGIN, SPARE_CELLS
from bayesgui._limits import LIMITS, check_limit

PIECE = 1 << 20  # bytes
_MOST_BYTES = 25 * LIMITS["cells"]
# Text may be this long whatever it holds, and so much longer for each cell.
_FREE_BYTES, _BYTES_PER_CELL = 50 * PIECE, 100
_MOST_EMPTY_LINES = 2**21  # twice the rows of a spreadsheet
_GZIP = b"\x1f\x8b"
_EXPORT, _UNPACK = "Export the table from it as CSV or xlsx.", "Unpack it first."
_NO_TABLE = "Open the table that it was made from."
_UNREADABLE = {
    b"%PDF-": ("a PDF document", _NO_TABLE),
    b"\x89PNG": ("a PNG picture", _NO_TABLE),
    b"\xff\xd8\xff": ("a JPEG picture", _NO_TABLE),
    b"II*\0": ("a TIFF picture", _NO_TABLE),
    b"MM\0*": ("a TIFF picture", _NO_TABLE),
    b"{\\rtf": ("an RTF document", _EXPORT),
    b"PCFFGRA": ("a Prism file in the binary format (.pzf)", "Save it from Prism as .prism or .pzfx."),
    b"RDX2\n": ("an R data file", _EXPORT),
    b"RDX3\n": ("an R data file", _EXPORT),
    b"X\n\0\0\0": ("an R data file (.rds)", _EXPORT),
    b"\0" * 12 + b"\xc2\xea\x81\x60": ("a SAS data set", _EXPORT),
    b"HEADER RECORD*******": ("a SAS transport file", _EXPORT),
    b"MATLAB ": ("a MATLAB file", _EXPORT),
    b"\x89HDF": ("an HDF5 file", _EXPORT),
    b"ARROW1\0": ("an Arrow or Feather file", _EXPORT),
    b"\x93NUMPY": ("a NumPy array", _EXPORT),
    b"SQLite format 3": ("an SQLite database", _EXPORT),
    b"FCS2.0  ": ("a flow cytometry file (FCS)", _EXPORT),
    b"FCS3.0  ": ("a flow cytometry file (FCS)", _EXPORT),
    b"FCS3.1  ": ("a flow cytometry file (FCS)", _EXPORT),
    b"BZh91AY": ("a bzip2 archive", _UNPACK),
    b"\xfd7zXZ": ("an xz archive", _UNPACK),
    b"\x28\xb5\x2f\xfd": ("a Zstandard archive", _UNPACK),
    b"7z\xbc\xaf": ("a 7-Zip archive", _UNPACK),
    b"Rar!\x1a": ("a RAR archive", _UNPACK),
    _GZIP: ("compressed twice", _UNPACK),
}


def pieces_of(data: bytes) -> Iterator[bytes]:
    return (data[start : start + PIECE] for start in range(0, len(data), PIECE))


def looks_long(head: bytes) -> bool:
    """Whether the start of a text suggests long format or GEO SOFT, which may have more lines than specimens."""
    head = head[:20_000].replace(b"\0", b"")  # as in UTF-16
    lines = (re.split(r"[\t;|,]", line) for line in head.decode("latin-1").splitlines())
    names = ([vocabulary.words(cell) for cell in line[:100]] for line in lines)
    is_long = any(
        any(map(vocabulary.ASSAY_NAME.fullmatch, line)) and any(map(vocabulary.VALUE_NAME.fullmatch, line))
        for line in names
    )
    return is_long or head.startswith(b"^")


def check_text(pieces: Iterable[bytes], is_long: bool) -> None:
    """Refuse oversized text before parsing it. Only filled cells and lines count, so no acceptable table is refused."""
    size = cells = lines = breaks = header = 0
    for piece in pieces:
        is_first = not size
        size += len(piece)
        is_long = is_long or (is_first and looks_long(piece))
        codes = np.frombuffer(piece.replace(b"\0", b""), np.uint8)
        is_break = (codes == ord("\n")) | (codes == ord("\r"))
        count = max(piece.count(b"\n"), piece.count(b"\r"))
        separator = next((each for each in b"\t;|," if piece.count(each) > count // 2), ord("\t"))
        is_gap = is_break | (codes == separator)
        ends = is_gap[1:] & ~is_gap[:-1]
        if is_first and count:
            header = int(np.count_nonzero(ends[: is_break.argmax()]))
        cells += int(np.count_nonzero(ends))
        lines += int(np.count_nonzero(ends & is_break[1:]))
        breaks += count
        if cells - header > LIMITS["cells"] + SPARE_CELLS:
            raise InputError(f"Its cells are more than the limit of {LIMITS['cells']:,}.")
        if lines > ROW_MARGIN * LIMITS["specimens"] and not is_long:
            raise InputError(f"Its rows are more than the limit of {LIMITS['specimens']:,} specimens.")
        if not breaks and cells > ROW_MARGIN * LIMITS["specimens"]:
            check_limit("columns", cells)
        check_bytes(size, cells, has_too_many_lines=breaks > cells + _MOST_EMPTY_LINES)


def check_bytes(size: int, cells: int, has_too_many_lines: bool = False) -> None:
    if size > min(_MOST_BYTES, _FREE_BYTES + _BYTES_PER_CELL * cells) or has_too_many_lines:
        raise InputError(f"It holds over {size:,} bytes of text, too much for a table within the limits.")


def unpacked(data: bytes, is_long: bool) -> bytes:
    """The content of a gzip file, which is measured before any of it is kept; or else `data`."""
    if data.startswith(_GZIP):
        try:
            with gzip.open(io.BytesIO(data)) as stream:
                check_text(iter(partial(stream.read, PIECE), b""), is_long)
            data = gzip.decompress(data)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"It is a gzip file that is cut short or damaged ({error}).") from None
    if data[257:262] == b"ustar":
        raise InputError(f"It is a tar archive, which cannot be read. {_UNPACK}")
    for start, (kind, advice) in _UNREADABLE.items():
        if data.startswith(start):
            raise InputError(f"It is {kind}, which cannot be read. {advice}")
    return data
