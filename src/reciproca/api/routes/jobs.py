"""Follow long work and download its results; health and metrics."""

import io
from collections.abc import Callable
from typing import Any, Literal

import polars as pl
from flask import Response, send_file
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from reciproca.api import jobs
from reciproca.api.access import Role
from reciproca.api.routing import ById, Given, Name, Routes, Shown
from reciproca.api.service import community, service
from reciproca.community.spreadsheets import write_csv, write_xlsx
from reciproca.errors import NotFoundError

MOST_ROWS_SHOWN = 5000
MEDIA_TYPES = {"csv": "text/csv", "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"}

routes = Routes("Jobs")


class Table(Shown):
    columns: list[str]
    rows: list[dict[str, Any]]
    """The first 5,000. A download has them all."""
    total: int

    @classmethod
    def of(cls, rows: pl.DataFrame) -> "Table":
        return cls(columns=rows.columns, rows=rows.head(MOST_ROWS_SHOWN).to_dicts(), total=rows.height)


class Progress(Shown):
    label: str
    done: int
    total: int | None


class JobSummary(Shown):
    id: str
    kind: str
    """preview, import, merge, keep-apart, refit, evaluate-peers, evaluate-experts, match-people, and so on."""
    state: jobs.State
    created: float
    progress: Progress | None
    error: str | None

    @classmethod
    def of(cls, job: jobs.Job) -> "JobSummary":
        progress = (step := job.step) and Progress(label=step[0], done=step[1], total=step[2])
        return cls(id=job.id, kind=job.kind, state=job.state, created=job.created, progress=progress, error=job.error)


class Job(JobSummary):
    tables: dict[str, Table]
    """Empty until it is done. The operation that starts a job names its tables."""
    notes: list[str]


class JobList(Shown):
    jobs: list[JobSummary]


class Download(Given):
    table: Name | None = None
    """By default, the first as CSV, and each on its own sheet as xlsx."""
    format: Literal["csv", "xlsx"] = "csv"


class Health(Shown):
    status: Literal["ok"]


def started(kind: str, request: Given | None, work: Callable[[jobs.Job], jobs.Outcome]) -> JobSummary:
    return JobSummary.of(service().jobs.start(kind, request and request.model_dump_json(), work))


@routes.on("GET", "/jobs", Role.OPERATOR)
def list_jobs() -> JobList:
    """The latest jobs, newest first."""
    return JobList(jobs=[JobSummary.of(job) for job in service().jobs.newest_first()])


@routes.on("GET", "/jobs/<id>", Role.OPERATOR)
def read_job(path: ById) -> Job:
    """A job's progress or, once it is done, its result."""
    job = service().jobs[path.id]
    summary = JobSummary.of(job)  # first, so that "done" never comes without the tables
    tables = {name: Table.of(rows) for name, rows in job.outcome.tables.items()}
    return Job(**dict(summary), tables=tables, notes=job.outcome.notes)


@routes.on("GET", "/jobs/<id>/download", Role.OPERATOR, files=tuple(MEDIA_TYPES.values()))
def download(path: ById, query: Download) -> Response:
    """One table of a job's result, as a file."""
    job = service().jobs[path.id]
    tables = job.outcome.tables
    name = query.table or next(iter(tables), "")
    if name not in tables:
        raise NotFoundError(f"The job has no such table. It is {job.state}, and has: {', '.join(tables) or 'none'}.")
    file = io.BytesIO()
    if query.format == "csv":
        write_csv(tables[name], file)
    else:
        notes = pl.DataFrame({"note": job.outcome.notes}, {"note": pl.String})
        write_xlsx({name: tables[name]} if query.table else {**tables, "notes": notes}, file)
    file.seek(0)
    response = send_file(file, MEDIA_TYPES[query.format], True, f"{job.kind}-{name}.{query.format}")
    response.headers["Cache-Control"] = "no-store"
    return response


@routes.on("GET", "/health", Role.STRANGER)
def health() -> Health:
    """200 if the database answers, and 503 if not."""
    community().check()
    return Health(status="ok")


@routes.on("GET", "/metrics", Role.OPERATOR, files=("text/plain",))
def metrics() -> Response:
    """Metrics for Prometheus."""
    return Response(generate_latest(service().metrics.registry), content_type=CONTENT_TYPE_PLAIN_0_0_4)
