"""From a snapshot back to the user's own tables, in the form that `import` reads."""

import polars as pl

from reciproca.engine.snapshot import POINTS_TO, Snapshot
from reciproca.graph_schema.facts import DEFAULT_SITE
from reciproca.loaders.identity.names import name_key
from reciproca.loaders.public_graph import YEAR

_TIME = pl.from_epoch((pl.col("time") * 1e6).round().cast(pl.Int64), "us").dt.strftime("%Y-%m-%d %H:%M:%S%.f")


def own_tables(snapshot: Snapshot) -> dict[str, pl.DataFrame]:
    """The tables that have any rows. People and posts are named by their ids."""

    def id_of(column: str) -> pl.Expr:
        return pl.lit(snapshot.tables[POINTS_TO[column]]["id"]).gather(pl.col(column).cast(pl.Int32)).alias(column)

    def post(ids: pl.Expr) -> pl.Expr:
        return ids.str.strip_prefix(f"{DEFAULT_SITE}:")

    own_id, question = post(pl.col("id")), post(id_of("question"))
    both = [
        snapshot.contacts.with_columns(kind=pl.lit("contact")),
        snapshot.declines.with_columns(kind=pl.lit("decline")),
    ]
    messages = pl.concat(both).sort("time", maintain_order=True)
    tables = {
        "people": _people(snapshot),
        "papers": _papers(snapshot),
        "contacts": messages.select(source=id_of("sender"), target=id_of("recipient"), time=_TIME, kind="kind"),
        "conflicts": snapshot.conflicts.select(id_of("first"), id_of("second"), "reason"),
        "grants": snapshot.grants.select("id", "title", "level", holder=id_of("person"), year=YEAR),
        "venues": snapshot.papers.select("venue", "quartile").drop_nulls().unique().sort("venue"),
        "questions": snapshot.questions.select(
            own_id, "title", "body", "tags", _TIME, "score", "closed", asker=id_of("person")
        ),
        "answers": snapshot.answers.select(
            own_id, question, "body", _TIME, "score", "accepted", answerer=id_of("person")
        ),
        "reactions": snapshot.reactions.select(question, "kind", _TIME, user=id_of("person")),
    }
    return {name: rows for name, rows in tables.items() if not rows.is_empty()}


def _people(snapshot: Snapshot) -> pl.DataFrame:
    people, places = snapshot.works_at.nonzero()
    place = pl.DataFrame({"row": people, "institution": snapshot.institutions["name"].gather(places)})
    place = place.cast({"row": pl.UInt32}).group_by("row").agg(pl.col("institution").first())
    rows = snapshot.people.with_row_index("row").join(place, on="row", how="left", maintain_order="left")
    return rows.select("id", "name", "orcid", "institution", "member", "interests", "capacity")


def author_references(snapshot: Snapshot) -> pl.Series:
    """How a list of authors names each person: by name, or by id where the name would mean several people."""
    is_clear = name_key(pl.col("name")).is_unique() & ~pl.col("name").str.contains(";", literal=True)
    return snapshot.people.select(pl.when(is_clear).then("name").otherwise("id")).to_series()


def _papers(snapshot: Snapshot) -> pl.DataFrame:
    bylines = (
        snapshot.authorships.sort("paper", "position")
        .with_columns(authors=pl.lit(author_references(snapshot)).gather(pl.col("person")))
        .group_by("paper")
        .agg("authors", affiliations=pl.col("affiliation").str.replace_all(";", ",").fill_null(""))
        .with_columns(pl.when(pl.col("affiliations").list.join("") != "").then("affiliations"))
    )
    cited = snapshot.citations.with_columns(references=pl.lit(snapshot.papers["id"]).gather(pl.col("cited")))
    return (
        snapshot.papers.with_columns(paper=pl.int_range(pl.len(), dtype=pl.Int32))
        .join(bylines, on="paper", how="left", maintain_order="left")
        .join(cited.group_by("paper").agg("references"), on="paper", how="left", maintain_order="left")
        .select("id", "title", "authors", "abstract", "year", "venue", "doi", "affiliations", "references")
    )
