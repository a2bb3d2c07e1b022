"""Simulated studies: the forecast, planning and practice."""
