"""BibTeX, RIS, PubMed, Scopus, Web of Science and AMiner, in dialects that the real samples lack."""

import pytest

from reciproca.errors import InputError
from reciproca.loaders import limits
from reciproca.loaders.bibliography.latex import from_latex
from reciproca.loaders.bibliography.names import surname_first
from reciproca.loaders.formats import bibtex

ORCID = "0000-0002-1825-0097"


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("Wilson L.N.", "Wilson, L.N."),
        ("Wilson LN", "Wilson, L.N."),
        ("Wilson, L N", "Wilson, L.N."),
        ("van der Berg J.-P.", "van der Berg, J.-P."),
        ("Petrov Yu.A.", "Petrov, Yu.A."),
        ("Smith J. Jr.", "Smith, J., Jr."),
        ("Smith Jr. J.", "Smith Jr., J."),
        ("LI, WEI", "LI, WEI"),
        ("Martin Luther King Jr.", "Martin Luther King Jr."),
        ("Ada Lovelace", "Ada Lovelace"),
    ],
)
def test_names(written, name):
    assert surname_first(written) == name


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"Sch{\"{o}}n, Mart\'{\i}n, {\v S}ilov, \c{c}a, {\O}re, Gau\ss{}", "Schön, Martín, Šilov, ça, Øre, Gauß"),
        (r"50% of R&D \emph{and} 5\% more", "50% of R&D and 5% more"),
        (r"From $5 to $10", "From $5 to $10"),
        (r"$\alpha$-stable \texttt{grep} in {\LaTeX}", "α-stable grep in LaTeX"),
        (r"{The} 1990--2000 \url{x.org}", "The 1990–2000 x.org"),
    ],
)
def test_latex(latex, text):
    assert from_latex(latex) == text


LIBRARY = r"""
@string{conf = "Conference on "}
@InProceedings{same,
  Author = "King, Jr., Martin and {Barnes and Noble} and Wei LI and others",
% author = {Someone Else},
  title = conf # {C\# {I}diom} # "s",
  crossref = {Volume},
}
@article{broken, title = {No comma} year = {2020}}
@article{same, title = {Twice}, title = {Again}, editor = {An Editor}, date = {2021-03-01},
  doi = {https://doi.org/10.1000/A\_B}}
@proceedings{volume, title = conf # "Engines", year = 2019, editor = {An Editor}}
@comment{jabref-meta: databaseType:bibtex;}
"""


@pytest.mark.parametrize("piece", [1, 1_000_000])
def test_bibtex(read, monkeypatch, piece):
    monkeypatch.setattr(bibtex, "_CHARACTERS_PER_PIECE", piece)
    found = read(LIBRARY)
    assert found.values("papers", "title", "year", "venue", "doi") == [
        ("Twice", 2021, None, "10.1000/a_b"),
        ("Conference on C# Idioms", 2019, "Conference on Engines", None),
    ]
    assert found.authors() == ["King, Martin, Jr.", "Barnes and Noble", "Wei LI"]
    assert list(found.problems.values()) == [[9], [12]]


def test_a_stray_brace_in_a_scopus_abstract(read):
    abstract = "word " * 50
    found = read(f"@ARTICLE{{a,\nabstract={{{abstract}}} end}},\ntitle={{T}},\n}}")
    assert found.values("papers", "title", "abstract") == [("T", abstract + "end")]


def test_a_bibtex_key_is_not_an_id(read):
    one, other = (read(f"@article{{{key}, title={{T}}, author={{A B}}}}").paper["id"] for key in "ab")
    assert one == other != read("@article{a, title={U}, author={A B}}").paper["id"]


def test_latex_nested_too_deeply_costs_one_record(read):
    found = read("@misc{a, title={" + r"\emph{" * 2000 + "}" * 2000 + "}}\n@misc{b, title={T}}")
    assert (found.paper["title"], list(found.problems.values())) == ("T", [[1]])


def test_ris(read):
    found = read(
        "Provider: a publisher\n\nTY  - CHAP\nT1  - CO<sub>2</sub> &amp; a wrapped\ntitle where a<b\n"
        "AU  - Lovelace AK\nA2  - Editor, An\nAD  - London. Electronic address: ada@example.org.\nY1  - 2020/05//\n"
        "UR  - https://doi.org/10.1000%2FABC\nER  -\n2.\n\ufeffTY  - JOUR\nER  - \nTY  - JOUR\nTI  - Cut short"
    )
    assert found.values("papers", "title", "year", "doi") == [
        ("CO2 & a wrapped title where a<b", 2020, "10.1000/abc"),
        ("Cut short", None, None),
    ]
    assert (found.authors(), found.authors("affiliation")) == (["Lovelace, A.K."], ["London"])
    assert found.problems == {"has no title": [13], "has no `ER` line, so it may be cut short": [15]}


def test_a_record_over_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "LARGEST_RECORD", 1000)
    with pytest.raises(InputError, match="larger than the limit"):
        read("TY  - JOUR\nAB  - " + "long " * 300)


def test_pubmed_csv(read):
    found = read('PMID,Title,Authors,Journal/Book\n7,T,"Wilson LN, de Vries B; A Consortium.",Mind\n')
    assert (found.authors(), found.authors("person")) == (["Wilson, L.N.", "de Vries, B."], [None, None])
    assert found.values("papers", "id", "venue") == [("pmid:7", "Mind")]


def test_pubmed_text(read):
    found = read(
        "PMID- 7\nDP  - 1998 Dec-1999 Jan\nTI  - T\nAD  - London\nAU  - Lovelace AK\nFAU - Turing, Alan M\n"
        f"AU  - Turing AM\nAUID- ORCID: {ORCID}\nAD  - Manchester,\n      UK.\nAD  - Cambridge\nCN  - A Consortium\n"
        "FED - Editor, An\nED  - Editor A\nAD  - Elsewhere\nAID - 10.1000/X [doi]\n"
    )
    assert found.authors("person", "name", "orcid", "affiliation") == [
        (None, "Lovelace, A.K.", None, "London"),
        (None, "Turing, Alan M", ORCID, "Manchester, UK; Cambridge"),
    ]
    assert found.values("papers", "id", "year", "doi") == [("pmid:7", 1998, "10.1000/x")]


@pytest.mark.parametrize(
    ("authors", "with_affiliations"),
    [
        ("Wu A., de Vries B.C., Wu C.", "Wu, A., Yale, USA, Oxford, UK; de Vries, B.C.; Wu, C., Oxford, UK"),
        ("Wu A.; de Vries B.C.; Wu C.", "Wu A., Yale, USA, Oxford, UK; de Vries B.C.; Wu C., Oxford, UK"),
        ("Wu, A.; de Vries, B.C.; Wu, C.", "Wu, Ann, Yale, USA; Oxford, UK; de Vries, Bo; Wu, Cy, Oxford, UK"),
    ],
)
def test_scopus_dialects(read, authors, with_affiliations):
    found = read(
        "Authors,Author(s) ID,Title,Affiliations,Authors with affiliations,Abstract,Document Type,EID\n"
        f'"{authors}",1;2;3;,T,"Oxford, UK; Yale, USA","{with_affiliations}",[No abstract available],Article,2-s2.0-5\n'
        "[No author name available],[No author id available],Proceedings,,,,Conference Review,2-s2.0-6\n"
    )
    assert found.authors("person", "name", "orcid", "affiliation") == [
        ("scopus:1", "Wu, A.", None, "Yale, USA; Oxford, UK"),
        ("scopus:2", "de Vries, B.C.", None, None),
        ("scopus:3", "Wu, C.", None, "Oxford, UK"),
    ]
    assert found.values("papers", "id", "abstract") == [("scopus:2-s2.0-5", None)]
    assert (found.reports[0].records, list(found.problems.values())) == (1, [[3]])


@pytest.mark.parametrize(
    "header",
    [
        "PT\tAU\tAF\tTI\tC1\tRI\tOI\tUT",
        "Type\tAuthors\tAuthor Full Names\tArticle Title\tAddresses\tResearcher Ids\tORCIDs\tUT (Unique WOS ID)",
    ],
)
def test_web_of_science_gives_each_detail_to_its_own_author(read, header):
    found = read(
        f"{header}\nJ\tWang, Y; Wang, Y; Ito, M\tWang, Yi; Wang, Yan; Ito, M\tT\t"
        "[Wang, Yan; Ito, M] Kyoto Univ, Japan; [Ito, M] RIKEN, Japan\t"
        f"Wang, Y./A-1-2008; Ito, Masao/B-2-2009\t"
        f", Nobody/0000-0001-5109-3700; wang, yan/{ORCID}\tWOS:000000000000001\n"
    )
    assert found.authors("person", "name", "orcid", "affiliation") == [
        (None, "Wang, Yi", None, None),
        (None, "Wang, Yan", ORCID, "Kyoto Univ, Japan"),
        ("researcherid:B-2-2009", "Ito, M.", None, "Kyoto Univ, Japan; RIKEN, Japan"),
    ]
    assert found.paper["id"] == "wos:000000000000001"


def test_quotation_marks_in_tabbed_web_of_science_are_text(read):
    found = read('PT\tAU\tTI\tPY\tUT\nJ\tIto, M\t"Open\t2020\t\nJ\t"Ito, M; Wu, A"\t"Shut" too\t2021\t\n')
    assert (found.values("papers", "title"), len(found.authors())) == (['"Open', '"Shut" too'], 3)


def test_aminer_text(read):
    found = read(
        "#index 1\n#* T\n#@ Ada Lovelace;Alan Turing\n#o -;Manchester\n#t 1950\n#c Mind\n#% 7\n#% 8\n\n"
        "#*U\n#@Grace Hopper,Jean Sammet\n#t1960\n#index2\n"
    )
    assert found.values("papers", "id", "year", "references") == [
        ("aminer:1", 1950, ["aminer:7", "aminer:8"]),
        ("aminer:2", 1960, None),
    ]
    assert found.authors("affiliation") == [None, "Manchester", None, None]


def test_aminer_profiles_meet_their_coauthor_lines(community, write):
    profiles = write("a", "#index 1\n#n Ada Lovelace\n#a \n#t engines\n\n#index 2\n#n Alan Turing\n")
    community.import_files(profiles, write("b", "#1\t2\t3\n"))
    assert [community.stats()[name] for name in ("researchers", "contacts")] == [2, 2]


def test_a_title_and_a_venue_are_cleaned_apart(read):
    paper = read("@article{a, title={Zo\u00eb  one}, journal={Cafe\u0301  two}}\n@article{b, title={}}").paper
    assert (paper["title"], paper["venue"]) == ("Zoë one", "Café two")
    assert read("@article{a, title={Zoë}, journal={Café  two}}").paper["venue"] == "Café two"
