"""How well people are told apart when VIS loses its namesake numbers, and a third of its names are cut to initials.

    python benchmarks/identity_accuracy.py ../shared/data/papers/vis.csv.gz

A pair is two author slots. It is true if both had the same name in the original.
"""

import argparse
import re
import tempfile

import numpy as np
import polars as pl

from reciproca import Community

CUTS = {
    "K. Ma": lambda words: f"{words[0][0]}. {words[-1]}",
    "K. L. Ma": lambda words: " ".join([*(f"{w[0]}." for w in re.findall(r"\w+", " ".join(words[:-1]))), words[-1]]),
}


def blurred(papers, cut, seed):
    """id, position, original, name, affiliation, and which slots are the hard ones."""
    slots = (
        papers.select("id", pl.col("affiliations").str.split(";"), original=pl.col("authors").str.split(";"))
        .explode("original")
        .with_columns(position=pl.int_range(1, pl.len() + 1, dtype=pl.Int32).over("id"))
        .with_columns(
            affiliation=pl.col("affiliations").list.get(pl.col("position") - 1, null_on_oob=True).replace("", None),
            plain=pl.col("original").str.replace(r" \d{4}$", ""),
        )
    )
    words = [re.sub(r" (Jr\.|II|III)$", "", name).split() for name in slots["plain"]]
    slots = slots.with_columns(
        short=pl.Series([cut(name) if len(name) > 1 else name[0] for name in words]),
        is_cut=np.random.default_rng(seed).permutation(slots.height) < slots.height // 3,
    )
    return slots.with_columns(
        name=pl.when("is_cut").then("short").otherwise("plain"),
        namesakes=pl.col("original").n_unique().over("plain") > 1,
        ambiguous_initials=pl.col("is_cut") & (pl.col("plain").n_unique().over("short") > 1),
        all_slots=True,
    )


def as_own_table(community, papers, slots):
    lists = slots.group_by("id").agg(
        authors=pl.col("name").str.join(";"), affiliations=pl.col("affiliation").fill_null("").str.join(";")
    )
    community.import_files(papers.select("id", "title", "year").join(lists, on="id"))


def as_export(community, papers, slots):
    """As a reader of PubMed stores them: names and affiliations, without ids."""
    nothing = pl.lit(None, pl.String)
    lists = slots.group_by("id").agg(
        authors=pl.struct(person=nothing, name="name", orcid=nothing, affiliation="affiliation", email=nothing)
    )
    rows = papers.select("id", "title", "year", source=pl.lit("export")).join(lists, on="id")
    community._store(create=True).append([{"papers": rows}])


def as_bare_export(community, papers, slots):
    """As a reader of BibTeX stores them: names alone."""
    as_export(community, papers, slots.with_columns(affiliation=pl.lit(None, pl.String)))


def pairs(slots, subset, *same):
    """The pairs that agree in the columns `same`, and have a slot in the subset."""
    sizes = slots.group_by(same).agg(n=pl.len().cast(pl.Int64), outside=(~pl.col(subset)).sum().cast(pl.Int64))
    n, outside = sizes["n"], sizes["outside"]
    return (n * (n - 1) - outside * (outside - 1)).sum() // 2


def scores(papers, slots, load):
    with tempfile.TemporaryDirectory() as folder, Community(folder) as community:
        load(community, papers, slots)
        snapshot = community._view().snapshot
    found = snapshot.authorships.select("position", "person", id=pl.lit(snapshot.papers["id"]).gather(pl.col("paper")))
    slots = slots.join(found, on=["id", "position"], how="left")
    slots = slots.with_columns(pl.col("person").fill_null(-1 - pl.int_range(pl.len())))
    for subset in ("all_slots", "namesakes", "ambiguous_initials"):
        right = pairs(slots, subset, "original", "person")
        yield {
            "subset": subset,
            "slots": slots[subset].sum(),
            "precision": right / pairs(slots, subset, "person"),
            "recall": right / pairs(slots, subset, "original"),
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("papers")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3, 4, 5])
    arguments = parser.parse_args()
    papers = pl.read_csv(arguments.papers).drop_nulls("authors")
    results, ceilings = [], []
    for style, cut in CUTS.items():
        for seed in arguments.seeds:
            slots = blurred(papers, cut, seed)
            true = pairs(slots, "all_slots", "original")
            false = pairs(slots, "all_slots", "name") - pairs(slots, "all_slots", "original", "name")
            ceilings.append(true / (true + false))
            for load in (as_own_table, as_export, as_bare_export):
                results += [{"input": load.__name__, "cut": style, **row} for row in scores(papers, slots, load)]
    means = pl.DataFrame(results).group_by("input", "cut", "subset").mean().sort("subset", "input", "cut")
    with pl.Config(tbl_rows=-1, float_precision=3, tbl_hide_column_data_types=True, tbl_formatting="MARKDOWN"):
        print(means)
    print(f"With one person for each string, precision is at most {min(ceilings):.3f} to {max(ceilings):.3f}.")


if __name__ == "__main__":
    main()
