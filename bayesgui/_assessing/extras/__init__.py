"""The costly parts of an assessment, worked out only when asked for."""
