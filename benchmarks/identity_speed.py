"""Time and memory of identity on generated communities of growing size, with surnames as skewed as real ones.

    python benchmarks/identity_speed.py 10000 100000 1000000

Each person has two author slots, on papers of four, and ten contacts. A third of the slots have initials only.
"""

import resource
import sys
import time

import numpy as np
import polars as pl

from reciproca.graph_schema.facts import TABLES
from reciproca.loaders.identity.papers import identify_papers
from reciproca.loaders.identity.people import identify_people

TEAM, GROUP = 4, 10


def words(numbers):
    syllables = dict(zip("0123456789", ["ba", "ko", "li", "mu", "ne", "pa", "ri", "so", "tu", "wa"], strict=True))
    return pl.Series(numbers).cast(pl.String).str.reverse().str.replace_many(syllables).str.to_titlecase()


def generated(size):
    random = np.random.default_rng(1)
    given, surname = words(random.integers(10, 5000, size)), words(random.zipf(1.1, size) % 10**7)
    paper = np.arange(2 * size) // TEAM
    group = random.integers(0, size // GROUP, paper[-1] + 1)[paper]
    person = group * GROUP + (paper + np.arange(2 * size) % TEAM) % GROUP
    slots = pl.DataFrame({"paper": paper, "given": given.gather(person), "surname": surname.gather(person)})
    given = pl.when(pl.Series(random.random(2 * size) < 1 / 3)).then(pl.col("given").str.head(1)).otherwise("given")
    nothing = pl.lit(None, pl.String)
    author = pl.struct(
        person=nothing,
        name=pl.format("{}, {}", "surname", given),
        orcid=nothing,
        affiliation="Department of Physics, University of " + pl.lit(words(group % (size // 100))),
        email=nothing,
    )
    papers = slots.with_columns(author=author).group_by("paper").agg(authors="author")
    papers = papers.select("authors", id=pl.format("wos:{}", "paper"), title=pl.lit("A title"), source=pl.lit("export"))
    contacts = pl.DataFrame(random.integers(0, size, (10 * size, 2)), ["sender", "recipient"]).cast(pl.String)
    facts = {name: table.decode(pl.DataFrame(schema=table.stored_columns)) for name, table in TABLES.items()}
    return facts | {"papers": pl.concat([facts["papers"], papers], how="diagonal_relaxed"), "contacts": contacts}


def main():
    for size in map(int, sys.argv[1:]):
        facts = generated(size)
        start = time.process_time()
        people = identify_people(facts, identify_papers(facts).author_slots).people
        seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        print(
            f"{2 * size:,} slots, {10 * size:,} contacts: {people.height:,} people, {seconds:.1f} CPU s, {peak:.2f} GB"
        )


if __name__ == "__main__":
    main()
