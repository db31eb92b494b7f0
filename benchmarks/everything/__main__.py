"""Time every feature through every interface that offers it, on both stores, and print seconds and peak memory.

    uv run python benchmarks/everything [--sizes small shared] [--stores embedded] [--only import "one list"]

Each interface gets a new database, and so imports and fits for itself. A quick feature is repeated, and its median is
given. Memory is that of the product's processes together; a Neo4j server takes about 3 GB besides.
"""

import argparse
import csv
import os
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

from features import features
from inputs import SIZES, prepared
from interfaces import INTERFACES, RefusedError, peak_memory

SCRATCH_NEO4J = Path(__file__).resolve().parents[2] / "scripts" / "neo4j"
MOST_REPEATS, SECONDS_OF_REPEATS = 21, 2


def timed(ask, request, is_repeated):
    """The first of several calls may load a model, and does not count."""
    seconds = []
    while len(seconds) < 1 + is_repeated or (
        is_repeated and len(seconds) < MOST_REPEATS and sum(seconds[1:]) < SECONDS_OF_REPEATS
    ):
        start = time.perf_counter()
        ask(request)
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds[is_repeated:])


def imported_aside(db, feature, ask):
    with INTERFACES["cli"](db) as command:
        command(feature.cli)
    ask(("POST", "/refits", None))


def run(size, store, interface, db, scratch, options):
    given, rows = prepared(size, options.data or scratch), csv.writer(sys.stdout)
    with INTERFACES[interface](db) as ask:
        for feature in features(given, scratch):
            request = getattr(feature, interface)
            if request is None or feature.name in options.skip or (options.only and feature.name not in options.only):
                continue
            try:
                with peak_memory() as peak:
                    seconds = timed(ask, request, feature.is_repeated)
                result = [f"{seconds:.4f}", f"{peak[0] / 1e9:.2f}", ""]
            except RefusedError as refusal:
                result = ["", "", " ".join(str(refusal).split())]
                if (interface, feature.name) == (
                    "http",
                    "import",
                ):  # as an upload past its limit is; the rest can still be timed
                    imported_aside(db, feature, ask)
            rows.writerow([size, store, interface, feature.name, *result])
            sys.stdout.flush()


def parsed():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=["small", "shared", "large"])
    parser.add_argument("--stores", nargs="+", choices=["embedded", "neo4j"], default=["embedded", "neo4j"])
    parser.add_argument("--interfaces", nargs="+", choices=INTERFACES, default=list(INTERFACES))
    parser.add_argument("--only", nargs="+", default=[], metavar="FEATURE")
    parser.add_argument("--skip", nargs="+", default=[], metavar="FEATURE")
    parser.add_argument("--data", type=Path, help="keep the generated files in this folder")
    parser.add_argument("--db", help="use this database throughout, in place of new ones. Features change it")
    parser.add_argument("--inside-neo4j", action="store_true", help=argparse.SUPPRESS)
    return parser.parse_args()


def main():
    options = parsed()
    if not options.inside_neo4j:
        print("size,store,interface,feature,seconds,gigabytes,refused", flush=True)
    for size, store, interface in product(options.sizes, options.stores, options.interfaces):
        with tempfile.TemporaryDirectory(prefix="reciproca-benchmark-") as scratch:
            if store == "embedded" or options.inside_neo4j or options.db:
                if options.inside_neo4j:
                    os.environ["XDG_CACHE_HOME"] = scratch  # so that the caches go with the database
                own = os.environ["NEO4J_URI"] if options.inside_neo4j else f"{scratch}/db"
                run(size, store, interface, options.db or own, Path(scratch), options)
            else:
                one = ["--sizes", size, "--stores", store, "--interfaces", interface, "--inside-neo4j"]
                subprocess.run(
                    [SCRATCH_NEO4J, sys.executable, *sys.argv, *one],
                    check=True,
                    env=os.environ | {"NEO4J_SIZE": "large"},
                )


if __name__ == "__main__":
    main()
