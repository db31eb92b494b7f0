"""Time and memory of who is who, on generated communities whose names are as skewed as real ones.

    python benchmarks/identity_speed.py 20000 200000 1000000

Each person sends ten contacts and fills one author slot, on papers of four with colleagues. One in five has an
account on a Q&A site. `tables` lists everyone with an id, and names authors in full. `export` has no list of
people, and a third of its slots have initials only. Memory is the peak, less that of the facts themselves.
"""

import argparse
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import polars as pl

from reciproca.graph_schema.facts import TABLES
from reciproca.loaders.identity.duplicates import likely_duplicates, unmatched_staff
from reciproca.loaders.resolve import resolve

TEAM, GROUP, INSTITUTIONS = 4, 10, 5000


def words(random, kinds, size):
    """Drawn by Zipf's law. Of 200,000 kinds, the commonest takes one draw in 60."""
    shares = 1 / (np.arange(kinds) + 5)
    numbers = pl.Series(10 + random.choice(kinds, size, p=shares / shares.sum())).cast(pl.String)
    syllables = dict(zip("0123456789", ["ba", "ko", "li", "mu", "ne", "da", "ri", "so", "tu", "wa"], strict=True))
    return numbers.str.reverse().str.replace_many(syllables).str.to_titlecase()


def generated(size, kind, surnames):
    random = np.random.default_rng(1)
    people = pl.DataFrame({"given": words(random, surnames // 20, size), "surname": words(random, surnames, size)})
    people = people.with_columns(
        person=pl.format("r{}", pl.int_range(size)),
        name=pl.format("{} {}", "given", "surname"),
        institution="University of " + words(random, INSTITUTIONS, size // GROUP).gather(np.arange(size) // GROUP),
    )
    paper = np.arange(size) // TEAM
    group = (random.random(paper[-1] + 1) ** 2 * (size // GROUP)).astype(int)[paper]
    slots = people[group * GROUP + (paper + np.arange(size) % TEAM) % GROUP].with_columns(paper=paper)
    nothing = pl.lit(None, pl.String)
    reference, name = pl.col("name"), pl.col("name")
    if kind == "export":
        given = pl.when(pl.Series(random.random(size) < 1 / 3)).then(pl.col("given").str.head(1)).otherwise("given")
        reference, name = nothing, pl.format("{}, {}", "surname", given)
    affiliation = "Department of Physics, " + pl.col("institution")
    author = pl.struct(person=reference, name=name, orcid=nothing, affiliation=affiliation, email=nothing)
    papers = slots.with_columns(author=author).group_by("paper", maintain_order=True).agg(authors="author")
    papers = papers.select("authors", id=pl.format("wos:{}" if kind == "export" else "p{}", "paper"), year=2020)
    ends = {end: people["person"].gather((random.random(10 * size) ** 3 * size).astype(int)) for end in "ab"}
    users = people.head(size // 5).select("name", person="site:" + pl.col("person"), site=pl.lit("site"))
    listed = people.select("person", "name", "institution").head(0 if kind == "export" else size)
    return {
        "people": pl.concat([listed, users], how="diagonal"),
        "papers": papers,
        "contacts": pl.DataFrame(ends).select(sender="a", recipient="b", time=pl.int_range(pl.len()), occurrence=0),
    }


def write(folder, *shape):
    for name, rows in generated(*shape).items():
        TABLES[name].decode(TABLES[name].encode(rows.with_columns(source=pl.lit("s")))).write_parquet(folder / name)


def read(folder):
    facts = {name: table.decode(pl.DataFrame(schema=table.stored_columns)) for name, table in TABLES.items()}
    return facts | {path.name: pl.read_parquet(path) for path in folder.iterdir()}


def measure(folder):
    def peak():
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20

    def timed(label, job, *arguments):
        start = time.process_time()
        result = job(*arguments)
        print(f"  {label}: {time.process_time() - start:.1f} CPU s, peak {peak() - base:.2f} GB", flush=True)
        return result

    facts, base = read(folder), peak()
    snapshot = timed("resolve", resolve, facts)
    timed("unmatched staff", unmatched_staff, snapshot, facts)
    timed("duplicates", likely_duplicates, snapshot, facts, 100)
    print(f"  {snapshot.size:,} people")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="+")
    parser.add_argument("--kinds", nargs="+", default=["tables", "export"])
    parser.add_argument("--surnames", type=int, default=200_000, help="fewer make more namesakes")
    arguments = parser.parse_args()
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh_process:
        for kind in arguments.kinds:
            for size in arguments.sizes:
                print(f"{kind}, {size:,}", flush=True)
                with tempfile.TemporaryDirectory() as folder:
                    fresh_process.submit(write, Path(folder), size, kind, arguments.surnames).result()
                    fresh_process.submit(measure, Path(folder)).result()


if __name__ == "__main__":
    main()
