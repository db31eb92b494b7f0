"""The README and the other pages, parsed."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt
from support import ROOT

README = ROOT / "README.md"
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]


@dataclass(frozen=True)
class Block:
    page: Path
    line: int
    language: str
    text: str

    def __str__(self):
        return f"{self.page.name}:{self.line}"


@cache
def tokens(page):
    outer = MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))
    return [token for parent in outer for token in (parent, *(parent.children or ()))]


def blocks(page):
    return [Block(page, token.map[0] + 1, token.info, token.content) for token in tokens(page) if token.type == "fence"]


def links(page):
    return [token.attrs[key] for token in tokens(page) for key in ("href", "src") if key in token.attrs]


def code(page):
    return [token.content for token in tokens(page) if token.type in ("code_inline", "code_block", "fence")]


def anchors(page):
    """As GitHub makes them from headings."""
    found = tokens(page)
    titles = (found[place + 1].content for place, token in enumerate(found) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}
