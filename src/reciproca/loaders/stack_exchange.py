"""The tables of a Stack Exchange dump, as facts. XML and CSV give them under the same column names."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass

import polars as pl

from reciproca.graph_schema.facts import DEFAULT_SITE, Facts
from reciproca.loaders.files import ReadOptions
from reciproca.loaders.posts import on_site, tag_list
from reciproca.loaders.report import FileReport
from reciproca.loaders.tables.sheet import Sheet, tidy
from reciproca.loaders.tables.verdicts import Verdicts

KIND = "Stack Exchange"

_VOTE_KINDS = {"1": "accept", "2": "up", "3": "down"}
_FAVOURITE = "5"
_COMMUNITY_BOT = "-1"
_DAY = 86_400
_TOTALS = {"reputation": "Reputation", "views": "Views", "up_votes": "UpVotes", "down_votes": "DownVotes"}


@dataclass(frozen=True)
class DumpTable:
    name: str
    signature: str
    """The columns by which its CSV form is known."""
    others: str = ""
    to_facts: Callable[[Sheet, str], Facts] | None = None

    @property
    def columns(self) -> list[str]:
        return f"{self.signature} {self.others}".split()

    def read(
        self, chunks: Iterable[pl.DataFrame], options: ReadOptions, report: FileReport, verdicts: Verdicts | None = None
    ) -> Iterator[Facts]:
        """`chunks` have `line` and `columns`, as text."""
        report.kind = f"{KIND} {self.name}"
        if self.to_facts is None:
            report.notes.append("not needed, so it was left out")
            return
        site = options.source or DEFAULT_SITE
        for rows in chunks:
            sheet = Sheet(
                rows.with_columns(pl.exclude("line").replace("", None)), options, report, {}, verdicts or Verdicts()
            )
            yield on_site(self.to_facts(sheet, site), site)
            report.records += sheet.rows.height


def table_with(columns: Collection[str]) -> DumpTable | None:
    return next((t for t in TABLES.values() if all(c in columns for c in t.signature.split())), None)


def _posts(sheet: Sheet, site: str) -> Facts:
    _require(sheet, "Id", "CreationDate")
    _parse_time(sheet, "ClosedDate")
    if (deleted := sheet.rows["DeletionDate"].is_not_null()).any():
        sheet.skip(deleted, "the post was deleted")
    rows = sheet.rows.with_columns(
        id="Id", person=_user("OwnerUserId", site), body="Body", time="CreationDate", score=_number("Score")
    )
    shared = ("id", "person", "body", "time", "score")
    questions = rows.filter(PostTypeId="1").select(
        *shared,
        title=tidy(pl.col("Title")),
        tags=tag_list(pl.col("Tags")),
        accepted_answer=pl.col("AcceptedAnswerId").fill_null(""),
        closed=pl.col("ClosedDate").is_not_null(),
        closed_time="ClosedDate",
    )
    facts = {"questions": questions, "answers": rows.filter(PostTypeId="2").select(*shared, question="ParentId")}
    # Data Explorer results often join each post to its owner.
    owners = rows.drop_nulls(["person", "DisplayName"]).unique("person", keep="last", maintain_order=True)
    return facts | _profiles(owners.with_columns(time=pl.lit(None, pl.Float64)))


def _users(sheet: Sheet, site: str) -> Facts:
    _require(sheet, "Id")
    _parse_time(sheet, "CreationDate")
    return _profiles(sheet.rows.with_columns(person=f"{site}:" + pl.col("Id"), time="CreationDate"))


def _profiles(rows: pl.DataFrame) -> Facts:
    totals = rows.select("person", **{ours: _number(theirs) for ours, theirs in _TOTALS.items()})
    return {
        "people": rows.select("person", "time", name=tidy(pl.col("DisplayName"))),
        "user_totals": totals.drop_nulls("reputation"),
    }


def _comments(sheet: Sheet, site: str) -> Facts:
    _require(sheet, "PostId", "CreationDate")
    return {"reactions": _reactions(sheet.rows, site, "comment")}


def _votes(sheet: Sheet, site: str) -> Facts:
    _require(sheet, "Id", "PostId", "CreationDate")
    # Votes carry only their day. Dated at its start, they would be seen before they were cast.
    time = pl.col("CreationDate")
    rows = sheet.rows.with_columns(pl.when(time % _DAY == 0).then(time + _DAY - 1).otherwise(time))
    kind = pl.col("VoteTypeId").replace_strict(_VOTE_KINDS, default=None)
    return {
        "votes": rows.select(id="Id", post="PostId", kind=kind, time=time).drop_nulls("kind"),
        "reactions": _reactions(rows.filter(VoteTypeId=_FAVOURITE), site, "favourite"),
    }


def _reactions(rows: pl.DataFrame, site: str, kind: str) -> pl.DataFrame:
    events = rows.select(post="PostId", person=_user("UserId", site), kind=pl.lit(kind), time="CreationDate")
    return events.drop_nulls("person")


def _badges(sheet: Sheet, site: str) -> Facts:
    _require(sheet, "Id", "Date")
    badges = sheet.rows.select(id="Id", person=_user("UserId", site), name="Name", grade=_number("Class"), time="Date")
    return {"badges": badges.drop_nulls("person")}


def _require(sheet: Sheet, *columns: str) -> None:
    for column in columns:
        sheet.skip(pl.col(column).is_null(), f"`{column}` is empty")
        if column.endswith("Date"):
            _parse_time(sheet, column)


def _parse_time(sheet: Sheet, column: str) -> None:
    """A dump's own layout is read in one pass. Any other takes the long way."""
    texts = sheet.rows[column]
    seconds = texts.str.to_datetime("%Y-%m-%dT%H:%M:%S%.f", time_unit="us", strict=False).dt.epoch("us") / 1e6
    if seconds.null_count() == texts.null_count():
        sheet.rows = sheet.rows.with_columns(seconds)
    else:
        sheet.parse_time(column)


def _user(column: str, site: str) -> pl.Expr:
    return f"{site}:" + pl.col(column).replace(_COMMUNITY_BOT, None)


def _number(column: str) -> pl.Expr:
    return pl.col(column).cast(pl.Int64, strict=False)


_PROFILE = " ".join(_TOTALS.values())
_POST = "ParentId AcceptedAnswerId OwnerUserId Title Body Tags Score ClosedDate DeletionDate"

# By the name of the XML file's root. A CSV file is the first whose signature it has.
TABLES = {
    table.name: table
    for table in (
        DumpTable("posts", "Id PostTypeId CreationDate", f"{_POST} DisplayName {_PROFILE}", _posts),
        DumpTable("votes", "Id PostId VoteTypeId CreationDate", "UserId", _votes),
        DumpTable("posthistory", "PostId PostHistoryTypeId"),
        DumpTable("postlinks", "PostId RelatedPostId"),
        DumpTable("comments", "PostId UserId CreationDate", "", _comments),
        DumpTable("badges", "Id UserId Name Date", "Class", _badges),
        DumpTable("users", "Id DisplayName Reputation", "CreationDate Views UpVotes DownVotes", _users),
        DumpTable("tags", "TagName Count"),
    )
}
