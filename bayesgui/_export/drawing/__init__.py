"""Charts on paper, with matplotlib. Slow to import, so `figures` does that on first use."""

# These come with matplotlib, so they are the same on every computer.
DEFAULT_FONT = "DejaVu Sans"
SHIPPED_FONTS = (DEFAULT_FONT, "DejaVu Serif")
