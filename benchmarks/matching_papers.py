"""Assign 5,000 reviewers to 5,000 submissions, beside a dense OR-Tools min-cost flow on the same scores.

    python benchmarks/matching_papers.py ../shared/data/papers/acl.csv.gz [SIZE [MAX_LOAD]]

The submissions are the library's latest papers with an abstract. The reviewers are the most prolific authors of the
rest, which is the database. The default load of 3 leaves no slack, and is the hardest case.
"""

import resource
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import numpy as np
import polars as pl
from ortools.graph.python.min_cost_flow import SimpleMinCostFlow

from reciproca import Community
from reciproca.engine.matching.papers import assign

PER_PAPER = 3
SCALE = 10_000  # coarser than ours, which spares the dense solver some rounds


@contextmanager
def timed(label, who=resource.RUSAGE_SELF):
    start, cpu = time.perf_counter(), sum(resource.getrusage(who)[:2])
    yield
    used = resource.getrusage(who)
    print(f"{label}: {time.perf_counter() - start:.1f} s, {sum(used[:2]) - cpu:.1f} s of CPU", flush=True)


def dense_total(scores, loads):
    papers, reviewers = scores.shape
    rows, columns = np.nonzero(np.isfinite(scores))
    sink, solver = papers + reviewers, SimpleMinCostFlow()
    add = solver.add_arcs_with_capacity_and_unit_cost
    arcs = add(rows, columns + papers, np.ones_like(rows), -np.rint(scores[rows, columns] * SCALE).astype(np.int64))
    add(np.arange(papers, sink), np.full(reviewers, sink), loads, np.zeros_like(loads))
    solver.set_nodes_supplies(np.r_[:papers, sink], np.r_[np.full(papers, PER_PAPER), -PER_PAPER * papers])
    assert solver.solve() == solver.OPTIMAL
    return scores[rows, columns] @ solver.flows(arcs)


def run_command(folder, load):
    """In a child of a small process, since a child's peak memory starts from its parent's."""
    script = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, capture_output=True);"
        "print(f'peak memory {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20:.2f} GB')"
    )
    command = [Path(sys.executable).with_name("reciproca"), "match", "papers", "submissions.csv", "--db=db"]
    options = ["--reviewers=reviewers.csv", f"--max-load={load}", "--format=csv"]
    subprocess.run([sys.executable, "-c", script, *command, *options], check=True, cwd=folder)


def main(library, size=5000, load=3):
    papers = pl.read_csv(library, infer_schema=False)
    submissions = papers.drop_nulls(["abstract", "authors"]).sort("year", "id").tail(size)
    with tempfile.TemporaryDirectory() as folder, Community(Path(folder, "db")) as community:
        community.import_files(papers.join(submissions, on="id", how="anti"))
        snapshot = community._view().snapshot
        reviewers = snapshot.people["id", "name"][np.argsort(-snapshot.wrote.sum(axis=1), kind="stable")[:size]]
        submissions.write_csv(Path(folder, "submissions.csv"))
        reviewers.write_csv(Path(folder, "reviewers.csv"))
        with patch("reciproca.community.reviewing.assign", wraps=assign) as called:
            result = community.match_papers(submissions, PER_PAPER, load, reviewers=reviewers)
        print(result.summary, f"{result.total / result.bound:.2%} of the bound.", flush=True)
        with timed("the whole command", resource.RUSAGE_CHILDREN):
            run_command(folder, load)
    table, _, _, loads = called.call_args.args
    for fair in (False, True):
        with timed(f"solving, {fair=}"):
            reviews, _ = assign(table, size, PER_PAPER, loads, fair=fair)
        sums = np.bincount(reviews.left, reviews.scores)
        print(
            f"  total {reviews.total:.2f}, worst paper {sums.min():.3f}, 5th percentile {np.quantile(sums, 0.05):.3f}"
        )
    with timed("dense OR-Tools"):
        total = dense_total(table(np.arange(size)), loads)
    print(f"  total {total:.2f}, peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.2f} GB")


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
