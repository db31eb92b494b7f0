"""Co-authors and institutions that people with compatible names have in common.

Nobody is compared with all their namesakes. Two people meet only in a group that shares both a form of the
name and a clue, and a large group is compared with its first few members only, so the cost is linear.
"""

import polars as pl

from reciproca.engine.network import LARGEST_TEAM
from reciproca.loaders.identity.clusters import marks, row_numbers, varies
from reciproca.loaders.identity.institutions import identify_institutions

NEAREST_COAUTHORS, NEAREST_IN_LARGE_TEAMS = 8, 3  # on each side in the author list
MOST_COMPARED, MOST_ALIKE = 12, 2
# A choice between two candidates is made only if one has this many times the other's evidence.
MARGIN = 3.0
# Initials need one clue, and one more for each given name beyond two that they could stand for, up to this.
MOST_EVIDENCE_NEEDED = 4

_NODE, _SCORE = pl.col("node"), pl.col("score")


def for_comparing(mentions: pl.DataFrame) -> pl.DataFrame:
    """With hashes for the parts of names, which are quicker to compare, and with `crowd`: how many different given
    names stand behind each one's initial and surname."""
    hashed = (pl.when(pl.col(part).is_not_null()).then(pl.col(part).hash()) for part in ("block", "pair", "given"))
    mentions = mentions.with_columns(hashed)
    crowds = mentions.select("block", "given").drop_nulls().unique().group_by("block").len("crowd")
    crowd = pl.col("crowd").cast(pl.Int32).fill_null(1)
    return mentions.join(crowds, on="block", how="left", maintain_order="left").with_columns(crowd)


def name_marks(mentions: pl.DataFrame) -> pl.DataFrame:
    """Names are compatible unless these clash."""
    return pl.concat(marks(mentions, part, part) for part in ("pair", "middle", "middle_initial", "tag"))


def name_forms(mentions: pl.DataFrame) -> pl.DataFrame:
    """node, form: what people who may be the same have in common, for those who are not alone in it."""
    abbreviated = mentions.filter(_is_abbreviated_somewhere())
    forms = pl.concat([abbreviated.select("node", form="block"), mentions.select("node", form="pair")])
    return forms.drop_nulls().unique().filter(pl.col("form").is_duplicated())


def within_reach(mentions: pl.DataFrame, is_open: pl.Expr) -> pl.DataFrame:
    """Without the people who are nobody's co-author, and whose name is like that of nobody who `is_open`."""
    is_alike = pl.col("pair").is_in(pl.col("pair").filter(is_open).implode()) | _is_abbreviated_somewhere()
    return mentions.filter(_NODE.is_in(_NODE.filter(is_alike | pl.col("paper").is_not_null()).implode()))


def _is_abbreviated_somewhere() -> pl.Expr:
    return pl.col("block").is_in(pl.col("block").filter(pl.col("pair").is_null()).implode())


def find_clues(mentions: pl.DataFrame, nodes: pl.Series) -> pl.DataFrame:
    """node, clue (a hash), weight.

    An institution weighs 1, and so does a co-author. A co-author's initial and surname alone weigh less, the more
    given names stand behind them.
    """
    wanted = mentions.filter(_NODE.is_in(nodes.implode()))
    full_names = mentions.group_by("node").agg(full=pl.col("pair").min())
    authors = mentions.filter(pl.col("paper").is_in(wanted["paper"].implode())).drop_nulls("block")
    authors = authors.join(full_names, on="node").select(
        "paper", "position", "full", short="block", rarity=1 / pl.col("crowd")
    )
    own, last = pl.col("own"), pl.col("last")
    reach = pl.when(last > LARGEST_TEAM).then(NEAREST_IN_LARGE_TEAMS).otherwise(NEAREST_COAUTHORS)
    nearby = pl.int_ranges((own - reach).clip(1), pl.min_horizontal(own + reach, last) + 1, dtype=pl.Int32)
    coauthors = (
        wanted.select("node", "paper", own="position")
        .join(authors.group_by("paper").agg(last=pl.col("position").max()), on="paper")
        .select("node", "paper", "own", position=nearby)
        .explode("position")
        .filter(pl.col("position") != own)
        .join(authors, on=["paper", "position"])
    )
    _, named = identify_institutions(wanted["affiliation"])
    places = wanted.select("node", "affiliation").join(named, on="affiliation")
    clues = [
        coauthors.select("node", clue="short", weight="rarity"),
        coauthors.filter(pl.col("rarity") < 1).select("node", clue="full", weight=1 - pl.col("rarity")),
        places.select("node", clue=pl.col("institution").hash(), weight=1.0),
    ]
    return pl.concat(clues).drop_nulls().group_by("node", "clue").max()


def scored_pairs(
    forms: pl.DataFrame, clues: pl.DataFrame, mentions: pl.DataFrame, traits: pl.DataFrame
) -> pl.DataFrame:
    """a, b, score, with a < b: compatible people who share clues, and the weight of those.

    The best described people stand for a large group, and only a few of those who have just the same traits.
    """
    standing = (
        mentions.filter(_NODE.is_in(forms["node"].implode()))
        .group_by("node")
        .agg(full=pl.col("pair").is_not_null().any(), size=pl.len())
        .join(traits.group_by("node").agg(look=pl.col("value").bitwise_xor()), on="node", how="left")
        .sort("full", "size", "node", descending=[True, True, False])
        .select("node", pl.col("look").fill_null(0), order=row_numbers())
    )
    members = forms.join(standing, on="node").with_columns(pl.col("form").hash(1)).join(clues, on="node")
    members = members.with_columns(group=pl.col("form") ^ pl.col("clue")).filter(pl.col("group").is_duplicated())
    first = members.sort("order").filter(row_numbers().over("group", "look") < MOST_ALIKE)
    first = first.filter(row_numbers().over("group") < MOST_COMPARED).select("group", other="node", ahead="order")
    pairs = (
        members.lazy()
        .join(first.lazy(), on="group")
        .filter(pl.col("ahead") < pl.col("order"))
        .group_by("node", "other", "clue")
        .agg(pl.col("weight").max())
        .group_by(a=pl.min_horizontal("node", "other"), b=pl.max_horizontal("node", "other"))
        .agg(score=pl.col("weight").sum().round(6))
    )
    return _compatible(pairs.collect(), traits)


def _compatible(pairs: pl.DataFrame, traits: pl.DataFrame) -> pl.DataFrame:
    """The pairs (a, b) whose marks do not clash."""
    ends = pairs.select("a", "b").unique()
    both = ends.join(traits, left_on="a", right_on="node").join(
        traits, left_on=["b", "kind"], right_on=["node", "kind"]
    )
    agreement = both.group_by("a", "b", "kind").agg(agrees=(pl.col("value") == pl.col("value_right")).any())
    return pairs.join(agreement.remove("agrees"), on=["a", "b"], how="anti")


def evident_links(mentions: pl.DataFrame, traits: pl.DataFrame) -> pl.DataFrame:
    """Links (a, b), the strongest first, between compatible people whom the evidence clearly picks out."""
    forms = name_forms(mentions.remove(_NODE.is_in(_maybe_several(mentions).implode())))
    if forms.is_empty():
        return pl.DataFrame(schema={"a": pl.Int32, "b": pl.Int32})
    traits = traits.filter(_NODE.is_in(forms["node"].implode())).unique()
    pairs = _without_rivals(scored_pairs(forms, find_clues(mentions, forms["node"]), mentions, traits), traits)
    return _with_enough(pairs, mentions).sort(-_SCORE, "a", "b").select("a", "b")


def _maybe_several(mentions: pl.DataFrame) -> pl.Series:
    """Initials that recur in the user's own tables, and fit several people.

    They are one person because they are one string. Evidence for some of their papers says nothing of the others.
    """
    people = (
        mentions.filter(_is_abbreviated_somewhere())
        .group_by("node", "block")
        .agg(is_named=pl.col("pair").is_not_null().any(), recurs=pl.col("paper").filter("is_own").count() > 1)
    )
    return people.filter("recurs", ~pl.col("is_named"), pl.col("is_named").sum().over("block") > 1)["node"]


def _with_enough(pairs: pl.DataFrame, mentions: pl.DataFrame) -> pl.DataFrame:
    """The more common a name, the likelier a clue is chance, unless it is written alike or in a list of staff."""
    paired = mentions.filter(_NODE.is_in(pl.concat([pairs["a"], pairs["b"]]).implode()))
    people = paired.group_by("node").agg(
        pl.col("given").min(),
        needed=(pl.col("crowd").max() - 1).clip(1, MOST_EVIDENCE_NEEDED),
        is_listed=pl.col("paper").has_nulls(),
    )
    both = pairs.join(people, left_on="a", right_on="node").join(people, left_on="b", right_on="node", suffix="_b")
    is_plain = (pl.col("given") == pl.col("given_b")) | pl.col("is_listed") | pl.col("is_listed_b")
    return both.filter(pl.when(is_plain).then(1).otherwise(pl.max_horizontal("needed", "needed_b")) <= _SCORE)


def _without_rivals(pairs: pl.DataFrame, traits: pl.DataFrame) -> pl.DataFrame:
    """Where someone's candidates differ in a trait that they lack, keep only a clear winner."""
    options = pl.concat([pairs.select("score", node=one, other=two) for one, two in ("ab", "ba")])
    offered = (
        options.join(traits, left_on="other", right_on="node")
        .join(traits, on=["node", "kind"], how="anti")
        .filter(varies("other", "node", "kind"), varies("value", "node", "kind"))
    )
    choice = ["node", "kind"]
    offered = (
        offered.sort(-_SCORE, "other")
        .with_columns(leads=pl.col("other") == pl.col("other").first().over(choice), best=_SCORE.max().over(choice))
        .with_columns(agrees=pl.col("leads").any().over(*choice, "value"))
        .with_columns(pl.col("agrees").any().over(*choice, "other"))
        .with_columns(is_torn=(~pl.col("agrees") & (pl.col("best") < _SCORE * MARGIN)).any().over(choice))
    )
    losers = offered.filter(pl.col("is_torn") | ~pl.col("agrees"))
    losers = losers.select(a=pl.min_horizontal("node", "other"), b=pl.max_horizontal("node", "other"))
    # Someone who may be either of two people must not link others to one of them.
    unnamed = offered.filter("is_torn", kind="pair")["node"].implode()
    return pairs.join(losers, on=["a", "b"], how="anti").remove(pl.any_horizontal(pl.col("a", "b").is_in(unnamed)))
