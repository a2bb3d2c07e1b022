"""How good a classifier is, whether that can be believed, and whether to stop collecting."""
