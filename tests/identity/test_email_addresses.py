"""An author's address joins them to a table of staff, and is shown to nobody."""

import pytest


def pubmed(*authors, pmid=1):
    lines = [f"FAU - {name}\n" + (f"AD  - {line}\n" if line else "") for name, line in authors]
    return f"PMID- {pmid}\nTI  - On engines\nDP  - 2020\n{''.join(lines)}\n"


def stored_emails(community):
    return [author["email"] for authors in community._store().read()[1]["papers"]["authors"] for author in authors]


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("Oslo. Electronic address: ZL7@example.org.", "Bergen.", ["zl7@example.org", None]),
        ("Oslo (zl7@example.org)", "Bergen", ["zl7@example.org", None]),
        ("Oslo. zl7@example.org", None, [None, None]),
        ("Oslo. z.love@example.org", None, ["z.love@example.org", None]),
        ("Oslo. office@example.org", "Oslo. office@example.org", [None, None]),
        ("Oslo. turing@example.org", "Oslo. turing@example.org", [None, "turing@example.org"]),
        ("Oslo. a@example.org, b@example.org", "Bergen", [None, None]),
        ("Oslo. {love, turing}@example.org", "Bergen", [None, None]),
    ],
)
def test_an_address_is_kept_only_where_it_is_clearly_the_authors(community, write, one, other, expected):
    community.import_files(write("a.nbib", pubmed(("Love, Zoe", one), ("Turing, Alan", other))))
    assert stored_emails(community) == expected
    affiliation = community._view().snapshot.authorships["affiliation"][0]
    assert affiliation == "Oslo"


def test_staff_join_an_export_by_an_address_that_nothing_shows(cli, library, db, write, tmp_path):
    papers = pubmed(("Love, Z", "Oslo. zl7@example.org")) + pubmed(("Love, Z", "Bergen. zl8@example.org"), pmid=2)
    runs = [cli("import", write("a.nbib", papers), write("staff.csv", "name,email\nZoe Love,ZL7@example.org\n"))]
    assert library.papers_of("Zoe Love") == [["pmid:1"]]

    runs += [cli("people", "find", "Love", "--format", "json"), cli("people", "duplicates")]
    runs += [cli("export", tmp_path / "out" / name) for name in ("tables", "graph.graphml")]
    assert [run.code for run in runs] == [0] * 5
    shown = [str([rows.rows() for rows in library.snapshot.tables.values()]), *(run.out + run.err for run in runs)]
    shown += [path.read_text() for path in (tmp_path / "out").rglob("*.*")]
    assert [text for text in shown if "zl7" in text.lower() or "zl8" in text] == []


def test_forget_erases_an_authors_address_and_remembers_it(community, db, write):
    community.import_files(write("a.nbib", pubmed(("Love, Z", "Oslo. zl7@example.org"), ("Turing, Alan", "Bergen"))))
    community.forget_person("Love, Z.")
    community.import_files(write("b.nbib", pubmed(("Love, Zoe", "Oslo. zl7@example.org"), pmid=2)))
    assert community._view().snapshot.people["name"].to_list() == ["Alan Turing"]
    assert b"zl7" not in b"".join(path.read_bytes() for path in db.rglob("*") if path.is_file())


def test_someone_with_an_id_is_never_shown_by_their_address(library):
    library.table("staff", id=["p1", "p2"], name=[None, "Bo Li"], email=["ada@example.org", None])
    library.table("mail", sender=["ada@example.org"], recipient=["p2"])
    assert library.snapshot.people["name"].to_list() == ["p1", "Bo Li"]
