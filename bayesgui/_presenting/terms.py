"""What each term means. The manual's glossary is the one source, and explains any heading that it names."""

import re

from bayesgui._assessing.diagnostics import MEASURES
from bayesgui._assets import manual

_ENTRY = re.compile(r"^\| (.+?) \| (.+\.) \|$", re.MULTILINE)
TERMS = {term.lower(): meaning for term, meaning in _ENTRY.findall((manual() / "glossary.md").read_text("utf-8"))}
MEASURE_TITLES = {name: "AUC" if name == "auc" else name.capitalize() for name in MEASURES}


def meaning_of(heading: str) -> str:
    """Empty if the glossary lacks it."""
    return TERMS.get(heading.lower(), "")
