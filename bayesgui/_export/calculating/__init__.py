"""The calculator's workbook: its formulas, and the sheets that hold them."""
