"""People who may be the same, but whom the evidence did not join."""

import polars as pl

from reciproca.engine.snapshot import Snapshot
from reciproca.graph_schema.facts import Facts
from reciproca.loaders.identity.clusters import marks, row_numbers
from reciproca.loaders.identity.decisions import Decision, decided
from reciproca.loaders.identity.evidence import (
    find_clues,
    for_comparing,
    name_forms,
    name_marks,
    scored_pairs,
)
from reciproca.loaders.identity.joining import links_between
from reciproca.loaders.identity.names import FROM_A_SOURCE, with_name_parts

LEAST_SCORE = 0.5
MOST_LISTED = 3

_A, _B = pl.col("a"), pl.col("b")


def likely_duplicates(snapshot: Snapshot, decisions: Facts, limit: int | None) -> pl.DataFrame:
    """first_id, first, second_id, second, score, evidence. Pairs that the operator split are left out."""
    pairs = _candidates(snapshot, decisions).filter(pl.col("score") >= LEAST_SCORE).slice(0, limit)
    ids, names = pl.lit(snapshot.people["id"]), pl.lit(snapshot.people["name"])
    evidence = [_evidence(snapshot, a, b) for a, b in pairs.select("a", "b").iter_rows()]
    return pairs.select(
        first_id=ids.gather(_A),
        first=names.gather(_A),
        second_id=ids.gather(_B),
        second=names.gather(_B),
        score=pl.col("score").round(2),
        evidence=pl.Series(evidence, dtype=pl.String),
    )


def unmatched_staff(snapshot: Snapshot, decisions: Facts) -> pl.DataFrame:
    """id, name, status, candidates: those in the user's tables of people who have no paper."""
    staff = snapshot.people.with_columns(a=row_numbers()).filter(
        "has_profile",
        pl.col("site").is_null(),
        pl.col("member").fill_null(True),
        ~pl.col("id").str.contains(FROM_A_SOURCE),
        ~_A.is_in(snapshot.authorships["person"].implode()),
    )
    pairs = _candidates(snapshot, decisions, staff["a"])
    options = pl.concat([pairs, pairs.select(a="b", b="a", score="score")]).sort(-pl.col("score"), "b")
    options = options.filter(_B.is_in(snapshot.authorships["person"].implode()))
    options = options.with_columns(candidates=snapshot.people["id"].gather(options["b"]))
    candidates = options.group_by("a").agg(pl.col("candidates").head(MOST_LISTED))
    status = pl.when(pl.col("candidates").is_null()).then(pl.lit("unmatched")).otherwise(pl.lit("ambiguous"))
    staff = staff.join(candidates, on="a", how="left", maintain_order="left")
    return staff.select("id", "name", status.alias("status"), pl.col("candidates").fill_null([]))


def _candidates(snapshot: Snapshot, decisions: Facts, among: pl.Series | None = None) -> pl.DataFrame:
    """a, b, score, best first. The names add up to 1: less, the more people either could also be.

    With `among`, only those people's pairs with authors are sure to be there.
    """
    kept_apart = links_between(
        decided(decisions, Decision.SPLIT), snapshot.aliases.select(handle="alias", node="person")
    )
    kept_apart = kept_apart.select(a=pl.min_horizontal(pl.all()), b=pl.max_horizontal(pl.all()))
    if among is not None and among.is_empty():
        return kept_apart.clear().with_columns(score=0.0)
    people = snapshot.people.with_columns(node=row_numbers())
    stated = snapshot.affiliations.filter(pl.col("paper").is_null())
    stated = stated.select(
        node="person", affiliation=pl.lit(snapshot.institutions["name"]).gather(pl.col("institution"))
    )
    profiles = people.select("node", "name").join(stated, on="node", how="left")
    mentions = with_name_parts(pl.concat([snapshot.authorships.rename({"person": "node"}), profiles], how="diagonal"))
    compared = for_comparing(mentions)
    forms = name_forms(compared)
    if among is not None:
        like_authors = _in_forms_of(forms, snapshot.authorships["person"])["node"]
        forms = _in_forms_of(forms, among.filter(among.is_in(like_authors.implode())))
    by_name = forms.select("node", clue=pl.lit(0, pl.UInt64), weight=0.0).unique()
    clues = pl.concat([find_clues(compared, forms["node"]), by_name])
    # A mark of a kind that nobody shares keeps namesakes from standing for each other, and never clashes.
    alike = mentions.filter(pl.col("node").is_in(forms["node"].implode()))
    traits = pl.concat([name_marks(alike), marks(people, "orcid", "orcid"), marks(forms, pl.col("node"), "node")])
    pairs = scored_pairs(forms, clues, compared, traits).join(kept_apart, on=["a", "b"], how="anti")

    wrote = snapshot.authorships.select("person", "paper")
    together = pairs.join(wrote, left_on="a", right_on="person").join(wrote.rename({"person": "b"}), on=["b", "paper"])
    site = pl.lit(people["site"])
    pairs = pairs.join(together, on=["a", "b"], how="anti").remove(site.gather(_A) == site.gather(_B))
    choices = pl.concat([pairs["a"], pairs["b"]]).value_counts()
    rivals = pl.max_horizontal(pl.col("a", "b").replace_strict(choices["a"], choices["count"], return_dtype=pl.Int32))
    return pairs.with_columns(score=(pl.col("score") + 1 / rivals).round(6)).sort(-pl.col("score"), "a", "b")


def _in_forms_of(forms: pl.DataFrame, nodes: pl.Series) -> pl.DataFrame:
    return forms.filter(pl.col("form").is_in(pl.col("form").filter(pl.col("node").is_in(nodes.implode())).implode()))


def _evidence(snapshot: Snapshot, a: int, b: int) -> str:
    found = ["compatible names"]
    for label, matrix, names in (
        ("co-authors", snapshot.network.coauthors, snapshot.people["name"]),
        ("institution", snapshot.works_at, snapshot.institutions["name"]),
    ):
        one, other = (set(matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]].tolist()) for row in (a, b))
        if shared := sorted(one & other):
            more = f" and {len(shared) - MOST_LISTED} more" if len(shared) > MOST_LISTED else ""
            found.append(f"same {label}: {', '.join(names[row] for row in shared[:MOST_LISTED])}{more}")
    return "; ".join(found)
