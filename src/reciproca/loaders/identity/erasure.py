"""Erase a person from the facts, and leave their tombstones."""

from collections.abc import Collection, Iterator

import polars as pl

from reciproca.graph_schema.facts import ADDRESS, TABLES, Facts
from reciproca.graph_schema.store import Change
from reciproca.loaders.identity.names import folded, last_name, with_name_parts
from reciproca.loaders.identity.papers import identify_papers
from reciproca.loaders.identity.people import identify_people
from reciproca.loaders.identity.tombstones import Tombstones, key_tokens, mention_tokens, reference_tokens

# A shorter id or run of names is too easily part of a label by chance.
SHORTEST_TELLING = 6

_TOKEN, _ROW = pl.col("token"), pl.col("row")


def erasure(facts: Facts, person_id: str, fixed_labels: Collection[str]) -> Iterator[Change]:
    """The changes to commit. Sources with `fixed_labels` keep those, whatever the person is called."""
    library = identify_papers(facts)
    identities = identify_people(facts, library.author_slots)
    row = identities.row_of(person_id)
    mentions = identities.mentions.with_columns(row="owner")
    own, aliases = mentions.filter(row=row), identities.aliases.filter(person=row)["alias"]
    papers = library.keys.join(own, on="paper", how="semi").rename({"paper": "node"})
    references = reference_tokens(identities.aliases.rename({"person": "row"}), pl.col("alias"))
    tokens = pl.concat([mention_tokens(mentions, papers), references])
    theirs = tokens.filter(row=row).select(_TOKEN.unique())
    # What also describes someone else, such as a namesake's name or an office's address, must not erase them.
    others = tokens.filter(row != _ROW, _TOKEN.is_in(theirs["token"].implode()))["token"]
    is_shared = _TOKEN.is_in(others.implode()) & ~_TOKEN.str.starts_with("unlike ")
    theirs = theirs.select(pl.when(is_shared).then("shared " + _TOKEN).otherwise(_TOKEN))
    tombstones = Tombstones(facts)
    stones = tombstones.bury(pl.concat([theirs.to_series(), key_tokens(own, papers)]))

    kept = {name: tombstones.screened(name, rows) for name, rows in facts.items()}
    labels = _labels_naming(own, aliases, _sources_changed(facts, kept).difference(fixed_labels))
    if len(labels):
        stones = pl.concat([stones, tombstones.bury("label " + labels)])
        veiled = pl.col("source").replace(tombstones.veils(labels))
        kept = {name: rows.with_columns(veiled) for name, rows in kept.items()}
    for name, rows in facts.items():
        gone, edited = _differences(rows, kept[name])
        # Every row with the key of an edited one is written again, so that they keep their order.
        again = kept[name].join(edited, on=TABLES[name].key, how="semi", nulls_equal=True, maintain_order="left")
        if gone.height or again.height:
            yield Change(TABLES[name], TABLES[name].encode(again), pl.concat([gone, again]).select(ADDRESS))
    about_them = facts["decisions"].filter(pl.any_horizontal(pl.col("subject", "other").is_in(aliases.implode())))
    yield Change(TABLES["decisions"], TABLES["decisions"].encode(stones), about_them.select(ADDRESS))


def _differences(rows: pl.DataFrame, kept: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rows that are gone, and those of `kept` that were edited."""
    gone = rows.clear()
    if kept.height < rows.height:
        gone = rows.join(kept, on=ADDRESS, how="anti")
        rows = rows.join(gone, on=ADDRESS, how="anti", maintain_order="left")
    return gone, kept.filter(pl.any_horizontal(rows[name].ne_missing(kept[name]) for name in rows.columns))


def _sources_changed(facts: Facts, kept: Facts) -> set[str]:
    """Without the sources whose label is also the name of a Q&A site or of a round."""
    parts = (part for name in facts.keys() - {"pairings"} for part in _differences(facts[name], kept[name]))
    sites = {site for rows in facts.values() if "site" in rows.columns for site in rows["site"].unique()}
    return {source for part in parts for source in part["source"].unique()} - sites


def _labels_naming(mentions: pl.DataFrame, aliases: pl.Series, sources: set[str]) -> pl.Series:
    """The labels with the person's surname as a word, or with their whole name or an id of theirs anywhere."""
    label, surname, given = folded(pl.col("label")), last_name(), pl.col("given")
    mentions = pl.concat([mentions, with_name_parts(aliases.to_frame("name"))], how="diagonal_relaxed")
    spelt = [mentions.select(text=text) for text in (given + surname, surname + given, pl.col("key"), pl.col("orcid"))]
    texts = pl.concat([*spelt, aliases.to_frame("text")]).select(folded(pl.col("text")).str.replace_all("-", ""))
    runs = texts.filter(pl.col("text").str.len_chars() >= SHORTEST_TELLING)["text"].unique()
    surnames = mentions.select(surname.drop_nulls().unique()).to_series()
    has_surname = label.str.extract_all(r"\p{L}+").list.eval(pl.element().is_in(surnames.implode())).list.any()
    labels = pl.DataFrame({"label": sorted(sources)}, {"label": pl.String})
    return labels.filter(has_surname | label.str.replace_all("-", "").str.contains_any(pl.lit(runs).implode()))["label"]
