"""Two Q&A sites number their posts and users alike, so they must never both be stored under the default name."""

from collections.abc import Iterable, Iterator, Sequence

import polars as pl

from reciproca.errors import InputError
from reciproca.graph_schema.facts import DEFAULT_SITE, TABLES, Facts
from reciproca.graph_schema.store import Store
from reciproca.loaders.files import ReadOptions
from reciproca.loaders.report import FileReport
from reciproca.loaders.stack_exchange import KIND

_POSTS = ("questions", "answers")
_DAY = 86_400  # more than any change of time zone or of precision


def of_one_site(
    chunks: Iterable[Facts], store: Store, options: ReadOptions, reports: Sequence[FileReport]
) -> Iterator[Facts]:
    """Pass an import on to the store, and fail it at the end if it would mix sites. Naming a site settles it."""
    arriving = []
    for chunk in chunks:
        if options.source is None:
            arriving += [_marks(name, chunk[name]) for name in _POSTS if name in chunk]
        yield chunk
    if arriving:
        revision, new = store.head().revision, pl.concat(arriving)
        stored = [_marks(name, rows) for name in _POSTS for rows in store.scan(TABLES[name], 0, revision)]
        is_dump = any(report.kind.startswith(KIND) for report in reports)
        if sign := _sign_of_two_sites(pl.concat([new.clear(), *stored]), new, is_dump=is_dump):
            raise InputError(
                f"These posts seem to come from more than one site: {sign}. Nothing was stored. Import each site "
                f"on its own, with --source NAME. To add to the site that has no name, say --source {DEFAULT_SITE}."
            )


def _marks(table: str, posts: pl.DataFrame) -> pl.DataFrame:
    thread = "id" if table == "questions" else "question"
    return posts.filter(site=DEFAULT_SITE).select("id", "time", table=pl.lit(table), thread=thread)


def _sign_of_two_sites(stored: pl.DataFrame, new: pl.DataFrame, *, is_dump: bool) -> str | None:
    """A post never changes its date, and a newer dump overlaps the older one."""
    copies = pl.concat([stored, new]).drop_nulls("time").group_by("table", "id")
    repeated = copies.agg(pl.len(), gap=pl.col("time").max() - pl.col("time").min()).filter(pl.col("len") > 1)
    if (repeated["gap"] > _DAY).sum() * 2 > repeated.height:
        return "the same ids have different dates"
    if is_dump and stored.height and not new["thread"].is_in(stored["thread"].implode()).any():
        return "they share no question with the stored site"
    return None
