"""Files as their sources wrote them, against values that were counted independently."""

import csv
import itertools
import re

import pytest
import rispy
from support import SHARED_DATA, shared

from reciproca import Community

EXPECTED = SHARED_DATA / "exports" / "expected.tsv"
LINES = EXPECTED.read_text(encoding="utf-8").splitlines() if EXPECTED.exists() else []
ROWS = list(csv.DictReader(LINES, delimiter="\t", quoting=csv.QUOTE_NONE))

# Its note gives both figures: slots without a name are reported and left out.
NAMED_SLOTS = {"aminer/dblpExample-v13.json": 132}


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["file"])
def test_expected_values(read, community, row):
    found = read(path := shared(f"exports/{row['file']}"))
    (report,) = community.import_files(path).files
    assert report.records + sum(p.count for p in report.problems if p.skipped) == int(row["records"])
    assert community.stats()["papers"] == int(row["distinct_papers"] or 0)
    if row["a_title"]:
        assert len(found.authors()) == NAMED_SLOTS.get(row["file"], int(row["authorships"]))
        papers = [p for p in found["papers"] if (p["title"], p["year"]) == (row["a_title"], int(row["its_year"]))]
        assert row["its_first_author_surname"] in (papers[0]["authors"] or [{"name": ""}])[0]["name"]
    assert not any(re.search(r"\w@\w", address or "") for address in found.authors("affiliation"))
    assert not community.import_files(path).changes.written


@pytest.mark.parametrize(
    ("files", "papers"),
    [
        (["scopus/asreview-scopus.csv", "ris/scopus.ris"], 10),
        (["wos/wos_plaintext.txt", "wos/wos_tab_delimited_win_utf16.txt"], 50),
    ],
)
def test_two_exports_of_the_same_papers_double_nobody(tmp_path, files, papers):
    counts = []
    for n, order in enumerate([files[:1], *itertools.permutations(files)]):
        with Community(tmp_path / str(n)) as community:
            community.import_files(*(shared(f"exports/{name}") for name in order))
            counts.append([community.stats()[name] for name in ("papers", "researchers", "authorships")])
    assert counts[0][0] == papers
    assert counts[0] == counts[1] == counts[2]


def test_both_web_of_science_layouts_say_the_same(read):
    plain, tabbed = (read(shared(f"exports/wos/wos_{name}.txt")) for name in ("plaintext", "tab_delimited_win_utf16"))
    assert plain["papers"] == tabbed["papers"]


@pytest.mark.parametrize("name", ["googlescholar", "scopus", "zotero"])
def test_ris_agrees_with_rispy(read, name):
    path = shared(f"exports/ris/{name}.ris")
    entries, found = rispy.load(path, encoding="utf-8-sig"), read(path)
    assert found.authors() == [name for entry in entries for name in entry.get("authors") or entry["first_authors"]]
    assert found.values("papers", "doi") == [entry.get("doi", "").lower() or None for entry in entries]


def test_the_whole_folder(community):
    community.import_files(shared("exports"))
    assert community.stats()["papers"] > 1000
