"""Every relative link, picture and anchor in the manual leads somewhere."""

import re
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt

from tests.support import ROOT

PATTERNS = ("*.md", "docs/*.md", "*/README.md", "tests/*/README.md", "smac/data/*.md")
PAGES = sorted({page for pattern in PATTERNS for page in ROOT.glob(pattern)})


def as_html(page):
    return MarkdownIt().enable("table").render(page.read_text(encoding="utf-8"))


def links(page):
    """Code is escaped in the HTML, so a link in an example is not taken for one."""
    return re.findall(r' (?:href|src|srcset)="(.*?)"', as_html(page))


def anchors(page):
    """As GitHub makes them: small letters, no punctuation, and a hyphen for each space."""
    headings = re.findall(r"<h\d>(.*?)</h\d>", as_html(page))
    return {re.sub(r"<.*?>|&\w+;|[^\w -]", "", text).lower().replace(" ", "-") for text in headings}


def resolves(page, link):
    address = urlsplit(unquote(link))
    if address.scheme:
        return True
    target = page.parent / address.path if address.path else page
    return target.exists() and (not address.fragment or address.fragment in anchors(target))


def test_every_link_resolves():
    found = [(page, link) for page in PAGES for link in links(page)]
    assert len(found) > 100
    assert [f"{page}: {link}" for page, link in found if not resolves(page, link)] == []


def test_a_missing_page_or_heading_is_noticed():
    readme = ROOT / "README.md"
    assert resolves(readme, "docs/architecture.md#glossary")
    assert not resolves(readme, "docs/architecture.md#no-such-heading")
    assert not resolves(readme, "docs/no-such-page.md")


def test_the_readme_lists_every_page_and_every_picture_is_used():
    listed = {urlsplit(link).path for link in links(ROOT / "README.md")}
    assert {f"docs/{page.name}" for page in ROOT.glob("docs/*.md")} <= listed
    used = {page.parent / link for page in PAGES for link in links(page)}
    assert set(ROOT.glob("docs/images/*")) <= used
