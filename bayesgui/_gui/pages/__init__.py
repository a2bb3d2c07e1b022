"""The pages at the centre of the window, one for each question."""
