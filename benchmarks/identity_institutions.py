"""How often two affiliations on VIS are read as one institution, for the same author and for strangers.

    python benchmarks/identity_institutions.py ../shared/data/papers/vis.csv.gz

VIS has no list of institutions to check against. But an author's two texts of one year nearly always name the
same employer, and those of two authors drawn at random nearly never do.
"""

import sys

import polars as pl

from reciproca.loaders.identity.institutions import identify_institutions


def main():
    papers = pl.read_csv(sys.argv[1])
    slots = papers.select("year", pl.col("authors").str.split(";"), affiliation=pl.col("affiliations").str.split(";"))
    slots = slots.drop_nulls().explode("authors", "affiliation").filter(pl.col("affiliation") != "")
    institutions, named = identify_institutions(slots["affiliation"])
    slots = slots.join(named.group_by("affiliation").agg("institution"), on="affiliation", how="left")
    slots = slots.with_columns(pl.col("institution").fill_null([])).unique().sort("authors", "year", "affiliation")
    print(f"{slots['affiliation'].n_unique():,} texts name {institutions.height:,} institutions")
    shuffled = slots.sample(fraction=1, shuffle=True, seed=1).select(pl.all().name.suffix("_right"))
    for label, pairs in (
        ("one author, one year", slots.join(slots, on=["authors", "year"])),
        ("two authors at random", slots.hstack(shuffled)),
    ):
        pairs = pairs.filter(pl.col("affiliation") < pl.col("affiliation_right"))
        joined = pairs["institution"].list.set_intersection(pairs["institution_right"]).list.len() > 0
        print(f"{label}: {joined.mean():.1%} of {pairs.height:,} pairs of different texts share an institution")


if __name__ == "__main__":
    main()
