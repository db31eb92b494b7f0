"""From stored facts to the snapshot that the engine works on."""

from dataclasses import replace

import polars as pl

from reciproca.engine.snapshot import Snapshot
from reciproca.graph_schema.facts import MESSAGE_TABLES, PERSON_COLUMNS, TABLES, Facts
from reciproca.loaders.identity.institutions import identify_institutions
from reciproca.loaders.identity.names import folded, name_key
from reciproca.loaders.identity.papers import identify_papers
from reciproca.loaders.identity.people import Identities, identify_people
from reciproca.loaders.locating import person_rows
from reciproca.loaders.resolve_posts import resolve_posts, with_live_posts, with_site_users


def resolve(facts: Facts) -> Snapshot:
    facts = with_site_users(facts)
    library = identify_papers(facts)
    identities = identify_people(facts, library.author_slots)
    aliases = identities.aliases
    papers = _with_quartiles(library.papers, facts["venues"]).with_columns(time=_start_of_year())
    institutions, affiliations = _affiliations(identities, papers)
    people = identities.people.select(
        "id", "name", "orcid", "interests", "member", "capacity", "site", "has_profile", profile_time="time"
    ).with_columns(opted_out=False)
    grants = _located(TABLES["grants"].current(facts["grants"]), aliases)
    conflicts = _located(TABLES["conflicts"].current(facts["conflicts"]), aliases)
    pairings = _located(TABLES["pairings"].current(facts["pairings"]), aliases)
    snapshot = Snapshot(
        people=_with_wishes(people, facts, aliases),
        aliases=aliases,
        institutions=institutions,
        papers=papers,
        authorships=identities.authorships,
        affiliations=affiliations,
        citations=library.citations,
        grants=grants.select("id", "person", "title", "level", time=_start_of_year()).sort("id", "person"),
        conflicts=conflicts.sort("first", "second"),
        pairings=pairings.sort("round", "first", "second"),
        **resolve_posts(facts, aliases),
        **{name: _messages(facts, name, aliases) for name in MESSAGE_TABLES},
    )
    return _with_orphaned_opt_outs(snapshot, facts)


def with_live_events(snapshot: Snapshot, facts: Facts) -> Snapshot:
    """Lay newer events over a snapshot. They concern known people only, so nobody is resolved again."""
    events = {}
    for name in MESSAGE_TABLES:
        if not facts[name].is_empty():
            rows, known = _messages(facts, name, snapshot.aliases), snapshot.tables[name]
            known = known.filter(pl.col("sender").is_in(rows["sender"].implode()))
            events[name] = rows.join(known, on=rows.columns, how="anti", nulls_equal=True, maintain_order="left")
    if not facts["pairings"].is_empty():
        rows = _located(TABLES["pairings"].current(facts["pairings"]), snapshot.aliases)
        events["pairings"] = rows.join(snapshot.pairings, on=TABLES["pairings"].key, how="anti", maintain_order="left")
    people = _with_wishes(snapshot.people, facts, snapshot.aliases)
    return replace(snapshot.extended(events), people=people, **with_live_posts(snapshot, facts))


def _located(rows: pl.DataFrame, aliases: pl.DataFrame) -> pl.DataFrame:
    """With row numbers in place of references to people.

    A live event may concern someone whom this snapshot lacks, if an import came between. It waits for the next one.
    """
    people = pl.selectors.by_name(PERSON_COLUMNS, require_all=False)
    return rows.with_columns(person_rows(people.as_expr(), aliases)).drop_nulls(people)


def _messages(facts: Facts, table: str, aliases: pl.DataFrame) -> pl.DataFrame:
    key = TABLES[table].key
    rows = _located(facts[table].select(key), aliases).filter(pl.col("sender") != pl.col("recipient"))
    rows = rows.cast({"occurrence": pl.Int32}).sort(key)
    is_repeat = pl.all_horizontal(pl.col(key).eq_missing(pl.col(key).shift()))  # hashing would take far more memory
    return rows.remove(is_repeat)


def _with_wishes(people: pl.DataFrame, facts: Facts, aliases: pl.DataFrame) -> pl.DataFrame:
    """With the last that each person has said of their opt-out, interests and capacity."""
    for table in ("opt_outs", "preferences"):
        if not facts[table].is_empty():
            stated = TABLES[table].current(_located(facts[table], aliases))
            for column in TABLES[table].value_columns:
                rows, values = stated.select("person", column).drop_nulls()
                values = values.replace("", None) if column == "interests" else values
                people = people.with_columns(people[column].clone().scatter(rows, values))
    return people


def _with_orphaned_opt_outs(snapshot: Snapshot, facts: Facts) -> Snapshot:
    """If nothing is left of someone but their opt-out, they may be any of their namesakes who have not chosen."""
    people = snapshot.people
    if not people["opted_out"].any() or (orphans := people.filter("opted_out", ~snapshot.has_appeared)).is_empty():
        return snapshot
    is_namesake = name_key(pl.col("name")).is_in(orphans.select(name_key(pl.col("name"))).to_series().implode())
    has_chosen = pl.int_range(pl.len(), dtype=pl.Int32).is_in(
        _located(facts["opt_outs"], snapshot.aliases)["person"].implode()
    )
    return replace(snapshot, people=people.with_columns(pl.col("opted_out") | (is_namesake & ~has_chosen)))


def _with_quartiles(papers: pl.DataFrame, venues: pl.DataFrame) -> pl.DataFrame:
    quartiles = venues.group_by(key=folded(pl.col("name"))).agg(pl.col("quartile").last())
    spellings = papers.select("venue").unique().with_columns(key=folded(pl.col("venue")))
    return papers.join(spellings.join(quartiles, on="key").drop("key"), on="venue", how="left", maintain_order="left")


def _affiliations(identities: Identities, papers: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    on_papers = identities.authorships.select(
        "person", "affiliation", "paper", time=pl.lit(papers["time"]).gather(pl.col("paper"))
    )
    stated = identities.people.select("time", person=pl.int_range(pl.len(), dtype=pl.Int32), affiliation="institution")
    written = pl.concat([on_papers, stated], how="diagonal").drop_nulls("affiliation")
    institutions, named = identify_institutions(written["affiliation"])
    affiliations = written.join(named, on="affiliation").select("person", "institution", "paper", "time")
    return institutions, affiliations.unique().sort("person", "paper", "institution")


def _start_of_year() -> pl.Expr:
    return pl.date(pl.col("year"), 1, 1).dt.epoch("s").cast(pl.Float64)
