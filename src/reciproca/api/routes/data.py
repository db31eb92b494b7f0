"""The operator's care of the data: imports, duplicates and refits."""

import polars as pl
from flask_openapi3.models.file import FileStorage
from pydantic import Field

from reciproca.api.access import Role, anyone
from reciproca.api.jobs import Job, Outcome
from reciproca.api.routes.jobs import JobSummary, started
from reciproca.api.routing import Given, Name, Routes, Shown
from reciproca.api.service import community, service
from reciproca.community.importing import ImportReport

routes = Routes("Data")


class Stats(Shown):
    counts: dict[str, int]
    """researchers, papers, authorships, contacts, questions, answers, and more."""
    refitting: bool
    models_ready_since: float


class Files(Given):
    files: list[FileStorage] = Field(min_length=1)


class Upload(Shown):
    id: str
    files: list[str]


class Import(Given):
    upload: Name
    dry_run: bool = False
    """Preview it, and store nothing."""
    source: Name | None = None
    """Labels the import, and names a Q&A site. By default, each file's name."""
    replace: bool = False
    """The source also loses whatever it no longer holds."""
    encoding: Name | None = None
    day_first: bool | None = None
    columns: dict[Name, Name] | None = None
    """Headers that are not recognised, as in {"name": "Mitarbeiter"}."""


class HowMany(Given):
    limit: int = Field(100, ge=1, le=1000)


class Duplicate(Shown):
    first_id: str
    first: str
    second_id: str
    second: str
    score: float
    evidence: str | list[str]


class Duplicates(Shown):
    duplicates: list[Duplicate]


class Pair(Given):
    first: Name
    """In a merge, the id that is kept."""
    second: Name


@routes.on("GET", "/stats", Role.OPERATOR)
def stats() -> Stats:
    """What the database holds."""
    here = community()
    return Stats(counts=here.stats(), refitting=here.is_refitting, models_ready_since=here.ready_since)


@routes.on("POST", "/uploads", Role.OPERATOR, 201)
def upload(form: Files) -> Upload:
    """Send files, for an import or a matching to use."""
    id = service().uploads.add(form.files)
    return Upload(id=id, files=[path.name for path in service().uploads[id]])


@routes.on("POST", "/imports", Role.OPERATOR, 202)
def import_upload(body: Import) -> JobSummary:
    """Preview or import an upload. When an import is done, it shows in every list.

    The job's tables: files (file, kind, records, left_out); problems (file, cause, count, lines, skipped);
    forecast (kind, added, joined) after a preview, or else changes (table, written, removed);
    rejected (file, line, cause, record); unmatched_staff.
    """
    here, paths = community(), service().uploads[body.upload]

    def work(job: Job) -> Outcome:
        return _reported(here.in_background(job.report, "import_files", *paths, **body.model_dump(exclude={"upload"})))

    return started("preview" if body.dry_run else "import", body, work)


@routes.on("GET", "/duplicates", Role.OPERATOR)
def duplicates(query: HowMany) -> Duplicates:
    """Pairs who may be one person, likeliest first."""
    return Duplicates.model_validate({"duplicates": community().aside("duplicate_people", query.limit).to_dicts()})


@routes.on("POST", "/merges", Role.OPERATOR, 202)
def merge(body: Pair) -> JobSummary:
    """Make two people one. The job's table: people."""
    return _correction("merge", "merge_people", body)


@routes.on("POST", "/dismissals", Role.OPERATOR, 202)
def keep_apart(body: Pair) -> JobSummary:
    """Say that two likely duplicates are different people. The job's table: people."""
    return _correction("keep-apart", "split_person", body)


@routes.on("POST", "/refits", Role.OPERATOR, 202)
def refit() -> JobSummary:
    """Fit the models again now, on everything that has happened."""
    here = community()

    def work(job: Job) -> Outcome:
        here.refit_now(job.report)
        return Outcome()

    return started("refit", None, work)


def _correction(kind: str, method: str, pair: Pair) -> JobSummary:
    here, people = community(), (anyone(pair.first), anyone(pair.second))
    return started(kind, pair, lambda job: Outcome({"people": here.in_background(job.report, method, *people)}))


def _reported(report: ImportReport) -> Outcome:
    def table(columns: str, rows: list[tuple[object, ...]]) -> pl.DataFrame:
        return pl.DataFrame(rows, columns.split(), orient="row")

    files, written, removed = report.files, report.changes.written, report.changes.removed
    read = [(f.name, f.kind, f.records, sum(p.count for p in f.problems if p.skipped)) for f in files]
    faults = [(f.name, p.cause, p.count, p.lines, p.skipped) for f in files for p in f.problems]
    tables = {
        "files": table("file kind records left_out", [*read]),
        "problems": table("file cause count lines skipped", [*faults]),
    }
    if report.forecast is None:
        tables["changes"] = table("table written removed", [(n, written[n], removed[n]) for n in written | removed])
    else:
        tables["forecast"] = report.forecast
    tables |= {"rejected": report.rejected(), "unmatched_staff": report.unmatched_staff}
    return Outcome(tables, [f"{file.name}: {note}" for file in files for note in file.notes])
