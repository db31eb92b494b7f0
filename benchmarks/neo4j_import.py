"""Time a table of papers into Neo4j and back, beside a loader that sends one MERGE for each row.

scripts/neo4j uv run benchmarks/neo4j_import.py ../shared/data/papers/acl.csv.gz
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import neo4j
import numpy as np
import polars as pl
import psutil

from reciproca import Community

PLAIN_LOADER = {
    "constraints": [
        f"CREATE CONSTRAINT FOR (n:Plain{label}) REQUIRE n.id IS UNIQUE" for label in ("Paper", "Researcher", "Venue")
    ],
    "paper": """
        MERGE (p:PlainPaper {id: $id}) SET p.title = $title, p.abstract = $abstract, p.year = $year
        MERGE (v:PlainVenue {id: coalesce($venue, '')}) MERGE (p)-[:PLAIN_PUBLISHED_IN]->(v)""",
    "author": """
        MATCH (p:PlainPaper {id: $id}) MERGE (r:PlainResearcher {id: $name})
        MERGE (r)-[:PLAIN_AUTHORED {position: $position}]->(p)""",
}
QUERY = "MATCH (r:Researcher)-[:AUTHORED]->(p:Paper) RETURN r.name, count(p) AS n ORDER BY n DESC LIMIT 10"


def clocks():
    """Elapsed seconds, and the CPU seconds of this process, its children and the server."""
    server = psutil.Process(int(os.environ["SCRATCH_NEO4J_PID"]))
    return np.array([time.perf_counter(), sum(os.times()[:4]) + sum(server.cpu_times()[:2])])


def seconds(work, *arguments):
    start = clocks()
    work(*arguments)
    return clocks() - start


def reciproca(*arguments):
    """A whole process, as a user would run it."""
    subprocess.run([Path(sys.executable).with_name("reciproca"), *arguments], check=True, capture_output=True)


def merge_each_row(session, papers):
    for paper in papers.iter_rows(named=True):
        session.run(PLAIN_LOADER["paper"], paper).consume()
        for position, name in enumerate((paper["authors"] or "").split(";"), 1):
            session.run(PLAIN_LOADER["author"], id=paper["id"], name=name.strip(), position=position).consume()


def plain_loader_seconds(uri, file, sample):
    """For the whole file, from a sample that is timed after another has warmed the server up."""
    papers = pl.read_csv(file).sample(fraction=1, shuffle=True, seed=0)
    login = os.environ["NEO4J_USERNAME"], os.environ["NEO4J_PASSWORD"]
    with neo4j.GraphDatabase.driver(uri, auth=login) as driver, driver.session() as session:
        for statement in PLAIN_LOADER["constraints"]:
            session.run(statement).consume()
        merge_each_row(session, papers.tail(sample // 4))
        return seconds(merge_each_row, session, papers.head(sample)) * papers.height / min(sample, papers.height)


def live_contact_seconds(uri):
    with Community(uri) as community:
        people = community._view().snapshot.people["id"]
        events = [pl.DataFrame({"sender": people[0], "recipient": people[n], "occurrence": 0}) for n in range(1, 21)]
        return np.median([seconds(community._record_live, {"contacts": event}) for event in events], axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("file", help="CSV with id, title, abstract, year, venue and authors")
    parser.add_argument("--sample", type=int, default=1000, help="papers for the plain loader")
    options = parser.parse_args()
    uri = os.environ.get("SCRATCH_NEO4J_URI") or sys.exit("Run this under scripts/neo4j, which gives an empty server.")

    def report(what, took):
        print(f"{what:<52}{took[0]:9.2f} s{took[1]:9.2f} s of CPU", flush=True)
        return took

    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = cache = f"{scratch}/cache"
        ours = report("import into Neo4j", seconds(reciproca, "import", options.file, "--db", uri))
        shutil.rmtree(cache, ignore_errors=True)
        report("load back with no cache (stats)", seconds(reciproca, "stats", "--db", uri))
        report("Cypher on Neo4j", seconds(reciproca, "cypher", QUERY, "--db", uri))
        report("one live contact (median of 20)", live_contact_seconds(uri))
        report("copy to a folder", seconds(reciproca, "copy", uri, folder := f"{scratch}/db"))
        report("embedded Cypher, building its copy", seconds(reciproca, "cypher", QUERY, "--db", folder))
        report("embedded Cypher", seconds(reciproca, "cypher", QUERY, "--db", folder))
        plain = plain_loader_seconds(uri, options.file, options.sample)
        report(f"one MERGE a row, scaled from {options.sample:,} papers", plain)
    print("import is {:.1f} times as fast, and takes {:.1f} times less CPU".format(*plain / ours))


if __name__ == "__main__":
    main()
