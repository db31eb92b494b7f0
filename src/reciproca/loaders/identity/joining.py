"""Decide which mentions are one person: by ids, then by the same paper, by full name, and by evidence."""

import polars as pl

from reciproca.graph_schema.facts import Facts
from reciproca.loaders.identity.clusters import Clusters, marks, row_numbers, sharing, varies
from reciproca.loaders.identity.decisions import Decision, decided
from reciproca.loaders.identity.evidence import evident_links, for_comparing, name_forms, name_marks, within_reach
from reciproca.loaders.identity.mentions import Rank
from reciproca.loaders.identity.names import ADDRESS, FROM_A_SOURCE, ORCID

# What one round joins is evidence for the next.
EVIDENCE_ROUNDS = 2

_NODE, _HANDLE, _KEY = pl.col("node"), pl.col("handle"), pl.col("key")


def join_mentions(facts: Facts, mentions: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The mentions, and every handle with its rank. Both get a `node`, which is the same for one person."""
    splits = decided(facts, Decision.SPLIT).with_row_index("split").unpivot(index="split", value_name="handle")
    scopus = scopus_ids(mentions, "handle")
    named = [
        mentions.select("handle", "rank"),
        scopus.select(handle="scopus", rank=pl.lit(Rank.SOURCE_ID)),
        splits.select("handle", rank=None),
    ]
    handles = pl.concat(named, how="vertical_relaxed").group_by("handle").agg(pl.col("rank").min())
    handles = handles.with_columns(pl.col("rank").fill_null(Rank.EXPORTED_NAME)).sort("rank", "handle")
    handles = handles.with_columns(node=row_numbers())
    node_of = handles.select("handle", "node")
    mentions = mentions.join(node_of, on="handle", how="left", maintain_order="left")
    clusters = Clusters(handles.height)
    if not mentions.is_empty():
        stated = [
            marks(splits.join(node_of, on="handle"), pl.format("split {}", "split"), "variable"),
            marks(handles.filter(rank=Rank.USER_ID), "user", "handle"),
            marks(mentions, "orcid", _orcid()),
        ]
        clusters.join(links_between(decided(facts, Decision.MERGE), node_of))
        clusters.join(links_between(scopus.select(subject="handle", other="scopus"), node_of), pl.concat(stated))
        clusters.join(sharing(mentions.with_columns(orcid=_orcid()), "orcid"), pl.concat(stated))
        ids = pl.concat([*stated, marks(handles, _HANDLE.str.extract(FROM_A_SOURCE), "handle")])
        # An id that was made from a name stands for that name in a profile, and in a split.
        stated_ids = pl.concat([mentions.filter(pl.col("paper").is_null())["handle"], splits["handle"]])
        by_id = handles.filter(_HANDLE.is_in(stated_ids.implode()), pl.col("rank") != Rank.USER_ID)
        _join_described(clusters, mentions, ids, by_id.select("node", key="handle"))
    return clusters.lifted(mentions), clusters.lifted(handles)


def links_between(pairs: pl.DataFrame, node_of: pl.DataFrame) -> pl.DataFrame:
    """Links (a, b) for the pairs (subject, other) whose ends both stand in `node_of` (handle, node)."""
    node_of = node_of.filter(_HANDLE.is_in(pl.concat([pairs["subject"], pairs["other"]]).implode()))
    ends = pairs.join(node_of.select(subject="handle", a="node"), on="subject")
    return ends.join(node_of.select(other="handle", b="node"), on="other").select("a", "b").sort("a", "b")


def _join_described(clusters: Clusters, mentions: pl.DataFrame, ids: pl.DataFrame, by_id: pl.DataFrame) -> None:
    authors = mentions.select("node", "paper", "position", "is_repeated").drop_nulls("paper")
    seats = marks(authors, pl.col("paper"), "position")  # two authors of one paper are two people
    hard = pl.concat([ids, seats])
    clusters.join(sharing(authors.filter("is_repeated"), "paper", "position"), hard)
    _join_by_address(clusters, mentions, hard)

    # Initials are a spelling of their own only within the user's own tables.
    spelled = mentions.select("node", "key", "paper", "position").filter(mentions["is_full"] | mentions["is_own"])
    spelled = clusters.lifted(pl.concat([spelled, by_id], how="diagonal").drop_nulls("key"))
    # Two people who both have an id of the user's are never joined, so only the names of the others are in question.
    is_open = ~_NODE.is_in(clusters.lifted(ids.filter(kind="user"))["node"].implode())
    spelled = spelled.filter(_KEY.is_in(_KEY.filter(is_open).implode())).filter(varies("node", "key"))
    is_shared = _KEY.is_in(_shared_names(clusters, spelled, ids).implode())
    clusters.join(sharing(spelled.remove(is_shared), "key"), hard)

    described = mentions.select("node", "paper", "position", "affiliation", "is_own", "block", "pair", "given")
    described = within_reach(clusters.lifted(for_comparing(described)), is_open)
    compared = name_forms(described)["node"]
    alike = mentions.filter(clusters.of().is_in(compared.implode()))
    traits = pl.concat([ids, name_marks(alike), _own_spellings(alike)])
    for _ in range(EVIDENCE_ROUNDS):
        links = evident_links(clusters.lifted(described), clusters.lifted(traits))
        if links.is_empty():
            break
        clusters.join(links, pl.concat([traits, seats]))

    # What could be given to none of several namesakes is one more person of that name.
    unplaced = clusters.lifted(spelled.filter(is_shared)).join(clusters.lifted(ids), on="node", how="anti")
    clusters.join(sharing(unplaced, "key"), hard)


def _shared_names(clusters: Clusters, spelled: pl.DataFrame, ids: pl.DataFrame) -> pl.Series:
    """The names that several people are known to have. `spelled` has a cluster in each `node`."""
    identified = spelled.select("node", "key").join(clusters.lifted(ids).select("node", "kind").unique(), on="node")
    by_id = identified.group_by("key", "kind").agg(several=_NODE.min() != _NODE.max()).filter("several")
    twice = spelled.drop_nulls("paper").filter(pl.len().over("key", "paper") > 1)
    on_one_paper = twice.filter(varies("position", "key", "paper"), varies("node", "key", "paper"))
    return pl.concat([by_id["key"], on_one_paper["key"]])


def _join_by_address(clusters: Clusters, mentions: pl.DataFrame, hard: pl.DataFrame) -> None:
    """An address is often an office's, or printed under every author, so the surname must agree too."""
    printed = pl.when(~pl.col("is_pinned")).then(pl.col("affiliation").str.extract(ADDRESS, 0).str.to_lowercase())
    email = pl.coalesce(pl.when(rank=Rank.ADDRESS).then(_HANDLE), "email", printed)
    written = mentions.select("node", "rank", "block", email=email).drop_nulls("email")
    if not written.is_empty():
        clusters.join(sharing(written, "email", "block"), hard)
        holders = clusters.lifted(written)
        named = pl.col("rank") != Rank.ADDRESS
        sole = holders.filter(_NODE.filter(named).n_unique().over("email") == 1)
        clusters.join(sharing(sole, "email"), hard)


def _own_spellings(mentions: pl.DataFrame) -> pl.DataFrame:
    """Where the user's own table gives two authors different middle names, or one none, the operator decides."""
    authors = mentions.filter("is_own", "is_full").drop_nulls("paper").select("node", "key").unique()
    return marks(authors, "own spelling", _KEY.str.split("-").list.sort().list.join("-"))


def scopus_ids(profiles: pl.DataFrame, column: str) -> pl.DataFrame:
    """The column, and `scopus`: a row for each id in `scopus_id`, since one person may have several."""
    listed = profiles.drop_nulls("scopus_id").select(
        column, scopus=pl.col("scopus_id").str.replace_all(r"\.0\b", "").str.extract_all(r"\d+")
    )
    return listed.explode("scopus").drop_nulls().with_columns(scopus="scopus:" + pl.col("scopus"))


def _orcid() -> pl.Expr:
    return pl.coalesce("orcid", _HANDLE.str.extract(f"^({ORCID})$"))
