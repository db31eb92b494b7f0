import polars as pl
import pytest

from reciproca.loaders.identity.institutions import identify_institutions

# Each list holds spellings of one institution, and no two lists name the same one.
SPELLINGS = [
    ["Stanford University", "Dept. of Phys., Stanford Univ., CA, USA", "School of Medicine at University of Stanford"],
    ["Technische Universität München, Germany", "Graphics Group, TU Munich", "Tech Univ Muenchen, Inst Informat"],
    ["Vienna University of Technology", "University of Technology, Vienna, Austria", "TU Wien"],
    ["University of Vienna", "Fakultät für Physik, Universität Wien"],
    [
        "University of California, Davis, CA",
        "UC Davis",
        "Univ Calif Davis, Dept Biol",
        "University of California at Davis",
    ],
    ["University of California, Berkeley"],
    ["University of Maryland", "HCI Lab, University of Maryland, College Park, MD, USA"],
    ["University of Maryland, Baltimore County"],
    ["University of Washington, Seattle"],
    ["Washington University in St. Louis"],
    ["Washington State University"],
    ["Georgia Tech", "College of Computing, Georgia Institute of Technology, Atlanta"],
    ["Hong Kong University of Science and Technology, China", "HKUST"],
    ["University of Hong Kong"],
    ["Microsoft Research, Redmond", "Microsoft Corporation", "Vision Group, Microsoft, USA"],
    ["Lawrence Livermore National Laboratory", "Center for Computing, Lawrence Livermore Natl Lab, CA"],
    ["University of Groningen", "Univ. Groningen, NL", "Groningen University", "University of Groningan"],
    ["University of Bordeaux"],
    ["ETH Zürich", "Computer Science Department, ETH, Zurich, Switzerland", "ETH Zuerich"],
    ["Hubei University"],
    ["Hebei University"],
]


def names(*texts):
    institutions, named = identify_institutions(pl.Series(texts))
    return sorted(institutions["name"].gather(named["institution"]))


def test_spellings_join_and_institutions_do_not():
    _, named = identify_institutions(pl.Series([text for group in SPELLINGS for text in group]))
    found = named.group_by("institution").agg("affiliation")["affiliation"].to_list()
    assert sorted(map(sorted, found)) == sorted(map(sorted, SPELLINGS))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Yale University; Dept. of Biology, Kyoto University, Japan", ["Kyoto University", "Yale University"]),
        ("Yale University, USA and Kitware, Inc.", ["Kitware", "Yale University"]),
        ("Yale University and University of Oslo", ["University of Oslo", "Yale University"]),
        ("Texas A and M University", ["Texas A and M University"]),
        ("Yale University. Electronic address: ada@example.org.", ["Yale University"]),
        ("Department of Computer Science, USA", []),
        ("Independent Researcher", []),
    ],
)
def test_what_one_text_names(text, expected):
    assert names(text) == expected
