"""Time, coverage and distance from the bound when everyone in a library is paired.

    python benchmarks/matching_people.py ../shared/data/papers/acl.csv.gz
    python benchmarks/matching_people.py ../shared/data/papers/vis.csv.gz --all-pairs

The time is that of the command, once the model is fitted. `--all-pairs` also scores every pair, for a bound that
owes nothing to the shortlists.
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from reciproca import Community
from reciproca.engine.matching import people


def cpu_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def main():
    with tempfile.TemporaryDirectory() as folder, Community(Path(folder, "db")) as community:
        community.import_files(sys.argv[1])
        for per_person in (1, 3):
            result = community.match_people(per_person)
            print(f"--per-person {per_person}: {result.summary} {result.total / result.bound:.2%} of the bound.")
            command = [Path(sys.executable).with_name("reciproca"), "match", "people", f"--per-person={per_person}"]
            start, cpu = time.perf_counter(), cpu_seconds()
            subprocess.run([*command, f"--db={folder}/db", "--format=csv"], check=True, capture_output=True)
            print(f"  {time.perf_counter() - start:.1f} s, {cpu_seconds() - cpu:.1f} s of CPU", flush=True)
            if "--all-pairs" in sys.argv:
                usual, people.MOST_TABLE_CELLS = people.MOST_TABLE_CELLS, sys.maxsize
                print(f"  {result.total / community.match_people(per_person).bound:.2%} of the bound over all pairs")
                people.MOST_TABLE_CELLS = usual


if __name__ == "__main__":
    main()
