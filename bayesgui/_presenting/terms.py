"""What each term means. The manual's glossary is the one source, and explains any heading that it names."""

import re

from bayesgui._assessing.diagnostics import MEASURES
from bayesgui._assets import manual
from bayesgui._wording import is_journal_style

_ENTRY = re.compile(r"^\| (.+?) \| (.+\.) \|$", re.MULTILINE)
TERMS = {term.lower(): meaning for term, meaning in _ENTRY.findall((manual() / "glossary.md").read_text("utf-8"))}
MEASURE_TITLES = {name: "AUC" if name == "auc" else name.capitalize() for name in MEASURES}


def meaning_of(heading: str) -> str:
    """Empty if the glossary lacks it."""
    return TERMS.get(heading.lower(), "")


def expected_heading() -> str:
    return "Optimism-corrected" if is_journal_style() else "Expected of new specimens"


def counted_heading() -> str:
    return "Apparent" if is_journal_style() else "Counted on these"
