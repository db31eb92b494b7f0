"""Co-authors and institutions that people with compatible names have in common.

Nobody is compared with all their namesakes. Two people meet only in a group that shares both a form of the
name and a clue, and a large group is compared with its first few members only, so the cost is linear.
"""

import polars as pl

from reciproca.loaders.identity.clusters import marks, varies
from reciproca.loaders.identity.institutions import identify_institutions

NEAREST_COAUTHORS = 8  # on each side in the author list
MOST_COMPARED = 12
INSTITUTION_WEIGHT = 1.0
# A choice between two candidates is made only if one has this many times the other's evidence.
MARGIN = 3.0
# With more given names than this behind one initial and surname, a single clue could be chance.
MOST_GIVEN_NAMES = 2
STRONG_EVIDENCE = 2.0

_NODE, _SCORE = pl.col("node"), pl.col("score")


def name_marks(mentions: pl.DataFrame) -> pl.DataFrame:
    """Names are compatible unless these clash."""
    return pl.concat(marks(mentions, part, part) for part in ("pair", "middle", "middle_initial", "tag"))


def name_forms(mentions: pl.DataFrame) -> pl.DataFrame:
    """node, form: what people who may be the same have in common, for those who are not alone in it."""
    names = mentions.select("node", "block", "pair").drop_nulls("block").unique()
    abbreviated = names.filter(pl.col("pair").is_null().any().over("block"))
    forms = pl.concat([abbreviated.select("node", form="block"), names.select("node", form="pair")])
    return forms.drop_nulls().unique().filter(pl.len().over("form") > 1)


def find_clues(mentions: pl.DataFrame, nodes: pl.Series) -> pl.DataFrame:
    """node, clue, is_coauthor, weight. A co-author counts for less, the more people share their initial and surname."""
    wanted = mentions.filter(_NODE.is_in(nodes.implode()))
    authors = mentions.select("paper", "position", "block").drop_nulls().unique()
    nearby = pl.int_ranges(
        (pl.col("own") - NEAREST_COAUTHORS).clip(1), pl.min_horizontal(pl.col("own") + NEAREST_COAUTHORS, "last") + 1
    )
    rarity = mentions.group_by("block").agg(weight=1 / pl.col("given").drop_nulls().n_unique().clip(1).sqrt())
    coauthors = (
        wanted.lazy()
        .select("node", "paper", own="position")
        .join(authors.lazy().group_by("paper").agg(last=pl.col("position").max()), on="paper")
        .select("node", "paper", "own", position=nearby.cast(pl.List(pl.Int32)))
        .explode("position")
        .filter(pl.col("position") != pl.col("own"))
        .join(authors.lazy(), on=["paper", "position"])
        .select("node", "block")
        .unique()
        .join(rarity.lazy(), on="block")
        .select("node", clue="block", is_coauthor=True, weight="weight")
        .collect()
    )
    institutions, named = identify_institutions(wanted["affiliation"])
    places = wanted.select("node", "affiliation").join(named, on="affiliation")
    clue = pl.lit(institutions["name"]).gather(pl.col("institution"))
    places = places.select("node", clue=clue, is_coauthor=False, weight=INSTITUTION_WEIGHT).unique()
    return pl.concat([coauthors, places])


def shared_clues(forms: pl.DataFrame, clues: pl.DataFrame, mentions: pl.DataFrame) -> pl.DataFrame:
    """a, b, clue, is_coauthor, weight, with a < b. The best described people stand for a large group."""
    standing = mentions.group_by("node").agg(full=pl.col("pair").is_not_null().any(), size=pl.len())
    group = ["form", "clue", "is_coauthor"]
    members = forms.join(clues, on="node").filter(pl.len().over(group) > 1).join(standing, on="node")
    members = members.sort("full", "size", "node", descending=[True, True, False])
    first = members.filter(pl.int_range(pl.len()).over(group) < MOST_COMPARED).select(*group, other="node")
    pairs = members.join(first, on=group).filter(_NODE != pl.col("other"))
    ends = {"a": pl.min_horizontal("node", "other"), "b": pl.max_horizontal("node", "other")}
    return pairs.select("clue", "is_coauthor", "weight", **ends).unique()


def compatible(pairs: pl.DataFrame, traits: pl.DataFrame) -> pl.DataFrame:
    """The pairs (a, b) whose marks do not clash."""
    ends = pairs.select("a", "b").unique()
    both = ends.join(traits, left_on="a", right_on="node").join(traits, left_on=["b", "kind"], right_on=["node", "kind"])
    agreement = both.group_by("a", "b", "kind").agg(agrees=(pl.col("value") == pl.col("value_right")).any())
    return pairs.join(agreement.remove("agrees"), on=["a", "b"], how="anti")


def evident_links(mentions: pl.DataFrame, traits: pl.DataFrame) -> pl.DataFrame:
    """Links (a, b), the strongest first, between compatible people whom the evidence clearly picks out."""
    forms = name_forms(mentions)
    if forms.is_empty():
        return pl.DataFrame(schema={"a": pl.Int32, "b": pl.Int32})
    clues = shared_clues(forms, find_clues(mentions, forms["node"]), mentions)
    pairs = compatible(clues.group_by("a", "b").agg(score=pl.col("weight").sum().round(6)), traits)
    pairs = _without_rivals(pairs, traits)
    crowded = mentions.filter(pl.col("given").drop_nulls().n_unique().over("block") > MOST_GIVEN_NAMES)
    in_crowd = pl.any_horizontal(pl.col("a", "b").is_in(crowded["node"].implode()))
    enough = _SCORE >= pl.when(in_crowd).then(STRONG_EVIDENCE).otherwise(0.5)
    return pairs.filter(enough).sort(-_SCORE, "a", "b").select("a", "b")


def _without_rivals(pairs: pl.DataFrame, traits: pl.DataFrame) -> pl.DataFrame:
    """Where someone's candidates differ in a trait that they lack, keep only a clear winner."""
    options = pl.concat([pairs.select("score", node=one, other=two) for one, two in ("ab", "ba")])
    offered = (
        options.join(traits, left_on="other", right_on="node")
        .join(traits, on=["node", "kind"], how="anti")
        .filter(varies("other", "node", "kind"), varies("value", "node", "kind"))
    )
    best = _SCORE.max().over("node", "kind")
    offered = offered.with_columns(leads=(_SCORE == best) & (pl.col("other") == pl.col("other").filter(_SCORE == _SCORE.max()).min().over("node", "kind")))
    agrees = pl.col("leads").any().over("node", "kind", "value")
    offered = offered.with_columns(agrees=agrees).with_columns(pl.col("agrees").any().over("node", "kind", "other"))
    is_torn = (~pl.col("agrees") & (_SCORE * MARGIN > best)).any().over("node", "kind")
    offered = offered.with_columns(is_torn=is_torn)
    losers = offered.filter(pl.col("is_torn") | ~pl.col("agrees"))
    losers = losers.select(a=pl.min_horizontal("node", "other"), b=pl.max_horizontal("node", "other"))
    # Someone who may be either of two people must not link others to one of them.
    unnamed = offered.filter("is_torn", kind="pair")["node"].implode()
    return pairs.join(losers, on=["a", "b"], how="anti").remove(pl.any_horizontal(pl.col("a", "b").is_in(unnamed)))
