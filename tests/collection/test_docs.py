import re

import pytest

from scripts import generate
from tests.support.homes import ROOT

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("roles/*/README.md")]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_the_generated_files_are_current():
    for path, text in generate.files().items():
        assert path.read_text() == text, "Run `make docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_every_check_is_in_the_troubleshooting_page():
    source = "".join(path.read_text() for path in (ROOT / "plugins").rglob("*.py"))
    names = set(re.findall(r'(?:Check\.of|Skipped|judge|failed_check)\(\s*"(\w+)"', source))
    assert len(names) > 15
    assert names - set(re.findall(r"`(\w+)`", (ROOT / "docs/troubleshooting.md").read_text())) == set()
