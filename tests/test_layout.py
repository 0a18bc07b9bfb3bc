"""The docs describe the folders that exist, and their links lead somewhere."""

import ast
import re
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SOURCES = [path for top in ("farcheck", "impl", "theorems") for path in (ROOT / top).rglob("*.py")]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def read(path):
    return path.read_text(encoding="utf-8")


def test_the_architecture_page_has_one_line_for_each_package():
    packages = [f"{path.parent.relative_to(ROOT).as_posix()}/" for path in SOURCES if path.stem == "__init__"]
    listed = re.findall(r"^\| `([\w/]+/)` \|", read(ROOT / "docs/architecture.md"), flags=re.MULTILINE)
    assert sorted(listed) == sorted(packages)


def test_no_two_classes_share_a_name():
    classes = (
        node for path in SOURCES for node in ast.parse(read(path)).body if isinstance(node, ast.ClassDef)
    )
    assert [name for name, count in Counter(node.name for node in classes).items() if count > 1] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", read(page), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", read(page), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_readme_links_every_page():
    assert [
        page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in read(ROOT / "README.md")
    ] == []
