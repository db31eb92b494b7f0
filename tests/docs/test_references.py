"""What the pages point to is there."""

import re
from functools import cache
from urllib.parse import urlsplit

import pytest
from support import ROOT, SHARED_DATA

from docs import manual

FOLDERS = ("src", "tests", "scripts", "benchmarks", "docs", ".ci")
SOURCE_FILE = r"[\w./-]+\.(py|js|css|md|toml|yml)(::\w+)?"
SOURCE_FOLDER = r"\w+/(\w+/)+"
FROM_THE_ROOT = rf"({'|'.join(map(re.escape, FOLDERS))}|\.\./shared)/[\w./-]+"
PATH = re.compile(f"{SOURCE_FILE}|{SOURCE_FOLDER}|{FROM_THE_ROOT}")

every_page = pytest.mark.parametrize("page", manual.PAGES, ids=lambda page: page.name)


@cache
def repository():
    return [*ROOT.iterdir(), *(path for folder in FOLDERS for path in (ROOT / folder).rglob("*"))]


def exists(name):
    """A page may leave out the start of a path, and may name a test as FILE::TEST."""
    if name.startswith("../shared"):
        return not SHARED_DATA.exists() or (ROOT / name).exists()
    path, _, test = name.partition("::")
    found = [known for known in repository() if known.as_posix().endswith(f"/{path.rstrip('/')}")]
    return any(not test or f"def {test}(" in known.read_text(encoding="utf-8") for known in found)


def leads_somewhere(link, page):
    address = urlsplit(link)
    if address.scheme:
        return True
    target = (page.parent / address.path).resolve() if address.path else page
    return target.exists() and (not address.fragment or address.fragment in manual.anchors(target))


@every_page
def test_links_lead_to_a_file_and_a_heading(page):
    assert [link for link in manual.links(page) if not leads_somewhere(link, page)] == []


@every_page
def test_named_files_exist(page):
    named = filter(PATH.fullmatch, " ".join(manual.code(page)).split())
    assert [name for name in named if not exists(name)] == []


def test_what_is_missing_is_noticed():
    assert not any(map(exists, ["engine/nothing.py", "ngine/ranker.py", "tests/test_cli.py::test_nothing"]))
    assert not any(leads_somewhere(link, manual.README) for link in ["docs/nothing.md", "docs/peers.md#nothing"])
