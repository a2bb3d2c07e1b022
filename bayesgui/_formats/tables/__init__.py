"""Lab spreadsheets in, a plain `ImportedTable` out.

`delimited` and `workbook` turn a file into a `Grid` of cells, `layout` finds the header and the specimens in it,
`roles` picks the class, id and feature columns, and `reader` runs these steps in turn.
"""

from bayesgui._formats.tables.model import ImportedTable, Preview, ReadOptions
from bayesgui._formats.tables.numerals import parse_number
from bayesgui._formats.tables.reader import preview, read_table, read_text

__all__ = ["ImportedTable", "Preview", "ReadOptions", "parse_number", "preview", "read_table", "read_text"]
