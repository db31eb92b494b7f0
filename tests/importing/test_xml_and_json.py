import json

import pytest

from reciproca.errors import InputError
from reciproca.loaders import limits
from reciproca.loaders.bibliography import json_records


def dblp(title, doctype='<!DOCTYPE dblp SYSTEM "dblp.dtd">'):
    return f'{doctype}<dblp><article key="a/b"><title>{title}</title></article><www key="homepages/1"/></dblp>'


def work(number, **fields):
    return {"id": f"https://openalex.org/W{number}", "title": f"Work {number}", **fields}


def test_dblp_needs_no_dtd_beside_it(read):
    assert read(dblp("Sch&ouml;n <i>k</i>-SAT")).values("papers", "id", "title") == [("dblp:a/b", "Schön k-SAT")]


@pytest.mark.parametrize(
    "doctype",
    [
        '<!DOCTYPE dblp [<!ENTITY x SYSTEM "{folder}/private.txt">]>',
        '<!DOCTYPE dblp SYSTEM "{folder}/private.dtd">',
        '<!DOCTYPE dblp [<!ENTITY % more SYSTEM "{folder}/private.dtd"> %more;]>',
    ],
)
def test_xml_never_reads_a_file_that_it_names(read, write, tmp_path, doctype):
    write("private.txt", "private")
    write("private.dtd", '<!ENTITY x "private">')
    with pytest.raises(InputError, match=r"never read|Entity 'x' not defined"):
        read(dblp("&x;", doctype.format(folder=tmp_path)))


MULTIPLYING = '<!ENTITY e0 "text">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(8))


@pytest.mark.parametrize(
    "text",
    [
        dblp("&e8;", f"<!DOCTYPE dblp [{MULTIPLYING}]>"),
        dblp("<i>" * 500 + "</i>" * 500),
        dblp("T")[:-10],
        '{"authorships": ' + "[" * 100_000,
        json.dumps([work(1), work(2)], indent=1)[:-10],
        json.dumps([work(1), work(2)])[:-10],
    ],
    ids=["entities", "deep XML", "short XML", "deep JSON", "short JSON", "short line"],
)
def test_broken_or_endless_structure_is_refused(read, text):
    with pytest.raises(InputError, match=r"line \d"):
        read(text)


@pytest.mark.parametrize("text", [dblp("long " * 50_000), json.dumps(work(1, title="long " * 100_000))], ids=len)
def test_a_record_over_the_limit_is_refused(read, monkeypatch, text):
    monkeypatch.setattr(limits, "LARGEST_RECORD", 100_000)
    with pytest.raises(InputError, match="larger than the limit"):
        read(text)


def test_pubmed_xml(read):
    found = read(
        """<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>7</PMID><Article>
        <Journal><JournalIssue><PubDate><MedlineDate>1998 Dec-1999 Jan</MedlineDate></PubDate></JournalIssue></Journal>
        <ArticleTitle>On <i>E. coli</i></ArticleTitle>
        <Abstract><AbstractText Label="AIM">One.</AbstractText><AbstractText>Two.</AbstractText></Abstract>
        <AuthorList><Author><LastName>Wu</LastName><ForeName>Ann</ForeName>
        <Identifier Source="ORCID">0000000218250097</Identifier></Author>
        <Author><CollectiveName>A Consortium</CollectiveName></Author></AuthorList></Article></MedlineCitation>
        <PubmedData><ReferenceList><Reference><Citation>Free text</Citation></Reference><Reference>
        <ArticleIdList><ArticleId IdType="doi">10.1000/X</ArticleId></ArticleIdList></Reference></ReferenceList>
        </PubmedData></PubmedArticle><PubmedBookArticle><BookDocument><PMID>8</PMID><Book><BookTitle>B</BookTitle>
        <AuthorList Type="editors"><Author><LastName>Editor</LastName></Author></AuthorList></Book>
        </BookDocument></PubmedBookArticle></PubmedArticleSet>"""
    )
    assert found.values("papers", "id", "title", "year", "abstract", "doi", "references") == [
        ("pmid:7", "On E. coli", 1998, "One. Two.", None, ["Free text", "10.1000/x"]),
        ("pmid:8", "B", None, None, None, None),
    ]
    assert (found.authors(), found.authors("orcid")) == (["Wu, Ann"], ["0000-0002-1825-0097"])


@pytest.mark.parametrize("block", [7, 100_000])
@pytest.mark.parametrize(
    "save",
    [
        json.dumps,
        lambda works: json.dumps({"meta": {}, "results": works}, indent=2),
        lambda works: "\r\n".join(map(json.dumps, works)),
        lambda works: "".join(json.dumps({"results": [one]}) for one in works),
    ],
)
def test_any_layout_of_json_wherever_its_blocks_end(read, monkeypatch, save, block):
    monkeypatch.setattr(json_records, "_BLOCK", block)
    works = [work(n, publication_year=2020, doi=None) for n in range(3)]
    assert read(save(works)).values("papers", "id", "year") == [(f"openalex:W{n}", 2020) for n in range(3)]


def test_one_bad_line_costs_one_record(read):
    lines = [json.dumps(work(n)) for n in range(6)]
    lines[1], lines[3], lines[5] = lines[1][:-1], json.dumps(work(3, authorships="none")), lines[5][:20]
    found = read("\n".join(lines))
    assert found.values("papers", "title") == ["Work 0", "Work 2", "Work 4"]
    assert list(found.problems.values()) == [[2, 6], [4]]


def test_openalex(read):
    authorships = [
        {"author": {"id": "https://openalex.org/A1", "display_name": "A. Wu"}, "raw_author_name": "Ann Wu"},
        {"author": {"id": "https://openalex.org/A9999999999"}, "raw_author_name": "Bo", "institutions": None},
    ]
    details = {
        "title": "Half a pair \ud83d",
        "ids": {"pmid": "https://pubmed.ncbi.nlm.nih.gov/7"},
        "abstract_inverted_index": {"b": [1], "a": [0, 10**12]},
        "referenced_works": ["https://openalex.org/W2"],
    }
    found = read(json.dumps(work(1, authorships=authorships, **details)))
    assert (found.authors(), found.authors("person")) == (["Ann Wu", "Bo"], ["openalex:A1", None])
    assert found.values("papers", "abstract", "other_ids", "references") == [("a b a", ["pmid:7"], ["openalex:W2"])]


def test_xml_in_any_encoding_that_python_knows(read):
    xml = "<dblp><article><title>Zoë</title></article></dblp>".encode("mac-roman")
    assert read(xml, encoding="mac-roman").paper["title"] == "Zoë"
    with pytest.raises(InputError, match="not a known encoding"):
        read(xml, encoding="hex")
