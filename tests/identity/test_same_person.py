import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reciproca import AmbiguousError
from reciproca.community.lookup import find_person
from reciproca.graph_schema.facts import TABLES
from reciproca.loaders.identity.names import with_name_parts
from reciproca.loaders.resolve import resolve

ORCID, OTHER_ORCID = "0000-0002-1825-0097", "0000-0001-5109-3700"
TOGETHER, APART = [["wos:1", "wos:2"]], [["wos:1"], ["wos:2"]]
TURING = "Turing, Alan"


def at(name, place="Dept. of Physics, Univ. of Oslo, Norway", **more):
    return {"name": name, "affiliation": place, **more}


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        (["Zoë Løve"], ["LOVE, ZOE"], TOGETHER),
        (["Zoe Love"], ["Love, Z."], APART),
        (["Love, Z."], ["Love, Z."], APART),
        (["Zoe Love"], ["Love Zoe"], APART),
        (["Zoe Love"], ["Zoe K. Love"], APART),
        (["Zoe Love 0001", TURING], ["Zoe Love 0002", TURING], APART),
        (["Zoe Love", TURING], ["Love, Z.", TURING], TOGETHER),
        (["Love, Z.K.", "Turing, A."], ["Love ZK", "Turing, A."], TOGETHER),
        (["Zoe Love", TURING], ["Love Zoe", TURING], TOGETHER),
        (["Zoe Love", TURING], ["Zack Love", TURING], APART),
        (["Zoe A. Love", TURING], ["Love, Z.B.", TURING], APART),
        ([at("Zoe Love")], [at("Love, Z.", "University of Oslo")], TOGETHER),
        ([at("Zoe Love")], [at("Love, Z.", "University of Bergen")], APART),
        ([at("Zoe Love", orcid=ORCID)], [at("Zoe Love-Hart", None, orcid=ORCID)], TOGETHER),
        ([at("Zoe Love", orcid=ORCID)], [at("Zoe Love", orcid=OTHER_ORCID)], APART),
        ([at("Zoe Love", person="scopus:1")], [at("Zoe Love", person="scopus:2")], APART),
        ([at("Zoe Love", person="scopus:1")], [at("Zoe Love", None, person="dblp:l/ZoeLove")], TOGETHER),
        (
            [at("Zoe Love", person="aminer:1", orcid=ORCID)],
            [at("Zoe Love", person="aminer:1", orcid=OTHER_ORCID)],
            APART,
        ),
    ],
)
def test_two_authors(library, one, other, expected):
    library.add(("wos:1", one), ("wos:2", other))
    assert library.papers_of("l[oø]ve") == expected


def test_initials_that_fit_two_people_join_neither(library):
    library.add(("1", ["Zoe Love", TURING]), ("2", ["Zack Love", TURING]), ("3", ["Love, Z.", TURING]))
    assert library.papers_of("love") == [["1"], ["2"], ["3"]]


def test_two_authors_of_one_paper_are_two_people(library):
    library.add(("1", [at("Wei Wang"), at("Wei Wang"), at("Wang, W.")]))
    assert library.papers_of("wang") == [["1"]] * 3


def test_a_name_without_an_id_goes_to_the_namesake_with_evidence_or_to_none(library):
    library.add(("1", [at("Wei Chen", person="scopus:1")]), ("2", [at("Wei Chen", "MIT", person="scopus:2")]))
    library.add(("3", [at("Wei Chen", "MIT")]), ("4", ["Wei Chen"]), ("5", ["Chen, Wei"]))
    assert library.papers_of("chen") == [["1"], ["2", "3"], ["4", "5"]]


def test_an_own_table_has_one_person_for_a_string_and_shows_it_as_written(library):
    library.table("own", id=["1", "2", "3"], title=["A", "B", "C"], authors=["Love, Z.", "Love, Z.", "Hopper, Grace"])
    library.table("log", source_id=["grace hopper"], target=["Love, Z."])
    assert library.snapshot.people["name"].to_list() == ["Hopper, Grace", "Love, Z."]
    assert library.papers_of("love") == [["1", "2"]]


@pytest.mark.parametrize(("rival", "expected"), [("Bo Love", [["1", "2", "3"]]), ("Zack Love", [["1"], ["2", "3"]])])
def test_recurring_initials_in_an_own_table_join_only_the_one_name_that_fits(library, rival, expected):
    authors = ["Zoe Love;Alan Turing", "Z. Love;Alan Turing", "Z. Love", rival]
    library.table("own", id=list("1234"), title=list("ABCD"), authors=authors)
    assert library.papers_of("love") == [*expected, ["4"]]


@given(st.lists(st.from_regex(r"(Dr|Sir|Van|De|[A-Z][a-z]{1,4}) (Jr|Iii|Van|[A-Z][a-z]{1,4})", fullmatch=True)))
@settings(max_examples=10)
def test_plain_names_have_the_same_parts_as_their_other_spellings(names):
    def parts(spellings):
        return with_name_parts(pl.DataFrame({"name": spellings}, {"name": pl.String})).drop("name")

    assert parts(names).equals(parts([name.replace(" ", "  ") if " Jr" not in name else name for name in names]))


def test_site_users_are_joined_to_nobody(library):
    library.add(("1", ["Ada Lovelace"]))
    users = pl.DataFrame({"person": ["ai:1", "ai:2", "ai:7"], "name": ["Ada Lovelace", "Ada Lovelace", None]})
    library.community._store().append([{"people": users.with_columns(site=pl.lit("ai"), source=pl.lit("ai"))}])
    library.table("log", sender=["7"], target=["Ada Lovelace"])
    people = library.snapshot.people
    assert people["id"].to_list() == ["7", "ada-lovelace", "ai:1", "ai:2", "ai:7"]
    assert people["name"][-1] == "7"


def test_old_ids_are_still_found(library):
    library.add(("wos:1", ["Love, Z."]), ("wos:2", ["Ada Lovelace"]))
    ada, zoe = library.snapshot.people["id"]
    library.add(("wos:1", [at("Love, Zoe", person="scopus:5")]), source="fuller")
    library.table("staff", id=["E1", "E2"], name=["Zoe Love", "Ada Lovelace"])
    assert library.snapshot.people["id"].to_list() == ["E1", "E2"]
    assert [find_person(library.snapshot, who) for who in (zoe, "scopus:5", "Love, Zoe", ada)] == [0, 0, 0, 1]


def test_a_profile_may_use_an_id_that_was_made_here(library):
    library.add(("wos:1", ["Ada Lovelace"]))
    library.table("staff", id=["ada-lovelace"], name=["Countess Lovelace"])
    assert library.papers_of("lovelace") == [["wos:1"]]


def test_namesakes_are_offered_as_choices(library):
    library.add(("1", [at("Wei Chen", person="scopus:1")]), ("2", [at("Wei Chen", person="scopus:2")]))
    with pytest.raises(AmbiguousError) as error:
        find_person(library.snapshot, "chen, wei")
    assert error.value.choices == ["scopus:1", "scopus:2"]


def test_authors_do_not_exist_before_their_first_paper(library):
    library.add(("1", [at("Ada Lovelace", person="scopus:1", orcid=ORCID)]))
    assert library.snapshot.people["orcid"].to_list() == [ORCID]
    assert library.snapshot.before(0).size == 0


def test_staff_meet_their_papers(library):
    library.add(
        ("orcid", [at("King, A.", None, orcid=ORCID)]),
        ("scopus-a", [at("Turing, A.", None, person="scopus:11")]),
        ("scopus-b", [at("Turing, A.M.", None, person="scopus:12")]),
        ("address", [at("Hopper, G.", "Navy. grace@example.org"), at("Aiken, H.", "Navy. grace@example.org")]),
        ("place", [at("Noether, E.")]),
        ("chen-a", [at("Chen, W.", person="scopus:21")]),
        ("chen-b", [at("Chen, W.", person="scopus:22")]),
    )
    names = ["Ada Lovelace", "Alan Turing", "Grace Hopper", "Dr. Emmy Noether", "Wei Chen", "New Comer"]
    report = library.table(
        "staff",
        id=list("123456"),
        name=names,
        orcid=[ORCID, *[None] * 5],
        scopus_id=[None, "11; 12", *[None] * 4],
        email=[None, None, "Grace@example.org", *[None] * 3],
        institution=["University of Oslo"] * 6,
    )
    found = [library.papers_of(name) for name in names[:4]]
    assert found == [[["orcid"]], [["scopus-a", "scopus-b"]], [["address"]], [["place"]]]
    assert report.unmatched_staff.rows() == [
        ("5", "Wei Chen", "ambiguous", ["scopus:21", "scopus:22"]),
        ("6", "New Comer", "unmatched", []),
    ]
    assert "@" not in str(library.snapshot.authorships.rows() + library.snapshot.institutions.rows())


AUTHORS = st.fixed_dictionaries(
    {
        "name": st.sampled_from(["Wei Chen", "Chen, W.", "Wen Chen", "Chen Wei", "Zoe Love", "Love, Z.", None]),
        "person": st.sampled_from([None, None, None, "scopus:1", "scopus:2", "dblp:1"]),
        "orcid": st.sampled_from([None, None, None, ORCID, OTHER_ORCID]),
        "affiliation": st.sampled_from([None, "MIT", "University of Oslo"]),
    }
)
RECORDS = st.fixed_dictionaries(
    {
        "id": st.sampled_from(["wos:1", "wos:2", "wos:3", "pmid:1"]),
        "doi": st.sampled_from([None, None, "10.1000/a"]),
        "title": st.sampled_from("AB"),
        "authors": st.lists(AUTHORS, max_size=4),
    }
)


@settings(max_examples=15)
@given(st.lists(RECORDS, min_size=2, max_size=6), st.randoms())
def test_the_order_of_imports_changes_nothing(records, random):
    def outcome(rows):
        facts = {name: table.decode(pl.DataFrame(schema=table.stored_columns)) for name, table in TABLES.items()}
        return resolve({**facts, "papers": pl.DataFrame(rows, schema=facts["papers"].schema)}).tables

    rows = [{**record, "source": f"file {number}"} for number, record in enumerate(records)]
    first, second = outcome(rows), outcome(random.sample(rows, len(rows)))
    assert [name for name in first if not first[name].equals(second[name])] == []
    assert set(first["people"]["id"]) <= set(first["aliases"]["alias"])
    assert first["aliases"]["alias"].is_unique().all()
