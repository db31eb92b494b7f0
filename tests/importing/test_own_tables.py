"""Tables as people really save and type them."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reciproca.errors import InputError

LOG = "source,target,time\nZoë,Ada,2024-01-31\nAda,Zoë,2024-02-01\n"


@pytest.mark.parametrize(
    "saved",
    [
        LOG.replace(",", ";"),
        LOG.replace(",", "\t").encode("utf-16"),
        LOG.replace(",", " "),
        LOG.replace(",", ", ").replace("\n", "\r"),
        "\ufeff" + LOG.replace("\n", ",\r\n"),
        LOG.replace("ë", "e\u0308"),
        "sep=,\nContact log, 2024\n\n" + LOG + ",,\n",
        LOG.replace("source,target,time", "Sender ID,TO,SentAt"),
        LOG.replace("time\n", "time\n(name),(name),[date]\n") + "# exported by hand\nTotal,2,\n",
        "```csv\n" + LOG + "```\n",
        LOG.replace("\nAda", "\nsource,target,time\nAda"),
    ],
)
def test_other_ways_to_save_a_table_give_the_same_facts(read, saved):
    assert read(saved)["contacts"] == read(LOG)["contacts"]


def test_a_named_encoding(read):
    assert read(LOG.encode("cp1252"), encoding="cp1252")["contacts"] == read(LOG)["contacts"]


@pytest.mark.parametrize("written", ["1034", "1034.0", "1,034", "1.034", "1 034", "1.034E+03", "１０３４"])
def test_an_id_is_the_same_however_a_spreadsheet_wrote_it(read, written):
    assert read(f"source;target\n{written};007\n").values("contacts", "sender", "recipient") == [("1034", "007")]


def test_an_id_that_lost_digits_is_refused(read):
    with pytest.raises(InputError, match=r"line 2.*5\.71904E\+10"):
        read("name,scopus_id\nAda,5.71904E+10\n")


def test_placeholders_are_nobody_but_short_names_are(read):
    found = read("source,target\n#N/A,Ada\nNaN,Ada\nn/a,Ada\nNan,Null\n")
    assert found.values("contacts", "sender", "recipient") == [("Nan", "Null")]
    assert found.problems == {"`source` is empty": [2, 3, 4]}
    assert read("name,email,institution\nAda,-,N/A\n").values("people", "email", "institution") == [(None, None)]


@pytest.mark.parametrize(
    ("header", "yes", "no"),
    [("kind", "Contact", "decline."), ("weight", "2,5", "−1"), ("rating", "3", "(1)")],
)
def test_a_refusal_never_passes_for_a_contact(read, header, yes, no):
    found = read(f"source;target;{header};time\na;b;{yes};5\nb;c;{no};6\n")
    assert (found.values("contacts", "sender"), found.values("declines", "sender")) == (["a"], ["b"])


def test_a_status_is_the_recipients_answer(read):
    found = read("from,to,status\na,b,open\nb,c,Declined\n")
    assert found.values("contacts", "sender", "recipient") == [("a", "b"), ("b", "c")]
    assert found.values("declines", "sender", "recipient") == [("c", "b")]


def test_code_in_a_cell_is_not_bibtex(read):
    found = read('id,title,body,asker,time\n1,Routes,"Why is\n@GetMapping(""/x"")\nignored?",7,2024-01-31\n')
    assert found.values("questions", "title") == ["Routes"]


def test_a_mail_log(read):
    found = read('From,To\nAda <a@example.org>,"Wu, B <b@example.org>, c@example.org"\n')
    pairs = [("a@example.org", "b@example.org"), ("a@example.org", "c@example.org")]
    assert found.values("contacts", "sender", "recipient") == pairs


def test_several_recipients_and_undirected_edges(read):
    found = read("Source,Target,Type\na,b; c,Directed\nd,e,Undirected\n")
    assert found.values("contacts", "sender", "recipient") == [("a", "b"), ("a", "c"), ("d", "e"), ("e", "d")]


@pytest.mark.parametrize(
    "table",
    [
        "First name,Last name,E-mail\nAda,Lovelace,ada@example.org\n",
        "first,last\nAda,Lovelace\n",
        "Title,Name,Surname\nDr,Ada,Lovelace\n",
        "FirstName,LastName,Name\nAda,Lovelace,Ada Lovelace\n",
        'Name,Surname\n"Lovelace, Ada",Lovelace\n',
        'Name,Title,Level,Email\n"Lovelace, Ada",Dr,B,ada@example.org\n',
    ],
)
def test_staff_lists(read, table):
    assert read(table).values("people", "name") == ["Lovelace, Ada"]


def test_a_bad_detail_costs_only_itself(read):
    found = read('name,orcid,capacity\nAda,https://orcid.org/0000-0002-1825-0097,"1,200"\nAlan,12,many\n')
    assert found.values("people", "orcid", "capacity") == [("0000-0002-1825-0097", 1200), (None, None)]
    assert list(found.problems.values()) == [[3], [3]]


@pytest.mark.parametrize(
    ("cells", "names"),
    [
        (["Ada Lovelace, Alan Turing and Grace Hopper"], ["Ada Lovelace", "Alan Turing", "Grace Hopper"]),
        (["Lovelace, A., Turing, A. M., & Hopper, G."], ["Lovelace, A.", "Turing, A. M.", "Hopper, G."]),
        (["Lovelace, Ada and Turing, Alan"], ["Lovelace, Ada", "Turing, Alan"]),
        (["Lovelace, Ada", "Ruiz Gil, Ana María"], ["Lovelace, Ada", "Ruiz Gil, Ana María"]),
        (["Ruiz Gil, Ana María", "Ada;Alan"], ["Ruiz Gil, Ana María", "Ada", "Alan"]),
        (["Food and Drug Administration"], ["Food and Drug Administration"]),
    ],
)
def test_lists_of_authors(read, cells, names):
    assert read("title,authors\n" + "".join(f'T{n},"{cell}"\n' for n, cell in enumerate(cells))).authors() == names


def test_one_row_for_each_author(read):
    found = read("doi,title,author,affiliation\n10.1000/A,T,Ada,London\n10.1000/a,T,Alan,\n,T,Grace,Yale\n")
    assert [len(authors) for authors in found.values("papers", "authors")] == [2, 1]
    assert found.authors("affiliation") == ["London", None, "Yale"]


def test_affiliations_that_do_not_line_up_are_not_guessed(read):
    found = read("title,authors,affiliations\nA,Ada;Alan,;Manchester\nB,Ada;Alan;Grace,London;Yale\n")
    assert found.authors("affiliation") == [None, "Manchester", None, None, None]
    assert list(found.problems.values()) == [[3]]


@pytest.mark.parametrize("year", ["2024", "2024.0", "2,024", "31 Jan 2024", "2024-01-31", "45322", "20240131"])
def test_years(read, year):
    assert read(f"title;authors;year\nT;Ada;{year}\n").paper["year"] == 2024


def test_other_headers_can_be_named(read):
    table = "title,Titel,Verfasser\nDr,On engines,Ada\n"
    assert read(table, columns={"title": "Titel", "authors": "verfasser"}).paper["title"] == "On engines"
    with pytest.raises(InputError, match="no table has a column `Titel`"):
        read(table, columns={"Titel": "title"})


def test_every_rejected_row_is_kept_for_the_user(read):
    (report,) = read("source,target\n" + "a,a\n" * 7 + "a,b\nc,\n").reports
    assert report.rejected().select("line", "record").rows() == [*((n, "a | a") for n in range(2, 9)), (10, "c | ")]


@pytest.mark.parametrize(
    ("edges", "contacts", "declines"),
    [
        ("# Name\n1\t2\n", [("1", "2", None)], []),
        ("1 2 0\n2 1 5000\n1 3 9000\n", [("1", "2", 0), ("2", "1", 5000), ("1", "3", 9000)], []),
        ("1 2 1\n2 1 250\n1 3 2\n", [("1", "2", None), ("2", "1", None), ("1", "3", None)], []),
        ("1,2,4,1289241911.5\n2,1,-1,1289241912\n", [("1", "2", 1289241911.5)], [("2", "1", 1289241912)]),
        ("1 2 1289241911 -3\n", [], [("1", "2", 1289241911)]),
        ("% sym positive\n1 2 500\n", [("1", "2", None), ("2", "1", None)], []),
        ("# Undirected graph: x\n1 2\n", [("1", "2", None), ("2", "1", None)], []),
        ("1.0 2.0 1970-01-02 00:00:01\n", [("1", "2", 86401)], []),
        ("# source target time\n1 2 40000\n", [("1", "2", 40000)], []),
    ],
)
def test_edge_lists(read, edges, contacts, declines):
    found = read(edges)
    assert found.values("contacts", "sender", "recipient", "time") == contacts
    assert found.values("declines", "sender", "recipient", "time") == declines


@given(st.lists(st.text('ab ,;"\t|é', max_size=8), min_size=1, max_size=5), st.sampled_from(",;\t|"))
def test_any_title_survives_any_separator(read, texts, separator):
    titles = [f"T{n}{text}." for n, text in enumerate(texts)]
    csv.writer(file := io.StringIO(), delimiter=separator).writerows(
        [("title", "authors"), *((t, "A") for t in titles)]
    )
    assert read(file.getvalue()).values("papers", "title") == [" ".join(title.split()) for title in titles]


@pytest.mark.parametrize("period", ["2015,2020", "01/09/2015,", "Sep-15,present", ","])
def test_from_and_to_beside_a_name_may_be_dates(read, period):
    found = read(f"Name,From,To,Department\nAda Lovelace,{period},Physics\n")
    assert found.values("people", "name", "department") == [("Ada Lovelace", "Physics")]
    assert found.reports[0].notes == ["columns not used: from, to"]


def test_from_and_to_beside_a_name_may_be_people(read):
    assert read("Name,From,To\nKick-off,Ada,Zoë\n").values("contacts", "sender", "recipient") == [("Ada", "Zoë")]


def test_ids_that_are_made_from_content_never_change(read):
    """They are stored, so a change would double every such record at its next import."""
    papers = "title,authors,year\nNotes,Ada Lovelace,1843\nŒuvres: Straße & O’Neil_2 (ﬁn),Zoë Løve;李 明,\n"
    assert read(papers).values("papers", "id") == ["paper-51e3c91276aa547b", "paper-4bf9f8beae31c810"]
    assert (
        read("@article{a, title={Notes}, author={Lovelace, Ada}, year=1843, journal={Memoirs}}").paper["id"]
        == "paper-9a42b0ac1b3181fb"
    )
    assert read("holder,level,year\nAda Lovelace,national,1843\n").values("grants", "id") == ["grant-784ae3eae856eae2"]
