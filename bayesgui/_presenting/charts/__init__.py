"""Plots as plain data. The window draws them with pyqtgraph and the exports with matplotlib, so both agree."""
