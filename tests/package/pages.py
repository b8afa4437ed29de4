"""Reads the docs: their code blocks, sections and links."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
README, REFERENCE = ROOT / "README.md", ROOT / "docs/reference.md"
TOPICS = sorted(ROOT.glob("docs/*.md"))
PAGES = [README, ROOT / "CHANGELOG.md", *TOPICS]
_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.M | re.S)


def each(name, paths):
    return pytest.mark.parametrize(name, list(paths), ids=lambda path: path.name)


def blocks(page, *languages):
    found = _BLOCK.findall(page.read_text("utf-8"))
    return [code for language, code in found if language in languages]


def prose(page):
    return _BLOCK.sub("", page.read_text("utf-8"))


def sections(page):
    """The prose from each heading to the next, by the anchor that GitHub gives it."""
    _, *parts = re.split(r"^#+ (.*)", prose(page), flags=re.M)
    found = {}
    for title, text in zip(parts[::2], parts[1::2], strict=True):
        found.setdefault(re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-"), text)
    return found


def links(page, text):
    """The file and the anchor of each link in `text`, which is from `page`."""
    targets = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text)
    return [(page.parent / name if name else page, anchor) for name, anchor in targets]
