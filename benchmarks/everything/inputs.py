"""What the benchmark imports, and whom and what it then asks about."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl
from generated import write_community

SHARED = Path(__file__).resolve().parents[3] / "shared" / "data"
RESEARCHERS = {"small": 1000, "medium": 100_000, "large": 1_000_000}
SIZES = ("small", "shared", "medium", "large")
QUESTIONS, SUBMISSIONS = 1000, 200


@dataclass(frozen=True)
class Inputs:
    files: list[Path]
    person: str
    peer: str
    name: str
    expert: str
    question: str
    text: str
    questions: Path
    submissions: Path


def prepared(size, folder):
    """Generated files are kept in `folder`, and used again."""
    if size == "shared":
        files = [SHARED / "contacts/soc-Slashdot0902.txt.gz", SHARED / "papers/acl.csv.gz", SHARED / "qa/travel"]
        papers, posts = pl.read_csv(files[1], infer_schema=False), pl.read_csv(files[2] / "Posts.csv.gz")
        questions = posts.select(id="Id", title="Title").drop_nulls()
        person, peer = papers["authors"].str.split(";").explode().value_counts(sort=True)["authors"].gather([9, 999])
        name = expert = person
    else:
        if not (folder / size).exists():
            write_community(RESEARCHERS[size], folder / size)
        files = sorted((folder / size).iterdir())
        answers, _, papers, people, questions = (pl.read_csv(file, n_rows=QUESTIONS) for file in files)
        (person, peer), name = people["id"].gather([0, -1]), people["name"][0]
        expert = answers["answerer"][0]
    asked, submitted = folder / f"{size}-questions.csv", folder / f"{size}-submissions.csv"
    questions.select("title").tail(QUESTIONS).write_csv(asked)
    papers.select("title", "abstract").tail(SUBMISSIONS).write_csv(submitted)
    return Inputs(files, person, peer, name, expert, str(questions["id"][-1]), questions["title"][-1], asked, submitted)
