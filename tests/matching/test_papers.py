import polars as pl
import pytest

from reciproca import InputError

EVERYONE = {"Ada Lovelace", "Bo Müller", "Cy Young", "Di Prince", "Eve Adams", "Flo Rida", "Gus Grissom"}
EVERYONE |= {"Wei Chen 0001", "Wei Chen 0002"}
SUBMISSIONS = """Paper ID,Title,Abstract,Authors
A,Fast volume rendering,Transfer functions for medical scans,Nia One
B,Graph layout,Edge bundling and stress,Ned Two
"""


def submission(**columns):
    return pl.DataFrame({"id": "A", "title": "Volume rendering", **columns})


def barred(library, paper, **options):
    """With room for everyone, whoever is not assigned is barred."""
    return EVERYONE - set(library.match_papers(paper, 20, **options).rows["reviewer"])


def test_too_many_pairs_are_refused_before_any_text_is_read(library, monkeypatch):
    monkeypatch.setattr("reciproca.community.reviewing.MOST_PAIRS", 8)
    monkeypatch.setattr("reciproca.community.reviewing.Literature", None)
    with pytest.raises(InputError, match="9 reviewers is more than 8 pairs"):
        library.match_papers(submission())


def test_the_command_assigns_experts_with_reasons(library, cli, write):
    run = cli("match", "papers", write("s.csv", SUBMISSIONS), "--per-paper", 2, "--max-load", 1, "--format", "csv")
    assert list(run.rows[0])[:3] == ["paper_id", "reviewer", "score"]
    assert [row["paper_id"] for row in run.rows] == ["A", "A", "B", "B"]
    assert len({row["reviewer"] for row in run.rows}) == 4
    assert all(("olume" if row["paper_id"] == "A" else "layout") in row["reason"] for row in run.rows)
    assert "Assigned 4 of 4 reviews" in run.err


@pytest.mark.parametrize(
    "authors",
    [
        "Ada Lovelace",
        "LOVELACE, ADA",
        "Lovelace A.",
        "A. Lovelace",
        "Dr. Ada K. Lovelace",
        "Lovelace Ada",
        "Ada Lovelase",
        "Ada Lovelace-King",
        "Ada Lovelace* <ada@example.org>",
        "Nia One, Ada Lovelace and Ned Two",
        "Nia One (Elsewhere, UK), Ada Lovelace (Nowhere)",
        "Nia One | Ada Lovelace",
        "ada-lovelace",
        "Lovelace et al.",
    ],
)
def test_an_author_bars_herself_recent_coauthors_and_colleagues(library, authors):
    assert barred(library, submission(authors=authors)) == {"Ada Lovelace", "Bo Müller", "Eve Adams"}


def test_derived_conflicts_can_be_widened_or_relaxed(library):
    paper = submission(authors="Ada Lovelace")
    assert "Di Prince" in barred(library, paper, coauthor_years=15)
    assert barred(library, paper, coauthor_years=0, allow_same_institution=True) == {"Ada Lovelace"}


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"authors": "Wei Chen"}, {"Wei Chen 0001", "Wei Chen 0002"}),
        ({"authors": "Wei Chen 0002"}, {"Wei Chen 0002"}),
        ({"authors": "Bo Mueller"}, {"Bo Müller", "Ada Lovelace"}),
        ({"authors": "Gustav Grissom"}, {"Gus Grissom"}),
        ({"authors": "Alan Lovelace"}, set()),
        ({"authors": "Nia One;Ned Two", "affiliations": "School of Art, Euler Univ."}, {"Gus Grissom"}),
        ({"authors": "Nia One (Euler University)"}, {"Gus Grissom"}),
        ({"conflicts": "Young, C.; Flo Rida"}, {"Cy Young", "Flo Rida"}),
        ({"title": "Edge Bundling for Graph Layout.", "authors": "Anonymous Author(s)"}, {"Gus Grissom"}),
    ],
)
def test_who_is_barred(library, columns, expected):
    assert barred(library, submission(**columns)) == expected


def test_declared_and_stored_conflicts(library):
    paper = submission(authors="Nia One; Gus Grissom")
    direct = pl.DataFrame({"paper_id": ["A"], "reviewer": ["cy young;Prince, Di"]})
    assert barred(library, paper, conflicts=direct) == {"Gus Grissom", "Cy Young", "Di Prince"}
    personal = pl.DataFrame({"first": ["Cy Young", "G. Grissom"], "second": ["One, Nia", "Flo Rida"]})
    assert barred(library, paper, conflicts=personal) == {"Gus Grissom", "Cy Young", "Flo Rida"}
    library.import_files(pl.DataFrame({"first": ["Eve Adams"], "second": ["Gus Grissom"]}))
    library.opt_out("Cy Young")
    assert barred(library, paper) == {"Gus Grissom", "Eve Adams", "Cy Young"}


def test_writing_another_submission_together_is_a_conflict(library):
    papers = pl.DataFrame({"title": ["Volume rendering", "Graphs"], "authors": ["Nia One", "Nia One; Cy Young"]})
    assert "Cy Young" not in library.match_papers(papers, 20).rows["reviewer"]


def test_new_reviewers_are_matched_by_interests_and_have_conflicts_too(library):
    reviewers = pl.DataFrame(
        {
            "reviewer": ["Nia One", "Ned Two", "Noa Three", "Nat Four", "Cy Young"],
            "expertise": ["coral reefs"] * 4 + [None],
            "affiliation": [None, "Reef University", None, None, None],
            "email": [None, None, "noa@example.org", None, None],
        }
    )
    paper = submission(title="Coral reefs", authors="N. One", affiliations="Reef Univ.", conflicts="Noa@example.org")
    result = library.match_papers(paper, 3, reviewers=reviewers)
    assert result.rows["reviewer"].to_list() == ["Nat Four", "Cy Young"]
    assert [reason[:9] for reason in result.rows["reason"]] == ["States an", "No known "]
    assert "without a conflict: 2 of 5" in result.short["advice"].item()
    assert b"example.org" not in result.to_csv()
    assert library.stats()["researchers"] == 9


def test_a_shortage_is_shared_and_the_advice_cures_it(library, write):
    papers, reviewers = (
        write("s.csv", SUBMISSIONS),
        write("r.csv", "name,capacity\nCy Young,1\nDi Prince,\nFlo Rida,\n"),
    )
    short = library.match_papers(papers, 2, 1, reviewers=reviewers).short
    assert short["has", "wanted"].row(0) == (1, 2)
    assert "3 of the 4 reviews. Raise --max-load to 2" in short["advice"].item()
    result = library.match_papers(papers, 2, 2, reviewers=reviewers, fair=True)
    assert result.short.is_empty()
    assert result.rows["reviewer"].to_list().count("Cy Young") <= 1


def test_a_workbook_gives_the_same_as_text(library, write, tmp_path):
    pl.read_csv(text := write("s.csv", SUBMISSIONS)).write_excel(workbook := tmp_path / "s.xlsx")
    assert library.match_papers(workbook).rows.equals(library.match_papers(text).rows)


def test_a_paper_that_nobody_may_review_is_reported(library):
    result = library.match_papers(submission(authors="Cy Young"), reviewers=pl.DataFrame({"name": ["Cy Young"]}))
    assert result.rows.is_empty()
    assert result.short["id", "has"].row(0) == ("A", 0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"max_load": 0}, "largest load must be"),
        ({"submissions": pl.DataFrame({"id": ["A", "A"], "title": ["One", "Two"]})}, "line 2: .* same `id`"),
        ({"submissions": pl.DataFrame({"id": ["A", "B"], "title": ["One", None]})}, "line 2: `title` is empty"),
        ({"submissions": submission().clear()}, "no rows"),
        ({"conflicts": pl.DataFrame({"paper_id": ["Z"], "reviewer": ["Cy Young"]})}, "no submission has that id"),
        ({"reviewers": pl.DataFrame({"name": ["Nia One"]})}, "No reviewer has a paper or stated interests"),
    ],
)
def test_mistakes_are_named(library, arguments, message):
    with pytest.raises(InputError, match=message):
        library.match_papers(**{"submissions": submission(), **arguments})


@pytest.mark.parametrize(
    "columns",
    [
        {"authors": "Cy Young1,2, Gus Grissom3"},
        {"authors": "Cy Young¹, Gus Grissom²"},
        {"authors": "Cy Young\r\nGus Grissom"},
        {"authors": "Cy Young / Gus Grissom"},
        {"authors": "Cy Young AND Gus Grissom"},
        {"authors": "Young and Grissom"},
        {"authors": "Cy Young\uff0cGus Grissom"},
        {"authors": "Anonymous, Cy Young, Gus Grissom"},
        {"Author": "Cy Young", "Co-authors": "Gus Grissom"},
        {"Author 1": "Cy Young", "Author 2": "Nia One", "Author 3": "N/A", "Affiliation 2": "Euler University"},
        {"conflicts": "Cy Young\nGus Grissom"},
    ],
)
def test_no_author_is_lost_in_a_list(library, columns):
    assert barred(library, submission(**columns)) == {"Cy Young", "Gus Grissom"}


@pytest.mark.parametrize("first", [{"paper_id": "A"}, {"first": "Nia One"}])
@pytest.mark.parametrize("people", ["Cy Young, Gus Grissom", "Young, Cy\nGrissom, Gus", "r1, r2"])
def test_a_declared_conflict_may_list_several_people(library, first, people):
    conflicts = pl.DataFrame(first | {"reviewer" if "paper_id" in first else "second": people})
    reviewers = pl.DataFrame({"id": ["r1", "r2", "r3"], "name": ["Cy Young", "Gus Grissom", "Flo Rida"]})
    result = library.match_papers(submission(authors="Nia One"), reviewers=reviewers, conflicts=conflicts)
    assert result.rows["reviewer"].to_list() == ["Flo Rida"]


def test_a_budget_of_questions_does_not_limit_reviews(library):
    library.set_preferences("Cy Young", capacity=0)
    assert barred(library, submission()) == set()
