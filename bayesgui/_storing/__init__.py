"""A study's file: writing it, checking it, and bringing those of earlier releases forward."""
