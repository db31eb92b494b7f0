import polars as pl
import pytest
from support import shared

from reciproca import InputError

ORCID = "0000-0002-1825-0097"


def scopus(name, number, **more):
    return {"name": name, "person": f"scopus:{number}", **more}


@pytest.fixture
def chens(library):
    library.add(("1", ["Wei Chen", "Zoe Love"]), ("2", ["Wei Chen"]), ("3", ["Wei Chen"], {"doi": "10.1000/c"}))
    return library


def test_find_lists_exact_then_near_names(chens, cli):
    chens.add(("4", ["Wei Cheng"]))
    found = cli("people", "find", "chen, wei", "--format", "csv").rows
    assert [(row["id"], row["papers"]) for row in found] == [("wei-chen", "3"), ("wei-cheng", "1")]
    assert "Nobody" in cli("people", "find", "Qxqxqx").err


@pytest.mark.parametrize(
    ("typed", "name"),
    [("zoe oneil", "Zoë O'Neil"), ("DARCY, ANN", "Ann D'Arcy"), ("Wei Chan", "Wei Chen"), ("Kove", "Lee Kovel")],
)
def test_the_sieve_of_a_large_community_keeps_whoever_is_meant(chens, monkeypatch, typed, name):
    monkeypatch.setattr("reciproca.community.lookup.MOST_NAMES_COMPARED", 0)
    chens.add(("4", ["Zoë O'Neil", "Ann D'Arcy", "Lee Kovel"]))
    assert chens.community.find_people(typed)["name"][0] == name


def test_duplicates_give_evidence_and_can_be_dismissed(library, cli):
    library.add(("1", [scopus("Wei Chen", 1), "Zoe Love"]), ("2", [scopus("Chen, W.", 2), "Zoe Love"]))
    library.add(("3", ["Ada King", "King, A."]))
    [pair] = cli("people", "duplicates", "--format", "csv").rows
    assert (pair["first_id"], pair["second_id"]) == ("scopus:1", "scopus:2")
    assert "Zoe Love" in pair["evidence"]
    assert cli("people", "split", "scopus:1", "scopus:2").code == 0
    assert cli("people", "duplicates", "--format", "csv").rows == []


def test_keeping_people_apart_changes_no_id_and_holds_against_new_evidence(library):
    library.add(("1", ["Wei Chen"]), ("2", ["Chen, W.", "Zoe Love"]))
    library.table("log", sender=["Ada Lovelace"], target=["7"])
    before = library.snapshot.people
    library.community.split_person("Wei Chen", "W. Chen")
    library.community.split_person("Ada Lovelace", 7)
    assert library.snapshot.people.equals(before)
    library.add(("3", ["Wei Chen", "Zoe Love", "Ada Lovelace"]))
    assert library.papers_of("chen") == [["1", "3"], ["2"]]
    assert library.papers_of("lovelace") == [["3"]]


def test_a_merge_outlasts_imports_and_can_be_undone(library, cli):
    library.add(("1", [scopus("Ada Byron", 1)]), ("2", [scopus("Ada King", 2)]))
    library.table("log", sender=["7"], target=["8"])
    assert cli("people", "merge", "Ada King", "Ada Byron").code == 0
    library.add(("3", [scopus("Byron, A.", 1)]))
    assert library.papers_of("ada") == [["1", "2", "3"]]
    assert library.community.describe_person("Ada Byron").row(0)[:2] == ("scopus:2", "Ada King")
    assert library.community.merge_people("scopus:2", 7).row(0)[:2] == ("7", "Ada King")
    assert library.community.split_person(7, "Ada Byron")["papers"].to_list() == [1, 2]
    assert cli("people", "split", "7").code == 0
    assert library.snapshot.people["id"].to_list() == ["7", "8", "scopus:1", "scopus:2"]


@pytest.mark.parametrize("kind", ["names", "ids", "own"])
def test_split_papers_outlast_imports_and_can_be_merged_back(library, kind):
    def add(*ids):
        if kind == "own":
            library.table(ids[0], id=ids, title=ids, authors=["Wei Chen"] * len(ids))
        else:
            library.add(
                *((id_, [scopus("Wei Chen", 1) if kind == "ids" else "Wei Chen"]) for id_ in ids), source=ids[0]
            )

    add("1", "2", "3", "4")
    [old] = library.snapshot.people["id"]
    kept, new = library.community.split_person("Wei Chen", papers=["2", "3"])["id"]
    add("2", "1", "3")
    assert kept == old
    assert library.papers_of("chen") == [["1", "4"], ["2", "3"]]
    library.community.split_person(new, papers=["3"])
    assert library.papers_of("chen") == [["1", "4"], ["2"], ["3"]]
    library.community.merge_people(kept, new)
    assert library.papers_of("chen") == [["1", "2", "4"], ["3"]]


def test_split_takes_away_a_spelling_that_evidence_joined(library):
    library.add(("1", ["Wei Chen", "Zoe Love"]), ("2", ["Chen, W.", "Zoe Love"]))
    assert library.community.split_person("Wei Chen", "Chen, W.")["name"].to_list() == ["Wei Chen", "W. Chen"]
    assert library.papers_of("chen") == [["1"], ["2"]]


def test_split_frees_staff_from_a_namesakes_papers(library):
    library.add(("1", [scopus("Wei Chen", 1)]))
    library.table("staff", id=["E1"], name=["Wei Chen"])
    library.community.split_person("E1", "scopus:1")
    library.add(("2", [scopus("Wei Chen", 1)]))
    assert library.papers_of("chen") == [[], ["1", "2"]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["merge", "Wei Chen", "wei-chen"], "two different people"),
        (["split", "Wei Chen"], "not merged"),
        (["split", "Wei Chen", "Wei Chen"], "two people"),
        (["split", "Zoe Love", "--paper", "2"], "wrote no paper"),
        (["forget", "Wei Chan"], "Did you mean"),
        (["opt-out", "Qxqxqx"], "Nobody"),
    ],
)
def test_mistakes_change_nothing(chens, cli, arguments, message):
    before = chens.community._store().head()
    run = cli("people", *arguments)
    assert run.code == 2
    assert message in run.err
    assert chens.community._store().head() == before


def test_an_opt_out_is_live_and_can_be_undone(chens, cli):
    settled = chens.community._store().head().settled
    assert cli("people", "opt-out", "Wei Chen").code == 0
    assert chens.opted_out() == ["wei-chen"]
    cli("people", "opt-out", "Wei Chen", "--undo")
    assert chens.opted_out() == []
    assert chens.community._store().head().settled == settled


def test_an_opt_out_survives_merges_and_splits(chens):
    community = chens.community
    community.opt_out("Wei Chen")
    community.opt_out("Zoe Love", opted_out=False)
    community.merge_people("Zoe Love", "Wei Chen")
    assert chens.opted_out() == ["zoe-love"]
    community.split_person("zoe-love")
    community.split_person("wei-chen", papers=["https://doi.org/10.1000/C"])
    assert chens.opted_out() == ["wei-chen", "wei-chen.2", "zoe-love"]


def test_an_opt_out_follows_each_namesake_that_an_import_reveals(chens):
    chens.community.opt_out("Wei Chen")
    chens.add(("2", [scopus("Wei Chen", 2)]), ("3", [scopus("Wei Chen", 3)]), source="scopus")
    assert chens.opted_out() == ["scopus:2", "scopus:3", "wei-chen"]


def test_an_opt_out_outlasts_its_source(chens):
    chens.community.opt_out("Wei Chen")
    chens.community.drop_source("export")
    assert chens.snapshot.size == 1
    chens.add(("9", [scopus("Wei Chen", 1)]))
    assert chens.opted_out() == ["scopus:1"]


def test_wishes_cannot_be_dropped_or_replaced(chens):
    chens.community.opt_out("Wei Chen")
    with pytest.raises(InputError, match="cannot be dropped"):
        chens.community.drop_source("live")
    with pytest.raises(InputError, match="reserved"):
        chens.table("decisions", name=["Ada Lovelace"])


def test_forget_leaves_no_trace_and_no_import_restores_it(cli, community, db, write):
    files = [
        write("staff.csv", f"id,name,email,orcid\nE4711,Ada Lovelace,countess@example.org,{ORCID}\nE2,Alan Turing,,\n"),
        write(
            "papers.csv",
            'id,title,authors,affiliations\n1,Notes,"Lovelace, Ada;Alan Turing",Ockham;Bletchley countess@example.org\n'
            "2,More,A. Lovelace;Alan Turing,\n",
        ),
        write("log.csv", "source,target\nE4711,E2\nE2,countess@example.org\nada lovelace,Zoe Love\nZoe Love,E2\n"),
        write("grants.csv", "holder,level,title\nAda Lovelace;Alan Turing,national,Engines\n"),
        write("conflicts.csv", "first,second,reason\nE2,E4711,Lovelace's pupil\n"),
    ]
    cli("import", *files)
    cli("people", "opt-out", "E4711")
    community.close()
    assert cli("people", "forget", "Ada Lovelace").code == 0
    assert "Nothing changed" in cli("import", *files).err
    cli("import", write("new.csv", f"name,orcid\nA. King,{ORCID}\nADA LOVELACE,\nGrace Hopper,\n"))
    stored = b"".join(path.read_bytes() for path in db.rglob("*") if path.is_file()).lower()
    assert [word for word in (b"lovelace", b"countess", b"e4711", b"ockham", ORCID.encode()) if word in stored] == []
    stats = community.stats()
    assert [stats[kind] for kind in ("researchers", "papers", "authorships", "contacts", "grants")] == [3, 2, 2, 1, 1]


def test_forget_veils_the_dblp_keys_and_file_names_that_name_the_person(community, db, write):
    def article(key, *authors, cites=""):
        names = "".join(f"<author>{name}</author>" for name in authors)
        return f'<article key="{key}">{names}<title>Notes</title><year>2020</year><cite>{cites}</cite></article>'

    hers = article("conf/x/LovelaceT20", "Ada Lovelace", "A. Turing")
    citing = article("conf/x/Hopper20", "Grace Hopper", cites="conf/x/LovelaceT20")
    files = (
        write("AdaLovelace.xml", f"<dblp>{hers}{citing}</dblp>"),
        write("lovelace 2.csv", "name\nAda Lovelace\nBo Li\n"),
    )
    community.import_files(*files)
    community.forget_person("Ada Lovelace")
    community.forget_person("A. Turing")
    assert not community.import_files(*files).changes.written
    community.import_files(write("new.xml", f"<dblp>{article('conf/x/Lovelace21', 'Ada Lovelace')}</dblp>"))
    assert [community.stats()[kind] for kind in ("researchers", "papers", "citations")] == [2, 3, 1]
    assert "dblp:conf/x/Hopper20" in community._view().snapshot.papers["id"]
    community.close()
    assert b"lovelace" not in b"".join(path.read_bytes() for path in db.rglob("*") if path.is_file()).lower()


def test_forget_recognises_the_same_paper_from_another_source(library):
    library.add(("wos:1", ["Love, Z.", "Alan Turing"], {"doi": "10.1000/a"}))
    library.community.forget_person("Love, Z.")
    zoe = scopus("Love, Zoe", 1)
    library.add(("pmid:1", [zoe, "Alan Turing"], {"doi": "10.1000/a"}), ("pmid:2", [zoe]), source="other")
    assert library.snapshot.people["name"].to_list() == ["Alan Turing"]


def test_forget_spares_namesakes(library):
    papers = ("1", [scopus("Wei Chen", 1), scopus("Wei Chen", 2)]), ("2", ["Wei Chen"]), ("3", [scopus("Ada King", 3)])
    library.add(*papers)
    library.community.forget_person("scopus:1")
    library.community.forget_person("Ada King")
    library.add(*papers, ("4", [scopus("Ada King", 4)]), ("5", ["Ada King"]), source="again")
    assert library.papers_of("chen") == [["1", "2"]]
    assert library.community.describe_person("Wei Chen")["id"].item() == "scopus:2"
    assert library.papers_of("king") == [["4"]]


def test_forget_erases_a_site_users_posts(community):
    site = shared("qa/datascience.meta")
    community.import_files(site)
    snapshot = community._view().snapshot
    row = snapshot.answers["person"].drop_nulls().mode().min()
    who = snapshot.people["id"][row]
    community.forget_person(who)
    community.import_files(site)
    _, facts = community._store().read()
    assert not any(who in rows["person"] for rows in facts.values() if "person" in rows.columns)
    assert community.stats()["answers"] <= snapshot.answers.filter(pl.col("person").ne_missing(row)).height
    with pytest.raises(InputError, match="Nobody"):
        community.describe_person(who)


def test_a_dry_run_says_what_would_be_added_and_joined(cli, db, write):
    first = write("a.csv", "id,title,authors\n1,Notes,Ada Lovelace\n")
    assert "researchers: 1 would be added" in cli("import", first, "--dry-run").err
    assert not db.exists()
    cli("import", first)
    run = cli("import", write("b.csv", "id,title,authors\n2,More,Ada Lovelace;Zoe Love\n"), "--dry-run")
    assert "researchers: 1 would be added, 1 joined" in run.err
    assert cli("stats", "--format", "json").json["papers"] == 1


def test_an_import_lists_unmatched_staff_and_writes_rejected_rows(chens, cli, write, tmp_path):
    staff = write("staff.csv", "Mitarbeiter,department\nWei Chen,A\nZ. Love,B\nNew Comer,B\n,C\n")
    run = cli("import", staff, "--column", "name=Mitarbeiter", "--rejected", tmp_path / "left.csv")
    assert "ambiguous: Z. Love (id z-love), who may be zoe-love" in run.err
    assert "unmatched: New Comer" in run.err
    assert pl.read_csv(tmp_path / "left.csv")["line"].to_list() == [5]
    assert cli("import", staff, "--rejected", staff).code == 2


def test_every_command_works_on_either_store(small):
    before = small.stats()
    small.opt_out("cy")
    assert small.merge_people("bo", "cy")["opted_out"].to_list() == [True]
    assert small.split_person("bo")["id"].to_list() == ["bo", "cy"]
    assert small.stats() == before
    small.forget_person("Ada Lovelace")
    _, facts = small._store().read()
    assert "Lovelace" not in str([rows.rows() for rows in facts.values()])
    assert [small.stats()[kind] for kind in ("researchers", "contacts", "answers", "grants")] == [4, 3, 1, 1]


@pytest.mark.parametrize("typed", ["x", "王", "???", ""])
def test_the_sieve_takes_any_text(chens, monkeypatch, typed):
    monkeypatch.setattr("reciproca.community.lookup.MOST_NAMES_COMPARED", 0)
    assert chens.community.find_people(typed).is_empty()


def test_an_opt_out_passes_to_namesakes_who_take_the_persons_place(library):
    library.table("staff", name=["Bo Li", "Ada Byron"])
    library.community.opt_out("Bo Li")
    staff = pl.DataFrame({"id": ["s1", "s2", "s3"], "name": ["Ada Byron", "Bo Li", "Bo Li"]})
    library.community.import_files(staff, source="staff", replace=True)
    assert {"s2", "s3"} == set(library.opted_out()) & {"s1", "s2", "s3"}
    library.community.opt_out("s2", opted_out=False)
    library.community.fold_live_events()
    assert {"s3"} == set(library.opted_out()) & {"s1", "s2", "s3"}


def test_a_write_that_waited_for_forget_does_not_bring_the_person_back(library):
    library.table("lovelace.csv", sender=["Ada Lovelace", "Bo Li"], recipient=["Bo Li", "Cy Young"])
    library.community.forget_person("Ada Lovelace")
    late = pl.DataFrame({"sender": ["cy-young"], "recipient": ["ada-lovelace"], "occurrence": [1]})
    library.community._record_live({"contacts": late})
    library.community.fold_live_events()
    assert library.snapshot.people["id"].to_list() == ["bo-li", "cy-young"]
    assert "lovelace" not in library.community.sources().write_csv()
