import re
import shlex
from pathlib import Path

import pytest

from bayesgui._assessing.diagnostics import MEASURES
from bayesgui._assessing.estimators import ESTIMATORS
from bayesgui._cli.arguments import parse_arguments
from bayesgui._fitting.classifiers import CLASSIFIERS
from bayesgui._presenting.terms import meaning_of

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), ROOT / "benchmarks/README.md", ROOT / "packaging/README.md"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_every_link_leads_to_a_file_and_a_heading(page):
    for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.+)$", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_the_glossary_has_every_term_that_the_window_explains():
    source = " ".join(path.read_text("utf-8") for path in (ROOT / "bayesgui").rglob("*.py"))
    terms = [*re.findall(r"TERMS\[[\"'](.+?)[\"']\]", source), *MEASURES]
    terms += [*(each.label for each in CLASSIFIERS.values()), *(each.title for each in ESTIMATORS.values())]
    assert len(terms) > 40 and [each for each in terms if not meaning_of(each)] == []


def test_the_command_line_takes_every_command_that_the_manual_shows():
    text = "\n".join(page.read_text("utf-8") for page in PAGES).replace("\\\n", " ")
    commands = re.findall(r"^bayesgui (.+)$", text, re.MULTILINE)
    assert len(commands) > 15
    for command in commands:
        parse_arguments(shlex.split(command, comments=True))
