import pytest
from support import shared


def test_records_join_through_any_id_and_keep_the_users_own(library):
    library.add(("pmid:1", ["Lovelace, Ada"], {"doi": "10.1000/abc", "abstract": "Engines."}))
    library.add(("openalex:W1", ["Ada Lovelace"], {"other_ids": ["pmid:1"], "venue": "Memoirs"}), source="other")
    library.table("own", id=["10.1000/ABC"], title=["Notes"], authors=["Ada Lovelace"])
    assert library.snapshot.papers.select("id", "title", "abstract", "doi", "venue").rows() == [
        ("10.1000/ABC", "Notes", "Engines.", "10.1000/abc", "Memoirs")
    ]
    assert library.snapshot.authorships.height == 1


def test_a_title_alone_joins_nothing(library):
    library.add(*((id_, ["Ada Lovelace"], {"title": "Foreword"}) for id_ in ("dblp:a", "dblp:b")))
    assert library.snapshot.papers.height == 2


def test_a_later_own_table_corrects_an_earlier_one(library):
    library.table("old", id=["p"], title=["Nots"], authors=["Ada Lovelace;Nobody Atall"])
    library.table("new", id=["p"], title=["Notes"], authors=["Ada Lovelace"])
    assert library.snapshot.papers["title"].to_list() == ["Notes"]
    assert library.snapshot.people["name"].to_list() == ["Ada Lovelace"]


@pytest.mark.parametrize(
    "other",
    [
        ["Zhou, Y.", "Müller, J.", "Wang, L.", "Wang, L."],
        ["Zhou Yu", "Jan Mueller", "Lei Wang", "Li Wang"],
        ["Wang, Li", "Müller, J."],
    ],
)
def test_author_lists_are_aligned(library, other):
    library.add(("wos:1", ["Yu Zhou", "Jan Müller", "Lei Wang", "Li Wang"]), source="a")
    library.add(("wos:1", other), source="b")
    assert library.snapshot.size == 4
    assert library.snapshot.authorships["position"].to_list() == [1, 2, 3, 4]


def test_an_author_whom_only_the_shorter_list_has_is_kept(library):
    library.add(("wos:1", ["Ada Lovelace", "Alan Turing", "Mary Somerville"]), source="a")
    library.add(("wos:1", ["Grace Hopper"]), source="b")
    assert library.snapshot.authorships.row(3, named=True)["name"] == "Grace Hopper"


@pytest.mark.parametrize(
    ("reference", "is_found"),
    [
        ("pmid:9", True),
        ("10.1000/x(1)2", True),
        ("Menabrea L, 1842, SCI MEM, V3, DOI 10.1000/X(1)2.", True),
        ("Menabrea L., Sketch of the Analytical Engine: with notes, Scientific Memoirs, 3, (1842)", True),
        ("Menabrea, L. (1842). SKETCH OF THE ANALYTICAL ENGINE. With notes. London.", True),
        ("Menabrea L., Sketch of the analytical engine: with notes, Memoirs, (1953)", False),
        ("Menabrea L., Sketch of the analytical engine: a reply, Memoirs, (1842)", False),
        ("Menabrea L., Sketch of the analytical engine: with notes (1842) doi:10.1000/other", False),
    ],
)
def test_references(library, reference, is_found):
    cited = {"title": "Sketch of the analytical engine: with notes", "year": 1842, "doi": "10.1000/x(1)2"}
    library.add(("wos:1", ["Ada Lovelace"], {"references": [reference]}))
    library.add(("wos:2", ["Luigi Menabrea"], {**cited, "other_ids": ["pmid:9"]}))
    assert library.snapshot.citations.rows() == [(0, 1)] * is_found


@pytest.mark.parametrize(
    ("fuller", "other", "papers"),
    [
        ("scopus/asreview-scopus.csv", "ris/scopus.ris", 10),
        ("wos/wos_plaintext.txt", "wos/wos_tab_delimited_win_utf16.txt", 50),
    ],
)
def test_two_exports_of_the_same_papers_double_nobody(community, fuller, other, papers):
    community.import_files(shared(f"exports/{fuller}"))
    before = community.stats()
    community.import_files(shared(f"exports/{other}"))
    after = community.stats()
    assert after["papers"] == papers
    assert (after["researchers"], after["authorships"]) == (before["researchers"], before["authorships"])
