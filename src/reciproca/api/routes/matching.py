"""Match a whole community at once. Tables are named by the id of their upload."""

from typing import Any

from pydantic import Field

from reciproca.api.access import Role
from reciproca.api.jobs import Job, Outcome
from reciproca.api.routes.jobs import JobSummary, started
from reciproca.api.routing import Given, Name, Routes, Shown
from reciproca.api.service import community, service
from reciproca.community.matching import LARGEST_LOAD, LONGEST_ROUND_NAME, MOST_EACH
from reciproca.errors import InputError

UPLOADED = ("attendees", "mentors", "mentees", "submissions", "reviewers", "conflicts")

routes = Routes("Matching")


class Terms(Given):
    members_only: bool = False
    encoding: Name | None = None


class Introductions(Terms):
    per_person: int = Field(1, ge=1, le=MOST_EACH)
    attendees: Name | None = None
    """An upload: a table with `name`. Without it, or mentors and mentees, everyone takes part."""
    mentors: Name | None = None
    mentees: Name | None = None
    per_mentor: int | None = Field(None, ge=1, le=LARGEST_LOAD)
    other_institutions: bool = False


class Reviews(Terms):
    submissions: Name
    """An upload: a table with `title`."""
    per_paper: int = Field(3, ge=1, le=MOST_EACH)
    max_load: int = Field(5, ge=1, le=LARGEST_LOAD)
    reviewers: Name | None = None
    conflicts: Name | None = None
    coauthor_years: int = Field(5, ge=0, le=1000)
    allow_same_institution: bool = False
    fair: bool = False
    """Lift the worst-served paper first."""


class NewRound(Given):
    name: str = Field(min_length=1, max_length=LONGEST_ROUND_NAME)
    job: Name
    """A finished match-people job."""


class Round(Shown):
    round: str
    pairs: int
    saved: str


class Rounds(Shown):
    rounds: list[Round]


@routes.on("POST", "/matchings/people", Role.OPERATOR, 202)
def match_people(body: Introductions) -> JobSummary:
    """Pair people, or mentors with mentees. Nothing is stored.

    The job's tables: rows (first, second, score, first_id, second_id, reason, reason_for_second), and
    short (id, name, has, wanted, advice). The first note is a summary.
    """
    return _matching("people", body)


@routes.on("POST", "/matchings/papers", Role.OPERATOR, 202)
def match_papers(body: Reviews) -> JobSummary:
    """Assign reviewers to submissions. Nothing is stored.

    The job's tables: rows (paper_id, reviewer, score, reviewer_id, title, reason), and
    short (id, name, has, wanted, advice). The first note is a summary.
    """
    return _matching("papers", body)


@routes.on("GET", "/rounds", Role.OPERATOR)
def list_rounds() -> Rounds:
    """The saved rounds of introductions."""
    return Rounds.model_validate({"rounds": community().rounds().to_dicts()})


@routes.on("POST", "/rounds", Role.OPERATOR, 202)
def save_round(body: NewRound) -> JobSummary:
    """Save a job's pairs, so that no later round repeats them."""
    here, matched = community(), service().jobs[body.job]
    if (matched.kind, matched.state) != ("match-people", "done"):
        raise InputError("A round is made of the pairs of a finished match-people job.")
    name = here.check_round_name(body.name)

    def work(job: Job) -> Outcome:
        pairs = here.in_background(job.report, "save_round", name, matched.outcome.tables["rows"])
        return Outcome(notes=[f"Saved {pairs:,} pairs as the round {name!r}."])

    return started("save-round", body, work)


def _matching(of: str, terms: Terms) -> JobSummary:
    here = community()
    given: dict[str, Any] = terms.model_dump()
    given |= {name: service().uploads.one(given[name]) for name in UPLOADED if given.get(name)}

    def work(job: Job) -> Outcome:
        assignment = here.in_background(job.report, f"match_{of}", **given)
        return Outcome({"rows": assignment.rows, "short": assignment.short}, [assignment.summary, *assignment.notes])

    return started(f"match-{of}", terms, work)
