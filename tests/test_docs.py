"""The manual says what the code does."""

import doctest
import re
import runpy
import shlex
import shutil

import pytest

from tests.support import ROOT, vwlite
from vwlite.options.config import OPTIONS
from vwlite.options.vw_flags import LEFT_OUT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_flag_reference_is_that_of_the_declarations():
    script = runpy.run_path(str(ROOT / "scripts" / "make_flag_reference.py"))
    assert script["PAGE"].read_text() == "\n".join(script["lines"]()), (
        "run .venv/bin/python scripts/make_flag_reference.py"
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text()):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_flags_that_a_page_names_exist(page):
    of_scripts = {
        "help",
        "version",
        "completion",
        "seconds",
        "chart",
        "repeats",
        "inputs",
        "scale",
        "numprocesses",
    }
    known = {*OPTIONS, *(f"no_{name}" for name in OPTIONS), *LEFT_OUT, *of_scripts}
    assert set(re.findall(r"`--([a-z]\w+)", page.read_text())) <= known


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\]\(docs/([\w-]+\.md)", PAGES[0].read_text()))
    assert listed == {page.name for page in PAGES[1:]}


def test_the_readme_first_example_learns():
    shutil.copytree(ROOT / "data", "data")
    train, test = re.findall(r"^    scripts/run (.*)", PAGES[0].read_text(), re.MULTILINE)[:2]
    vwlite(train)
    result = vwlite(shlex.split(test.replace("<", "-d")))
    assert result.loss < 0.75 * result.figure("best constant's loss")


def test_the_example_of_hashing():
    text = (ROOT / "docs" / "features.md").read_text().replace("```", "")
    example = doctest.DocTestParser().get_doctest(text, {}, "features.md", None, 0)
    assert doctest.DocTestRunner().run(example) == (0, 2)
