"""Lab spreadsheets in, a plain `ImportedTable` out.

A reader for each format turns a file into a `Grid` of cells, and `layout` finds the header in it. `reshaping` brings
that to one row for each specimen, and `sample_sheet` adds what is known of them. `roles` picks the class, id and
feature columns, `design` the subjects and batches, and `assembly` reads the numbers. `reader` runs these in turn.
"""
