"""What a file's first bytes say that it is: compressed, or of a kind that cannot be read."""

import gzip
import io
import zlib
from functools import partial

from bayesgui._errors import InputError
from bayesgui._formats.tables.text_size import PIECE, check_text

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
    b"PCFFGRA": ("a Prism file in the binary format (.pzf)", "Save it from Prism as .pzfx."),
    b"RDX2\n": ("an R data file", _EXPORT),
    b"RDX3\n": ("an R data file", _EXPORT),
    b"X\n\0\0\0": ("an R data file (.rds)", _EXPORT),
    b"\0" * 12 + b"\xc2\xea\x81\x60": ("a SAS data set", _EXPORT),
    b"HEADER RECORD*******": ("a SAS transport file", _EXPORT),
    b"MATLAB ": ("a MATLAB file", _EXPORT),
    b"\x89HDF": ("an HDF5 file", _EXPORT),
    b"PAR1\x15": ("a Parquet file", _EXPORT),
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
